/* Whether one test of a suite leaks, from what it has left at each site. docs/tests.md explains the rules. */
#ifndef CLLEAK_JUDGE_TEST_RULES_H
#define CLLEAK_JUDGE_TEST_RULES_H

#include "judge/judge.h"
#include "wire/tests.h"

enum kept_kind {
    KEPT_REFERENCES,
    KEPT_OWN_HEAP,
    KEPT_DRIVERS_HEAP,
    KEPT_KIND_COUNT
};

/* What one test has left at one site. */
struct kept {
    uint32_t test; /* from 1; 0 for a site that is no test's */
    enum kept_kind kind;
    enum object_type object_type;
    uint64_t allocation; /* the same for sites that differ only in their callers */
    uint64_t line;       /* the same for sites of one line of the user's; 0 until a trend is to be judged */
    struct wire_level level, at_last_check;
    struct wire_level rise; /* over `rising_runs` of a test that keeps more each time */
    int64_t lost, unreleased_at_exit;
    uint32_t lost_visits;
};

enum repetition {
    NOT_REPEATED, /* or too seldom to tell */
    KEEPS_NO_MORE,
    KEEPS_MORE
};

struct test_facts {
    const char *name;
    enum test_ending ending; /* of its first run */
    enum repetition repetition;
    uint32_t runs, runs_at_last_check, rising_runs;
    int64_t at_last_check[KEPT_KIND_COUNT];
    double seconds, seconds_of_first_run;
    const char *unseen[METRIC_COUNT]; /* why the probe may have missed references or blocks */
    bool has_stopped;                 /* keeping more, at a check; between two, that may be only a pause */
    bool has_failed_again, was_scanned;
    bool is_settled; /* the suite has been told that it need not repeat it */
};

struct suite_facts {
    struct {
        struct test_facts *items;
        size_t count;
    } tests;
    struct {
        struct kept *items;
        size_t count;
    } sites;
    const double *tolerances;
    const bool *is_ignored;
    bool can_repeat, is_whole_process;
};

/* Each takes the number of a test. This comes as it begins another run. */
void test_note_next_run(struct suite_facts *suite, uint32_t test);
/* Sets its `repetition`, by its runs since the last check. A check comes whenever the runs have doubled. */
void test_check_repetition(struct suite_facts *suite, uint32_t test);
enum test_answer test_wants_repeat(struct suite_facts *suite, uint32_t test, bool has_no_garbage);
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
