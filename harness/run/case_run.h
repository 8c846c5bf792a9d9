/* Cycles one case on one device until the judge has an answer, and looks into a leak. */
#ifndef CLLEAK_RUN_CASE_RUN_H
#define CLLEAK_RUN_CASE_RUN_H

#include "launch/job.h"

struct case_settings {
    const struct profile *profile;
    uint64_t cycles; /* of the first pass; 0 leaves it to the profile */
    double tolerances[METRIC_COUNT];
    struct progress_listener listener;
};

/* Writes the samples and the worker's output to `folder`, and what was measured to `result`. A driver's
 * crash is a result; this fails only if clleak itself cannot go on. */
bool case_run_measure(const struct workspace *workspace, const struct job *job,
                      const struct case_settings *settings, const char *folder, struct result *result,
                      struct error *error);

#endif
