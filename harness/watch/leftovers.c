#include "watch/leftovers.h"

#include <stdlib.h>

#include "trace/stacks.h"

static int most_first(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes)
                                : (a->count < b->count) - (a->count > b->count);
}

struct findings leftover_references(struct arena *arena, const struct wire_trace *trace,
                                    const struct wire_holdings *holdings, const struct device *device)
{
    /* Naming a stack takes about a millisecond. The rest are added up by type. */
    enum {
        MOST_NAMED_SITES = 2000
    };
    struct findings list = {0};
    struct wire_level rest[OBJECT_TYPE_COUNT];
    for (enum object_type type = 0; type < OBJECT_TYPE_COUNT; type++)
        rest[type] = (struct wire_level){0, holdings->references[type]};
    struct stack_reader *reader = stacks_open(arena, trace, NULL, device);
    for (size_t i = 1, named = 0; i < trace_site_count(trace); i++) {
        const struct wire_site *site = &trace->sites[i];
        struct wire_level live = site->live;
        if (site->kind != SITE_OBJECT || live.count <= 0 || (size_t)site->object_type >= OBJECT_TYPE_COUNT)
            continue;
        if (named++ >= MOST_NAMED_SITES) {
            rest[site->object_type].bytes += live.bytes;
            continue;
        }
        rest[site->object_type].count -= live.count;
        struct finding finding = object_finding(arena, reader, trace, site);
        stacks_identify(reader, site, &finding);
        finding.count = (uint64_t)live.count;
        finding.bytes = (uint64_t)live.bytes;
        object_findings_add(arena, &list, finding);
    }
    stacks_close(reader);
    for (enum object_type type = 0; type < OBJECT_TYPE_COUNT; type++) {
        struct finding finding = finding_of_objects(FINDING_OBJECT, type, 0);
        finding.count = (uint64_t)rest[type].count;
        finding.bytes = (uint64_t)rest[type].bytes;
        if (rest[type].count > 0)
            *APPEND(arena, &list) = finding;
    }
    if (list.count > 0)
        qsort(list.items, list.count, sizeof *list.items, most_first);
    return list;
}

struct findings leftover_heap(struct arena *arena, const struct wire_trace *trace,
                              const struct device *device)
{
    enum {
        LEAST_BYTES = 64 << 10,
        MOST_SITES = 5
    };
    struct findings list = {0};
    struct site_growths sites = {0};
    for (size_t i = 1; i < trace_site_count(trace); i++) {
        const struct wire_site *site = &trace->sites[i];
        if (site->kind == SITE_HEAP && !site->is_in_driver && site->live.count > 0 &&
            (site->live.bytes >= LEAST_BYTES || site_is_lost(&site->scanned)))
            *APPEND(arena, &sites) = (struct site_growth){site, .bytes_per_cycle = (double)site->live.bytes};
    }
    site_growths_sort(sites);
    struct stack_reader *reader = stacks_open(arena, trace, NULL, device);
    for (size_t i = 0; i < sites.count && i < MOST_SITES; i++) {
        const struct wire_site *site = sites.items[i].site;
        struct finding *finding = APPEND(arena, &list);
        *finding = finding_of(FINDING_HEAP, 0);
        finding->owner = stacks_owner(reader, site);
        finding->count = (uint64_t)site->live.count;
        finding->bytes = (uint64_t)site->live.bytes;
        finding->state = site_state(site);
        stacks_describe(reader, site, finding);
    }
    stacks_close(reader);
    return list;
}
