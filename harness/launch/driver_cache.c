#include "launch/driver_cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

#include "launch/environment.h"
#include "os/procfs.h"
#include "support/files.h"
#include "support/text.h"
#include "support/units.h"

enum {
    MOST_DRIVERS = 16,
    SECONDS_IN_USE = 3600, /* another run may still need a folder that was opened so lately */
};

static time_t last_use(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? status.st_mtime : 0;
}

static void remove_the_oldest(struct arena *arena, const char *parent)
{
    struct string_list names = folder_list(arena, parent);
    for (size_t left = names.count; left > MOST_DRIVERS; left--) {
        const char *oldest = NULL;
        for (size_t i = 0; i < names.count; i++) {
            const char *path = path_join(arena, parent, names.items[i]);
            oldest = path_exists(path) && (!oldest || last_use(path) < last_use(oldest)) ? path : oldest;
        }
        if (!oldest || time(NULL) - last_use(oldest) < SECONDS_IN_USE)
            return;
        folder_remove(oldest);
    }
}

const char *driver_cache_open(const struct workspace *workspace, const struct device *device)
{
    struct arena *arena = workspace->arena;
    const char *parent = path_of_user_cache(arena);
    const char *build = device->build_id ? device->build_id : device->checksum;
    if (!parent || !build || getenv("CLLEAK_NO_CACHE"))
        return NULL;
    /* A machine that went down may have left a kernel half written, so each start of it has its own. */
    const char *key = checksum_of_text(
        arena, arena_format(arena, "%s %s %s", build, device->library, procfs_boot_id(arena)),
        CHECKSUM_SHA256);
    const char *folder = arena_format(arena, "%s/%.16s", parent, key);
    struct error ignored;
    if (!folder_create(parent, &ignored))
        return NULL;
    if (mkdir(folder, 0700) == 0)
        remove_the_oldest(arena, parent);
    /* PoCL loads code from there. */
    struct stat status;
    struct statvfs disk;
    bool is_usable = lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
                     utime(folder, NULL) == 0 && statvfs(folder, &disk) == 0 && !(disk.f_flag & ST_NOEXEC) &&
                     disk.f_bavail * disk.f_frsize >= 64 * MIB;
    return is_usable ? folder : NULL;
}

/* The first line of the copy. */
static const char *mark_of_environment(const struct workspace *workspace)
{
    struct arena *arena = workspace->arena;
    const char *programs = getenv("PATH");
    const char *text = arena_format(arena, "%s %s", programs ? programs : "",
                                    text_join(arena, workspace->user_environment, " "));
    struct named_texts variables = environment_to_save(workspace);
    FOR_EACH (const struct named_text, variable, variables)
        text = arena_format(arena, "%s %s=%s", text, variable->name, variable->text);
    return arena_format(arena, "%s\n", checksum_of_text(arena, text, CHECKSUM_SHA256));
}

bool driver_cache_restore_clinfo(const struct workspace *workspace, const struct device *device,
                                 const char *path)
{
    const char *folder = driver_cache_open(workspace, device);
    const char *mark = mark_of_environment(workspace);
    struct file_content copy;
    struct error ignored;
    return folder &&
           file_read(workspace->arena, path_join(workspace->arena, folder, "clinfo.txt"), MIB, &copy,
                     &ignored) &&
           text_starts_with(copy.bytes, mark) &&
           file_write(path, copy.bytes + strlen(mark), copy.size - strlen(mark), &ignored);
}

void driver_cache_keep_clinfo(const struct workspace *workspace, const struct device *device,
                              const char *path)
{
    struct arena *arena = workspace->arena;
    const char *folder = driver_cache_open(workspace, device);
    struct file_content content;
    struct error ignored;
    /* A failure of the tool is noted in brackets at the end. */
    if (!folder || !file_read(arena, path, MIB, &content, &ignored) || !strstr(content.bytes, device->name) ||
        text_ends_with(content.bytes, "]\n"))
        return;
    const char *text = arena_format(arena, "%s%s", mark_of_environment(workspace), content.bytes);
    file_replace(path_join(arena, folder, "clinfo.txt"), text, strlen(text), &ignored);
}
