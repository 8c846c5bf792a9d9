#include "judge/bounded_growth.h"

#include <math.h>
#include <string.h>

static void drop_oldest(struct page_history *history)
{
    arena_free(&history->snapshots[0].arena);
    memmove(history->snapshots, history->snapshots + 1, --history->count * sizeof *history->snapshots);
}

struct page_snapshot *page_history_add(struct page_history *history, struct point rss, int64_t heap)
{
    /* At this spacing, the snapshots that are kept reach back further than the judge looks. */
    enum {
        POINTS_PER_RUN_SO_FAR = 48,
        /* Bytes a cycle, and far below the tolerance. A snapshot stops the process for milliseconds. */
        JITTER_OF_PAGES = 4
    };
    struct point previous = history->rss.last;
    if (rss.cycle <= previous.cycle + previous.cycle / POINTS_PER_RUN_SO_FAR)
        return NULL;
    double rise = (double)(rss.value - previous.value);
    bool is_explained = rise > 0 && rise <= USUAL_PAGES_PER_HEAP_BYTE * (double)(heap - history->heap);
    history->unexplained += is_explained ? 0 : rise;
    series_add(&history->rss, rss.cycle, rss.value);
    history->heap = heap;
    if (fabs(history->unexplained) <= fmax(JITTER_OF_PAGES * (double)rss.cycle, history->least_change) &&
        history->count > 0)
        return NULL;
    history->unexplained = 0;
    if (history->count == PAGE_HISTORY_SNAPSHOTS)
        drop_oldest(history);
    history->snapshots[history->count] = (struct page_snapshot){.cycle = rss.cycle};
    return &history->snapshots[history->count++];
}

void page_history_free(struct page_history *history)
{
    for (; history->count > 0; history->count--)
        arena_free(&history->snapshots[history->count - 1].arena);
}

/* The first one stands in for the cycles before it. */
static const struct page_snapshot *snapshot_at(const struct page_history *history, uint64_t cycle)
{
    size_t index = history->count - 1;
    while (index > 0 && history->snapshots[index].cycle > cycle)
        index--;
    return &history->snapshots[index];
}

static struct mapping_changes changes_between(const struct page_history *history, uint64_t from,
                                              uint64_t until)
{
    const struct page_snapshot *earlier = snapshot_at(history, from);
    const struct page_snapshot *later = snapshot_at(history, until);
    return later > earlier ? mappings_compare(earlier->mappings, later->mappings)
                           : (struct mapping_changes){0};
}

/* Judges RSS less what has filled the room that there was after a quarter of the run, and less all growth in
 * one kind of mapping, unless that is MAPPING_KIND_COUNT. */
static struct assessment judge_rest(const struct page_history *history, enum mapping_kind left_out,
                                    struct rules rules)
{
    struct arena scratch = {0};
    struct series *rest = arena_alloc(&scratch, sizeof *rest);
    for (size_t i = 0; i < history->rss.count; i++) {
        struct point point = history->rss.points[i];
        struct mapping_changes changes =
            changes_between(history, history->rss.last.cycle / WARM_UP_PARTS, point.cycle);
        int64_t other = left_out < MAPPING_KIND_COUNT ? changes.other_growth[left_out] : 0;
        series_add(rest, point.cycle, point.value - changes.filled - other);
    }
    struct assessment assessment = judge_series(rest, rules);
    arena_free(&scratch);
    return assessment;
}

static bool is_noticeable(int64_t bytes, uint64_t cycles, double tolerance)
{
    return (double)bytes > NOTICEABLE_FILLING * tolerance * (double)cycles;
}

/* What the last quarter of the run still added to the room that there was at `from`. */
static struct filling latest_filling(const struct page_history *history, uint64_t from, double tolerance)
{
    uint64_t end = history->rss.last.cycle;
    uint64_t length = end / 4;
    struct mapping_changes latest = changes_between(history, end - length, end);
    int64_t filled =
        changes_between(history, from, end).filled - changes_between(history, from, end - length).filled;
    if (length == 0 || latest.room_left == 0 || !is_noticeable(filled, length, tolerance))
        return (struct filling){0};
    bool is_shared = 2 * latest.filled_shared > latest.filled;
    return (struct filling){(double)filled / (double)length, (double)latest.room_left,
                            fmax((double)latest.room_left, is_shared ? LARGEST_BUFFER_POOL : 0), is_shared,
                            2 * latest.filled_programs > latest.filled};
}

/* Whether all of the growth in the second half of the run went into room that was there by then. */
static bool is_filling_a_later_mapping(const struct page_history *history, double tolerance)
{
    struct point last = history->rss.last;
    struct stretch first_half = series_between(&history->rss, 0, (double)last.cycle / 2);
    struct point middle = first_half.count > 0 ? first_half.points[first_half.count - 1] : history->rss.first;
    int64_t filled = changes_between(history, middle.cycle, last.cycle).filled;
    return is_noticeable(filled, last.cycle - middle.cycle, tolerance) &&
           (double)(last.value - middle.value - filled) < tolerance * (double)(last.cycle - middle.cycle);
}

/* Then the pages are what that growth costs, wherever they lie. */
static bool follows_other_growth(const struct assessment metrics[METRIC_COUNT])
{
    const struct assessment *heap = &metrics[METRIC_HEAP];
    return assessment_is(&metrics[METRIC_OBJECTS], VERDICT_LEAK) ||
           (heap->has_growth && heap->verdict != VERDICT_PASS &&
            metrics[METRIC_RSS].growth.per_cycle <= USUAL_PAGES_PER_HEAP_BYTE * heap->growth.per_cycle);
}

/* Each buffer that joins a pool adds a mapping and its address space too. */
static void allow_for_buffer_pool(struct assessment metrics[METRIC_COUNT])
{
    double rate = metrics[METRIC_RSS].growth.per_cycle;
    if (assessment_is(&metrics[METRIC_MAPPED], VERDICT_LEAK) &&
        metrics[METRIC_MAPPED].growth.per_cycle <= metric_rate_implied(METRIC_RSS, rate, METRIC_MAPPED, 0))
        assessment_put_in_doubt(&metrics[METRIC_MAPPED], DOUBT_MAY_BE_BOUNDED);
    if (assessment_is(&metrics[METRIC_MAPPINGS], VERDICT_LEAK) &&
        metrics[METRIC_MAPPINGS].growth.per_cycle * SMALLEST_POOLED_BUFFER <= rate)
        assessment_put_in_doubt(&metrics[METRIC_MAPPINGS], DOUBT_MAY_BE_BOUNDED);
}

void judge_bounded_growth(const struct page_history *history, struct rules rules, bool has_own_allocator,
                          struct assessment metrics[METRIC_COUNT])
{
    struct assessment *rss = &metrics[METRIC_RSS];
    if (!rss->has_growth || rss->verdict == VERDICT_PASS || history->count < 2 ||
        follows_other_growth(metrics))
        return;
    uint64_t end = history->rss.last.cycle;
    uint64_t from = end / WARM_UP_PARTS;
    struct mapping_changes changes = changes_between(history, from, end);
    bool may_be_a_pool =
        is_noticeable(changes.other_growth[MAPPING_SHARED], end - from, rss->tolerance) &&
        (double)(changes.other_growth[MAPPING_SHARED] + changes.filled_shared) < LARGEST_BUFFER_POOL;
    bool may_end = is_filling_a_later_mapping(history, rss->tolerance);
    if (!may_be_a_pool && !may_end && !is_noticeable(changes.filled, end - from, rss->tolerance))
        return;

    struct assessment rest = judge_rest(history, may_be_a_pool ? MAPPING_SHARED : MAPPING_KIND_COUNT, rules);
    rest.filling = latest_filling(history, from, rss->tolerance);
    /* An allocator that cannot be seen takes another mapping when it has filled one. */
    bool may_be_allocators =
        (has_own_allocator || metrics[METRIC_HEAP].unavailable || rest.filling.is_programs) &&
        rest.filling.per_cycle > 0 && !rest.filling.is_shared;
    bool is_bounded = rest.verdict == VERDICT_PASS && !may_be_a_pool && !may_be_allocators;
    bool leaks_beside_it = rest.verdict == VERDICT_LEAK && !may_end;
    /* Then the room was only the first of many, and the whole is the better measure. */
    bool has_outgrown_its_room = !may_be_a_pool && !may_end &&
                                 2 * (double)changes.filled < rss->growth.per_cycle * (double)(end - from);
    if (is_bounded || leaks_beside_it) {
        *rss = rest;
    } else if (!has_outgrown_its_room) {
        assessment_put_in_doubt(rss, rest.filling.is_programs && !has_own_allocator ? DOUBT_MAY_BE_ARENA
                                                                                    : DOUBT_MAY_BE_BOUNDED);
        if (may_be_a_pool)
            allow_for_buffer_pool(metrics);
    }
}

static bool is_uneven(const struct assessment *assessment)
{
    return assessment_is(assessment, VERDICT_INCONCLUSIVE) &&
           (assessment->doubt == DOUBT_UNEVEN || assessment->doubt == DOUBT_LEVELS_OFF);
}

static void say_what_was_ruled_out(struct arena *arena, struct assessment *assessment)
{
    *assessment =
        (struct assessment){.unavailable = arena_format(arena,
                                                        "live heap is flat, and the steps by which the "
                                                        "allocator resizes its pool rule out only %s a cycle",
                                                        format_bytes_bound(assessment->growth.high).text)};
}

void drop_allocator_steps(struct arena *arena, const struct page_history *history, struct rules rules,
                          struct assessment metrics[METRIC_COUNT])
{
    if (!assessment_is(&metrics[METRIC_HEAP], VERDICT_PASS) || !is_uneven(&metrics[METRIC_RSS]) ||
        history->count < 2 || judge_rest(history, MAPPING_MAIN_HEAP, rules).verdict != VERDICT_PASS)
        return;
    if (is_uneven(&metrics[METRIC_MAPPED]) &&
        metrics[METRIC_MAPPED].growth.high <=
            metric_rate_implied(METRIC_RSS, metrics[METRIC_RSS].growth.high, METRIC_MAPPED, 0))
        say_what_was_ruled_out(arena, &metrics[METRIC_MAPPED]);
    say_what_was_ruled_out(arena, &metrics[METRIC_RSS]);
}
