#include "trace/trace_session.h"

#include <math.h>
#include <string.h>

#include "support/text.h"
#include "trace/stacks.h"

static double rate_of(const struct trace_session *session, enum metric metric)
{
    return session->evidence->growth[metric].per_cycle;
}

static bool references_leak(const struct trace_session *session)
{
    return session->evidence->references == VERDICT_LEAK;
}

bool trace_session_needs_heap_stacks(const struct trace_session *session)
{
    return rate_of(session, METRIC_HEAP) > 0;
}

static enum metric metric_counting(enum finding_kind kind)
{
    if (kind == FINDING_MAPPING)
        return METRIC_MAPPINGS;
    return kind == FINDING_FD ? METRIC_FDS : METRIC_THREADS;
}

static bool needs_snapshot(const struct trace_session *session)
{
    double counts =
        rate_of(session, METRIC_MAPPINGS) + rate_of(session, METRIC_FDS) + rate_of(session, METRIC_THREADS);
    return !references_leak(session) &&
           (counts > 0 || evidence_unexplained_pages(session->evidence) < METRIC_COUNT);
}

static bool is_noticeable(double part, double whole)
{
    return whole > 0 && part >= NOTICEABLE_SHARE * whole;
}

static void add_snapshot_findings(struct arena *arena, struct trace_session *session,
                                  struct findings *findings)
{
    if (session->earlier.cycle == 0)
        return;
    struct resource_snapshot changes =
        resource_snapshot_changes(&session->arena, session->earlier, session->later);
    enum metric pages = evidence_unexplained_pages(session->evidence);
    FOR_EACH (const struct resource, change, changes) {
        struct finding finding = finding_of(change->kind, (double)change->count / (double)changes.cycle);
        if (change->kind == FINDING_MAPPING)
            finding.bytes_per_cycle =
                (double)(pages == METRIC_MAPPED ? change->mapped : change->resident) / (double)changes.cycle;
        if (is_noticeable(finding.per_cycle, rate_of(session, metric_counting(change->kind))) ||
            (pages < METRIC_COUNT && is_noticeable(finding.bytes_per_cycle, rate_of(session, pages)))) {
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

static void find_growing_sites(struct trace_session *session)
{
    struct site_growths all = site_history_growth(&session->arena, &session->history, session->trace);
    session->growths = (struct site_growths){all.items, 0};
    for (size_t i = 0; i < all.count; i++)
        if (is_borne_out(session->evidence, all.items[i].site))
            all.items[session->growths.count++] = all.items[i];
}

static double site_total(const struct trace_session *session, enum site_kind kind)
{
    double total = 0;
    FOR_EACH (const struct site_growth, growth, session->growths)
        if (growth->site->kind == kind)
            total += kind == SITE_HEAP ? growth->bytes_per_cycle : growth->count_per_cycle;
    return total;
}

static bool accounts_for(double found, double rate)
{
    return rate == 0 || (found >= LEAST_EXPLAINED_SHARE * rate && found <= MOST_EXPLAINED_SHARE * rate);
}

bool trace_session_explains_growth(struct trace_session *session)
{
    find_growing_sites(session);
    if (references_leak(session)) {
        struct findings counted = session->evidence->findings;
        return accounts_for(site_total(session, SITE_OBJECT),
                            findings_total(counted, FINDING_OBJECT, CAUSE_COUNT)) &&
               accounts_for(site_total(session, SITE_COMMAND),
                            findings_total(counted, FINDING_COMMAND, CAUSE_COUNT)) &&
               accounts_for(site_total(session, SITE_HEAP), rate_of(session, METRIC_HEAP));
    }
    struct findings counted = {0};
    add_snapshot_findings(&session->arena, session, &counted);
    double bytes = 0;
    for (size_t i = 0; i < counted.count; i++)
        bytes += fmax(counted.items[i].bytes_per_cycle, 0);
    enum metric pages = evidence_unexplained_pages(session->evidence);
    bool explained = accounts_for(site_total(session, SITE_HEAP), rate_of(session, METRIC_HEAP)) &&
                     (pages == METRIC_COUNT || accounts_for(bytes, rate_of(session, pages)));
    for (enum finding_kind kind = FINDING_MAPPING; kind <= FINDING_THREAD; kind++)
        explained = explained && accounts_for(findings_total(counted, kind, CAUSE_COUNT),
                                              rate_of(session, metric_counting(kind)));
    return explained;
}

static void add_batch(struct trace_session *session, pid_t pid, uint64_t cycles, int64_t probe_bytes)
{
    struct wire_trace *trace = session->trace;
    site_history_add(&session->arena, &session->history, trace);
    series_add(&session->allocator_free, cycles, trace->allocator_free_bytes);
    series_add(&session->context_references, cycles, trace->context_references);
    series_add(&session->queue_references, cycles, trace->queue_references);
    if (needs_snapshot(session) && cycles >= 2 * session->later.cycle) {
        session->earlier = session->later;
        session->later = resource_snapshot_take(&session->arena, pid, cycles, probe_bytes);
    }
}

uint64_t trace_session_batch_end(const struct trace_session *session)
{
    return session->first_cycle + (session->history.batches + 1) * session->history.batch_length;
}

bool trace_session_advance(struct trace_session *session, pid_t pid, uint64_t cycle, int64_t probe_bytes)
{
    while (cycle >= trace_session_batch_end(session)) {
        add_batch(session, pid, trace_session_batch_end(session) - session->first_cycle, probe_bytes);
        if (session->history.batches < HISTORY_BATCHES)
            continue;
        if (cycle > session->last_cycle || trace_session_explains_growth(session))
            return true;
        site_history_merge(&session->history);
    }
    return false;
}

static void add_reference_finding(struct arena *arena, const struct series *references, enum object_type type,
                                  struct findings *findings)
{
    struct finding finding = finding_of_objects(FINDING_KEPT, type, growth_that_goes_on(references));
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

struct findings trace_session_findings(struct arena *arena, struct trace_session *session,
                                       const char *case_module, const struct device *device)
{
    const struct wire_trace *trace = session->trace;
    struct findings findings = {0};
    site_findings_add(arena, trace, session->growths, case_module, device, &findings);
    add_snapshot_findings(arena, session, &findings);
    if (session->evidence->references == VERDICT_PASS && !session->evidence->commands_may_linger) {
        add_reference_finding(arena, &session->context_references, OBJECT_CONTEXT, &findings);
        add_reference_finding(arena, &session->queue_references, OBJECT_QUEUE, &findings);
    }
    struct finding allocator = finding_of(FINDING_ALLOCATOR, growth_that_goes_on(&session->allocator_free));
    allocator.owner = CAUSE_ALLOCATOR;
    allocator.trimmed_bytes = trace->trimmed_bytes < 0 ? NAN : (double)trace->trimmed_bytes;
    enum metric pages = evidence_unexplained_pages(session->evidence);
    if (pages < METRIC_COUNT && is_noticeable(allocator.per_cycle, rate_of(session, pages)))
        *APPEND(arena, &findings) = allocator;
    find_owner_of_libraries(findings);
    findings_sort(findings);
    return findings;
}
