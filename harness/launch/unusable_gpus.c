#include "launch/unusable_gpus.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "gpu/installed_gpus.h"
#include "launch/environment.h"
#include "os/procfs.h"
#include "support/files.h"
#include "support/text.h"

static bool is_offered(const struct inventory *inventory, const struct installed_gpu *gpu)
{
    const char *maker = gpu->maker->name;
    for (size_t i = 0; i < inventory->devices.count; i++) {
        const struct device *device = &inventory->devices.items[i].details;
        bool may_be_makers = gpu->maker->pci_id == 0 ||
                             library_is_named(device->library, gpu->maker->library) ||
                             strcasestr(device->vendor, maker) || strcasestr(device->name, maker) ||
                             strcasestr(device->platform, maker);
        if (device->pci_address && gpu->pci_address ? text_equal(device->pci_address, gpu->pci_address)
                                                    : may_be_makers && !device_is_cpu(device))
            return true;
    }
    return false;
}

static const char *problem_with_node(struct arena *arena, const char *node)
{
    if (faccessat(AT_FDCWD, procfs_system_path(arena, node), R_OK | W_OK, AT_EACCESS) == 0)
        return NULL;
    return errno == ENOENT
               ? arena_format(arena, "%s is missing; in a container, pass it in", node)
               : arena_format(arena, "no permission to open %s; join the group that owns it", node);
}

static const char *problem_with_access(struct arena *arena, const struct installed_gpu *gpu)
{
    const struct gpu_maker *maker = gpu->maker;
    if (!gpu->pci_address)
        return problem_with_node(arena, gpu->device_file);
    const char *card = procfs_system_path(arena, path_join(arena, "/sys/bus/pci/devices", gpu->pci_address));
    if (!path_exists(path_join(arena, card, "driver")))
        return "no kernel driver is bound to it";
    if (!maker->mesa_driver)
        return problem_with_node(arena, maker->device_file);
    struct string_list nodes = folder_list(arena, path_join(arena, card, "drm"));
    for (size_t i = 0; i < nodes.count; i++) {
        const char *problem = text_starts_with(nodes.items[i], "renderD")
                                  ? problem_with_node(arena, path_join(arena, "/dev/dri", nodes.items[i]))
                                  : NULL;
        if (problem)
            return problem;
    }
    /* Mesa does without it. */
    return maker->device_file && path_exists(procfs_system_path(arena, maker->device_file))
               ? problem_with_node(arena, maker->device_file)
               : NULL;
}

static bool may_serve(const struct driver *driver, const struct gpu_maker *maker)
{
    return library_is_named(driver->library, maker->library) ||
           (maker->mesa_driver && (library_is_named(driver->library, RUSTICL_LIBRARY) ||
                                   library_is_named(driver->library, "libMesaOpenCL.so.1")));
}

static void add_problem(const struct workspace *workspace, const struct driver *driver,
                        const struct gpu_maker *maker, const struct failure *failure,
                        struct string_list *problems)
{
    if (!may_serve(driver, maker))
        return;
    const char *enabled = environment_value(workspace, "RUSTICL_ENABLE");
    bool is_switched_off = failure->verdict == VERDICT_SKIP &&
                           library_is_named(driver->library, RUSTICL_LIBRARY) &&
                           !(enabled && strstr(enabled, maker->mesa_driver));
    const char *problem =
        is_switched_off ? arena_format(workspace->arena, "%s: rusticl offers it only with RUSTICL_ENABLE=%s",
                                       driver->origin, maker->mesa_driver)
                        : arena_format(workspace->arena, "%s: %s", driver->origin, failure->reason);
    if (!list_contains(*problems, problem))
        *APPEND(workspace->arena, problems) = problem;
}

static const char *problem_with_drivers(const struct workspace *workspace, const struct inventory *inventory,
                                        const struct gpu_maker *maker)
{
    struct arena *arena = workspace->arena;
    struct string_list problems = {0};
    for (size_t i = 0; i < inventory->unusable.count; i++)
        add_problem(workspace, inventory->unusable.items[i].driver, maker,
                    &inventory->unusable.items[i].failure, &problems);
    for (size_t i = 0; i < inventory->devices.count; i++)
        add_problem(workspace, inventory->devices.items[i].driver, maker,
                    &(struct failure){VERDICT_SKIP, "it offers other devices, but not this one", NULL},
                    &problems);
    if (problems.count > 0)
        return text_join(arena, problems, "; ");
    const char *mesa = maker->mesa_driver ? installed_gpus_find_library(arena, RUSTICL_LIBRARY) : NULL;
    if (mesa)
        return arena_format(
            arena,
            "Mesa's driver is installed, but no .icd file names it; try --icd %s --env RUSTICL_ENABLE=%s",
            mesa, maker->mesa_driver);
    return arena_format(arena, "no .icd file names a driver for it; %s", maker->advice);
}

struct unusable_cards cards_find_unusable(const struct workspace *workspace,
                                          const struct inventory *inventory)
{
    struct unusable_cards cards = {0};
    struct installed_gpus gpus = installed_gpus_find(workspace->arena);
    FOR_EACH (const struct installed_gpu, gpu, gpus) {
        if (is_offered(inventory, gpu))
            continue;
        const char *reason = problem_with_access(workspace->arena, gpu);
        *APPEND(workspace->arena, &cards) =
            (struct unusable_card){gpu->pci_address, gpu->device_file, gpu->maker->name,
                                   reason ? reason : problem_with_drivers(workspace, inventory, gpu->maker)};
    }
    return cards;
}

const char *card_name(struct arena *arena, const struct unusable_card *card)
{
    return arena_format(arena, "%s GPU at %s", card->vendor,
                        card->pci_address ? card->pci_address : card->device_file);
}

const char *card_explain(struct arena *arena, const struct unusable_card *card)
{
    return arena_format(arena, "the %s is unusable: %s", card_name(arena, card), card->reason);
}
