#include "judge/program_curves.h"

#include <math.h>

static struct fewest_cycles fewest_cycles_for(const struct program_terms *terms, enum metric metric)
{
    struct fewest_cycles fewest = {FEWEST_CYCLES_FOR_A_LEAK, PROGRAM_CYCLES_FOR_A_LARGE_LEAK,
                                   PROGRAM_CYCLES_FOR_A_LEAK, PROGRAM_CYCLES_FOR_A_LEAK};
    if (terms->is_against_time)
        fewest = (struct fewest_cycles){TICKS_FOR_A_PASS, TICKS_FOR_A_PASS, TICKS_FOR_AN_EVEN_LEAK,
                                        TICKS_FOR_ANY_LEAK};
    if (terms->is_against_time && terms->opencl_calls > 0 && terms->opencl_calls < CALLS_OF_A_SET_UP)
        fewest.for_a_large_leak = fewest.for_an_even_leak = TICKS_FOR_ANY_LEAK;
    /* No driver frees programs in batches, so builds need only outlast its kernel cache. */
    if (!terms->is_against_time && terms->cycles_are_builds && metric == METRIC_HEAP)
        fewest.for_an_even_leak = fewest.for_any_leak = FEWEST_CYCLES_FOR_A_LEAK;
    if (metric == METRIC_MAPPED)
        fewest.for_a_large_leak = fewest.for_an_even_leak;
    return metric_info[metric].is_bytes ? fewest : (struct fewest_cycles){.for_a_pass = fewest.for_a_pass};
}

static struct rule_set program_rules(const struct measurements *measured, const struct program_terms *terms)
{
    /* None for the heap, which is first judged as if it were all the driver's. */
    static const double negligible[METRIC_COUNT] = {
        [METRIC_OBJECTS] = NEGLIGIBLE_COUNT,       [METRIC_RSS] = NEGLIGIBLE_BYTES,
        [METRIC_DEVICE_MEMORY] = NEGLIGIBLE_BYTES, [METRIC_MAPPED] = NEGLIGIBLE_ADDRESS_SPACE,
        [METRIC_MAPPINGS] = NEGLIGIBLE_MAPPINGS,   [METRIC_FDS] = NEGLIGIBLE_COUNT,
        [METRIC_THREADS] = NEGLIGIBLE_COUNT};
    struct rule_set set = {.has_own_allocator = terms->has_own_allocator};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        struct rules *rules = &set.metrics[metric];
        *rules = rules_for_metric(measured, metric, terms->tolerances[metric]);
        rules->could_not_go_on = metric_info[metric].is_bytes;
        rules->negligible = negligible[metric];
        rules->fewest_cycles = fewest_cycles_for(terms, metric);
    }
    return set;
}

/* Heap that is not shown to be the driver's gets the program's own, higher tolerance. What unreleased objects
 * cost is the driver's memory too. */
static void allow_for_own_heap(const struct series *series, struct rules rules,
                               const struct program_terms *terms, bool references_leak,
                               struct assessment *heap)
{
    double rate = heap->growth.per_cycle;
    double drivers = site_sums_all(&terms->drivers_heap).growth.per_cycle;
    double own = site_sums_all(&terms->own_heap).growth.per_cycle;
    bool is_drivers =
        rate > rules.tolerance &&
        (references_leak || (drivers > rules.tolerance && drivers + own <= MOST_CREDIBLE_SHARE * rate));
    if (heap->unavailable || heap->is_ignored || heap->verdict == VERDICT_PASS ||
        heap->doubt == DOUBT_TOO_FEW_CYCLES || is_drivers)
        return;
    rules.tolerance = terms->own_tolerance;
    rules.negligible = NEGLIGIBLE_BYTES;
    struct assessment as_own = judge_series(series, rules);
    assessment_pass_if_phase_ended(&as_own, series, rules);
    /* Steady growth passes as the program's own only if it was shown to be that. */
    if (as_own.verdict == VERDICT_PASS && heap->verdict == VERDICT_LEAK && own < rate / 2)
        assessment_put_in_doubt(heap, DOUBT_NO_OWNER);
    else
        *heap = as_own;
}

static void allow_for_allocators_pool(const struct series *rss, struct rules rules,
                                      const struct program_terms *terms, struct assessment *pages)
{
    /* Wherever the pages lie, it is the shape of the whole that tells a pool's steps from steady growth. */
    enum doubt doubt = pages->doubt == DOUBT_MAY_BE_BOUNDED ? judge_series(rss, rules).doubt : pages->doubt;
    bool is_uneven = doubt != DOUBT_NOT_CONFIRMED && doubt != DOUBT_TOO_FEW_CYCLES;
    /* A few steps of the pool can look like an array that doubles, so it is their sum that counts. */
    double from = (double)pages->growth.from_cycle;
    double end = (double)rss->last.cycle;
    double rise = (double)rss->last.value - stretch_floor(series_between(rss, from, end), 0);
    /* A large block that is needed only now and then makes even steps, which the allocator's own figure
     * shows. */
    bool is_free = terms->allocator_free_bytes >= CONVINCING_SHARE * rise;
    double turnover = fmax(is_uneven ? terms->turnover : 0, is_free ? terms->largest_turnover : 0);
    double pool = fmin(CYCLES_IN_AN_ALLOCATORS_POOL * turnover, POOL_SHARE_OF_RSS * (double)rss->last.value);
    if (!pages->has_growth || pages->verdict == VERDICT_PASS || pages->doubt == DOUBT_TOO_FEW_CYCLES ||
        rise + rules.resolution >= pool)
        return;
    pages->verdict = VERDICT_PASS;
    pages->tolerance = fmax(pages->tolerance, pool / (end - from));
    pages->growth.high = fmin(pages->growth.high, pool / (end - from));
}

/* A cache fills by builds, however many launches lie between them. */
static void allow_for_kernel_cache(const struct measurements *measured,
                                   struct assessment metrics[METRIC_COUNT])
{
    static const double of_a_kernel[METRIC_COUNT] = {[METRIC_HEAP] = HEAP_OF_A_CACHED_KERNEL,
                                                     [METRIC_RSS] = PAGES_OF_A_CACHED_KERNEL,
                                                     [METRIC_MAPPED] = PAGES_OF_A_CACHED_KERNEL,
                                                     [METRIC_DEVICE_MEMORY] = PAGES_OF_A_CACHED_KERNEL,
                                                     [METRIC_MAPPINGS] = MAPPINGS_OF_A_CACHED_KERNEL};
    double all_builds = (double)measured->builds.last.value;
    for (enum metric metric = 0; metric < METRIC_COUNT && all_builds < FEWEST_CYCLES_FOR_A_LEAK; metric++) {
        struct growth growth = metrics[metric].growth;
        double from = (double)growth.from_cycle;
        double builds =
            all_builds - stretch_floor(series_between(&measured->builds, from, (double)measured->cycles), 0);
        double allowed =
            builds * of_a_kernel[metric] + (builds > 0 && metric == METRIC_RSS ? PAGES_OF_FIRST_BUILDS : 0);
        if (assessment_is(&metrics[metric], VERDICT_LEAK) &&
            growth.per_cycle * ((double)measured->cycles - from) <= allowed)
            assessment_put_in_doubt(&metrics[metric], DOUBT_MAY_BE_KERNEL_CACHE);
    }
}

/* Stairs fit no line, but the rules for a log know them. With the probe, their sites do. */
static void look_for_stairs(const struct series *rss, struct rules rules, struct assessment *assessment)
{
    if (!assessment_is(assessment, VERDICT_INCONCLUSIVE) || assessment->doubt == DOUBT_MAY_BE_BOUNDED ||
        rss->last.cycle < rules.fewest_cycles.for_an_even_leak)
        return;
    struct assessment stairs = judge_figures(
        rss, (struct log_terms){METRIC_RSS, .tolerance_was_given = true, .tolerance = rules.tolerance});
    if (stairs.verdict == VERDICT_LEAK)
        *assessment = stairs;
}

void judge_program_curves(const struct measurements *measured, const struct program_terms *terms,
                          bool references_leak, struct assessment metrics[METRIC_COUNT])
{
    struct rule_set rules = program_rules(measured, terms);
    judge_metrics(measured, &rules, metrics);
    references_leak |= assessment_is(&metrics[METRIC_OBJECTS], VERDICT_LEAK);
    if (measured->metrics[METRIC_DEVICE_MEMORY].first.cycle > 1 + measured->cycles / WARM_UP_PARTS &&
        !assessment_is(&metrics[METRIC_DEVICE_MEMORY], VERDICT_LEAK))
        metrics[METRIC_DEVICE_MEMORY] = (struct assessment){
            .unavailable = "its source was proven too late in the run; let the program run longer"};
    allow_for_own_heap(&measured->metrics[METRIC_HEAP], rules.metrics[METRIC_HEAP], terms, references_leak,
                       &metrics[METRIC_HEAP]);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric != METRIC_OBJECTS && metrics[metric].doubt != DOUBT_NO_OWNER)
            assessment_pass_if_phase_ended(&metrics[metric], &measured->metrics[metric],
                                           rules.metrics[metric]);
    if (!references_leak)
        allow_for_kernel_cache(measured, metrics);
    if (assessment_is(&metrics[METRIC_HEAP], VERDICT_PASS))
        allow_for_allocators_pool(&measured->metrics[METRIC_RSS], rules.metrics[METRIC_RSS], terms,
                                  &metrics[METRIC_RSS]);
    if (terms->is_seen_from_outside)
        look_for_stairs(&measured->metrics[METRIC_RSS], rules.metrics[METRIC_RSS], &metrics[METRIC_RSS]);
}

uint64_t cycles_for_a_pass(const struct program_terms *terms)
{
    return fewest_cycles_for(terms, METRIC_HEAP).for_a_pass;
}

uint64_t cycles_to_settle(const struct measurements *measured, const struct program_terms *terms,
                          enum metric metric, const struct assessment *assessment)
{
    struct rules rules = program_rules(measured, terms).metrics[metric];
    double cycles = (double)measured->cycles;
    double needed = 2 * cycles;
    if (assessment->doubt == DOUBT_TOO_FEW_CYCLES)
        needed = (double)rules.fewest_cycles.for_a_pass;
    if (assessment->doubt == DOUBT_MAY_BE_KERNEL_CACHE)
        needed = cycles * FEWEST_CYCLES_FOR_A_LEAK / fmax((double)measured->builds.last.value, 1);
    if (assessment->doubt == DOUBT_NOT_CONFIRMED && assessment->growth.per_cycle > 0) {
        double least = metric == METRIC_HEAP ? NEGLIGIBLE_BYTES : rules.negligible;
        needed = fmax((double)rules.fewest_cycles.for_any_leak,
                      least / assessment->growth.per_cycle * WARM_UP_PARTS / (WARM_UP_PARTS - 1));
    }
    return (uint64_t)fmax(needed > cycles ? needed : 2 * cycles, (double)rules.fewest_cycles.for_a_pass);
}
