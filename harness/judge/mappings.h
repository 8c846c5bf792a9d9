/* A process's mappings at one moment, and what was touched inside them between two moments. */
#ifndef CLLEAK_JUDGE_MAPPINGS_H
#define CLLEAK_JUDGE_MAPPINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum mapping_kind {
    MAPPING_PRIVATE,
    MAPPING_SHARED,    /* as the buffers of a device are */
    MAPPING_MAIN_HEAP, /* malloc's */
    MAPPING_KIND_COUNT
};

struct mapping {
    uint64_t start, end;
    int64_t resident;
    int64_t reserve; /* inaccessible address space right behind it, into which it may be extended */
    enum mapping_kind kind;
};

/* In the order of their addresses, without the inaccessible ones. */
struct mappings {
    struct mapping *items;
    size_t count;
};

struct mapping_changes {
    /* Newly resident in room that was there before, and that is small enough to count as a bound. */
    int64_t filled, filled_shared;
    int64_t room_left;                        /* in the mappings that were filled */
    int64_t other_growth[MAPPING_KIND_COUNT]; /* newly resident anywhere else */
};

struct mapping_changes mappings_compare(struct mappings earlier, struct mappings later);

#endif
