#include "os/procfs.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/files.h"
#include "support/units.h"

static struct short_text entry_of(pid_t pid, const char *name)
{
    struct short_text path;
    snprintf(path.text, sizeof path.text, "/proc/%ld/%s", (long)pid, name);
    return path;
}

void procfs_read(const char *path, char text[PROCFS_SMALL_FILE])
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, PROCFS_SMALL_FILE - 1);
    text[length > 0 ? length : 0] = '\0';
    if (fd >= 0)
        close(fd);
}

static int64_t figure_after(const char *text, const char *label, int64_t unit)
{
    const char *at = strstr(text, label);
    if (!at)
        return -1;
    at += strlen(label) + strspn(at + strlen(label), " \t");
    return isdigit((unsigned char)*at) ? strtoll(at, NULL, 10) * unit : -1;
}

static int64_t figure_in_file(const char *path, const char *label, int64_t unit)
{
    char text[PROCFS_SMALL_FILE];
    procfs_read(path, text);
    return figure_after(text, label, unit);
}

int64_t procfs_figure(const char *path, const char *label)
{
    return figure_in_file(path, label, 1);
}

const char *procfs_system_path(struct arena *arena, const char *path)
{
    const char *root = getenv("CLLEAK_SYSTEM_ROOT");
    return root ? arena_format(arena, "%s%s", root, path) : path;
}

struct process_status procfs_status(pid_t pid)
{
    char text[PROCFS_SMALL_FILE];
    procfs_read(entry_of(pid, "status").text, text);
    return (struct process_status){
        .rss = figure_after(text, "\nVmRSS:", KIB),
        .swapped = figure_after(text, "\nVmSwap:", KIB),
        .mapped = figure_after(text, "\nVmSize:", KIB),
        .threads = figure_after(text, "\nThreads:", 1),
        .shared_rss = figure_after(text, "\nRssShmem:", KIB),
        .file_rss = figure_after(text, "\nRssFile:", KIB),
        .is_stopped = strcasestr(text, "\nState:\tT") != NULL,
    };
}

int64_t procfs_bytes_written(pid_t pid)
{
    char text[PROCFS_SMALL_FILE];
    procfs_read(entry_of(pid, "io").text, text);
    int64_t written = figure_after(text, "\nwrite_bytes:", 1);
    int64_t cancelled = figure_after(text, "\ncancelled_write_bytes:", 1);
    if (written < 0 || cancelled < 0)
        return -1;
    return written > cancelled ? written - cancelled : 0;
}

int64_t procfs_count_mappings(pid_t pid)
{
    int fd = open(entry_of(pid, "maps").text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    int64_t lines = 0;
    char text[PROCFS_SMALL_FILE];
    for (ssize_t length; (length = read(fd, text, sizeof text)) > 0;)
        for (ssize_t i = 0; i < length; i++)
            lines += text[i] == '\n';
    close(fd);
    return lines > 0 ? lines : -1;
}

int64_t procfs_count_fds(pid_t pid)
{
    DIR *folder = opendir(entry_of(pid, "fd").text);
    if (!folder)
        return -1;
    int64_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count > 0 ? count : -1;
}

pid_t procfs_parent(pid_t pid)
{
    char text[PROCFS_SMALL_FILE];
    procfs_read(entry_of(pid, "status").text, text);
    return strstr(text, "\nState:\tZ") && figure_after(text, "\nThreads:", 1) <= 1
               ? -1
               : (pid_t)figure_after(text, "\nPPid:", 1);
}

pid_t procfs_process_of(pid_t thread)
{
    return (pid_t)figure_in_file(entry_of(thread, "status").text, "\nTgid:", 1);
}

bool procfs_has_own_pids(void)
{
    return figure_in_file("/proc/self/status", "\nTgid:", 1) == getpid();
}

static struct string_list words_in(struct arena *arena, pid_t pid, const char *name)
{
    struct string_list arguments = {0};
    struct file_content line;
    struct error ignored;
    if (file_read(arena, entry_of(pid, name).text, 16 * MIB, &line, &ignored))
        for (const char *at = line.bytes; at < line.bytes + line.size; at += strlen(at) + 1)
            *APPEND(arena, &arguments) = at;
    return arguments;
}

struct string_list procfs_arguments(struct arena *arena, pid_t pid)
{
    return words_in(arena, pid, "cmdline");
}

struct string_list procfs_environment(struct arena *arena, pid_t pid)
{
    return words_in(arena, pid, "environ");
}

struct core_time procfs_core_time(pid_t pid)
{
    struct core_time total = {0};
    struct arena scratch = {0};
    struct string_list threads = folder_list(&scratch, entry_of(pid, "task").text);
    for (size_t i = 0; i < threads.count; i++) {
        char text[PROCFS_SMALL_FILE];
        procfs_read(arena_format(&scratch, "/proc/%d/task/%s/schedstat", (int)pid, threads.items[i]), text);
        char *rest;
        total.running += (double)strtoull(text, &rest, 10) / 1e9;
        total.waiting += (double)strtoull(rest, NULL, 10) / 1e9;
        procfs_read(arena_format(&scratch, "/proc/%d/task/%s/status", (int)pid, threads.items[i]), text);
        total.wants_a_core = total.wants_a_core || strstr(text, "\nState:\tR");
    }
    arena_free(&scratch);
    return total;
}

pid_t procfs_running_thread(pid_t pid)
{
    struct arena scratch = {0};
    struct string_list threads = folder_list(&scratch, entry_of(pid, "task").text);
    pid_t found = pid;
    for (size_t i = 0; i < threads.count && procfs_status(found).rss < 0; i++)
        found = (pid_t)strtol(threads.items[i], NULL, 10);
    arena_free(&scratch);
    return found;
}

int64_t procfs_most_mappings(void)
{
    return figure_in_file("/proc/sys/vm/max_map_count", "", 1);
}

int64_t procfs_total_memory(void)
{
    return figure_in_file("/proc/meminfo", "MemTotal:", KIB);
}

static int64_t lower_limit(int64_t a, int64_t b)
{
    return a < 0 || (b >= 0 && b < a) ? b : a;
}

/* The names that one version of control groups has. */
struct hierarchy {
    const char *mark, *root, *limit, *usage;
    const char *active_cache, *inactive_cache; /* in memory.stat */
};

/* What a group has left under its limit, or -1. Cached files give way, as in MemAvailable. */
static int64_t room_in_group(struct arena *arena, const struct hierarchy *hierarchy, const char *group)
{
    const char *folder = procfs_system_path(arena, arena_format(arena, "%s%s", hierarchy->root, group));
    int64_t limit = procfs_figure(path_join(arena, folder, hierarchy->limit), "");
    int64_t used = procfs_figure(path_join(arena, folder, hierarchy->usage), "");
    int64_t active = procfs_figure(path_join(arena, folder, "memory.stat"), hierarchy->active_cache);
    int64_t inactive = procfs_figure(path_join(arena, folder, "memory.stat"), hierarchy->inactive_cache);
    used -= (active > 0 ? active : 0) + (inactive > 0 ? inactive : 0);
    if (limit < 0 || used <= 0)
        return limit;
    return limit > used ? limit - used : 0;
}

/* The least room from this process's group up to the root of one hierarchy. */
static int64_t room_in_hierarchy(struct arena *arena, const struct hierarchy *hierarchy)
{
    char groups[PROCFS_SMALL_FILE];
    procfs_read(procfs_system_path(arena, "/proc/self/cgroup"), groups);
    char *group = strstr(groups, hierarchy->mark);
    if (!group)
        return -1;
    group += strlen(hierarchy->mark);
    group[strcspn(group, "\n")] = '\0';
    int64_t room = -1;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        room = lower_limit(room, room_in_group(arena, hierarchy, group));
    }
    return room;
}

int64_t procfs_available_memory(void)
{
    static const struct hierarchy hierarchies[] = {
        {"0::", "/sys/fs/cgroup", "memory.max", "memory.current", "\nactive_file", "\ninactive_file"},
        {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
         "\ntotal_active_file", "\ntotal_inactive_file"},
    };
    struct arena scratch = {0};
    int64_t available = figure_in_file("/proc/meminfo", "MemAvailable:", KIB);
    for (size_t i = 0; i < COUNT_OF(hierarchies); i++)
        available = lower_limit(available, room_in_hierarchy(&scratch, &hierarchies[i]));
    arena_free(&scratch);
    return available;
}

void procfs_offer_to_oom_killer(pid_t pid)
{
    FILE *score = fopen(entry_of(pid, "oom_score_adj").text, "we");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
}

const char *procfs_boot_id(struct arena *arena)
{
    char text[PROCFS_SMALL_FILE];
    procfs_read(procfs_system_path(arena, "/proc/sys/kernel/random/boot_id"), text);
    return arena_copy(arena, text, strcspn(text, "\n"));
}
