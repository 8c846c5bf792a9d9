#include "expect/pairing.h"

#include <stdlib.h>
#include <string.h>

#include "support/text.h"

static void add_device(struct arena *arena, struct devices *devices, const struct device *device)
{
    size_t later = devices->count;
    while (later > 0 && !devices_are_same(devices->items[later - 1], device))
        later--;
    if (later == 0)
        *APPEND(arena, devices) = device;
}

struct devices devices_of_run(struct arena *arena, const struct run *run)
{
    struct devices devices = {0};
    FOR_EACH (const struct device, device, run->devices)
        add_device(arena, &devices, device);
    FOR_EACH (const struct result, result, run->results)
        if (!result_is_of_listing(result))
            add_device(arena, &devices, &result->device);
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

bool selector_is_index(const char *selector)
{
    return strlen(selector) <= 2 && selector[strspn(selector, "0123456789")] == '\0';
}

static bool contains(const char *text, const char *part)
{
    return text && strcasestr(text, part);
}

bool selector_matches(const char *selector, const struct device *device, size_t index)
{
    if (selector_is_index(selector))
        return strtoul(selector, NULL, 10) == index;
    if (strcasecmp(selector, "cpu") == 0 || strcasecmp(selector, "gpu") == 0)
        return device->type && strcasecmp(selector, device->type) == 0;
    return strcasecmp(selector, "all") == 0 || contains(device->name, selector) ||
           contains(device->platform, selector) || contains(device->id, selector);
}

bool selectors_match(struct string_list selectors, const struct device *device, size_t index)
{
    for (size_t i = 0; i < selectors.count; i++)
        if (selector_matches(selectors.items[i], device, index))
            return true;
    return selectors.count == 0;
}

bool selectors_may_have_matched(struct string_list selectors, const struct device *gone)
{
    for (size_t i = 0; i < selectors.count; i++)
        if (selector_is_index(selectors.items[i]))
            return true;
    return selectors_match(selectors, gone, SIZE_MAX);
}
