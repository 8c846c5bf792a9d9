#include "probe/sites.h"

#include <pthread.h>

#include "probe/heap/tallies.h"
#include "probe/library.h"
#include "probe/side_stack.h"
#include "probe/table.h"
#include "probe/unwind.h"

/* A proof needs three visits behind the latest one. A driver's small losses need twenty, and more than one of
 * its blocks may be in use. */
enum {
    PEAKS_FOR_A_SCAN = LOST_VISITS_FOR_A_LEAK + 1,
    PEAKS_FOR_A_SCAN_OF_A_DRIVER = 24,
    BYTES_FOR_AN_EARLY_SCAN = 1 << 20
};

enum {
    FRAMES_OF_AN_ALLOCATION = 4,
    FRAMES_OF_A_SANITIZER = 4
};

_Atomic unsigned sites_due_for_scan;
struct script_reader sites_script;

struct index {
    uintptr_t key;
    uint32_t index;
};

static _Atomic(struct wire_trace *) shared;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Their sizes are the counts that hold: those in the trace could be overwritten. */
static struct table sites = {.record_size = sizeof(struct index)};
static struct table places = {.record_size = sizeof(struct index)};
static uint32_t first_unused_site, unused_sites;

void sites_start(struct wire_trace *trace)
{
    trace->site_count = trace->place_count = 1;
    shared = trace;
}

void sites_forget(void)
{
    shared = NULL;
    sites_due_for_scan = 0;
    pthread_mutex_init(&lock, NULL);
    sites = places = (struct table){.record_size = sites.record_size};
    first_unused_site = unused_sites = 0;
    unwind_forget();
    side_stack_forget();
}

struct wire_trace *sites_trace(void)
{
    return atomic_load_explicit(&shared, memory_order_acquire);
}

void sites_note_overflow(void)
{
    struct wire_trace *trace = shared;
    if (trace)
        trace->has_overflowed = true;
}

/* Gives a new key the next index from 1, while that is below `limit`, and otherwise 0. */
static uint32_t index_of(struct table *table, uint64_t hash, size_t limit, bool *is_new)
{
    uintptr_t key = (uintptr_t)hash | 1;
    struct index *known = table->count + 1 < limit ? table_insert(table, key) : table_find(table, key);
    *is_new = known && !known->index;
    if (*is_new)
        known->index = (uint32_t)table->count;
    return known ? known->index : 0;
}

static uint16_t place_of(struct wire_trace *trace, struct script_frame frame)
{
    bool is_new;
    uint32_t index = index_of(&places, hash_mix(0, frame.position), TRACE_MOST_PLACES, &is_new);
    if (is_new) {
        sites_script.describe(frame.frame, &trace->places[index]);
        trace->place_count = index + 1;
    }
    return (uint16_t)index;
}

struct site_search {
    struct wire_trace *trace;
    struct stack_start start;
    enum site_kind kind;
    enum object_type object_type;
    uint32_t origin, test;
    uint32_t most_sites;
    uint32_t index; /* the answer */
    bool is_answered;
};

static uint64_t hash_of(const struct site_search *search, uint64_t native_hash, uint64_t script_hash)
{
    uint64_t context = (uint64_t)search->test << 32 | (uint64_t)current_driver << 16 | search->origin;
    return hash_mix(hash_mix(hash_mix(search->start.hint, context), native_hash), script_hash);
}

static uint32_t index_of_site(const struct site_search *search, uint64_t hash, bool *is_new)
{
    uint32_t index = index_of(&sites, hash, search->most_sites, is_new);
    if (!*is_new || unused_sites == 0)
        return index;
    index = ((struct index *)table_find(&sites, (uintptr_t)hash | 1))->index = first_unused_site;
    first_unused_site = (uint32_t)(search->trace->sites[index].key % TRACE_MOST_SITES);
    unused_sites--;
    return index;
}

static void find_or_add_site(void *argument)
{
    struct site_search *search = argument;
    struct wire_trace *trace = search->trace;
    struct script_frame script[TRACE_MOST_SCRIPT_FRAMES];
    uint64_t script_hash = 0;
    uint32_t script_depth = sites_script.list_frames ? sites_script.list_frames(script, &script_hash) : 0;
    struct native_stack native;
    unwind(search->start, &native);

    search->is_answered = pthread_mutex_trylock(&lock) == 0;
    if (!search->is_answered)
        return;
    bool is_new;
    uint64_t hash = hash_of(search, native.hash, script_hash);
    search->index = index_of_site(search, hash, &is_new);
    if (is_new) {
        struct wire_site *site = &trace->sites[search->index];
        *site = (struct wire_site){.kind = search->kind,
                                   .object_type = search->object_type,
                                   .origin = search->origin,
                                   .driver = current_driver,
                                   .is_in_driver = current_owner() != OWNER_PROGRAM,
                                   .depth = native.depth,
                                   .script_depth = script_depth,
                                   .test = search->test,
                                   .is_of_other_thread = !is_test_thread,
                                   .key = hash};
        strncat(site->call, current_call ? current_call : "", sizeof site->call - 1);
        memcpy(site->frames, native.frames, native.depth * sizeof *site->frames);
        for (uint32_t i = 0; i < FRAMES_OF_AN_ALLOCATION + (trace->has_sanitizer ? FRAMES_OF_A_SANITIZER : 0);
             i++)
            site->innermost = hash_mix(site->innermost, site->frames[i]);
        for (uint32_t i = 0; i < script_depth; i++)
            site->script[i] = place_of(trace, script[i]);
        trace->site_count = (uint32_t)sites.count + unused_sites + 1;
    }
    pthread_mutex_unlock(&lock);
    /* Now, since the process may never get to an orderly end. */
    if (is_new)
        library_update_list(trace);
}

/* Returns false if the site is new, and there is room for it. */
static bool find_known_site(struct site_search *search)
{
    uint64_t native_hash;
    uint64_t script_hash = 0;
    if (!unwind_recognise(search->start, &native_hash))
        return false;
    if (sites_script.list_frames)
        sites_script.list_frames(NULL, &script_hash);
    pthread_mutex_lock(&lock);
    const struct index *known = table_find(&sites, (uintptr_t)hash_of(search, native_hash, script_hash) | 1);
    search->index = known ? known->index : 0;
    bool is_settled = known || sites.count + 1 >= search->most_sites;
    pthread_mutex_unlock(&lock);
    return is_settled;
}

__attribute__((noinline)) static uint32_t find_site(struct site_search *search, const void *caller)
{
    search->start.base = __builtin_frame_address(0);
    search->start.hint = hash_mix(hash_mix(1, (uint64_t)search->kind << 32 | search->object_type),
                                  (uintptr_t)current_call ^ (uintptr_t)caller);
    while (!search->is_answered && !find_known_site(search)) {
        side_stack_run(find_or_add_site, search);
        if (!search->is_answered && pthread_mutex_lock(&lock) == 0)
            pthread_mutex_unlock(&lock);
    }
    return search->index;
}

uint32_t site_here(enum site_kind kind, enum object_type object_type, uint32_t origin)
{
    bool may_be_of_test = kind == SITE_OBJECT || kind == SITE_RETAIN;
    struct site_search search = {shared,
                                 .kind = kind,
                                 .object_type = object_type,
                                 .origin = origin,
                                 .test = may_be_of_test ? current_test : 0,
                                 .most_sites = TRACE_MOST_SITES};
    if (!search.trace)
        return 0;
    bool was_inside = inside_probe;
    inside_probe = true;
    uint32_t site = find_site(&search, NULL);
    inside_probe = was_inside;
    if (!site)
        sites_note_overflow();
    return site;
}

struct wire_site *site_of_references(uint32_t site)
{
    struct wire_trace *trace = site ? shared : NULL;
    return trace ? &trace->sites[site] : NULL;
}

bool site_is_worth_a_scan(const struct wire_site *site, enum scan_scope scope)
{
    if (site->kind != SITE_HEAP && (site->kind != SITE_OBJECT || site->object_type == OBJECT_MAP))
        return false;
    bool is_drivers = site->kind == SITE_HEAP && site->is_in_driver;
    if (scope == SCAN_ENDED_TESTS)
        return site->test != 0 && site->test != current_test;
    if (scope == SCAN_WHOLE_PROGRAM)
        return !is_drivers;
    if (scope == SCAN_SCREENED_SITES)
        return site->kind == SITE_HEAP && site->live.count > 0;
    bool needs_many = is_drivers && site->live.bytes < BYTES_FOR_AN_EARLY_SCAN;
    return site->test == 0 &&
           site->rise.peaks >= (needs_many ? PEAKS_FOR_A_SCAN_OF_A_DRIVER : PEAKS_FOR_A_SCAN);
}

/* Soon again where a proof is under way, once more to confirm an early one, and otherwise ever more seldom.
 * Gives a bit, or 0. */
static unsigned reason_for_scan(const struct wire_site *site)
{
    const struct wire_scanned *last = &site->scanned;
    uint32_t peaks = site->rise.peaks;
    if (last->is_distrusted || !site_is_worth_a_scan(site, SCAN_RISING_SITES))
        return 0;
    if (last->lost_visits >= LOST_VISITS_FOR_A_LEAK)
        return last->peaks < PEAKS_FOR_A_SCAN_OF_A_DRIVER && peaks >= PEAKS_FOR_A_SCAN_OF_A_DRIVER
                   ? 1U << SCAN_TO_CONFIRM
                   : 0;
    /* Stale pointers may have held the first few. */
    if (last->held > 0 && last->lost.count == 0 && last->peaks >= PEAKS_FOR_A_SCAN_OF_A_DRIVER)
        return peaks > 8 * last->peaks ? 1U << SCAN_TO_CONFIRM : 0;
    enum scan_reason reason = site->kind == SITE_OBJECT ? SCAN_FOR_REFERENCES
                              : site->is_in_driver      ? SCAN_FOR_DRIVERS_HEAP
                                                        : SCAN_FOR_PROGRAMS_HEAP;
    return peaks > (last->lost.count > 0 ? last->peaks + last->peaks / 2 : 8 * last->peaks) ? 1U << reason
                                                                                            : 0;
}

void site_note_rise(struct wire_site *site, int64_t amount)
{
    bool is_heap = site->kind == SITE_HEAP;
    struct wire_step now = {is_heap ? site->live.bytes : site->live.count, site->live.count,
                            is_heap ? tallies_read().bytes : 0, program_work, .tick = shared->tick};
    uint32_t peaks = site->rise.peaks;
    wire_rise_note(&site->rise, now, amount, program_activity);
    unsigned reason = site->rise.peaks != peaks ? reason_for_scan(site) : 0;
    if (reason & ~sites_due_for_scan)
        sites_due_for_scan |= reason;
}

static void add_to(struct wire_site *site, int64_t bytes, int64_t count)
{
    site->live.bytes += bytes;
    site->live.count += count;
    site->floor.bytes = site->live.bytes < site->floor.bytes ? site->live.bytes : site->floor.bytes;
    site->floor.count = site->live.count < site->floor.count ? site->live.count : site->floor.count;
}

void site_add(uint32_t site, int64_t bytes, int64_t count)
{
    struct wire_trace *trace = site ? shared : NULL;
    if (!trace)
        return;
    pthread_mutex_lock(&lock);
    add_to(&trace->sites[site], bytes, count);
    pthread_mutex_unlock(&lock);
}

/* The heap's many stacks must leave room for those of references, and those on trial for those that rise. */
struct site_use site_of_block(const void *caller, int64_t size, enum stack_reason reason)
{
    static const uint32_t eighths[] = {
        [STACK_ON_TRIAL] = 1, [STACK_FOR_A_TEST] = 6, [STACK_OF_A_RISING_KIND] = 7};
    struct site_search search = {shared, .kind = SITE_HEAP,
                                 .test = reason == STACK_FOR_A_TEST ? current_test : 0,
                                 .most_sites = TRACE_MOST_SITES / 8 * eighths[reason]};
    if (!search.trace || !find_site(&search, caller)) {
        if (reason == STACK_OF_A_RISING_KIND)
            sites_note_overflow();
        if (reason == STACK_FOR_A_TEST && search.trace)
            search.trace->has_dropped_blocks = true;
        return (struct site_use){0};
    }
    struct wire_site *site = &search.trace->sites[search.index];
    pthread_mutex_lock(&lock);
    add_to(site, size, 1);
    site_note_rise(site, size);
    struct site_use use = {search.index, site->rise.visits, site->rise.peaks};
    pthread_mutex_unlock(&lock);
    return use;
}

void site_remove_block(uint32_t site, int64_t size, bool was_lost)
{
    site_add(site, -size, -1);
    if (was_lost && shared)
        shared->sites[site].scanned.is_distrusted = true;
}

void sites_reset_floors(void)
{
    struct wire_trace *trace = shared;
    pthread_mutex_lock(&lock);
    for (uint32_t site = 1; site < trace_site_count(trace); site++)
        trace->sites[site].floor = trace->sites[site].live;
    pthread_mutex_unlock(&lock);
}

static bool has_done_its_job(const struct wire_site *site, uint32_t ended_test)
{
    return site->test != 0 && site->test != ended_test && site->live.count == 0 && !site->must_stay;
}

/* A retain says whose a reference may be, for as long as its objects have more than one each. */
static bool retain_has_done_its_job(const struct wire_site *retain, const struct wire_site *origin,
                                    uint32_t ended_test)
{
    bool may_explain = origin->must_stay || origin->live.count > origin->objects;
    return has_done_its_job(origin, ended_test) || (has_done_its_job(retain, ended_test) && !may_explain);
}

static void recycle(struct wire_trace *trace, uint32_t index)
{
    struct wire_site *site = &trace->sites[index];
    struct index *record = table_find(&sites, (uintptr_t)site->key | 1);
    if (!record || record->index != index)
        return;
    table_remove(&sites, record);
    site->kind = SITE_UNUSED;
    site->test = site->rise.step_count = 0;
    site->key = first_unused_site;
    first_unused_site = index;
    unused_sites++;
}

void sites_recycle(uint32_t ended_test)
{
    struct wire_trace *trace = shared;
    pthread_mutex_lock(&lock);
    for (uint32_t i = 1; i < trace_site_count(trace); i++)
        if (trace->sites[i].kind == SITE_RETAIN &&
            retain_has_done_its_job(&trace->sites[i],
                                    &trace->sites[trace->sites[i].origin % TRACE_MOST_SITES], ended_test))
            recycle(trace, i);
    for (uint32_t i = 1; i < trace_site_count(trace); i++)
        if (trace->sites[i].kind != SITE_RETAIN && has_done_its_job(&trace->sites[i], ended_test))
            recycle(trace, i);
    pthread_mutex_unlock(&lock);
}
