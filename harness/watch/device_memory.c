/* Device memory for a watched process. Its source is proven in a helper process, as that takes seconds. */
#include "watch/process_samples.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "launch/job.h"
#include "support/text.h"
#include "watch/program.h"

/* A short program would end before its device's memory could be read, so it waits for this long at most. */
enum {
    SECONDS_TO_WAIT_FOR_A_SOURCE = 3
};

/* Shared with the helper, which as a fork has the sources at the same addresses. */
struct device_check {
    struct device device;
    double started;
    atomic_bool is_done;
    const struct memory_source *source;
    int64_t step, memory_size;
    char pci_address[64], uuid[64], driver_library[PATH_MAX], why_none[1024];
};

static bool is_same_device(const struct device *device, const struct device *other)
{
    return text_same(device->name, other->name) && text_same(device->platform, other->platform) &&
           text_same(device->pci_address, other->pci_address);
}

/* Returns why there is no source, or NULL. */
static const char *prove_source(const struct workspace *workspace, struct device_check *check)
{
    struct drivers drivers;
    struct inventory inventory = {0};
    struct error ignored;
    if (drivers_find(workspace, (struct string_list){0}, &drivers, &ignored))
        devices_list(workspace, drivers, &inventory, &ignored);
    FOR_EACH (struct listed_device, device, inventory.devices) {
        if (!is_same_device(&device->details, &check->device))
            continue;
        device_calibrate(workspace, device);
        struct calibrated_source found = device->calibration;
        if (!found.source)
            return device->unavailable[METRIC_DEVICE_MEMORY];
        if (found.source->is_device_wide)
            return "there is only a device-wide figure, and a program cannot be made to idle to check it";
        check->source = found.source;
        check->step = found.step;
        check->memory_size = found.card.memory_size;
        snprintf(check->pci_address, sizeof check->pci_address, "%s",
                 found.card.pci_address ? found.card.pci_address : "");
        snprintf(check->uuid, sizeof check->uuid, "%s", found.card.uuid ? found.card.uuid : "");
        snprintf(check->driver_library, sizeof check->driver_library, "%s",
                 found.card.driver_library ? found.card.driver_library : "");
        return NULL;
    }
    return "its device is not among the installed ones, so no source of device memory can be checked";
}

/* Returns NULL if no helper can be started. */
static struct device_check *check_of(const struct workspace *workspace, struct device_checks *checks,
                                     const struct device *device)
{
    for (size_t i = 0; i < checks->count; i++)
        if (is_same_device(&checks->items[i]->device, device))
            return checks->items[i];
    struct device_check *check =
        mmap(NULL, sizeof *check, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (check == MAP_FAILED)
        return NULL;
    check->device = *device;
    check->started = seconds_now();
    pid_t helper = program_fork_helper();
    if (helper == 0) {
        const char *why_none = prove_source(workspace, check);
        snprintf(check->why_none, sizeof check->why_none, "%s", why_none ? why_none : "");
        check->is_done = true;
        _exit(0);
    }
    *APPEND(workspace->arena, checks) = check;
    return helper > 0 ? check : NULL;
}

static void say_why_none(struct process_samples *samples, const char *reason)
{
    samples->by_cycle.measured.unavailable[METRIC_DEVICE_MEMORY] = reason;
    samples->by_time.measured.unavailable[METRIC_DEVICE_MEMORY] = reason;
}

void device_memory_seek_source(const struct workspace *workspace, struct device_checks *checks,
                               struct process_samples *samples)
{
    reader_close(&samples->by_cycle.device_memory);
    reader_close(&samples->by_time.device_memory);
    bool is_cpu = device_is_cpu(&samples->device);
    samples->device_check = is_cpu ? NULL : check_of(workspace, checks, &samples->device);
    say_why_none(samples, is_cpu ? "a CPU device has no memory of its own"
                                 : "the check of its source did not finish while the process ran");
}

bool device_memory_is_awaited(struct arena *arena, struct process_samples *samples)
{
    const struct device_check *check = samples->device_check;
    if (!check || !check->is_done)
        return check && seconds_now() - check->started < SECONDS_TO_WAIT_FOR_A_SOURCE;
    samples->device_check = NULL;
    say_why_none(samples, check->source ? NULL : check->why_none);
    if (!check->source)
        return false;
    struct card card = {*check->pci_address ? check->pci_address : NULL, *check->uuid ? check->uuid : NULL,
                        check->memory_size, *check->driver_library ? check->driver_library : NULL};
    recording_use_source(arena, &samples->by_cycle,
                         (struct calibrated_source){check->source, card, check->step});
    recording_use_source(arena, &samples->by_time,
                         (struct calibrated_source){check->source, card, check->step});
    return false;
}
