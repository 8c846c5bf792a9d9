/* Follows the tests of one process under --per-test, and gives a result for each. */
#ifndef CLLEAK_WATCH_SUITE_H
#define CLLEAK_WATCH_SUITE_H

#include "judge/test_rules.h"
#include "watch/process_monitor.h"

/* Starts zeroed. */
struct suite {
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

/* These take a finished suite. The first is for one that has marks. */
struct results suite_results(struct arena *arena, struct suite *suite, struct process_monitor *monitor,
                             const struct result *of_process);
/* For a process without marks, which is one test. */
struct result suite_result_of_process(struct arena *arena, struct suite *suite,
                                      struct process_monitor *monitor, const struct result *of_process,
                                      const char *name);

#endif
