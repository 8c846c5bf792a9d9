/* Tells RSS that grows for ever from RSS that fills mappings of fixed size. docs/method.md explains the
 * method. */
#ifndef CLLEAK_JUDGE_BOUNDED_GROWTH_H
#define CLLEAK_JUDGE_BOUNDED_GROWTH_H

#include "judge/verdict.h"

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
    bool is_programs; /* it has asked for some of it with mmap */
};

/* In the order of their addresses, without the inaccessible ones. */
struct mappings {
    struct mapping *items;
    size_t count;
};

struct mapping_changes {
    /* Newly resident in room that was there before, and that is small enough to count as a bound. */
    int64_t filled, filled_shared, filled_programs;
    int64_t room_left;                        /* in the mappings that were filled */
    int64_t other_growth[MAPPING_KIND_COUNT]; /* newly resident anywhere else */
};

struct mapping_changes mappings_compare(struct mappings earlier, struct mappings later);

enum {
    PAGE_HISTORY_SNAPSHOTS = 128
};

struct page_snapshot {
    uint64_t cycle;
    struct mappings mappings;
    struct arena arena;
};

/* Starts zeroed. Each point of `rss` goes with the latest snapshot at or before its cycle. */
struct page_history {
    struct series rss;
    double least_change; /* of RSS, that is worth a snapshot however short the run is */
    int64_t heap;        /* at the last point */
    double unexplained;  /* bytes by which RSS has moved since the last snapshot, and the heap has not */
    struct page_snapshot snapshots[PAGE_HISTORY_SNAPSHOTS];
    size_t count;
};

/* Adds a checkpoint's figures. Returns a snapshot for the caller to fill if RSS has moved in a way that the
 * heap does not explain, and otherwise NULL. */
struct page_snapshot *page_history_add(struct page_history *history, struct point rss, int64_t heap);
void page_history_free(struct page_history *history);

/* Judges `metrics[METRIC_RSS]` again without what is bounded. `has_own_allocator` says that the process also
 * hands out memory that the heap does not count. */
void judge_bounded_growth(const struct page_history *history, struct rules rules, bool has_own_allocator,
                          struct assessment metrics[METRIC_COUNT]);
/* For a run whose time is up. If only uneven steps of malloc's own pool leave RSS and address space in doubt,
 * while live heap is flat, they become unavailable and say what they did rule out. */
void drop_allocator_steps(struct arena *arena, const struct page_history *history, struct rules rules,
                          struct assessment metrics[METRIC_COUNT]);

#endif
