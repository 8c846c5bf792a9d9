/* Judges one watched process while it runs, and gives its result. */
#ifndef CLLEAK_WATCH_PROCESS_MONITOR_H
#define CLLEAK_WATCH_PROCESS_MONITOR_H

#include "watch/driver_search.h"
#include "watch/kernel_memory.h"
#include "watch/other_growth.h"
#include "watch/site_trends.h"

/* At most one of the two is above 0. */
struct warm_up {
    uint64_t cycles;
    double seconds;
};

struct watch_settings {
    struct string_list arguments; /* of the program to start, or else */
    pid_t pid;
    const char *cycle_function; /* NULL for a kernel launch */
    double duration;            /* 0 for no end */
    double tolerances[METRIC_COUNT];
    double own_tolerance;   /* for the program's share of the heap */
    const bool *is_ignored; /* by metric */
    bool is_strict, records_calls, is_per_test;
    struct warm_up warm_up;
};

/* Starts zeroed, but for its settings, its open samples and `is_against_time`. */
struct process_monitor {
    const struct watch_settings *settings;
    struct process_samples samples;
    struct other_growth other;
    struct kernel_watch kernel;
    struct driver_search driver_search;
    struct program_terms terms;
    uint64_t next_judgement;
    struct point allocated; /* all bytes ever, at an earlier judgement */

    struct arena scratch; /* of the latest judgement */
    struct assessment metrics[METRIC_COUNT];
    struct evidence evidence;
    struct site_growths growths;

    struct clocks when_warm;
    uint64_t next_sweep; /* as a tick */
    bool skips_cycles;   /* those of the warm-up, until the next pause renumbers them */
    uint32_t cycle_changes;
    uint32_t named_driver; /* by its latest result, where one of several leaks; otherwise 0 */
    bool has_seen_a_leak;
};

/* The function whose calls are cycles; NULL for a kernel launch. */
const char *monitor_cycle_function(const struct process_monitor *monitor);
/* Whether it has leaked for long enough, or so much, that a phase of loading is unlikely. */
bool monitor_should_warn(struct process_monitor *monitor);
struct recording *monitor_recording(struct process_monitor *monitor);
/* For a process that has paused. Lets it go on. */
bool monitor_hear_pause(struct arena *arena, struct process_monitor *monitor, struct error *error);
bool monitor_tick(struct arena *arena, struct process_monitor *monitor, struct error *error);
/* Takes the last cycles, for the final result. */
bool monitor_finish(struct arena *arena, struct process_monitor *monitor, bool ended_by_itself,
                    struct error *error);
const char *watch_case_name(struct arena *arena, struct string_list arguments);
/* As things stand. Only a final one lists what is unreleased. */
struct result monitor_result(struct arena *arena, struct process_monitor *monitor, bool is_final);
/* Leaves the samples open. */
void monitor_free(struct process_monitor *monitor);

#endif
