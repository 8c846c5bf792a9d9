/* What an earlier run makes of a new result. */
#include "expect/pairing.h"

#include "support/text.h"

static const struct result *find_partner(struct arena *arena, const struct baseline *baseline,
                                         const struct result *result)
{
    const struct device *device = NULL;
    for (size_t i = 0; i < baseline->devices.count; i++)
        if (baseline->devices.items[i].after &&
            devices_are_same(baseline->devices.items[i].after, &result->device))
            device = baseline->devices.items[i].before;
    for (size_t i = 0; device && i < baseline->run.results.count; i++) {
        const struct result *other = &baseline->run.results.items[i];
        if (text_equal(other->case_name, result->case_name) && devices_are_same(&other->device, device) &&
            text_equal(result_title(arena, other), result_title(arena, result)))
            return other;
    }
    return NULL;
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

void baseline_apply(struct arena *arena, const struct baseline *baseline, struct result *result)
{
    const struct result *before = find_partner(arena, baseline, result);
    struct difference difference = outcomes_compare(result_outcome(before), result_outcome(result));
    const char *was = result_in_brief(arena, before, difference.metric);
    if (before && before->device.driver_version)
        was = arena_format(arena, "%s on %s", was, before->device.driver_version);
    result->baseline = (struct baseline_match){difference.change, was};

    /* The user's own entry accepts a regression. A built-in one merely says that others have it too. */
    if (change_is_regression(difference.change) && (!result->known.entry || result->known.is_built_in)) {
        result->known = (struct known_match){0};
        result->expected = false;
    }
    /* Not an error, which may be a driver that is gone or wrong data. */
    bool may_stay = result->verdict == VERDICT_LEAK || result->verdict == VERDICT_CRASH ||
                    result->verdict == VERDICT_TIMEOUT;
    if (may_stay && (difference.change == CHANGE_SAME || difference.change == CHANGE_BETTER))
        result->expected = true;
}
