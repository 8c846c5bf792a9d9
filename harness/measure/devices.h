/* Lists devices, with one worker for each driver. */
#ifndef CLLEAK_MEASURE_DEVICES_H
#define CLLEAK_MEASURE_DEVICES_H

#include "measure/drivers.h"
#include "store/result.h"
#include "wire/channel.h"

struct listed_device {
    size_t index; /* across all drivers */
    const struct driver *driver;
    uint32_t number; /* within its driver */
    struct device details;
    const char *unavailable[METRIC_COUNT];
};

/* One that gave no device: broken, or with the verdict `skip` merely empty. */
struct unusable_driver {
    const struct driver *driver;
    struct mishap mishap;
    const char *output;
};

struct inventory {
    struct {
        struct listed_device *items;
        size_t count;
    } devices;
    struct {
        struct unusable_driver *items;
        size_t count;
    } unusable;
};

bool devices_list(const struct rig *rig, struct drivers drivers, struct inventory *inventory,
                  struct error *error);
/* For an inventory without devices. */
const char *devices_explain_none(struct arena *arena, const struct inventory *inventory);
/* For each metric, why a worker's probes cannot give it; NULL if they can. */
void devices_note_blind_spots(struct arena *arena, const struct wire_sight *sight,
                              const struct device *device, const char *unavailable[METRIC_COUNT]);
/* Sets the fields that say which libraries a worker really had. */
void devices_note_libraries(struct arena *arena, const struct wire_listing *listing, struct device *device);

#endif
