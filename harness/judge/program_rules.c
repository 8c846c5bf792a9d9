/* The rules for a real program, which starts up, keeps small things of its own, and ends when it likes. */
#include "judge/judge.h"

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

/* Heap that is not shown to be the driver's gets the program's own, higher tolerance. */
static void allow_for_own_heap(const struct series *series, struct rules rules,
                               const struct program_terms *terms, struct assessment metrics[METRIC_COUNT])
{
    struct assessment *heap = &metrics[METRIC_HEAP];
    double rate = heap->growth.per_cycle;
    bool is_traced_to_driver =
        findings_total(terms->traced, FINDING_HEAP, CAUSE_DRIVER) > rules.tolerance &&
        findings_total(terms->traced, FINDING_HEAP, CAUSE_COUNT) <= MOST_CREDIBLE_SHARE * rate;
    /* What unreleased objects cost is the driver's memory too, though no stack is taken to show it. */
    bool is_drivers = rate > rules.tolerance &&
                      (is_traced_to_driver || assessment_is(&metrics[METRIC_OBJECTS], VERDICT_LEAK));
    if (heap->unavailable || heap->verdict == VERDICT_PASS || heap->doubt == DOUBT_TOO_FEW_CYCLES ||
        is_drivers)
        return;
    rules.tolerance = terms->own_tolerance;
    rules.negligible = NEGLIGIBLE_BYTES;
    struct assessment as_own = judge_series(series, rules);
    /* Steady growth passes as the program's own only if it was shown to be that. */
    if (as_own.verdict == VERDICT_PASS && heap->verdict == VERDICT_LEAK &&
        findings_total(terms->traced, FINDING_HEAP, CAUSE_HOST) < rate / 2)
        assessment_put_in_doubt(heap, DOUBT_NO_OWNER);
    else
        *heap = as_own;
}

static void allow_for_allocators_pool(const struct series *rss, struct rules rules, double turnover,
                                      struct assessment *pages)
{
    /* Wherever the pages lie, it is the shape of the whole that tells a pool's steps from steady growth. */
    enum doubt doubt = pages->doubt == DOUBT_MAY_BE_BOUNDED ? judge_series(rss, rules).doubt : pages->doubt;
    bool is_uneven = pages->has_growth && pages->verdict != VERDICT_PASS && doubt != DOUBT_NOT_CONFIRMED &&
                     doubt != DOUBT_TOO_FEW_CYCLES;
    /* A few steps of the pool can look like an array that doubles, so it is their sum that counts. */
    double from = (double)pages->growth.from_cycle;
    double end = (double)rss->last.cycle;
    double pool = fmin(CYCLES_IN_AN_ALLOCATORS_POOL * turnover, POOL_SHARE_OF_RSS * (double)rss->last.value);
    double rise = (double)rss->last.value - stretch_floor(series_between(rss, from, end), 0);
    if (!is_uneven || rise + rules.resolution >= pool)
        return;
    pages->verdict = VERDICT_PASS;
    pages->tolerance = fmax(pages->tolerance, pool / (end - from));
    pages->growth.high = fmin(pages->growth.high, pool / (end - from));
}

struct evidence judge_program_so_far(struct arena *arena, const struct measurements *measured,
                                     const struct program_terms *terms,
                                     struct assessment metrics[METRIC_COUNT])
{
    struct rule_set rules = program_rules(measured, terms);
    judge_metrics(measured, &rules, metrics);
    allow_for_own_heap(&measured->metrics[METRIC_HEAP], rules.metrics[METRIC_HEAP], terms, metrics);
    if (assessment_is(&metrics[METRIC_HEAP], VERDICT_PASS))
        allow_for_allocators_pool(&measured->metrics[METRIC_RSS], rules.metrics[METRIC_RSS], terms->turnover,
                                  &metrics[METRIC_RSS]);
    struct rules for_counts = {
        .resolution = 1, .negligible = NEGLIGIBLE_COUNT, .certain = REFERENCES_THAT_SHOW_A_CAUSE};
    struct evidence evidence = judge_counts(arena, measured, for_counts, metrics);
    evidence.is_program = true;
    evidence.has_own_allocator = terms->has_own_allocator;
    evidence.own_tolerance = terms->own_tolerance;
    return evidence;
}

struct judgement judge_program(struct arena *arena, const struct measurements *measured,
                               const struct program_terms *terms, const char *length,
                               struct assessment metrics[METRIC_COUNT])
{
    bool is_short = measured->cycles < fewest_cycles_for(terms, METRIC_HEAP).for_a_pass;
    if (!is_short)
        judge_coarse_metrics(arena, measured, 0, metrics);
    struct judgement judgement = judge_together(arena, metrics, "let it run longer");
    if (judgement.verdict == VERDICT_INCONCLUSIVE && is_short)
        judgement.reason = arena_format(arena, "it ended too soon to tell, after %s", length);
    if (judgement.verdict == VERDICT_PASS && terms->is_against_time && terms->suspect_cycles > 0)
        return (struct judgement){
            VERDICT_INCONCLUSIVE,
            .reason = arena_format(
                arena, "it grew during its %s cycles, which are too few to tell, and then stood still",
                format_count(terms->suspect_cycles).text)};
    return judgement;
}

struct judgement judge_launch_script(struct judgement judgement)
{
    static const char reason[] = "no process was seen to use OpenCL, and only the first was measured; watch "
                                 "the one that does the work";
    return judgement.verdict == VERDICT_PASS ? (struct judgement){VERDICT_INCONCLUSIVE, .reason = reason}
                                             : judgement;
}
