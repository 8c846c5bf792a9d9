/* Whether one test of a suite leaks, from what it has left at each site. docs/tests.md explains the rules. */
#ifndef CLLEAK_JUDGE_TEST_RULES_H
#define CLLEAK_JUDGE_TEST_RULES_H

#include "judge/test_repeats.h"

/* Whether only the trend of its line over the suite can tell if it is a leak. */
bool kept_needs_trend(const struct suite_facts *suite, const struct kept *kept);

struct leaking_site {
    size_t site; /* its place in `sites` */
    double count_a_run, bytes_a_run;
};

struct test_judgement {
    struct judgement judgement;
    struct causes causes;
    struct {
        struct leaking_site *items;
        size_t count;
    } leaks;
};

struct test_judgement judge_test(struct arena *arena, const struct suite_facts *suite, uint32_t test,
                                 struct assessment metrics[METRIC_COUNT]);
/* For a process that is one test: whether its judgement as a program stands, and not that as a test. */
bool growth_decides_test(struct judgement of_program, bool is_against_time, struct judgement of_test);
/* For a process that has marked tests: whether it leaks in a way that none of them accounts for. */
bool suite_leaks_outside_tests(const struct assessment metrics[METRIC_COUNT], bool a_test_leaks);

extern const struct judgement judgement_of_interrupted_test, judgement_without_tests;

#endif
