/* The live blocks and objects that have a site, and the pointers that lead to them. Any other live block is
 * taken to be in use, which spares following the million of a compiler. It lasts for one scan, in memory that
 * is mapped for it. */
#ifndef CLLEAK_PROBE_SCAN_GRAPH_H
#define CLLEAK_PROBE_SCAN_GRAPH_H

#include "probe/sites.h"

#define NO_NODE UINT32_MAX

enum {
    INDEX_SHIFT = 12,
    INDEX_SLOTS = 1 << 18
};

enum reach {
    REACHED_BY_NONE,
    REACHED_BY_DRIVER,
    REACHED_BY_PROGRAM
};

/* A block, or the handle of an object. */
struct node {
    uintptr_t start, end;
    void *slot; /* of a block in the map; NULL for an object */
    uint32_t first_edge, edge_count;
    uint32_t root;  /* that it was first reached from; NO_NODE if only by way of a doubtful pointer */
    uint32_t group; /* of a lost one: the node that it hangs from, which may be itself */
    uint16_t site, visit;
    uint16_t holding_site; /* of the last block on the way to it that has another site */
    uint8_t owner, object_type, reach;
    bool was_lost;
};

/* Any live block. */
struct block {
    uintptr_t start, end;
    uint32_t node; /* NO_NODE if it has no site */
    enum owner owner;
};

/* A pointer outside every node. */
struct root {
    uintptr_t address;
    uint32_t node;
    uint8_t holder_kind;
    bool is_drivers, holds_only_blocks;
};

struct growing_array {
    void *items;
    size_t count, size;
};

/* Starts zeroed, but for `scope` and the flag after it. */
struct graph {
    struct growing_array nodes; /* the blocks by address, and then the objects by handle */
    struct growing_array blocks, edges, roots, waiting;
    size_t block_count; /* among the nodes */
    enum scan_scope scope;
    /* Whether the driver can have been given a block of the program's only in a block that has a site. */
    bool ignores_rest_of_driver;
    bool is_out_of_memory;
    /* Most words are no pointers, which their size or the page that they would point into shows at once. */
    uintptr_t lowest, span;
    struct page_nodes {
        uint32_t first_block, end_block; /* of all pages that have this slot */
    } pages[INDEX_SLOTS];
    bool page_has_object[INDEX_SLOTS];
};

static inline struct node *graph_node(const struct graph *graph, size_t index)
{
    return (struct node *)graph->nodes.items + index;
}

/* Zeroed memory that the scan does not read, to be unmapped after it; NULL when there is none. */
void *graph_map_scratch(size_t size);
/* Takes the blocks of the map, and the objects of the sites that are worth a scan. The caller holds the
 * ledger's lock. */
void graph_take_nodes(struct graph *graph);

/* Where a pointer lies: in a node, or else at a root. */
struct pointer_place {
    uint32_t node;
    struct root root;
};

void graph_add_pointer(struct graph *graph, const struct pointer_place *place, uintptr_t pointer);

static inline void graph_consider_word(struct graph *graph, const struct pointer_place *place, uint64_t word)
{
    if (word - graph->lowest <= graph->span)
        graph_add_pointer(graph, place, (uintptr_t)word);
}

/* Sets each node's `reach`, and what follows from it. An object is reached only by the program. */
void graph_follow_pointers(struct graph *graph);
/* For a node that was not reached: one number for all that a single pointer would have kept. */
uint32_t graph_group_of(struct graph *graph, uint32_t node);
void graph_free(struct graph *graph);

#endif
