/* What changed between two results, by their intervals. docs/regressions.md has the rules. */
#include "expect/pairing.h"

struct outcome result_outcome(const struct result *result)
{
    if (!result)
        return (struct outcome){.verdict = VERDICT_SKIP};
    return (struct outcome){result->verdict, result->metrics, result->intended,
                            verdict_is_failure(result->teardown.verdict)};
}

static bool is_above(const struct assessment *a, const struct assessment *b)
{
    return a->has_growth && b->has_growth && growth_exceeds(a->growth, b->growth, FACTOR_BETWEEN_RUNS);
}

static bool leaks(const struct assessment *assessment)
{
    return assessment_is(assessment, VERDICT_LEAK);
}

static bool lies_within(struct growth growth, double low, double high)
{
    return growth.high <= FACTOR_OF_THE_SAME_RATE * high && FACTOR_OF_THE_SAME_RATE * growth.low >= low;
}

/* The interval of an array that doubles is wide however long it runs, so equal estimates count too. */
static bool is_shown_to_be_same(struct growth before, struct growth after)
{
    bool has_same_estimate = after.per_cycle <= FACTOR_BETWEEN_RUNS * before.per_cycle &&
                             before.per_cycle <= FACTOR_BETWEEN_RUNS * after.per_cycle;
    return lies_within(after, before.per_cycle, before.per_cycle) ||
           (has_same_estimate && lies_within(after, before.low, before.high));
}

/* For a metric that leaks on at least one side. */
static enum change change_of_metric(const struct assessment *before, const struct assessment *after)
{
    /* A count that passes without a tolerance did not rise at all, however wide its interval. */
    bool was_flat = assessment_is(before, VERDICT_PASS) && before->tolerance == 0;
    bool is_flat = assessment_is(after, VERDICT_PASS) && after->tolerance == 0;
    if (leaks(after) && (was_flat || is_above(after, before)))
        return CHANGE_WORSE;
    if (leaks(before) && leaks(after) && is_above(before, after))
        return CHANGE_BETTER;
    if (leaks(before) && leaks(after))
        return is_shown_to_be_same(before->growth, after->growth) ? CHANGE_SAME : CHANGE_UNKNOWN;
    const struct assessment *leak = leaks(before) ? before : after;
    const struct assessment *other = leaks(before) ? after : before;
    if (!assessment_is(other, VERDICT_PASS))
        return CHANGE_UNKNOWN;
    /* It passes only because its tolerance is higher. */
    if (!is_flat && other->growth.low > leak->tolerance)
        return other == after && is_above(before, after) ? CHANGE_BETTER : CHANGE_SAME;
    return other == after && (is_flat || is_above(before, after)) ? CHANGE_FIXED : CHANGE_UNKNOWN;
}

/* Pages follow a leak on the heap late and in steps, so they come and go between runs. */
static bool leaks_by_itself(const struct assessment *metrics, enum metric metric)
{
    for (enum metric cause = 0; cause < metric; cause++) {
        double implied =
            metric_rate_implied(cause, metrics[cause].growth.high, metric, metrics[metric].tolerance);
        if (leaks(&metrics[cause]) && implied >= 0 && metrics[metric].growth.low <= implied)
            return false;
    }
    return leaks(&metrics[metric]) && !metric_info[metric].is_evidence_only;
}

static struct difference difference_of_growth(struct outcome before, struct outcome after)
{
    struct difference found = {CHANGE_COUNT, METRIC_COUNT};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!leaks_by_itself(before.metrics, metric) && !leaks_by_itself(after.metrics, metric))
            continue;
        enum change change = change_of_metric(&before.metrics[metric], &after.metrics[metric]);
        if (change < found.change)
            found = (struct difference){change, metric};
    }
    bool is_in_doubt = before.verdict == VERDICT_INCONCLUSIVE || after.verdict == VERDICT_INCONCLUSIVE;
    if (found.change == CHANGE_WORSE ||
        (after.verdict == VERDICT_LEAK && after.teardown_failed && !before.teardown_failed))
        found.change = before.verdict == VERDICT_LEAK ? CHANGE_WORSE : CHANGE_REGRESSED;
    else if (is_in_doubt)
        found.change = CHANGE_UNKNOWN;
    else if (found.change == CHANGE_FIXED && after.verdict != VERDICT_PASS)
        found.change = CHANGE_BETTER;
    else if (found.change == CHANGE_COUNT)
        found.change = before.verdict == after.verdict ? CHANGE_SAME : CHANGE_UNKNOWN;
    return found;
}

static enum change change_of_verdict(enum verdict before, enum verdict after)
{
    if (before == after)
        return before == VERDICT_INCONCLUSIVE ? CHANGE_UNKNOWN : CHANGE_SAME;
    if (before == VERDICT_SKIP || after == VERDICT_SKIP)
        return before == VERDICT_SKIP ? CHANGE_ADDED : CHANGE_REMOVED;
    /* An error may as well be the machine's. */
    if ((after == VERDICT_CRASH || after == VERDICT_TIMEOUT) && verdict_is_on_growth(before))
        return before == VERDICT_LEAK ? CHANGE_WORSE : CHANGE_REGRESSED;
    return verdict_is_failure(before) && after == VERDICT_PASS ? CHANGE_FIXED : CHANGE_UNKNOWN;
}

struct difference outcomes_compare(struct outcome before, struct outcome after)
{
    if (verdict_is_on_growth(before.verdict) && verdict_is_on_growth(after.verdict) && !after.intended)
        return difference_of_growth(before, after);
    enum change change = change_of_verdict(before.verdict, after.verdict);
    return (struct difference){after.intended && change == CHANGE_FIXED ? CHANGE_UNKNOWN : change,
                               METRIC_COUNT};
}

bool rates_are_unsettled(struct outcome before, struct outcome after)
{
    struct difference difference = outcomes_compare(before, after);
    return difference.change == CHANGE_UNKNOWN && difference.metric < METRIC_COUNT &&
           leaks(&before.metrics[difference.metric]) && leaks(&after.metrics[difference.metric]);
}

bool narrower_interval_would_settle(struct outcome before, struct outcome after)
{
    if (!rates_are_unsettled(before, after))
        return false;
    struct assessment exact[METRIC_COUNT];
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        exact[metric] = after.metrics[metric];
        exact[metric].growth.low = exact[metric].growth.high = exact[metric].growth.per_cycle;
    }
    after.metrics = exact;
    return !rates_are_unsettled(before, after);
}

bool change_is_regression(enum change change)
{
    return change == CHANGE_REGRESSED || change == CHANGE_WORSE;
}
