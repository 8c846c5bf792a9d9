/* Tells the judge how a case ended, and fills in its result. */
#include <signal.h>

#include "os/process.h"
#include "run/case_run.h"
#include "sequence/recorded_calls.h"
#include "trace/stacks.h"
#include "trace/trace_session.h"

enum metric case_metric_at_ceiling(const struct case_run *run)
{
    const struct measurements *measured = &run->recording.measured;
    /* Only finished cycles are in the series: what a cycle holds in its middle may be a peak that passes. */
    if (run->worker.state == WORKER_OUT_OF_MEMORY && measured->cycles > 0)
        return METRIC_RSS;
    enum metric metric = 0;
    while (metric < METRIC_COUNT &&
           !(run->ceilings[metric] > 0 && measured->metrics[metric].last.value >= run->ceilings[metric]))
        metric++;
    return metric;
}

static struct case_end end_of(struct case_run *run)
{
    struct arena *arena = run->workspace->arena;
    struct worker *worker = &run->worker;
    enum metric metric = case_metric_at_ceiling(run);
    if (metric < METRIC_COUNT) {
        double ceiling = (double)run->ceilings[metric];
        return (struct case_end){CASE_AT_CEILING,
                                 arena_format(arena, "%s reached the ceiling of %s", metric_info[metric].name,
                                              metric_format(metric, ceiling).text),
                                 metric, .ceiling = ceiling};
    }
    if (worker->state == WORKER_PAUSED && worker->channel->object_limit)
        return (struct case_end){CASE_AT_OBJECT_LIMIT, .limit = job_describe_object_limit(
                                                           arena, run->job, worker->channel->object_limit)};
    if (worker->state == WORKER_PAUSED)
        return (struct case_end){.kind = CASE_DECIDED};

    struct case_end end = {CASE_FAILED, .failure = worker_stop(worker, worker_activity(worker))};
    if (!end.failure.reason)
        end.failure = (struct failure){VERDICT_ERROR, "the worker ended before it was asked to", NULL};
    /* SIGKILL is how the kernel ends a process for want of memory. */
    if (worker->state == WORKER_INTERRUPTED)
        end.kind = CASE_INTERRUPTED;
    else if (worker->channel->ending == ENDING_OUT_OF_RESOURCES || worker->process.signal == SIGKILL)
        end.kind = CASE_OUT_OF_RESOURCES;
    return end;
}

static void note_calls(struct case_run *run)
{
    struct arena *arena = run->workspace->arena;
    const struct wire_channel *channel = run->worker.channel;
    calls_of_case(arena, &run->worker.channel->calls, &run->result->calls, &run->result->call_details);
    for (int type = 0; type < OBJECT_TYPE_COUNT && run->recording.measured.cycles > 0; type++) {
        int64_t taken = channel->holdings.ever_taken[type] - run->held_after_setup.ever_taken[type];
        int64_t kept = channel->holdings.references[type] - run->held_after_setup.references[type];
        if (taken > 0)
            *APPEND(arena, &run->result->references) =
                (struct reference_count){object_type_names[type], (uint64_t)taken, (uint64_t)(taken - kept)};
    }
}

void case_result_fill(struct case_run *run)
{
    struct arena *arena = run->workspace->arena;
    struct result *result = run->result;
    result_set_judgement(
        result, judge_case(arena, &run->recording.measured, run->terms, end_of(run), result->metrics));
    if (result->verdict != VERDICT_PASS)
        note_calls(run);
    result->backtrace = stacks_of_backtrace(arena, &run->worker.channel->backtrace,
                                            run->job->test_case->module, &result->device);
    recording_describe(&run->recording, result);
    result->first_stage_cycles = run->terms.first_stage;
    const char *slowdown = advise_on_slowdown(arena, &run->recording.nanoseconds);
    if (slowdown)
        *APPEND(arena, &result->advice) = slowdown;
}

bool case_result_prove_loss(struct case_run *run, struct progress_listener listener)
{
    const struct measurements *measured = &run->recording.measured;
    struct result so_far = *run->result;
    if (!judge_case_if_lost(measured, run->terms, so_far.metrics))
        return false;
    double started = seconds_now();
    so_far.median_cycle_seconds = timing_median_seconds(&run->recording.timing);
    so_far.seconds = run->recording.timing.total_seconds;
    run->early = judge_case_counts(run->workspace->arena, measured, run->terms, so_far.metrics);
    run->result->traced_cycles =
        traced_rerun(run->workspace, run->job, &so_far, measured->cycles, listener, &run->early);
    run->has_repeated_early = !run->early.failure;
    run->seconds_waited += seconds_now() - started;
    return run->has_repeated_early &&
           findings_prove_loss(run->early.findings, &so_far.metrics[METRIC_HEAP], measured->cycles);
}

static bool early_repeat_explains(const struct case_run *run, const struct evidence *evidence)
{
    double share = findings_total(run->early.findings, FINDING_HEAP, CAUSE_COUNT) /
                   evidence->growth[METRIC_HEAP].per_cycle;
    return run->has_repeated_early && evidence->references == run->early.references &&
           !evidence_leaks_more_than_heap(evidence) &&
           (run->terms.heap_is_lost || (share >= LEAST_EXPLAINED_SHARE && share <= MOST_EXPLAINED_SHARE));
}

void case_result_explain(const struct case_run *run, struct progress_listener listener)
{
    struct arena *arena = run->workspace->arena;
    struct result *result = run->result;
    struct evidence evidence =
        judge_case_counts(arena, &run->recording.measured, run->terms, result->metrics);
    evidence.case_is_correct = run->job->test_case->is_generated ||
                               (!run->job->test_case->file && !case_leaks_on_purpose(run->job->test_case));
    struct findings counted = evidence.findings;
    /* A run that ended at a ceiling, or for want of memory, is not taken there again. */
    bool was_harmless =
        !result->limit || (run->worker.channel->object_limit && case_metric_at_ceiling(run) == METRIC_COUNT);
    if (early_repeat_explains(run, &evidence))
        evidence.findings = run->early.findings;
    else if (!evidence_leaks_only_in_kernel(&evidence) && case_metric_at_ceiling(run) != METRIC_KERNEL_MEMORY)
        result->traced_cycles =
            traced_rerun(run->workspace, run->job, result,
                         was_harmless ? result->cycles : result->cycles * 3 / 4, listener, &evidence);
    if (findings_total(evidence.findings, FINDING_OBJECT, CAUSE_COUNT) +
            findings_total(evidence.findings, FINDING_COMMAND, CAUSE_COUNT) ==
        0)
        FOR_EACH (const struct finding, finding, counted)
            *APPEND(arena, &evidence.findings) = *finding;
    result_set_causes(arena, result, &evidence);
}
