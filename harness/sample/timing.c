/* The median cycle time, in bounded memory. */
#include "sample/recording.h"

#include <math.h>

void timing_add(struct timing *timing, int64_t nanoseconds)
{
    double bin = log2(fmax((double)nanoseconds, 1)) * TIMING_BINS_PER_DOUBLING;
    timing->bins[(int)fmin(bin, TIMING_BINS - 1)]++;
    timing->count++;
    timing->total_seconds += (double)nanoseconds * 1e-9;
}

double timing_median_seconds(const struct timing *timing)
{
    int bin = 0;
    for (uint64_t seen = timing->bins[0]; 2 * seen < timing->count;)
        seen += timing->bins[++bin];
    return exp2((bin + 0.5) / TIMING_BINS_PER_DOUBLING) * 1e-9;
}
