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

struct recording *witness_recording(struct witness *witness)
{
    return witness->is_against_time ? &witness->subject.by_time : &witness->subject.by_cycle;
}

/* Loading a driver and a first build take hundreds of MiB in a few calls. */
static bool may_be_setting_up(const struct subject *subject)
{
    enum {
        CALLS_OF_A_SET_UP = 200
    };
    uint64_t calls = 0;
    for (size_t i = 0; subject->shared && i < WIRE_MOST_FUNCTIONS; i++)
        calls += subject->shared->call_counts[i];
    return calls > 0 && calls < CALLS_OF_A_SET_UP;
}

static struct untidy_rules rules_for(const struct witness *witness, enum metric metric)
{
    const struct subject *subject = &witness->subject;
    double step = metric == METRIC_DEVICE_MEMORY ? (double)subject->memory_source.step : 0;
    if (metric == METRIC_RSS || metric == METRIC_MAPPED)
        step = (double)(metric == METRIC_RSS && subject->shared ? subject->shared->sight.rss_step
                                                                : sysconf(_SC_PAGESIZE));
    struct untidy_rules rules = witness->is_against_time ? rules_by_time : rules_by_cycle;
    /* No driver frees programs in batches, so builds need only outlast its kernel cache. */
    const char *function = witness->settings->cycle_function;
    if (metric == METRIC_HEAP && !witness->is_against_time && function && strstr(function, "Program"))
        rules.cycles_for_even = rules.cycles_for_any = cycles_to_confirm(0, false);
    if (witness->is_against_time && may_be_setting_up(subject))
        rules.cycles_for_large = rules.cycles_for_even = rules.cycles_for_any;
    rules.tolerance = witness->settings->tolerances[metric];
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

static void allow_for_pool(struct witness *witness, const struct recording *recording)
{
    struct point now = {recording->cycles, 0};
    for (size_t i = 0; i < WIRE_TALLIES; i++)
        now.value += witness->subject.shared->heap.tallies[i].bytes_allocated;
    if (now.cycle > witness->allocated.cycle + witness->allocated.cycle / 8) {
        witness->turnover =
            (double)(now.value - witness->allocated.value) / (double)(now.cycle - witness->allocated.cycle);
        witness->allocated = now;
    }
    if (assessment_is(&witness->metrics[METRIC_HEAP], VERDICT_PASS))
        assessment_allow_for_pool(&witness->metrics[METRIC_RSS], &recording->metrics[METRIC_RSS],
                                  rules_for(witness, METRIC_RSS).resolution, witness->turnover);
}

static struct assessment judge_rss(const struct series *series, const void *witness)
{
    return judge_untidy(series, METRIC_RSS, rules_for(witness, METRIC_RSS));
}

static void judge(struct witness *witness)
{
    const struct recording *recording = witness_recording(witness);
    struct assessment *metrics = witness->metrics;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const char *unavailable = recording->unavailable[metric];
        if (!unavailable && recording->metrics[metric].samples == 0)
            unavailable = recording->cycles == 0 ? "the process ended before a sample was taken"
                                                 : "procfs does not give it for this process";
        metrics[metric] = unavailable
                              ? (struct assessment){.unavailable = unavailable}
                              : judge_untidy(&recording->metrics[metric], metric, rules_for(witness, metric));
    }
    bool is_python = witness->subject.shared && witness->subject.shared->is_python;
    judge_bounded_growth(&recording->pages, (struct series_judge){judge_rss, witness}, is_python, metrics);
    arena_free(&witness->scratch);
    witness->evidence = recording_evidence(&witness->scratch, recording, metrics, judge_count, 0);
    witness->evidence.is_program = true;
    witness->evidence.has_own_allocator = is_python;
    witness->evidence.own_tolerance = witness->settings->own_tolerance;

    const struct series *heap = &recording->metrics[METRIC_HEAP];
    struct untidy_rules rules = rules_for(witness, METRIC_HEAP);
    bool has_heap = !metrics[METRIC_HEAP].unavailable;
    /* Stacks are for any growth that may turn out to be the driver's. */
    if (has_heap)
        metrics[METRIC_HEAP] =
            judge_series(heap, (struct rules){rules.tolerance, rules.resolution, .could_not_go_on = true});
    if (assessment_is(&metrics[METRIC_HEAP], VERDICT_INCONCLUSIVE) &&
        metrics[METRIC_HEAP].growth.per_cycle > 0 && series_still_rises(heap, rules.tolerance))
        metrics[METRIC_HEAP].doubt = DOUBT_NOT_CONFIRMED;
    /* They would slow a start-up that compiles kernels many times over. */
    if (witness->is_against_time && recording->cycles < rules.cycles_for_any &&
        !growth_is_even(metrics[METRIC_HEAP].growth))
        metrics[METRIC_HEAP].verdict = VERDICT_PASS;
    sleuth_consider(&witness->sleuth, &witness->evidence, recording->cycles);
    /* What unreleased objects cost is the driver's memory too, though no stack is taken to show it. */
    struct finding cost = finding_of(FINDING_HEAP, metrics[METRIC_HEAP].growth.per_cycle);
    cost.owner = CAUSE_DRIVER;
    if (!has_heap)
        return;
    metrics[METRIC_HEAP] =
        judge_untidy_heap(heap, rules, witness->settings->own_tolerance,
                          assessment_is(&metrics[METRIC_OBJECTS], VERDICT_LEAK) ? (struct findings){&cost, 1}
                                                                                : witness->sleuth.findings);
    allow_for_pool(witness, recording);
}

static void judge_if_due(struct witness *witness)
{
    uint64_t cycles = witness_recording(witness)->cycles;
    if (cycles < FIRST_JUDGEMENT || cycles < witness->next_judgement)
        return;
    witness->next_judgement = cycles + cycles / 4;
    judge(witness);
    witness->has_seen_a_leak |= judge_together(witness->metrics) == VERDICT_LEAK;
}

/* Cycles say nothing of a program that has spent most of its time since the last one. */
static void choose_recording(struct witness *witness)
{
    const struct subject *subject = &witness->subject;
    double idle = seconds_now() - subject->last_cycle_seen;
    bool cycles_have_ceased =
        idle > SECONDS_WITHOUT_A_CYCLE && idle > subject->last_cycle_seen - subject->started;
    bool is_against_time = subject->by_cycle.cycles == 0 ||
                           (cycles_have_ceased && (witness->is_against_time || !witness->has_seen_a_leak));
    if (is_against_time == witness->is_against_time)
        return;
    if (is_against_time) {
        judge(witness);
        witness->cycles_were_suspect = assessment_is_suspect(&witness->metrics[METRIC_OBJECTS]) ||
                                       assessment_is_suspect(&witness->metrics[METRIC_HEAP]);
    }
    /* What grew before the cycles began was the start-up. */
    witness->has_seen_a_leak = false;
    witness->is_against_time = is_against_time;
    witness->next_judgement = witness->allocated.cycle = 0;
    sleuth_reset(&witness->sleuth, &witness->subject);
}

bool witness_hear_pause(struct witness *witness, struct error *error)
{
    struct subject *subject = &witness->subject;
    /* From a little before the first cycles that are judged. */
    subject->by_cycle.follows_pages = subject->by_cycle.cycles >= FIRST_JUDGEMENT / 5;
    bool taken = subject_take_cycles(subject, true, error);
    choose_recording(witness);
    subject_resume(subject, sleuth_step(&witness->sleuth, subject, subject->by_cycle.cycles));
    /* Afterwards, so that the program does not wait for it. */
    judge_if_due(witness);
    return taken;
}

bool witness_tick(struct witness *witness, struct error *error)
{
    struct subject *subject = &witness->subject;
    subject->by_time.follows_pages =
        witness->is_against_time && subject->by_time.cycles >= rules_by_time.cycles_for_large / 5;
    if (!subject_take_cycles(subject, false, error) || !subject_take_tick(subject, error))
        return false;
    choose_recording(witness);
    if (!witness->is_against_time)
        return true;
    /* Not at once: most programs are only starting up, and will have cycles. */
    if (subject->by_time.cycles >= TICKS_PER_SECOND)
        judge_if_due(witness);
    sleuth_step(&witness->sleuth, subject, subject->by_time.cycles);
    if (subject->shared)
        subject->shared->heap.follows_blocks = subject->shared->trace.follows_heap;
    return true;
}

bool witness_finish(struct witness *witness, bool ended_by_itself, struct error *error)
{
    bool taken = subject_take_cycles(&witness->subject, false, error);
    choose_recording(witness);
    uint64_t cycles = witness_recording(witness)->cycles;
    struct clues *clues = witness->sleuth.clues;
    if (ended_by_itself)
        subject_drop_shutdown(&witness->subject);
    while (clues && clues->history.batches > 0 &&
           witness->sleuth.first_cycle + clues->history.batches * clues->history.batch_length >
               witness_recording(witness)->cycles)
        clues->history.batches--;
    judge(witness);
    sleuth_stop(&witness->sleuth, &witness->subject, cycles);
    judge(witness);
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

static void describe_process(struct arena *arena, struct witness *witness, struct result *result)
{
    const struct subject *subject = &witness->subject;
    const char *function = witness->settings->cycle_function;
    struct string_list words = {0};
    for (size_t i = 0; i < subject->arguments.count; i++)
        *APPEND(arena, &words) = text_as_shell_word(arena, subject->arguments.items[i]);
    result->command = text_join(arena, words, " ");
    result->case_name = name_of(arena, subject->arguments);
    result->pid = (uint64_t)subject->pid;
    result->device = subject->device;
    result->memory_source = subject->memory_source;
    result->cycle = function ? function : "kernel launch";
    result->summary = arena_format(arena, "a watched process; a cycle is a %s%s", function ? "call of " : "",
                                   result->cycle);
    if (witness->is_against_time) {
        result->cycle = CYCLE_OF_TIME;
        result->summary =
            arena_format(arena, "a watched process, judged against time; a cycle is " CYCLE_OF_TIME "%s",
                         function && subject->by_cycle.cycles == 0
                             ? arena_format(arena, ", as %s was never called", function)
                             : "");
    }
    const struct wire_watch *shared = subject->shared;
    if (shared && subject->by_cycle.cycles > 0)
        result->ledger = shared->sight.ledger_is_a_layer ? "layer" : "interposition";
    for (size_t i = 0; shared && i < WIRE_MOST_FUNCTIONS; i++)
        if (shared->call_counts[i] > 0)
            *APPEND(arena, &result->call_counts) =
                (struct call_count){WIRE_TEXT(arena, shared->functions[i]), shared->call_counts[i]};
}

static double cycles_per_second(const struct witness *witness)
{
    const struct series *clock = &witness->subject.clock;
    struct stretch judged = series_between(clock, (double)clock->last.cycle / 4, (double)clock->last.cycle);
    if (witness->is_against_time)
        return TICKS_PER_SECOND;
    if (judged.count == 0 || clock->last.value <= judged.points->value)
        return 0;
    return 1e9 * (double)(clock->last.cycle - judged.points->cycle) /
           (double)(clock->last.value - judged.points->value);
}

static double seconds_until_full(struct witness *witness, const struct evidence *evidence,
                                 double cycles_a_second)
{
    const struct subject *subject = &witness->subject;
    double on_host =
        fmax(evidence_leak_rate(evidence, METRIC_HEAP), evidence_leak_rate(evidence, METRIC_RSS));
    double on_device = evidence_leak_rate(evidence, METRIC_DEVICE_MEMORY);
    struct recording *recording = witness_recording(witness);
    /* Once the process has ended, what it held is available again. */
    bool has_ended = procfs_status(subject->pid).rss < 0;
    int64_t on_card = recording->metrics[METRIC_DEVICE_MEMORY].last.value;
    double device_room = on_device > 0 ? (double)(has_ended ? gauge_room(&recording->gauge, 0) - on_card
                                                            : gauge_room(&recording->gauge, on_card))
                                       : 0;
    double host_room =
        (double)(procfs_available_memory() - (has_ended ? recording->metrics[METRIC_RSS].last.value : 0));
    double cycles = fmin(on_host > 0 && host_room > 0 ? host_room / on_host : INFINITY,
                         on_device > 0 && device_room > 0 ? device_room / on_device : INFINITY);
    return isfinite(cycles) && cycles_a_second > 0 ? cycles / cycles_a_second : 0;
}

static void explain_growth(struct arena *arena, struct witness *witness, struct result *result)
{
    struct evidence evidence = witness->evidence;
    struct findings traced = witness->sleuth.findings;
    bool objects_are_traced = findings_total(traced, FINDING_OBJECT, CAUSE_COUNT) > 0;
    if (traced.count > 0 && (evidence.references == VERDICT_LEAK) == objects_are_traced)
        evidence.findings = traced;
    if (!witness->subject.shared)
        evidence.failure =
            "from outside, it cannot be seen whose memory grows; start the program under clleak watch";
    else if (witness->sleuth.last_cycle == 0)
        evidence.failure = "there was no time for stacks after the growth showed; let it run longer";
    if (result->verdict == VERDICT_LEAK) {
        result->blame = judge_cause(arena, &evidence);
        result->seconds_until_full = seconds_until_full(witness, &evidence, result->cycles_per_second);
    }
    if (result->verdict == VERDICT_LEAK || assessment_is_suspect(&witness->sleuth.suspects[METRIC_HEAP]))
        result->findings = findings_copy(arena, evidence.findings);
    if (result->blame.cause != CAUSE_USAGE)
        findings_remove(&result->findings, FINDING_COMMAND);
    /* The stacks may have been on while pages were still being touched for the first time. */
    const struct assessment *suspects = witness->sleuth.suspects;
    if (!assessment_is_suspect(&suspects[METRIC_RSS]) && !assessment_is_suspect(&suspects[METRIC_MAPPED]) &&
        !assessment_is_suspect(&suspects[METRIC_MAPPINGS])) {
        findings_remove(&result->findings, FINDING_MAPPING);
        findings_remove(&result->findings, FINDING_ALLOCATOR);
    }
    result->traced_cycles = witness->sleuth.traced_cycles;
}

/* The program cannot be run on until the steps of a figure no longer matter. */
static void drop_coarse_metrics(struct arena *arena, struct witness *witness, struct result *result)
{
    const struct recording *recording = witness_recording(witness);
    for (enum metric metric = METRIC_RSS; metric <= METRIC_DEVICE_MEMORY; metric++) {
        struct untidy_rules rules = rules_for(witness, metric);
        if (recording->cycles >= rules.cycles_for_pass)
            assessment_drop_if_coarse(
                arena, &result->metrics[metric], &recording->metrics[metric],
                (struct rules){.tolerance = rules.tolerance, .resolution = rules.resolution}, 0,
                metric == METRIC_RSS ? "procfs" : result->memory_source.name);
    }
}

struct result witness_result(struct arena *arena, struct witness *witness)
{
    const struct recording *recording = witness_recording(witness);
    struct result result = {.cycles = recording->cycles,
                            .cycles_per_second = cycles_per_second(witness),
                            .seconds = seconds_now() - witness->subject.started};
    describe_process(arena, witness, &result);
    memcpy(result.metrics, witness->metrics, sizeof result.metrics);
    drop_coarse_metrics(arena, witness, &result);
    result.verdict = judge_together(result.metrics);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        result_note_trend(&result, metric, &recording->metrics[metric]);
    if (!witness->is_against_time) {
        result.median_cycle_seconds = timing_median_seconds(&recording->timing);
        result.mean_cycle_seconds = recording->timing.total_seconds / fmax((double)recording->cycles, 1);
    }
    struct untidy_rules rules = rules_for(witness, METRIC_HEAP);
    if (result.verdict == VERDICT_INCONCLUSIVE && recording->cycles < rules.cycles_for_pass)
        result.reason =
            arena_format(arena, "it ended too soon to tell, after %s",
                         witness->is_against_time
                             ? format_duration(result.seconds).text
                             : arena_format(arena, "%s cycles", format_count(recording->cycles).text));
    else if (result.verdict == VERDICT_INCONCLUSIVE)
        result.reason = explain_doubt(arena, result.metrics, "let it run longer");
    if (result.verdict == VERDICT_PASS && witness->is_against_time && witness->cycles_were_suspect) {
        result.verdict = VERDICT_INCONCLUSIVE;
        result.reason = arena_format(
            arena, "it grew during its %s cycles, which are too few to tell, and then stood still",
            format_count(witness->subject.by_cycle.cycles).text);
    }
    if (result.verdict != VERDICT_LEAK && witness->has_seen_a_leak)
        *APPEND(arena, &result.advice) = "it grew like a leak for a while, and then no longer";
    result.expected = result.verdict == VERDICT_PASS;
    explain_growth(arena, witness, &result);
    return result;
}

void witness_free(struct witness *witness)
{
    sleuth_reset(&witness->sleuth, &witness->subject);
    arena_free(&witness->scratch);
}
