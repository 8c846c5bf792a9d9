/* One case, with its parameters, on one device. */
#ifndef CLLEAK_LAUNCH_JOB_H
#define CLLEAK_LAUNCH_JOB_H

#include "launch/catalogue.h"
#include "launch/devices.h"
#include "launch/worker.h"

struct job {
    const struct test_case *test_case;
    const struct listed_device *device;
    struct parameter_values parameters; /* in the case's order */
};

/* Called every few milliseconds while a job runs. */
struct progress_listener {
    void (*notify)(void *context, const char *activity, uint64_t cycles, uint64_t target);
    void *context;
};

/* Gives the case an empty scratch folder. Call worker_close whatever this returns. */
bool job_start_worker(const struct workspace *workspace, const struct job *job, enum wire_task task,
                      struct worker *worker, struct error *error);

/* Takes a worker's `object_limit`. */
const char *job_describe_object_limit(struct arena *arena, const struct job *job, uint32_t limit);
/* Sets the device's `calibration`, or else why its memory is unavailable. Does nothing the second time. */
void device_calibrate(const struct workspace *workspace, struct listed_device *device);

#endif
