/* Cycles one case on one device until the judge has an answer. */
#ifndef CLLEAK_MEASURE_TRIAL_H
#define CLLEAK_MEASURE_TRIAL_H

#include "measure/catalogue.h"
#include "measure/devices.h"

struct job {
    const struct test_case *test_case;
    const struct listed_device *device;
    struct parameter_values parameters; /* in the case's order */
};

struct trial_settings {
    const struct profile *profile;
    uint64_t cycles; /* of the first pass; 0 leaves it to the profile */
    double tolerances[METRIC_COUNT];
    /* Called every few milliseconds. */
    void (*on_progress)(void *listener, uint64_t cycles, uint64_t next_decision);
    void *listener;
};

/* Writes the samples and the worker's output to `folder`, and what was measured to `result`. A driver's
 * crash is a result; this fails only if clleak itself cannot go on. */
bool trial_run(const struct rig *rig, const struct job *job, const struct trial_settings *settings,
               const char *folder, struct result *result, struct error *error);

#endif
