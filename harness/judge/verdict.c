#include "judge/verdict.h"

#include <math.h>

#include "support/units.h"

const char *const verdict_names[VERDICT_COUNT] = {"pass",  "leak",  "inconclusive", "skip",
                                                  "error", "crash", "timeout"};

enum {
    CONFIRMATION_FACTOR = 4,
    /* Four times the 128 entries of the largest kernel cache that is known. */
    FEWEST_CYCLES_FOR_A_LEAK = 512,
    /* Still enough to see such a cache level off. */
    FEWEST_SLOW_CYCLES_FOR_A_LEAK = 192,
};

uint64_t cycles_to_confirm(uint64_t first_pass, bool is_short_of_time)
{
    uint64_t cycles = CONFIRMATION_FACTOR * first_pass;
    uint64_t fewest = is_short_of_time ? FEWEST_SLOW_CYCLES_FOR_A_LEAK : FEWEST_CYCLES_FOR_A_LEAK;
    return cycles > fewest ? cycles : fewest;
}

/* Two windows' floors can lie as little as half a window apart, so each need show only part of the rate. */
static bool rises_in_every_window(const struct floor_fit *fit)
{
    return fit->least_rise >= fit->growth.per_cycle / 4;
}

static bool rules_out_a_leak(const struct floor_fit *fit, double tolerance)
{
    return tolerance > 0 ? fit->growth.high < tolerance : !fit->ends_higher;
}

static bool is_steady_leak(const struct floor_fit *fit, double tolerance)
{
    return fit->growth.low > tolerance && rises_in_every_window(fit) && !fit->levels_off;
}

/* With nothing leaking, an allocator goes on touching fresh pages for a thousand cycles or so. */
static bool is_material(struct growth growth, uint64_t cycles, struct rules rules)
{
    return !rules.counts_pages || growth.per_cycle * (double)(cycles - growth.from_cycle) >= (double)MIB;
}

static enum doubt doubt_about(const struct floor_fit *fit, double tolerance)
{
    if (is_steady_leak(fit, tolerance))
        return DOUBT_NOT_CONFIRMED;
    if (fit->growth.per_cycle > tolerance && fit->levels_off)
        return DOUBT_LEVELS_OFF;
    return fit->growth.low > 0 && rises_in_every_window(fit) ? DOUBT_NEAR_TOLERANCE : DOUBT_UNEVEN;
}

struct assessment judge_series(const struct series *series, struct rules rules)
{
    struct assessment assessment = {.verdict = VERDICT_INCONCLUSIVE, .tolerance = rules.tolerance};
    uint64_t cycles = series->last.cycle;
    struct floor_fit fit;
    if (!growth_fit_floor(series, cycles / CONFIRMATION_FACTOR, rules.resolution, &fit))
        return assessment;
    assessment.has_growth = true;
    assessment.growth = fit.growth;
    assessment.doubt = doubt_about(&fit, rules.tolerance);

    uint64_t enough = cycles_to_confirm(rules.first_pass, rules.is_short_of_time);
    struct growth steps;
    if (rules_out_a_leak(&fit, rules.tolerance)) {
        assessment.verdict = VERDICT_PASS;
    } else if (is_steady_leak(&fit, rules.tolerance) && (cycles >= enough || rules.could_not_go_on) &&
               is_material(fit.growth, cycles, rules)) {
        assessment.verdict = VERDICT_LEAK;
    } else if (cycles >= (rules.counts_pages ? 2 : 1) * enough && growth_fit_steps(series, &steps) &&
               steps.low > rules.tolerance && is_material(steps, cycles, rules)) {
        assessment.verdict = VERDICT_LEAK;
        assessment.growth = steps;
    }
    return assessment;
}

struct assessment judge_exact_count(const struct series *series, struct rules rules)
{
    struct assessment assessment = judge_series(series, rules);
    struct growth growth;
    if (assessment.has_growth || !rules.could_not_go_on || !growth_fit_few_points(series, &growth) ||
        (growth.low <= rules.tolerance && growth.high > rules.tolerance))
        return assessment;
    return (struct assessment){.verdict = growth.low > rules.tolerance ? VERDICT_LEAK : VERDICT_PASS,
                               .has_growth = true,
                               .growth = growth,
                               .tolerance = rules.tolerance};
}

struct assessment judge_runaway(const struct series *series, struct rules rules)
{
    struct assessment assessment = {
        .verdict = VERDICT_LEAK, .has_growth = true, .tolerance = rules.tolerance};
    uint64_t cycles = series->last.cycle;
    struct floor_fit fit;
    for (uint64_t length = cycles - cycles / CONFIRMATION_FACTOR;
         growth_fit_floor(series, cycles - length, rules.resolution, &fit); length /= 2) {
        if (is_steady_leak(&fit, rules.tolerance)) {
            assessment.growth = fit.growth;
            return assessment;
        }
    }
    /* Too sudden for a fit: it took between one cycle and all of them. */
    double rise = (double)series->last.value - (double)series->first.value;
    double average = rise / fmax((double)(cycles - series->first.cycle), 1);
    assessment.growth = (struct growth){average, average, rise, series->first.cycle};
    return assessment;
}

void assessment_pass_if_settled(struct assessment *assessment, const struct series *series,
                                struct rules rules)
{
    struct floor_fit fit;
    if (assessment_is(assessment, VERDICT_INCONCLUSIVE) && series->last.cycle >= 2 * rules.first_pass &&
        growth_fit_floor(series, series->last.cycle / 5 * 2, rules.resolution, &fit) &&
        rules_out_a_leak(&fit, rules.tolerance)) {
        assessment->verdict = VERDICT_PASS;
        assessment->growth = fit.growth;
    }
}

void assessment_drop_if_coarse(struct arena *arena, struct assessment *assessment,
                               const struct series *series, struct rules rules, double most_cycles,
                               const char *source)
{
    double step = rules.resolution;
    rules.resolution = 0;
    if (!assessment_is(assessment, VERDICT_INCONCLUSIVE) || step <= metric_info[METRIC_RSS].resolution ||
        step < rules.tolerance * most_cycles / 2 || judge_series(series, rules).verdict != VERDICT_PASS)
        return;
    *assessment = (struct assessment){
        .unavailable =
            arena_format(arena, "%s showed no growth, but in steps of %s that rules out only %s a cycle",
                         source, format_bytes(step).text, format_bytes_bound(assessment->growth.high).text)};
}

bool assessment_is(const struct assessment *assessment, enum verdict verdict)
{
    return !assessment->unavailable && assessment->verdict == verdict;
}

static enum metric first_with(const struct assessment metrics[METRIC_COUNT], enum verdict verdict)
{
    enum metric metric = 0;
    while (metric < METRIC_COUNT &&
           (metric_info[metric].is_evidence_only || !assessment_is(&metrics[metric], verdict)))
        metric++;
    return metric;
}

enum verdict judge_together(const struct assessment metrics[METRIC_COUNT])
{
    if (first_with(metrics, VERDICT_LEAK) < METRIC_COUNT)
        return VERDICT_LEAK;
    bool saw_memory = !metrics[METRIC_HEAP].unavailable || !metrics[METRIC_RSS].unavailable;
    return saw_memory && first_with(metrics, VERDICT_INCONCLUSIVE) == METRIC_COUNT ? VERDICT_PASS
                                                                                   : VERDICT_INCONCLUSIVE;
}

const char *explain_doubt(struct arena *arena, const struct assessment metrics[METRIC_COUNT],
                          const char *remedy)
{
    static const char *const doubts[] = {
        [DOUBT_TOO_FEW_CYCLES] = "has too few samples",
        [DOUBT_NOT_CONFIRMED] = "grows, but the run ended before that was confirmed",
        [DOUBT_LEVELS_OFF] = "grew, but seems to level off",
        [DOUBT_NEAR_TOLERANCE] = "grows at close to its tolerance",
        [DOUBT_UNEVEN] = "moves too unevenly to rule out a leak",
        [DOUBT_NO_OWNER] = "grows a little, and it was not shown whether in the program or in the driver",
        [DOUBT_MAY_BE_BOUNDED] =
            "grows, but so far no further than a pool of buffers or an allocator's spare room would",
    };
    enum metric metric = first_with(metrics, VERDICT_INCONCLUSIVE);
    if (metric == METRIC_COUNT)
        return "neither heap nor rss could be measured";
    return arena_format(arena, "%s %s; %s", metric_info[metric].name, doubts[metrics[metric].doubt], remedy);
}
