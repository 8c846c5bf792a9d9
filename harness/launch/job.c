#include "launch/job.h"

#include <string.h>
#include <unistd.h>

#include "gpu/memory_source.h"
#include "launch/driver_cache.h"
#include "support/files.h"

static struct wire_holdings object_limits(bool leaks_on_purpose)
{
    /* A context or a queue can cost tens of MiB on a GPU that also drives a screen. */
    struct wire_holdings most = {.references = {[OBJECT_CONTEXT] = 256, [OBJECT_QUEUE] = 256}};
    if (!leaks_on_purpose)
        return most;
    for (int type = 0; type < OBJECT_TYPE_COUNT; type++)
        most.references[type] = 1024;
    most.references[OBJECT_CONTEXT] = 16;
    most.references[OBJECT_QUEUE] = 16;
    most.references[OBJECT_PROGRAM] = 32;
    most.references[OBJECT_EVENT] = 0;
    most.commands.unawaited = 1024;
    most.buffer_bytes = 256 * MIB;
    return most;
}

/* A case that builds programs in its cycles tests the cache itself. A user's case or a parameter may do so.
 */
static bool may_reuse_kernels(const struct job *job)
{
    FOR_EACH (const struct parameter_value, parameter, job->parameters)
        if (parameter->was_set)
            return false;
    return !job->test_case->file && !strstr(job->test_case->name, "program");
}

bool job_start_worker(const struct workspace *workspace, const struct job *job, enum wire_task task,
                      struct worker *worker, struct error *error)
{
    struct wire_request request = {
        .task = task,
        .device_number = job->device->number,
        .no_execute = job->device->details.no_execute,
        .leaves_no_core = job->test_case->is_generated,
        .most_held = object_limits(case_leaks_on_purpose(job->test_case)),
    };
    SET_WIRE_TEXT(request.module, job->test_case->module);
    SET_WIRE_TEXT(request.library, job->device->driver->library);
    SET_WIRE_TEXT(request.scratch_folder,
                  arena_format(workspace->arena, "%s/case-%ld", workspace->scratch_folder, (long)getpid()));
    for (size_t i = 0; i < job->parameters.count; i++)
        request.parameters[i] = job->parameters.items[i].value;

    *worker = worker_not_started(workspace);
    folder_remove(request.scratch_folder);
    return folder_create(request.scratch_folder, error) &&
           worker_start(worker, workspace, &request, job->device->driver,
                        may_reuse_kernels(job) ? driver_cache_open(workspace, &job->device->details) : NULL,
                        error);
}

const char *job_describe_object_limit(struct arena *arena, const struct job *job, uint32_t limit)
{
    struct wire_holdings most = object_limits(case_leaks_on_purpose(job->test_case));
    uint32_t type = limit - LIMIT_OF_REFERENCES;
    if (limit == LIMIT_OF_BUFFER_BYTES)
        return arena_format(arena, "the case reached the limit of %s of buffers",
                            format_bytes((double)most.buffer_bytes).text);
    if (type >= OBJECT_TYPE_COUNT)
        return arena_format(arena, "the case reached the limit of %s unfinished commands",
                            format_count((uint64_t)most.commands.unawaited).text);
    return arena_format(arena, "the case reached the limit of %s unreleased %s references",
                        format_count((uint64_t)most.references[type]).text, object_type_names[type]);
}

static const char *touch_buffer(void *context, uint64_t number)
{
    struct worker *worker = context;
    worker_await(worker);
    if (worker->state == WORKER_PAUSED)
        worker_resume(worker, number);
    worker_await(worker);
    if (worker->state == WORKER_PAUSED)
        return NULL;
    const char *reason = worker_stop(worker, worker_activity(worker)).reason;
    return arena_format(worker->workspace->arena,
                        "the test buffers that check its sources could not be made: %s",
                        reason ? reason : "it ended");
}

void device_calibrate(const struct workspace *workspace, struct listed_device *device)
{
    struct arena *arena = workspace->arena;
    const char **unavailable = &device->unavailable[METRIC_DEVICE_MEMORY];
    if (*unavailable || device->calibration.source)
        return;
    /* In a worker of its own: the driver would keep the freed buffers as a pool, in which a leak could hide.
     */
    struct test_case buffers = {.name = "calibration",
                                .module = path_join(arena, workspace->library_folder, "calibration.so")};
    struct worker worker;
    struct error error;
    if (job_start_worker(workspace, &(struct job){.test_case = &buffers, .device = device}, TASK_CYCLE_CASE,
                         &worker, &error))
        *unavailable = calibration_find_source(
            arena, device->card, (struct calibration_process){worker.process.pid, touch_buffer, &worker},
            &device->calibration);
    else
        *unavailable = arena_format(arena, "%s", error.message);
    worker_close(&worker);
}
