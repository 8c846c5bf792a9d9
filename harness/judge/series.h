/* One metric against cycles, in bounded memory. When it is full, neighbours merge and the lower one stays,
 * because the judge looks only at floors. */
#ifndef CLLEAK_JUDGE_SERIES_H
#define CLLEAK_JUDGE_SERIES_H

#include <stddef.h>
#include <stdint.h>

enum {
    SERIES_CAPACITY = 4096
};

struct point {
    uint64_t cycle;
    int64_t value;
};

/* Starts zeroed. */
struct series {
    uint64_t samples;
    unsigned merges; /* a point stands for 2^merges samples */
    size_t count;
    struct point first, last; /* exact, whatever was merged */
    struct point points[SERIES_CAPACITY];
};

/* Some neighbouring points. */
struct stretch {
    const struct point *points;
    size_t count;
};

void series_clear(struct series *series);
/* Cycles must rise. */
void series_add(struct series *series, uint64_t cycle, int64_t value);
/* Drops the points after a cycle. Nothing can be added afterwards. */
void series_cut(struct series *series, uint64_t last_cycle);
/* The points with after < cycle <= until. */
struct stretch series_between(const struct series *series, double after, double until);
/* The lowest value, once `slope` a cycle is taken off; infinity for an empty stretch. */
double stretch_floor(struct stretch stretch, double slope);

#endif
