#include "gpu/calibration.h"

#include "launch/job.h"
#include "support/files.h"
#include "wire/calibration_buffers.h"

/* A figure for the process comes before one that other programs move too. */
static const struct gauge_source *const sources[] = {&nvml_process_source, &kfd_source, &fdinfo_source,
                                                     &nvml_device_source, &amdgpu_source};
static const double seconds_of_idling = 0.25;

struct candidate {
    struct gauge gauge;
    int64_t first, last;
    int64_t unseen; /* bytes touched since the figure last rose */
    int64_t step;
};

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void take_reading(struct candidate *candidate, pid_t pid, uint64_t cycle)
{
    int64_t figure = gauge_read(&candidate->gauge, pid);
    int64_t size = ballast_size(cycle);
    /* The first buffer also makes the driver set itself up. */
    if (cycle == 1) {
        candidate->first = figure;
    } else if (figure > candidate->last) {
        if (candidate->unseen > 0 || figure - candidate->last > 2 * size)
            candidate->step = larger(candidate->step, figure - candidate->last);
        candidate->unseen = 0;
    } else {
        candidate->unseen += size;
        candidate->step = larger(candidate->step, candidate->unseen);
    }
    candidate->last = figure;
}

static bool is_proven(struct candidate *candidate, pid_t pid)
{
    struct gauge *gauge = &candidate->gauge;
    int64_t touched = 0;
    for (uint64_t cycle = 2; cycle <= BALLAST_BUFFERS; cycle++)
        touched += ballast_size(cycle);
    int64_t moved = candidate->last - candidate->first;
    if (!gauge->problem && (moved < touched / 2 || moved > 8 * touched))
        gauge_complain(gauge, "the figure moved by %s for %s of buffers", format_bytes((double)moved).text,
                       format_bytes((double)touched).text);
    return !gauge->problem &&
           (!gauge->source->is_device_wide || gauge_stands_still(gauge, pid, seconds_of_idling));
}

/* Returns why no source is proven, or NULL. */
static const char *try_sources(struct worker *worker, struct candidate *candidates,
                               struct listed_device *device)
{
    struct arena *arena = worker->rig->arena;
    worker_await(worker);
    for (uint64_t cycle = 1; cycle <= BALLAST_BUFFERS && worker->state == WORKER_PAUSED; cycle++) {
        worker_resume(worker, cycle);
        worker_await(worker);
        for (size_t i = 0; i < COUNT_OF(sources); i++)
            take_reading(&candidates[i], worker->process.pid, cycle);
    }
    if (worker->state != WORKER_PAUSED) {
        const char *reason = worker_stop(worker, worker_activity(worker)).reason;
        return arena_format(arena, "the buffers to prove a source with failed: %s",
                            reason ? reason : "it ended");
    }
    struct string_list problems = {0};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (is_proven(&candidates[i], worker->process.pid)) {
            device->gauge =
                (struct proven_gauge){sources[i], device->card, larger(candidates[i].step, ballast_size(1))};
            return NULL;
        }
        /* A device-wide source that does not open shares its reason with the one for processes. */
        if (!sources[i]->is_device_wide || candidates[i].first >= 0)
            *APPEND(arena, &problems) = candidates[i].gauge.problem;
    }
    return arena_format(arena, "no source works (%s)", text_join(arena, problems, "; "));
}

void gauge_prove(const struct rig *rig, struct listed_device *device)
{
    const char **unavailable = &device->unavailable[METRIC_DEVICE_MEMORY];
    if (*unavailable || device->gauge.source)
        return;
    struct candidate candidates[COUNT_OF(sources)] = {0};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        gauge_open(rig->arena, sources[i], device->card, &candidates[i].gauge);

    /* In a worker of its own: the driver would keep the freed buffers as a pool, in which a leak could hide.
     */
    struct test_case ballast = {.name = "ballast",
                                .module = path_join(rig->arena, rig->library_folder, "ballast.so")};
    struct worker worker;
    struct error error;
    *unavailable = job_start_worker(rig, &(struct job){.test_case = &ballast, .device = device},
                                    TASK_CYCLE_CASE, &worker, &error)
                       ? try_sources(&worker, candidates, device)
                       : arena_format(rig->arena, "%s", error.message);
    worker_close(&worker);
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        gauge_close(&candidates[i].gauge);
}
