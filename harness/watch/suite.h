/* Follows the tests of one process under --per-test, and gives a result for each. */
#ifndef CLLEAK_WATCH_SUITE_H
#define CLLEAK_WATCH_SUITE_H

#include "judge/test_rules.h"
#include "watch/process_monitor.h"

/* Starts zeroed, but for its first three members. */
struct suite {
    const char *name_of_process; /* as a test, should it mark none */
    bool is_fork, is_fork_of_a_suite;

    struct arena arena;
    struct suite_facts facts; /* with a place in `sites` for each site of the trace */
    struct {
        struct site_note {
            uint64_t key; /* these two tell when the site has become another */
            uint32_t test;
            int64_t extra_references; /* beyond one for each of its objects */
            bool is_retain;
        } * items;
        size_t count;
    } notes;
    struct {
        struct test_note {
            uint64_t name_hash;
            uint32_t beginning; /* the site of its mark */
            bool awaits_scan;
            const char *misuse;
        } * items;
        size_t count;
    } tests;
    uint32_t running, latest; /* numbers of tests */
    double test_started, scan_started, seconds_of_scans;
    bool has_marks, has_exited;
    const char *misuse; /* that is no one test's */
};

/* For a process that has sent a mark. Lets it go on. */
void suite_hear_mark(struct suite *suite, struct process_monitor *monitor);
/* Reads the sites for the last time, once the process has ended. */
void suite_finish(struct suite *suite, struct process_monitor *monitor);

struct suite_outcome {
    struct results tests;
    bool needs_own_result; /* the process is one test, or leaks beside its tests */
    const char *misuse;
};

/* Finishes the suite of any process. Changes the result that it has as a program to what is to be reported of
 * it. */
struct suite_outcome suite_conclude(struct arena *arena, struct suite *suite, struct process_monitor *monitor,
                                    struct result *of_process);
/* For a program that has failed. NULL unless clleak has had some of its tests repeated. */
const char *suite_warn_of_repeats(struct arena *arena, struct results results);

#endif
