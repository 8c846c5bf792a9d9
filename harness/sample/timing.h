/* The median cycle time, in bounded memory. */
#ifndef CLLEAK_SAMPLE_TIMING_H
#define CLLEAK_SAMPLE_TIMING_H

#include <stdint.h>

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

#endif
