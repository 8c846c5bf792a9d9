#include "run/case_run.h"

#include <math.h>
#include <unistd.h>

#include "os/procfs.h"
#include "run/advice.h"
#include "run/case_result.h"
#include "sample/ceilings.h"
#include "support/files.h"
#include "trace/folded_stacks.h"
#include "trace/traced_rerun.h"

static void await_pause(struct worker *worker, uint64_t next_decision, struct progress_listener listener)
{
    do
        listener.notify(listener.context, "measuring", worker->cycles_seen, next_decision);
    while (worker_runs(worker));
}

static bool run_batch(struct case_run *trial, uint64_t next_decision, struct progress_listener listener,
                      struct error *error)
{
    uint64_t cycles = trial->recording.cycles;
    uint64_t checkpoint = schedule_next_checkpoint(cycles, next_decision);
    /* Before the batch, which may be the end of the machine. */
    listener.notify(listener.context, "measuring", cycles, next_decision);
    worker_resume(&trial->worker,
                  checkpoint - cycles < WIRE_RING_SIZE ? checkpoint : cycles + WIRE_RING_SIZE - 1);
    await_pause(&trial->worker, next_decision, listener);
    /* A runaway must not go on while its samples are written. */
    struct recording *recording = &trial->recording;
    const struct wire_channel *channel = trial->worker.channel;
    if (trial->worker.state != WORKER_PAUSED) {
        process_stop(&trial->worker.process);
        return recording_add_ring(recording, channel->ring, channel->cycles_done, recording->swapped, error);
    }
    pid_t pid = trial->worker.process.pid;
    struct process_status status = procfs_status(pid);
    return recording_add_ring(recording, channel->ring, channel->cycles_done, status.swapped, error) &&
           recording_add_checkpoint(recording, pid, status, &channel->holdings, channel->probe_bytes, error);
}

/* Had another program caused the growth, it would add a fair part of it again in this time. */
static void check_device_wide_figure(struct case_run *trial, double seconds_so_far)
{
    struct memory_reader *reader = &trial->recording.device_memory;
    if (!reader->source || !reader->source->is_device_wide)
        return;
    bool grew = !assessment_is(&trial->result->metrics[METRIC_DEVICE_MEMORY], VERDICT_PASS);
    double seconds = fmin(fmax(grew ? seconds_so_far / 3 : 0, 0.25), 30);
    if (reader_stands_still(reader, trial->worker.process.pid, seconds))
        return;
    trial->recording.unavailable[METRIC_DEVICE_MEMORY] = reader->problem;
    trial->ceilings[METRIC_DEVICE_MEMORY] = 0;
    trial_judge_metrics(trial, false);
}

static void open_device_memory(struct case_run *trial, const struct listed_device *device)
{
    const struct memory_source *source = device->calibration.source;
    struct memory_reader *reader = &trial->recording.device_memory;
    trial->recording.unavailable[METRIC_DEVICE_MEMORY] = device->unavailable[METRIC_DEVICE_MEMORY];
    if (!source)
        return;
    reader_open(trial->workspace->arena, source, device->calibration.card, reader);
    trial->result->memory_source =
        (struct memory_source_info){source->name, source->is_device_wide, (uint64_t)device->calibration.step};
    int64_t used = reader_read(reader, trial->worker.process.pid);
    trial->ceilings[METRIC_DEVICE_MEMORY] =
        ceiling_of_device_memory(trial->workspace, used, reader_room(reader, used));
}

static struct progress progress_of(const struct case_run *trial, double started)
{
    return (struct progress){trial->recording.cycles, seconds_now() - started,
                             timing_median_seconds(&trial->recording.timing),
                             trial->worker.channel->holdings.ever_taken[OBJECT_PROGRAM] >
                                 trial->held_after_setup.ever_taken[OBJECT_PROGRAM]};
}

static bool cycle_until_decided(struct case_run *trial, const struct case_settings *settings,
                                struct error *error)
{
    const struct profile *profile = settings->profile;
    bool first_pass_is_timed = settings->cycles == 0;
    double started = seconds_now();
    for (uint64_t next_decision = trial->first_pass; next_decision > 0;) {
        if (!run_batch(trial, next_decision, settings->listener, error))
            return false;
        if (trial->worker.state != WORKER_PAUSED)
            break;
        if (trial_metric_at_ceiling(trial) == METRIC_DEVICE_MEMORY || trial->worker.channel->holds_the_most) {
            trial_judge_metrics(trial, false);
            check_device_wide_figure(trial, seconds_now() - started);
        }
        if (trial->worker.channel->holds_the_most || trial_metric_at_ceiling(trial) < METRIC_COUNT)
            break;
        struct progress progress = progress_of(trial, started);
        trial->is_short_of_time = schedule_is_short_of_time(profile, progress);
        /* From a little before the cycles that are judged, which for slow ones may be any. */
        trial->recording.follows_pages =
            progress.cycles >= trial->first_pass / 5 || schedule_cycles_are_slow(progress);
        if (first_pass_is_timed && progress.cycles < trial->first_pass &&
            schedule_first_pass_is_spent(profile, progress))
            next_decision = trial->first_pass = progress.cycles;
        if (progress.cycles >= next_decision) {
            trial_judge_metrics(trial, false);
            check_device_wide_figure(trial, progress.seconds);
            trial_drop_coarse_metrics(trial, schedule_affordable_cycles(profile, progress));
            next_decision =
                schedule_next_decision(profile, trial->first_pass, progress, trial->result->metrics);
        }
    }
    return true;
}

/* The verdict is fixed by now: releasing what leaked may well crash. */
static void tear_down(struct case_run *trial)
{
    struct result *result = trial->result;
    if (trial->worker.state != WORKER_PAUSED || trial_metric_at_ceiling(trial) < METRIC_COUNT)
        return;
    worker_resume(&trial->worker, 0);
    worker_await(&trial->worker);
    struct failure failure = worker_stop(&trial->worker, "during teardown");
    if (!failure.reason || trial->worker.state == WORKER_INTERRUPTED)
        return;
    result->teardown = failure;
    if (result->verdict != VERDICT_LEAK) {
        result->verdict = failure.verdict;
        result->reason = failure.reason;
        result->signal = failure.signal;
    }
}

static bool measure(struct case_run *trial, const struct job *job, const struct case_settings *settings,
                    const char *folder, struct error *error)
{
    struct arena *arena = trial->workspace->arena;
    struct worker *worker = &trial->worker;
    struct result *result = trial->result;
    await_pause(worker, trial->first_pass, settings->listener);
    if (worker->state == WORKER_PAUSED) {
        devices_note_libraries(arena, &worker->channel->listing.driver, &worker->channel->listing.loader,
                               &result->device);
        devices_note_unavailable(arena, &worker->channel->probes, trial->recording.unavailable);
        open_device_memory(trial, job->device);
        trial->held_after_setup = worker->channel->holdings;
        recording_add_setup(&trial->recording, &trial->held_after_setup);
        result->ledger = worker->channel->probes.ledger_is_a_layer ? "layer" : "interposition";
        if (!recording_open(arena, &trial->recording, folder, error) ||
            !cycle_until_decided(trial, settings, error))
            return false;
    }
    trial_conclude(trial);
    tear_down(trial);
    process_stop(&worker->process);
    return file_write(path_join(arena, folder, "output.log"), worker->process.output,
                      worker->process.output_size, error);
}

static void note_kernel_memory(struct arena *arena, int64_t before, struct result *result)
{
    /* The kernel frees some of what a process held a moment after its end. */
    enum {
        MOST_READINGS = 10,
        MICROSECONDS_BETWEEN = 100000
    };
    const char *advice = NULL;
    for (int reading = 0; before >= 0 && reading < MOST_READINGS && (reading == 0 || advice); reading++) {
        usleep(reading == 0 ? 0 : MICROSECONDS_BETWEEN);
        result->kernel_memory = (struct kernel_memory){(uint64_t)before, (uint64_t)procfs_kernel_memory()};
        advice = advise_on_kernel_memory(arena, (double)result->kernel_memory.after - (double)before,
                                         result->cycles);
    }
    if (advice)
        *APPEND(arena, &result->advice) = advice;
}

static bool explain_leak(const struct case_run *trial, const struct job *job,
                         struct progress_listener listener, const char *folder, struct error *error)
{
    struct arena *arena = trial->workspace->arena;
    struct result *result = trial->result;
    struct evidence evidence = trial_evidence(trial);
    evidence.case_is_correct = !job->test_case->file && !case_leaks_on_purpose(job->test_case);
    result->findings = evidence.findings;
    result->traced_cycles = inquiry_run(trial->workspace, job, result, listener, &evidence);
    if (evidence.findings.count > 0)
        result->findings = evidence.findings;
    result->blame = judge_cause(arena, &evidence);
    if (result->blame.cause != CAUSE_USAGE)
        findings_remove(&result->findings, FINDING_COMMAND);
    return folded_stacks_save(path_join(arena, folder, "heap.folded"), result, error);
}

bool case_run_measure(const struct workspace *workspace, const struct job *job,
                      const struct case_settings *settings, const char *folder, struct result *result,
                      struct error *error)
{
    struct arena own = {0};
    struct case_run *trial = arena_alloc(&own, sizeof *trial);
    trial->workspace = workspace;
    trial->tolerances = settings->tolerances;
    trial->result = result;
    trial->first_pass = settings->cycles ? settings->cycles : settings->profile->cycles;
    trial->recording.commands_count_as_objects = case_leaks_on_purpose(job->test_case);
    ceilings_of_metrics(workspace, trial->ceilings);

    double started = seconds_now();
    int64_t kernel_memory = procfs_kernel_memory();
    bool measured = job_start_worker(workspace, job, TASK_CYCLE_CASE, &trial->worker, error) &&
                    measure(trial, job, settings, folder, error);
    process_stop(&trial->worker.process);
    struct error later_error;
    measured = recording_close(&trial->recording, measured ? error : &later_error) && measured;
    result->seconds = seconds_now() - started;
    note_kernel_memory(workspace->arena, kernel_memory, result);
    if (measured && result->verdict == VERDICT_LEAK)
        measured = explain_leak(trial, job, settings->listener, folder, error);
    worker_close(&trial->worker);
    arena_free(&own);
    return measured;
}
