#include "worker/tracing.h"

#include <sys/mman.h>
#include <unistd.h>

#include "probe/heap/survey.h"
#include "probe/library.h"
#include "probe/opencl/driver_references.h"
#include "probe/probe.h"
#include "probe/scan/schedule.h"
#include "wire/trace.h"
#include "worker/link.h"

static struct wire_trace *trace;

/* The memory begins with the trace. */
static void *open_trace(size_t size)
{
    trace = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, WIRE_TRACE_FD, 0);
    if (trace == MAP_FAILED)
        link_end(ENDING_FAILED, "there is no memory for stacks");
    close(WIRE_TRACE_FD);
    trace->modules_before_driver = (uint32_t)library_count();
    probe_start_tracing(trace);
    return trace;
}

void tracing_start(const struct wire_request *request)
{
    if (request->task != TASK_TRACE_CASE)
        return;
    open_trace(sizeof *trace);
    trace->follows_destruction = true;
}

struct wire_screen *tracing_start_for_screening(void)
{
    return open_trace(sizeof(struct wire_screen));
}

void tracing_device_opened(void)
{
    if (trace)
        trace->modules_with_driver = (uint32_t)library_count();
}

void tracing_after_pause(void)
{
    if (trace && trace->driver_references.are_wanted)
        driver_references = &trace->driver_references;
}

void tracing_cycle_ended(uint64_t cycle)
{
    if (trace && trace->follows_heap)
        survey_cycle_ended(cycle);
}

void tracing_before_pause(const struct clleak_env *env)
{
    if (!trace)
        return;
    cl_uint count;
    trace->context_references = env->context && clGetContextInfo(env->context, CL_CONTEXT_REFERENCE_COUNT,
                                                                 sizeof count, &count, NULL) == CL_SUCCESS
                                    ? (int64_t)count
                                    : -1;
    trace->queue_references = env->queue && clGetCommandQueueInfo(env->queue, CL_QUEUE_REFERENCE_COUNT,
                                                                  sizeof count, &count, NULL) == CL_SUCCESS
                                  ? (int64_t)count
                                  : -1;
    trace->allocator_free_bytes = probe_allocator_free_bytes();
}

void tracing_finish(void)
{
    if (!trace)
        return;
    schedule_scan_now();
    trace->trimmed_bytes = probe_trim_allocator();
    link_end(ENDING_DONE, "done");
}
