#include "measure/census.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/files.h"
#include "support/text.h"
#include "support/units.h"

static const char anonymous[] = "anonymous memory";

static int compare(const void *left, const void *right)
{
    const struct census_entry *a = left;
    const struct census_entry *b = right;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

static void sort_and_merge(struct census *census)
{
    if (census->count == 0)
        return;
    qsort(census->items, census->count, sizeof *census->items, compare);
    struct census_entry *last = census->items;
    for (const struct census_entry *entry = last + 1; entry < census->items + census->count; entry++) {
        if (compare(last, entry) != 0) {
            *++last = *entry;
            continue;
        }
        last->count += entry->count;
        last->mapped += entry->mapped;
        last->resident += entry->resident;
    }
    census->count = (size_t)(last + 1 - census->items);
}

static const char *mapping_name(struct arena *arena, const char *line)
{
    enum {
        FIELDS_BEFORE_NAME = 5
    };
    for (int field = 0; field < FIELDS_BEFORE_NAME; field++) {
        line += strcspn(line, " \n");
        line += strspn(line, " ");
    }
    size_t length = strcspn(line, "\n");
    return length > 0 ? arena_copy(arena, line, length) : anonymous;
}

static void count_mappings(struct arena *arena, const char *process, struct census *census)
{
    FILE *file = fopen(path_join(arena, process, "smaps"), "re");
    if (!file)
        return;
    struct census_entry *entry = NULL;
    char line[PATH_MAX + 256];
    while (fgets(line, sizeof line, file)) {
        const char *figure = line + strcspn(line, " ");
        if (!isupper((unsigned char)*line)) {
            entry = APPEND(arena, census);
            *entry = (struct census_entry){FINDING_MAPPING, mapping_name(arena, line), .count = 1};
        } else if (entry && text_starts_with(line, "Size:")) {
            entry->mapped = strtoll(figure, NULL, 10) * KIB;
        } else if (entry && (text_starts_with(line, "Rss:") || text_starts_with(line, "Swap:"))) {
            entry->resident += strtoll(figure, NULL, 10) * KIB;
        }
    }
    fclose(file);
}

static void count_fds(struct arena *arena, const char *process, struct census *census)
{
    const char *folder = path_join(arena, process, "fd");
    struct string_list fds = folder_list(arena, folder);
    for (size_t i = 0; i < fds.count; i++) {
        char target[PATH_MAX];
        ssize_t length = readlink(path_join(arena, folder, fds.items[i]), target, sizeof target);
        if (length > 0)
            *APPEND(arena, census) =
                (struct census_entry){FINDING_FD, arena_copy(arena, target, (size_t)length), .count = 1};
    }
}

static void count_threads(struct arena *arena, const char *process, struct census *census)
{
    const char *folder = path_join(arena, process, "task");
    struct string_list threads = folder_list(arena, folder);
    for (size_t i = 0; i < threads.count; i++) {
        char name[64] = "";
        FILE *file = fopen(arena_format(arena, "%s/%s/comm", folder, threads.items[i]), "re");
        if (file && fgets(name, sizeof name, file))
            *APPEND(arena, census) =
                (struct census_entry){FINDING_THREAD, arena_format(arena, "%s", text_trim(name)), .count = 1};
        if (file)
            fclose(file);
    }
}

struct census census_take(struct arena *arena, pid_t pid, uint64_t cycle, int64_t probe_bytes)
{
    struct census census = {.cycle = cycle};
    const char *process = arena_format(arena, "/proc/%ld", (long)pid);
    *APPEND(arena, &census) =
        (struct census_entry){FINDING_MAPPING, anonymous, 0, -probe_bytes, -probe_bytes};
    count_mappings(arena, process, &census);
    count_fds(arena, process, &census);
    count_threads(arena, process, &census);
    sort_and_merge(&census);
    return census;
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

static void add_changes(struct arena *arena, struct census from, struct census other, int64_t sign,
                        struct census *changes)
{
    for (size_t i = 0; i < from.count; i++) {
        struct census_entry entry = from.items[i];
        if (text_starts_with(entry.name, "/memfd:clleak-"))
            continue;
        bool is_in_both = other.count > 0 && bsearch(&entry, other.items, other.count, sizeof entry, compare);
        *APPEND(arena, changes) =
            (struct census_entry){entry.kind, is_in_both ? entry.name : pattern_of(arena, entry.name),
                                  sign * entry.count, sign * entry.mapped, sign * entry.resident};
    }
}

struct census census_difference(struct arena *arena, struct census earlier, struct census later)
{
    struct census changes = {.cycle = later.cycle - earlier.cycle};
    add_changes(arena, later, earlier, 1, &changes);
    add_changes(arena, earlier, later, -1, &changes);
    sort_and_merge(&changes);
    return changes;
}
