#include "watch/process_monitor.h"

#include <string.h>

#include "os/process.h"

enum {
    FIRST_JUDGEMENT = 32
};

struct recording *monitor_recording(struct process_monitor *monitor)
{
    return monitor->terms.is_against_time ? &monitor->samples.by_time : &monitor->samples.by_cycle;
}

static void measure_turnover(struct process_monitor *monitor, const struct wire_watch *shared,
                             uint64_t cycles)
{
    struct point now = {cycles, 0};
    for (size_t i = 0; i < WIRE_TALLIES; i++)
        now.value += shared->heap.tallies[i].bytes_allocated;
    if (now.cycle > monitor->allocated.cycle + monitor->allocated.cycle / 8) {
        monitor->terms.turnover =
            (double)(now.value - monitor->allocated.value) / (double)(now.cycle - monitor->allocated.cycle);
        monitor->allocated = now;
    }
}

static void judge(struct process_monitor *monitor)
{
    struct measurements *measured = &monitor_recording(monitor)->measured;
    const struct wire_watch *shared = monitor->samples.shared;
    const char *function = monitor->settings->cycle_function;
    struct program_terms *terms = &monitor->terms;
    terms->tolerances = monitor->settings->tolerances;
    terms->own_tolerance = monitor->settings->own_tolerance;
    terms->cycles_are_builds = function && strstr(function, "Program");
    terms->has_own_allocator = shared && shared->is_python;
    terms->traced = monitor->tracing.findings;
    terms->opencl_calls = 0;
    for (size_t i = 0; shared && i < WIRE_MOST_FUNCTIONS; i++)
        terms->opencl_calls += shared->call_counts[i];
    measured->steps[METRIC_RSS] = shared ? shared->probes.rss_step : measured->steps[METRIC_MAPPED];
    if (shared)
        measure_turnover(monitor, shared, measured->cycles);
    arena_free(&monitor->scratch);
    monitor->evidence = judge_program_so_far(&monitor->scratch, measured, terms, monitor->metrics);
    trace_control_consider(&monitor->tracing, measured, terms, monitor->metrics, monitor->evidence);
}

static void judge_if_due(struct process_monitor *monitor)
{
    uint64_t cycles = monitor_recording(monitor)->measured.cycles;
    if (cycles < FIRST_JUDGEMENT || cycles < monitor->next_judgement)
        return;
    monitor->next_judgement = cycles + cycles / 4;
    judge(monitor);
    monitor->has_seen_a_leak |= verdict_of_metrics(monitor->metrics) == VERDICT_LEAK;
}

/* Cycles say nothing of a program that has spent most of its time since the last one. */
static void choose_recording(struct process_monitor *monitor)
{
    const struct process_samples *samples = &monitor->samples;
    double idle = seconds_now() - samples->last_cycle_seen;
    bool cycles_have_ceased =
        idle > SECONDS_WITHOUT_A_CYCLE && idle > samples->last_cycle_seen - samples->started;
    bool is_against_time =
        samples->by_cycle.measured.cycles == 0 ||
        (cycles_have_ceased && (monitor->terms.is_against_time || !monitor->has_seen_a_leak));
    if (is_against_time == monitor->terms.is_against_time)
        return;
    if (is_against_time) {
        judge(monitor);
        bool grew = assessment_is_suspect(&monitor->metrics[METRIC_OBJECTS]) ||
                    assessment_is_suspect(&monitor->metrics[METRIC_HEAP]);
        monitor->terms.suspect_cycles = grew ? samples->by_cycle.measured.cycles : 0;
    }
    /* What grew before the cycles began was the start-up. */
    monitor->has_seen_a_leak = false;
    monitor->terms.is_against_time = is_against_time;
    monitor->next_judgement = monitor->allocated.cycle = 0;
    trace_control_reset(&monitor->tracing, &monitor->samples);
}

bool monitor_hear_pause(struct process_monitor *monitor, struct error *error)
{
    struct process_samples *samples = &monitor->samples;
    /* From a little before the first cycles that are judged. */
    samples->by_cycle.follows_pages = samples->by_cycle.measured.cycles >= FIRST_JUDGEMENT / 5;
    bool taken = samples_take_cycles(samples, true, error);
    choose_recording(monitor);
    samples_resume(samples,
                   trace_control_step(&monitor->tracing, samples, samples->by_cycle.measured.cycles));
    /* Afterwards, so that the program does not wait for it. */
    judge_if_due(monitor);
    return taken;
}

bool monitor_tick(struct process_monitor *monitor, struct error *error)
{
    struct process_samples *samples = &monitor->samples;
    samples->by_time.follows_pages =
        monitor->terms.is_against_time && samples->by_time.measured.cycles >= TICKS_FOR_A_PASS / 5;
    if (!samples_take_cycles(samples, false, error) || !samples_take_tick(samples, error))
        return false;
    choose_recording(monitor);
    if (!monitor->terms.is_against_time)
        return true;
    /* Not at once: most programs are only starting up, and will have cycles. */
    if (samples->by_time.measured.cycles >= TICKS_PER_SECOND)
        judge_if_due(monitor);
    trace_control_step(&monitor->tracing, samples, samples->by_time.measured.cycles);
    if (samples->shared)
        samples->shared->heap.follows_blocks = samples->shared->trace.follows_heap;
    return true;
}

bool monitor_finish(struct process_monitor *monitor, bool ended_by_itself, struct error *error)
{
    bool taken = samples_take_cycles(&monitor->samples, false, error);
    choose_recording(monitor);
    uint64_t cycles = monitor_recording(monitor)->measured.cycles;
    struct trace_session *session = monitor->tracing.session;
    if (ended_by_itself)
        samples_drop_shutdown(&monitor->samples);
    while (session && session->history.batches > 0 &&
           session->first_cycle + session->history.batches * session->history.batch_length >
               monitor_recording(monitor)->measured.cycles)
        session->history.batches--;
    judge(monitor);
    trace_control_stop(&monitor->tracing, &monitor->samples, cycles);
    judge(monitor);
    return taken;
}

void monitor_free(struct process_monitor *monitor)
{
    trace_control_reset(&monitor->tracing, &monitor->samples);
    arena_free(&monitor->scratch);
}
