/* Device memory for a watched process. */
#include "watch/process_samples.h"

#include "launch/job.h"
#include "support/text.h"

static struct listed_device *find_device(const struct workspace *workspace, struct watch_devices *devices,
                                         const struct device *wanted)
{
    struct drivers drivers;
    struct error ignored;
    if (!devices->is_listed && drivers_find(workspace, (struct string_list){0}, &drivers, &ignored))
        devices_list(workspace, drivers, &devices->inventory, &ignored);
    devices->is_listed = true;
    for (size_t i = 0; i < devices->inventory.devices.count; i++) {
        const struct device *device = &devices->inventory.devices.items[i].details;
        if (text_same(device->name, wanted->name) && text_same(device->platform, wanted->platform) &&
            text_same(device->pci_address, wanted->pci_address))
            return &devices->inventory.devices.items[i];
    }
    return NULL;
}

/* Returns why there is no source, or NULL. */
static const char *open_source(const struct workspace *workspace, struct watch_devices *devices,
                               struct process_samples *samples)
{
    if (text_equal(samples->device.type, "cpu"))
        return "a CPU device has no memory of its own";
    struct listed_device *device = find_device(workspace, devices, &samples->device);
    if (!device)
        return "its device is not among the installed ones, so no source of device memory can be checked";
    device_calibrate(workspace, device);
    const struct memory_source *source = device->calibration.source;
    if (!source)
        return device->unavailable[METRIC_DEVICE_MEMORY];
    if (source->is_device_wide)
        return "there is only a device-wide figure, and a program cannot be made to idle to check it";
    recording_use_source(workspace->arena, &samples->by_cycle, device->calibration);
    recording_use_source(workspace->arena, &samples->by_time, device->calibration);
    return NULL;
}

void watch_open_device_memory(const struct workspace *workspace, struct watch_devices *devices,
                              struct process_samples *samples)
{
    reader_close(&samples->by_cycle.device_memory);
    reader_close(&samples->by_time.device_memory);
    samples->by_cycle.measured.unavailable[METRIC_DEVICE_MEMORY] =
        samples->by_time.measured.unavailable[METRIC_DEVICE_MEMORY] =
            open_source(workspace, devices, samples);
}
