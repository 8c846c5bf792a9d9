#include "run/case_result.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "run/advice.h"
#include "sample/ceilings.h"
#include "support/units.h"

static struct rules rules_for(const struct case_run *trial, enum metric metric, bool could_not_go_on)
{
    double resolution = metric_info[metric].resolution;
    if (metric == METRIC_RSS)
        resolution = fmax(resolution, (double)trial->worker.channel->probes.rss_step);
    if (metric == METRIC_MAPPED)
        resolution = (double)sysconf(_SC_PAGESIZE);
    if (metric == METRIC_DEVICE_MEMORY)
        resolution = fmax(resolution, (double)trial->result->memory_source.step);
    return (struct rules){trial->tolerances[metric], resolution,
                          trial->first_pass,         metric_info[metric].is_bytes && metric != METRIC_HEAP,
                          could_not_go_on,           trial->is_short_of_time};
}

static struct assessment judge_by_rules(const struct series *series, const void *rules)
{
    return judge_series(series, *(const struct rules *)rules);
}

void trial_judge_metrics(struct case_run *trial, bool could_not_go_on)
{
    const struct recording *recording = &trial->recording;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const char *unavailable = recording->unavailable[metric];
        if (!unavailable && recording->metrics[metric].last.cycle == 0)
            unavailable =
                recording->cycles == 0 ? "no cycle finished" : "procfs gave no figure for the worker";
        trial->result->metrics[metric] =
            unavailable ? (struct assessment){.unavailable = unavailable}
                        : (metric == METRIC_OBJECTS ? judge_exact_count : judge_series)(
                              &recording->metrics[metric], rules_for(trial, metric, could_not_go_on));
    }
    struct rules rules = rules_for(trial, METRIC_RSS, could_not_go_on);
    judge_bounded_growth(&recording->pages, (struct series_judge){judge_by_rules, &rules}, false,
                         trial->result->metrics);
}

void trial_drop_coarse_metrics(struct case_run *trial, double most_cycles)
{
    struct result *result = trial->result;
    for (enum metric metric = METRIC_RSS; metric <= METRIC_DEVICE_MEMORY; metric++)
        assessment_drop_if_coarse(trial->workspace->arena, &result->metrics[metric],
                                  &trial->recording.metrics[metric], rules_for(trial, metric, false),
                                  most_cycles, metric == METRIC_RSS ? "procfs" : result->memory_source.name);
}

enum metric trial_metric_at_ceiling(const struct case_run *trial)
{
    /* Only finished cycles are in the series: what a cycle holds in its middle may be a peak that passes. */
    if (trial->worker.state == WORKER_OUT_OF_MEMORY && trial->recording.cycles > 0)
        return METRIC_RSS;
    enum metric metric = 0;
    while (metric < METRIC_COUNT && !(trial->ceilings[metric] > 0 &&
                                      trial->recording.metrics[metric].last.value >= trial->ceilings[metric]))
        metric++;
    return metric;
}

/* Any driver grows a little in its first cycles, and that is not what it ran out of. */
static bool leaked_enough_to_run_out(const struct case_run *trial)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct assessment *assessment = &trial->result->metrics[metric];
        double total = assessment->growth.per_cycle * (double)trial->recording.cycles;
        bool is_much = total >= (metric_info[metric].is_bytes ? 16.0 * MIB : 64);
        if (!metric_info[metric].is_evidence_only && assessment_is(assessment, VERDICT_LEAK) &&
            (is_much || trial->recording.cycles >= cycles_to_confirm(0, false)))
            return true;
    }
    return false;
}

/* A case that merely needs a lot of memory gets to a ceiling at once, or creeps over it. */
static void conclude_at_ceiling(struct case_run *trial, enum metric metric)
{
    struct result *result = trial->result;
    const struct series *series = &trial->recording.metrics[metric];
    double ceiling = (double)trial->ceilings[metric];
    result->limit = arena_format(trial->workspace->arena, "%s reached the ceiling of %s",
                                 metric_info[metric].name, metric_format(metric, ceiling).text);
    bool grew_to_it = series->last.cycle >= FEWEST_CYCLES_FOR_A_RUNAWAY &&
                      (double)(series->last.value - series->first.value) >= ceiling / 4;
    trial_judge_metrics(trial, true);
    result->verdict = VERDICT_LEAK;
    if (grew_to_it)
        result->metrics[metric] = judge_runaway(series, rules_for(trial, metric, true));
    if (grew_to_it || assessment_is(&result->metrics[METRIC_OBJECTS], VERDICT_LEAK) ||
        leaked_enough_to_run_out(trial))
        return;
    trial_judge_metrics(trial, false);
    result->verdict = VERDICT_INCONCLUSIVE;
    result->reason =
        arena_format(trial->workspace->arena, "%s before growth could be judged%s", result->limit,
                     metric_info[metric].is_bytes ? "; raise --memory-limit" : "");
}

/* More cycles would have cleared these doubts, but there is no time for them. */
static void settle_doubts(struct case_run *trial)
{
    struct assessment *metrics = trial->result->metrics;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        assessment_pass_if_settled(&metrics[metric], &trial->recording.metrics[metric],
                                   rules_for(trial, metric, false));
    struct rules rules = rules_for(trial, METRIC_RSS, false);
    drop_allocator_steps(trial->workspace->arena, &trial->recording.pages,
                         (struct series_judge){judge_by_rules, &rules}, metrics);
}

static void conclude_at_decision(struct case_run *trial)
{
    struct result *result = trial->result;
    bool holds_the_most = trial->worker.channel->holds_the_most;
    if (holds_the_most)
        result->limit = LIMIT_OF_HOLDINGS;
    trial_judge_metrics(trial, holds_the_most);
    trial_drop_coarse_metrics(trial, 0);
    if (judge_together(result->metrics) == VERDICT_INCONCLUSIVE && !holds_the_most)
        settle_doubts(trial);
    result->verdict = judge_together(result->metrics);
    if (result->verdict == VERDICT_INCONCLUSIVE && holds_the_most)
        result->reason = "the case held all that it may before growth could be judged; give it less to hold";
    else if (result->verdict == VERDICT_INCONCLUSIVE)
        result->reason = explain_doubt(
            trial->workspace->arena, result->metrics,
            arena_format(trial->workspace->arena, "try --cycles %llu",
                         2 * (unsigned long long)cycles_to_confirm(trial->recording.cycles / 4, false)));
}

static void conclude_after_failure(struct case_run *trial)
{
    struct worker *worker = &trial->worker;
    struct result *result = trial->result;
    struct failure failure = worker_stop(worker, worker_activity(worker));
    /* SIGKILL is how the kernel ends a process for want of memory. */
    if (worker->channel->ending == ENDING_OUT_OF_RESOURCES || worker->process.signal == SIGKILL) {
        trial_judge_metrics(trial, true);
        if (leaked_enough_to_run_out(trial)) {
            result->verdict = VERDICT_LEAK;
            result->limit = failure.reason;
            return;
        }
    }
    trial_judge_metrics(trial, false);
    result->verdict = failure.reason ? failure.verdict : VERDICT_ERROR;
    result->reason = failure.reason ? failure.reason : "the worker ended before it was asked to";
    result->signal = failure.signal;
}

static void fix_verdict(struct case_run *trial)
{
    enum metric runaway = trial_metric_at_ceiling(trial);
    if (runaway < METRIC_COUNT)
        conclude_at_ceiling(trial, runaway);
    else if (trial->worker.state == WORKER_PAUSED)
        conclude_at_decision(trial);
    else
        conclude_after_failure(trial);
}

static void note_measurements(struct case_run *trial)
{
    struct result *result = trial->result;
    const struct recording *recording = &trial->recording;
    result->cycles = recording->cycles;
    result->first_pass_cycles = trial->first_pass;
    result->median_cycle_seconds = timing_median_seconds(&recording->timing);
    result->mean_cycle_seconds = recording->timing.total_seconds / fmax((double)recording->cycles, 1);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        result_note_trend(result, metric, &recording->metrics[metric]);
    const char *slowdown = advise_on_slowdown(trial->workspace->arena, &recording->nanoseconds);
    if (slowdown)
        *APPEND(trial->workspace->arena, &result->advice) = slowdown;
}

static void note_calls(struct case_run *trial)
{
    struct arena *arena = trial->workspace->arena;
    const struct wire_channel *channel = trial->worker.channel;
    uint32_t count = channel->calls.count;
    for (uint32_t i = 0; i < count && i <= WIRE_MOST_CALLS; i++)
        *APPEND(arena, &trial->result->calls) = i < WIRE_MOST_CALLS
                                                    ? WIRE_TEXT(arena, channel->calls.names[i])
                                                    : arena_format(arena, "and %u more", count - i);
    for (int type = 0; type < OBJECT_TYPE_COUNT && trial->recording.cycles > 0; type++) {
        int64_t taken = channel->holdings.ever_taken[type] - trial->held_after_setup.ever_taken[type];
        int64_t kept = channel->holdings.references[type] - trial->held_after_setup.references[type];
        if (taken > 0)
            *APPEND(arena, &trial->result->references) =
                (struct reference_count){object_type_names[type], (uint64_t)taken, (uint64_t)(taken - kept)};
    }
}

void trial_conclude(struct case_run *trial)
{
    fix_verdict(trial);
    if (trial->result->verdict != VERDICT_PASS)
        note_calls(trial);
    note_measurements(trial);
}

/* A tolerance that the user has raised changes the verdict, but not whose leak it is. */
static struct assessment judge_count(const struct series *series, uint64_t first_pass)
{
    return judge_exact_count(
        series, (struct rules){.resolution = 1, .first_pass = first_pass, .could_not_go_on = true});
}

struct evidence trial_evidence(const struct case_run *trial)
{
    return recording_evidence(trial->workspace->arena, &trial->recording, trial->result->metrics, judge_count,
                              trial->first_pass);
}
