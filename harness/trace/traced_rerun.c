/* Repeats a leaking case with stacks on, until what it finds accounts for the growth. */

#include <math.h>

#include "trace/kept_references.h"
#include "trace/trace_session.h"

static const double first_stage_seconds = 0.1;

/* A case that clleak wrote is known to be correct, so its stacks only add detail to the cause. */
static double seconds_allowed(const struct test_case *test_case, const struct result *result)
{
    return test_case->is_generated ? fmax(10, result->seconds) : fmax(30, 2 * result->seconds);
}

/* Returns whether the worker got there. */
static bool run_up_to(struct worker *worker, uint64_t cycle, uint64_t most_cycles,
                      struct progress_listener listener)
{
    while (worker->state == WORKER_PAUSED && !worker->channel->object_limit && worker->cycles_seen < cycle) {
        worker_resume(worker, cycle);
        do
            listener.notify(listener.context, "tracing", worker->cycles_seen, most_cycles);
        while (worker_runs(worker));
    }
    return worker->state == WORKER_PAUSED && worker->cycles_seen == cycle;
}

static void cycle_until_explained(struct worker *worker, struct trace_session *session,
                                  const struct result *result, double seconds,
                                  struct progress_listener listener)
{
    uint64_t most_cycles = session->last_cycle;
    double first_stage = fmin(first_stage_seconds / result->median_cycle_seconds, (double)most_cycles / 4);
    /* Halved down from the whole, so that the last stage ends where the verdict's run did. */
    uint64_t length = most_cycles / HISTORY_BATCHES > 0 ? most_cycles / HISTORY_BATCHES : 1;
    while (length > 1 && (double)length * HISTORY_BATCHES > first_stage)
        length /= 2;
    session->history.batch_length = length;

    double deadline = seconds_now() + seconds;
    for (uint64_t end = length;
         end <= most_cycles && seconds_now() <= deadline && run_up_to(worker, end, most_cycles, listener);
         end = trace_session_batch_end(session))
        if (trace_session_advance(session, worker->process.pid, end, worker->channel->probe_bytes))
            return;
    trace_session_explains_growth(session);
}

uint64_t traced_rerun(const struct workspace *workspace, const struct job *job, const struct result *result,
                      uint64_t most_cycles, struct progress_listener listener, struct evidence *evidence)
{
    struct arena own = {0};
    struct trace_session *session = arena_alloc(&own, sizeof *session);
    session->evidence = evidence;
    session->last_cycle = most_cycles;
    struct worker worker;
    struct error error;
    if (job_start_worker(workspace, job, TASK_TRACE_CASE, &worker, &error)) {
        worker_await(&worker);
        session->trace = worker.trace;
        worker.trace->follows_heap = trace_session_needs_heap_stacks(session);
        cycle_until_explained(&worker, session, result, seconds_allowed(job->test_case, result), listener);
        if (worker.state == WORKER_PAUSED) {
            worker_resume(&worker, 0);
            worker_await(&worker);
        }
        evidence->failure = worker_stop(&worker, worker_activity(&worker)).reason;
        if (!evidence->failure)
            evidence->findings =
                trace_session_findings(workspace->arena, session, job->test_case->module, &result->device);
    } else {
        evidence->failure = arena_format(workspace->arena, "%s", error.message);
    }
    worker_close(&worker);
    if (!evidence->failure)
        kept_references_name_calls(workspace, job, evidence->findings);
    resource_trace_reset(&session->resources);
    arena_free(&session->arena);
    arena_free(&own);
    return worker.cycles_seen;
}
