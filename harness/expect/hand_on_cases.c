#include "expect/hand_on.h"

#include "expect/site.h"
#include "judge/thresholds.h"
#include "support/text.h"

static struct result entry_of(const struct handing *handing, const struct result *result)
{
    struct result entry = {result->case_name,
                           .parameters = result->parameters,
                           .device = device_to_keep(handing, &result->device),
                           .kind = result->kind,
                           .verdict = result->verdict,
                           .reason = result->reason,
                           .intended = result->intended,
                           .blame = result->blame,
                           .teardown = result->teardown,
                           .findings = result_sites(handing->arena, result),
                           .call_details = result->verdict == VERDICT_LEAK ? result->call_details
                                                                           : (struct string_list){0},
                           .standing = result->standing,
                           .lower_nights = result->lower_nights,
                           .did_not_repeat = result->did_not_repeat,
                           .is_intermittent = result->is_intermittent || result->did_not_repeat};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        entry.metrics[metric] = result->metrics[metric];
    return entry;
}

static void keep(const struct handing *handing, struct result entry, enum standing standing)
{
    bool stays_waived = entry.standing == STANDING_WAIVED && standing != STANDING_MEASURED;
    entry.standing = stays_waived ? STANDING_WAIVED : standing;
    *APPEND(handing->arena, &handing->run->accepted) = entry;
}

static struct night_of_leak night_of_case(const struct handing *handing, const struct result *before,
                                          const struct result *result)
{
    struct arena *arena = handing->arena;
    struct difference difference = results_compare(arena, before, result);
    struct night_of_leak night = {
        difference.change == CHANGE_BETTER || difference.change == CHANGE_FIXED ||
            (before->verdict == VERDICT_INCONCLUSIVE && result->verdict == VERDICT_PASS),
        .is_same_driver = !driver_has_changed(&before->device, &result->device)};
    struct findings sites = result_sites(arena, result);
    if (difference.change == CHANGE_SAME && sites.count > 0)
        night.is_lower = sites_match(arena, result_sites(arena, before), 0, sites).some_are_absent;
    enum metric metric = difference.metric;
    if (metric < METRIC_COUNT && assessment_is(&result->metrics[metric], VERDICT_LEAK) &&
        before->metrics[metric].growth.per_cycle > 0)
        night.share = result->metrics[metric].growth.per_cycle / before->metrics[metric].growth.per_cycle;
    return night;
}

static bool stays_unaccepted(const struct result *before, const struct result *result)
{
    return before->did_not_repeat && !change_is_regression(result->baseline.change);
}

static bool grows(const struct assessment *assessment)
{
    return assessment_is(assessment, VERDICT_LEAK) || assessment_is(assessment, VERDICT_INCONCLUSIVE);
}

/* Whether tonight's figure takes the place of one that was accepted. A night that is not green becomes a
 * baseline only if someone accepts it. */
static bool replaces(const struct assessment *now, const struct assessment *old, bool is_green)
{
    if (!assessment_is(now, VERDICT_LEAK))
        return grows(now) && !is_green && !assessment_is(old, VERDICT_LEAK);
    return !assessment_is(old, VERDICT_LEAK) ||
           growth_exceeds(now->growth, old->growth, FACTOR_BETWEEN_RUNS) ||
           (!is_green && !growth_exceeds(old->growth, now->growth, FACTOR_BETWEEN_RUNS));
}

/* A leak, or a doubt, is handed on until a worse one is accepted or several nights agree on a lower one. */
static void keep_accepted_growth(struct arena *arena, const struct result *before, struct result *result,
                                 struct result *entry)
{
    bool is_green = (result->expected || result->baseline.has_only_lost) &&
                    !change_is_regression(result->baseline.change);
    entry->verdict = result->verdict == VERDICT_LEAK ? VERDICT_LEAK : before->verdict;
    entry->findings = sites_hand_on(arena, result_sites(arena, before), entry->findings, is_green);
    entry->teardown = entry->teardown.reason ? entry->teardown : before->teardown;
    entry->call_details = result->verdict == VERDICT_LEAK ? entry->call_details : before->call_details;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct assessment *old = &before->metrics[metric];
        if (!grows(old) || replaces(&result->metrics[metric], old, is_green))
            continue;
        entry->metrics[metric] = *old;
        if (assessment_is(old, VERDICT_LEAK) && assessment_is(&result->metrics[metric], VERDICT_LEAK))
            result->baseline.accepted[metric] = old->growth;
    }
}

static void hand_on_growth(const struct handing *handing, const struct result *before, struct result *result)
{
    struct result entry = entry_of(handing, result);
    struct lower_nights nights = before->lower_nights;
    bool is_intermittent = entry.is_intermittent || before->is_intermittent;
    bool keeps_growth = before->verdict != VERDICT_PASS && !result->intended &&
                        !agrees_to_lower(&nights, &is_intermittent, night_of_case(handing, before, result));
    if (keeps_growth) {
        keep_accepted_growth(handing->arena, before, result, &entry);
        entry.lower_nights = nights;
        entry.is_intermittent = is_intermittent;
        entry.did_not_repeat = stays_unaccepted(before, result);
    }
    bool lacks_a_metric = false;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct assessment *old = &before->metrics[metric];
        const struct assessment *now = &result->metrics[metric];
        if ((now->unavailable || now->is_ignored) && !old->unavailable && !old->is_ignored) {
            entry.metrics[metric] = *old;
            lacks_a_metric = true;
        }
    }
    bool is_lost = result->baseline.lost.count > 0 || (lacks_a_metric && before->standing == STANDING_WAIVED);
    entry.folder = result->folder;
    entry.standing = before->standing;
    if (keeps_growth || lacks_a_metric || entry.is_intermittent)
        keep(handing, entry, is_lost ? STANDING_LOST : STANDING_MEASURED);
}

static void hand_on_failure(const struct handing *handing, const struct result *before,
                            const struct result *result)
{
    bool is_back = verdict_is_failure(result->verdict);
    struct result entry = entry_of(handing, is_back ? result : before);
    entry.device = device_to_keep(handing, &result->device);
    entry.lower_nights = before->lower_nights;
    entry.is_intermittent = entry.is_intermittent || before->is_intermittent;
    entry.did_not_repeat = stays_unaccepted(before, result);
    struct night_of_leak night = {!is_back,
                                  .is_same_driver = !driver_has_changed(&before->device, &result->device)};
    if (entry.verdict != VERDICT_ERROR &&
        !agrees_to_lower(&entry.lower_nights, &entry.is_intermittent, night))
        keep(handing, entry, STANDING_MEASURED);
}

static struct result *result_for(const struct handing *handing, const struct result *entry)
{
    FOR_EACH (struct result, result, handing->run->results)
        if (handing->device->now && devices_are_same(&result->device, handing->device->now) &&
            results_have_same_title(handing->arena, entry, result))
            return result;
    return NULL;
}

void hand_on_cases(const struct handing *handing, enum standing of_absent)
{
    FOR_EACH (const struct result, before, handing->device->entries) {
        struct result *result = result_for(handing, before);
        /* Its sequences stand for a finding of explore that has no result. */
        if (!result && result_is_of_explore(before))
            continue;
        if (!result && before->standing == STANDING_MEASURED && of_absent == STANDING_LEFT_OUT)
            *APPEND(handing->arena, handing->left_out) = result_title(handing->arena, before);
        if (!result || result->verdict == VERDICT_SKIP)
            keep(handing, entry_of(handing, before), result ? STANDING_LOST : of_absent);
        else if (verdict_is_failure(before->verdict))
            hand_on_failure(handing, before, result);
        else if (verdict_is_failure(result->verdict))
            keep(handing, entry_of(handing, before), STANDING_MEASURED);
        else
            hand_on_growth(handing, before, result);
    }
    FOR_EACH (const struct result, result, handing->run->results)
        if (result->did_not_repeat && verdict_is_failure(result->verdict) &&
            baseline_of_device(handing->baseline, &result->device) == handing->device &&
            !baseline_entry(handing->arena, handing->device, result, true))
            keep(handing, entry_of(handing, result), STANDING_MEASURED);
}
