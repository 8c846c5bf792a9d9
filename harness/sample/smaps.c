#include "sample/smaps.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "support/text.h"
#include "support/units.h"

/* Takes "START-END PERMISSIONS OFFSET DEVICE INODE NAME". */
static struct smaps_entry parse_heading(struct arena *arena, const char *line)
{
    enum {
        FIELDS_BEFORE_NAME = 5
    };
    struct smaps_entry entry = {0};
    char *at;
    entry.mapping.start = strtoull(line, &at, 16);
    entry.mapping.end = strtoull(at + (*at == '-'), &at, 16);
    entry.is_accessible = !text_starts_with(at, " ---");
    entry.mapping.kind = strlen(at) > 4 && at[4] == 's' ? MAPPING_SHARED : MAPPING_PRIVATE;
    for (int field = 0; field < FIELDS_BEFORE_NAME; field++) {
        line += strcspn(line, " \n");
        line += strspn(line, " ");
    }
    entry.name = arena_copy(arena, line, strcspn(line, "\n"));
    if (text_equal(entry.name, "[heap]"))
        entry.mapping.kind = MAPPING_MAIN_HEAP;
    return entry;
}

struct smaps smaps_read(struct arena *arena, pid_t pid)
{
    struct smaps smaps = {0};
    FILE *file = fopen(arena_format(arena, "/proc/%ld/smaps", (long)pid), "re");
    if (!file)
        return smaps;
    struct smaps_entry *entry = NULL;
    char line[PATH_MAX + 256];
    while (fgets(line, sizeof line, file)) {
        if (!isupper((unsigned char)*line)) {
            struct smaps_entry heading = parse_heading(arena, line);
            entry = text_starts_with(heading.name, "/memfd:clleak-") ? NULL : APPEND(arena, &smaps);
            if (entry)
                *entry = heading;
        } else if (entry && (text_starts_with(line, "Rss:") || text_starts_with(line, "Swap:"))) {
            entry->mapping.resident += strtoll(line + strcspn(line, " "), NULL, 10) * KIB;
        }
    }
    fclose(file);
    return smaps;
}

struct mappings smaps_read_mappings(struct arena *arena, pid_t pid)
{
    struct arena scratch = {0};
    struct smaps smaps = smaps_read(&scratch, pid);
    struct mappings mappings = {arena_alloc(arena, smaps.count * sizeof *mappings.items), 0};
    for (size_t i = 0; i < smaps.count; i++) {
        struct mapping mapping = smaps.items[i].mapping;
        struct mapping *before = mappings.count > 0 ? &mappings.items[mappings.count - 1] : NULL;
        if (smaps.items[i].is_accessible)
            mappings.items[mappings.count++] = mapping;
        else if (before && before->end == mapping.start)
            before->reserve = (int64_t)(mapping.end - mapping.start);
    }
    arena_free(&scratch);
    return mappings;
}
