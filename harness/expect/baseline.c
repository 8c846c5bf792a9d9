/* What an earlier run makes of a new result. */
#include "expect/pairing.h"

#include "store/folder.h"
#include "support/files.h"
#include "support/text.h"

bool baseline_load(struct arena *arena, const char *path, struct run *run, struct error *error)
{
    if (!results_load(arena, path, run, error))
        return false;
    /* `ci/nightly --accept` leaves this file. */
    bool is_accepted = path_exists(path_join(arena, results_folder(arena, path), "accepted"));
    FOR_EACH (struct result, result, run->results)
        for (enum metric metric = 0; metric < METRIC_COUNT && !is_accepted; metric++)
            if (result->baseline.accepted[metric].high > 0)
                result->metrics[metric].growth = result->baseline.accepted[metric];
    return true;
}

const struct result *baseline_find(struct arena *arena, const struct baseline *baseline,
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
    return run_find_cover(&baseline->run, device, result->case_name);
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
    const struct result *before = baseline_find(arena, baseline, result);
    struct difference difference = outcomes_compare(result_outcome(before), result_outcome(result));
    const char *was = result_in_brief(arena, before, difference.metric);
    if (before && before->device.driver_version)
        was = arena_format(arena, "%s on %s", was, before->device.driver_version);
    result->baseline = (struct baseline_match){
        difference.change, was,
        .is_unsettled = rates_are_unsettled(result_outcome(before), result_outcome(result))};
    /* An accepted rate is handed on until the leak gets clearly better, or a worse one is accepted. */
    for (enum metric metric = 0; before && !change_is_regression(difference.change) && metric < METRIC_COUNT;
         metric++) {
        const struct assessment *old = &before->metrics[metric];
        if (assessment_is(old, VERDICT_LEAK) && assessment_is(&result->metrics[metric], VERDICT_LEAK) &&
            (!result->baseline.is_unsettled || result->expected) &&
            !growth_exceeds(old->growth, result->metrics[metric].growth, FACTOR_BETWEEN_RUNS))
            result->baseline.accepted[metric] = old->growth;
    }

    /* The user's own entry accepts a regression. A built-in one merely says that others have it too. */
    if (change_is_regression(difference.change) && (!result->known.entry || result->known.is_built_in)) {
        result->known = (struct known_match){0};
        result->expected = false;
    }
    /* Not an error, which may be a driver that is gone or wrong data. */
    bool may_stay = result->verdict == VERDICT_LEAK || result->verdict == VERDICT_CRASH ||
                    result->verdict == VERDICT_TIMEOUT;
    bool is_above_own_ceiling = result->known.is_above_ceiling && !result->known.is_built_in;
    if (may_stay && !is_above_own_ceiling &&
        (difference.change == CHANGE_SAME || difference.change == CHANGE_BETTER))
        result->expected = true;
}
