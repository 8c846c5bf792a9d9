#include "probe/scan/scan.h"

#include <sys/mman.h>

#include "probe/heap/blocks.h"
#include "probe/heap/tallies.h"
#include "probe/opencl/callbacks.h"
#include "probe/opencl/ledger.h"
#include "probe/scan/last_stack.h"
#include "probe/scan/memory.h"

enum {
    /* Enough to count the visits of thousands of sites as far as they matter. */
    SEEN_SLOTS = 1 << 20,
    MOST_VISITS_COUNTED = 255
};

struct site_tally {
    struct wire_scanned scanned;
    uint32_t groups, holder_votes;
};

struct scan {
    struct graph graph;
    struct site_tally tallies[TRACE_MOST_SITES];
    size_t seen_count;
    uint64_t seen[SEEN_SLOTS];
};

static void add_callbacks_pointer(void *graph, uintptr_t pointer)
{
    graph_consider_word(graph, &(struct pointer_place){NO_NODE, {.holder_kind = HOLDER_CALLBACK}}, pointer);
}

/* A program that has released its contexts does clean up, so a handle that only main had was forgotten. */
static bool has_cleaned_up(enum scan_scope scope)
{
    return scope == SCAN_WHOLE_PROGRAM && !ledger_holds_a_context();
}

static void add_word_of_last_stack(void *context, uintptr_t word)
{
    struct graph *graph = context;
    graph_consider_word(
        graph,
        &(struct pointer_place){
            NO_NODE, {.holder_kind = HOLDER_STACK, .holds_only_blocks = has_cleaned_up(graph->scope)}},
        word);
}

static bool is_first_sight(struct scan *scan, const struct node *node, bool is_group, uint32_t number)
{
    uint64_t key = (uint64_t)node->site << 33 | (uint64_t)is_group << 32 | number;
    size_t slot = hash_mix(0, key) % SEEN_SLOTS;
    while (scan->seen[slot] && scan->seen[slot] != key)
        slot = (slot + 1) % SEEN_SLOTS;
    if (scan->seen[slot] || scan->seen_count > SEEN_SLOTS / 2)
        return false;
    scan->seen[slot] = key;
    scan->seen_count++;
    return true;
}

static void count_lost(struct scan *scan, uint32_t index)
{
    const struct node *node = graph_node(&scan->graph, index);
    struct site_tally *tally = &scan->tallies[node->site];
    tally->scanned.lost.count++;
    tally->scanned.lost.bytes += node->slot ? (int64_t)(node->end - node->start) : 0;
    if (tally->scanned.lost_visits < MOST_VISITS_COUNTED)
        tally->scanned.lost_visits += is_first_sight(scan, node, false, node->visit);
    if (tally->groups < MOST_VISITS_COUNTED)
        tally->groups += is_first_sight(scan, node, true, graph_group_of(&scan->graph, index));
}

/* Finds the holder of a majority in one go: each vote for another takes one away. */
static void count_held(struct scan *scan, const struct node *node)
{
    struct site_tally *tally = &scan->tallies[node->site];
    const struct root *root = (const struct root *)scan->graph.roots.items + node->root;
    struct wire_holder holder = {root->holder_kind, node->holding_site, root->address};
    tally->scanned.held++;
    if (tally->holder_votes == 0)
        tally->scanned.holder = holder;
    if (tally->scanned.holder.kind == holder.kind && tally->scanned.holder.site == holder.site)
        tally->holder_votes++;
    else
        tally->holder_votes--;
}

static void set_lost(const struct node *node, bool is_lost)
{
    if (!node->slot) {
        ledger_set_lost(node->object_type, node->start, is_lost);
        return;
    }
    union block_entry before = {*(block_slot *)node->slot};
    union block_entry after = before;
    after.is_lost = is_lost;
    if (before.has_site && before.index == node->site && before.visit == node->visit)
        atomic_compare_exchange_strong((block_slot *)node->slot, &before.bits, after.bits);
}

/* What the latest visit has made may be only in a register yet. */
static bool seems_lost(const struct scan *scan, const struct node *node, const struct wire_site *site)
{
    return node->reach == REACHED_BY_NONE &&
           (scan->graph.scope != SCAN_RISING_SITES || node->visit != (uint16_t)site->rise.visits);
}

static void count_nodes(struct scan *scan, const struct wire_trace *trace, bool is_second_look)
{
    for (uint32_t index = 0; index < scan->graph.nodes.count; index++) {
        const struct node *node = graph_node(&scan->graph, index);
        const struct wire_site *site = &trace->sites[node->site];
        if (!site_is_worth_a_scan(site, scan->graph.scope))
            continue;
        if (seems_lost(scan, node, site) && (node->was_lost || !is_second_look))
            count_lost(scan, index);
        else if (node->reach != REACHED_BY_NONE && node->root != NO_NODE)
            count_held(scan, node);
    }
}

/* Another thread may be moving pointers about, so something is lost only if a second look does not find it
 * either. Returns whether one is needed, which it is not for losses that are too few to prove anything. */
static bool mark_nodes(const struct scan *scan, const struct wire_trace *trace, bool is_second_look)
{
    bool has_new_losses = false;
    uint32_t fewest_visits = scan->graph.scope == SCAN_RISING_SITES ? LOST_VISITS_FOR_A_LEAK : 1;
    for (uint32_t index = 0; index < scan->graph.nodes.count; index++) {
        const struct node *node = graph_node(&scan->graph, index);
        if (!site_is_worth_a_scan(&trace->sites[node->site], scan->graph.scope))
            continue;
        bool is_lost = scan->tallies[node->site].scanned.lost_visits >= fewest_visits &&
                       seems_lost(scan, node, &trace->sites[node->site]) &&
                       (node->was_lost || !is_second_look);
        has_new_losses |= is_lost && !node->was_lost;
        if (is_lost != node->was_lost)
            set_lost(node, is_lost);
    }
    return has_new_losses;
}

/* The registers of other threads cannot be read, and each may be all that points to a group. What a test's
 * own thread has made is not taken to be there. */
static void publish(const struct scan *scan, struct wire_trace *trace)
{
    uint32_t other_threads = tallies_other_program_threads();
    for (uint32_t index = 1; index < trace_site_count(trace); index++) {
        struct wire_site *site = &trace->sites[index];
        if (!site_is_worth_a_scan(site, scan->graph.scope))
            continue;
        struct wire_scanned *scanned = scan->graph.scope == SCAN_RISING_SITES ? &site->scanned : &site->left;
        struct site_tally tally = scan->tallies[index];
        uint32_t hidden_groups =
            scan->graph.scope == SCAN_RISING_SITES || site->is_of_other_thread ? other_threads : 0;
        uint32_t groups = tally.groups > hidden_groups ? tally.groups - hidden_groups : 0;
        scanned->lost = tally.scanned.lost;
        /* Unless all blocks are known, such a pointer may be a stale one among the allocator's own. */
        bool is_unsure =
            tally.scanned.holder.kind == HOLDER_MAPPING && !blocks_are_all_known() && site->kind == SITE_HEAP;
        scanned->held = is_unsure ? 0 : tally.scanned.held;
        scanned->holder = tally.scanned.holder;
        scanned->lost_visits = tally.scanned.lost_visits < groups ? tally.scanned.lost_visits : groups;
        scanned->peaks = site->rise.peaks;
    }
}

/* Gives SCAN_MUST_WAIT if it needs a second look. */
static enum scan_outcome look(enum scan_scope scope, uintptr_t stack_pointer, bool is_second_look)
{
    struct wire_trace *trace = sites_trace();
    struct scan *scan = graph_map_scratch(sizeof *scan);
    if (!scan)
        return SCAN_CANNOT_READ;
    struct graph *graph = &scan->graph;
    graph->scope = scope;
    graph->ignores_rest_of_driver = scope == SCAN_ENDED_TESTS || has_cleaned_up(scope);
    graph_take_nodes(graph);
    callbacks_walk(add_callbacks_pointer, graph);
    if (scope != SCAN_RISING_SITES)
        last_stack_walk(add_word_of_last_stack, graph);
    bool is_whole =
        !graph->is_out_of_memory && memory_read_pointers(graph, trace, stack_pointer, is_second_look);
    graph_follow_pointers(graph);
    is_whole = is_whole && !graph->is_out_of_memory;
    if (is_whole)
        count_nodes(scan, trace, is_second_look);
    bool needs_second_look = is_whole && mark_nodes(scan, trace, is_second_look);
    if (is_whole && !needs_second_look)
        publish(scan, trace);
    graph_free(graph);
    munmap(scan, sizeof *scan);
    return needs_second_look ? SCAN_MUST_WAIT : is_whole ? SCAN_IS_DONE : SCAN_CANNOT_READ;
}

enum scan_outcome scan_for_pointers(enum scan_scope scope, uintptr_t stack_pointer)
{
    if (!ledger_try_lock())
        return SCAN_MUST_WAIT;
    bool stands_still = blocks_freeze();
    enum scan_outcome outcome = stands_still ? look(scope, stack_pointer, false) : SCAN_MUST_WAIT;
    if (stands_still && outcome == SCAN_MUST_WAIT)
        outcome = look(scope, stack_pointer, true);
    blocks_thaw();
    ledger_unlock();
    return outcome;
}
