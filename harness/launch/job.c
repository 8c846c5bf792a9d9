#include "launch/job.h"

#include <unistd.h>

#include "sample/ceilings.h"
#include "support/files.h"

bool job_start_worker(const struct workspace *workspace, const struct job *job, enum wire_task task,
                      struct worker *worker, struct error *error)
{
    struct wire_request request = {
        .task = task,
        .device_number = job->device->number,
        .no_execute = job->device->details.no_execute,
        .most_held = ceilings_of_holdings(case_leaks_on_purpose(job->test_case)),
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
           worker_start(worker, workspace, &request, job->device->driver->vendors_folder, error);
}
