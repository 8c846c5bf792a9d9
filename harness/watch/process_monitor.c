#include "watch/process_monitor.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "judge/program_rules.h"
#include "launch/worker.h"
#include "support/files.h"

enum {
    FIRST_JUDGEMENT = 32,
    SECONDS_WITHOUT_A_CYCLE = 2
};

static const struct untidy_rules rules_by_cycle = {
    .cycles_for_pass = 512, .cycles_for_large = 32, .cycles_for_even = 2000, .cycles_for_any = 2000};
/* In ticks. */
static const struct untidy_rules rules_by_time = {
    .cycles_for_pass = 200, .cycles_for_large = 200, .cycles_for_even = 400, .cycles_for_any = 1000};

struct recording *monitor_recording(struct process_monitor *monitor)
{
    return monitor->is_against_time ? &monitor->samples.by_time : &monitor->samples.by_cycle;
}

/* Loading a driver and a first build take hundreds of MiB in a few calls. */
static bool may_be_setting_up(const struct process_samples *samples)
{
    enum {
        CALLS_OF_A_SET_UP = 200
    };
    uint64_t calls = 0;
    for (size_t i = 0; samples->shared && i < WIRE_MOST_FUNCTIONS; i++)
        calls += samples->shared->call_counts[i];
    return calls > 0 && calls < CALLS_OF_A_SET_UP;
}

static struct untidy_rules rules_for(const struct process_monitor *monitor, enum metric metric)
{
    const struct process_samples *samples = &monitor->samples;
    double step = metric == METRIC_DEVICE_MEMORY ? (double)samples->memory_source.step : 0;
    if (metric == METRIC_RSS || metric == METRIC_MAPPED)
        step = (double)(metric == METRIC_RSS && samples->shared ? samples->shared->probes.rss_step
                                                                : sysconf(_SC_PAGESIZE));
    struct untidy_rules rules = monitor->is_against_time ? rules_by_time : rules_by_cycle;
    /* No driver frees programs in batches, so builds need only outlast its kernel cache. */
    const char *function = monitor->settings->cycle_function;
    if (metric == METRIC_HEAP && !monitor->is_against_time && function && strstr(function, "Program"))
        rules.cycles_for_even = rules.cycles_for_any = cycles_to_confirm(0, false);
    if (monitor->is_against_time && may_be_setting_up(samples))
        rules.cycles_for_large = rules.cycles_for_even = rules.cycles_for_any;
    rules.tolerance = monitor->settings->tolerances[metric];
    rules.resolution = fmax(metric_info[metric].resolution, step);
    return rules;
}

static struct assessment judge_count(const struct series *series, uint64_t first_pass)
{
    struct assessment assessment =
        judge_untidy(series, METRIC_OBJECTS, (struct untidy_rules){.resolution = 1});
    /* Steady growth is evidence, however soon. */
    if (assessment.verdict == VERDICT_INCONCLUSIVE && assessment.doubt == DOUBT_NOT_CONFIRMED &&
        assessment.growth.per_cycle * (double)series->last.cycle >= FIRST_JUDGEMENT / 2.0)
        assessment.verdict = VERDICT_LEAK;
    return assessment;
}

static void allow_for_pool(struct process_monitor *monitor, const struct recording *recording)
{
    struct point now = {recording->cycles, 0};
    for (size_t i = 0; i < WIRE_TALLIES; i++)
        now.value += monitor->samples.shared->heap.tallies[i].bytes_allocated;
    if (now.cycle > monitor->allocated.cycle + monitor->allocated.cycle / 8) {
        monitor->turnover =
            (double)(now.value - monitor->allocated.value) / (double)(now.cycle - monitor->allocated.cycle);
        monitor->allocated = now;
    }
    if (assessment_is(&monitor->metrics[METRIC_HEAP], VERDICT_PASS))
        assessment_allow_for_pool(&monitor->metrics[METRIC_RSS], &recording->metrics[METRIC_RSS],
                                  rules_for(monitor, METRIC_RSS).resolution, monitor->turnover);
}

static struct assessment judge_rss(const struct series *series, const void *monitor)
{
    return judge_untidy(series, METRIC_RSS, rules_for(monitor, METRIC_RSS));
}

static void judge(struct process_monitor *monitor)
{
    const struct recording *recording = monitor_recording(monitor);
    struct assessment *metrics = monitor->metrics;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const char *unavailable = recording->unavailable[metric];
        if (!unavailable && recording->metrics[metric].samples == 0)
            unavailable = recording->cycles == 0 ? "the process ended before a sample was taken"
                                                 : "procfs does not give it for this process";
        metrics[metric] = unavailable
                              ? (struct assessment){.unavailable = unavailable}
                              : judge_untidy(&recording->metrics[metric], metric, rules_for(monitor, metric));
    }
    bool is_python = monitor->samples.shared && monitor->samples.shared->is_python;
    judge_bounded_growth(&recording->pages, (struct series_judge){judge_rss, monitor}, is_python, metrics);
    arena_free(&monitor->scratch);
    monitor->evidence = recording_evidence(&monitor->scratch, recording, metrics, judge_count, 0);
    monitor->evidence.is_program = true;
    monitor->evidence.has_own_allocator = is_python;
    monitor->evidence.own_tolerance = monitor->settings->own_tolerance;

    const struct series *heap = &recording->metrics[METRIC_HEAP];
    struct untidy_rules rules = rules_for(monitor, METRIC_HEAP);
    bool has_heap = !metrics[METRIC_HEAP].unavailable;
    /* Stacks are for any growth that may turn out to be the driver's. */
    if (has_heap)
        metrics[METRIC_HEAP] =
            judge_series(heap, (struct rules){rules.tolerance, rules.resolution, .could_not_go_on = true});
    if (assessment_is(&metrics[METRIC_HEAP], VERDICT_INCONCLUSIVE) &&
        metrics[METRIC_HEAP].growth.per_cycle > 0 && series_still_rises(heap, rules.tolerance))
        metrics[METRIC_HEAP].doubt = DOUBT_NOT_CONFIRMED;
    /* They would slow a start-up that compiles kernels many times over. */
    if (monitor->is_against_time && recording->cycles < rules.cycles_for_any &&
        !growth_is_even(metrics[METRIC_HEAP].growth))
        metrics[METRIC_HEAP].verdict = VERDICT_PASS;
    sleuth_consider(&monitor->sleuth, &monitor->evidence, recording->cycles);
    /* What unreleased objects cost is the driver's memory too, though no stack is taken to show it. */
    struct finding cost = finding_of(FINDING_HEAP, metrics[METRIC_HEAP].growth.per_cycle);
    cost.owner = CAUSE_DRIVER;
    if (!has_heap)
        return;
    metrics[METRIC_HEAP] =
        judge_untidy_heap(heap, rules, monitor->settings->own_tolerance,
                          assessment_is(&metrics[METRIC_OBJECTS], VERDICT_LEAK) ? (struct findings){&cost, 1}
                                                                                : monitor->sleuth.findings);
    allow_for_pool(monitor, recording);
}

static void judge_if_due(struct process_monitor *monitor)
{
    uint64_t cycles = monitor_recording(monitor)->cycles;
    if (cycles < FIRST_JUDGEMENT || cycles < monitor->next_judgement)
        return;
    monitor->next_judgement = cycles + cycles / 4;
    judge(monitor);
    monitor->has_seen_a_leak |= judge_together(monitor->metrics) == VERDICT_LEAK;
}

/* Cycles say nothing of a program that has spent most of its time since the last one. */
static void choose_recording(struct process_monitor *monitor)
{
    const struct process_samples *samples = &monitor->samples;
    double idle = seconds_now() - samples->last_cycle_seen;
    bool cycles_have_ceased =
        idle > SECONDS_WITHOUT_A_CYCLE && idle > samples->last_cycle_seen - samples->started;
    bool is_against_time = samples->by_cycle.cycles == 0 ||
                           (cycles_have_ceased && (monitor->is_against_time || !monitor->has_seen_a_leak));
    if (is_against_time == monitor->is_against_time)
        return;
    if (is_against_time) {
        judge(monitor);
        monitor->cycles_were_suspect = assessment_is_suspect(&monitor->metrics[METRIC_OBJECTS]) ||
                                       assessment_is_suspect(&monitor->metrics[METRIC_HEAP]);
    }
    /* What grew before the cycles began was the start-up. */
    monitor->has_seen_a_leak = false;
    monitor->is_against_time = is_against_time;
    monitor->next_judgement = monitor->allocated.cycle = 0;
    sleuth_reset(&monitor->sleuth, &monitor->samples);
}

bool monitor_hear_pause(struct process_monitor *monitor, struct error *error)
{
    struct process_samples *samples = &monitor->samples;
    /* From a little before the first cycles that are judged. */
    samples->by_cycle.follows_pages = samples->by_cycle.cycles >= FIRST_JUDGEMENT / 5;
    bool taken = samples_take_cycles(samples, true, error);
    choose_recording(monitor);
    samples_resume(samples, sleuth_step(&monitor->sleuth, samples, samples->by_cycle.cycles));
    /* Afterwards, so that the program does not wait for it. */
    judge_if_due(monitor);
    return taken;
}

bool monitor_tick(struct process_monitor *monitor, struct error *error)
{
    struct process_samples *samples = &monitor->samples;
    samples->by_time.follows_pages =
        monitor->is_against_time && samples->by_time.cycles >= rules_by_time.cycles_for_large / 5;
    if (!samples_take_cycles(samples, false, error) || !samples_take_tick(samples, error))
        return false;
    choose_recording(monitor);
    if (!monitor->is_against_time)
        return true;
    /* Not at once: most programs are only starting up, and will have cycles. */
    if (samples->by_time.cycles >= TICKS_PER_SECOND)
        judge_if_due(monitor);
    sleuth_step(&monitor->sleuth, samples, samples->by_time.cycles);
    if (samples->shared)
        samples->shared->heap.follows_blocks = samples->shared->trace.follows_heap;
    return true;
}

bool monitor_finish(struct process_monitor *monitor, bool ended_by_itself, struct error *error)
{
    bool taken = samples_take_cycles(&monitor->samples, false, error);
    choose_recording(monitor);
    uint64_t cycles = monitor_recording(monitor)->cycles;
    struct trace_session *clues = monitor->sleuth.clues;
    if (ended_by_itself)
        samples_drop_shutdown(&monitor->samples);
    while (clues && clues->history.batches > 0 &&
           monitor->sleuth.first_cycle + clues->history.batches * clues->history.batch_length >
               monitor_recording(monitor)->cycles)
        clues->history.batches--;
    judge(monitor);
    sleuth_stop(&monitor->sleuth, &monitor->samples, cycles);
    judge(monitor);
    return taken;
}

/* An interpreter's script says more than the interpreter. */
static const char *name_of(struct arena *arena, struct string_list arguments)
{
    const char *name = arguments.count > 0 ? path_last_part(arguments.items[0]) : "unknown";
    for (size_t i = arguments.count; i-- > 1;)
        if (text_starts_with(path_last_part(arguments.items[0]), "python") &&
            text_ends_with(arguments.items[i], ".py"))
            name = path_stem(arena, arguments.items[i]);
    return path_join(arena, "watch", text_as_file_name(arena, name));
}

static void describe_process(struct arena *arena, struct process_monitor *monitor, struct result *result)
{
    const struct process_samples *samples = &monitor->samples;
    const char *function = monitor->settings->cycle_function;
    struct string_list words = {0};
    for (size_t i = 0; i < samples->arguments.count; i++)
        *APPEND(arena, &words) = text_as_shell_word(arena, samples->arguments.items[i]);
    result->command = text_join(arena, words, " ");
    result->case_name = name_of(arena, samples->arguments);
    result->pid = (uint64_t)samples->pid;
    result->device = samples->device;
    result->memory_source = samples->memory_source;
    result->cycle = function ? function : "kernel launch";
    result->summary = arena_format(arena, "a watched process; a cycle is a %s%s", function ? "call of " : "",
                                   result->cycle);
    if (monitor->is_against_time) {
        result->cycle = CYCLE_OF_TIME;
        result->summary =
            arena_format(arena, "a watched process, judged against time; a cycle is " CYCLE_OF_TIME "%s",
                         function && samples->by_cycle.cycles == 0
                             ? arena_format(arena, ", as %s was never called", function)
                             : "");
    }
    const struct wire_watch *shared = samples->shared;
    if (shared && samples->by_cycle.cycles > 0)
        result->ledger = shared->probes.ledger_is_a_layer ? "layer" : "interposition";
    for (size_t i = 0; shared && i < WIRE_MOST_FUNCTIONS; i++)
        if (shared->call_counts[i] > 0)
            *APPEND(arena, &result->call_counts) =
                (struct call_count){WIRE_TEXT(arena, shared->functions[i]), shared->call_counts[i]};
}

static double cycles_per_second(const struct process_monitor *monitor)
{
    const struct series *clock = &monitor->samples.clock;
    struct stretch judged = series_between(clock, (double)clock->last.cycle / 4, (double)clock->last.cycle);
    if (monitor->is_against_time)
        return TICKS_PER_SECOND;
    if (judged.count == 0 || clock->last.value <= judged.points->value)
        return 0;
    return 1e9 * (double)(clock->last.cycle - judged.points->cycle) /
           (double)(clock->last.value - judged.points->value);
}

static double seconds_until_full(struct process_monitor *monitor, const struct evidence *evidence,
                                 double cycles_a_second)
{
    const struct process_samples *samples = &monitor->samples;
    double on_host =
        fmax(evidence_leak_rate(evidence, METRIC_HEAP), evidence_leak_rate(evidence, METRIC_RSS));
    double on_device = evidence_leak_rate(evidence, METRIC_DEVICE_MEMORY);
    struct recording *recording = monitor_recording(monitor);
    /* Once the process has ended, what it held is available again. */
    bool has_ended = procfs_status(samples->pid).rss < 0;
    int64_t on_card = recording->metrics[METRIC_DEVICE_MEMORY].last.value;
    double device_room = on_device > 0
                             ? (double)(has_ended ? reader_room(&recording->device_memory, 0) - on_card
                                                  : reader_room(&recording->device_memory, on_card))
                             : 0;
    double host_room =
        (double)(procfs_available_memory() - (has_ended ? recording->metrics[METRIC_RSS].last.value : 0));
    double cycles = fmin(on_host > 0 && host_room > 0 ? host_room / on_host : INFINITY,
                         on_device > 0 && device_room > 0 ? device_room / on_device : INFINITY);
    return isfinite(cycles) && cycles_a_second > 0 ? cycles / cycles_a_second : 0;
}

static void explain_growth(struct arena *arena, struct process_monitor *monitor, struct result *result)
{
    struct evidence evidence = monitor->evidence;
    struct findings traced = monitor->sleuth.findings;
    bool objects_are_traced = findings_total(traced, FINDING_OBJECT, CAUSE_COUNT) > 0;
    if (traced.count > 0 && (evidence.references == VERDICT_LEAK) == objects_are_traced)
        evidence.findings = traced;
    if (!monitor->samples.shared)
        evidence.failure =
            "from outside, it cannot be seen whose memory grows; start the program under clleak watch";
    else if (monitor->sleuth.last_cycle == 0)
        evidence.failure = "there was no time for stacks after the growth showed; let it run longer";
    if (result->verdict == VERDICT_LEAK) {
        result->blame = judge_cause(arena, &evidence);
        result->seconds_until_full = seconds_until_full(monitor, &evidence, result->cycles_per_second);
    }
    if (result->verdict == VERDICT_LEAK || assessment_is_suspect(&monitor->sleuth.suspects[METRIC_HEAP]))
        result->findings = findings_copy(arena, evidence.findings);
    if (result->blame.cause != CAUSE_USAGE)
        findings_remove(&result->findings, FINDING_COMMAND);
    /* The stacks may have been on while pages were still being touched for the first time. */
    const struct assessment *suspects = monitor->sleuth.suspects;
    if (!assessment_is_suspect(&suspects[METRIC_RSS]) && !assessment_is_suspect(&suspects[METRIC_MAPPED]) &&
        !assessment_is_suspect(&suspects[METRIC_MAPPINGS])) {
        findings_remove(&result->findings, FINDING_MAPPING);
        findings_remove(&result->findings, FINDING_ALLOCATOR);
    }
    result->traced_cycles = monitor->sleuth.traced_cycles;
}

/* The program cannot be run on until the steps of a figure no longer matter. */
static void drop_coarse_metrics(struct arena *arena, struct process_monitor *monitor, struct result *result)
{
    const struct recording *recording = monitor_recording(monitor);
    for (enum metric metric = METRIC_RSS; metric <= METRIC_DEVICE_MEMORY; metric++) {
        struct untidy_rules rules = rules_for(monitor, metric);
        if (recording->cycles >= rules.cycles_for_pass)
            assessment_drop_if_coarse(
                arena, &result->metrics[metric], &recording->metrics[metric],
                (struct rules){.tolerance = rules.tolerance, .resolution = rules.resolution}, 0,
                metric == METRIC_RSS ? "procfs" : result->memory_source.name);
    }
}

struct result monitor_result(struct arena *arena, struct process_monitor *monitor)
{
    const struct recording *recording = monitor_recording(monitor);
    struct result result = {.cycles = recording->cycles,
                            .cycles_per_second = cycles_per_second(monitor),
                            .seconds = seconds_now() - monitor->samples.started};
    describe_process(arena, monitor, &result);
    memcpy(result.metrics, monitor->metrics, sizeof result.metrics);
    drop_coarse_metrics(arena, monitor, &result);
    result.verdict = judge_together(result.metrics);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        result_note_trend(&result, metric, &recording->metrics[metric]);
    if (!monitor->is_against_time) {
        result.median_cycle_seconds = timing_median_seconds(&recording->timing);
        result.mean_cycle_seconds = recording->timing.total_seconds / fmax((double)recording->cycles, 1);
    }
    struct untidy_rules rules = rules_for(monitor, METRIC_HEAP);
    if (result.verdict == VERDICT_INCONCLUSIVE && recording->cycles < rules.cycles_for_pass)
        result.reason =
            arena_format(arena, "it ended too soon to tell, after %s",
                         monitor->is_against_time
                             ? format_duration(result.seconds).text
                             : arena_format(arena, "%s cycles", format_count(recording->cycles).text));
    else if (result.verdict == VERDICT_INCONCLUSIVE)
        result.reason = explain_doubt(arena, result.metrics, "let it run longer");
    if (result.verdict == VERDICT_PASS && monitor->is_against_time && monitor->cycles_were_suspect) {
        result.verdict = VERDICT_INCONCLUSIVE;
        result.reason = arena_format(
            arena, "it grew during its %s cycles, which are too few to tell, and then stood still",
            format_count(monitor->samples.by_cycle.cycles).text);
    }
    if (result.verdict != VERDICT_LEAK && monitor->has_seen_a_leak)
        *APPEND(arena, &result.advice) = "it grew like a leak for a while, and then no longer";
    result.expected = result.verdict == VERDICT_PASS;
    explain_growth(arena, monitor, &result);
    return result;
}

void monitor_free(struct process_monitor *monitor)
{
    sleuth_reset(&monitor->sleuth, &monitor->samples);
    arena_free(&monitor->scratch);
}
