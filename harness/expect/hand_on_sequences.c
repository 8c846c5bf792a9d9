#include "expect/hand_on.h"

#include <math.h>

#include "expect/sequence_comparison.h"
#include "expect/site.h"
#include "support/text.h"

/* Either may be NULL. Returns NULL if nothing is left to remember. */
static const struct screened_sequence *hand_on_problem(struct arena *arena,
                                                       const struct screened_sequence *before,
                                                       const struct screened_sequence *now,
                                                       bool is_same_driver)
{
    bool is_shown = now && sequence_shows_problem(now);
    if (!is_shown && !before)
        return now;
    struct screened_sequence *kept = arena_alloc(arena, sizeof *kept);
    if (is_shown && (!before || !sequence_shows_problem(before) || before->sites.count == 0)) {
        *kept = *now;
        kept->is_unaccepted = is_same_driver && sequence_is_intermittent(now);
        return kept;
    }
    *kept = *before;
    kept->is_unjudged = before->is_unjudged && (!is_shown || now->is_unjudged);
    kept->is_unaccepted =
        before->is_unaccepted && (!is_shown || is_same_driver || sequence_is_intermittent(now));
    bool is_intermittent = sequence_is_intermittent(before) || (is_shown && sequence_is_intermittent(now));
    struct night_of_leak night = {!is_shown && !(now && !sequence_shows_problem(before)),
                                  .is_same_driver = is_same_driver};
    if (is_shown && now->outcome == SEQUENCE_GROWS) {
        struct site_match match = sites_match(arena, before->sites, 0, now->sites);
        night.is_lower =
            match.change == SITES_AS_ACCEPTED && (match.some_are_absent || sequence_is_faster(before, now));
        night.share = sequence_rate(now) / fmax(sequence_rate(before), 1);
        kept->sites = sites_hand_on(arena, before->sites, now->sites,
                                    is_intermittent || !sequence_is_faster(now, before));
    } else if (is_shown) {
        kept->sites = now->sites;
    } else if (now && !sequence_shows_problem(before)) {
        kept->sites = sites_hand_on(arena, before->sites, now->sites, false);
    }
    if (agrees_to_lower(&kept->lower_nights, &is_intermittent, night))
        return now;
    kept->rate_varies = kept->rate_varies || (is_intermittent && !sequence_is_intermittent(kept));
    return kept;
}

static void add_record(struct arena *arena, struct result *entry, const char *name,
                       struct sequence_record record)
{
    if (record.is_flat)
        *APPEND(arena, &entry->sequences) = name;
    const struct screened_sequence *parts[] = {record.growth, record.failure, record.uncovered};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i]) {
            *APPEND(arena, &entry->screened) = *parts[i];
            entry->screened.items[entry->screened.count - 1].name = name;
        }
    }
}

/* `entries` has one for each standing. Either record may be NULL. */
static void hand_on_sequence(const struct handing *handing, struct result *entries, const char *name,
                             const struct sequence_record *before, const struct sequence_record *now,
                             enum standing of_absent)
{
    struct arena *arena = handing->arena;
    bool is_remembered = record_was_measured(before) || (before && before->failure);
    if (before && (!now || (now->uncovered && is_remembered))) {
        enum standing standing = before->standing == STANDING_WAIVED                    ? STANDING_WAIVED
                                 : !now                                                 ? of_absent
                                 : uncovered_is_loss(handing->baseline, now->uncovered) ? STANDING_LOST
                                                                                        : STANDING_WAIVED;
        if (standing != STANDING_LOST && before->standing == STANDING_MEASURED && record_was_measured(before))
            *APPEND(arena, handing->left_out) = name;
        entries[standing].device = device_to_keep(handing, before->device);
        add_record(arena, &entries[standing], name, *before);
        return;
    }
    if (!now)
        return;
    struct sequence_record record = *now;
    if (before && is_remembered) {
        bool is_same_driver = !driver_has_changed(before->device, now->device);
        /* A crash says nothing about what the sequence leaks. */
        record.is_flat = record_was_measured(now) ? now->is_flat : before->is_flat;
        record.growth = record_was_measured(now)
                            ? hand_on_problem(arena, before->growth, now->growth, is_same_driver)
                            : before->growth;
        record.failure = hand_on_problem(arena, before->failure, now->failure, is_same_driver);
    }
    bool is_in_flat_row = !text_equal(now->name, name) && !record.growth && !record.failure;
    if (!is_in_flat_row)
        add_record(arena, &entries[STANDING_MEASURED], name, record);
}

void hand_on_sequences(const struct handing *handing, enum standing of_absent)
{
    struct arena *arena = handing->arena;
    const struct device_baseline *device = handing->device;
    struct sequence_index now = sequence_index_of_run(arena, handing->run, device->now);
    FOR_EACH (const struct result, result, handing->run->results)
        if (result->kind == RESULT_SCREENING && now.count == 0 && result->baseline.lost.count > 0 &&
            baseline_of_device(handing->baseline, &result->device) == device)
            of_absent = STANDING_LOST;
    struct result entries[STANDING_COUNT];
    for (enum standing standing = 0; standing < STANDING_COUNT; standing++) {
        entries[standing] = (struct result){
            SCREENING_CASE, .device = device_to_keep(handing, device->now ? device->now : device->before),
            .kind = RESULT_SCREENING, .standing = standing};
        result_set_unmeasured(&entries[standing], NOT_RECORDED);
    }
    FOR_EACH (const struct sequence_record, record, now)
        hand_on_sequence(handing, entries, record->name, sequence_index_find(device->sequences, record->name),
                         record, of_absent);
    FOR_EACH (const struct sequence_record, before, device->sequences) {
        const struct sequence_record *record = sequence_index_find(now, before->name);
        bool is_split_row = !before->name[sequence_row_length(before->name)] &&
                            sequence_index_row(now, before->name).count > 0;
        if (!is_split_row && !(record && text_equal(record->name, before->name)))
            hand_on_sequence(handing, entries, before->name, before, record, of_absent);
    }
    for (enum standing standing = 0; standing < STANDING_COUNT; standing++)
        if (entries[standing].sequences.count + entries[standing].screened.count > 0)
            *APPEND(arena, &handing->run->accepted) = entries[standing];
}
