/* A result's samples, read back and thinned for a plot without losing a peak or a floor. */
#ifndef CLLEAK_STORE_PLOT_SAMPLES_H
#define CLLEAK_STORE_PLOT_SAMPLES_H

#include "store/result.h"

enum {
    OUTLINE_COLUMNS = 150
};

struct outline_column {
    bool has_samples;
    double lowest, highest;
    uint64_t cycle_of_lowest;
};

struct outline {
    bool has_samples;
    struct outline_column columns[OUTLINE_COLUMNS]; /* equal shares of the result's cycles */
};

/* A metric whose file is missing or damaged is left without samples. */
void outlines_load(const char *folder, const struct result *result, struct outline outlines[METRIC_COUNT]);

#endif
