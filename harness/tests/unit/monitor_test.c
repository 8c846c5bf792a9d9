/* When a watched program gets a warning, and what of its run is judged. */
#include "testing.h"

#include "os/process.h"
#include "watch/process_monitor.h"

static struct process_monitor monitor;

static bool warns(double seconds, uint64_t cycles, double bytes, bool has_collector)
{
    monitor.has_seen_a_leak = true;
    monitor.metrics[METRIC_HEAP].verdict = VERDICT_LEAK;
    monitor.samples.started = seconds_now() - seconds;
    monitor.samples.by_cycle.measured.cycles = cycles;
    monitor.evidence.growth[METRIC_HEAP].per_cycle = bytes / (double)cycles;
    monitor.terms.has_own_allocator = has_collector;
    return monitor_should_warn(&monitor);
}

static void a_warning_waits_for_a_minute_or_for_much_memory(void **state)
{
    assert_false(warns(31, 1000, 200 * MIB, false));
    assert_true(warns(61, 1000, MIB, false));
    assert_true(warns(0, 1000, 300 * MIB, false));
}

static void a_collector_gets_more_room_until_it_must_have_run(void **state)
{
    assert_false(warns(0, 1900, 700 * MIB, true));
    assert_true(warns(0, 1900, 800 * MIB, true));
    assert_true(warns(0, 2000, 300 * MIB, true));
}

static void cycles_have_stopped_after_two_seconds_that_are_most_of_the_run(void **state)
{
    assert_false(program_has_stopped_cycling(1, 1.9));
    assert_true(program_has_stopped_cycling(1, 2.1));
    assert_false(program_has_stopped_cycling(10, 9));
}

static uint64_t last_judged_if_freed_at(uint64_t fall)
{
    struct series *heap = &monitor.samples.by_cycle.measured.metrics[METRIC_HEAP];
    series_clear(heap);
    for (uint64_t cycle = 1; cycle <= 1000; cycle++)
        series_add(heap, cycle, cycle < fall ? 100 * MIB : MIB);
    samples_drop_shutdown(&monitor.samples);
    return heap->last.cycle;
}

static void only_a_fall_at_the_very_end_is_a_clean_up(void **state)
{
    assert_int_equal(last_judged_if_freed_at(960), 959);
    assert_int_equal(last_judged_if_freed_at(900), 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warning_waits_for_a_minute_or_for_much_memory),
        cmocka_unit_test(a_collector_gets_more_room_until_it_must_have_run),
        cmocka_unit_test(cycles_have_stopped_after_two_seconds_that_are_most_of_the_run),
        cmocka_unit_test(only_a_fall_at_the_very_end_is_a_clean_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
