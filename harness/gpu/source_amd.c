/* AMD's counters in sysfs: KFD's for a process, and amdgpu's for the whole card. */
#include "gpu/sources.h"

#include <string.h>

#include "gpu/installed_gpus.h"
#include "os/procfs.h"
#include "support/files.h"
#include "support/text.h"

struct kfd_gpus {
    struct kfd_gpu {
        int64_t id;
        const char *address;
    } * items;
    size_t count;
};

static const char *address_of_node(struct arena *arena, const char *node)
{
    const char *properties = path_join(arena, node, "properties");
    int64_t location = procfs_figure(properties, "\nlocation_id");
    int64_t domain = procfs_figure(properties, "\ndomain");
    return arena_format(arena, "%04x:%02x:%02x.%x", domain > 0 ? (unsigned)domain : 0,
                        (unsigned)location >> 8 & 0xFF, (unsigned)location >> 3 & 0x1F,
                        (unsigned)location & 7);
}

/* Those at the address, or with NULL all. */
static struct kfd_gpus list_kfd_gpus(struct arena *arena, const char *address)
{
    struct kfd_gpus gpus = {0};
    const char *folder = procfs_system_path(arena, "/sys/class/kfd/kfd/topology/nodes");
    struct string_list nodes = folder_list(arena, folder);
    for (size_t i = 0; i < nodes.count; i++) {
        const char *node = path_join(arena, folder, nodes.items[i]);
        struct kfd_gpu gpu = {procfs_figure(path_join(arena, node, "gpu_id"), ""),
                              address_of_node(arena, node)};
        /* A CPU is a node too, with the id 0. */
        if (gpu.id > 0 && (!address || text_equal(gpu.address, address)))
            *APPEND(arena, &gpus) = gpu;
    }
    return gpus;
}

static void add_if_it_fits(struct arena *arena, const char *candidate, const char *address,
                           struct string_list *fitting)
{
    if (candidate && text_ends_with(candidate, address + strcspn(address, ":")) &&
        !list_contains(*fitting, candidate))
        *APPEND(arena, fitting) = candidate;
}

const char *amd_complete_address(struct arena *arena, const char *address)
{
    struct string_list fitting = {0};
    struct kfd_gpus known_to_kfd = list_kfd_gpus(arena, NULL);
    for (size_t i = 0; i < known_to_kfd.count; i++)
        add_if_it_fits(arena, known_to_kfd.items[i].address, address, &fitting);
    struct installed_gpus on_bus = installed_gpus_find(arena);
    for (size_t i = 0; i < on_bus.count; i++)
        if (text_equal(on_bus.items[i].maker->name, "AMD"))
            add_if_it_fits(arena, on_bus.items[i].pci_address, address, &fitting);
    return fitting.count == 1 ? fitting.items[0] : NULL;
}

static bool open_kfd(struct memory_reader *reader)
{
    struct kfd_gpus *gpus = reader->handle = arena_alloc(reader->arena, sizeof *gpus);
    *gpus = list_kfd_gpus(reader->arena, reader->card.pci_address);
    return gpus->count > 0 || READER_FAILS(reader, false, "it does not manage this card");
}

/* Where the card is not known, this adds up what the process has on any. */
static int64_t read_kfd(struct memory_reader *reader, pid_t pid)
{
    const struct kfd_gpus *gpus = reader->handle;
    struct arena scratch = {0};
    int64_t total = -1;
    for (size_t i = 0; i < gpus->count; i++) {
        const char *counter = arena_format(&scratch, "/sys/class/kfd/kfd/proc/%ld/vram_%lld", (long)pid,
                                           (long long)gpus->items[i].id);
        int64_t bytes = procfs_figure(procfs_system_path(&scratch, counter), "");
        if (bytes >= 0)
            total = bytes + (total < 0 ? 0 : total);
    }
    arena_free(&scratch);
    return total >= 0 ? total : READER_FAILS(reader, -1, "it has no counter for the process");
}

/* Takes "vram_used" and the like. */
static int64_t card_figure(const struct memory_reader *reader, const char *name)
{
    if (!reader->card.pci_address)
        return -1;
    /* Where /sys/class/drm/cardN/device leads. */
    struct arena scratch = {0};
    const char *path =
        arena_format(&scratch, "/sys/bus/pci/devices/%s/mem_info_%s", reader->card.pci_address, name);
    int64_t bytes = procfs_figure(procfs_system_path(&scratch, path), "");
    arena_free(&scratch);
    return bytes;
}

int64_t amd_read_free(struct memory_reader *reader)
{
    int64_t total = card_figure(reader, "vram_total");
    int64_t used = card_figure(reader, "vram_used");
    if (total < 0 || used < 0)
        return -1;
    /* An APU has little VRAM, and offers system memory as its own. */
    if (reader->card.memory_size > total && card_figure(reader, "gtt_total") > 0) {
        total += card_figure(reader, "gtt_total");
        used += card_figure(reader, "gtt_used");
    }
    return total > used ? total - used : 0;
}

static int64_t read_amdgpu(struct memory_reader *reader, pid_t pid)
{
    int64_t vram = card_figure(reader, "vram_used");
    int64_t gtt = card_figure(reader, "gtt_used");
    return vram >= 0 && gtt >= 0 ? vram + gtt : READER_FAILS(reader, -1, "the card has no such counters");
}

static bool open_amdgpu(struct memory_reader *reader)
{
    return reader->card.pci_address ? read_amdgpu(reader, 0) >= 0
                                    : READER_FAILS(reader, false, "the device does not say which card it is");
}

const struct memory_source kfd_source = {"KFD", false, open_kfd, read_kfd, amd_read_free, NULL};
const struct memory_source amdgpu_source = {"amdgpu, device-wide", true,          open_amdgpu,
                                            read_amdgpu,           amd_read_free, NULL};
