#include "probe/sites.h"

#include <pthread.h>
#include <unwind.h>

#include "probe/library.h"
#include "probe/table.h"

PROBE_THREAD_LOCAL const char *current_call;
PROBE_THREAD_LOCAL const char *current_place;
PROBE_THREAD_LOCAL bool inside_probe;

struct known_stack {
    uintptr_t hash;
    uint32_t site;
};

static _Atomic(struct wire_trace *) shared;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table stacks = {.record_size = sizeof(struct known_stack)};

void sites_start(struct wire_trace *trace)
{
    trace->site_count = 1;
    shared = trace;
}

void sites_forget(void)
{
    shared = NULL;
    pthread_mutex_init(&lock, NULL);
    stacks = (struct table){.record_size = stacks.record_size};
}

static struct wire_trace *trace_if_on(void)
{
    struct wire_trace *trace = atomic_load_explicit(&shared, memory_order_acquire);
    return trace && atomic_load_explicit(&trace->is_on, memory_order_relaxed) ? trace : NULL;
}

bool sites_are_on(void)
{
    return trace_if_on() != NULL;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data)
{
    struct wire_site *site = data;
    uintptr_t return_address = _Unwind_GetIP(context);
    if (return_address)
        site->frames[site->depth++] = return_address - 1; /* within the call, for the right line */
    return return_address && site->depth < TRACE_MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 29;
}

static uintptr_t hash_of(const struct wire_site *site)
{
    uint64_t hash = mix(mix(mix(site->kind + 1, site->object_type), site->origin), (uintptr_t)current_call);
    for (uint32_t i = 0; i < site->depth; i++)
        hash = mix(hash, site->frames[i]);
    for (const char *at = current_place; at && *at; at++)
        hash = mix(hash, (unsigned char)*at);
    return (uintptr_t)hash | 1;
}

uint32_t site_here(enum site_kind kind, enum object_type object_type, uint32_t origin)
{
    struct wire_trace *trace = trace_if_on();
    if (!trace || (kind == SITE_UNDESTROYED && !trace->follows_destruction))
        return 0;
    struct wire_site here = {.kind = kind, .object_type = object_type, .origin = origin};
    _Unwind_Backtrace(add_frame, &here);

    pthread_mutex_lock(&lock);
    uintptr_t hash = hash_of(&here);
    bool has_room = trace->site_count < TRACE_MOST_SITES;
    struct known_stack *known = has_room ? table_insert(&stacks, hash) : table_find(&stacks, hash);
    bool is_new = known && !known->site;
    if (is_new) {
        strncat(here.place, current_place ? current_place : "", sizeof here.place - 1);
        strncat(here.call, current_call ? current_call : "", sizeof here.call - 1);
        known->site = trace->site_count;
        trace->sites[known->site] = here;
        trace->site_count++;
    }
    uint32_t site = known ? known->site : 0;
    pthread_mutex_unlock(&lock);
    /* Now, since the process may never get to an orderly end. */
    if (is_new)
        library_update_list(trace);
    return site;
}

void site_add(uint32_t site, int64_t bytes, int64_t count)
{
    struct wire_trace *trace = site ? shared : NULL;
    if (!trace)
        return;
    pthread_mutex_lock(&lock);
    struct wire_level *live = &trace->sites[site].live;
    struct wire_level *floor = &trace->sites[site].floor;
    live->bytes += bytes;
    live->count += count;
    floor->bytes = live->bytes < floor->bytes ? live->bytes : floor->bytes;
    floor->count = live->count < floor->count ? live->count : floor->count;
    pthread_mutex_unlock(&lock);
}
