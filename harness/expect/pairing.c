#include "expect/pairing.h"

#include <stdlib.h>
#include <string.h>

#include "support/text.h"

static bool was_measured(const struct result *result)
{
    return !text_equal(result->case_name, LISTING_CASE);
}

struct devices devices_of_run(struct arena *arena, const struct run *run)
{
    struct devices devices = {0};
    FOR_EACH (const struct result, result, run->results) {
        size_t later = devices.count;
        while (later > 0 && !devices_are_same(devices.items[later - 1], &result->device))
            later--;
        if (later == 0 && was_measured(result))
            *APPEND(arena, &devices) = &result->device;
    }
    return devices;
}

static bool agree(const char *a, const char *b)
{
    return a && b && text_equal(a, b);
}

static bool share_driver_name(const char *id, const char *other_id)
{
    return id && other_id && strncmp(id, other_id, strcspn(id, ".") + 1) == 0;
}

enum {
    HIGHEST_LIKENESS = 32
};

/* 0 if they cannot be the same. A CPU never stands in for a GPU, nor a device that ran nothing for one that
 * did. */
static int likeness(const struct device *a, const struct device *b, bool are_alone)
{
    bool same_platform = agree(a->platform, b->platform);
    if ((a->type && b->type && !text_equal(a->type, b->type)) || a->no_execute != b->no_execute ||
        !(same_platform || share_driver_name(a->id, b->id) || are_alone))
        return 0;
    return 1 + 16 * same_platform + 8 * agree(a->machine, b->machine) +
           4 * agree(a->pci_address, b->pci_address) + 2 * agree(a->name, b->name) + agree(a->id, b->id);
}

struct device_pairs devices_pair(struct arena *arena, struct devices before, struct devices after)
{
    struct device_pairs pairs = {0};
    for (size_t i = 0; i < after.count; i++)
        *APPEND(arena, &pairs) = (struct device_pair){NULL, after.items[i]};
    bool *is_taken = arena_alloc(arena, before.count + 1);
    bool are_alone = before.count == 1 && after.count == 1;
    for (int wanted = HIGHEST_LIKENESS; wanted > 0; wanted--) {
        FOR_EACH (struct device_pair, pair, pairs) {
            for (size_t j = 0; j < before.count && !pair->before; j++) {
                if (!is_taken[j] && likeness(before.items[j], pair->after, are_alone) == wanted) {
                    pair->before = before.items[j];
                    is_taken[j] = true;
                }
            }
        }
    }
    for (size_t j = 0; j < before.count; j++)
        if (!is_taken[j])
            *APPEND(arena, &pairs) = (struct device_pair){before.items[j], NULL};
    return pairs;
}

static bool has_device(struct devices devices, bool no_execute)
{
    for (size_t i = 0; i < devices.count; i++)
        if (devices.items[i]->no_execute == no_execute)
            return true;
    return false;
}

bool devices_check_comparable(struct devices before, struct devices after, struct error *error)
{
    for (size_t i = 0; i < after.count; i++)
        if (has_device(before, after.items[i]->no_execute))
            return true;
    return before.count == 0 || after.count == 0 ||
           BAD_INPUT(error,
                     "these results were made %s --no-execute, so they are no baseline for a run %s it",
                     before.items[0]->no_execute ? "with" : "without",
                     before.items[0]->no_execute ? "without" : "with");
}

bool driver_has_changed(const struct device *before, const struct device *after)
{
    /* Stored results may have a shorter checksum of another kind. */
    bool checksums_compare =
        before->checksum && after->checksum && strlen(before->checksum) == strlen(after->checksum);
    return !text_same(before->platform, after->platform) ||
           !text_same(before->driver_version, after->driver_version) ||
           !text_same(before->build_id, after->build_id) ||
           (checksums_compare && !text_equal(before->checksum, after->checksum));
}

static void add_side(struct arena *arena, struct comparison *comparison, const struct run *run,
                     bool is_before)
{
    for (const struct result *result = run->results.items; result != run->results.items + run->results.count;
         result++) {
        for (size_t i = 0; i < comparison->devices.count && was_measured(result); i++) {
            struct device_pair devices = comparison->devices.items[i];
            const struct device *device = is_before ? devices.before : devices.after;
            if (device && devices_are_same(device, &result->device))
                *APPEND(arena, &comparison->results) = (struct result_pair){result_title(arena, result),
                                                                            i,
                                                                            is_before ? result : NULL,
                                                                            is_before ? NULL : result,
                                                                            {0}};
        }
    }
}

static int by_device_and_title(const void *left, const void *right)
{
    const struct result_pair *a = left;
    const struct result_pair *b = right;
    if (a->devices != b->devices)
        return a->devices < b->devices ? -1 : 1;
    int order = strcmp(a->title, b->title);
    return order != 0 ? order : !a->before - !b->before;
}

const struct result *run_find_cover(const struct run *run, const struct device *device, const char *sequence)
{
    FOR_EACH (const struct result, result, run->results)
        if (device && result_covers(result, sequence) && devices_are_same(&result->device, device))
            return result;
    return NULL;
}

struct comparison runs_compare(struct arena *arena, const struct run *before, const struct run *after)
{
    struct comparison comparison = {
        devices_pair(arena, devices_of_run(arena, before), devices_of_run(arena, after)), {0}};
    add_side(arena, &comparison, before, true);
    add_side(arena, &comparison, after, false);
    struct result_pair *pairs = comparison.results.items;
    size_t halves = comparison.results.count;
    if (halves > 0)
        qsort(pairs, halves, sizeof *pairs, by_device_and_title);
    comparison.results.count = 0;
    for (size_t i = 0; i < halves; i++) {
        struct result_pair pair = pairs[i];
        if (pair.before && i + 1 < halves && pairs[i + 1].after && pairs[i + 1].devices == pair.devices &&
            text_equal(pairs[i + 1].title, pair.title))
            pair.after = pairs[++i].after;
        struct device_pair devices = comparison.devices.items[pair.devices];
        pair.before = pair.before ? pair.before : run_find_cover(before, devices.before, pair.title);
        pair.after = pair.after ? pair.after : run_find_cover(after, devices.after, pair.title);
        pair.difference = outcomes_compare(result_outcome(pair.before), result_outcome(pair.after));
        pairs[comparison.results.count++] = pair;
    }
    return comparison;
}
