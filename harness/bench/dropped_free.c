/* Preloaded into workers to stand between a driver and free(). A site is the return address of such a call.
 *
 *   MUTANT_LIBRARIES   a pattern for the paths of the driver's libraries
 *   MUTANT_LOG         gets a line for each site that is reached in a loop: the site, and that loop, or
 *                      "null" if it gave free a null pointer there
 *   MUTANT_SITE        frees nothing, as in "libpocl.so.2+0x1f3a0" */
#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wire/channel.h"
#include "wire/screen.h"

enum {
    MOST_LIBRARIES = 32,
    SITES = 1 << 14,
    /* A set-up never runs in so many cycles in a row. */
    CYCLES_OF_A_LOOP = 3
};

static struct library {
    char path[WIRE_PATH_SIZE];
    uintptr_t start, end;
} libraries[MOST_LIBRARIES];

static struct site {
    uintptr_t address;
    bool is_null;
    uint64_t next_cycle;
    uint32_t cycles_in_a_row, steps_logged;
} sites[SITES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const struct wire_channel *channel;
static const struct wire_screen *screen;
static uintptr_t dropped_site;
static const char *log_path;

static const struct screen_step *refused_step(void)
{
    for (uint32_t i = 0; screen && i < screen->step_count; i++)
        if (screen->steps[i].expected_status < 0)
            return &screen->steps[i];
    return NULL;
}

static void log_site(uintptr_t address, bool is_null)
{
    const struct library *library = libraries;
    while (library < libraries + MOST_LIBRARIES && (address < library->start || address >= library->end))
        library++;
    if (library == libraries + MOST_LIBRARIES)
        return;
    static char line[1 << 14];
    int length = snprintf(line, sizeof line, "%s\t%zx\t%s", library->path, address - library->start,
                          is_null  ? "null"
                          : screen ? ""
                                   : channel->request.module);
    const struct screen_step *refused = refused_step();
    for (uint32_t i = 0; screen && !is_null && i < screen->step_count && length < (int)sizeof line - 100; i++)
        if (screen->steps[i].kind == STEP_CALL && (!refused || refused == &screen->steps[i]))
            length += sprintf(line + length, " %s%s", functions[screen->steps[i].function].name,
                              !refused                      ? ""
                              : refused->failing_allocation ? ":out-of-memory"
                                                            : ":refused");
    for (uint32_t i = 0; screen && !is_null && i < screen->step_count && length < (int)sizeof line - 100; i++)
        if (screen->steps[i].kind == STEP_NUMBER_SOURCE)
            length += sprintf(line + length, " new-source");
    line[length++] = '\n';
    int log = open(log_path, O_WRONLY | O_APPEND | O_CREAT, 0600);
    if (write(log, line, (size_t)length) != length)
        abort();
    close(log);
}

/* The shortest sequence says best which rows of the matrix reach a site. */
static void note_visit(uintptr_t address, bool is_null)
{
    uint64_t cycle = channel->cycles_done;
    uint32_t steps = screen ? screen->step_count : 1;
    size_t index = address % SITES;
    while (sites[index].address && (sites[index].address != address || sites[index].is_null != is_null))
        index = (index + 1) % SITES;
    struct site *site = &sites[index];
    if (site->address && cycle < site->next_cycle)
        return;
    *site = (struct site){address, is_null, cycle + 1,
                          cycle == site->next_cycle ? site->cycles_in_a_row + 1 : 1, site->steps_logged};
    if (site->cycles_in_a_row == CYCLES_OF_A_LOOP && (!site->steps_logged || steps < site->steps_logged)) {
        site->steps_logged = steps;
        log_site(address, is_null);
    }
}

/* It serves for every form of operator delete too. */
static void free_for_driver(void *block)
{
    uintptr_t address = (uintptr_t)__builtin_return_address(0);
    if (log_path) {
        pthread_mutex_lock(&lock);
        note_visit(address, !block);
        pthread_mutex_unlock(&lock);
    }
    if (address != dropped_site)
        free(block);
}

static void redirect_frees(ElfW(Addr) base, const ElfW(Dyn) * section)
{
    uintptr_t tags[DT_NUM] = {0};
    for (; section->d_tag != DT_NULL; section++)
        if (section->d_tag < DT_NUM)
            tags[section->d_tag] = section->d_un.d_ptr;
    const uintptr_t tables[][2] = {{tags[DT_RELA], tags[DT_RELASZ]}, {tags[DT_JMPREL], tags[DT_PLTRELSZ]}};
    uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    for (size_t table = 0; table < 2; table++)
        for (size_t i = 0; i < tables[table][1] / sizeof(ElfW(Rela)); i++) {
            const ElfW(Rela) *relocation = (const ElfW(Rela) *)tables[table][0] + i;
            const ElfW(Sym) *symbol = (const ElfW(Sym) *)tags[DT_SYMTAB] + ELF64_R_SYM(relocation->r_info);
            const char *name = (const char *)tags[DT_STRTAB] + symbol->st_name;
            uintptr_t slot = base + relocation->r_offset;
            if ((strcmp(name, "free") == 0 || fnmatch("_Zd[la]Pv*", name, 0) == 0) &&
                mprotect((void *)(slot & -page_size), page_size, PROT_READ | PROT_WRITE) == 0)
                *(void (**)(void *))slot = free_for_driver;
        }
}

static int take_library(struct dl_phdr_info *info, size_t size, void *unused)
{
    if (fnmatch(getenv("MUTANT_LIBRARIES"), info->dlpi_name, 0) != 0)
        return 0;
    struct library *library = libraries;
    while (*library->path && strcmp(library->path, info->dlpi_name) != 0)
        if (++library == libraries + MOST_LIBRARIES)
            abort();
    snprintf(library->path, sizeof library->path, "%s", info->dlpi_name);
    library->start = info->dlpi_addr;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD)
            library->end = info->dlpi_addr + segment->p_vaddr + segment->p_memsz;
        else if (segment->p_type == PT_DYNAMIC)
            redirect_frees(info->dlpi_addr, (const ElfW(Dyn) *)(info->dlpi_addr + segment->p_vaddr));
    const char *name = basename(library->path);
    const char *site = getenv("MUTANT_SITE");
    if (site && strncmp(site, name, strlen(name)) == 0 && site[strlen(name)] == '+')
        dropped_site = library->start + strtoull(site + strlen(name), NULL, 16);
    return 0;
}

static const void *map_if_it_has_size(int fd, size_t size)
{
    struct stat file;
    return fstat(fd, &file) == 0 && file.st_size == (off_t)size
               ? mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0)
               : NULL;
}

__attribute__((constructor)) static void start(void)
{
    channel = map_if_it_has_size(WIRE_MEMORY_FD, sizeof *channel);
    screen = map_if_it_has_size(WIRE_TRACE_FD, sizeof *screen);
    log_path = channel ? getenv("MUTANT_LOG") : NULL;
    /* Touched now, or the table would show as growth while it fills. */
    explicit_bzero(sites, sizeof sites);
}

/* Every library calls this hook for profilers once it is relocated, before its own constructors run. */
void __gmon_start__(void); /* NOLINT(bugprone-reserved-identifier) */
void __gmon_start__(void)  /* NOLINT(bugprone-reserved-identifier) */
{
    if (channel)
        dl_iterate_phdr(take_library, NULL);
}
