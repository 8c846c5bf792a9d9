#include "trace/site_history.h"

#include <stdlib.h>
#include <string.h>

#include "judge/growth.h"

void site_history_add(struct arena *arena, struct site_history *history, struct wire_trace *trace)
{
    history->site_count = trace_site_count(trace);
    for (size_t i = 1; i < history->site_count; i++) {
        struct wire_site *site = &trace->sites[i];
        if (!history->floors[i] && site->floor.count > 0)
            history->floors[i] = arena_alloc(arena, HISTORY_BATCHES * sizeof(struct wire_level));
        if (history->floors[i])
            history->floors[i][history->batches] = site->floor;
        site->floor = site->live;
    }
    history->batches++;
}

static int64_t lower(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

void site_history_merge(struct site_history *history)
{
    history->batches /= 2;
    history->batch_length *= 2;
    for (size_t i = 1; i < history->site_count; i++) {
        struct wire_level *floors = history->floors[i];
        for (size_t batch = 0; floors && batch < history->batches; batch++)
            floors[batch] = (struct wire_level){lower(floors[2 * batch].bytes, floors[2 * batch + 1].bytes),
                                                lower(floors[2 * batch].count, floors[2 * batch + 1].count)};
    }
}

static double rate_of(const struct site_history *history, const struct wire_level *floors, bool of_bytes,
                      struct series *scratch)
{
    series_clear(scratch);
    /* What grows is at its lowest when a batch begins. */
    for (size_t batch = 0; batch < history->batches; batch++)
        series_add(scratch, batch * history->batch_length,
                   of_bytes ? floors[batch].bytes : floors[batch].count);
    return growth_that_goes_on(scratch);
}

static int largest_first(const void *left, const void *right)
{
    const struct site_growth *a = left;
    const struct site_growth *b = right;
    double difference = a->bytes_per_cycle != b->bytes_per_cycle ? b->bytes_per_cycle - a->bytes_per_cycle
                                                                 : b->count_per_cycle - a->count_per_cycle;
    return (difference > 0) - (difference < 0);
}

void site_growths_sort(struct site_growths growths)
{
    if (growths.count > 0)
        qsort(growths.items, growths.count, sizeof *growths.items, largest_first);
}

struct site_record {
    const struct wire_site *site;
    const struct wire_level *floors;
};

int sites_compare_innermost(const struct wire_site *a, const struct wire_site *b)
{
    return (a->innermost > b->innermost) - (a->innermost < b->innermost);
}

static int by_innermost_frames(const void *left, const void *right)
{
    return sites_compare_innermost(((const struct site_record *)left)->site,
                                   ((const struct site_record *)right)->site);
}

/* A table that doubles is allocated anew by whichever caller happens to fill it, so no one stack shows it
 * grow. */
static struct site_growth growth_of_group(const struct site_history *history, const struct site_record *group,
                                          size_t count, struct series *scratch)
{
    size_t last = history->batches - 1;
    const struct site_record *largest = group;
    struct wire_level sums[HISTORY_BATCHES] = {{0}};
    for (const struct site_record *member = group; member < group + count; member++) {
        largest = member->floors[last].bytes > largest->floors[last].bytes ? member : largest;
        for (size_t batch = 0; batch <= last; batch++)
            sums[batch].bytes += member->floors[batch].bytes;
    }
    /* In the batch in which it moves, it is in neither site's floor. */
    for (size_t batch = 1; batch <= last; batch++) {
        int64_t neighbours = lower(sums[batch - 1].bytes, sums[batch < last ? batch + 1 : batch - 1].bytes);
        sums[batch].bytes = sums[batch].bytes < neighbours ? neighbours : sums[batch].bytes;
    }
    return (struct site_growth){largest->site, .bytes_per_cycle = rate_of(history, sums, true, scratch)};
}

struct site_growths site_history_growth(struct arena *arena, const struct site_history *history,
                                        const struct wire_trace *trace)
{
    struct site_growths growths = {0};
    if (history->batches == 0)
        return growths;
    struct series *scratch = arena_alloc(arena, sizeof *scratch);
    struct site_record *others = arena_alloc(arena, history->site_count * sizeof *others);
    size_t other_count = 0;
    for (size_t i = 1; i < history->site_count; i++) {
        if (!history->floors[i])
            continue;
        struct site_growth growth = {&trace->sites[i], rate_of(history, history->floors[i], true, scratch),
                                     .count_per_cycle = rate_of(history, history->floors[i], false, scratch)};
        if ((growth.site->kind == SITE_HEAP ? growth.bytes_per_cycle : growth.count_per_cycle) > 0)
            *APPEND(arena, &growths) = growth;
        else if (growth.site->kind == SITE_HEAP)
            others[other_count++] = (struct site_record){growth.site, history->floors[i]};
    }

    qsort(others, other_count, sizeof *others, by_innermost_frames);
    for (size_t first = 0, count; first < other_count; first += count) {
        count = 1;
        while (first + count < other_count &&
               by_innermost_frames(&others[first], &others[first + count]) == 0)
            count++;
        struct site_growth growth = growth_of_group(history, others + first, count, scratch);
        if (growth.bytes_per_cycle > 0)
            *APPEND(arena, &growths) = growth;
    }
    site_growths_sort(growths);
    return growths;
}
