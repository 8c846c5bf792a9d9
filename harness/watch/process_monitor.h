/* Judges one watched process while it runs, and gives its result. */
#ifndef CLLEAK_WATCH_PROCESS_MONITOR_H
#define CLLEAK_WATCH_PROCESS_MONITOR_H

#include "watch/trace_control.h"

struct watch_settings {
    struct string_list arguments; /* of the program to start, or else */
    pid_t pid;
    const char *cycle_function; /* NULL for a kernel launch */
    double duration;            /* 0 for no end */
    double tolerances[METRIC_COUNT];
    double own_tolerance; /* for the program's share of the heap */
};

/* Starts zeroed, but for its settings, its open samples and `is_against_time`. */
struct process_monitor {
    const struct watch_settings *settings;
    struct process_samples samples;
    struct trace_control tracing;
    struct program_terms terms;
    uint64_t next_judgement;
    struct point allocated; /* all bytes ever, at an earlier judgement */

    struct arena scratch; /* of the latest judgement */
    struct assessment metrics[METRIC_COUNT];
    struct evidence evidence;
    bool has_seen_a_leak;
};

struct recording *monitor_recording(struct process_monitor *monitor);
/* For a process that has paused. Lets it go on. */
bool monitor_hear_pause(struct process_monitor *monitor, struct error *error);
bool monitor_tick(struct process_monitor *monitor, struct error *error);
/* Takes the last cycles and stacks, for the final result. */
bool monitor_finish(struct process_monitor *monitor, bool ended_by_itself, struct error *error);
/* As things stand. */
struct result monitor_result(struct arena *arena, struct process_monitor *monitor);
/* Leaves the samples open. */
void monitor_free(struct process_monitor *monitor);

#endif
