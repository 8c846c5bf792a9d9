#include "watch/process_monitor.h"

#include <math.h>
#include <string.h>

#include "launch/worker.h"
#include "os/process.h"

enum {
    FIRST_JUDGEMENT = 32
};

struct recording *monitor_recording(struct process_monitor *monitor)
{
    return monitor->terms.is_against_time ? &monitor->samples.by_time : &monitor->samples.by_cycle;
}

const char *monitor_cycle_function(const struct process_monitor *monitor)
{
    const struct wire_watch *shared = monitor->samples.shared;
    uint32_t function = shared ? shared->cycle_function : WATCH_KERNEL_LAUNCH;
    return function < CALL_COUNT ? functions[function].name : monitor->settings->cycle_function;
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

static bool shows_calls(const struct process_monitor *monitor)
{
    return monitor->samples.shared && monitor->samples.shared->shows_calls;
}

static void judge(struct process_monitor *monitor)
{
    struct measurements *measured = &monitor_recording(monitor)->measured;
    const struct wire_watch *shared = monitor->samples.shared;
    arena_free(&monitor->scratch);
    const char *function = monitor_cycle_function(monitor);
    struct program_terms *terms = &monitor->terms;
    terms->tolerances = monitor->settings->tolerances;
    terms->own_tolerance = monitor->settings->own_tolerance;
    terms->cycles_are_builds = function && function_is_about_programs(function_named(function));
    terms->has_own_allocator = shared && shared->is_python;
    terms->is_seen_from_outside = !shared;
    terms->has_unseen_calls =
        (shared && shared->ways_past_probe > 0) || (monitor->driver_search.is_found && !shows_calls(monitor));
    terms->opencl_calls = 0;
    for (size_t i = 0; shared && i < CALL_COUNT; i++)
        terms->opencl_calls += shared->call_counts[i];
    measured->steps[METRIC_RSS] = shared ? shared->probes.rss_step : measured->steps[METRIC_MAPPED];
    memcpy(measured->is_ignored, monitor->settings->is_ignored, sizeof measured->is_ignored);
    if (shared) {
        measure_turnover(monitor, shared, measured->cycles);
        recording_note_holdings(monitor_recording(monitor), &shared->holdings);
        monitor->growths = site_trends_judge(&monitor->scratch, &monitor->samples, monitor->when_warm, terms);
        terms->follows_references = shared->uses_opencl;
        terms->allocator_free_bytes = (double)monitor->other.resources.allocator_free.last.value;
        terms->has_overflowed = shared->trace.has_overflowed;
        terms->unreleased = wire_references(&shared->holdings);
    }
    monitor->evidence = judge_program_so_far(&monitor->scratch, measured, terms, monitor->metrics);
    other_growth_consider(&monitor->other, &monitor->samples, measured, monitor->metrics, monitor->evidence);
}

static void judge_if_due(struct process_monitor *monitor)
{
    uint64_t cycles = monitor_recording(monitor)->measured.cycles;
    if (monitor->terms.is_in_warm_up || cycles < FIRST_JUDGEMENT || cycles < monitor->next_judgement)
        return;
    monitor->next_judgement = cycles + cycles / 4;
    judge(monitor);
    monitor->has_seen_a_leak |= verdict_of_metrics(monitor->metrics) == VERDICT_LEAK;
}

bool monitor_should_warn(struct process_monitor *monitor)
{
    double cycles = (double)monitor_recording(monitor)->measured.cycles;
    double bytes = monitor->evidence.growth[METRIC_KERNEL_MEMORY].per_cycle * cycles;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_info[metric].is_memory_in_use)
            bytes = fmax(bytes, monitor->evidence.growth[metric].per_cycle * cycles);
    bool may_be_garbage = monitor->terms.has_own_allocator && !monitor->terms.is_against_time &&
                          cycles < CYCLES_BEFORE_A_COLLECTION &&
                          monitor->metrics[METRIC_HEAP].rule != RULE_LOST &&
                          monitor->metrics[METRIC_OBJECTS].rule != RULE_LOST;
    return monitor->has_seen_a_leak && verdict_of_metrics(monitor->metrics) == VERDICT_LEAK &&
           (seconds_now() - monitor->samples.started >= SECONDS_BEFORE_A_WARNING ||
            bytes >= (may_be_garbage ? GARBAGE_BEFORE_A_WARNING : BYTES_BEFORE_A_WARNING));
}

static void forget_judgements(struct process_monitor *monitor)
{
    monitor->has_seen_a_leak = false;
    monitor->next_judgement = monitor->allocated.cycle = 0;
    other_growth_reset(&monitor->other);
}

/* The cycles start over when the probe chooses another function for them, and all samples do after the
 * warm-up. Cycles that are under way can be renumbered only in a pause. */
static bool start_over_if_due(struct arena *arena, struct process_monitor *monitor, bool is_paused,
                              struct error *error)
{
    struct process_samples *samples = &monitor->samples;
    struct wire_watch *shared = samples->shared;
    struct warm_up warm_up = monitor->settings->warm_up;
    if (monitor->terms.is_in_warm_up &&
        (warm_up.cycles > 0 ? is_paused && shared->cycles_done > warm_up.cycles
                            : seconds_now() - samples->started >= warm_up.seconds)) {
        monitor->terms.is_in_warm_up = false;
        monitor->when_warm =
            (struct clocks){shared ? shared->holdings.work : 0, samples->by_time.measured.cycles};
        monitor->skips_cycles = shared != NULL;
        forget_judgements(monitor);
        if (shared)
            shared->batch_end = 0;
        if (!samples_start_over(arena, samples, &samples->by_time, error) ||
            !samples_start_over(arena, samples, &samples->by_cycle, error))
            return false;
    }
    if (shared && monitor->skips_cycles && is_paused) {
        shared->ring[1] = shared->ring[shared->cycles_done % WIRE_RING_SIZE];
        shared->cycles_done = 1;
        monitor->skips_cycles = false;
    }
    if (!shared || shared->cycle_changes == monitor->cycle_changes)
        return true;
    monitor->cycle_changes = shared->cycle_changes;
    if (samples->by_cycle.measured.cycles == 0)
        return true;
    forget_judgements(monitor);
    return samples_start_over(arena, samples, &samples->by_cycle, error);
}

static bool take_cycles(struct arena *arena, struct process_monitor *monitor, bool is_paused,
                        struct error *error)
{
    return start_over_if_due(arena, monitor, is_paused, error) &&
           (monitor->skips_cycles || samples_take_cycles(&monitor->samples, is_paused, error));
}

static void choose_recording(struct process_monitor *monitor)
{
    const struct process_samples *samples = &monitor->samples;
    bool cycles_have_ceased = program_has_stopped_cycling(samples->last_cycle_seen - samples->started,
                                                          seconds_now() - samples->last_cycle_seen);
    bool is_against_time =
        samples->by_cycle.measured.cycles == 0 ||
        (cycles_have_ceased && (monitor->terms.is_against_time || !monitor->has_seen_a_leak));
    if (is_against_time == monitor->terms.is_against_time)
        return;
    if (is_against_time && samples->by_cycle.measured.cycles > 0) {
        judge(monitor);
        /* A pause does not erase a leak. */
        monitor->has_seen_a_leak = verdict_of_metrics(monitor->metrics) == VERDICT_LEAK;
        if (monitor->has_seen_a_leak)
            return;
        monitor->terms.suspect_cycles =
            assessment_is_suspect(&monitor->metrics[METRIC_HEAP]) ? samples->by_cycle.measured.cycles : 0;
    }
    /* What grew before the cycles began was the start-up. */
    monitor->terms.is_against_time = is_against_time;
    forget_judgements(monitor);
}

/* A snapshot of the mappings stops the program for milliseconds, so RSS must first have moved by a fair part
 * of what could decide a verdict. Before the end of the warm-up of the shortest pass, only a large leak can.
 */
static void follow_pages(struct recording *recording, uint64_t fewest_cycles_judged,
                         uint64_t cycles_for_a_pass)
{
    enum {
        PARTS = 16
    };
    uint64_t cycles = recording->measured.cycles;
    recording->follows_pages = cycles >= fewest_cycles_judged / (WARM_UP_PARTS + 1);
    recording->measured.pages.least_change =
        (cycles < cycles_for_a_pass / (WARM_UP_PARTS + 1) ? UNMISTAKABLE_BYTES : NEGLIGIBLE_BYTES) / PARTS;
}

bool monitor_hear_pause(struct arena *arena, struct process_monitor *monitor, struct error *error)
{
    struct process_samples *samples = &monitor->samples;
    follow_pages(&samples->by_cycle, FIRST_JUDGEMENT, FEWEST_CYCLES_FOR_A_LEAK);
    bool taken = take_cycles(arena, monitor, true, error);
    choose_recording(monitor);
    other_growth_note_pause(&monitor->other, samples);
    samples_resume(samples, !monitor->terms.is_in_warm_up || monitor->settings->warm_up.cycles == 0
                                ? UINT64_MAX
                                : monitor->settings->warm_up.cycles + 1);
    /* Afterwards, so that the program does not wait for it. */
    judge_if_due(monitor);
    return taken;
}

/* A program that makes no OpenCL calls gives the probe no occasion to look for blocks that pile up. */
static void ask_for_sweep_if_due(struct process_monitor *monitor)
{
    enum {
        SWEEPS_WHILE_THE_TIME_DOUBLES = 16
    };
    struct wire_watch *shared = monitor->samples.shared;
    uint64_t ticks = monitor->samples.by_time.measured.cycles;
    const struct assessment *heap = &monitor->metrics[METRIC_HEAP];
    if (!shared || monitor->next_judgement == 0 || heap->growth.per_cycle <= 0 ||
        shared->trace.tick < monitor->next_sweep)
        return;
    monitor->next_sweep = shared->trace.tick + ticks / SWEEPS_WHILE_THE_TIME_DOUBLES;
    shared->trace.wants_sweep = true;
}

bool monitor_tick(struct arena *arena, struct process_monitor *monitor, struct error *error)
{
    struct process_samples *samples = &monitor->samples;
    follow_pages(&samples->by_time, monitor->terms.is_against_time ? TICKS_FOR_A_PASS : UINT64_MAX,
                 TICKS_FOR_A_PASS);
    if (!take_cycles(arena, monitor, false, error) || !samples_take_tick(samples, error))
        return false;
    if (samples->shared)
        samples->shared->trace.tick = (uint32_t)(monitor->when_warm.tick + samples->by_time.measured.cycles);
    kernel_memory_sample(&monitor->kernel, samples);
    /* With --pid, the user has asked for what can be seen from outside. */
    if (!monitor->settings->pid && !shows_calls(monitor))
        driver_search_step(&monitor->driver_search, samples->thread);
    choose_recording(monitor);
    if (!monitor->terms.is_against_time)
        return true;
    /* Not at once: most programs are only starting up, and will have cycles. */
    if (samples->by_time.measured.cycles >= TICKS_PER_SECOND)
        judge_if_due(monitor);
    ask_for_sweep_if_due(monitor);
    return true;
}

bool monitor_finish(struct arena *arena, struct process_monitor *monitor, bool ended_by_itself,
                    struct error *error)
{
    bool taken = take_cycles(arena, monitor, false, error);
    choose_recording(monitor);
    monitor->terms.is_strict = monitor->settings->is_strict && ended_by_itself;
    monitor->samples.has_ended = true;
    monitor->samples.has_ended_by_itself = ended_by_itself;
    if (ended_by_itself)
        samples_drop_shutdown(&monitor->samples);
    kernel_history_cut(&monitor->samples.by_time.measured.kernel, monitor->samples.by_time.measured.cycles);
    judge(monitor);
    return taken;
}

void monitor_free(struct process_monitor *monitor)
{
    kernel_memory_close(&monitor->kernel);
    other_growth_reset(&monitor->other);
    arena_free(&monitor->driver_search.arena);
    arena_free(&monitor->scratch);
}
