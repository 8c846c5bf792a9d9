/* Where the rules for cases, programs and logs draw their lines. The figures are those of thresholds.h. */
#include "testing.h"

#include <math.h>
#include <string.h>

#include "judge/judge.h"

static struct measurements measured;
static struct assessment metrics[METRIC_COUNT];
static double tolerances[METRIC_COUNT];
static struct arena arena;

static int use_default_tolerances(void **state)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        tolerances[metric] = metric_info[metric].default_tolerance;
    return 0;
}

/* One metric rises in a straight line from 200 MB, and the others are flat. */
static void measure_line(enum metric rising, double rate, uint64_t cycles)
{
    measured.cycles = cycles;
    series_clear(&measured.unproven_commands);
    series_clear(&measured.builds);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        series_clear(&measured.metrics[metric]);
        for (uint64_t cycle = 1; cycle <= cycles; cycle++)
            series_add(&measured.metrics[metric], cycle,
                       200000000 + (metric == rising ? llround(rate * (double)cycle) : 0));
    }
}

static struct judgement as_case(uint64_t first_stage, struct case_end end)
{
    return judge_case(&arena, &measured, (struct case_terms){tolerances, .first_stage = first_stage}, end,
                      metrics);
}

static enum verdict case_with(enum metric metric, double rate, uint64_t cycles, uint64_t first_stage)
{
    measure_line(metric, rate, cycles);
    return as_case(first_stage, (struct case_end){.kind = CASE_DECIDED}).verdict;
}

static enum verdict as_program(struct program_terms terms)
{
    terms.tolerances = tolerances;
    terms.own_tolerance = OWN_HEAP_TOLERANCE;
    judge_program_so_far(&arena, &measured, &terms, metrics);
    return judge_program(&arena, &measured, &terms, "a while", metrics).verdict;
}

static enum verdict program_with(enum metric metric, double rate, uint64_t cycles)
{
    measure_line(metric, rate, cycles);
    return as_program((struct program_terms){0});
}

static void a_case_leaks_above_each_default_tolerance(void **state)
{
    const double lines[METRIC_COUNT] = {[METRIC_HEAP] = 1, [METRIC_RSS] = 128, [METRIC_MAPPED] = 4096};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (lines[metric] == 0)
            continue;
        assert_int_equal(case_with(metric, 0.9 * lines[metric], 20000, 5000), VERDICT_PASS);
        assert_int_equal(case_with(metric, 1.1 * lines[metric], 20000, 5000), VERDICT_LEAK);
    }
}

static void a_leak_must_outlast_four_first_stages_and_a_kernel_cache(void **state)
{
    assert_int_equal(case_with(METRIC_HEAP, 100, 3900, 1000), VERDICT_INCONCLUSIVE);
    assert_int_equal(case_with(METRIC_HEAP, 100, 4000, 1000), VERDICT_LEAK);
    assert_int_equal(case_with(METRIC_HEAP, 100, 500, 50), VERDICT_INCONCLUSIVE);
    assert_int_equal(case_with(METRIC_HEAP, 100, 512, 50), VERDICT_LEAK);
}

static void pages_must_add_up_to_a_mebibyte(void **state)
{
    assert_int_equal(case_with(METRIC_RSS, 300, 4000, 1000), VERDICT_INCONCLUSIVE);
    assert_int_equal(case_with(METRIC_RSS, 400, 4000, 1000), VERDICT_LEAK);
}

static void a_ceiling_is_a_leak_only_for_what_grew_to_it(void **state)
{
    struct case_end end = {CASE_AT_CEILING, "the ceiling", METRIC_RSS, .ceiling = 1e9};
    measure_line(METRIC_RSS, 1e8, 4);
    assert_int_equal(as_case(5000, end).verdict, VERDICT_LEAK);
    measure_line(METRIC_RSS, 7e7, 4);
    struct judgement crept = as_case(5000, end);
    assert_int_equal(crept.verdict, VERDICT_INCONCLUSIVE);
    assert_non_null(strstr(crept.reason, "--memory-limit"));
}

static void running_out_is_a_leak_only_after_much_growth(void **state)
{
    struct case_end end = {CASE_OUT_OF_RESOURCES, .failure = {VERDICT_ERROR, "out of memory", NULL}};
    measure_line(METRIC_HEAP, 200000, 100);
    assert_string_equal(as_case(5000, end).limit, "out of memory");
    measure_line(METRIC_HEAP, 150000, 100);
    assert_int_equal(as_case(5000, end).verdict, VERDICT_ERROR);
    end.kind = CASE_INTERRUPTED;
    assert_int_equal(as_case(5000, end).verdict, VERDICT_INCONCLUSIVE);
}

static void a_late_failure_replaces_all_but_a_leak(void **state)
{
    struct failure crash = {VERDICT_CRASH, "a crash", "SIGSEGV"};
    struct judgement leak = judge_late_failure((struct judgement){.verdict = VERDICT_LEAK}, crash);
    assert_int_equal(leak.verdict, VERDICT_LEAK);
    assert_string_equal(leak.teardown.signal, "SIGSEGV");
    assert_int_equal(judge_late_failure((struct judgement){.verdict = VERDICT_PASS}, crash).verdict,
                     VERDICT_CRASH);
}

static void a_program_needs_its_cycles_for_a_pass_and_for_a_leak(void **state)
{
    assert_int_equal(program_with(METRIC_HEAP, 0, 400), VERDICT_INCONCLUSIVE);
    assert_int_equal(program_with(METRIC_HEAP, 0, 512), VERDICT_PASS);
    assert_int_equal(program_with(METRIC_HEAP, 1000, 1900), VERDICT_INCONCLUSIVE);
    assert_int_equal(program_with(METRIC_HEAP, 1000, 2000), VERDICT_LEAK);
    assert_int_equal(program_with(METRIC_HEAP, 800000, 100), VERDICT_INCONCLUSIVE);
    assert_int_equal(program_with(METRIC_HEAP, 1000000, 100), VERDICT_LEAK);
}

static void against_time_a_leak_needs_four_seconds(void **state)
{
    measure_line(METRIC_RSS, 50000, 390);
    assert_int_equal(as_program((struct program_terms){.is_against_time = true}), VERDICT_INCONCLUSIVE);
    measure_line(METRIC_RSS, 50000, 400);
    assert_int_equal(as_program((struct program_terms){.is_against_time = true}), VERDICT_LEAK);
    assert_int_equal(as_program((struct program_terms){.is_against_time = true, .opencl_calls = 20}),
                     VERDICT_INCONCLUSIVE);
}

static enum verdict program_traced_to(enum cause owner, double rate)
{
    struct program_terms terms = {0};
    terms.own_heap.by_trend[SITE_GROWS].growth.per_cycle = owner == CAUSE_HOST ? rate : 0;
    terms.drivers_heap.by_trend[SITE_GROWS].growth.per_cycle = owner == CAUSE_DRIVER ? rate : 0;
    measure_line(METRIC_HEAP, rate, 100000);
    return as_program(terms);
}

static void only_a_programs_own_heap_gets_the_higher_tolerance(void **state)
{
    assert_int_equal(program_traced_to(CAUSE_HOST, 15), VERDICT_PASS);
    assert_int_equal(program_traced_to(CAUSE_HOST, 17), VERDICT_LEAK);
    assert_int_equal(program_traced_to(CAUSE_DRIVER, 2), VERDICT_LEAK);
    assert_int_equal(program_traced_to(CAUSE_UNKNOWN, 15), VERDICT_INCONCLUSIVE);
}

/* RSS rises in steps that come as an array's would, while the heap is flat. */
static enum verdict program_with_pool(int64_t first_step, double turnover)
{
    measure_line(METRIC_RSS, 0, 3000);
    series_clear(&measured.metrics[METRIC_RSS]);
    for (uint64_t cycle = 1; cycle <= 3000; cycle++)
        series_add(&measured.metrics[METRIC_RSS], cycle,
                   200000000 + first_step * ((cycle > 500) + 2 * (cycle > 1000) + 4 * (cycle > 2000)));
    return as_program((struct program_terms){.turnover = turnover});
}

static void only_a_few_steps_of_a_busy_allocator_are_excused(void **state)
{
    assert_int_equal(program_with_pool(1500000, 1500000), VERDICT_PASS);
    assert_int_equal(program_with_pool(1500000, 4096), VERDICT_LEAK);
    assert_int_equal(program_with_pool(15000000, 1500000), VERDICT_LEAK);
    measure_line(METRIC_RSS, 1000, 3000);
    assert_int_equal(as_program((struct program_terms){.turnover = 1500000}), VERDICT_LEAK);
}

static enum verdict as_log(struct log_terms terms)
{
    terms.metric = METRIC_RSS;
    terms.tolerance = PAGES_TOLERANCE;
    return judge_log(&arena, &measured.metrics[METRIC_RSS], terms, metrics).verdict;
}

static void a_log_needs_eight_rows_and_more_than_rounding(void **state)
{
    measure_line(METRIC_RSS, 1e7, 7);
    assert_int_equal(as_log((struct log_terms){.step = KIB}), VERDICT_INCONCLUSIVE);
    measure_line(METRIC_RSS, 1e7, 10);
    assert_int_equal(as_log((struct log_terms){.step = KIB}), VERDICT_LEAK);
    assert_int_not_equal(as_log((struct log_terms){.step = 1e8}), VERDICT_LEAK);
}

static void many_rows_hide_no_leak_unless_the_user_chose_the_tolerance(void **state)
{
    measure_line(METRIC_RSS, 50, 100000);
    assert_int_equal(as_log((struct log_terms){.step = KIB}), VERDICT_LEAK);
    assert_int_equal(as_log((struct log_terms){.step = KIB, .tolerance_was_given = true}), VERDICT_PASS);
}

static void rows_that_may_be_of_two_processes_do_not_pass_on_the_lower(void **state)
{
    measure_line(METRIC_HEAP, 1e6, 100);
    assert_int_equal(as_log((struct log_terms){.step = KIB}), VERDICT_PASS);
    assert_int_equal(as_log((struct log_terms){.step = KIB, .means = &measured.metrics[METRIC_HEAP]}),
                     VERDICT_INCONCLUSIVE);
}

static double rate_at_end(int64_t (*bytes_at)(int64_t cycle), int64_t cycles, double fitted)
{
    struct series *heap = &measured.metrics[METRIC_HEAP];
    series_clear(heap);
    for (int64_t cycle = 1; cycle <= cycles; cycle++)
        series_add(heap, (uint64_t)cycle, bytes_at(cycle));
    return growth_at_end(heap, (struct growth){fitted, .from_cycle = (uint64_t)cycles / WARM_UP_PARTS});
}

/* The rates of thread/short-lived on Intel's CPU runtime, before and after 32,768 thread ids are used up. */
static int64_t slowing(int64_t cycle)
{
    return cycle < 32768 ? 2560 * cycle : INT64_C(2560) * 32768 + 66 * (cycle - 32768);
}

static int64_t staircase(int64_t cycle)
{
    return cycle / 1700 * 170000;
}

static int64_t under_a_sawtooth(int64_t cycle)
{
    return 100 * cycle + 800 * (cycle % 1100);
}

static int64_t doubling(int64_t cycle)
{
    return 100 * (int64_t)exp2(ceil(log2((double)cycle)));
}

static void only_growth_that_has_slowed_ends_at_another_rate(void **state)
{
    for (int64_t cycles = 34400; cycles <= 37000; cycles += 650)
        assert_float_equal(rate_at_end(slowing, cycles, 2400), 66, 1);
    for (int64_t cycles = 16000; cycles <= 32000; cycles += 130) {
        assert_float_equal(rate_at_end(slowing, cycles, 2560), 2560, 0);
        assert_float_equal(rate_at_end(staircase, cycles, 100), 100, 0);
        assert_float_equal(rate_at_end(under_a_sawtooth, cycles, 100), 100, 0);
        assert_float_equal(rate_at_end(doubling, cycles, 100), 100, 0);
    }
}

static void a_runaway_takes_three_cycles_and_running_out_takes_many_fds(void **state)
{
    measure_line(METRIC_RSS, 4e8, 2);
    assert_int_equal(
        as_case(5000, (struct case_end){CASE_AT_CEILING, "the ceiling", METRIC_RSS, .ceiling = 1e9}).verdict,
        VERDICT_INCONCLUSIVE);
    struct case_end end = {CASE_OUT_OF_RESOURCES, .failure = {VERDICT_ERROR, "too many files", NULL}};
    measure_line(METRIC_FDS, 0.5, 100);
    assert_int_equal(as_case(5000, end).verdict, VERDICT_ERROR);
    measure_line(METRIC_FDS, 0.8, 100);
    assert_int_equal(as_case(5000, end).verdict, VERDICT_LEAK);
}

static void measure_heap_that_stops(uint64_t last_rise, uint64_t cycles)
{
    measure_line(METRIC_HEAP, 0, cycles);
    series_clear(&measured.metrics[METRIC_HEAP]);
    for (uint64_t cycle = 1; cycle <= cycles; cycle++)
        series_add(&measured.metrics[METRIC_HEAP], cycle,
                   10000 * (int64_t)(cycle < last_rise ? cycle : last_rise));
}

static void growth_is_over_after_two_fifths_of_a_case_or_two_thirds_of_a_program(void **state)
{
    measure_heap_that_stops(3800, 10000);
    assert_int_equal(as_case(1000, (struct case_end){.kind = CASE_DECIDED}).verdict, VERDICT_PASS);
    measure_heap_that_stops(6400, 10000);
    assert_int_equal(as_case(1000, (struct case_end){.kind = CASE_DECIDED}).verdict, VERDICT_INCONCLUSIVE);
    assert_int_equal(as_program((struct program_terms){0}), VERDICT_PASS);
    measure_heap_that_stops(8000, 10000);
    assert_int_equal(as_program((struct program_terms){0}), VERDICT_INCONCLUSIVE);
}

static void a_program_may_add_a_little_of_everything(void **state)
{
    const double judged_cycles = 2250;
    const double lines[METRIC_COUNT] = {
        [METRIC_HEAP] = MIB, [METRIC_MAPPED] = 256 * MIB, [METRIC_MAPPINGS] = 32, [METRIC_FDS] = 8};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (lines[metric] == 0)
            continue;
        assert_int_not_equal(program_with(metric, 0.85 * lines[metric] / judged_cycles, 3000), VERDICT_LEAK);
        assert_int_equal(program_with(metric, 1.3 * lines[metric] / judged_cycles, 3000), VERDICT_LEAK);
    }
}

static void even_a_large_leak_needs_thirty_two_cycles(void **state)
{
    assert_int_equal(program_with(METRIC_HEAP, 1e7, 28), VERDICT_INCONCLUSIVE);
    assert_int_equal(program_with(METRIC_HEAP, 1e7, 32), VERDICT_LEAK);
}

static enum verdict against_time(double rate, uint64_t ticks, uint64_t calls)
{
    measure_line(METRIC_RSS, rate, ticks);
    return as_program((struct program_terms){.is_against_time = true, .opencl_calls = calls});
}

static void against_time_a_pass_needs_two_seconds_and_a_set_up_gets_ten(void **state)
{
    assert_int_equal(against_time(0, 150, 0), VERDICT_INCONCLUSIVE);
    assert_int_equal(against_time(0, 200, 0), VERDICT_PASS);
    assert_int_equal(against_time(50000, 900, 150), VERDICT_INCONCLUSIVE);
    assert_int_equal(against_time(50000, 1000, 150), VERDICT_LEAK);
    assert_int_equal(against_time(50000, 900, 250), VERDICT_LEAK);
}

static void an_allocators_pool_holds_some_cycles_and_a_third_of_rss(void **state)
{
    assert_int_equal(program_with_pool(1500000, 400000), VERDICT_PASS);
    assert_int_equal(program_with_pool(1500000, 250000), VERDICT_LEAK);
    assert_int_equal(program_with_pool(10000000, 1e9), VERDICT_PASS);
    assert_int_equal(program_with_pool(25000000, 1e9), VERDICT_LEAK);
}

/* In 4,000 cycles, of which 3,000 are judged. */
static enum verdict with_thirty_builds(enum metric metric, double growth_in_all)
{
    struct program_terms terms = {0};
    terms.drivers_heap.by_trend[SITE_GROWS].growth.per_cycle =
        metric == METRIC_HEAP ? growth_in_all / 3000 : 0;
    measure_line(metric, growth_in_all / 3000, 4000);
    for (uint64_t cycle = 1; cycle <= 4000; cycle++)
        series_add(&measured.builds, cycle, (int64_t)cycle / 100);
    return as_program(terms);
}

static void a_kernel_cache_may_grow_with_the_builds(void **state)
{
    const double lines[METRIC_COUNT] = {[METRIC_HEAP] = 30 * 16.0 * KIB,
                                        [METRIC_DEVICE_MEMORY] = 30 * 256.0 * KIB,
                                        [METRIC_RSS] = 30 * 256.0 * KIB + 16.0 * MIB,
                                        [METRIC_MAPPINGS] = 30 * 8};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (lines[metric] == 0)
            continue;
        assert_int_equal(with_thirty_builds(metric, 0.85 * lines[metric]), VERDICT_INCONCLUSIVE);
        assert_int_equal(with_thirty_builds(metric, 1.15 * lines[metric]), VERDICT_LEAK);
    }
}

static bool commands_pile_up(int64_t commands)
{
    struct program_terms terms = {.tolerances = tolerances};
    measure_line(METRIC_HEAP, 0, 120);
    for (int64_t cycle = 1; cycle <= 120; cycle++)
        series_add(&measured.unawaited_commands, (uint64_t)cycle, cycle * commands / 120);
    bool pile_up = judge_program_so_far(&arena, &measured, &terms, metrics).commands_pile_up;
    series_clear(&measured.unawaited_commands);
    return pile_up;
}

static void sixteen_commands_show_a_cause(void **state)
{
    assert_false(commands_pile_up(12));
    assert_true(commands_pile_up(20));
}

static void lost_blocks_end_a_short_case_only_if_they_are_nearly_all_of_its_growth(void **state)
{
    struct finding lost = finding_of(FINDING_HEAP, 95);
    lost.state = STATE_LOST;
    struct assessment heap = {.growth.per_cycle = 100, .tolerance = 1};
    assert_true(findings_prove_loss((struct findings){&lost, 1}, &heap, 128));
    lost.per_cycle = 90;
    assert_false(findings_prove_loss((struct findings){&lost, 1}, &heap, 128));
    assert_true(findings_prove_loss((struct findings){&lost, 1}, &heap, 5000));
}

static enum verdict log_of(const int *levels, size_t rows, double unit, double step)
{
    series_clear(&measured.metrics[METRIC_RSS]);
    for (size_t row = 0; row < rows; row++)
        series_add(&measured.metrics[METRIC_RSS], row + 1, 200000000 + llround(levels[row] * unit));
    return as_log((struct log_terms){.step = step});
}

#define LOG_OF(unit, step, ...)                                                                              \
    log_of((const int[]){__VA_ARGS__}, COUNT_OF(((const int[]){__VA_ARGS__})), unit, step)

static void a_log_leaks_from_three_steps_of_its_last_digit(void **state)
{
    measure_line(METRIC_RSS, 1e6, 40);
    assert_int_equal(as_log((struct log_terms){.step = 1e7}), VERDICT_LEAK);
    assert_int_not_equal(as_log((struct log_terms){.step = 1.5e7}), VERDICT_LEAK);
}

static void noisy_rows_leak_only_in_a_surprising_order(void **state)
{
    assert_int_equal(LOG_OF(1e7, KIB, 0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14), VERDICT_LEAK);
    assert_int_equal(LOG_OF(1e7, KIB, 0, 2, 1, 4, 3, 6, 5, 8, 7), VERDICT_INCONCLUSIVE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_case_leaks_above_each_default_tolerance),
        cmocka_unit_test(a_leak_must_outlast_four_first_stages_and_a_kernel_cache),
        cmocka_unit_test(pages_must_add_up_to_a_mebibyte),
        cmocka_unit_test(a_ceiling_is_a_leak_only_for_what_grew_to_it),
        cmocka_unit_test(running_out_is_a_leak_only_after_much_growth),
        cmocka_unit_test(only_growth_that_has_slowed_ends_at_another_rate),
        cmocka_unit_test(a_late_failure_replaces_all_but_a_leak),
        cmocka_unit_test(a_program_needs_its_cycles_for_a_pass_and_for_a_leak),
        cmocka_unit_test(against_time_a_leak_needs_four_seconds),
        cmocka_unit_test(only_a_programs_own_heap_gets_the_higher_tolerance),
        cmocka_unit_test(only_a_few_steps_of_a_busy_allocator_are_excused),
        cmocka_unit_test(a_log_needs_eight_rows_and_more_than_rounding),
        cmocka_unit_test(many_rows_hide_no_leak_unless_the_user_chose_the_tolerance),
        cmocka_unit_test(rows_that_may_be_of_two_processes_do_not_pass_on_the_lower),
        cmocka_unit_test(a_runaway_takes_three_cycles_and_running_out_takes_many_fds),
        cmocka_unit_test(growth_is_over_after_two_fifths_of_a_case_or_two_thirds_of_a_program),
        cmocka_unit_test(a_program_may_add_a_little_of_everything),
        cmocka_unit_test(even_a_large_leak_needs_thirty_two_cycles),
        cmocka_unit_test(against_time_a_pass_needs_two_seconds_and_a_set_up_gets_ten),
        cmocka_unit_test(an_allocators_pool_holds_some_cycles_and_a_third_of_rss),
        cmocka_unit_test(a_kernel_cache_may_grow_with_the_builds),
        cmocka_unit_test(sixteen_commands_show_a_cause),
        cmocka_unit_test(lost_blocks_end_a_short_case_only_if_they_are_nearly_all_of_its_growth),
        cmocka_unit_test(a_log_leaks_from_three_steps_of_its_last_digit),
        cmocka_unit_test(noisy_rows_leak_only_in_a_surprising_order),
    };
    int failed = cmocka_run_group_tests(tests, use_default_tolerances, NULL);
    arena_free(&arena);
    return failed;
}
