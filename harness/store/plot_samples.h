/* A result's samples, read back and thinned for a plot without losing a peak or a floor. */
#ifndef CLLEAK_STORE_PLOT_SAMPLES_H
#define CLLEAK_STORE_PLOT_SAMPLES_H

#include "store/result.h"

enum {
    PLOT_COLUMNS = 150
};

struct plot_column {
    bool has_samples;
    double lowest, highest;
    uint64_t cycle_of_lowest;
};

struct plot_samples {
    bool has_samples;
    struct plot_column columns[PLOT_COLUMNS]; /* equal shares of the result's cycles */
};

/* A metric whose file is missing or damaged is left without samples. */
void plot_samples_load(const char *folder, const struct result *result,
                       struct plot_samples by_metric[METRIC_COUNT]);

#endif
