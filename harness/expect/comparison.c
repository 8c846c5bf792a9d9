#include "expect/comparison.h"

#include <math.h>

#include "expect/pairing.h"
#include "expect/site.h"
#include "support/text.h"

/* All that the comparison of rates needs. */
struct outcome {
    enum verdict verdict;
    const struct assessment *metrics;
    bool intended;
    bool teardown_failed;
};

static struct outcome result_outcome(const struct result *result)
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
    for (enum metric cause = 0; cause < METRIC_COUNT; cause++) {
        double implied =
            metric_rate_implied(cause, metrics[cause].growth.high, metric, metrics[metric].tolerance);
        if (leaks(&metrics[cause]) && implied >= 0 && metrics[metric].growth.low <= implied)
            return false;
    }
    return leaks(&metrics[metric]) && !metric_info[metric].is_evidence_only;
}

static struct difference difference_of_growth(struct outcome before, struct outcome after)
{
    struct difference found = {CHANGE_COUNT, .metric = METRIC_COUNT};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!leaks_by_itself(before.metrics, metric) && !leaks_by_itself(after.metrics, metric))
            continue;
        enum change change = change_of_metric(&before.metrics[metric], &after.metrics[metric]);
        if (change_is_worse(change, found.change))
            found = (struct difference){change, .metric = metric};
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

static struct difference outcomes_compare(struct outcome before, struct outcome after)
{
    if (!verdict_is_on_growth(before.verdict) || !verdict_is_on_growth(after.verdict) || after.intended) {
        enum change change = change_of_verdict(before.verdict, after.verdict);
        return (struct difference){after.intended && change == CHANGE_FIXED ? CHANGE_UNKNOWN : change,
                                   .metric = METRIC_COUNT};
    }
    struct difference difference = difference_of_growth(before, after);
    difference.is_unsettled = difference.change == CHANGE_UNKNOWN && difference.metric < METRIC_COUNT &&
                              leaks(&before.metrics[difference.metric]) &&
                              leaks(&after.metrics[difference.metric]);
    return difference;
}

bool narrower_interval_would_settle(const struct result *before, const struct result *so_far)
{
    struct outcome after = {verdict_of_metrics(so_far->metrics), so_far->metrics, so_far->intended, false};
    if (!outcomes_compare(result_outcome(before), after).is_unsettled)
        return false;
    struct assessment exact[METRIC_COUNT];
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        exact[metric] = after.metrics[metric];
        exact[metric].growth.low = exact[metric].growth.high = exact[metric].growth.per_cycle;
    }
    after.metrics = exact;
    return !outcomes_compare(result_outcome(before), after).is_unsettled;
}

static void compare_sites(struct arena *arena, const struct result *before, const struct result *after,
                          struct difference *difference)
{
    struct findings accepted = result_sites(arena, before);
    struct findings now = result_sites(arena, after);
    if (accepted.count == 0 && now.count > 0 && !change_is_regression(difference->change))
        difference->reason = "the earlier result has no sites, so only the rates were compared";
    if (accepted.count == 0)
        return;
    struct site_match match = result_sites_match(arena, accepted, unnamed_bytes_of(before, accepted), after);
    if (match.change == SITES_AS_ACCEPTED ||
        (match.change == SITES_UNSURE && change_is_regression(difference->change)))
        return;
    difference->reason = match.reason;
    difference->has_other_sites = match.change != SITES_FASTER;
    difference->is_unsettled = match.change == SITES_UNSURE;
    difference->change = match.change == SITES_UNSURE ? CHANGE_UNKNOWN : CHANGE_WORSE;
}

struct difference results_compare(struct arena *arena, const struct result *before,
                                  const struct result *after)
{
    struct difference difference = outcomes_compare(result_outcome(before), result_outcome(after));
    if (!before || !after || after->verdict != VERDICT_LEAK || after->intended)
        return difference;
    if (before->verdict == VERDICT_LEAK)
        compare_sites(arena, before, after, &difference);
    struct findings sites = result_sites(arena, after);
    if (change_is_regression(difference.change) && !difference.reason && sites.count > 0)
        difference.reason = arena_format(arena, "%s is lost in %s", sites.count > 1 ? "most of it" : "it",
                                         site_describe(arena, sites.items));
    return difference;
}

/* The most that the earlier result, or the pages that follow its heap, allow the metric. */
static double earlier_rate(const struct result *before, enum metric metric, double tolerance)
{
    double rate = -1;
    for (enum metric cause = 0; cause < METRIC_COUNT; cause++) {
        const struct assessment *old = &before->metrics[cause];
        if (old->has_growth && old->verdict != VERDICT_PASS)
            rate = fmax(rate, cause == metric
                                  ? fmax(old->growth.per_cycle, tolerance)
                                  : metric_rate_implied(cause, old->growth.per_cycle, metric, tolerance));
    }
    return rate;
}

bool growth_is_no_worse(const struct result *before, const struct result *after)
{
    if (!verdict_is_on_growth(before->verdict) || !verdict_is_on_growth(after->verdict))
        return false;
    /* An estimate is enough where nothing has changed that could have made it worse, or where it always was.
     */
    bool takes_estimates =
        !driver_has_changed(&before->device, &after->device) ||
        (before->verdict == VERDICT_INCONCLUSIVE && after->verdict == VERDICT_INCONCLUSIVE);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct assessment *now = &after->metrics[metric];
        if (metric_info[metric].is_evidence_only || !(leaks(now) || assessment_is(now, VERDICT_INCONCLUSIVE)))
            continue;
        double allowed = FACTOR_OF_THE_SAME_RATE * earlier_rate(before, metric, now->tolerance);
        bool was_as_vague = !now->has_growth && assessment_is(&before->metrics[metric], VERDICT_INCONCLUSIVE);
        if (!was_as_vague && (allowed < 0 || !now->has_growth ||
                              (takes_estimates ? now->growth.per_cycle : now->growth.high) > allowed))
            return false;
    }
    return true;
}

bool change_is_regression(enum change change)
{
    return change == CHANGE_REGRESSED || change == CHANGE_WORSE;
}

bool change_is_worse(enum change change, enum change other)
{
    static const int severity[CHANGE_COUNT + 1] = {
        [CHANGE_SAME] = 1,    [CHANGE_BETTER] = 2,  [CHANGE_FIXED] = 3, [CHANGE_ADDED] = 4,
        [CHANGE_REMOVED] = 5, [CHANGE_UNKNOWN] = 6, [CHANGE_WORSE] = 7, [CHANGE_REGRESSED] = 8};
    return severity[change] > severity[other];
}

bool results_have_same_title(struct arena *arena, const struct result *a, const struct result *b)
{
    return text_equal(a->case_name, b->case_name) &&
           text_equal(result_title(arena, a), result_title(arena, b));
}

const char *result_in_brief(struct arena *arena, const struct result *result, enum metric metric)
{
    if (!result)
        return "no result";
    const char *verdict = verdict_names[result->verdict];
    if (metric == METRIC_COUNT || !result->metrics[metric].has_growth)
        return verdict;
    const struct assessment *assessment = &result->metrics[metric];
    if (assessment->verdict == VERDICT_PASS)
        return arena_format(
            arena, "%s, %s < %s/cycle", verdict, metric_info[metric].name,
            (metric_info[metric].is_bytes ? format_bytes_bound : format_number)(assessment->growth.high)
                .text);
    return arena_format(arena, "%s, %s %s%s/cycle", verdict, metric_info[metric].name,
                        assessment->growth.per_cycle < 0 ? "" : "+",
                        metric_format(metric, assessment->growth.per_cycle).text);
}
