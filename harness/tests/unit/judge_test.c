/* Made-up traces go through the real schedule and judge, as a worker's samples would. */
#include "testing.h"

#include <math.h>

#include <stdlib.h>

#include "run/case_run.h"
#include "run/schedule.h"
#include "sample/recording.h"

enum {
    SEEDS = 100,
    FIRST_STAGE = 5000
};

/* A sum of the shapes that drivers show. A size of 0 leaves a shape out. */
struct trace {
    int64_t leak_size, leak_period, leak_start;
    int64_t tooth_size, tooth_period;
    int64_t cache_size, cache_entries;
    int64_t step_size, step_cycle;
    int64_t element_size, first_capacity, first_used;
    int64_t in_flight; /* sometimes still allocated when the sample is taken */
};

static int64_t value_at(const struct trace *trace, int64_t cycle, struct random *random)
{
    int64_t value = 50000000;
    if (trace->leak_size && cycle >= trace->leak_start)
        value += (cycle - trace->leak_start) / trace->leak_period * trace->leak_size;
    if (trace->tooth_size)
        value += cycle % trace->tooth_period * trace->tooth_size;
    value += (cycle < trace->cache_entries ? cycle : trace->cache_entries) * trace->cache_size;
    if (cycle >= trace->step_cycle)
        value += trace->step_size;
    if (trace->element_size) {
        int64_t capacity = trace->first_capacity;
        while (capacity < trace->first_used + cycle)
            capacity *= 2;
        value += capacity * trace->element_size;
    }
    return value + (trace->in_flight && random_next(random) % 3 == 0 ? trace->in_flight : 0);
}

struct outcome {
    struct assessment assessment;
    uint64_t cycles;
};

static struct outcome run_as(enum metric metric, uint64_t first_stage, double cycle_seconds,
                             struct trace trace, struct random *random)
{
    struct series *series = calloc(1, sizeof *series);
    assert_non_null(series);
    struct assessment metrics[METRIC_COUNT];
    for (enum metric other = 0; other < METRIC_COUNT; other++)
        metrics[other] = (struct assessment){.verdict = VERDICT_PASS};
    const struct metric_info *info = &metric_info[metric];
    struct rules rules = {.tolerance = info->default_tolerance,
                          .resolution = info->resolution,
                          .first_stage = first_stage,
                          .counts_pages = metric == METRIC_RSS};

    uint64_t cycles = 0;
    for (uint64_t next = first_stage; next > 0;) {
        while (cycles < next) {
            cycles = metric == METRIC_HEAP ? cycles + 1 : schedule_next_checkpoint(cycles, next);
            series_add(series, cycles, value_at(&trace, (int64_t)cycles, random));
        }
        metrics[metric] = judge_series(series, rules);
        struct progress progress = {cycles, (double)cycles * cycle_seconds, cycle_seconds,
                                    .creates_programs = true};
        next = schedule_next_decision(profile_default(), first_stage, progress, metrics);
    }
    free(series);
    return (struct outcome){metrics[metric], cycles};
}

static struct outcome run(struct trace trace, struct random *random)
{
    return run_as(METRIC_HEAP, FIRST_STAGE, 50e-6, trace, random);
}

/* Any mixture of shapes that have settled by the end of the first stage. */
static struct trace settled_trace(struct random *random)
{
    struct trace trace = {.tooth_period = random_between(random, 2, FIRST_STAGE / 2),
                          .cache_entries = random_between(random, 1, FIRST_STAGE),
                          .step_cycle = random_between(random, 1, FIRST_STAGE)};
    int64_t *sizes[] = {&trace.tooth_size, &trace.cache_size, &trace.step_size, &trace.in_flight};
    const int64_t largest[] = {2000, 4000, 64 << 20, 400};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        *sizes[i] = random_next(random) % 2 ? random_between(random, 1, largest[i]) : 0;
    return trace;
}

static void expect_verdict(struct outcome outcome, enum verdict verdict, uint64_t seed)
{
    if (outcome.assessment.verdict != verdict)
        fail_msg("seed %llu: %s, not %s, after %llu cycles (%g to %g)", (unsigned long long)seed,
                 verdict_names[outcome.assessment.verdict], verdict_names[verdict],
                 (unsigned long long)outcome.cycles, outcome.assessment.growth.low,
                 outcome.assessment.growth.high);
}

static void settled_traces_pass_with_a_bound_under_the_tolerance(void **state)
{
    for (uint64_t seed = 0; seed < 3 * (uint64_t)SEEDS; seed++) {
        struct random random = {seed};
        struct outcome outcome = run(settled_trace(&random), &random);
        expect_verdict(outcome, VERDICT_PASS, seed);
        assert_true(outcome.assessment.growth.high > 0 && outcome.assessment.growth.high < 1);
    }
}

static void leaks_under_any_mixture_are_found_within_their_interval(void **state)
{
    int outside_interval = 0;
    for (uint64_t seed = 0; seed < 3 * (uint64_t)SEEDS; seed++) {
        struct random random = {seed};
        struct trace trace = settled_trace(&random);
        trace.leak_period =
            seed % 2 ? random_between(&random, 1, 40) : random_between(&random, 1, FIRST_STAGE / 2);
        trace.leak_size = trace.leak_period * random_between(&random, 2, seed % 3 ? 30 : 3000);
        trace.leak_start = random_between(&random, 0, FIRST_STAGE / 2);
        struct outcome outcome = run(trace, &random);
        expect_verdict(outcome, VERDICT_LEAK, seed);
        assert_true(outcome.cycles >= 4 * (uint64_t)FIRST_STAGE);
        double rate = (double)trace.leak_size / (double)trace.leak_period;
        outside_interval += rate < outcome.assessment.growth.low || rate > outcome.assessment.growth.high;
    }
    assert_in_range(outside_interval, 0, 3 * SEEDS / 20);
}

static void doubling_arrays_are_found_at_their_true_rate(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random random = {seed};
        struct trace trace = {.element_size = random_between(&random, 2, 200),
                              .first_capacity = random_between(&random, 1, FIRST_STAGE / 2)};
        trace.first_used = random_between(&random, 0, trace.first_capacity);
        struct outcome outcome = run(trace, &random);
        expect_verdict(outcome, VERDICT_LEAK, seed);
        assert_true(fabs(outcome.assessment.growth.per_cycle / (double)trace.element_size - 1) < 0.05);
    }
}

static void slow_sawteeth_and_large_caches_are_never_leaks(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random random = {seed};
        struct trace tooth = {.tooth_size = 500, .tooth_period = random_between(&random, 2500, 19000)};
        assert_int_not_equal(run(tooth, &random).assessment.verdict, VERDICT_LEAK);
        struct trace cache = {.cache_size = 500, .cache_entries = random_between(&random, 5000, 19000)};
        expect_verdict(run(cache, &random), VERDICT_PASS, seed);
    }
}

static void growth_under_the_tolerance_passes(void **state)
{
    struct random random = {1};
    expect_verdict(run((struct trace){.leak_size = 24, .leak_period = 48}, &random), VERDICT_PASS, 1);
}

static void growth_at_the_tolerance_is_inconclusive(void **state)
{
    struct random random = {1};
    struct outcome outcome = run((struct trace){.leak_size = 24, .leak_period = 24}, &random);
    expect_verdict(outcome, VERDICT_INCONCLUSIVE, 1);
    assert_int_equal(outcome.assessment.doubt, DOUBT_NEAR_TOLERANCE);
}

static void a_leak_that_starts_at_the_very_end_is_not_passed(void **state)
{
    struct random random = {1};
    expect_verdict(run((struct trace){.leak_size = 72, .leak_period = 1, .leak_start = 4800}, &random),
                   VERDICT_LEAK, 1);
}

static void memory_given_back_does_not_hide_a_leak(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random random = {seed};
        struct trace trace = {.leak_size = 24,
                              .leak_period = 4,
                              .step_size = -random_between(&random, 1, 1 << 20),
                              .step_cycle = random_between(&random, 1, FIRST_STAGE)};
        expect_verdict(run(trace, &random), VERDICT_LEAK, seed);
    }
}

static void a_kernel_cache_is_told_from_a_leak_in_512_slow_cycles(void **state)
{
    struct random random = {1};
    for (enum metric metric = METRIC_HEAP; metric <= METRIC_MAPPINGS;
         metric += METRIC_MAPPINGS - METRIC_HEAP) {
        struct trace trace = {.cache_size = 300, .cache_entries = 128};
        expect_verdict(run_as(metric, 128, 0.3, trace, &random), VERDICT_PASS, metric);
        trace.leak_size = 24;
        trace.leak_period = 1;
        struct outcome outcome = run_as(metric, 128, 0.3, trace, &random);
        expect_verdict(outcome, VERDICT_LEAK, metric);
        assert_int_equal(outcome.cycles, 512);
    }
}

static void pages_that_creep_through_a_slow_run_are_no_leak(void **state)
{
    struct random random = {1};
    struct trace creep = {.cache_size = 220, .cache_entries = 600};
    assert_int_not_equal(run_as(METRIC_RSS, 128, 0.03, creep, &random).assessment.verdict, VERDICT_LEAK);
    struct trace leak = {.leak_size = 8192, .leak_period = 1};
    expect_verdict(run_as(METRIC_RSS, 128, 0.03, leak, &random), VERDICT_LEAK, 1);
}

static void a_short_first_stage_does_not_take_a_batch_for_a_leak(void **state)
{
    struct random random = {1};
    struct trace trace = {.tooth_size = 800, .tooth_period = 1000};
    expect_verdict(run_as(METRIC_HEAP, 100, 50e-6, trace, &random), VERDICT_PASS, 1);
}

static void counts_leak_at_any_rate_that_goes_on(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random random = {seed};
        struct trace leak = {.leak_size = 1, .leak_period = random_between(&random, 1, FIRST_STAGE / 2)};
        expect_verdict(run_as(METRIC_FDS, FIRST_STAGE, 50e-6, leak, &random), VERDICT_LEAK, seed);
        struct trace pool = {
            .step_size = 3, .step_cycle = random_between(&random, 1, FIRST_STAGE), .in_flight = 1};
        expect_verdict(run_as(METRIC_FDS, FIRST_STAGE, 50e-6, pool, &random), VERDICT_PASS, seed);
    }
}

static void too_few_samples_give_no_figure(void **state)
{
    static struct series series;
    for (uint64_t cycle = 1; cycle <= 3; cycle++)
        series_add(&series, cycle, 0);
    struct assessment assessment =
        judge_series(&series, (struct rules){.tolerance = 1, .resolution = 24, .first_stage = 3});
    assert_int_equal(assessment.verdict, VERDICT_INCONCLUSIVE);
    assert_false(assessment.has_growth);
}

static void nothing_passes_when_no_memory_was_measured(void **state)
{
    struct assessment metrics[METRIC_COUNT] = {{0}};
    metrics[METRIC_HEAP].unavailable = "blind";
    assert_int_equal(verdict_of_metrics(metrics), VERDICT_PASS);
    metrics[METRIC_RSS].unavailable = "blind";
    assert_int_equal(verdict_of_metrics(metrics), VERDICT_INCONCLUSIVE);
}

static void a_series_keeps_its_floor_in_bounded_memory(void **state)
{
    static struct series series;
    for (uint64_t cycle = 1; cycle <= 1000000; cycle++)
        series_add(&series, cycle, cycle == 654321 ? 7 : 100);
    assert_in_range(series.count, SERIES_CAPACITY / 2, SERIES_CAPACITY);
    assert_int_equal(stretch_floor(series_between(&series, 654000, 655000), 0), 7);
    assert_int_equal(stretch_floor(series_between(&series, 0, 654000), 0), 100);
}

static void only_slow_cycles_end_the_first_stage_early(void **state)
{
    static struct timing timing;
    timing_add(&timing, 30000000000);
    for (int i = 0; i < 200; i++)
        timing_add(&timing, 900000);
    struct progress progress = {201, 31, timing_median_seconds(&timing), false, 0};
    assert_true(fabs(progress.median_cycle_seconds / 900e-6 - 1) < 0.02);
    assert_false(schedule_first_stage_is_spent(profile_default(), progress));
    progress.median_cycle_seconds = 0.036;
    assert_true(schedule_first_stage_is_spent(profile_default(), progress));
}

static void only_builds_keep_their_floor_however_slow_they_are(void **state)
{
    const struct profile *quick;
    struct error error;
    assert_true(profile_parse("quick", &quick, &error));
    struct progress contexts = {48, 9.6, 0.2, false, 0};
    struct progress builds = {48, 9.6, 0.2, true, 0};
    assert_true(schedule_first_stage_is_spent(quick, contexts));
    assert_false(schedule_first_stage_is_spent(quick, builds));

    struct assessment metrics[METRIC_COUNT] = {[METRIC_HEAP] = {.verdict = VERDICT_INCONCLUSIVE}};
    assert_int_equal(schedule_next_decision(quick, 48, contexts, metrics), 72);
    assert_int_equal(schedule_next_decision(quick, 48, builds, metrics), 512);
}

static void a_cache_of_slow_cycles_is_no_leak_in_a_shortened_run(void **state)
{
    static struct series cache;
    static struct series leak;
    struct rules rules = {.tolerance = 1, .resolution = 24, .first_stage = 48, .is_short_of_time = true};
    for (int64_t cycle = 1; cycle <= 192; cycle++) {
        series_add(&cache, (uint64_t)cycle, 1000 * (cycle < 128 ? cycle : 128));
        series_add(&leak, (uint64_t)cycle, 1000 * cycle);
        assert_int_not_equal(judge_series(&cache, rules).verdict, VERDICT_LEAK);
    }
    assert_int_equal(judge_series(&leak, rules).verdict, VERDICT_LEAK);
}

/* program/from-il on Intel's compute runtime 22.43 takes 70,808 B once, near cycle 330 of 1,032. */
static void a_step_that_time_cannot_outrun_passes_and_an_array_does_not(void **state)
{
    static struct series step;
    static struct series array;
    struct rules rules = {.tolerance = 1, .resolution = 24, .first_stage = 129};
    for (int64_t cycle = 1, capacity = 65; cycle <= 1032; cycle++) {
        capacity *= cycle > capacity ? 2 : 1;
        series_add(&step, (uint64_t)cycle, cycle < 330 ? 0 : 70808);
        series_add(&array, (uint64_t)cycle, 8 * capacity);
    }
    struct assessment assessment = judge_series(&step, rules);
    assert_int_equal(assessment.verdict, VERDICT_INCONCLUSIVE);
    assessment_pass_if_settled(&assessment, &step, rules);
    assert_int_equal(assessment.verdict, VERDICT_PASS);
    assessment.verdict = VERDICT_INCONCLUSIVE;
    assessment_pass_if_settled(&assessment, &array, rules);
    assert_int_equal(assessment.verdict, VERDICT_INCONCLUSIVE);
}

static void advice_needs_more_than_noise(void **state)
{
    static struct series noisy;
    static struct series slowing;
    struct random random = {1};
    for (uint64_t cycle = 1; cycle <= 5000; cycle++) {
        /* The machine gets busy half-way. */
        series_add(&noisy, cycle, (cycle > 2500 ? 90000 : 25000) + random_between(&random, 0, 20) * 50000);
        series_add(&slowing, cycle, 25000 + 100 * (int64_t)cycle + random_between(&random, 0, 20) * 50000);
    }
    struct arena arena = {0};
    assert_null(advise_on_slowdown(&arena, &noisy));
    assert_non_null(advise_on_slowdown(&arena, &slowing));
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settled_traces_pass_with_a_bound_under_the_tolerance),
        cmocka_unit_test(leaks_under_any_mixture_are_found_within_their_interval),
        cmocka_unit_test(doubling_arrays_are_found_at_their_true_rate),
        cmocka_unit_test(slow_sawteeth_and_large_caches_are_never_leaks),
        cmocka_unit_test(growth_under_the_tolerance_passes),
        cmocka_unit_test(growth_at_the_tolerance_is_inconclusive),
        cmocka_unit_test(a_leak_that_starts_at_the_very_end_is_not_passed),
        cmocka_unit_test(memory_given_back_does_not_hide_a_leak),
        cmocka_unit_test(a_kernel_cache_is_told_from_a_leak_in_512_slow_cycles),
        cmocka_unit_test(pages_that_creep_through_a_slow_run_are_no_leak),
        cmocka_unit_test(a_short_first_stage_does_not_take_a_batch_for_a_leak),
        cmocka_unit_test(counts_leak_at_any_rate_that_goes_on),
        cmocka_unit_test(too_few_samples_give_no_figure),
        cmocka_unit_test(nothing_passes_when_no_memory_was_measured),
        cmocka_unit_test(a_series_keeps_its_floor_in_bounded_memory),
        cmocka_unit_test(only_slow_cycles_end_the_first_stage_early),
        cmocka_unit_test(only_builds_keep_their_floor_however_slow_they_are),
        cmocka_unit_test(a_cache_of_slow_cycles_is_no_leak_in_a_shortened_run),
        cmocka_unit_test(a_step_that_time_cannot_outrun_passes_and_an_array_does_not),
        cmocka_unit_test(advice_needs_more_than_noise),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
