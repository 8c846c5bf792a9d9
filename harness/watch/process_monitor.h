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

/* Starts zeroed, but for its settings and its open subject. */
struct witness {
    const struct watch_settings *settings;
    struct subject subject;
    struct sleuth sleuth;
    bool is_against_time;
    uint64_t next_judgement;
    struct point allocated; /* all bytes ever, at an earlier judgement */
    double turnover;        /* bytes a cycle since then */
    struct arena scratch;   /* of the latest judgement */
    struct assessment metrics[METRIC_COUNT];
    struct evidence evidence;
    bool has_seen_a_leak;
    bool cycles_were_suspect; /* when they ceased */
};

struct recording *witness_recording(struct witness *witness);
/* For a process that has paused. Lets it go on. */
bool witness_hear_pause(struct witness *witness, struct error *error);
bool witness_tick(struct witness *witness, struct error *error);
/* Takes the last cycles and stacks, for the final result. */
bool witness_finish(struct witness *witness, bool ended_by_itself, struct error *error);
/* As things stand. */
struct result witness_result(struct arena *arena, struct witness *witness);
/* Leaves the subject open. */
void witness_free(struct witness *witness);

#endif
