/* How fast a series' floor rises, and in what shape. docs/method.md explains the method. */
#ifndef CLLEAK_JUDGE_GROWTH_H
#define CLLEAK_JUDGE_GROWTH_H

#include <stdbool.h>

#include "judge/series.h"

enum {
    FEWEST_CYCLES_FOR_A_RUNAWAY = 3
};

struct growth {
    double per_cycle, low, high;
    uint64_t from_cycle; /* earlier cycles are warm-up */
};

struct floor_fit {
    struct growth growth;
    double least_rise; /* per cycle, from one window's floor to the next */
    bool ends_higher;  /* by any amount */
    bool levels_off;
};

/* Fits the cycles after `from_cycle`. Returns false if there are too few. */
bool growth_fit_floor(const struct series *series, uint64_t from_cycle, double resolution,
                      struct floor_fit *fit);

/* For growth in rare or widening steps, which no window sees: whether memory that never came back grew in
 * each of the last three spans that double, without dying down. */
bool growth_fit_steps(const struct series *series, struct growth *growth);

/* For an exact figure of a runaway that ended too soon for windows: its least, mean and greatest rate from
 * point to point. Returns false if even those are too few. */
bool growth_fit_few_points(const struct series *series, struct growth *growth);

/* For a part of a leak that is proven already, and so needs less proof: its rate in either shape, or 0. */
double growth_that_goes_on(const struct series *series);

#endif
