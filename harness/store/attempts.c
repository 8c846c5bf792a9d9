/* The starts of a job that never finished, so that one that takes the machine down is not retried for ever.
 */

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "store/folder.h"
#include "support/files.h"

/* A line is the last cycle that was seen and the boot, each of fixed width. */
enum {
    CYCLE_WIDTH = 12,
    BOOT_WIDTH = 36,
    LINE_LENGTH = CYCLE_WIDTH + BOOT_WIDTH + 1
};

/* One reboot may be a power cut, and a kill mostly comes from a scheduler. */
enum {
    MOST_REBOOTS = 2,
    MOST_AT_ONE_CYCLE = 3,
    MOST_ATTEMPTS = 10
};

static const char file_name[] = "attempts";

bool attempts_exist(struct arena *arena, const char *folder)
{
    return path_exists(path_join(arena, folder, file_name));
}

const char *attempts_give_up(struct arena *arena, const char *folder, const char *boot)
{
    char *text;
    struct error absent;
    if (!results_read_text(arena, folder, file_name, &text, &absent))
        return NULL;
    size_t count = strlen(text) / LINE_LENGTH;
    size_t reboots = 0;
    size_t at_one_cycle = 0;
    uint64_t cycle = 0;
    for (size_t i = 0; i < count; i++) {
        const char *line = text + i * LINE_LENGTH;
        const char *next_boot =
            i + 1 < count ? line + LINE_LENGTH + CYCLE_WIDTH : arena_format(arena, "%-*s", BOOT_WIDTH, boot);
        reboots += strncmp(line + CYCLE_WIDTH, next_boot, BOOT_WIDTH) != 0;
        at_one_cycle = strtoull(line, NULL, 10) == cycle ? at_one_cycle + 1 : 1;
        cycle = strtoull(line, NULL, 10);
    }
    if (reboots >= MOST_REBOOTS)
        return arena_format(arena, "the machine went down %zu times while this case ran", reboots);
    /* The first cycle compiles kernels, and takes long enough to be hit by chance. */
    if (at_one_cycle >= MOST_AT_ONE_CYCLE && cycle > 1)
        return arena_format(arena, "the run was killed %zu times soon after cycle %s of this case",
                            at_one_cycle, format_count(cycle).text);
    return count >= MOST_ATTEMPTS
               ? arena_format(arena, "the run was killed %zu times while this case ran", count)
               : NULL;
}

bool attempt_begin(struct arena *arena, const char *folder, const char *boot, struct attempt *attempt,
                   struct error *error)
{
    const char *path = path_join(arena, folder, file_name);
    if (!folder_create(folder, error))
        return false;
    *attempt = (struct attempt){.folder = folder,
                                .fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)};
    attempt->offset = lseek(attempt->fd, 0, SEEK_END) / LINE_LENGTH * LINE_LENGTH;
    const char *line = arena_format(arena, "%-*d%-*.*s\n", CYCLE_WIDTH, 0, BOOT_WIDTH, BOOT_WIDTH, boot);
    if (attempt->fd < 0 || pwrite(attempt->fd, line, LINE_LENGTH, attempt->offset) != LINE_LENGTH)
        return file_write_failed(path, error);
    fsync(attempt->fd);
    /* Up through runs/FAMILY to the results folder, whose newest results.json is made to last by this too. */
    for (int level = 0; level < 4; level++, folder = path_folder(arena, folder))
        folder_sync(folder);
    return true;
}

void attempt_reach(struct attempt *attempt, uint64_t cycle)
{
    char text[32];
    snprintf(text, sizeof text, "%-*llu", CYCLE_WIDTH, (unsigned long long)cycle);
    if (cycle != attempt->cycle && pwrite(attempt->fd, text, CYCLE_WIDTH, attempt->offset) == CYCLE_WIDTH)
        attempt->cycle = cycle;
}

void attempt_end(struct arena *arena, struct attempt *attempt)
{
    close(attempt->fd);
    unlink(path_join(arena, attempt->folder, file_name));
}
