#include "judge/program_rules.h"

#include <math.h>

static const double unmistakable_bytes = 64.0 * MIB;

/* What a clean program may add now and then: a log file, a thread with its arena, a buffer that is made late.
 */
static const double negligible_growth[METRIC_COUNT] = {
    [METRIC_OBJECTS] = 8,          [METRIC_HEAP] = MIB,    [METRIC_RSS] = MIB, [METRIC_DEVICE_MEMORY] = MIB,
    [METRIC_MAPPED] = 256.0 * MIB, [METRIC_MAPPINGS] = 32, [METRIC_FDS] = 8,   [METRIC_THREADS] = 8,
};

static double growth_in_all(const struct assessment *assessment, uint64_t cycles)
{
    return assessment->growth.per_cycle * (double)(cycles - assessment->growth.from_cycle);
}

static void put_in_doubt(struct assessment *assessment, enum doubt doubt)
{
    assessment->verdict = VERDICT_INCONCLUSIVE;
    assessment->doubt = doubt;
}

bool growth_is_even(struct growth growth)
{
    return growth.low >= 0.75 * growth.per_cycle;
}

bool assessment_is_suspect(const struct assessment *assessment)
{
    return assessment_is(assessment, VERDICT_LEAK) ||
           (assessment_is(assessment, VERDICT_INCONCLUSIVE) && assessment->has_growth &&
            assessment->doubt != DOUBT_LEVELS_OFF && assessment->doubt != DOUBT_MAY_BE_BOUNDED &&
            (assessment->doubt == DOUBT_NOT_CONFIRMED || assessment->growth.low > assessment->tolerance));
}

bool series_still_rises(const struct series *series, double tolerance)
{
    double eighth = (double)series->last.cycle / 8;
    double before = -INFINITY;
    for (int i = 4; i < 8; i++) {
        double level = stretch_floor(series_between(series, i * eighth, (i + 1) * eighth), 0);
        if (!isfinite(level) || level <= before + tolerance * eighth)
            return false;
        before = level;
    }
    return true;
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

void assessment_allow_for_pool(struct assessment *pages, const struct series *rss, double resolution,
                               double turnover)
{
    enum {
        CYCLES_IN_A_POOL = 32
    };
    bool is_uneven = pages->has_growth && pages->verdict != VERDICT_PASS &&
                     pages->doubt != DOUBT_NOT_CONFIRMED && pages->doubt != DOUBT_MAY_BE_BOUNDED &&
                     pages->doubt != DOUBT_TOO_FEW_CYCLES;
    if (!is_uneven)
        return;
    /* A few such steps can look like an array that doubles, so it is their sum that counts. */
    double from = (double)pages->growth.from_cycle;
    double end = (double)rss->last.cycle;
    double pool = fmin(CYCLES_IN_A_POOL * turnover, (double)rss->last.value / 3);
    double rise = (double)rss->last.value - stretch_floor(series_between(rss, from, end), 0);
    if (rise + resolution >= pool)
        return;
    pages->verdict = VERDICT_PASS;
    pages->tolerance = fmax(pages->tolerance, pool / (end - from));
    pages->growth.high = fmin(pages->growth.high, pool / (end - from));
}

/* A leak needs `least_growth` in all. */
static struct assessment judge_growth(const struct series *series, enum metric metric,
                                      struct untidy_rules rules, double least_growth)
{
    uint64_t cycles = series->last.cycle;
    bool is_bytes = metric_info[metric].is_bytes;
    struct assessment assessment =
        judge_series(series, (struct rules){rules.tolerance, rules.resolution,
                                            .counts_pages = is_bytes && metric != METRIC_HEAP,
                                            .could_not_go_on = is_bytes});
    double growth = growth_in_all(&assessment, cycles);
    uint64_t needed = rules.cycles_for_any;
    if (growth_is_even(assessment.growth))
        needed = growth >= unmistakable_bytes && metric != METRIC_MAPPED ? rules.cycles_for_large
                                                                         : rules.cycles_for_even;
    bool is_too_soon = is_bytes && cycles < needed;
    if (assessment.verdict == VERDICT_LEAK && (is_too_soon || growth < least_growth))
        put_in_doubt(&assessment, DOUBT_NOT_CONFIRMED);
    return assessment;
}

static struct assessment with_leeway(struct assessment assessment, const struct series *series,
                                     struct untidy_rules rules, double negligible)
{
    assessment_pass_if_negligible(&assessment, series->last.cycle, negligible);
    /* A metric that is read at checkpoints ends a little before the run does. */
    if (assessment.verdict == VERDICT_PASS && series->last.cycle < rules.cycles_for_pass / 8 * 7)
        put_in_doubt(&assessment, DOUBT_TOO_FEW_CYCLES);
    return assessment;
}

struct assessment judge_untidy(const struct series *series, enum metric metric, struct untidy_rules rules)
{
    double negligible = negligible_growth[metric];
    return with_leeway(judge_growth(series, metric, rules, negligible), series, rules, negligible);
}

struct assessment judge_untidy_heap(const struct series *series, struct untidy_rules rules,
                                    double own_tolerance, struct findings findings)
{
    struct assessment strict = judge_growth(series, METRIC_HEAP, rules, 0);
    double rate = strict.growth.per_cycle;
    double traced = findings_total(findings, FINDING_HEAP, CAUSE_COUNT);
    double drivers = findings_total(findings, FINDING_HEAP, CAUSE_DRIVER);
    /* Findings that add up to more include a pool that was only turning over. */
    bool is_drivers = drivers > rules.tolerance && rate > rules.tolerance && traced <= 1.25 * rate;
    if (strict.verdict == VERDICT_PASS || is_drivers)
        return with_leeway(strict, series, rules, 0);

    rules.tolerance = own_tolerance;
    struct assessment lenient = judge_untidy(series, METRIC_HEAP, rules);
    /* Steady growth passes as the program's own only if it was shown to be that. */
    if (lenient.verdict == VERDICT_PASS && strict.verdict == VERDICT_LEAK &&
        findings_total(findings, FINDING_HEAP, CAUSE_HOST) < rate / 2) {
        put_in_doubt(&strict, DOUBT_NO_OWNER);
        return strict;
    }
    return lenient;
}
