#include "trace/resource_snapshot.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sample/smaps.h"
#include "support/files.h"
#include "support/text.h"

static const char anonymous[] = "anonymous memory";

static int compare(const void *left, const void *right)
{
    const struct resource *a = left;
    const struct resource *b = right;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

static void sort_and_merge(struct resource_snapshot *snapshot)
{
    if (snapshot->count == 0)
        return;
    qsort(snapshot->items, snapshot->count, sizeof *snapshot->items, compare);
    struct resource *last = snapshot->items;
    for (const struct resource *entry = last + 1; entry < snapshot->items + snapshot->count; entry++) {
        if (compare(last, entry) != 0) {
            *++last = *entry;
            continue;
        }
        last->count += entry->count;
        last->mapped += entry->mapped;
        last->resident += entry->resident;
    }
    snapshot->count = (size_t)(last + 1 - snapshot->items);
}

static void count_mappings(struct arena *arena, pid_t pid, struct resource_snapshot *snapshot)
{
    struct smaps smaps = smaps_read(arena, pid);
    FOR_EACH (const struct smaps_entry, entry, smaps)
        *APPEND(arena, snapshot) =
            (struct resource){FINDING_MAPPING, *entry->name ? entry->name : anonymous, 1,
                              (int64_t)(entry->mapping.end - entry->mapping.start), entry->mapping.resident};
}

static void count_fds(struct arena *arena, const char *process, struct resource_snapshot *snapshot)
{
    const char *folder = path_join(arena, process, "fd");
    struct string_list fds = folder_list(arena, folder);
    for (size_t i = 0; i < fds.count; i++) {
        char target[PATH_MAX];
        ssize_t length = readlink(path_join(arena, folder, fds.items[i]), target, sizeof target);
        if (length > 0)
            *APPEND(arena, snapshot) =
                (struct resource){FINDING_FD, arena_copy(arena, target, (size_t)length), .count = 1};
    }
}

static void count_threads(struct arena *arena, const char *process, struct resource_snapshot *snapshot)
{
    const char *folder = path_join(arena, process, "task");
    struct string_list threads = folder_list(arena, folder);
    for (size_t i = 0; i < threads.count; i++) {
        char name[64] = "";
        FILE *file = fopen(arena_format(arena, "%s/%s/comm", folder, threads.items[i]), "re");
        if (file && fgets(name, sizeof name, file))
            *APPEND(arena, snapshot) =
                (struct resource){FINDING_THREAD, arena_format(arena, "%s", text_trim(name)), .count = 1};
        if (file)
            fclose(file);
    }
}

struct resource_snapshot resource_snapshot_take(struct arena *arena, pid_t pid, uint64_t cycle,
                                                int64_t probe_bytes)
{
    struct resource_snapshot snapshot = {.cycle = cycle};
    const char *process = arena_format(arena, "/proc/%ld", (long)pid);
    *APPEND(arena, &snapshot) = (struct resource){FINDING_MAPPING, anonymous, 0, -probe_bytes, -probe_bytes};
    count_mappings(arena, pid, &snapshot);
    count_fds(arena, process, &snapshot);
    count_threads(arena, process, &snapshot);
    sort_and_merge(&snapshot);
    return snapshot;
}

static const char *pattern_of(struct arena *arena, const char *name)
{
    /* Files that multiply have names and folders of random letters, so only the top and the ending are kept.
     */
    const char *last_slash = strrchr(name, '/');
    if (*name == '/' && last_slash > name) {
        const char *second_slash = strchr(name + 1, '/');
        const char *ending = strrchr(last_slash, '.');
        bool is_deep = last_slash > second_slash;
        return arena_format(arena, "%.*s/%s*%s", (int)(second_slash - name), name, is_deep ? ".../" : "",
                            ending ? ending : "");
    }
    char *pattern = arena_alloc(arena, strlen(name) + 1);
    for (char *end = pattern; *name; end++) {
        size_t digits = strspn(name, "0123456789");
        *end = (char)(digits > 0 ? '*' : *name);
        name += digits > 0 ? digits : 1;
    }
    return pattern;
}

static void add_changes(struct arena *arena, struct resource_snapshot from, struct resource_snapshot other,
                        int64_t sign, struct resource_snapshot *changes)
{
    for (size_t i = 0; i < from.count; i++) {
        struct resource entry = from.items[i];
        bool is_in_both = other.count > 0 && bsearch(&entry, other.items, other.count, sizeof entry, compare);
        *APPEND(arena, changes) =
            (struct resource){entry.kind, is_in_both ? entry.name : pattern_of(arena, entry.name),
                              sign * entry.count, sign * entry.mapped, sign * entry.resident};
    }
}

struct resource_snapshot resource_snapshot_changes(struct arena *arena, struct resource_snapshot earlier,
                                                   struct resource_snapshot later)
{
    struct resource_snapshot changes = {.cycle = later.cycle - earlier.cycle};
    add_changes(arena, later, earlier, 1, &changes);
    add_changes(arena, earlier, later, -1, &changes);
    sort_and_merge(&changes);
    return changes;
}
