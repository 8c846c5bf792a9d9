#include "trace/trace_session.h"

#include <math.h>
#include <string.h>

#include "sample/recording.h"
#include "support/text.h"
#include "trace/site_findings.h"

/* The findings account for a rate once they add up to this much of it. More means a cache that is still
 * filling. */
static const double least_share = 0.93;
static const double most_share = 1.1;
/* A group of mappings, fds or threads with less of the growth than this is not worth a line. */
static const double noticeable_share = 0.05;

static bool clues_are_of_usage(const struct trace_session *clues)
{
    return clues->evidence->references == VERDICT_LEAK;
}

bool clues_need_heap_stacks(const struct trace_session *clues)
{
    return !clues_are_of_usage(clues) && evidence_leak_rate(clues->evidence, METRIC_HEAP) > 0;
}

static enum metric metric_counting(enum finding_kind kind)
{
    if (kind == FINDING_MAPPING)
        return METRIC_MAPPINGS;
    return kind == FINDING_FD ? METRIC_FDS : METRIC_THREADS;
}

static bool needs_snapshot(const struct trace_session *clues)
{
    double counts = evidence_leak_rate(clues->evidence, METRIC_MAPPINGS) +
                    evidence_leak_rate(clues->evidence, METRIC_FDS) +
                    evidence_leak_rate(clues->evidence, METRIC_THREADS);
    return !clues_are_of_usage(clues) &&
           (counts > 0 || evidence_unexplained_pages(clues->evidence) < METRIC_COUNT);
}

static bool is_noticeable(double part, double whole)
{
    return whole > 0 && part >= noticeable_share * whole;
}

static void add_snapshot_findings(struct arena *arena, struct trace_session *clues, struct findings *findings)
{
    if (clues->earlier.cycle == 0)
        return;
    struct resource_snapshot changes = resource_snapshot_changes(&clues->arena, clues->earlier, clues->later);
    enum metric pages = evidence_unexplained_pages(clues->evidence);
    for (size_t i = 0; i < changes.count; i++) {
        const struct resource *change = &changes.items[i];
        struct finding finding = finding_of(change->kind, (double)change->count / (double)changes.cycle);
        if (change->kind == FINDING_MAPPING)
            finding.bytes_per_cycle =
                (double)(pages == METRIC_MAPPED ? change->mapped : change->resident) / (double)changes.cycle;
        if (is_noticeable(finding.per_cycle,
                          evidence_leak_rate(clues->evidence, metric_counting(change->kind))) ||
            (pages < METRIC_COUNT &&
             is_noticeable(finding.bytes_per_cycle, evidence_leak_rate(clues->evidence, pages)))) {
            finding.target = text_as_utf8(arena, change->name, WIRE_PATH_SIZE);
            *APPEND(arena, findings) = finding;
        }
    }
}

/* An object that replaces an older one grows at its own site only, so the first run's totals have the last
 * word. */
static bool is_borne_out(const struct evidence *evidence, const struct wire_site *site)
{
    if (site->kind == SITE_UNDESTROYED)
        return evidence->references == VERDICT_PASS && !evidence->commands_may_linger;
    if (site->kind == SITE_COMMAND)
        return evidence->commands_pile_up;
    for (size_t i = 0; site->kind == SITE_OBJECT && i < evidence->findings.count; i++)
        if ((size_t)site->object_type < OBJECT_TYPE_COUNT &&
            text_equal(evidence->findings.items[i].object, object_type_names[site->object_type]))
            return true;
    return site->kind == SITE_HEAP;
}

void clues_find_growing_sites(struct trace_session *clues)
{
    struct site_growths all = site_history_growth(&clues->arena, &clues->history, clues->trace);
    clues->growths = (struct site_growths){all.items, 0};
    for (size_t i = 0; i < all.count; i++)
        if (is_borne_out(clues->evidence, all.items[i].site))
            all.items[clues->growths.count++] = all.items[i];
}

static double site_total(const struct trace_session *clues, enum site_kind kind)
{
    double total = 0;
    for (size_t i = 0; i < clues->growths.count; i++) {
        const struct site_growth *growth = &clues->growths.items[i];
        if (growth->site->kind == kind)
            total += kind == SITE_HEAP ? growth->bytes_per_cycle : growth->count_per_cycle;
    }
    return total;
}

static bool accounts_for(double found, double rate)
{
    return rate == 0 || (found >= least_share * rate && found <= most_share * rate);
}

bool clues_explain_growth(struct trace_session *clues)
{
    if (clues_are_of_usage(clues)) {
        struct findings counted = clues->evidence->findings;
        return accounts_for(site_total(clues, SITE_OBJECT),
                            findings_total(counted, FINDING_OBJECT, CAUSE_COUNT)) &&
               accounts_for(site_total(clues, SITE_COMMAND),
                            findings_total(counted, FINDING_COMMAND, CAUSE_COUNT));
    }
    struct findings counted = {0};
    add_snapshot_findings(&clues->arena, clues, &counted);
    double bytes = 0;
    for (size_t i = 0; i < counted.count; i++)
        bytes += fmax(counted.items[i].bytes_per_cycle, 0);
    enum metric pages = evidence_unexplained_pages(clues->evidence);
    bool explained =
        accounts_for(site_total(clues, SITE_HEAP), evidence_leak_rate(clues->evidence, METRIC_HEAP)) &&
        (pages == METRIC_COUNT || accounts_for(bytes, evidence_leak_rate(clues->evidence, pages)));
    for (enum finding_kind kind = FINDING_MAPPING; kind <= FINDING_THREAD; kind++)
        explained = explained && accounts_for(findings_total(counted, kind, CAUSE_COUNT),
                                              evidence_leak_rate(clues->evidence, metric_counting(kind)));
    return explained;
}

void clues_add_batch(struct trace_session *clues, pid_t pid, uint64_t cycles, int64_t probe_bytes)
{
    struct wire_trace *trace = clues->trace;
    site_history_add(&clues->arena, &clues->history, trace);
    series_add(&clues->allocator_free, cycles, trace->allocator_free_bytes);
    series_add(&clues->context_references, cycles, trace->context_references);
    series_add(&clues->queue_references, cycles, trace->queue_references);
    if (needs_snapshot(clues) && cycles >= 2 * clues->later.cycle) {
        clues->earlier = clues->later;
        clues->later = resource_snapshot_take(&clues->arena, pid, cycles, probe_bytes);
    }
}

static void add_reference_finding(struct arena *arena, const struct series *references, enum object_type type,
                                  struct findings *findings)
{
    struct finding finding = finding_of(FINDING_KEPT, growth_that_goes_on(references));
    finding.owner = CAUSE_DRIVER;
    finding.object = object_type_names[type];
    finding.target = "its reference count climbs";
    if (finding.per_cycle > 0)
        *APPEND(arena, findings) = finding;
}

/* The dynamic linker keeps blocks for each library, and their stacks show who loads them. */
static void find_owner_of_libraries(struct findings findings)
{
    bool loads_libraries[CAUSE_COUNT] = {false};
    for (size_t i = 0; i < findings.count; i++)
        if (findings.items[i].kind == FINDING_HEAP && findings.items[i].stack.count > 0 &&
            text_starts_with(findings.items[i].stack.items[0], "dlopen"))
            loads_libraries[findings.items[i].owner] = true;
    for (size_t i = 0; i < findings.count && loads_libraries[CAUSE_DRIVER] && !loads_libraries[CAUSE_HOST];
         i++)
        if (findings.items[i].kind == FINDING_MAPPING && strstr(findings.items[i].target, ".so"))
            findings.items[i].owner = CAUSE_DRIVER;
}

struct findings clues_collect(struct arena *arena, struct trace_session *clues, const char *case_module,
                              const struct device *device)
{
    const struct wire_trace *trace = clues->trace;
    struct findings findings = {0};
    site_findings_add(arena, trace, clues->growths, case_module, device, &findings);
    add_snapshot_findings(arena, clues, &findings);
    if (clues->evidence->references == VERDICT_PASS && !clues->evidence->commands_may_linger) {
        add_reference_finding(arena, &clues->context_references, OBJECT_CONTEXT, &findings);
        add_reference_finding(arena, &clues->queue_references, OBJECT_QUEUE, &findings);
    }
    struct finding allocator = finding_of(FINDING_ALLOCATOR, growth_that_goes_on(&clues->allocator_free));
    allocator.owner = CAUSE_ALLOCATOR;
    allocator.trimmed_bytes = trace->trimmed_bytes < 0 ? NAN : (double)trace->trimmed_bytes;
    enum metric pages = evidence_unexplained_pages(clues->evidence);
    if (pages < METRIC_COUNT &&
        is_noticeable(allocator.per_cycle, evidence_leak_rate(clues->evidence, pages)))
        *APPEND(arena, &findings) = allocator;
    find_owner_of_libraries(findings);
    findings_sort(findings);
    return findings;
}
