/* The result of a watched process, as things stand. */
#include <math.h>
#include <string.h>

#include "launch/worker.h"
#include "store/outlook.h"
#include "support/files.h"
#include "trace/stacks.h"
#include "watch/leaking_driver.h"
#include "watch/leftovers.h"
#include "watch/process_monitor.h"

/* An interpreter's script says more than the interpreter. */
const char *watch_case_name(struct arena *arena, struct string_list arguments)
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
    const char *function = monitor_cycle_function(monitor);
    struct string_list words = {0};
    for (size_t i = 0; i < samples->arguments.count; i++)
        *APPEND(arena, &words) = text_as_shell_word(arena, samples->arguments.items[i]);
    result->command = text_join(arena, words, " ");
    result->case_name = watch_case_name(arena, samples->arguments);
    result->pid = (uint64_t)samples->pid;
    result->rank = samples->rank;
    result->device = samples->device;

    result->cycle = function ? function : "kernel launch";
    result->summary = arena_format(arena, "a watched process; a cycle is a %s%s%s",
                                   function ? "call of " : "", result->cycle,
                                   function && !monitor->settings->cycle_function
                                       ? ", which it repeats far more often than it launches a kernel"
                                       : "");
    if (monitor->terms.is_against_time) {
        result->cycle = CYCLE_OF_TIME;
        result->summary =
            arena_format(arena, "a watched process, judged against time; a cycle is " CYCLE_OF_TIME "%s",
                         monitor->settings->cycle_function && samples->by_cycle.measured.cycles == 0
                             ? arena_format(arena, ", as %s was never called", function)
                             : "");
    }
    const struct wire_watch *shared = samples->shared;
    if (shared && samples->by_cycle.measured.cycles > 0)
        result->ledger = shared->probes.ledger_is_a_layer ? LEDGER_AS_LAYER : LEDGER_INTERPOSED;
    for (size_t i = 0; shared && i < CALL_COUNT; i++)
        if (shared->call_counts[i] > 0)
            *APPEND(arena, &result->call_counts) =
                (struct call_count){functions[i].name, shared->call_counts[i]};
}

static double cycles_per_second(const struct process_monitor *monitor)
{
    const struct series *clock = &monitor->samples.clock;
    struct stretch judged = series_between(clock, (double)clock->last.cycle / 4, (double)clock->last.cycle);
    if (monitor->terms.is_against_time)
        return TICKS_PER_SECOND;
    if (judged.count == 0 || clock->last.value <= judged.points->value)
        return 0;
    return 1e9 * (double)(clock->last.cycle - judged.points->cycle) /
           (double)(clock->last.value - judged.points->value);
}

static double seconds_until_full(struct process_monitor *monitor, const struct evidence *evidence,
                                 const struct result *result)
{
    const struct process_samples *samples = &monitor->samples;
    double rates[METRIC_COUNT];
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        rates[metric] = outlook_rate(result, metric, evidence->growth[metric].per_cycle);
    double on_host = fmax(rates[METRIC_HEAP], rates[METRIC_RSS]) + rates[METRIC_KERNEL_MEMORY];
    double on_device = rates[METRIC_DEVICE_MEMORY];
    struct recording *recording = monitor_recording(monitor);
    /* Once the process has ended, what it held is available again. */
    bool has_ended = procfs_status(samples->pid).rss < 0;
    int64_t on_card = recording->measured.metrics[METRIC_DEVICE_MEMORY].last.value;
    double device_room = on_device > 0
                             ? (double)(has_ended ? reader_room(&recording->device_memory, 0) - on_card
                                                  : reader_room(&recording->device_memory, on_card))
                             : 0;
    double host_room = (double)(procfs_available_memory() -
                                (has_ended ? recording->measured.metrics[METRIC_RSS].last.value : 0));
    double cycles = fmin(on_host > 0 && host_room > 0 ? host_room / on_host : INFINITY,
                         on_device > 0 && device_room > 0 ? device_room / on_device : INFINITY);
    return isfinite(cycles) && result->cycles_per_second > 0 && outlook_holds_for(result, cycles)
               ? cycles / result->cycles_per_second
               : 0;
}

static bool leaks_by_itself(const struct site_growth *growth)
{
    return growth->trend == SITE_LOSES || growth->trend == SITE_RISES;
}

static bool all_losses_have_ended(const struct process_monitor *monitor)
{
    FOR_EACH (const struct site_growth, growth, monitor->growths)
        if (leaks_by_itself(growth) && !growth->has_ended)
            return false;
    return true;
}

static bool is_worth_showing(const struct process_monitor *monitor, const struct result *result,
                             const struct site_growth *growth)
{
    const struct assessment *heap = &result->metrics[METRIC_HEAP];
    const struct assessment *objects = &result->metrics[METRIC_OBJECTS];
    if (growth->site->kind == SITE_COMMAND)
        return monitor->evidence.commands_pile_up && result->verdict == VERDICT_LEAK;
    if (growth->site->kind == SITE_OBJECT && result->verdict == VERDICT_LEAK)
        return leaks_by_itself(growth) || (objects->verdict == VERDICT_LEAK && objects->rule == RULE_NONE);
    if (growth->site->kind == SITE_OBJECT)
        return assessment_is(objects, VERDICT_INCONCLUSIVE);
    if (assessment_is(heap, VERDICT_LEAK))
        return true;
    return !heap->is_ignored && growth->bytes_per_cycle >= HEAP_TOLERANCE &&
           growth->bytes_per_cycle >= NOTICEABLE_SHARE * heap->growth.per_cycle &&
           (heap->verdict != VERDICT_PASS || heap->growth.per_cycle >= HEAP_TOLERANCE);
}

static struct findings findings_of_sites(struct arena *arena, const struct process_monitor *monitor,
                                         const struct result *result)
{
    struct findings findings = {0};
    struct site_growths shown = {0};
    FOR_EACH (const struct site_growth, growth, monitor->growths) {
        const struct wire_site *site = growth->site;
        if (!is_worth_showing(monitor, result, growth))
            continue;
        struct site_growth *copy = APPEND(arena, &shown);
        *copy = *growth;
        int64_t left = site->kind == SITE_HEAP ? site->live.bytes : site->live.count;
        if (monitor->samples.has_ended_by_itself && site->kind != SITE_COMMAND)
            copy->freed_at_exit = 2 * left < site->rise.level ? AFTER_EXIT_FREED : AFTER_EXIT_KEPT;
    }
    if (shown.count > 0)
        site_findings_add(arena, &monitor->samples.shared->trace, shown, NULL, &result->device, &findings);
    return findings;
}

/* Where no site shows them, the counts by type say what grows, or under --strict all that is left. */
static void add_counted_findings(struct arena *arena, const struct process_monitor *monitor,
                                 const struct result *result, struct findings *findings)
{
    bool has_objects = findings_total(*findings, FINDING_OBJECT, CAUSE_COUNT) > 0;
    bool has_commands = findings_total(*findings, FINDING_COMMAND, CAUSE_COUNT) > 0;
    FOR_EACH (const struct finding, left, result->unreleased)
        if (monitor->evidence.is_only_unreleased && !has_objects)
            *APPEND(arena, findings) = *left;
    FOR_EACH (const struct finding, counted, monitor->evidence.findings)
        if (counted->kind == FINDING_OBJECT ? !has_objects && !monitor->evidence.is_only_unreleased
                                            : !has_commands)
            *APPEND(arena, findings) = *counted;
}

static void explain_growth(struct arena *arena, struct process_monitor *monitor, struct result *result)
{
    struct evidence evidence = monitor->evidence;
    evidence.findings = findings_of_sites(arena, monitor, result);
    if (result->verdict == VERDICT_LEAK)
        add_counted_findings(arena, monitor, result, &evidence.findings);
    if (result->verdict != VERDICT_PASS)
        other_growth_add_findings(arena, &monitor->other, &evidence.findings);
    findings_sort(evidence.findings);
    result->findings = evidence.findings;
    if (!monitor->samples.shared)
        evidence.failure =
            "from outside, it cannot be seen whose memory grows; start the program under clleak watch";
    if (result->verdict == VERDICT_LEAK) {
        result_set_causes(arena, result, &evidence);
        result->seconds_until_full = seconds_until_full(monitor, &evidence, result);
    }
}

struct result monitor_result(struct arena *arena, struct process_monitor *monitor, bool is_final)
{
    const struct recording *recording = monitor_recording(monitor);
    struct result result = {.kind = RESULT_PROCESS,
                            .is_against_time = monitor->terms.is_against_time,
                            .cycles_per_second = cycles_per_second(monitor),
                            .seconds = seconds_now() - monitor->samples.started};
    describe_process(arena, monitor, &result);
    memcpy(result.metrics, monitor->metrics, sizeof result.metrics);
    const char *length =
        monitor->terms.is_against_time
            ? arena_format(arena, "%s", format_duration(result.seconds).text)
            : arena_format(arena, "%s cycles", format_count(recording->measured.cycles).text);
    result_set_judgement(&result,
                         judge_program(arena, &recording->measured, &monitor->terms, length, result.metrics));
    recording_describe(recording, &result);
    if (result.metrics[METRIC_HEAP].rule == RULE_LOST && all_losses_have_ended(monitor)) {
        result.trends[METRIC_HEAP].has_slowed = true;
        result.trends[METRIC_HEAP].slowed_to = 0;
    }
    kernel_memory_describe(arena, &monitor->kernel, &monitor->samples, recording,
                           monitor->settings->tolerances[METRIC_KERNEL_MEMORY], &result);
    if (monitor->terms.is_against_time)
        result.median_cycle_seconds = result.mean_cycle_seconds = 0;
    if (result.verdict == VERDICT_PASS && monitor->has_seen_a_leak)
        *APPEND(arena, &result.advice) = "it grew like a leak for a while, and then stopped growing";
    result.expected = result.verdict == VERDICT_PASS;
    const struct wire_watch *shared = monitor->samples.shared;
    if (is_final && monitor->terms.has_unseen_calls)
        result.ledger = LEDGER_BYPASSED;
    if (is_final && shared)
        result.unreleased = leftover_references(arena, &shared->trace, &shared->holdings, &result.device);
    if (is_final && shared && result.verdict == VERDICT_PASS && !result.metrics[METRIC_HEAP].is_ignored)
        result.heap_left = leftover_heap(arena, &shared->trace, &result.device);
    explain_growth(arena, monitor, &result);
    monitor->named_driver = leaking_driver_name(arena, &monitor->samples, &result);
    return result;
}
