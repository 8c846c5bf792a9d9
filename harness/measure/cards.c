#include "measure/cards.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "measure/procfs.h"
#include "support/files.h"
#include "support/text.h"
#include "support/units.h"

enum {
    PCI_CLASS_DISPLAY = 0x03,
    PCI_CLASS_ACCELERATOR = 0x12
};

static const struct maker {
    long pci_id;
    const char *name;
    const char *libraries; /* of its OpenCL drivers, separated by blanks */
    const char *node;      /* that its own driver needs beside /dev/dri, or NULL */
    const char *advice;
} makers[] = {
    {0x10DE, "NVIDIA", "libnvidia-opencl.so.1", "/dev/nvidiactl", "install NVIDIA's OpenCL driver"},
    {0x1002, "AMD", "libamdocl64.so libRusticlOpenCL.so.1 libMesaOpenCL.so.1", "/dev/kfd",
     "install ROCm's OpenCL runtime or Mesa's"},
    {0x8086, "Intel", "libigdrcl.so libRusticlOpenCL.so.1", NULL,
     "install Intel's compute runtime or Mesa's"},
};

static long hexadecimal_in(struct arena *arena, const char *folder, const char *name)
{
    char text[PROCFS_SMALL_FILE];
    procfs_read(path_join(arena, folder, name), text);
    return strtol(text, NULL, 16);
}

static bool is_offered(const struct inventory *inventory, const char *address, const struct maker *maker)
{
    for (size_t i = 0; i < inventory->devices.count; i++) {
        const struct device *device = &inventory->devices.items[i].details;
        bool is_makers = strcasestr(device->vendor, maker->name) || strcasestr(device->name, maker->name) ||
                         strcasestr(device->platform, maker->name);
        if (device->pci_address ? text_equal(device->pci_address, address)
                                : is_makers && !text_equal(device->type, "cpu"))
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

static const char *problem_with_access(struct arena *arena, const char *card, const struct maker *maker)
{
    if (!path_exists(path_join(arena, card, "driver")))
        return "no kernel driver is bound to it";
    if (text_equal(maker->name, "NVIDIA"))
        return problem_with_node(arena, maker->node);
    struct string_list nodes = folder_list(arena, path_join(arena, card, "drm"));
    for (size_t i = 0; i < nodes.count; i++) {
        const char *problem = text_starts_with(nodes.items[i], "renderD")
                                  ? problem_with_node(arena, path_join(arena, "/dev/dri", nodes.items[i]))
                                  : NULL;
        if (problem)
            return problem;
    }
    /* Mesa does without it. */
    return maker->node && path_exists(procfs_system_path(arena, maker->node))
               ? problem_with_node(arena, maker->node)
               : NULL;
}

static bool is_one_of(const struct driver *driver, struct string_list libraries)
{
    for (size_t i = 0; driver->library && i < libraries.count; i++)
        if (strncmp(path_last_part(driver->library), libraries.items[i], strcspn(libraries.items[i], ".")) ==
            0)
            return true;
    return false;
}

/* What to pass to --icd for a library that is on the machine, or NULL. */
static const char *find_library(struct arena *arena, const char *name)
{
    static const char *const folders[] = {"/usr/local/nvidia/lib64", "/usr/local/nvidia/lib", "/opt/rocm/lib",
                                          "/usr/lib/x86_64-linux-gnu/intel-opencl",
                                          "/usr/lib64/intel-opencl"};
    struct file_content cache;
    struct error ignored;
    if (file_read(arena, procfs_system_path(arena, "/etc/ld.so.cache"), 16 * MIB, &cache, &ignored) &&
        memmem(cache.bytes, cache.size, name, strlen(name)))
        return name;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (path_exists(procfs_system_path(arena, path_join(arena, folders[i], name))))
            return path_join(arena, folders[i], name);
    return NULL;
}

static const char *problem_with_drivers(struct arena *arena, const struct inventory *inventory,
                                        const struct maker *maker)
{
    struct string_list libraries = text_split(arena, maker->libraries, ' ');
    struct string_list problems = {0};
    for (size_t i = 0; i < inventory->unusable.count; i++) {
        const struct unusable_driver *unusable = &inventory->unusable.items[i];
        if (is_one_of(unusable->driver, libraries))
            *APPEND(arena, &problems) =
                arena_format(arena, "%s: %s", unusable->driver->origin, unusable->mishap.reason);
    }
    if (problems.count > 0)
        return text_join(arena, problems, "; ");
    for (size_t i = 0; i < inventory->devices.count; i++)
        if (is_one_of(inventory->devices.items[i].driver, libraries))
            return arena_format(arena, "%s offers other devices, but not this one",
                                inventory->devices.items[i].driver->origin);
    for (size_t i = 0; i < libraries.count; i++) {
        const char *found = find_library(arena, libraries.items[i]);
        if (found)
            return arena_format(arena, "its driver is installed, but no .icd file names it; try --icd %s",
                                found);
    }
    return arena_format(arena, "no .icd file names a driver for it; %s", maker->advice);
}

struct unusable_cards cards_find_unusable(struct arena *arena, const struct inventory *inventory)
{
    struct unusable_cards cards = {0};
    const char *bus = procfs_system_path(arena, "/sys/bus/pci/devices");
    struct string_list addresses = folder_list(arena, bus);
    for (size_t i = 0; i < addresses.count; i++) {
        const char *card = path_join(arena, bus, addresses.items[i]);
        long kind = hexadecimal_in(arena, card, "class") >> 16;
        if (kind != PCI_CLASS_DISPLAY && kind != PCI_CLASS_ACCELERATOR)
            continue;
        for (const struct maker *maker = makers; maker < makers + COUNT_OF(makers); maker++) {
            if (hexadecimal_in(arena, card, "vendor") != maker->pci_id ||
                is_offered(inventory, addresses.items[i], maker))
                continue;
            const char *reason = problem_with_access(arena, card, maker);
            *APPEND(arena, &cards) =
                (struct unusable_card){addresses.items[i], maker->name,
                                       reason ? reason : problem_with_drivers(arena, inventory, maker)};
        }
    }
    return cards;
}

const char *card_explain(struct arena *arena, const struct unusable_card *card)
{
    return arena_format(arena, "the %s GPU at %s is unusable: %s", card->vendor, card->pci_address,
                        card->reason);
}
