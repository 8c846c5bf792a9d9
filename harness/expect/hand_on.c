/* What a run passes on to the runs that take it as their baseline. */
#include "expect/hand_on.h"

#include <math.h>

#include "judge/thresholds.h"
#include "support/text.h"

bool agrees_to_lower(struct lower_nights *nights, bool *is_intermittent, struct night_of_leak night)
{
    if (!night.is_lower) {
        *is_intermittent = *is_intermittent || (nights->count > 0 && night.is_same_driver);
        *nights = (struct lower_nights){0};
        return false;
    }
    /* What comes and goes by itself can have been mended only by a new driver. */
    if (*is_intermittent && night.is_same_driver && !nights->follow_new_driver) {
        nights->count = 1;
        return false;
    }
    nights->follow_new_driver = nights->follow_new_driver || !night.is_same_driver;
    nights->highest_share = fmax(nights->highest_share, night.share);
    uint64_t needed = *is_intermittent ? NIGHTS_TO_LOWER_AN_INTERMITTENT_LEAK : NIGHTS_TO_LOWER;
    if (++nights->count < needed)
        return false;
    if (FACTOR_BETWEEN_RUNS * night.share >= nights->highest_share)
        return true;
    /* The nights disagree among themselves, so the count starts again. */
    if (nights->count >= 2 * needed)
        *nights = (struct lower_nights){1, night.share, nights->follow_new_driver};
    return false;
}

struct device device_to_keep(const struct handing *handing, const struct device *measured_on)
{
    struct device device = handing->device->now ? *handing->device->now : *handing->device->before;
    device.build_id = measured_on->build_id;
    device.checksum = measured_on->checksum;
    device.clinfo = NULL;
    return device;
}

static bool has_gone(const struct run *run, const struct device_baseline *device)
{
    FOR_EACH (const struct result, result, run->results)
        if (!device->now && result_is_of_listing(result) && devices_are_same(&result->device, device->before))
            return true;
    return false;
}

void baseline_hand_on(struct arena *arena, const struct baseline *baseline, struct run *run)
{
    struct string_list left_out = {0};
    run->accepted = (struct results){0};
    FOR_EACH (const struct device_baseline, device, baseline->devices) {
        /* Another machine keeps its own. */
        if (!device->before || (!device->now && device->before->machine))
            continue;
        struct handing handing = {arena, baseline, device, run, &left_out};
        enum standing of_absent = has_gone(run, device) ? STANDING_LOST : STANDING_LEFT_OUT;
        hand_on_cases(&handing, of_absent);
        hand_on_sequences(&handing, of_absent);
    }
    if (left_out.count > 0 && run->complete && run->shards == 0)
        *APPEND(arena, &run->notes) =
            arena_format(arena, "In the baseline, but not selected for this run or not in this release: %s.",
                         text_name_a_few(arena, left_out));
}
