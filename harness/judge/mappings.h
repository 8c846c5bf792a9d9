/* A process's mappings at one moment, and what was touched inside them between two moments. */
#ifndef CLLEAK_JUDGE_MAPPINGS_H
#define CLLEAK_JUDGE_MAPPINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct mapping {
    uint64_t start, end;
    int64_t resident;
    int64_t reserve; /* inaccessible address space right behind it, into which it may be extended */
    bool is_shared;  /* as the buffers of a device are */
};

/* In the order of their addresses, without the inaccessible ones. */
struct mappings {
    struct mapping *items;
    size_t count;
};

struct mapping_changes {
    /* Newly resident in room that was there before, and that is small enough to count as a bound. */
    int64_t filled, filled_shared;
    int64_t room_left;     /* in the mappings that were filled */
    int64_t shared_growth; /* newly resident in any shared mapping, old or new */
};

struct mapping_changes mappings_compare(struct mappings earlier, struct mappings later);

#endif
