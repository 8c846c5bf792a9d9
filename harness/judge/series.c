#include "judge/series.h"

#include <math.h>
#include <string.h>

/* On a tie the later point stays: it is the corner just before a step. */
static struct point lower(struct point earlier, struct point later)
{
    return earlier.value < later.value ? earlier : later;
}

void series_clear(struct series *series)
{
    memset(series, 0, offsetof(struct series, points));
}

void series_add(struct series *series, uint64_t cycle, int64_t value)
{
    if (series->samples >> series->merges == SERIES_CAPACITY) {
        for (size_t i = 0; i < SERIES_CAPACITY / 2; i++)
            series->points[i] = lower(series->points[2 * i], series->points[2 * i + 1]);
        series->count = SERIES_CAPACITY / 2;
        series->merges++;
    }
    series->last = (struct point){cycle, value};
    if (series->samples == 0)
        series->first = series->last;
    size_t slot = (size_t)(series->samples++ >> series->merges);
    if (slot == series->count)
        series->points[series->count++] = series->last;
    else
        series->points[slot] = lower(series->points[slot], series->last);
}

static size_t count_up_to(const struct series *series, double cycle)
{
    size_t low = 0;
    size_t high = series->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((double)series->points[middle].cycle <= cycle)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void series_cut(struct series *series, uint64_t last_cycle)
{
    series->count = count_up_to(series, (double)last_cycle);
    if (series->count == 0)
        series_clear(series);
    else if (series->last.cycle > last_cycle)
        series->last = series->points[series->count - 1];
}

struct stretch series_between(const struct series *series, double after, double until)
{
    size_t begin = count_up_to(series, after);
    size_t end = count_up_to(series, until);
    return (struct stretch){series->points + begin, end > begin ? end - begin : 0};
}

double stretch_floor(struct stretch stretch, double slope)
{
    double lowest = INFINITY;
    for (size_t i = 0; i < stretch.count; i++)
        lowest = fmin(lowest, (double)stretch.points[i].value - slope * (double)stretch.points[i].cycle);
    return lowest;
}
