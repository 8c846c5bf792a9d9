#include "expect/sequence_comparison.h"

#include <math.h>
#include <string.h>

#include "expect/site.h"
#include "judge/thresholds.h"
#include "support/text.h"

/* A screening is short, so it needs the allowance for larger blocks that a case can do without. */
bool sequence_is_faster(const struct screened_sequence *sequence, const struct screened_sequence *than)
{
    double slack = SLACK_OF_A_BLOCK;
    FOR_EACH (const struct finding, site, than->sites)
        slack +=
            site->per_cycle > 0 && site->blocks_per_cycle < BLOCKS_OF_A_STEADY_SITE ? site->per_cycle : 0;
    return sequence_rate(sequence) > FACTOR_BETWEEN_RUNS * sequence_rate(than) + slack;
}

static struct sequence_change as_expected(enum change change, const char *reason)
{
    return (struct sequence_change){change, true, reason};
}

/* `changed` gets the sites that the accepted growth does not account for. */
static struct sequence_change compare_growth(struct arena *arena, const struct screened_sequence *accepted,
                                             const struct screened_sequence *now, struct findings *changed)
{
    if (accepted->sites.count == 0 || now->sites.count == 0)
        return as_expected(CHANGE_SAME,
                           now->sites.count > 0
                               ? "the baseline has no sites for it, so those of this run are learned"
                               : NULL);
    struct site_match match = sites_match(arena, accepted->sites, 0, now->sites);
    *changed = match.changed;
    if (match.change == SITES_NEW || match.change == SITES_FASTER)
        return (struct sequence_change){CHANGE_WORSE, false, match.reason};
    if (sequence_is_faster(now, accepted) && !sequence_is_intermittent(accepted)) {
        *changed = now->sites;
        return (struct sequence_change){
            CHANGE_WORSE, false,
            arena_format(arena, "it loses %s a cycle, where %s was accepted, most of it in %s",
                         format_bytes(sequence_rate(now)).text, format_bytes(sequence_rate(accepted)).text,
                         site_describe(arena, now->sites.items))};
    }
    if (match.change == SITES_UNSURE)
        return (struct sequence_change){CHANGE_UNKNOWN, false, match.reason};
    return as_expected(sequence_is_faster(accepted, now) ? CHANGE_BETTER : CHANGE_SAME, NULL);
}

static const char *describe_problem(struct arena *arena, const struct screened_sequence *now)
{
    const char *site =
        now->sites.count > 0 ? site_describe(arena, now->sites.items) : "a place that was not stored";
    if (now->outcome != SEQUENCE_GROWS)
        return arena_format(arena, "%s in %s", now->outcome == SEQUENCE_CRASHES ? "crashes" : "hangs", site);
    return now->sites.count > 0
               ? arena_format(arena, "loses %s a cycle%s in %s", format_bytes(sequence_rate(now)).text,
                              now->sites.count > 1 ? ", most of it" : "", site)
               : "grows";
}

static struct sequence_change compare_with_record(struct arena *arena, const struct sequence_record *record,
                                                  const struct screened_sequence *now,
                                                  struct findings *changed)
{
    bool grew = record && record->growth && sequence_shows_problem(record->growth);
    *changed = now->sites;
    if (now->outcome == SEQUENCE_GROWS && grew)
        return compare_growth(arena, record->growth, now, changed);
    if (now->outcome != SEQUENCE_GROWS && record && record->failure &&
        sequence_shows_problem(record->failure))
        return as_expected(CHANGE_SAME, NULL);
    const char *problem = describe_problem(arena, now);
    if (!record_was_measured(record))
        return (struct sequence_change){
            CHANGE_ADDED, false, arena_format(arena, "it is measured for the first time, and %s", problem)};
    return (struct sequence_change){
        grew ? CHANGE_WORSE : CHANGE_REGRESSED, false,
        arena_format(arena, "it %s, and now %s", grew ? "leaked" : "was flat", problem)};
}

/* A baseline that never meant to try it says nothing about it. */
static bool was_out_of_reach(const struct device_baseline *device, const char *name)
{
    const struct sequence_record *record = sequence_index_find(device->sequences, name);
    return record ? !record->uncovered || record->uncovered->outcome != SEQUENCE_UNSUPPORTED
                  : sequence_index_row(device->sequences, name).count > 0;
}

/* A call that corrupts the driver's memory crashes in one variation and leaks in another, and not always in
 * the same. */
static bool row_has_failed(const struct device_baseline *device, const char *name)
{
    FOR_EACH (const struct sequence_record, record, sequence_index_row(device->sequences, name))
        if (record->failure)
            return true;
    return false;
}

/* A driver that makes one allocation more has its leak at the next number. */
static bool may_have_moved(struct arena *arena, const struct device_baseline *device,
                           const struct screened_sequence *now)
{
    FOR_EACH (const struct sequence_record, record, sequence_index_row(device->sequences, now->name))
        if (record->growth && record->growth->sites.count > 0 && sequence_shows_problem(record->growth) &&
            compare_growth(arena, record->growth, now, &(struct findings){0}).is_expected)
            return true;
    return false;
}

static struct findings largest_of(struct findings sites)
{
    struct finding *largest = sites.items;
    FOR_EACH (struct finding, site, sites)
        largest = site->per_cycle > largest->per_cycle ? site : largest;
    return (struct findings){largest, 1};
}

/* A race that loses a context loses all that it holds, which differs from one sequence to the next. */
bool sites_are_of_a_known_race(const struct device_baseline *device, struct findings sites)
{
    return sites.count > 0 && sites_are_among(largest_of(sites), device->intermittent_sites);
}

/* With a cancellation, a busy machine can make the same thread lose a race in every try. */
static bool has_cancellation(const char *name)
{
    return strstr(name, "-cancelled");
}

/* Without a command, the driver's threads have no race to lose in every try. */
static bool is_about_a_command(const char *name)
{
    return text_starts_with(name, EXPLORE_FAMILY "clEnqueue") ||
           text_starts_with(name, EXPLORE_FAMILY "clCommand");
}

struct sequence_change sequence_compare(struct arena *arena, const struct baseline *baseline,
                                        const struct device_baseline *device,
                                        const struct screened_sequence *now)
{
    const struct sequence_record *record = sequence_index_find(device->sequences, now->name);
    struct findings changed;
    struct sequence_change change = compare_with_record(arena, record, now, &changed);
    if (!device->before)
        return change;
    bool is_same_driver = !driver_has_changed(record ? record->device : device->before, device->now);
    const struct screened_sequence *earlier = !record                          ? NULL
                                              : now->outcome == SEQUENCE_GROWS ? record->growth
                                                                               : record->failure;
    /* Nobody accepted what an unchanged driver showed now and then, so it excuses no new one that shows it
     * always. */
    if (change.is_expected && earlier && earlier->is_unaccepted && !is_same_driver &&
        !sequence_is_intermittent(now))
        return (struct sequence_change){
            now->tries > 1 ? CHANGE_REGRESSED : CHANGE_UNKNOWN, false,
            arena_format(arena, "on the earlier driver it came and went, and now it always %s",
                         describe_problem(arena, now))};
    if (change.is_expected)
        return change;

    if (!is_same_driver && sequence_runs_out_of_memory(now->name) && may_have_moved(arena, device, now))
        return (struct sequence_change){
            CHANGE_UNKNOWN, false,
            arena_format(arena,
                         "%s; that may be the leak that is accepted for another allocation of the call",
                         change.reason)};
    bool has_sites = changed.count > 0;
    if (change.change == CHANGE_ADDED && has_sites && sites_are_among(changed, device->sites))
        return as_expected(CHANGE_ADDED,
                           "it is measured for the first time, and its sites are accepted in others");
    if (baseline->use == AS_MEASURED)
        return change;
    if (change.change == CHANGE_ADDED && is_same_driver && was_out_of_reach(device, now->name))
        return as_expected(CHANGE_ADDED,
                           arena_format(arena, "%s; the driver has not changed", change.reason));
    bool is_by_timing =
        is_same_driver
            ? sites_are_of_a_known_race(device, changed) &&
                  (sequence_is_intermittent(now) || has_cancellation(now->name) ||
                   (is_about_a_command(now->name) && sites_are_among(largest_of(changed), device->sites)))
            : has_sites && sequence_is_intermittent(now) &&
                  sites_match(arena, device->intermittent_sites, 0, changed).change == SITES_AS_ACCEPTED &&
                  sites_are_among(changed, device->intermittent_sites);
    if (is_by_timing)
        return as_expected(CHANGE_SAME, "its site is accepted as one that comes and goes with timing");
    if (is_same_driver &&
        ((record && record->failure) ||
         (has_sites && sites_are_among(changed, device->sites) && row_has_failed(device, now->name))))
        return as_expected(CHANGE_SAME,
                           "its call has crashed or hung on this driver before, so what it does varies");
    if (is_same_driver && sequence_is_intermittent(now))
        return as_expected(
            CHANGE_SAME,
            arena_format(arena, "%s, but that differs from try to try, and the driver has not changed",
                         change.reason));
    return change;
}

static bool record_is_owed(const struct sequence_record *record)
{
    return record_was_measured(record) && record->standing != STANDING_WAIVED;
}

bool sequence_is_owed(const struct device_baseline *device, const char *name)
{
    return device && record_is_owed(sequence_index_find(device->sequences, name));
}

bool uncovered_is_loss(const struct baseline *baseline, const struct screened_sequence *uncovered)
{
    /* A release may word a wrong call differently, so that a driver no longer refuses it. */
    return uncovered->outcome != SEQUENCE_NOT_REFUSED ||
           text_same(baseline->run.clleak_version, CLLEAK_VERSION);
}

struct loss {
    const char *reason;
    struct string_list names;
};

struct losses {
    struct loss *items;
    size_t count;
};

static void add_loss(struct arena *arena, struct losses *losses, const char *reason, const char *name)
{
    struct loss *loss = NULL;
    FOR_EACH (struct loss, other, *losses)
        loss = text_same(other->reason, reason) ? other : loss;
    if (!loss) {
        loss = APPEND(arena, losses);
        *loss = (struct loss){.reason = reason};
    }
    *APPEND(arena, &loss->names) = name;
}

struct string_list sequences_lost(struct arena *arena, const struct baseline *baseline,
                                  const struct device_baseline *device, const struct result *screening)
{
    struct losses losses = {0};
    bool did_not_run = screening->verdict != VERDICT_PASS && screening->coverage.count == 0;
    FOR_EACH (const struct sequence_record, record, device->sequences)
        if (did_not_run && record_is_owed(record))
            add_loss(arena, &losses, screening->reason, record->name);
    FOR_EACH (const struct screened_sequence, sequence, screening->screened) {
        if (!sequence_is_uncovered(sequence) || !uncovered_is_loss(baseline, sequence))
            continue;
        bool is_owed = sequence_is_owed(device, sequence->name);
        struct sequence_index row = sequence_index_row(device->sequences, sequence->name);
        FOR_EACH (const struct sequence_record, record, row)
            is_owed =
                is_owed || (!sequence->name[sequence_row_length(sequence->name)] && record_is_owed(record));
        if (is_owed)
            add_loss(arena, &losses, sequence->reason, sequence->name);
    }
    struct string_list lines = {0};
    FOR_EACH (const struct loss, loss, losses)
        *APPEND(arena, &lines) = arena_format(arena, "%s: %s", text_name_a_few(arena, loss->names),
                                              loss->reason ? loss->reason : "no reason was stored");
    return lines;
}
