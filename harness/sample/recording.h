/* The samples of one process, on their way to the judge and to disk. */
#ifndef CLLEAK_SAMPLE_RECORDING_H
#define CLLEAK_SAMPLE_RECORDING_H

#include <stdint.h>

#include "gpu/memory_source.h"
#include "judge/metric.h"
#include "launch/workspace.h"
#include "os/procfs.h"
#include "store/samples.h"
#include "wire/channel.h"

enum {
    TIMING_BINS_PER_DOUBLING = 32,
    TIMING_BINS = 44 * TIMING_BINS_PER_DOUBLING
};

/* Starts zeroed. */
struct timing {
    uint64_t count;
    double total_seconds;
    uint64_t bins[TIMING_BINS];
};

void timing_add(struct timing *timing, int64_t nanoseconds);
/* Within about 1%. */
double timing_median_seconds(const struct timing *timing);

struct recording {
    struct measurements measured;
    /* Set where commands are known to be held up on purpose. Elsewhere they may well have finished. */
    bool commands_count_as_objects;
    /* Snapshots of the mappings cost a millisecond or more at a checkpoint where RSS has moved. */
    bool follows_pages;
    const struct wire_own_mappings *own_mappings; /* of a watched program, or else NULL */
    bool is_thinned; /* in its file, which then grows with the logarithm of the cycles */
    uint64_t next_row;
    struct timing timing;
    struct series nanoseconds;
    struct series work; /* the program's own clock, at checkpoints */
    char unfollowed[WIRE_CALL_SIZE];
    uint32_t cancellations;
    /* The last count of mappings, which is taken again when it may have changed. */
    struct {
        int64_t count, mapped;
        uint64_t next_cycle;
        double next_due;
    } mappings;
    int64_t swapped;                    /* at the last checkpoint */
    struct memory_reader device_memory; /* without a source if device memory is unavailable */
    struct sample_file samples, checkpoints;
    const char *kernel_file;
};

/* Takes a zeroed recording. Call recording_close whatever this returns. */
bool recording_open(struct arena *arena, struct recording *recording, const char *folder,
                    struct error *error);
/* Keeps its sources, and drops its samples. */
bool recording_start_over(struct arena *arena, struct recording *recording, const char *folder,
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
/* A checkpoint does this too. */
void recording_note_holdings(struct recording *recording, const struct wire_holdings *holdings);
bool recording_close(struct recording *recording, struct error *error);
void recording_use_source(struct arena *arena, struct recording *recording, struct calibrated_source source);
/* Fills in the length, the times and the trends of a result that has its metrics. */
void recording_describe(const struct recording *recording, struct result *result);
/* The cycle of the next checkpoint, which is at most `stride` later, or the next cycle. */
uint64_t checkpoint_after(uint64_t cycles, uint64_t stride);

/* For each metric, the level at which a run ends; 0 for none. */
void ceilings_of_metrics(const struct workspace *workspace, int64_t ceilings[METRIC_COUNT]);
/* For a card whose figure was `after_setup`, and that then had `free_bytes` left, or -1 if that is unknown.
 */
int64_t ceiling_of_device_memory(const struct workspace *workspace, int64_t after_setup, int64_t free_bytes);
/* How much the kernel's memory may grow from now on. */
int64_t ceiling_of_kernel_growth(const struct workspace *workspace);

#endif
