/* The samples of one worker, on their way to the judge and to disk. */
#ifndef CLLEAK_MEASURE_RECORDING_H
#define CLLEAK_MEASURE_RECORDING_H

#include "judge/timing.h"
#include "measure/gauge.h"
#include "measure/worker.h"
#include "store/samples.h"

struct recording {
    struct series metrics[METRIC_COUNT];
    struct series objects[OBJECT_TYPE_COUNT];
    struct series unawaited_commands, unproven_commands;
    /* Set where commands are known to be held up on purpose. Elsewhere they may well have finished. */
    bool commands_count_as_objects;
    const char *unavailable[METRIC_COUNT];
    struct timing timing;
    struct series nanoseconds;
    uint64_t cycles;
    int64_t swapped;    /* at the last checkpoint */
    struct gauge gauge; /* without a source if device memory is unavailable */
    struct sample_file samples, checkpoints;
};

extern const char *const object_type_names[OBJECT_TYPE_COUNT];

/* Takes a zeroed recording. Call recording_close whatever this returns. */
bool recording_open(struct arena *arena, struct recording *recording, const char *folder,
                    struct error *error);
/* Takes the cycles that are new, and a checkpoint too if the worker stands still. */
bool recording_update(struct recording *recording, const struct worker *worker, struct error *error);
bool recording_close(struct recording *recording, struct error *error);

#endif
