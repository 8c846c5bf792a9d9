/* The one judge. It is given what was measured and how the run ended, and gives the verdict with its reason.
 * Cases, programs and logs each have a file of rules. docs/method.md explains them. */
#ifndef CLLEAK_JUDGE_JUDGE_H
#define CLLEAK_JUDGE_JUDGE_H

#include "judge/bounded_growth.h"
#include "judge/cause.h"
#include "judge/kernel_rules.h"
#include "judge/site_rules.h"

/* All that is known of one process over its cycles. Starts zeroed. */
struct measurements {
    uint64_t cycles;
    struct series metrics[METRIC_COUNT];
    const char *unavailable[METRIC_COUNT]; /* why a metric has no series */
    int64_t steps[METRIC_COUNT];           /* by which its source moves */
    bool is_ignored[METRIC_COUNT];         /* by --metrics */
    const char *device_memory_source;
    struct series objects[OBJECT_TYPE_COUNT];
    struct series unawaited_commands, unproven_commands;
    struct series builds;       /* programs ever made */
    struct series threads_seen; /* all that have ever used the heap */
    const char *unfollowed;     /* a function that was looked up, and whose objects are not seen */
    struct page_history pages;
    struct kernel_history kernel; /* which is judged, while the metric's series is only shown */
};

struct judgement {
    enum verdict verdict;
    const char *reason;
    const char *signal;
    const char *limit;       /* that ended the run early */
    struct failure teardown; /* a failure after the cycles */
    enum rule rule;
};

/* ---- For any set of rules ---- */

struct rule_set {
    struct rules metrics[METRIC_COUNT];
    bool has_own_allocator; /* the process hands out memory that the heap does not count */
};

/* The rules that follow from a metric and its source alone. */
struct rules rules_for_metric(const struct measurements *measured, enum metric metric, double tolerance);
void judge_metrics(const struct measurements *measured, const struct rule_set *rules,
                   struct assessment metrics[METRIC_COUNT]);
/* If RSS or device memory is flat, and only the steps of its source keep it from a pass within `most_cycles`,
 * this makes it unavailable and says what it did rule out. */
void judge_coarse_metrics(struct arena *arena, const struct measurements *measured, double most_cycles,
                          struct assessment metrics[METRIC_COUNT]);
/* What the counts of objects and commands show of a cause. Its findings have no stacks. */
struct evidence judge_counts(struct arena *arena, const struct measurements *measured, struct rules rules,
                             const struct assessment metrics[METRIC_COUNT]);
enum verdict verdict_of_metrics(const struct assessment metrics[METRIC_COUNT]);
/* An inconclusive one says what is in doubt, and then gives the remedy. */
struct judgement judge_together(struct arena *arena, const struct assessment metrics[METRIC_COUNT],
                                const char *remedy);
/* A failure after the cycles is kept beside a leak, and replaces any other verdict. */
struct judgement judge_late_failure(struct judgement judgement, struct failure failure);
/* For all the sequences that explore has found to be exactly flat. `failure` is NULL if the search went well.
 */
struct judgement judge_screening(uint64_t flat_sequences, const char *failure,
                                 struct assessment metrics[METRIC_COUNT]);

/* ---- A case, which can be run on until it is decided ---- */

struct case_terms {
    const double *tolerances;
    uint64_t first_stage;
    bool is_short_of_time;
    bool heap_is_lost; /* which a repeat with stacks has shown */
};

struct case_end {
    enum {
        CASE_DECIDED,
        CASE_AT_OBJECT_LIMIT,
        CASE_AT_CEILING,
        CASE_OUT_OF_RESOURCES,
        CASE_INTERRUPTED,
        CASE_FAILED
    } kind;
    const char *limit;  /* that was met, in words */
    enum metric metric; /* that met its ceiling */
    double ceiling;
    struct failure failure; /* for the last three kinds */
};

/* For a case that could still run up to `most_cycles`. */
void judge_case_so_far(struct arena *arena, const struct measurements *measured, struct case_terms terms,
                       double most_cycles, struct assessment metrics[METRIC_COUNT]);
/* Whether the heap grows so evenly, and all else is so clear, that a proof of its loss would settle the case.
 * Sets the metrics as they would be then. */
bool judge_case_if_lost(const struct measurements *measured, struct case_terms terms,
                        struct assessment metrics[METRIC_COUNT]);
/* Takes what a repeat with stacks has found. */
bool findings_prove_loss(struct findings findings, const struct assessment *heap, uint64_t cycles);
struct judgement judge_case(struct arena *arena, const struct measurements *measured, struct case_terms terms,
                            struct case_end end, struct assessment metrics[METRIC_COUNT]);
/* Takes the judgement of a case whose `kernel_memory` has since been judged anew. */
struct judgement judge_with_kernel_memory(struct arena *arena, struct judgement judgement,
                                          const struct assessment metrics[METRIC_COUNT]);
struct evidence judge_case_counts(struct arena *arena, const struct measurements *measured,
                                  struct case_terms terms, const struct assessment metrics[METRIC_COUNT]);

/* ---- A program, which can be neither run on nor run again ---- */

enum {
    TICKS_PER_SECOND = 100 /* CYCLE_OF_TIME */
};

struct program_terms {
    const double *tolerances;
    double own_tolerance; /* for the program's share of the heap */
    bool is_against_time;
    bool cycles_are_builds;
    bool has_own_allocator;
    uint64_t opencl_calls;
    bool has_unseen_calls; /* it has loaded a driver that it can call without the probe's knowing */
    double turnover;       /* bytes that a cycle allocates */
    bool is_seen_from_outside, follows_references;
    bool has_overflowed;          /* a table of the probe */
    double references_in_batches; /* the largest of each site that gives them back so */
    double largest_turnover;      /* bytes that any one site takes and gives back again and again */
    double allocator_free_bytes;  /* 0 if unknown */
    struct site_sums references, own_heap, drivers_heap;
    int64_t unreleased;
    bool is_in_warm_up;      /* which the user asked for */
    bool is_strict;          /* and the program has ended, so what is unreleased is a leak */
    uint64_t suspect_cycles; /* for which its heap grew before it stood still, and was judged against time */
};

/* Cycles say nothing of a program that has spent most of its time since the last one. */
bool program_has_stopped_cycling(double seconds_to_last_cycle, double seconds_since);
/* Sets `metrics`, and returns what the counts show of a cause. */
struct evidence judge_program_so_far(struct arena *arena, const struct measurements *measured,
                                     const struct program_terms *terms,
                                     struct assessment metrics[METRIC_COUNT]);
/* Takes those metrics. `length` says how long it ran. */
struct judgement judge_program(struct arena *arena, const struct measurements *measured,
                               const struct program_terms *terms, const char *length,
                               struct assessment metrics[METRIC_COUNT]);
/* For a process that has used no OpenCL, and has started others that were not measured. */
struct judgement judge_launch_script(struct judgement judgement);
/* For a process of a program that looked for OpenCL, where no process got a device. */
extern const struct failure failure_without_device;

/* ---- A log, which may have few rows and coarse steps ---- */

struct log_terms {
    enum metric metric;
    bool tolerance_was_given;
    bool may_be_free; /* for all that its label says */
    double tolerance;
    double step;                /* what the last digit of a figure stands for */
    const struct series *means; /* of neighbouring rows, if they may be of several processes */
};

#define NOT_IN_THE_LOG "it was not taken from the log"

struct assessment judge_figures(const struct series *series, struct log_terms terms);
/* Judges one figure, and makes every other metric unavailable. */
struct judgement judge_log(struct arena *arena, const struct series *series, struct log_terms terms,
                           struct assessment metrics[METRIC_COUNT]);
/* Whether it is a leak, or has risen as one would that has too few rows or too much noise to be proven. */
bool log_figure_grows(const struct series *series, struct log_terms terms);
/* For a process with a figure that may be memory, was not judged, and grows. */
extern const struct judgement judgement_of_unjudged_growth;
extern const struct blame blame_of_a_log;

#endif
