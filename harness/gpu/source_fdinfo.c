/* What the kernel's DRM drivers say of each open file: Intel, AMD, Mali, Adreno and V3D. */
#include "gpu/sources.h"
#include "os/procfs.h"
#include "support/files.h"
#include "support/text.h"

struct drm_clients {
    struct drm_client *items;
    size_t count;
};

static bool is_counted(struct drm_clients counted, const struct drm_client *client)
{
    for (size_t i = 0; i < counted.count && client->id >= 0; i++)
        if (counted.items[i].id == client->id &&
            text_equal(counted.items[i].pci_address, client->pci_address))
            return true;
    return false;
}

static bool is_on_card(const struct drm_client *client, struct card card)
{
    return !card.pci_address || !*client->pci_address || text_equal(client->pci_address, card.pci_address);
}

static bool open_fdinfo(struct memory_reader *reader)
{
    return true;
}

static int64_t read_fdinfo(struct memory_reader *reader, pid_t pid)
{
    struct arena scratch = {0};
    const char *folder = procfs_system_path(&scratch, arena_format(&scratch, "/proc/%ld/fdinfo", (long)pid));
    struct string_list fds = folder_list(&scratch, folder);
    struct drm_clients counted = {0};
    int64_t bytes = 0;
    for (size_t i = 0; i < fds.count; i++) {
        char text[PROCFS_SMALL_FILE];
        struct drm_client client;
        procfs_read(path_join(&scratch, folder, fds.items[i]), text);
        if (fdinfo_parse(text, &client) && is_on_card(&client, reader->card) &&
            !is_counted(counted, &client)) {
            *APPEND(&scratch, &counted) = client;
            bytes += client.bytes;
        }
    }
    arena_free(&scratch);
    return counted.count > 0
               ? bytes
               : READER_FAILS(reader, -1, "no open file of the process gives the card's memory");
}

const struct memory_source fdinfo_source = {"DRM fdinfo", false,         open_fdinfo,
                                            read_fdinfo,  amd_read_free, NULL};
