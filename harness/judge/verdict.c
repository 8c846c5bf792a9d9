#include "judge/verdict.h"

#include <math.h>

const char *const verdict_names[VERDICT_COUNT] = {"pass",  "leak",  "inconclusive", "skip",
                                                  "error", "crash", "timeout"};

const char *const rule_names[RULE_COUNT] = {NULL,   "lost",     "held",      "unreleased", "curve",  "limit",
                                            "flat", "in-doubt", "too-short", "unseen",     "failure"};

bool verdict_is_decided(enum verdict verdict)
{
    return verdict == VERDICT_PASS || verdict == VERDICT_LEAK;
}

bool verdict_is_on_growth(enum verdict verdict)
{
    return verdict_is_decided(verdict) || verdict == VERDICT_INCONCLUSIVE;
}

bool verdict_is_failure(enum verdict verdict)
{
    return verdict == VERDICT_ERROR || verdict == VERDICT_CRASH || verdict == VERDICT_TIMEOUT;
}

uint64_t cycles_to_confirm(uint64_t first_stage, bool is_short_of_time)
{
    uint64_t cycles = WARM_UP_PARTS * first_stage;
    uint64_t fewest = is_short_of_time ? FEWEST_SLOW_CYCLES_FOR_A_LEAK : FEWEST_CYCLES_FOR_A_LEAK;
    return cycles > fewest ? cycles : fewest;
}

static bool rises_in_every_window(const struct floor_fit *fit)
{
    return fit->least_rise >= LEAST_SHARE_IN_A_WINDOW * fit->growth.per_cycle;
}

static bool rules_out_a_leak(const struct floor_fit *fit, double tolerance)
{
    return tolerance > 0 ? fit->growth.high < tolerance : !fit->ends_higher;
}

static bool is_steady_leak(const struct floor_fit *fit, double tolerance)
{
    return fit->growth.low > tolerance && rises_in_every_window(fit) && !fit->levels_off;
}

static double growth_in_all(struct growth growth, uint64_t cycles)
{
    return growth.per_cycle * (double)(cycles - growth.from_cycle);
}

static enum doubt doubt_about(const struct floor_fit *fit, double tolerance)
{
    if (is_steady_leak(fit, tolerance))
        return DOUBT_NOT_CONFIRMED;
    if (fit->growth.per_cycle > tolerance && fit->levels_off)
        return DOUBT_LEVELS_OFF;
    return fit->growth.low > 0 && rises_in_every_window(fit) ? DOUBT_NEAR_TOLERANCE : DOUBT_UNEVEN;
}

static struct assessment judge_few_points(const struct series *series, struct rules rules)
{
    struct assessment assessment = {.verdict = VERDICT_INCONCLUSIVE, .tolerance = rules.tolerance};
    struct growth growth;
    if (rules.is_exact && rules.could_not_go_on && growth_fit_few_points(series, &growth) &&
        (growth.low > rules.tolerance || growth.high <= rules.tolerance)) {
        assessment.verdict = growth.low > rules.tolerance ? VERDICT_LEAK : VERDICT_PASS;
        assessment.has_growth = true;
        assessment.growth = growth;
    }
    return assessment;
}

static struct assessment judge_shape(const struct series *series, struct rules rules)
{
    uint64_t cycles = series->last.cycle;
    struct floor_fit fit;
    if (!growth_fit_floor(series, cycles / WARM_UP_PARTS, rules.resolution, &fit))
        return judge_few_points(series, rules);
    struct assessment assessment = {.verdict = VERDICT_INCONCLUSIVE,
                                    .doubt = doubt_about(&fit, rules.tolerance),
                                    .has_growth = true,
                                    .growth = fit.growth,
                                    .tolerance = rules.tolerance};
    uint64_t enough = cycles_to_confirm(rules.first_stage, rules.is_short_of_time);
    double least = rules.counts_pages ? LEAST_LEAK_OF_PAGES : 0;
    struct growth steps;
    if (rules_out_a_leak(&fit, rules.tolerance)) {
        assessment.verdict = VERDICT_PASS;
    } else if (is_steady_leak(&fit, rules.tolerance) && (cycles >= enough || rules.could_not_go_on) &&
               growth_in_all(fit.growth, cycles) >= least) {
        assessment.verdict = VERDICT_LEAK;
    } else if (cycles >= (rules.counts_pages ? 2 : 1) * enough &&
               growth_fit_steps(series, DOUBLINGS_FOR_A_LEAK, &steps) && steps.low > rules.tolerance &&
               growth_in_all(steps, cycles) >= least) {
        assessment.verdict = VERDICT_LEAK;
        assessment.growth = steps;
    }
    return assessment;
}

struct assessment judge_series(const struct series *series, struct rules rules)
{
    struct assessment assessment = judge_shape(series, rules);
    uint64_t cycles = series->last.cycle;
    double total = growth_in_all(assessment.growth, cycles);
    struct fewest_cycles fewest = rules.fewest_cycles;
    uint64_t if_even = total >= UNMISTAKABLE_BYTES ? fewest.for_a_large_leak : fewest.for_an_even_leak;
    bool is_too_soon = cycles < (growth_is_even(assessment.growth) ? if_even : fewest.for_any_leak);
    if (assessment.verdict == VERDICT_LEAK && (is_too_soon || total < rules.negligible))
        assessment_put_in_doubt(&assessment, DOUBT_NOT_CONFIRMED);
    assessment_pass_if_negligible(&assessment, cycles, rules.negligible);
    if (assessment.verdict == VERDICT_INCONCLUSIVE && assessment.doubt == DOUBT_NOT_CONFIRMED &&
        rules.certain > 0 && assessment.growth.per_cycle * (double)cycles >= rules.certain)
        assessment.verdict = VERDICT_LEAK;
    /* A metric that is read at checkpoints ends a little before the run does. */
    if (assessment.verdict == VERDICT_PASS && cycles < fewest.for_a_pass / 8 * 7)
        assessment_put_in_doubt(&assessment, DOUBT_TOO_FEW_CYCLES);
    return assessment;
}

struct assessment judge_runaway(const struct series *series, struct rules rules)
{
    struct assessment assessment = {
        .verdict = VERDICT_LEAK, .has_growth = true, .tolerance = rules.tolerance};
    uint64_t cycles = series->last.cycle;
    struct floor_fit fit;
    for (uint64_t length = cycles - cycles / WARM_UP_PARTS;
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

void assessment_pass_if_negligible(struct assessment *assessment, uint64_t cycles, double negligible)
{
    double tolerance = negligible / (double)(cycles - assessment->growth.from_cycle);
    if (assessment_is(assessment, VERDICT_INCONCLUSIVE) && assessment->has_growth &&
        assessment->doubt != DOUBT_NOT_CONFIRMED && assessment->growth.high < tolerance) {
        assessment->verdict = VERDICT_PASS;
        assessment->tolerance = fmax(assessment->tolerance, tolerance);
    }
}

static void pass_if_flat_from(double share, struct assessment *assessment, const struct series *series,
                              struct rules rules)
{
    struct floor_fit fit;
    if (assessment_is(assessment, VERDICT_INCONCLUSIVE) &&
        growth_fit_floor(series, (uint64_t)(share * (double)series->last.cycle), rules.resolution, &fit) &&
        rules_out_a_leak(&fit, rules.tolerance)) {
        assessment->verdict = VERDICT_PASS;
        assessment->growth = fit.growth;
    }
}

void assessment_pass_if_settled(struct assessment *assessment, const struct series *series,
                                struct rules rules)
{
    if (series->last.cycle >= 2 * rules.first_stage)
        pass_if_flat_from(SETTLED_FROM_SHARE, assessment, series, rules);
}

void assessment_pass_if_phase_ended(struct assessment *assessment, const struct series *series,
                                    struct rules rules)
{
    double cycles = (double)series->last.cycle;
    double fewest = (double)rules.fewest_cycles.for_a_pass;
    struct floor_fit whole;
    if ((1 - SETTLED_FROM_SHARE) * cycles >= fewest)
        pass_if_flat_from(SETTLED_FROM_SHARE, assessment, series, rules);
    if ((1 - FLAT_FROM_SHARE_AFTER_A_PHASE) * cycles >= fewest &&
        growth_fit_floor(series, series->last.cycle / WARM_UP_PARTS, rules.resolution, &whole) &&
        whole.levels_off && !growth_fit_steps(series, DOUBLINGS_FOR_A_LEAK - 1, &(struct growth){0}))
        pass_if_flat_from(FLAT_FROM_SHARE_AFTER_A_PHASE, assessment, series, rules);
}

bool series_is_flat(const struct series *series, double tolerance)
{
    return judge_shape(series, (struct rules){.tolerance = tolerance}).verdict == VERDICT_PASS;
}

void assessment_put_in_doubt(struct assessment *assessment, enum doubt doubt)
{
    assessment->verdict = VERDICT_INCONCLUSIVE;
    assessment->doubt = doubt;
}

bool assessment_is(const struct assessment *assessment, enum verdict verdict)
{
    return !assessment->unavailable && !assessment->is_ignored && assessment->verdict == verdict;
}

bool assessment_is_suspect(const struct assessment *assessment)
{
    return assessment_is(assessment, VERDICT_LEAK) ||
           (assessment_is(assessment, VERDICT_INCONCLUSIVE) && assessment->has_growth &&
            assessment->doubt != DOUBT_LEVELS_OFF && assessment->doubt != DOUBT_MAY_BE_BOUNDED &&
            assessment->doubt != DOUBT_MAY_BE_KERNEL_CACHE &&
            (assessment->doubt == DOUBT_NOT_CONFIRMED || assessment->growth.low > assessment->tolerance));
}
