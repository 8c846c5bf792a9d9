/* Recorded and made-up histories of mappings go through the judge of bounded growth. */
#include "testing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "judge/bounded_growth.h"

enum {
    MOST_MAPPINGS = 64,
    PAGE = 4096,
    SEEDS = 200
};

struct moment {
    uint64_t cycle;
    int64_t rss;
    struct mapping mappings[MOST_MAPPINGS];
    size_t count;
};

static const struct rules rules = {
    .tolerance = 128, .resolution = PAGE, .first_stage = 1000, .counts_pages = true};

static void add_moment(struct page_history *history, const struct moment *moment)
{
    struct page_snapshot *snapshot = page_history_add(history, (struct point){moment->cycle, moment->rss}, 0);
    for (size_t i = 0; snapshot && i < moment->count; i++)
        *APPEND(&snapshot->arena, &snapshot->mappings) = moment->mappings[i];
}

static struct assessment judge_history(const struct page_history *history)
{
    struct assessment metrics[METRIC_COUNT] = {[METRIC_RSS] = judge_series(&history->rss, rules)};
    judge_bounded_growth(history, rules, false, metrics);
    return metrics[METRIC_RSS];
}

static bool read_moment(FILE *trace, struct moment *moment)
{
    char line[4096];
    do
        if (!fgets(line, sizeof line, trace))
            return false;
    while (*line == '#');
    char *at = line;
    *moment = (struct moment){.cycle = strtoull(at, &at, 10)};
    moment->rss = strtoll(at, &at, 10) * KIB;
    while (*at == ' ' && moment->count < MOST_MAPPINGS) {
        struct mapping *mapping = &moment->mappings[moment->count++];
        mapping->start = strtoull(at, &at, 10) * KIB;
        mapping->end = mapping->start + strtoull(at, &at, 10) * KIB;
        mapping->resident = strtoll(at, &at, 10) * KIB;
        mapping->kind = MAPPING_SHARED;
    }
    return true;
}

/* Judges the trace wherever a run could have ended, with so much of a leak added to it. */
static struct assessment replay(const char *path, int64_t leak, int *leaks_by_rss_alone, int *leaks)
{
    FILE *trace = fopen(path, "re");
    assert_non_null(trace);
    struct page_history *history = calloc(1, sizeof *history);
    assert_non_null(history);
    struct assessment assessment = {.verdict = VERDICT_INCONCLUSIVE};
    for (struct moment moment; read_moment(trace, &moment);) {
        moment.rss += leak * (int64_t)moment.cycle;
        add_moment(history, &moment);
        assessment = judge_history(history);
        *leaks_by_rss_alone += judge_series(&history->rss, rules).verdict == VERDICT_LEAK;
        *leaks += assessment.verdict == VERDICT_LEAK;
    }
    page_history_free(history);
    free(history);
    fclose(trace);
    return assessment;
}

static void the_pools_of_real_drivers_are_no_leak_and_hide_none(void **state)
{
    const char *const paths[] = {FIXTURES "/traces/radeonsi.txt", FIXTURES "/traces/nouveau.txt"};
    int leaks_by_rss_alone = 0;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        int leaks = 0;
        assert_int_equal(replay(paths[i], 0, &leaks_by_rss_alone, &leaks).verdict, VERDICT_PASS);
        assert_int_equal(leaks, 0);
        struct assessment beside = replay(paths[i], 300, &(int){0}, &leaks);
        assert_int_equal(beside.verdict, VERDICT_LEAK);
        assert_true(fabs(beside.growth.per_cycle - 300) < 15);
    }
    assert_true(leaks_by_rss_alone > 0);
}

struct layout {
    int64_t room, fill_rate;
    int64_t leak_rate;
    bool leak_is_next_to_it; /* so that the kernel shows the two as one mapping */
    int64_t reserve;
};

static struct assessment judge_layout(struct layout layout)
{
    const uint64_t start = UINT64_C(1) << 40;
    struct page_history *history = calloc(1, sizeof *history);
    assert_non_null(history);
    for (int64_t cycle = 100; cycle <= 20000; cycle += 100) {
        int64_t filled =
            (cycle * layout.fill_rate < layout.room ? cycle * layout.fill_rate : layout.room) / PAGE * PAGE;
        int64_t leaked = cycle * layout.leak_rate / PAGE * PAGE;
        struct mapping ring = {start, start + (uint64_t)layout.room, filled, layout.reserve,
                               .kind = MAPPING_PRIVATE};
        struct moment moment = {(uint64_t)cycle, filled + leaked, {ring}, 1};
        if (layout.leak_is_next_to_it) {
            moment.mappings[0].start -= (uint64_t)leaked;
            moment.mappings[0].resident += leaked;
        } else {
            moment.mappings[moment.count++] = (struct mapping){2 * start, 2 * start + (uint64_t)leaked + PAGE,
                                                               leaked, .kind = MAPPING_PRIVATE};
        }
        add_moment(history, &moment);
    }
    struct assessment assessment = judge_history(history);
    page_history_free(history);
    free(history);
    return assessment;
}

static void any_ring_passes_and_leaves_a_leak_its_own_rate(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random random = {seed};
        struct layout layout = {.room = random_between(&random, 1, 64) * MIB, .leak_is_next_to_it = seed % 2};
        layout.fill_rate = random_between(&random, 100, 4000);
        assert_int_equal(judge_layout(layout).verdict, VERDICT_PASS);
        layout.leak_rate = random_between(&random, 256, 1000);
        struct assessment beside = judge_layout(layout);
        if (beside.verdict != VERDICT_LEAK ||
            fabs(beside.growth.per_cycle / (double)layout.leak_rate - 1) > 0.05)
            fail_msg("seed %d: %s at %g, for %d", (int)seed, verdict_names[beside.verdict],
                     beside.growth.per_cycle, (int)layout.leak_rate);
    }
}

static void a_reserved_arena_is_no_bound(void **state)
{
    assert_int_equal(judge_layout((struct layout){.room = GIB, .fill_rate = 300}).verdict, VERDICT_LEAK);
    assert_int_equal(judge_layout((struct layout){.room = 8 * MIB, .fill_rate = 300, .reserve = GIB}).verdict,
                     VERDICT_LEAK);
}

/* RSS in KiB at every 21st cycle of program/new-source on Intel's compute runtime 22.43, whose live heap was
 * flat. */
static struct assessment judge_steps_in(enum mapping_kind kind, struct arena *arena)
{
    static const int64_t levels[] = {0,     21500, 21500, 22264, 22264, 22264, 22264, 22264, 22260,
                                     19652, 19912, 19912, 19912, 18944, 18944, 19708, 19708, 19576,
                                     19576, 19576, 19576, 19576, 19576, 19576, 19576};
    struct page_history *history = arena_alloc(arena, sizeof *history);
    for (size_t i = 1; i < COUNT_OF(levels); i++) {
        int64_t bytes = levels[i] * KIB;
        add_moment(history,
                   &(struct moment){21 * i, bytes, {{PAGE, PAGE + (uint64_t)bytes, bytes, .kind = kind}}, 1});
    }
    struct assessment metrics[METRIC_COUNT] = {[METRIC_RSS] = judge_history(history)};
    drop_allocator_steps(arena, history, rules, metrics);
    page_history_free(history);
    return metrics[METRIC_RSS];
}

static void only_the_allocators_own_steps_make_rss_unavailable(void **state)
{
    struct arena arena = {0};
    assert_non_null(judge_steps_in(MAPPING_MAIN_HEAP, &arena).unavailable);
    struct assessment elsewhere = judge_steps_in(MAPPING_PRIVATE, &arena);
    assert_true(assessment_is(&elsewhere, VERDICT_INCONCLUSIVE));
    arena_free(&arena);
}

static void room_is_a_bound_up_to_128_mebibytes(void **state)
{
    assert_int_equal(judge_layout((struct layout){.room = 120 * MIB, .fill_rate = 300}).verdict,
                     VERDICT_PASS);
    assert_int_equal(judge_layout((struct layout){.room = 150 * MIB, .fill_rate = 300}).verdict,
                     VERDICT_LEAK);
}

static bool gets_a_snapshot(double pages_per_heap_byte)
{
    static struct page_history history;
    series_clear(&history.rss);
    page_history_add(&history, (struct point){100, 0}, 0);
    bool gets_one =
        page_history_add(&history, (struct point){200, llround(pages_per_heap_byte * MIB)}, MIB) != NULL;
    page_history_free(&history);
    return gets_one;
}

static void pages_that_the_heap_explains_need_no_snapshot(void **state)
{
    assert_false(gets_a_snapshot(1.4));
    assert_true(gets_a_snapshot(1.6));
}

/* Shared buffers of one size are mapped and filled, up to so many bytes in the last three quarters of the
 * run. */
static struct assessment judge_buffers(enum metric metric, int64_t in_all, int64_t size)
{
    static struct page_history history;
    series_clear(&history.rss);
    int64_t rate = in_all / 15000;
    for (int64_t cycle = 100; cycle <= 20000; cycle += 100) {
        int64_t bytes = cycle * rate;
        add_moment(&history, &(struct moment){(uint64_t)cycle,
                                              bytes,
                                              {{PAGE, PAGE + (uint64_t)bytes, bytes, .kind = MAPPING_SHARED}},
                                              1});
    }
    struct assessment metrics[METRIC_COUNT] = {
        [METRIC_RSS] = judge_series(&history.rss, rules),
        [METRIC_MAPPINGS] = {.verdict = VERDICT_LEAK, .growth.per_cycle = (double)rate / (double)size}};
    judge_bounded_growth(&history, rules, false, metrics);
    page_history_free(&history);
    return metrics[metric];
}

static void shared_buffers_may_be_a_pool_while_they_are_few_and_large(void **state)
{
    assert_int_equal(judge_buffers(METRIC_RSS, 28 * MIB, MIB).verdict, VERDICT_INCONCLUSIVE);
    assert_int_equal(judge_buffers(METRIC_RSS, 36 * MIB, MIB).verdict, VERDICT_LEAK);
    assert_int_equal(judge_buffers(METRIC_MAPPINGS, 28 * MIB, 300 * KIB).verdict, VERDICT_INCONCLUSIVE);
    assert_int_equal(judge_buffers(METRIC_MAPPINGS, 28 * MIB, 200 * KIB).verdict, VERDICT_LEAK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pools_of_real_drivers_are_no_leak_and_hide_none),
        cmocka_unit_test(any_ring_passes_and_leaves_a_leak_its_own_rate),
        cmocka_unit_test(only_the_allocators_own_steps_make_rss_unavailable),
        cmocka_unit_test(a_reserved_arena_is_no_bound),
        cmocka_unit_test(room_is_a_bound_up_to_128_mebibytes),
        cmocka_unit_test(pages_that_the_heap_explains_need_no_snapshot),
        cmocka_unit_test(shared_buffers_may_be_a_pool_while_they_are_few_and_large),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
