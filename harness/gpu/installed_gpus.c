#include "gpu/installed_gpus.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "os/procfs.h"
#include "support/files.h"
#include "support/text.h"
#include "support/units.h"

enum {
    PCI_CLASS_DISPLAY = 0x03,
    PCI_CLASS_ACCELERATOR = 0x12
};

static const struct gpu_maker makers[] = {
    {0x10DE, "NVIDIA", "nouveau", NULL, NULL, "nouveau", "install Mesa's OpenCL driver"},
    {0x10DE, "NVIDIA", NULL, "libnvidia-opencl.so.1", "/dev/nvidiactl", NULL,
     "install NVIDIA's OpenCL driver"},
    {0x1002, "AMD", NULL, "libamdocl64.so", "/dev/kfd", "radeonsi",
     "install ROCm's OpenCL runtime or Mesa's"},
    {0x8086, "Intel", NULL, "libigdrcl.so", NULL, "iris", "install Intel's compute runtime or Mesa's"},
    {-1, "Arm", NULL, "libmali.so", "/dev/mali0", NULL, "install Arm's Mali driver"},
};

static const struct gpu_maker unknown_maker = {
    .name = "unknown", .mesa_driver = "DRIVER", .advice = "install its maker's or Mesa's"};

/* 0 if there is none. */
static long hexadecimal_in(struct arena *arena, const char *folder, const char *name)
{
    char text[PROCFS_SMALL_FILE];
    procfs_read(path_join(arena, folder, name), text);
    return strtol(text, NULL, 16);
}

/* Takes a card's folder in sysfs. NULL for a maker that has no OpenCL driver, such as that of a virtual
 * screen. */
static const struct gpu_maker *maker_of(struct arena *arena, const char *card)
{
    long pci_id = hexadecimal_in(arena, card, "vendor");
    const char *driver = path_absolute(arena, path_join(arena, card, "driver"));
    for (const struct gpu_maker *maker = makers; maker < makers + COUNT_OF(makers); maker++)
        if (maker->pci_id == pci_id &&
            (!maker->kernel_driver || (driver && text_equal(path_last_part(driver), maker->kernel_driver))))
            return maker;
    return pci_id == 0 ? &unknown_maker : NULL;
}

static void add_from_pci_bus(struct arena *arena, struct installed_gpus *gpus)
{
    const char *bus = procfs_system_path(arena, "/sys/bus/pci/devices");
    struct string_list addresses = folder_list(arena, bus);
    for (size_t i = 0; i < addresses.count; i++) {
        const char *card = path_join(arena, bus, addresses.items[i]);
        long kind = hexadecimal_in(arena, card, "class") >> 16;
        const struct gpu_maker *maker =
            kind == PCI_CLASS_DISPLAY || kind == PCI_CLASS_ACCELERATOR ? maker_of(arena, card) : NULL;
        if (maker)
            *APPEND(arena, gpus) = (struct installed_gpu){maker, addresses.items[i], NULL};
    }
}

/* A device file does not say which card it belongs to, so it counts only if it can be none of those found. */
static void add_device_file(struct arena *arena, const struct gpu_maker *maker, const char *file,
                            struct installed_gpus *gpus)
{
    for (size_t i = 0; i < gpus->count; i++)
        if (maker == &unknown_maker || text_equal(gpus->items[i].maker->name, maker->name))
            return;
    *APPEND(arena, gpus) = (struct installed_gpu){maker, NULL, file};
}

struct installed_gpus installed_gpus_find(struct arena *arena)
{
    struct installed_gpus gpus = {0};
    add_from_pci_bus(arena, &gpus);
    /* Sandboxes hide the bus, and a GPU on a phone's chip is on none. */
    for (const struct gpu_maker *maker = makers; maker < makers + COUNT_OF(makers); maker++)
        if (maker->device_file && path_exists(procfs_system_path(arena, maker->device_file)))
            add_device_file(arena, maker, maker->device_file, &gpus);
    struct string_list nodes = folder_list(arena, procfs_system_path(arena, "/dev/dri"));
    for (size_t i = 0; i < nodes.count; i++) {
        const char *card =
            procfs_system_path(arena, arena_format(arena, "/sys/class/drm/%s/device", nodes.items[i]));
        const struct gpu_maker *maker =
            text_starts_with(nodes.items[i], "renderD") ? maker_of(arena, card) : NULL;
        if (maker)
            add_device_file(arena, maker, path_join(arena, "/dev/dri", nodes.items[i]), &gpus);
    }
    return gpus;
}

static const char *first_match(struct arena *arena, const char *pattern)
{
    glob_t matches;
    const char *first =
        glob(pattern, 0, NULL, &matches) == 0 ? arena_format(arena, "%s", matches.gl_pathv[0]) : NULL;
    globfree(&matches);
    return first;
}

const char *installed_gpus_find_library(struct arena *arena, const char *name)
{
    static const char *const folders[] = {"/usr/local/nvidia/lib*",
                                          "/opt/rocm/lib",
                                          "/opt/rocm/opencl/lib",
                                          "/usr/lib*/intel-opencl",
                                          "/usr/lib/*/intel-opencl",
                                          "/usr/local/lib/intel-opencl",
                                          "/usr/lib*",
                                          "/usr/lib/*-linux-gnu"};
    const char *search_path = getenv("LD_LIBRARY_PATH");
    struct string_list searched = text_split(arena, search_path ? search_path : "", ':');
    for (size_t i = 0; i < searched.count; i++)
        if (*searched.items[i] == '/' && path_exists(path_join(arena, searched.items[i], name)))
            return name;
    struct file_content cache;
    struct error ignored;
    if (file_read(arena, procfs_system_path(arena, "/etc/ld.so.cache"), 16 * MIB, &cache, &ignored) &&
        memmem(cache.bytes, cache.size, name, strlen(name) + 1))
        return name;
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(folders) && !found; i++)
        found = first_match(arena, procfs_system_path(arena, path_join(arena, folders[i], name)));
    return found;
}

bool library_is_named(const char *file, const char *name)
{
    return file && name && strncmp(path_last_part(file), name, strcspn(name, ".")) == 0;
}
