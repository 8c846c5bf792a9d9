#include "watch/driver_search.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/process.h"
#include "support/files.h"
#include "support/text.h"
#include "support/units.h"
#include "wire/loader.h"
#include "wire/watch.h"

static const double seconds_between_looks = 0.05;
static const double most_share_of_time = 0.05;

/* Returns NULL unless the file has all of it. A NUL follows the last byte. */
static const void *read_part(struct arena *arena, int fd, uint64_t offset, uint64_t size)
{
    void *part = size <= 256 * MIB ? arena_alloc(arena, size + 1) : NULL;
    return part && pread(fd, part, size, (off_t)offset) == (ssize_t)size ? part : NULL;
}

static bool exports_entry_point(struct arena *arena, int fd)
{
    const ElfW(Ehdr) *header = read_part(arena, fd, 0, sizeof *header);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_shentsize != sizeof(ElfW(Shdr)))
        return false;
    const ElfW(Shdr) *sections = read_part(arena, fd, header->e_shoff, header->e_shnum * sizeof *sections);
    for (size_t i = 0; sections && i < header->e_shnum; i++) {
        if (sections[i].sh_type != SHT_DYNSYM || sections[i].sh_link >= header->e_shnum)
            continue;
        const ElfW(Shdr) *texts = &sections[sections[i].sh_link];
        const ElfW(Sym) *symbols = read_part(arena, fd, sections[i].sh_offset, sections[i].sh_size);
        const char *names = read_part(arena, fd, texts->sh_offset, texts->sh_size);
        for (size_t j = 0; symbols && names && j < sections[i].sh_size / sizeof *symbols; j++)
            if (symbols[j].st_shndx != SHN_UNDEF && symbols[j].st_name < texts->sh_size &&
                text_equal(names + symbols[j].st_name, DRIVER_ENTRY_POINT))
                return true;
    }
    return false;
}

static bool is_driver(const char *path)
{
    /* A loader and the probe export the same. Opening a device may do things to it. */
    struct stat status;
    if (wire_names_loader(path) || text_equal(path_last_part(path), WATCH_PROBE_FILE) ||
        stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct arena own = {0};
    bool exports_it = exports_entry_point(&own, fd);
    arena_free(&own);
    close(fd);
    return exports_it;
}

void driver_search_step(struct driver_search *search, pid_t pid)
{
    double started = seconds_now();
    if (search->is_found || started < search->next_look)
        return;
    char line[PATH_MAX + 256];
    snprintf(line, sizeof line, "/proc/%ld/maps", (long)pid);
    FILE *maps = fopen(line, "re");
    if (!maps)
        return;
    while (!search->is_found && fgets(line, sizeof line, maps)) {
        line[strcspn(line, "\n")] = '\0';
        const char *path = strchr(line, '/');
        if (!path || !strstr(line, " r-xp ") || list_contains(search->other_libraries, path))
            continue;
        search->is_found = is_driver(path);
        *APPEND(&search->arena, &search->other_libraries) = arena_copy(&search->arena, path, strlen(path));
    }
    fclose(maps);
    search->next_look = started + fmax(seconds_between_looks, (seconds_now() - started) / most_share_of_time);
}
