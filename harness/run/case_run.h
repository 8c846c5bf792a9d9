/* Cycles one case on one device until the judge has an answer, and looks into a leak. */
#ifndef CLLEAK_RUN_CASE_RUN_H
#define CLLEAK_RUN_CASE_RUN_H

#include "expect/baseline.h"
#include "expect/known.h"
#include "judge/series.h"
#include "launch/job.h"
#include "run/job_lock.h"
#include "run/kernel_check.h"
#include "run/schedule.h"
#include "sample/recording.h"

struct case_settings {
    const struct profile *profile;
    uint64_t cycles; /* of the first stage; 0 leaves it to the profile */
    double tolerances[METRIC_COUNT];
    const bool *is_ignored; /* by metric */
    struct progress_listener listener;
    struct known_list known;
    const struct baseline *baseline; /* or NULL */
};

/* Writes the samples and the worker's output to `folder`, and what was measured to `result`. A driver's
 * crash is a result; this fails only if clleak itself cannot go on. */
bool case_run_measure(const struct workspace *workspace, const struct job *job,
                      const struct case_settings *settings, const char *folder, struct result *result,
                      struct error *error);

/* In repeats.c. The same, but a result that is unexpected against the baseline is measured again, since noise
 * or timing may have made it so. */
bool case_run_with_repeats(const struct workspace *workspace, const struct job *job,
                           const struct case_settings *settings, const char *folder, struct result *result,
                           struct error *error);

/* The rest is between case_run.c and case_result.c. */

struct case_run {
    const struct workspace *workspace;
    const struct job *job;
    struct case_terms terms;
    int64_t ceilings[METRIC_COUNT];
    struct wire_holdings held_after_setup;
    struct worker worker;
    struct recording recording;
    struct kernel_check kernel;
    struct job_lock lock;
    double seconds_waited; /* for other jobs to be alone, and for a repeat */
    struct result *result;

    /* Of a repeat with stacks at the first decision, if there was one. */
    struct evidence early;
    bool has_repeated_early;
};

/* METRIC_COUNT if there is none. */
enum metric case_metric_at_ceiling(const struct case_run *run);
/* Has the judge fix the verdict, and fills in the rest of what was measured. */
void case_result_fill(struct case_run *run);
/* Repeats the case with stacks on if that could spare it a longer run. Returns whether its heap was shown to
 * be lost. */
bool case_result_prove_loss(struct case_run *run, struct progress_listener listener);
/* Repeats a leaking case with stacks on, and has the judge name the cause. */
void case_result_explain(const struct case_run *run, struct progress_listener listener);

const char *advise_on_slowdown(struct arena *arena, const struct series *nanoseconds);

/* `folder` is the job's own. A job that took the machine down before is recorded and not run. */
bool job_measure(const struct workspace *workspace, const struct job *job, struct case_settings settings,
                 const char *folder, struct result *result, struct error *error);

/* The same in a child, which takes over `result` as far as it is filled in. */
bool job_process_start(const struct workspace *workspace, const struct job *job,
                       struct case_settings settings, const char *folder, struct result *result, pid_t *pid,
                       struct error *error);
/* Passes on an interrupt. */
bool job_process_has_ended(pid_t pid);
bool job_process_collect(const struct workspace *workspace, pid_t pid, struct result *result,
                         struct error *error);

#endif
