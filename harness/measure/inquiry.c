#include "measure/inquiry.h"

#include <math.h>

#include "measure/census.h"
#include "measure/recording.h"
#include "measure/site_findings.h"

/* The findings account for a rate once they add up to this much of it. More means a cache that is still
 * filling. */
static const double least_share = 0.93;
static const double most_share = 1.1;
/* A group of mappings, fds or threads with less of the growth than this is not worth a line. */
static const double noticeable_share = 0.05;
static const double first_stage_seconds = 0.1;
static const double least_seconds_allowed = 30;

struct inquiry {
    const struct result *result;
    const struct evidence *evidence; /* with the findings of the first run */
    bool is_usage;
    struct arena arena;
    struct worker worker;
    struct site_history history;
    struct site_growths growths;
    struct census earlier, later;
    struct series allocator_free, context_references, queue_references;
};

static enum metric metric_counting(enum finding_kind kind)
{
    if (kind == FINDING_MAPPING)
        return METRIC_MAPPINGS;
    return kind == FINDING_FD ? METRIC_FDS : METRIC_THREADS;
}

static bool needs_census(const struct inquiry *inquiry)
{
    double counts = evidence_leak_rate(inquiry->evidence, METRIC_MAPPINGS) +
                    evidence_leak_rate(inquiry->evidence, METRIC_FDS) +
                    evidence_leak_rate(inquiry->evidence, METRIC_THREADS);
    return !inquiry->is_usage && (counts > 0 || evidence_unexplained_pages(inquiry->evidence) < METRIC_COUNT);
}

static bool is_noticeable(double part, double whole)
{
    return whole > 0 && part >= noticeable_share * whole;
}

static void add_census_findings(struct arena *arena, struct inquiry *inquiry, struct findings *findings)
{
    if (inquiry->earlier.cycle == 0)
        return;
    struct census changes = census_difference(&inquiry->arena, inquiry->earlier, inquiry->later);
    enum metric pages = evidence_unexplained_pages(inquiry->evidence);
    for (size_t i = 0; i < changes.count; i++) {
        const struct census_entry *change = &changes.items[i];
        struct finding finding = finding_of(change->kind, (double)change->count / (double)changes.cycle);
        if (change->kind == FINDING_MAPPING)
            finding.bytes_per_cycle =
                (double)(pages == METRIC_MAPPED ? change->mapped : change->resident) / (double)changes.cycle;
        if (is_noticeable(finding.per_cycle,
                          evidence_leak_rate(inquiry->evidence, metric_counting(change->kind))) ||
            (pages < METRIC_COUNT &&
             is_noticeable(finding.bytes_per_cycle, evidence_leak_rate(inquiry->evidence, pages)))) {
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

static void find_growing_sites(struct inquiry *inquiry)
{
    struct site_growths all = site_history_growth(&inquiry->arena, &inquiry->history, inquiry->worker.trace);
    inquiry->growths = (struct site_growths){all.items, 0};
    for (size_t i = 0; i < all.count; i++)
        if (is_borne_out(inquiry->evidence, all.items[i].site))
            all.items[inquiry->growths.count++] = all.items[i];
}

static double site_total(const struct inquiry *inquiry, enum site_kind kind)
{
    double total = 0;
    for (size_t i = 0; i < inquiry->growths.count; i++) {
        const struct site_growth *growth = &inquiry->growths.items[i];
        if (growth->site->kind == kind)
            total += kind == SITE_HEAP ? growth->bytes_per_cycle : growth->count_per_cycle;
    }
    return total;
}

static bool accounts_for(double found, double rate)
{
    return rate == 0 || (found >= least_share * rate && found <= most_share * rate);
}

static bool growth_is_explained(struct inquiry *inquiry)
{
    if (inquiry->is_usage) {
        struct findings counted = inquiry->evidence->findings;
        return accounts_for(site_total(inquiry, SITE_OBJECT),
                            findings_total(counted, FINDING_OBJECT, CAUSE_COUNT)) &&
               accounts_for(site_total(inquiry, SITE_COMMAND),
                            findings_total(counted, FINDING_COMMAND, CAUSE_COUNT));
    }
    struct findings counted = {0};
    add_census_findings(&inquiry->arena, inquiry, &counted);
    double bytes = 0;
    for (size_t i = 0; i < counted.count; i++)
        bytes += fmax(counted.items[i].bytes_per_cycle, 0);
    enum metric pages = evidence_unexplained_pages(inquiry->evidence);
    bool explained =
        accounts_for(site_total(inquiry, SITE_HEAP), evidence_leak_rate(inquiry->evidence, METRIC_HEAP)) &&
        (pages == METRIC_COUNT || accounts_for(bytes, evidence_leak_rate(inquiry->evidence, pages)));
    for (enum finding_kind kind = FINDING_MAPPING; kind <= FINDING_THREAD; kind++)
        explained = explained && accounts_for(findings_total(counted, kind, CAUSE_COUNT),
                                              evidence_leak_rate(inquiry->evidence, metric_counting(kind)));
    return explained;
}

static void take_census(struct inquiry *inquiry)
{
    const struct worker *worker = &inquiry->worker;
    inquiry->earlier = inquiry->later;
    inquiry->later =
        census_take(&inquiry->arena, worker->process.pid, worker->cycles_seen, worker->channel->probe_bytes);
}

static void note_batch(struct inquiry *inquiry)
{
    struct wire_trace *trace = inquiry->worker.trace;
    uint64_t cycles = inquiry->worker.cycles_seen;
    site_history_add(&inquiry->arena, &inquiry->history, trace);
    series_add(&inquiry->allocator_free, cycles, trace->allocator_free_bytes);
    series_add(&inquiry->context_references, cycles, trace->context_references);
    series_add(&inquiry->queue_references, cycles, trace->queue_references);
    if (needs_census(inquiry) && cycles >= 2 * inquiry->later.cycle)
        take_census(inquiry);
}

/* Returns whether the worker got there. */
static bool run_up_to(struct worker *worker, uint64_t cycle, uint64_t most_cycles,
                      struct progress_listener listener)
{
    while (worker->state == WORKER_PAUSED && !worker->channel->holds_the_most &&
           worker->cycles_seen < cycle) {
        worker_resume(worker, cycle);
        do
            listener.notify(listener.context, "tracing", worker->cycles_seen, most_cycles);
        while (worker_runs(worker));
    }
    return worker->state == WORKER_PAUSED && worker->cycles_seen == cycle;
}

static void cycle_until_explained(struct inquiry *inquiry, struct progress_listener listener)
{
    const struct result *result = inquiry->result;
    struct site_history *history = &inquiry->history;
    /* A run that ended at a ceiling is not taken there again. */
    uint64_t most_cycles = result->limit && !result->intended ? result->cycles / 4 * 3 : result->cycles;
    double first_stage = fmin(first_stage_seconds / result->median_cycle_seconds, (double)most_cycles / 4);
    /* Halved down from the whole, so that the last stage ends where the verdict's run did. */
    history->batch_length = most_cycles / HISTORY_BATCHES > 0 ? most_cycles / HISTORY_BATCHES : 1;
    while (history->batch_length > 1 && (double)history->batch_length * HISTORY_BATCHES > first_stage)
        history->batch_length /= 2;

    double deadline = seconds_now() + fmax(least_seconds_allowed, 2 * result->seconds);
    for (bool is_over = false; !is_over;) {
        uint64_t batch_end = (history->batches + 1) * history->batch_length;
        is_over = batch_end > most_cycles || seconds_now() > deadline ||
                  !run_up_to(&inquiry->worker, batch_end, most_cycles, listener);
        if (!is_over)
            note_batch(inquiry);
        if (!is_over && history->batches < HISTORY_BATCHES)
            continue;
        find_growing_sites(inquiry);
        is_over = is_over || growth_is_explained(inquiry);
        site_history_merge(history);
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

static struct findings collect_findings(struct arena *arena, struct inquiry *inquiry, const struct job *job)
{
    const struct wire_trace *trace = inquiry->worker.trace;
    const struct result *result = inquiry->result;

    struct findings findings = {0};
    site_findings_add(arena, trace, inquiry->growths, job, &result->device, &findings);
    add_census_findings(arena, inquiry, &findings);
    if (inquiry->evidence->references == VERDICT_PASS && !inquiry->evidence->commands_may_linger) {
        add_reference_finding(arena, &inquiry->context_references, OBJECT_CONTEXT, &findings);
        add_reference_finding(arena, &inquiry->queue_references, OBJECT_QUEUE, &findings);
    }
    struct finding allocator = finding_of(FINDING_ALLOCATOR, growth_that_goes_on(&inquiry->allocator_free));
    allocator.owner = CAUSE_ALLOCATOR;
    allocator.trimmed_bytes = (double)trace->trimmed_bytes;
    enum metric pages = evidence_unexplained_pages(inquiry->evidence);
    if (pages < METRIC_COUNT &&
        is_noticeable(allocator.per_cycle, evidence_leak_rate(inquiry->evidence, pages)))
        *APPEND(arena, &findings) = allocator;
    findings_sort(findings);
    return findings;
}

uint64_t inquiry_run(const struct rig *rig, const struct job *job, const struct result *result,
                     struct progress_listener listener, struct evidence *evidence)
{
    struct arena own = {0};
    struct inquiry *inquiry = arena_alloc(&own, sizeof *inquiry);
    inquiry->result = result;
    inquiry->evidence = evidence;
    inquiry->is_usage = evidence->references == VERDICT_LEAK;
    struct worker *worker = &inquiry->worker;
    struct error error;
    if (job_start_worker(rig, job, TASK_TRACE_CASE, worker, &error)) {
        worker_await(worker);
        worker->trace->follows_heap =
            !inquiry->is_usage && evidence_leak_rate(inquiry->evidence, METRIC_HEAP) > 0;
        cycle_until_explained(inquiry, listener);
        if (worker->state == WORKER_PAUSED) {
            worker_resume(worker, 0);
            worker_await(worker);
        }
        evidence->failure = worker_stop(worker, worker_activity(worker)).reason;
        if (!evidence->failure)
            evidence->findings = collect_findings(rig->arena, inquiry, job);
    } else {
        evidence->failure = arena_format(rig->arena, "%s", error.message);
    }
    uint64_t cycles = worker->cycles_seen;
    worker_close(worker);
    arena_free(&inquiry->arena);
    arena_free(&own);
    return cycles;
}
