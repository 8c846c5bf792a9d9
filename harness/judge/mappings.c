/* What was touched inside a process's mappings between two moments. */
#include "judge/bounded_growth.h"

/* Neighbours merge and split as the process maps and unmaps, so what is compared is a region: a chain of
 * earlier and later mappings that overlap. This is one moment's side of it. */
struct side {
    const struct mapping *next, *end;
    int64_t size, resident, reserve;
    enum mapping_kind kind; /* of the last */
    bool is_programs;
};

static bool starts_before(const struct side *side, uint64_t address)
{
    return side->next < side->end && side->next->start < address;
}

/* Returns where the region now ends. */
static uint64_t take_mapping(struct side *side, uint64_t region_end)
{
    const struct mapping *mapping = side->next++;
    side->size += (int64_t)(mapping->end - mapping->start);
    side->resident += mapping->resident;
    side->reserve += mapping->reserve;
    side->kind = mapping->kind;
    side->is_programs |= mapping->is_programs;
    return mapping->end > region_end ? mapping->end : region_end;
}

static void take_region(struct side *earlier, struct side *later)
{
    *earlier = (struct side){.next = earlier->next, .end = earlier->end};
    *later = (struct side){.next = later->next, .end = later->end};
    bool earlier_is_first = later->next == later->end || starts_before(earlier, later->next->start);
    uint64_t end = take_mapping(earlier_is_first ? earlier : later, 0);
    while (starts_before(earlier, end) || starts_before(later, end))
        end = take_mapping(starts_before(earlier, end) ? earlier : later, end);
}

struct mapping_changes mappings_compare(struct mappings earlier, struct mappings later)
{
    struct mapping_changes changes = {0};
    if (earlier.count == 0 || later.count == 0)
        return changes;
    struct side before = {.next = earlier.items, .end = earlier.items + earlier.count};
    struct side after = {.next = later.items, .end = later.items + later.count};
    while (before.next < before.end || after.next < after.end) {
        take_region(&before, &after);
        enum mapping_kind kind = after.size > 0 ? after.kind : before.kind;
        int64_t growth = after.resident - before.resident;
        /* Whatever the region was extended by may hold all of the growth. */
        int64_t filled = growth - (after.size > before.size ? after.size - before.size : 0);
        if (filled < 0 || before.size - before.resident + before.reserve > LARGEST_BOUNDING_ROOM)
            filled = 0;
        changes.filled += filled;
        changes.filled_shared += kind == MAPPING_SHARED ? filled : 0;
        changes.filled_programs += after.is_programs ? filled : 0;
        changes.room_left += filled > 0 ? after.size - after.resident : 0;
        changes.other_growth[kind] += growth - filled;
    }
    return changes;
}
