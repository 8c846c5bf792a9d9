/* What a baseline makes of a new result. */
#include "expect/baseline.h"

#include <stdlib.h>
#include <string.h>

#include "expect/known.h"
#include "expect/sequence_comparison.h"
#include "expect/site.h"
#include "judge/thresholds.h"
#include "support/files.h"
#include "support/text.h"

/* How a result stands to the baseline, before known leaks have their say. */
struct verdict_of_baseline {
    const struct result *before;
    struct difference difference;
    bool is_no_worse; /* so that even a leak or a crash is expected */
    const char *sequence;
    struct string_list reasons, lost;
};

static const char old_by_timing[] = "a second run did not show it, and the driver has not changed";
static const char perhaps_old[] = "a second run did not show it, so it may depend on timing and be old";

static struct string_list coverage_lost(struct arena *arena, const struct result *before,
                                        const struct result *now)
{
    struct string_list lost = {0};
    if (!before || before->standing == STANDING_WAIVED)
        return lost;
    if (now->verdict == VERDICT_SKIP)
        *APPEND(arena, &lost) = "the case, which is now skipped";
    for (enum metric metric = 0;
         metric < METRIC_COUNT && verdict_is_on_growth(before->verdict) && verdict_is_on_growth(now->verdict);
         metric++) {
        const struct assessment *old = &before->metrics[metric];
        const char *why = now->metrics[metric].unavailable;
        /* A leak may end a case too soon for another metric to be read, and a watched program's kernel memory
         * is judged only when other programs keep still. */
        bool may_be_missing = now->limit || (result_is_of_a_program(now) && metric == METRIC_KERNEL_MEMORY);
        if (why && !now->metrics[metric].was_not_recorded && !may_be_missing &&
            !now->metrics[metric].is_ignored && !metric_info[metric].is_evidence_only &&
            (assessment_is(old, VERDICT_PASS) || assessment_is(old, VERDICT_LEAK)))
            *APPEND(arena, &lost) = arena_format(arena, "%s: %s", metric_info[metric].name, why);
    }
    return lost;
}

static bool is_as_before(enum change change)
{
    return change == CHANGE_SAME || change == CHANGE_BETTER || change == CHANGE_FIXED;
}

/* Of several processes with one name, or of a case's growth and its crash, the closest counts. */
static struct verdict_of_baseline
compare_with_entries(struct arena *arena, const struct device_baseline *device, const struct result *result)
{
    struct verdict_of_baseline found = {.difference = results_compare(arena, NULL, result)};
    FOR_EACH (const struct result, entry, device->entries) {
        if (!results_have_same_title(arena, entry, result))
            continue;
        struct difference difference = results_compare(arena, entry, result);
        bool is_like = verdict_is_failure(entry->verdict) == verdict_is_failure(result->verdict);
        bool has_like =
            found.before && verdict_is_failure(found.before->verdict) == verdict_is_failure(result->verdict);
        if (!found.before ||
            (is_like && (!has_like || change_is_worse(found.difference.change, difference.change))))
            found = (struct verdict_of_baseline){entry, difference, .is_no_worse = false};
    }
    /* An error may be a driver that is gone, or wrong data. */
    found.is_no_worse =
        is_as_before(found.difference.change) && result->verdict != VERDICT_ERROR && !result->intended;
    if (found.difference.reason)
        *APPEND(arena, &found.reasons) = found.difference.reason;
    return found;
}

static bool is_worse_only_on_the_heap(struct arena *arena, const struct result *before,
                                      const struct result *result)
{
    struct result with_its_heap = *before;
    with_its_heap.verdict = VERDICT_LEAK;
    with_its_heap.findings = result->findings;
    with_its_heap.metrics[METRIC_HEAP] = result->metrics[METRIC_HEAP];
    return result->verdict == VERDICT_LEAK &&
           is_as_before(results_compare(arena, &with_its_heap, result).change);
}

static bool leaks_in_every_cycle(struct findings sites)
{
    FOR_EACH (const struct finding, site, sites)
        if (site->blocks_per_cycle >= BLOCKS_OF_A_STEADY_SITE)
            return true;
    return false;
}

/* Why a case that differs from its entry is still no sign that anything got worse; or NULL. */
static const char *excuse_for(struct arena *arena, const struct device_baseline *device,
                              const struct result *result, const struct verdict_of_baseline *found)
{
    const struct result *before = found->before;
    bool is_same_driver = !driver_has_changed(&before->device, &result->device);
    struct findings sites = result_sites(arena, result);
    if (result->verdict == VERDICT_ERROR || result->verdict == VERDICT_SKIP || result->intended)
        return NULL;
    if (found->difference.change == CHANGE_UNKNOWN && !found->difference.has_other_sites &&
        growth_is_no_worse(before, result))
        return "nothing grows faster than was accepted";
    if (is_same_driver && result->did_not_repeat)
        return old_by_timing;
    if (is_same_driver && sites.count > 0 && device->intermittent_sites.count > 0 &&
        !leaks_in_every_cycle(sites) && is_worse_only_on_the_heap(arena, before, result) &&
        sites_are_among(sites, device->sites) &&
        sites_match(arena, device->intermittent_sites, 0, sites).change == SITES_AS_ACCEPTED)
        return "its site is accepted as one that comes and goes with timing";
    return NULL;
}

/* Nobody accepted what an unchanged driver showed once, so it excuses no new driver that shows it always. */
static bool is_no_longer_rare(const struct result *entry, const struct result *result)
{
    return entry && entry->did_not_repeat && !result->did_not_repeat && result->verdict != VERDICT_PASS &&
           driver_has_changed(&entry->device, &result->device);
}

static struct verdict_of_baseline compare_case(struct arena *arena, const struct baseline *baseline,
                                               const struct device_baseline *device,
                                               const struct result *result)
{
    struct verdict_of_baseline found = compare_with_entries(arena, device, result);
    const struct result *growth = baseline_entry(arena, device, result, false);
    found.lost = coverage_lost(arena, growth ? growth : found.before, result);
    if (found.is_no_worse && baseline->use != AS_MEASURED && is_no_longer_rare(found.before, result)) {
        *APPEND(arena, &found.reasons) =
            "on the earlier driver it came and went, and now it shows in every run";
        found.is_no_worse = false;
        found.difference.change = CHANGE_REGRESSED;
        return found;
    }
    if (found.is_no_worse || !found.before || baseline->use == AS_MEASURED)
        return found;
    const char *excuse = excuse_for(arena, device, result, &found);
    if (excuse) {
        *APPEND(arena, &found.reasons) = excuse;
        found.is_no_worse = true;
        found.difference.is_unsettled = false;
        if (change_is_regression(found.difference.change))
            found.difference.change = CHANGE_SAME;
    } else if (result->did_not_repeat) {
        *APPEND(arena, &found.reasons) = perhaps_old;
        found.difference.change = CHANGE_UNKNOWN;
        found.difference.is_unsettled = true;
    }
    return found;
}

/* The baseline's record of a sequence, in the form in which reports show the other side of a change. */
static const struct result *record_as_result(struct arena *arena, const char *name,
                                             const struct sequence_record *record, enum sequence_outcome now)
{
    if (!record || !(record_was_measured(record) || record->failure))
        return NULL;
    struct result *result = arena_alloc(arena, sizeof *result);
    *result = (struct result){name, .device = *record->device, .kind = RESULT_SEQUENCE};
    result_set_unmeasured(result, NOT_RECORDED);
    bool failed = record->failure && sequence_shows_problem(record->failure);
    if (failed && (now != SEQUENCE_GROWS || !record_was_measured(record))) {
        result->verdict = record->failure->outcome == SEQUENCE_HANGS ? VERDICT_TIMEOUT : VERDICT_CRASH;
    } else if (record->growth && sequence_shows_problem(record->growth)) {
        double rate = sequence_rate(record->growth);
        result->verdict = VERDICT_LEAK;
        result->metrics[METRIC_HEAP] = (struct assessment){
            .verdict = VERDICT_LEAK, .has_growth = rate > 0, .growth = {rate, rate, rate, 0}};
    }
    return result;
}

/* One reason for each row, since its sequences mostly say the same. */
static void add_reason(struct arena *arena, struct verdict_of_baseline *found, struct string_list *rows,
                       const char *sequence, const char *reason)
{
    enum {
        MOST_REASONS = 3
    };
    const char *row = arena_copy(arena, sequence, sequence_row_length(sequence));
    if (list_contains(*rows, row))
        return;
    *APPEND(arena, rows) = row;
    if (found->reasons.count < MOST_REASONS)
        *APPEND(arena, &found->reasons) = arena_format(arena, "%s: %s", path_last_part(sequence), reason);
}

/* Screening only proposes, so a change counts as far as the finding's written case bears it out. */
static struct sequence_change confirmed_change(struct arena *arena, const struct baseline *baseline,
                                               const struct device_baseline *device,
                                               const struct result *finding,
                                               const struct screened_sequence *sequence)
{
    bool is_spoken_for = case_speaks_for(finding, sequence);
    if (finding->verdict == VERDICT_PASS && is_spoken_for)
        return (struct sequence_change){CHANGE_SAME, true, NULL};
    struct sequence_change change = sequence_compare(arena, baseline, device, sequence);
    const struct sequence_record *record = sequence_index_find(device->sequences, sequence->name);
    bool is_own_case = sequence == finding->screened.items;
    if (change.is_expected && finding->verdict == VERDICT_LEAK && is_own_case && record && record->growth &&
        record->growth->is_unjudged)
        return (struct sequence_change){CHANGE_ADDED, false,
                                        "the baseline did not judge its growth, and it is a leak"};
    if (change.is_expected)
        return change;
    if (finding->verdict == VERDICT_SKIP && device->sequences.count == 0)
        return (struct sequence_change){CHANGE_ADDED, true, NULL};
    if (finding->did_not_repeat && is_spoken_for && device->before && baseline->use != AS_MEASURED)
        return driver_has_changed(device->before, device->now)
                   ? (struct sequence_change){CHANGE_UNKNOWN, false,
                                              arena_format(arena, "%s; %s", change.reason, perhaps_old)}
                   : (struct sequence_change){CHANGE_SAME, true, old_by_timing};
    if (finding->verdict == VERDICT_LEAK || finding->verdict == VERDICT_CRASH ||
        finding->verdict == VERDICT_TIMEOUT)
        return change;
    return (struct sequence_change){CHANGE_UNKNOWN, false,
                                    arena_format(arena, "%s; no case has confirmed that", change.reason)};
}

/* Which sequence names a finding differs from night to night, so each of its sequences is compared by itself.
 */
static struct verdict_of_baseline compare_sequences(struct arena *arena, const struct baseline *baseline,
                                                    const struct device_baseline *device,
                                                    const struct result *result)
{
    struct screened_sequences sequences = result_screened(arena, result);
    struct sequence_change *changes = arena_alloc(arena, sequences.count * sizeof *changes);
    size_t worst = 0;
    for (size_t i = 0; i < sequences.count; i++) {
        changes[i] = confirmed_change(arena, baseline, device, result, &sequences.items[i]);
        if (changes[i].is_expected != changes[worst].is_expected
                ? changes[worst].is_expected
                : change_is_worse(changes[i].change, changes[worst].change))
            worst = i;
    }
    const struct screened_sequence *sequence = &sequences.items[worst];
    struct verdict_of_baseline found = {
        record_as_result(arena, sequence->name, sequence_index_find(device->sequences, sequence->name),
                         sequence->outcome),
        {changes[worst].change, result->verdict == VERDICT_LEAK ? METRIC_HEAP : METRIC_COUNT,
         .is_unsettled = changes[worst].change == CHANGE_UNKNOWN && result->verdict != VERDICT_ERROR},
        changes[worst].is_expected && result->verdict != VERDICT_ERROR,
        .sequence = changes[worst].is_expected ? NULL : sequence->name};
    struct string_list rows = {0};
    for (size_t i = 0; i < sequences.count; i++) {
        size_t next = (worst + i) % sequences.count;
        if (changes[next].reason && changes[next].is_expected == changes[worst].is_expected)
            add_reason(arena, &found, &rows, sequences.items[next].name, changes[next].reason);
    }
    size_t other_rows = rows.count - found.reasons.count;
    if (other_rows > 0)
        *APPEND(arena, &found.reasons) =
            arena_format(arena, "and so on in %zu more row%s", other_rows, other_rows > 1 ? "s" : "");
    return found;
}

static bool have_same_calls(const struct result *a, const struct result *b)
{
    for (size_t i = 0; i < a->call_details.count && i < b->call_details.count; i++)
        if (!text_equal(a->call_details.items[i], b->call_details.items[i]))
            return false;
    return a->call_details.count == b->call_details.count;
}

/* The written case measures more closely than a screening, and more than the heap. */
static struct verdict_of_baseline compare_finding(struct arena *arena, const struct baseline *baseline,
                                                  const struct device_baseline *device,
                                                  const struct result *result)
{
    struct verdict_of_baseline by_sequences = compare_sequences(arena, baseline, device, result);
    const struct result *entry = baseline_entry(arena, device, result, false);
    if (!by_sequences.is_no_worse || !entry || entry->verdict != VERDICT_LEAK ||
        result->verdict != VERDICT_LEAK || !have_same_calls(entry, result))
        return by_sequences;
    struct verdict_of_baseline as_case = compare_case(arena, baseline, device, result);
    if (change_is_regression(as_case.difference.change) && !as_case.difference.has_other_sites)
        return as_case;
    by_sequences.before = entry;
    return by_sequences;
}

static struct verdict_of_baseline compare_screening(struct arena *arena, const struct baseline *baseline,
                                                    const struct device_baseline *device,
                                                    const struct result *result)
{
    struct verdict_of_baseline found = {.difference = {CHANGE_ADDED, .metric = METRIC_COUNT},
                                        .lost = sequences_lost(arena, baseline, device, result)};
    if (device->sequences.count > 0) {
        struct result *before = arena_alloc(arena, sizeof *before);
        *before = (struct result){SCREENING_CASE, .device = *device->before, .kind = RESULT_SCREENING};
        found.before = before;
        found.difference.change = found.lost.count > 0 ? CHANGE_REMOVED : CHANGE_SAME;
    }
    return found;
}

static const char *driver_in_words(struct arena *arena, const struct device *device, bool with_build)
{
    const char *build = device->build_id ? device->build_id : device->checksum;
    const char *version = device->driver_version ? device->driver_version : "an unknown version";
    return with_build && build ? arena_format(arena, "%s (build %.12s)", version, build) : version;
}

static const char *describe_driver_change(struct arena *arena, const struct device *before,
                                          const struct device *now)
{
    bool with_build = text_same(before->driver_version, now->driver_version);
    return driver_has_changed(before, now)
               ? arena_format(arena, "%s -> %s", driver_in_words(arena, before, with_build),
                              driver_in_words(arena, now, with_build))
               : NULL;
}

static bool is_expected(const struct baseline *baseline, struct result *result,
                        const struct verdict_of_baseline *found)
{
    bool has_own_entry = result->known.is_users && baseline->use != AS_MEASURED;
    /* The user's own entry accepts a regression. A built-in one merely says that others have it too. */
    if (change_is_regression(found->difference.change))
        return has_own_entry && result_is_expected_by_itself(result);
    if (has_own_entry && result->known.is_above_ceiling)
        return false;
    if (found->is_no_worse)
        return true;
    bool is_in_doubt =
        found->difference.change == CHANGE_UNKNOWN &&
        (baseline->use == AS_MEASURED || (found->difference.is_unsettled && !result->known.entry));
    if (is_in_doubt && result_is_expected_by_itself(result))
        result->baseline.is_unsettled = true;
    return !is_in_doubt && result_is_expected_by_itself(result);
}

struct result_pair baseline_apply(struct arena *arena, const struct baseline *baseline, struct result *result)
{
    const struct device_baseline *device = baseline_of_device(baseline, &result->device);
    if (!device || result_is_of_listing(result))
        return (struct result_pair){0};
    struct verdict_of_baseline found =
        (result->kind == RESULT_SCREENING ? compare_screening
         : result_has_sequences(result)   ? compare_finding
                                          : compare_case)(arena, baseline, device, result);
    const char *was = result_in_brief(arena, found.before, found.difference.metric);
    const struct device *before = found.before ? &found.before->device : device->before;
    if (found.before && before->driver_version)
        was = arena_format(arena, "%s on %s", was, before->driver_version);
    result->baseline =
        (struct baseline_match){found.difference.change,
                                was,
                                before ? describe_driver_change(arena, before, &result->device) : NULL,
                                found.sequence,
                                found.reasons,
                                found.difference.is_unsettled,
                                .lost = found.lost};
    bool is_expected_apart_from_losses = is_expected(baseline, result, &found);
    result->baseline.has_only_lost = is_expected_apart_from_losses && found.lost.count > 0;
    result->expected = is_expected_apart_from_losses && found.lost.count == 0;
    return (struct result_pair){found.sequence ? found.sequence : result_title(arena, result), device,
                                found.before, result, found.difference};
}

/* A finding of explore may only have changed its name. */
static void add_absent(struct arena *arena, const struct device_baseline *device, const struct run *run,
                       struct result_pairs *pairs)
{
    struct sequence_index now = sequence_index_of_run(arena, run, device->now);
    FOR_EACH (const struct result, entry, device->entries) {
        bool is_there = entry->standing != STANDING_MEASURED;
        FOR_EACH (const struct result, result, run->results)
            is_there = is_there || (device->now && devices_are_same(device->now, &result->device) &&
                                    results_have_same_title(arena, entry, result));
        const struct sequence_record *record = sequence_index_find(now, entry->case_name);
        const struct result *after = record_as_result(arena, entry->case_name, record, SEQUENCE_GROWS);
        if (is_there || (after && (after->verdict != VERDICT_PASS || entry->verdict == VERDICT_PASS)))
            continue;
        *APPEND(arena, pairs) = (struct result_pair){
            result_title(arena, entry), device, entry, after,
            .difference = {after ? CHANGE_FIXED : CHANGE_REMOVED,
                           .metric = entry->verdict == VERDICT_LEAK && after ? METRIC_HEAP : METRIC_COUNT}};
    }
}

static int by_device_and_title(const void *left, const void *right)
{
    const struct result_pair *a = left;
    const struct result_pair *b = right;
    return a->device != b->device ? (a->device > b->device) - (a->device < b->device)
                                  : strcmp(a->title, b->title);
}

bool baseline_apply_to_run(struct arena *arena, struct baseline *baseline, struct run *run,
                           struct result_pairs *pairs, struct error *error)
{
    if (!baseline_pair_devices(arena, baseline, devices_of_run(arena, run), error))
        return false;
    struct results gone = baseline_gone_devices(arena, baseline, run->device_selectors);
    struct results results = {0};
    FOR_EACH (const struct result, result, run->results)
        *APPEND(arena, &results) = *result;
    FOR_EACH (const struct result, absence, gone) {
        bool is_noted = named_text_find(run->plan, "only") != NULL;
        FOR_EACH (const struct result, result, run->results)
            is_noted = is_noted || devices_are_same(&result->device, &absence->device);
        if (!is_noted)
            *APPEND(arena, &results) = *absence;
    }
    run->results = results;

    *pairs = (struct result_pairs){0};
    FOR_EACH (struct result, result, run->results) {
        struct result_pair pair = baseline_apply(arena, baseline, result);
        if (pair.after)
            *APPEND(arena, pairs) = pair;
    }
    FOR_EACH (const struct device_baseline, device, baseline->devices)
        add_absent(arena, device, run, pairs);
    if (pairs->count > 0)
        qsort(pairs->items, pairs->count, sizeof *pairs->items, by_device_and_title);
    return true;
}
