#include "watch/device_memory.h"

#include "gpu/calibration.h"
#include "support/text.h"

static struct listed_device *find_device(const struct rig *rig, struct watch_gauges *gauges,
                                         const struct device *wanted)
{
    struct drivers drivers;
    struct error ignored;
    if (!gauges->is_listed && drivers_find(rig, (struct string_list){0}, &drivers, &ignored))
        devices_list(rig, drivers, &gauges->inventory, &ignored);
    gauges->is_listed = true;
    for (size_t i = 0; i < gauges->inventory.devices.count; i++) {
        const struct device *device = &gauges->inventory.devices.items[i].details;
        if (text_same(device->name, wanted->name) && text_same(device->platform, wanted->platform) &&
            text_same(device->pci_address, wanted->pci_address))
            return &gauges->inventory.devices.items[i];
    }
    return NULL;
}

/* Returns why there is no source, or NULL. */
static const char *open_source(const struct rig *rig, struct watch_gauges *gauges, struct subject *subject)
{
    if (text_equal(subject->device.type, "cpu"))
        return "a CPU device has no memory of its own";
    struct listed_device *device = find_device(rig, gauges, &subject->device);
    if (!device)
        return "its device is not among the installed ones, so no source can be proven";
    gauge_prove(rig, device);
    const struct gauge_source *source = device->gauge.source;
    if (!source)
        return device->unavailable[METRIC_DEVICE_MEMORY];
    if (source->is_device_wide)
        return "there is only a device-wide figure, and a program cannot be made to idle to check it";
    gauge_open(rig->arena, source, device->gauge.card, &subject->by_cycle.gauge);
    gauge_open(rig->arena, source, device->gauge.card, &subject->by_time.gauge);
    subject->memory_source = (struct memory_source){source->name, false, (uint64_t)device->gauge.step};
    return NULL;
}

void watch_gauge_open(const struct rig *rig, struct watch_gauges *gauges, struct subject *subject)
{
    gauge_close(&subject->by_cycle.gauge);
    gauge_close(&subject->by_time.gauge);
    subject->by_cycle.unavailable[METRIC_DEVICE_MEMORY] = subject->by_time.unavailable[METRIC_DEVICE_MEMORY] =
        open_source(rig, gauges, subject);
}
