#include "launch/devices.h"

#include <unistd.h>

#include "gpu/installed_gpus.h"
#include "gpu/sources.h"
#include "launch/sanitizer_runtime.h"
#include "launch/worker.h"
#include "os/kernel_counters.h"
#include "os/procfs.h"
#include "support/files.h"

static const char *unless_empty(char *text)
{
    text = text_trim(text);
    return *text ? text : NULL;
}

void devices_note_unavailable(struct arena *arena, const struct wire_probe_status *probes,
                              const char *unavailable[METRIC_COUNT])
{
    unavailable[METRIC_RSS] = unless_empty(WIRE_TEXT(arena, probes->rss_reason));
    unavailable[METRIC_HEAP] = unless_empty(WIRE_TEXT(arena, probes->heap_reason));
    unavailable[METRIC_HEAP_BLOCKS] = unavailable[METRIC_HEAP];
    unavailable[METRIC_OBJECTS] = unless_empty(WIRE_TEXT(arena, probes->objects_reason));
    struct process_status own = procfs_status(getpid());
    unavailable[METRIC_MAPPED] = own.mapped < 0 ? "procfs does not give the address space" : NULL;
    unavailable[METRIC_THREADS] = own.threads < 0 ? "procfs does not count threads" : NULL;
    unavailable[METRIC_MAPPINGS] =
        procfs_count_mappings(getpid()) < 0 ? "procfs does not list mappings" : NULL;
    if (probes->has_sanitizer)
        unavailable[METRIC_RSS] = unavailable[METRIC_MAPPED] = unavailable[METRIC_MAPPINGS] =
            "AddressSanitizer holds freed memory back in its quarantine";
    unavailable[METRIC_FDS] = procfs_count_fds(getpid()) < 0 ? "procfs does not list fds" : NULL;
    unavailable[METRIC_KERNEL_MEMORY] = kernel_counters_problem();
}

void devices_note_libraries(struct arena *arena, const struct wire_library *driver,
                            const struct wire_library *loader, struct device *device)
{
    device->library = unless_empty(WIRE_TEXT(arena, driver->path));
    device->build_id = unless_empty(WIRE_TEXT(arena, driver->build_id));
    device->loader = unless_empty(WIRE_TEXT(arena, loader->path));
}

struct device devices_describe(struct arena *arena, const struct wire_device *found)
{
    static const char *const type_names[] = {[DEVICE_OTHER] = "other",
                                             [DEVICE_CPU] = "cpu",
                                             [DEVICE_GPU] = "gpu",
                                             [DEVICE_ACCELERATOR] = "accelerator"};
    const char *address = unless_empty(WIRE_TEXT(arena, found->pci_address));
    return (struct device){
        .name = text_trim(WIRE_TEXT(arena, found->name)),
        .type = type_names[(size_t)found->type < COUNT_OF(type_names) ? found->type : DEVICE_OTHER],
        .vendor = text_trim(WIRE_TEXT(arena, found->vendor)),
        .version = text_trim(WIRE_TEXT(arena, found->version)),
        .driver_version = text_trim(WIRE_TEXT(arena, found->driver_version)),
        .platform = text_trim(WIRE_TEXT(arena, found->platform)),
        .platform_version = text_trim(WIRE_TEXT(arena, found->platform_version)),
        .pci_address =
            address && found->pci_domain_is_unknown ? amd_complete_address(arena, address) : address,
    };
}

static struct listed_device read_device(struct arena *arena, const struct driver *driver,
                                        const struct wire_channel *channel, uint32_t number)
{
    const struct wire_device *found = &channel->listing.devices[number];
    struct listed_device device = {
        .driver = driver, .number = number, .details = devices_describe(arena, found)};
    device.details.id = arena_format(arena, "%s.%u", driver->name, number);
    devices_note_libraries(arena, &channel->listing.driver, &channel->listing.loader, &device.details);
    struct error ignored;
    if (!device.details.build_id && device.details.library)
        checksum_of_file(arena, device.details.library, CHECKSUM_SHA256, &device.details.checksum, &ignored);
    devices_note_unavailable(arena, &channel->probes, device.unavailable);
    if (found->type == DEVICE_CPU)
        device.unavailable[METRIC_DEVICE_MEMORY] = "a CPU device has no memory of its own";
    device.card = (struct card){device.details.pci_address, unless_empty(WIRE_TEXT(arena, found->uuid)),
                                (int64_t)(found->memory_size & INT64_MAX), device.details.library};
    return device;
}

static void read_listing(struct worker *worker, struct failure failure, const struct driver *driver,
                         struct inventory *inventory)
{
    struct arena *arena = worker->workspace->arena;
    uint32_t count = worker->channel->listing.device_count;
    if (!failure.reason && count == 0)
        failure = (struct failure){VERDICT_SKIP,
                                   library_is_named(driver->library, RUSTICL_LIBRARY)
                                       ? "the driver offers no device; rusticl offers only those that "
                                         "RUSTICL_ENABLE names, such as radeonsi, iris or llvmpipe"
                                       : "the driver offers no device",
                                   NULL};
    if (failure.reason) {
        *APPEND(arena, &inventory->unusable) =
            (struct unusable_driver){driver, failure, arena_format(arena, "%s", worker->process.output)};
        return;
    }
    for (uint32_t number = 0; number < count && number < WIRE_MOST_DEVICES; number++) {
        struct listed_device device = read_device(arena, driver, worker->channel, number);
        device.index = inventory->devices.count;
        *APPEND(arena, &inventory->devices) = device;
    }
}

/* A driver that turns out to need a sanitizer's runtime gets it, and a second try. */
static bool list_driver(const struct workspace *workspace, struct driver *driver, struct inventory *inventory,
                        struct error *error)
{
    struct wire_request request = {.task = TASK_LIST_DEVICES};
    SET_WIRE_TEXT(request.library, driver->library);
    for (bool is_listed = false; !is_listed;) {
        struct worker worker;
        bool started = worker_start(&worker, workspace, &request, driver, NULL, error);
        if (started) {
            worker_await(&worker);
            struct failure failure = worker_stop(&worker, "while its devices were listed");
            is_listed = driver->sanitizer_runtime || !text_same(failure.reason, lacks_sanitizer_runtime) ||
                        !(driver->sanitizer_runtime = sanitizer_runtime_for(workspace, driver->library));
            if (is_listed)
                read_listing(&worker, failure, driver, inventory);
        }
        worker_close(&worker);
        if (!started || worker.state == WORKER_INTERRUPTED)
            return started && FAILURE(error, "interrupted");
    }
    return true;
}

bool devices_list(const struct workspace *workspace, struct drivers drivers, struct inventory *inventory,
                  struct error *error)
{
    *inventory = (struct inventory){0};
    FOR_EACH (struct driver, driver, drivers) {
        if (driver->problem)
            *APPEND(workspace->arena, &inventory->unusable) =
                (struct unusable_driver){driver, {VERDICT_ERROR, driver->problem, NULL}, ""};
        else if (!list_driver(workspace, driver, inventory, error))
            return false;
    }
    return true;
}

const char *devices_explain_none(struct arena *arena, const struct inventory *inventory)
{
    struct string_list reasons = {0};
    FOR_EACH (const struct unusable_driver, unusable, inventory->unusable)
        *APPEND(arena, &reasons) =
            arena_format(arena, "%s: %s", unusable->driver->name, unusable->failure.reason);
    if (reasons.count == 0)
        return "no OpenCL device: no driver was found; install one, such as PoCL, or name one with --icd";
    return arena_format(arena, "no OpenCL device: %s", text_join(arena, reasons, "; "));
}
