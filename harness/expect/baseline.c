/* Reads what a run has accepted, device by device. */
#include "expect/baseline.h"

#include "expect/site.h"
#include "store/folder.h"
#include "support/files.h"

static struct device_baseline *device_for(struct arena *arena, struct baseline *baseline,
                                          const struct device *device)
{
    FOR_EACH (struct device_baseline, known, baseline->devices)
        if (devices_are_same(known->before, device))
            return known;
    struct device_baseline *added = APPEND(arena, &baseline->devices);
    *added = (struct device_baseline){.before = device};
    return added;
}

const struct result *baseline_entry(struct arena *arena, const struct device_baseline *device,
                                    const struct result *result, bool of_failure)
{
    FOR_EACH (const struct result, entry, device->entries)
        if (verdict_is_failure(entry->verdict) == of_failure && results_have_same_title(arena, entry, result))
            return entry;
    return NULL;
}

/* One rate for both the entry and the run's own result, as releases before the entries stored it. */
static void take_accepted_rates(struct result *entry, enum baseline_use use)
{
    for (enum metric metric = 0; metric < METRIC_COUNT && use == AS_HANDED_ON; metric++)
        if (entry->baseline.accepted[metric].high > 0)
            entry->metrics[metric].growth = entry->baseline.accepted[metric];
}

/* Accepting a night also accepts rises that were too small to be red. */
static void raise_to_own_rates(struct arena *arena, struct device_baseline *device, const struct result *own)
{
    FOR_EACH (struct result, entry, device->entries) {
        if (entry->verdict != VERDICT_LEAK || !results_have_same_title(arena, entry, own))
            continue;
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            if (assessment_is(&own->metrics[metric], VERDICT_LEAK) &&
                own->metrics[metric].growth.per_cycle > entry->metrics[metric].growth.per_cycle)
                entry->metrics[metric] = own->metrics[metric];
        entry->findings = result_sites(arena, entry);
        sites_add(arena, &entry->findings, result_sites(arena, own));
    }
}

static void add_entry(struct arena *arena, struct baseline *baseline, const struct result *result,
                      enum precedence precedence)
{
    if (result_is_of_listing(result))
        return;
    struct device_baseline *device = device_for(arena, baseline, &result->device);
    struct result entry = *result;
    if (entry.standing == STANDING_LOST && baseline->use == AS_ACCEPTED_ANEW)
        entry.standing = STANDING_WAIVED;
    sequence_index_add(arena, &device->sequences, result, entry.standing, precedence);
    if (result->kind == RESULT_SCREENING || result->verdict == VERDICT_SKIP)
        return;
    if (precedence == PRECEDENCE_OF_RESULTS && baseline->use == AS_ACCEPTED_ANEW &&
        !result_is_of_a_program(result))
        raise_to_own_rates(arena, device, result);
    /* Several processes may have one name. */
    const struct result *earlier = baseline_entry(arena, device, result, verdict_is_failure(result->verdict));
    if (earlier && !(result_is_of_a_program(result) && precedence == PRECEDENCE_OF_RESULTS))
        return;
    take_accepted_rates(&entry, baseline->use);
    *APPEND(arena, &device->entries) = entry;
}

static void add_sites(struct arena *arena, struct device_baseline *device, struct findings sites,
                      bool are_intermittent, bool were_shown)
{
    FOR_EACH (const struct finding, site, sites) {
        struct finding copy = *site;
        copy.is_intermittent = site->is_intermittent || are_intermittent;
        if (were_shown)
            sites_add(arena, &device->sites, (struct findings){&copy, 1});
        if (copy.is_intermittent)
            sites_add(arena, &device->intermittent_sites, (struct findings){&copy, 1});
    }
}

static void gather_sites(struct arena *arena, struct device_baseline *device)
{
    FOR_EACH (const struct result, entry, device->entries)
        if (!entry->intended)
            add_sites(arena, device, result_sites(arena, entry), entry->is_intermittent, true);
    FOR_EACH (const struct sequence_record, record, device->sequences) {
        const struct screened_sequence *both[] = {record->growth, record->failure};
        for (size_t i = 0; i < COUNT_OF(both); i++)
            if (both[i])
                add_sites(arena, device, both[i]->sites, sequence_is_intermittent(both[i]),
                          sequence_shows_problem(both[i]) && !both[i]->is_unjudged);
    }
}

struct baseline baseline_of_run(struct arena *arena, const struct run *run, enum baseline_use use)
{
    struct baseline baseline = {*run, use, .devices = {0}};
    struct results accepted = use == AS_MEASURED ? (struct results){0} : run->accepted;
    /* The run's own devices come first, since an entry keeps the build that it was measured on. */
    FOR_EACH (const struct result, result, run->results)
        if (!result_is_of_listing(result))
            device_for(arena, &baseline, &result->device);
    FOR_EACH (const struct result, entry, accepted)
        if (entry->standing == STANDING_MEASURED || entry->standing == STANDING_LOST)
            add_entry(arena, &baseline, entry, PRECEDENCE_OF_ENTRIES);
    FOR_EACH (const struct result, result, run->results)
        add_entry(arena, &baseline, result, PRECEDENCE_OF_RESULTS);
    FOR_EACH (const struct result, entry, accepted)
        if (entry->standing == STANDING_LEFT_OUT || entry->standing == STANDING_WAIVED)
            add_entry(arena, &baseline, entry, PRECEDENCE_OF_LEFT_OUT);
    FOR_EACH (struct device_baseline, device, baseline.devices) {
        sequence_index_finish(&device->sequences);
        gather_sites(arena, device);
    }
    return baseline;
}

bool baseline_load(struct arena *arena, const char *path, enum baseline_use use, struct baseline *baseline,
                   struct error *error)
{
    struct run run;
    if (!results_load(arena, path, &run, error))
        return false;
    bool has_mark = path_exists(path_join(arena, results_folder(arena, path), "accepted"));
    *baseline = baseline_of_run(arena, &run, use == AS_HANDED_ON && has_mark ? AS_ACCEPTED_ANEW : use);
    return true;
}

bool baseline_pair_devices(struct arena *arena, struct baseline *baseline, struct devices here,
                           struct error *error)
{
    struct devices before = {0};
    FOR_EACH (const struct device_baseline, device, baseline->devices)
        *APPEND(arena, &before) = device->before;
    if (!devices_check_comparable(before, here, error))
        return false;
    struct device_pairs pairs = devices_pair(arena, before, here);
    struct baseline paired = {baseline->run, baseline->use, .devices = {0}};
    FOR_EACH (const struct device_pair, pair, pairs) {
        struct device_baseline *device = APPEND(arena, &paired.devices);
        *device = pair->before ? *device_for(arena, baseline, pair->before) : (struct device_baseline){0};
        device->now = pair->after;
    }
    *baseline = paired;
    return true;
}

const struct device_baseline *baseline_of_device(const struct baseline *baseline, const struct device *device)
{
    FOR_EACH (const struct device_baseline, paired, baseline->devices)
        if (paired->now && devices_are_same(paired->now, device))
            return paired;
    return NULL;
}

static bool is_waived(const struct device_baseline *device)
{
    size_t waived = 0;
    FOR_EACH (const struct result, entry, device->entries)
        waived += entry->standing == STANDING_WAIVED;
    FOR_EACH (const struct sequence_record, record, device->sequences)
        waived += record->standing == STANDING_WAIVED;
    return waived > 0 && waived == device->entries.count + device->sequences.count;
}

struct results baseline_gone_devices(struct arena *arena, const struct baseline *baseline,
                                     struct string_list selectors)
{
    bool is_of_many_machines = false;
    FOR_EACH (const struct device_baseline, device, baseline->devices)
        is_of_many_machines = is_of_many_machines || (device->now && device->now->machine);
    struct results errors = {0};
    FOR_EACH (const struct device_baseline, device, baseline->devices) {
        const struct device *gone = device->before;
        /* A merged baseline also has the devices of other machines. */
        if (device->now || (gone->machine && !is_of_many_machines) || is_waived(device) ||
            !selectors_may_have_matched(selectors, gone))
            continue;
        struct result *error = APPEND(arena, &errors);
        *error = (struct result){
            LISTING_CASE,
            .device = {gone->id, gone->name, gone->type, .driver_version = gone->driver_version,
                       .platform = gone->platform},
            .verdict = VERDICT_ERROR, .reason = "the baseline has this device, and it has gone"};
        result_set_unmeasured(error, "the driver gave no device");
    }
    return errors;
}
