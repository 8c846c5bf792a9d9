#include "trace/resource_trace.h"

#include <math.h>
#include <string.h>

#include "support/text.h"
#include "wire/channel.h"

enum metric resource_metric(enum finding_kind kind)
{
    if (kind == FINDING_MAPPING)
        return METRIC_MAPPINGS;
    return kind == FINDING_FD ? METRIC_FDS : METRIC_THREADS;
}

void resource_trace_count(struct resource_trace *trace, const struct evidence *evidence, pid_t pid,
                          uint64_t cycle, int64_t probe_bytes, int64_t mapped_by_driver)
{
    const struct growth *growth = evidence->growth;
    double counts =
        growth[METRIC_MAPPINGS].per_cycle + growth[METRIC_FDS].per_cycle + growth[METRIC_THREADS].per_cycle;
    if (evidence->references == VERDICT_LEAK ||
        (counts <= 0 && evidence_unexplained_pages(evidence) == METRIC_COUNT))
        return;
    struct arena arena = {0};
    struct resource_snapshot snapshot = resource_snapshot_take(&arena, pid, cycle, probe_bytes);
    /* It is empty if the process has just ended. */
    if (snapshot.count == 0) {
        arena_free(&arena);
        return;
    }
    arena_free(&trace->earlier_arena);
    trace->earlier = trace->later;
    trace->earlier_arena = trace->later_arena;
    trace->later = snapshot;
    trace->later_arena = arena;
    trace->last_of_driver = (struct point){cycle, mapped_by_driver};
    if (trace->earlier.cycle == 0)
        trace->first_of_driver = trace->last_of_driver;
}

static bool is_noticeable(double part, double whole)
{
    return whole > 0 && part >= NOTICEABLE_SHARE * whole;
}

static void add_changes(struct arena *arena, const struct resource_trace *trace,
                        const struct evidence *evidence, struct findings *findings)
{
    struct arena scratch = {0};
    struct resource_snapshot changes = resource_snapshot_changes(&scratch, trace->earlier, trace->later);
    enum metric pages = evidence_unexplained_pages(evidence);
    double of_driver = (double)(trace->last_of_driver.value - trace->first_of_driver.value) /
                       (double)(trace->last_of_driver.cycle - trace->first_of_driver.cycle);
    FOR_EACH (const struct resource, change, changes) {
        struct finding finding = finding_of(change->kind, (double)change->count / (double)changes.cycle);
        if (change->kind == FINDING_MAPPING)
            finding.bytes_per_cycle =
                (double)(pages == METRIC_MAPPED ? change->mapped : change->resident) / (double)changes.cycle;
        if (is_noticeable(finding.per_cycle, evidence->growth[resource_metric(change->kind)].per_cycle) ||
            (pages < METRIC_COUNT &&
             is_noticeable(finding.bytes_per_cycle, evidence->growth[pages].per_cycle))) {
            finding.target = text_as_utf8(arena, change->name, WIRE_PATH_SIZE);
            if (finding.bytes_per_cycle > 0 && !text_equal(finding.target, "[heap]") &&
                of_driver >= CONVINCING_SHARE * finding.bytes_per_cycle) {
                finding.owner = CAUSE_DRIVER;
                of_driver -= finding.bytes_per_cycle;
            }
            *APPEND(arena, findings) = finding;
        }
    }
    arena_free(&scratch);
}

/* The dynamic linker keeps blocks for each library, and their stacks show who loads them. */
static void find_owner_of_libraries(struct findings findings)
{
    bool loads_libraries[CAUSE_COUNT] = {false};
    for (size_t i = 0; i < findings.count; i++)
        if (findings.items[i].kind == FINDING_HEAP && findings.items[i].stack.count > 0 &&
            frame_function_starts_with(findings.items[i].stack.items, "dlopen"))
            loads_libraries[findings.items[i].owner] = true;
    for (size_t i = 0; i < findings.count && loads_libraries[CAUSE_DRIVER] && !loads_libraries[CAUSE_HOST];
         i++)
        if (findings.items[i].kind == FINDING_MAPPING && strstr(findings.items[i].target, ".so"))
            findings.items[i].owner = CAUSE_DRIVER;
}

void resource_trace_add_findings(struct arena *arena, const struct resource_trace *trace,
                                 const struct evidence *evidence, int64_t trimmed_bytes,
                                 struct findings *findings)
{
    if (trace->earlier.cycle > 0)
        add_changes(arena, trace, evidence, findings);
    struct finding allocator = finding_of(FINDING_ALLOCATOR, growth_that_goes_on(&trace->allocator_free));
    allocator.owner = CAUSE_ALLOCATOR;
    allocator.trimmed_bytes = trimmed_bytes < 0 ? NAN : (double)trimmed_bytes;
    enum metric pages = evidence_unexplained_pages(evidence);
    if (pages < METRIC_COUNT && is_noticeable(allocator.per_cycle, evidence->growth[pages].per_cycle))
        *APPEND(arena, findings) = allocator;
    find_owner_of_libraries(*findings);
}

void resource_trace_reset(struct resource_trace *trace)
{
    arena_free(&trace->earlier_arena);
    arena_free(&trace->later_arena);
    trace->earlier = trace->later = (struct resource_snapshot){0};
    series_clear(&trace->allocator_free);
}
