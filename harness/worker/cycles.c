#include "worker/cycles.h"

#include <stdbool.h>

#include "probe/opencl/recorder.h"
#include "probe/own_memory.h"
#include "probe/probe.h"
#include "probe/system.h"
#include "worker/late_threads.h"
#include "worker/link.h"
#include "worker/tracing.h"

/* The first cycle of a case may differ from the rest. */
enum {
    RECORDED_CYCLES = 2
};

/* Slow cycles end their batch early, so that clleak can keep to its time budget. */
static const int64_t longest_batch_nanoseconds = 250000000;

static bool would_exceed(int64_t before, int64_t after, int64_t most)
{
    return most > 0 && after > before && after + (after - before) > most;
}

/* The limit that one more cycle like the last would take the case past. */
static uint32_t limit_ahead(const struct wire_holdings *before, const struct wire_holdings *after,
                            const struct wire_holdings *most)
{
    for (uint32_t type = 0; type < OBJECT_TYPE_COUNT; type++)
        if (would_exceed(before->references[type], after->references[type], most->references[type]))
            return LIMIT_OF_REFERENCES + type;
    if (would_exceed(before->buffer_bytes, after->buffer_bytes, most->buffer_bytes))
        return LIMIT_OF_BUFFER_BYTES;
    return would_exceed(before->commands.unawaited, after->commands.unawaited, most->commands.unawaited)
               ? LIMIT_OF_COMMANDS
               : LIMIT_NONE;
}

static void run_batch(const struct clleak_case *definition, struct clleak_env *env,
                      struct wire_channel *channel)
{
    int64_t deadline = clock_nanoseconds() + longest_batch_nanoseconds;
    for (uint64_t cycle = channel->cycles_done + 1; cycle <= channel->batch_end; cycle++) {
        env->cycle = (cl_uint)cycle;
        bool is_recorded = cycle <= RECORDED_CYCLES && channel->request.task == TASK_CYCLE_CASE;
        if (is_recorded) {
            channel->calls.cycle_start = channel->calls.log.count;
            recorder_is_on = true;
        }
        int64_t start = clock_nanoseconds();
        definition->cycle(env);
        late_threads_await();
        int64_t end = clock_nanoseconds();
        if (is_recorded)
            recorder_is_on = false;

        struct wire_holdings before = channel->holdings;
        struct wire_sample *sample = &channel->ring[cycle % WIRE_RING_SIZE];
        sample->nanoseconds = end - start;
        probe_note_cycle_time(sample->nanoseconds, &channel->probes);
        probe_sample(sample, &channel->holdings);
        tracing_cycle_ended(cycle);
        channel->cycles_done = cycle;
        channel->object_limit = limit_ahead(&before, &channel->holdings, &channel->request.most_held);
        if (channel->object_limit || end > deadline)
            return;
    }
}

void cycles_run(const struct clleak_case *definition, struct clleak_env *env, struct wire_channel *channel)
{
    recorder_is_on = false;
    late_threads_start();
    probe_sample(&channel->ring[0], &channel->holdings);
    for (;;) {
        tracing_before_pause(env);
        channel->probe_bytes = own_memory_bytes();
        link_pause();
        if (channel->batch_end == 0)
            return;
        tracing_after_pause();
        run_batch(definition, env, channel);
    }
}
