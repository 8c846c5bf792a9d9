#include "probe/scan/graph.h"

#include <sys/mman.h>

#include "probe/heap/block_map.h"
#include "probe/heap/sanitizer.h"
#include "probe/opencl/ledger.h"

enum {
    FIRST_ARRAY_SIZE = 1 << 20,
    /* A pointer may have a tag in its lowest bits, or stand one element before an array that counts from 1.
     */
    POINTER_SLACK = 8,
    /* A driver may number its objects, and then any integer looks like a handle. */
    LOWEST_POINTER = 1 << 16
};

struct edge {
    unsigned target : 31, is_doubtful : 1;
};

/* A mapping that is only writable is not scanned, and every processor reads it all the same. */
void *graph_map_scratch(size_t size)
{
    void *memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static void *graph_append(struct graph *graph, struct growing_array *array, size_t item_size)
{
    if ((array->count + 1) * item_size > array->size) {
        size_t size = array->size ? 2 * array->size : FIRST_ARRAY_SIZE;
        void *items =
            array->items ? mremap(array->items, array->size, size, MREMAP_MAYMOVE) : graph_map_scratch(size);
        graph->is_out_of_memory |= !items || items == MAP_FAILED;
        if (!items || items == MAP_FAILED)
            return NULL;
        array->items = items;
        array->size = size;
    }
    return (char *)array->items + array->count++ * item_size;
}

static void add_node(struct graph *graph, struct node node)
{
    struct node *added = graph_append(graph, &graph->nodes, sizeof node);
    if (!added)
        return;
    *added = node;
    added->group = NO_NODE;
}

static void add_block(void *context, uintptr_t address, block_slot *slot, union block_entry entry)
{
    struct graph *graph = context;
    struct block block = {address, address + (uintptr_t)block_entry_size(entry),
                          entry.has_site ? (uint32_t)graph->nodes.count : NO_NODE, entry.owner};
    struct block *added = graph_append(graph, &graph->blocks, sizeof block);
    if (graph->is_out_of_memory)
        return;
    /* The earlier of two that overlap was freed behind the probe's back. */
    if (graph->blocks.count > 1 && added[-1].end > address) {
        graph->blocks.count--;
        graph->nodes.count -= (--added)->node != NO_NODE;
        block.node = entry.has_site ? (uint32_t)graph->nodes.count : NO_NODE;
    }
    *added = block;
    if (entry.has_site)
        add_node(graph, (struct node){block.start, block.end, (void *)slot, .site = entry.index,
                                      .visit = entry.visit, .owner = entry.owner, .was_lost = entry.is_lost});
}

static void add_object(void *context, struct ledger_object object)
{
    struct graph *graph = context;
    int64_t size = object.type == OBJECT_SVM_BLOCK && object.bytes > 0 ? object.bytes : POINTER_SLACK - 1;
    if (object.handle >= LOWEST_POINTER &&
        site_is_worth_a_scan(site_of_references(object.site), graph->scope))
        add_node(graph, (struct node){object.handle, object.handle + (uintptr_t)size, .site = object.site,
                                      .visit = object.visit, .object_type = (uint8_t)object.type,
                                      .was_lost = object.is_lost});
}

static void sift_down(struct node *nodes, size_t parent, size_t count)
{
    struct node sinking = nodes[parent];
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        child += child + 1 < count && nodes[child + 1].start > nodes[child].start;
        if (nodes[child].start <= sinking.start)
            break;
        nodes[parent] = nodes[child];
    }
    nodes[parent] = sinking;
}

/* A heapsort, since qsort allocates. */
static void sort_nodes(struct node *nodes, size_t count)
{
    for (size_t parent = count / 2; parent-- > 0;)
        sift_down(nodes, parent, count);
    while (count-- > 1) {
        struct node highest = nodes[0];
        nodes[0] = nodes[count];
        nodes[count] = highest;
        sift_down(nodes, 0, count);
    }
}

static void index_nodes(struct graph *graph)
{
    uintptr_t highest = 0;
    graph->lowest = UINTPTR_MAX;
    for (uint32_t index = 0; index < graph->nodes.count; index++) {
        const struct node *node = graph_node(graph, index);
        uintptr_t lowest = node->start - POINTER_SLACK;
        graph->lowest = lowest < graph->lowest ? lowest : graph->lowest;
        highest = node->end > highest ? node->end : highest;
        uint64_t first = lowest >> INDEX_SHIFT;
        for (uint64_t page = first; page <= node->end >> INDEX_SHIFT && page < first + INDEX_SLOTS; page++) {
            struct page_nodes *nodes = &graph->pages[page % INDEX_SLOTS];
            if (!node->slot)
                graph->page_has_object[page % INDEX_SLOTS] = true;
            else
                *nodes = (struct page_nodes){nodes->end_block > 0 ? nodes->first_block : index, index + 1};
        }
    }
    graph->span = highest > graph->lowest ? highest - graph->lowest : 0;
}

void graph_take_nodes(struct graph *graph)
{
    block_map_walk(add_block, graph);
    graph->block_count = graph->nodes.count;
    ledger_walk(add_object, graph);
    if (graph->nodes.count > graph->block_count)
        sort_nodes(graph_node(graph, graph->block_count), graph->nodes.count - graph->block_count);
    index_nodes(graph);
}

/* The first of these nodes that starts after the pointer, or `end`. */
static size_t node_after(const struct graph *graph, size_t first, size_t end, uintptr_t pointer)
{
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (graph_node(graph, middle)->start <= pointer)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static void add_edge(struct graph *graph, const struct pointer_place *place, size_t target, bool is_doubtful)
{
    if (place->node == target || sanitizer_forbids(place->root.address))
        return;
    if (place->node == NO_NODE) {
        /* Where one block may be all that a test has lost, a stale pointer costs the whole proof. */
        bool is_stale =
            (graph->ignores_rest_of_driver && place->root.is_drivers &&
             graph_node(graph, target)->owner == OWNER_PROGRAM) ||
            (graph->scope != SCAN_RISING_SITES && is_doubtful && place->root.holder_kind == HOLDER_DOUBTFUL);
        if (is_stale)
            return;
        struct root *root = graph_append(graph, &graph->roots, sizeof *root);
        if (root) {
            *root = place->root;
            root->node = (uint32_t)target;
            is_doubtful |= root->is_drivers && graph_node(graph, target)->owner == OWNER_PROGRAM;
            root->holder_kind = is_doubtful ? HOLDER_DOUBTFUL : root->holder_kind;
        }
        return;
    }
    /* Memory is read in order, so the edges of a block lie together. */
    struct node *source = graph_node(graph, place->node);
    source->first_edge = source->edge_count > 0 ? source->first_edge : (uint32_t)graph->edges.count;
    struct edge *edge = graph_append(graph, &graph->edges, sizeof *edge);
    if (edge) {
        *edge = (struct edge){target & INT32_MAX, is_doubtful};
        source->edge_count++;
    }
}

static void add_pointer_to_block(struct graph *graph, const struct pointer_place *place, uintptr_t pointer,
                                 struct page_nodes page)
{
    size_t after = node_after(graph, page.first_block, page.end_block, pointer);
    uintptr_t end = after > page.first_block ? graph_node(graph, after - 1)->end : 0;
    /* glibc's lists of free blocks point at the last word of the block before. */
    if (pointer <= end)
        add_edge(graph, place, after - 1, pointer + sizeof pointer >= end);
    if (pointer >= end && after < page.end_block &&
        pointer + POINTER_SLACK >= graph_node(graph, after)->start)
        add_edge(graph, place, after, true);
}

void graph_add_pointer(struct graph *graph, const struct pointer_place *place, uintptr_t pointer)
{
    size_t slot = (pointer >> INDEX_SHIFT) % INDEX_SLOTS;
    if (graph->pages[slot].end_block > 0)
        add_pointer_to_block(graph, place, pointer, graph->pages[slot]);
    if (!graph->page_has_object[slot] || place->root.holds_only_blocks)
        return;
    size_t after = node_after(graph, graph->block_count, graph->nodes.count, pointer);
    if (after > graph->block_count && pointer <= graph_node(graph, after - 1)->end)
        add_edge(graph, place, after - 1, false);
}

static void put_off(struct graph *graph, uint32_t node)
{
    uint32_t *waiting = graph_append(graph, &graph->waiting, sizeof *waiting);
    if (waiting)
        *waiting = node;
}

static uint32_t take_waiting(struct graph *graph)
{
    return graph->waiting.count > 0 ? ((uint32_t *)graph->waiting.items)[--graph->waiting.count] : NO_NODE;
}

static struct edge edge_of(const struct graph *graph, const struct node *node, uint32_t number)
{
    return ((const struct edge *)graph->edges.items)[node->first_edge + number];
}

/* A driver has every handle, so its own copies do not count. What the program allocated does, wherever it is.
 */
static void reach(struct graph *graph, uint32_t index, enum reach by, uint32_t root, const struct node *from)
{
    struct node *node = graph_node(graph, index);
    if (!node->slot)
        by = by == REACHED_BY_PROGRAM ? by : REACHED_BY_NONE;
    else if (node->owner != OWNER_DRIVER_THREAD)
        by = node->owner == OWNER_PROGRAM ? REACHED_BY_PROGRAM : REACHED_BY_DRIVER;
    if (by <= node->reach)
        return;
    if (node->reach == REACHED_BY_NONE) {
        node->root = root;
        node->holding_site = !from ? 0 : from->site == node->site ? from->holding_site : from->site;
    }
    node->reach = (uint8_t)by;
    put_off(graph, index);
}

/* A driver's blocks are seldom cleared, and hardly ever hold the program's. */
static bool is_doubtful(const struct graph *graph, const struct node *from, struct edge edge)
{
    return edge.is_doubtful ||
           (from->owner != OWNER_PROGRAM && graph_node(graph, edge.target)->owner == OWNER_PROGRAM);
}

/* Doubtful pointers come last, so that they name no holder where there is a better one. */
static void follow_roots(struct graph *graph, enum holder_kind kind)
{
    bool takes_all = kind == HOLDER_DOUBTFUL;
    for (uint32_t index = 0; takes_all && index < graph->block_count; index++)
        if (graph_node(graph, index)->reach != REACHED_BY_NONE)
            put_off(graph, index);
    const struct root *roots = graph->roots.items;
    for (uint32_t i = 0; i < graph->roots.count; i++)
        if (roots[i].holder_kind == kind)
            reach(graph, roots[i].node, roots[i].is_drivers ? REACHED_BY_DRIVER : REACHED_BY_PROGRAM,
                  takes_all ? NO_NODE : i, NULL);
    for (uint32_t index; (index = take_waiting(graph)) != NO_NODE;) {
        const struct node *node = graph_node(graph, index);
        for (uint32_t i = 0; i < node->edge_count; i++)
            if (takes_all || !is_doubtful(graph, node, edge_of(graph, node, i)))
                reach(graph, edge_of(graph, node, i).target, node->reach, takes_all ? NO_NODE : node->root,
                      node);
    }
}

/* The group takes in each earlier one whose first node it points to. */
static void gather_group(struct graph *graph, uint32_t first)
{
    graph_node(graph, first)->group = first;
    for (uint32_t index = first; index != NO_NODE; index = take_waiting(graph)) {
        const struct node *node = graph_node(graph, index);
        for (uint32_t i = 0; i < node->edge_count; i++) {
            uint32_t next = edge_of(graph, node, i).target;
            struct node *target = graph_node(graph, next);
            bool is_new = target->group == NO_NODE;
            if (target->reach != REACHED_BY_NONE || (!is_new && target->group != next))
                continue;
            target->group = first;
            if (is_new)
                put_off(graph, next);
        }
    }
}

void graph_follow_pointers(struct graph *graph)
{
    for (enum holder_kind kind = 0; kind < HOLDER_KIND_COUNT; kind++)
        follow_roots(graph, kind);
    for (uint32_t index = 0; index < graph->nodes.count; index++)
        if (graph_node(graph, index)->reach == REACHED_BY_NONE && graph_node(graph, index)->group == NO_NODE)
            gather_group(graph, index);
}

uint32_t graph_group_of(struct graph *graph, uint32_t node)
{
    /* It halves the way as it goes, since a list that is read backwards makes a long one. */
    for (struct node *at; (at = graph_node(graph, node))->group != node; node = at->group)
        at->group = graph_node(graph, at->group)->group;
    return node;
}

void graph_free(struct graph *graph)
{
    struct growing_array *arrays[] = {&graph->nodes, &graph->blocks, &graph->edges, &graph->roots,
                                      &graph->waiting};
    for (size_t i = 0; i < sizeof arrays / sizeof(struct growing_array *); i++)
        if (arrays[i]->items)
            munmap(arrays[i]->items, arrays[i]->size);
}
