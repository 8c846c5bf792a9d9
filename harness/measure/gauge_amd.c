/* AMD's counters in sysfs: KFD's for a process, and amdgpu's for the whole card. */
#include "measure/gauge.h"
#include "measure/procfs.h"
#include "support/files.h"
#include "support/text.h"

static const char *address_of_node(struct arena *arena, const char *node)
{
    const char *properties = path_join(arena, node, "properties");
    int64_t location = procfs_figure(properties, "\nlocation_id");
    int64_t domain = procfs_figure(properties, "\ndomain");
    return arena_format(arena, "%04x:%02x:%02x.%x", domain > 0 ? (unsigned)domain : 0,
                        (unsigned)location >> 8 & 0xFF, (unsigned)location >> 3 & 0x1F,
                        (unsigned)location & 7);
}

static bool open_kfd(struct gauge *gauge)
{
    struct arena *arena = gauge->arena;
    const char *folder = procfs_system_path(arena, "/sys/class/kfd/kfd/topology/nodes");
    struct string_list nodes = folder_list(arena, folder);
    size_t matches = 0;
    for (size_t i = 0; i < nodes.count; i++) {
        const char *node = path_join(arena, folder, nodes.items[i]);
        /* A CPU is a node too, with the id 0. */
        int64_t id = procfs_figure(path_join(arena, node, "gpu_id"), "");
        if (id > 0 &&
            (!gauge->card.pci_address || text_equal(address_of_node(arena, node), gauge->card.pci_address))) {
            gauge->handle = arena_format(arena, "vram_%lld", (long long)id);
            matches++;
        }
    }
    return matches == 1 || GAUGE_FAILS(gauge, false,
                                       matches == 0 ? "the card is not one of its own"
                                                    : "the device does not say which card it is");
}

static int64_t read_kfd(struct gauge *gauge, pid_t pid)
{
    struct arena scratch = {0};
    const char *counter =
        arena_format(&scratch, "/sys/class/kfd/kfd/proc/%ld/%s", (long)pid, (char *)gauge->handle);
    int64_t bytes = procfs_figure(procfs_system_path(&scratch, counter), "");
    arena_free(&scratch);
    return bytes >= 0 ? bytes : GAUGE_FAILS(gauge, -1, "it has no counter for the process");
}

static int64_t read_amdgpu(struct gauge *gauge, pid_t pid)
{
    const char **counters = gauge->handle;
    int64_t vram = procfs_figure(counters[0], "");
    int64_t gtt = procfs_figure(counters[1], "");
    return vram >= 0 && gtt >= 0 ? vram + gtt : GAUGE_FAILS(gauge, -1, "the card has no such counters");
}

static bool open_amdgpu(struct gauge *gauge)
{
    struct arena *arena = gauge->arena;
    if (!gauge->card.pci_address)
        return GAUGE_FAILS(gauge, false, "the device does not say which card it is");
    /* Where /sys/class/drm/cardN/device leads. */
    const char *card =
        path_join(arena, procfs_system_path(arena, "/sys/bus/pci/devices"), gauge->card.pci_address);
    const char **counters = gauge->handle = arena_alloc(arena, 2 * sizeof *counters);
    counters[0] = path_join(arena, card, "mem_info_vram_used");
    counters[1] = path_join(arena, card, "mem_info_gtt_used");
    return read_amdgpu(gauge, 0) >= 0;
}

const struct gauge_source kfd_source = {"KFD", false, open_kfd, read_kfd, NULL};
const struct gauge_source amdgpu_source = {"amdgpu, device-wide", true, open_amdgpu, read_amdgpu, NULL};
