/* Carries out a plan, and saves each result as soon as it is there. */
#ifndef CLLEAK_RUN_RUNNER_H
#define CLLEAK_RUN_RUNNER_H

#include "expect/known.h"
#include "run/plan.h"

/* Adds to the plan the jobs that only a search can name. */
typedef bool job_finder(const struct workspace *workspace, const struct run_settings *settings,
                        const char *folder, struct plan *plan, struct error *error);

struct run_listener {
    void (*begin)(void *context, const char *folder);
    /* In the plan's order. */
    void (*show_result)(void *context, const struct result *result);
    void *context;
    job_finder *find_jobs; /* called when the plan's own jobs are done; may be NULL */
};

/* `baseline` may be NULL. Fails if the run cannot begin. One that cannot go on is not `complete`, and sets
 * `error` too. */
bool runner_carry_out(struct workspace *workspace, const struct run_settings *settings, struct plan *plan,
                      struct known_list known, const struct baseline *baseline, struct run_listener listener,
                      struct run *run, struct error *error);

#endif
