/* How long a case runs, and when it is looked at. */
#ifndef CLLEAK_RUN_SCHEDULE_H
#define CLLEAK_RUN_SCHEDULE_H

#include "judge/judge.h"
#include "launch/catalogue.h"

struct profile {
    const char *name;
    uint64_t cycles;             /* of the first stage */
    double first_stage_seconds;  /* for cycles of 1 ms or more */
    double run_on_seconds;       /* for a result that is still in doubt once it has run four times as long */
    double matrix_seconds;       /* for explore's matrix, on each device */
    bool leaves_out[PACE_COUNT]; /* cases of that pace, unless they are named */
};

bool profile_parse(const char *name, const struct profile **profile, struct error *error);
const struct profile *profile_default(void);

struct progress {
    uint64_t cycles;
    double seconds;
    double median_cycle_seconds;
    bool creates_programs;       /* in its cycles */
    double seconds_without_core; /* the part of `seconds` that other processes took */
};

/* Whether the first stage is cut short by time. */
bool schedule_cycles_are_slow(struct progress progress);
/* Whether the usual fewest cycles for a leak would take longer than the profile allows. */
bool schedule_is_short_of_time(const struct profile *profile, struct progress progress);
/* How many more cycles are worth running for a figure that shows no leak. */
double schedule_affordable_cycles(const struct profile *profile, struct progress progress);
bool schedule_first_stage_is_spent(const struct profile *profile, struct progress progress);
/* After a decision: the cycle of the next one, or 0 if this one stands. */
uint64_t schedule_next_decision(const struct profile *profile, uint64_t first_stage, struct progress progress,
                                const struct assessment metrics[METRIC_COUNT]);
/* The next decision for a leak whose rate cannot be compared yet, or 0. */
uint64_t schedule_for_a_narrower_interval(const struct profile *profile, uint64_t first_stage,
                                          struct progress progress);
uint64_t schedule_next_checkpoint(uint64_t cycles, uint64_t next_decision);

#endif
