/* Finds a source of a device's memory that is seen to follow buffers of known size. */
#ifndef CLLEAK_GPU_CALIBRATION_H
#define CLLEAK_GPU_CALIBRATION_H

#include "gpu/memory_source.h"

struct calibration_process {
    pid_t pid;
    /* Makes it create and touch one more buffer. Returns why it did not, or NULL. */
    const char *(*touch_buffer)(void *context, uint64_t number);
    void *context;
};

/* Returns why no source is proven, or NULL. */
const char *calibration_find_source(struct arena *arena, struct card card, struct calibration_process process,
                                    struct calibrated_source *found);

#endif
