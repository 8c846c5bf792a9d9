#include "trace/traced_rerun.h"

#include <math.h>

#include "sample/ceilings.h"
#include "trace/trace_session.h"

static const double first_stage_seconds = 0.1;
static const double least_seconds_allowed = 30;

struct inquiry {
    const struct result *result;
    bool held_the_most;
    struct worker worker;
    struct trace_session clues;
};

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
    struct site_history *history = &inquiry->clues.history;
    /* A run that ended at a ceiling is not taken there again. */
    uint64_t most_cycles = result->limit && !inquiry->held_the_most ? result->cycles * 3 / 4 : result->cycles;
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
            clues_add_batch(&inquiry->clues, inquiry->worker.process.pid, batch_end,
                            inquiry->worker.channel->probe_bytes);
        if (!is_over && history->batches < HISTORY_BATCHES)
            continue;
        clues_find_growing_sites(&inquiry->clues);
        is_over = is_over || clues_explain_growth(&inquiry->clues);
        site_history_merge(history);
    }
}

uint64_t inquiry_run(const struct workspace *workspace, const struct job *job, const struct result *result,
                     struct progress_listener listener, struct evidence *evidence)
{
    struct arena own = {0};
    struct inquiry *inquiry = arena_alloc(&own, sizeof *inquiry);
    inquiry->result = result;
    inquiry->held_the_most = text_same(result->limit, LIMIT_OF_HOLDINGS);
    inquiry->clues.evidence = evidence;
    struct worker *worker = &inquiry->worker;
    struct error error;
    if (job_start_worker(workspace, job, TASK_TRACE_CASE, worker, &error)) {
        worker_await(worker);
        inquiry->clues.trace = worker->trace;
        worker->trace->follows_heap = clues_need_heap_stacks(&inquiry->clues);
        cycle_until_explained(inquiry, listener);
        if (worker->state == WORKER_PAUSED) {
            worker_resume(worker, 0);
            worker_await(worker);
        }
        evidence->failure = worker_stop(worker, worker_activity(worker)).reason;
        if (!evidence->failure)
            evidence->findings =
                clues_collect(workspace->arena, &inquiry->clues, job->test_case->module, &result->device);
    } else {
        evidence->failure = arena_format(workspace->arena, "%s", error.message);
    }
    uint64_t cycles = worker->cycles_seen;
    worker_close(worker);
    arena_free(&inquiry->clues.arena);
    arena_free(&own);
    return cycles;
}
