/* Lists devices, with one worker for each driver, and saves what tools say of them. */
#ifndef CLLEAK_LAUNCH_DEVICES_H
#define CLLEAK_LAUNCH_DEVICES_H

#include "gpu/memory_source.h"
#include "launch/drivers.h"
#include "os/system.h"
#include "store/result.h"
#include "wire/channel.h"

struct listed_device {
    size_t index; /* across all drivers */
    const struct driver *driver;
    uint32_t number; /* within its driver */
    struct device details;
    const char *unavailable[METRIC_COUNT];
    struct card card;
    struct calibrated_source calibration; /* once device_calibrate has run */
};

/* One that gave no device: broken, or with the verdict `skip` merely empty. */
struct unusable_driver {
    const struct driver *driver;
    struct failure failure;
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

bool devices_list(const struct workspace *workspace, struct drivers drivers, struct inventory *inventory,
                  struct error *error);
/* For an inventory without devices. */
const char *devices_explain_none(struct arena *arena, const struct inventory *inventory);
/* For each metric of the host, why a worker's probes cannot give it; NULL if they can. */
void devices_note_unavailable(struct arena *arena, const struct wire_probe_status *probes,
                              const char *unavailable[METRIC_COUNT]);
/* Sets the fields that say which libraries a worker really had. */
void devices_note_libraries(struct arena *arena, const struct wire_library *driver,
                            const struct wire_library *loader, struct device *device);
/* Without an id or libraries. */
struct device devices_describe(struct arena *arena, const struct wire_device *found);

/* Saves what the form of the device's vendor asks for, once. A tool that is missing is noted. */
bool system_save_details(const struct workspace *workspace, const struct device *device, const char *folder,
                         struct error *error);
/* Starts clinfo on one driver, or with NULL on all. */
bool system_start_clinfo(const struct workspace *workspace, const struct driver *driver, const char *path,
                         struct tool_run *clinfo, struct error *error);

#endif
