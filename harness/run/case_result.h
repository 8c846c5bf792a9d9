/* From a recording, and from how its worker stopped, to a verdict. */
#ifndef CLLEAK_RUN_CASE_RESULT_H
#define CLLEAK_RUN_CASE_RESULT_H

#include "launch/worker.h"
#include "sample/recording.h"

/* One worker's run that decides a verdict. */
struct case_run {
    const struct workspace *workspace;
    const double *tolerances;
    int64_t ceilings[METRIC_COUNT];
    uint64_t first_pass;
    bool is_short_of_time;
    struct wire_holdings held_after_setup;
    struct worker worker;
    struct recording recording;
    struct result *result;
};

/* Sets the result's metrics from the samples so far. */
void trial_judge_metrics(struct case_run *trial, bool could_not_go_on);
/* Makes RSS or device memory unavailable if only its source's steps keep it from a pass within `most_cycles`.
 */
void trial_drop_coarse_metrics(struct case_run *trial, double most_cycles);
/* METRIC_COUNT if there is none. */
enum metric trial_metric_at_ceiling(const struct case_run *trial);
/* Fixes the verdict, and fills in the rest of what was measured. */
void trial_conclude(struct case_run *trial);
/* What the trial alone shows of a leak's cause. Its findings have no stacks. */
struct evidence trial_evidence(const struct case_run *trial);

#endif
