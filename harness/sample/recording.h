/* The samples of one process, on their way to the judge and to disk. */
#ifndef CLLEAK_SAMPLE_RECORDING_H
#define CLLEAK_SAMPLE_RECORDING_H

#include "gpu/memory_source.h"
#include "judge/bounded_growth.h"
#include "judge/cause.h"
#include "os/procfs.h"
#include "sample/timing.h"
#include "store/samples.h"
#include "wire/channel.h"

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
    bool is_thinned; /* in its file, which then grows with the logarithm of the cycles */
    uint64_t next_row;
    int64_t swapped;                    /* at the last checkpoint */
    struct memory_reader device_memory; /* without a source if device memory is unavailable */
    bool
        follows_pages; /* in `pages`, which costs a millisecond or more at a checkpoint where RSS has moved */
    struct page_history pages;
    struct sample_file samples, checkpoints;
};

extern const char *const object_type_names[OBJECT_TYPE_COUNT];

/* Takes a zeroed recording. Call recording_close whatever this returns. */
bool recording_open(struct arena *arena, struct recording *recording, const char *folder,
                    struct error *error);
/* Comes before the first cycle. Where a ceiling ends a run after two, that makes enough counts to tell. */
void recording_add_setup(struct recording *recording, const struct wire_holdings *holdings);
bool recording_add_sample(struct recording *recording, uint64_t cycle, struct wire_sample sample,
                          int64_t swapped, struct error *error);
/* Takes the cycles that are new. */
bool recording_add_ring(struct recording *recording, const struct wire_sample ring[WIRE_RING_SIZE],
                        uint64_t cycles_done, int64_t swapped_now, struct error *error);
/* Belongs to the last sample's cycle. `probe_bytes` of the address space are the instrument's. */
bool recording_add_checkpoint(struct recording *recording, pid_t pid, struct process_status status,
                              const struct wire_holdings *holdings, int64_t probe_bytes, struct error *error);
bool recording_close(struct recording *recording, struct error *error);

typedef struct assessment count_judge(const struct series *series, uint64_t first_pass);
/* What the counts of objects and commands show of a cause. Its findings have no stacks. */
struct evidence recording_evidence(struct arena *arena, const struct recording *recording,
                                   const struct assessment *metrics, count_judge *judge_count,
                                   uint64_t first_pass);

#endif
