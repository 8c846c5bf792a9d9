#include "trace/kept_references.h"

#include <math.h>

#include "support/text.h"
#include "wire/trace.h"

enum {
    WARM_UP_CYCLES = 2,
    COUNTED_CYCLES = 8
};

static const double most_seconds = 5;

/* NULL unless one call takes a reference in most cycles, and all the others give back what they take. */
static const struct function *only_taker(const struct wire_driver_references *references,
                                         enum object_type type)
{
    const struct function *taker = NULL;
    for (int call = 0; call < FUNCTION_COUNT; call++) {
        int32_t taken = references->taken[type][call];
        if (taken <= -COUNTED_CYCLES / 2 || (taken >= COUNTED_CYCLES / 2 && taker))
            return NULL;
        taker = taken >= COUNTED_CYCLES / 2 ? &functions[call] : taker;
    }
    return taker;
}

/* Blocks that stay from a call that makes an object are that object's. OBJECT_TYPE_COUNT if there is none. */
static enum object_type type_kept(const struct finding *finding)
{
    for (enum object_type type = 0; finding->kind == FINDING_KEPT && type < OBJECT_TYPE_COUNT; type++)
        if (text_same(finding->object, object_type_names[type]))
            return type;
    const struct function *maker =
        finding->kind == FINDING_HEAP && finding->call ? function_named(finding->call) : NULL;
    if (maker && maker->effect == EFFECT_CREATE && function_returns(maker))
        return object_type_of(maker->result);
    return maker && function_takes(maker, TYPE_NEW_EVENT) ? OBJECT_EVENT : OBJECT_TYPE_COUNT;
}

/* An object rightly holds the one that it was made from, for as long as it stays itself. */
static bool makes_what_stays(const struct function *function, struct findings findings)
{
    FOR_EACH (const struct finding, finding, findings)
        if (function->effect == EFFECT_CREATE && finding->kind == FINDING_KEPT &&
            text_same(finding->call, function->name))
            return true;
    return false;
}

static bool run_up_to(struct worker *worker, uint64_t cycle, double deadline)
{
    while (worker->state == WORKER_PAUSED && worker->cycles_seen < cycle && seconds_now() < deadline) {
        worker_resume(worker, cycle);
        worker_await(worker);
    }
    return worker->state == WORKER_PAUSED && worker->cycles_seen == cycle;
}

static bool count_references(struct worker *worker)
{
    worker_await(worker);
    double deadline = seconds_now() + most_seconds;
    worker->timeout = fmin(worker->timeout, most_seconds);
    if (!run_up_to(worker, WARM_UP_CYCLES, deadline))
        return false;
    worker->trace->driver_references.are_wanted = true;
    return run_up_to(worker, WARM_UP_CYCLES + COUNTED_CYCLES, deadline) &&
           !worker->trace->driver_references.is_unreliable;
}

void kept_references_name_calls(const struct workspace *workspace, const struct job *job,
                                struct findings findings)
{
    if (findings_total(findings, FINDING_KEPT, CAUSE_COUNT) == 0)
        return;
    struct worker worker;
    bool has_counted = job_start_worker(workspace, job, TASK_TRACE_CASE, &worker, &(struct error){0}) &&
                       count_references(&worker);
    FOR_EACH (struct finding, finding, findings) {
        enum object_type type = has_counted ? type_kept(finding) : OBJECT_TYPE_COUNT;
        const struct function *taker =
            type < OBJECT_TYPE_COUNT ? only_taker(&worker.trace->driver_references, type) : NULL;
        if (taker && !makes_what_stays(taker, findings) &&
            (finding->kind == FINDING_KEPT || taker->effect != EFFECT_CREATE))
            finding->kept_after = taker->name;
    }
    worker_close(&worker);
}
