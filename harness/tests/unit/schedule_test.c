/* How long a case runs. The figures are those of docs/method.md. */
#include "testing.h"

#include "run/case_run.h"

static struct arena arena;

static bool first_stage_ends(uint64_t cycles, double seconds_each, bool builds)
{
    return schedule_first_stage_is_spent(
        profile_default(), (struct progress){cycles, (double)cycles * seconds_each, seconds_each, builds, 0});
}

static void time_ends_the_first_stage_only_of_slow_cycles(void **state)
{
    assert_false(first_stage_ends(4000, 0.0009, false));
    assert_true(first_stage_ends(4000, 0.0011, false));
}

static void a_first_stage_fills_a_kernel_cache_unless_it_builds_nothing(void **state)
{
    assert_false(first_stage_ends(127, 0.5, true));
    assert_true(first_stage_ends(128, 0.5, true));
    assert_false(first_stage_ends(47, 0.5, false));
    assert_true(first_stage_ends(48, 0.5, false));
}

static uint64_t next_decision(struct assessment heap, uint64_t first_stage, uint64_t cycles,
                              double seconds_each)
{
    struct assessment metrics[METRIC_COUNT] = {[METRIC_HEAP] = heap};
    return schedule_next_decision(
        profile_default(), first_stage,
        (struct progress){cycles, (double)cycles * seconds_each, seconds_each, false, 0}, metrics);
}

static void a_quick_leak_outlasts_a_drivers_batches_unless_it_is_lost(void **state)
{
    struct assessment heap = {.verdict = VERDICT_LEAK};
    assert_int_equal(next_decision(heap, 1000, 12000, 1e-5), 24000);
    assert_int_equal(next_decision(heap, 1000, 16000, 1e-5), 0);
    heap.rule = RULE_LOST;
    assert_int_equal(next_decision(heap, 1000, 1000, 1e-5), 0);
}

static void very_slow_cycles_confirm_a_leak_sooner(void **state)
{
    struct assessment heap = {.verdict = VERDICT_LEAK};
    assert_int_equal(next_decision(heap, 20, 150, 0.5), 192);
    assert_int_equal(next_decision(heap, 20, 150, 0.1), 512);
}

static void a_doubt_gets_sixteen_times_the_cycles_of_a_leak(void **state)
{
    struct assessment heap = {.verdict = VERDICT_INCONCLUSIVE, .doubt = DOUBT_UNEVEN};
    assert_int_equal(next_decision(heap, 1000, 60000, 1e-5), 120000);
    assert_int_equal(next_decision(heap, 1000, 64000, 1e-5), 0);
}

/* From buffer/dedicated on rusticl 22.3, with ten processes waiting for two cores. */
static void a_doubt_gets_back_the_time_that_a_busy_machine_took(void **state)
{
    struct assessment metrics[METRIC_COUNT] = {
        [METRIC_MAPPED] = {.verdict = VERDICT_INCONCLUSIVE, .doubt = DOUBT_UNEVEN}};
    const struct profile *quick;
    assert_true(profile_parse("quick", &quick, &(struct error){0}));
    struct progress progress = {1419, 23.9, .median_cycle_seconds = 0.002};
    assert_int_equal(schedule_next_decision(quick, 128, progress, metrics), 0);
    progress.seconds_without_core = 18;
    assert_int_equal(schedule_next_decision(quick, 128, progress, metrics), 2838);
}

static const char *advice_on(int64_t first_nanoseconds, int64_t last_nanoseconds)
{
    static struct series times;
    series_clear(&times);
    for (int64_t cycle = 1; cycle <= 800; cycle++)
        series_add(&times, (uint64_t)cycle,
                   first_nanoseconds + (last_nanoseconds - first_nanoseconds) * (cycle - 100) / 600);
    return advise_on_slowdown(&arena, &times);
}

static void cycles_have_slowed_if_they_take_twice_as_long_and_noticeably_longer(void **state)
{
    assert_null(advice_on(1000000, 1900000));
    assert_non_null(advice_on(1000000, 2200000));
    assert_null(advice_on(5000, 26000));
    assert_non_null(advice_on(5000, 34000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_ends_the_first_stage_only_of_slow_cycles),
        cmocka_unit_test(a_first_stage_fills_a_kernel_cache_unless_it_builds_nothing),
        cmocka_unit_test(a_quick_leak_outlasts_a_drivers_batches_unless_it_is_lost),
        cmocka_unit_test(very_slow_cycles_confirm_a_leak_sooner),
        cmocka_unit_test(a_doubt_gets_back_the_time_that_a_busy_machine_took),
        cmocka_unit_test(a_doubt_gets_sixteen_times_the_cycles_of_a_leak),
        cmocka_unit_test(cycles_have_slowed_if_they_take_twice_as_long_and_noticeably_longer),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
