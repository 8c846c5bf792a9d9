#include "trace/trace_session.h"

#include <math.h>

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
    resource_trace_add_findings(&session->arena, &session->resources, session->evidence, -1, &counted);
    findings_remove(&counted, FINDING_ALLOCATOR);
    double bytes = 0;
    for (size_t i = 0; i < counted.count; i++)
        bytes += fmax(counted.items[i].bytes_per_cycle, 0);
    enum metric pages = evidence_unexplained_pages(session->evidence);
    bool explained = accounts_for(site_total(session, SITE_HEAP), rate_of(session, METRIC_HEAP)) &&
                     (pages == METRIC_COUNT || accounts_for(bytes, rate_of(session, pages)));
    static const enum finding_kind kinds[] = {FINDING_MAPPING, FINDING_FD, FINDING_THREAD};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        explained = explained && accounts_for(findings_total(counted, kinds[i], CAUSE_COUNT),
                                              rate_of(session, resource_metric(kinds[i])));
    return explained;
}

static void add_batch(struct trace_session *session, pid_t pid, uint64_t cycles, int64_t probe_bytes)
{
    struct wire_trace *trace = session->trace;
    site_history_add(&session->arena, &session->history, trace);
    series_add(&session->resources.allocator_free, cycles, trace->allocator_free_bytes);
    series_add(&session->context_references, cycles, trace->context_references);
    series_add(&session->queue_references, cycles, trace->queue_references);
    if (cycles >= 2 * session->resources.later.cycle)
        resource_trace_count(&session->resources, session->evidence, pid, cycles, probe_bytes,
                             trace->mapped_by_driver);
}

uint64_t trace_session_batch_end(const struct trace_session *session)
{
    return (session->history.batches + 1) * session->history.batch_length;
}

bool trace_session_advance(struct trace_session *session, pid_t pid, uint64_t cycle, int64_t probe_bytes)
{
    while (cycle >= trace_session_batch_end(session)) {
        add_batch(session, pid, trace_session_batch_end(session), probe_bytes);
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

struct findings trace_session_findings(struct arena *arena, struct trace_session *session,
                                       const char *case_module, const struct device *device)
{
    const struct wire_trace *trace = session->trace;
    struct findings findings = {0};
    site_findings_add(arena, trace, session->growths, case_module, device, &findings);
    if (session->evidence->references == VERDICT_PASS && !session->evidence->commands_may_linger) {
        add_reference_finding(arena, &session->context_references, OBJECT_CONTEXT, &findings);
        add_reference_finding(arena, &session->queue_references, OBJECT_QUEUE, &findings);
    }
    resource_trace_add_findings(arena, &session->resources, session->evidence, trace->trimmed_bytes,
                                &findings);
    findings_sort(findings);
    return findings;
}
