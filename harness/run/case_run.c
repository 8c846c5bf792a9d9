#include "run/case_run.h"

#include <math.h>
#include <string.h>

#include "expect/comparison.h"
#include "os/procfs.h"
#include "sample/recording.h"
#include "support/files.h"
#include "trace/stacks.h"

/* For cycles of microseconds that have stood still for seconds before. */
static const double seconds_to_confirm_a_hang = 10;

static void await_pause(struct worker *worker, uint64_t next_decision, struct progress_listener listener)
{
    do
        listener.notify(listener.context, "measuring", worker->cycles_seen, next_decision);
    while (worker_runs(worker));
}

static bool run_batch(struct case_run *run, uint64_t next_decision, struct progress_listener listener,
                      struct error *error)
{
    uint64_t cycles = run->recording.measured.cycles;
    uint64_t checkpoint = schedule_next_checkpoint(cycles, next_decision);
    run->seconds_waited += job_lock_give_way(run->lock);
    /* Before the batch, which may be the end of the machine. */
    listener.notify(listener.context, "measuring", cycles, next_decision);
    worker_resume(&run->worker,
                  checkpoint - cycles < WIRE_RING_SIZE ? checkpoint : cycles + WIRE_RING_SIZE - 1);
    await_pause(&run->worker, next_decision, listener);
    /* A runaway must not go on while its samples are written. */
    struct recording *recording = &run->recording;
    const struct wire_channel *channel = run->worker.channel;
    recording->measured.steps[METRIC_RSS] = channel->probes.rss_step;
    if (run->worker.state != WORKER_PAUSED) {
        process_stop(&run->worker.process);
        return recording_add_ring(recording, channel->ring, channel->cycles_done, recording->swapped, error);
    }
    pid_t pid = run->worker.process.pid;
    struct process_status status = procfs_status(pid);
    if (!recording_add_ring(recording, channel->ring, channel->cycles_done, status.swapped, error))
        return false;
    kernel_check_sample(run, recording->measured.cycles >= next_decision);
    return recording_add_checkpoint(recording, pid, status, &channel->holdings, channel->probe_bytes, error);
}

/* A figure for the whole card counts only if it stands still while the case does. */
static void judge_so_far(struct case_run *run, const struct profile *profile, struct progress progress)
{
    struct measurements *measured = &run->recording.measured;
    struct assessment *metrics = run->result->metrics;
    judge_case_so_far(run->workspace->arena, measured, run->terms,
                      schedule_affordable_cycles(profile, progress), metrics);
    struct memory_reader *reader = &run->recording.device_memory;
    if (!reader->source || !reader->source->is_device_wide)
        return;
    /* Had another program caused the growth, it would add a fair part of it again in this time. */
    bool grew = !assessment_is(&metrics[METRIC_DEVICE_MEMORY], VERDICT_PASS);
    if (reader_stands_still(reader, run->worker.process.pid,
                            fmin(fmax(grew ? progress.seconds / 3 : 0, 0.25), 30)))
        return;
    measured->unavailable[METRIC_DEVICE_MEMORY] = reader->problem;
    metrics[METRIC_DEVICE_MEMORY] = (struct assessment){.unavailable = reader->problem};
    run->ceilings[METRIC_DEVICE_MEMORY] = 0;
}

static void open_device_memory(struct case_run *run, const struct listed_device *device)
{

    struct memory_reader *reader = &run->recording.device_memory;
    run->recording.measured.unavailable[METRIC_DEVICE_MEMORY] = device->unavailable[METRIC_DEVICE_MEMORY];
    if (!device->calibration.source)
        return;
    recording_use_source(run->workspace->arena, &run->recording, device->calibration);
    int64_t used = reader_read(reader, run->worker.process.pid);
    run->ceilings[METRIC_DEVICE_MEMORY] =
        ceiling_of_device_memory(run->workspace, used, reader_room(reader, used));
}

static struct progress progress_of(const struct case_run *run, double started)
{
    return (struct progress){run->recording.measured.cycles, seconds_now() - started - run->seconds_waited,
                             timing_median_seconds(&run->recording.timing),
                             .creates_programs = run->worker.channel->holdings.ever_taken[OBJECT_PROGRAM] >
                                                 run->held_after_setup.ever_taken[OBJECT_PROGRAM]};
}

static double share_without_core(pid_t pid)
{
    const double largest_share = 0.9;
    struct core_time time = procfs_core_time(pid);
    return time.waiting > 0 ? fmin(time.waiting / (time.waiting + time.running), largest_share) : 0;
}

/* A deliberate mistake has no pool of references that a longer run would have to outlast. */
static bool stop_at_exact_count(struct case_run *run, const struct profile *profile, struct progress progress)
{
    uint64_t first_stage = run->terms.first_stage;
    run->terms.first_stage = progress.cycles / WARM_UP_PARTS;
    judge_so_far(run, profile, progress);
    if (assessment_is(&run->result->metrics[METRIC_OBJECTS], VERDICT_LEAK))
        return true;
    run->terms.first_stage = first_stage;
    return false;
}

static bool cycle_until_decided(struct case_run *run, const struct case_settings *settings,
                                struct error *error)
{
    const struct profile *profile = settings->profile;
    bool first_stage_is_timed = settings->cycles == 0;
    bool may_stop_early = first_stage_is_timed && case_leaks_on_purpose(run->job->test_case);
    const struct device_baseline *on_device =
        settings->baseline ? baseline_of_device(settings->baseline, &run->job->device->details) : NULL;
    const struct result *accepted =
        on_device ? baseline_entry(run->workspace->arena, on_device, run->result, false) : NULL;
    double started = seconds_now();
    for (uint64_t next_decision = run->terms.first_stage; next_decision > 0;) {
        if (!run_batch(run, next_decision, settings->listener, error))
            return false;
        if (run->worker.state != WORKER_PAUSED)
            break;
        struct progress progress = progress_of(run, started);
        if (case_metric_at_ceiling(run) == METRIC_DEVICE_MEMORY || run->worker.channel->object_limit ||
            kernel_check_is_out_of_room(run))
            judge_so_far(run, profile, progress);
        if (kernel_check_is_out_of_room(run))
            kernel_check_stand_still(run);
        if (run->worker.channel->object_limit || case_metric_at_ceiling(run) < METRIC_COUNT)
            break;
        run->terms.is_short_of_time = schedule_is_short_of_time(profile, progress);
        /* From a little before the cycles that are judged, which for slow ones may be any. */
        run->recording.follows_pages =
            progress.cycles >= run->terms.first_stage / 5 || schedule_cycles_are_slow(progress);
        if (first_stage_is_timed && progress.cycles < run->terms.first_stage &&
            schedule_first_stage_is_spent(profile, progress))
            next_decision = run->terms.first_stage = progress.cycles;
        if (may_stop_early && progress.cycles >= CYCLES_OF_A_DELIBERATE_LEAK &&
            progress.cycles < next_decision) {
            may_stop_early = false;
            if (stop_at_exact_count(run, profile, progress))
                break;
        }
        if (progress.cycles >= next_decision) {
            if (progress.cycles == run->terms.first_stage)
                run->terms.heap_is_lost = case_result_prove_loss(run, settings->listener);
            judge_so_far(run, profile, progress);
            progress.seconds_without_core = progress.seconds * share_without_core(run->worker.process.pid);
            next_decision =
                schedule_next_decision(profile, run->terms.first_stage, progress, run->result->metrics);
            if (next_decision == 0 && narrower_interval_would_settle(accepted, run->result))
                next_decision = schedule_for_a_narrower_interval(profile, run->terms.first_stage, progress);
        }
    }
    return true;
}

/* The verdict is fixed by now: releasing what leaked may well crash. */
static void tear_down(struct case_run *run)
{
    struct result *result = run->result;
    if (run->worker.state != WORKER_PAUSED || case_metric_at_ceiling(run) < METRIC_COUNT)
        return;
    worker_resume(&run->worker, 0);
    worker_await(&run->worker);
    struct failure failure = worker_stop(&run->worker, "during teardown");
    if (!failure.reason || run->worker.state == WORKER_INTERRUPTED)
        return;
    result_set_judgement(result, judge_late_failure(result_judgement(result), failure));
    result->teardown = failure;
    result->backtrace = stacks_of_backtrace(run->workspace->arena, &run->worker.channel->backtrace,
                                            run->job->test_case->module, &result->device);
}

static bool measure(struct case_run *run, const struct case_settings *settings, const char *folder,
                    struct error *error)
{
    struct arena *arena = run->workspace->arena;
    struct worker *worker = &run->worker;
    struct result *result = run->result;
    worker->runs_generated_calls = run->job->test_case->is_generated;
    await_pause(worker, run->terms.first_stage, settings->listener);
    if (run->job->test_case->hung_for > 0)
        worker->timeout =
            fmin(worker->timeout, fmax(seconds_to_confirm_a_hang, 2 * run->job->test_case->hung_for));
    if (worker->state == WORKER_PAUSED) {
        devices_note_libraries(arena, &worker->channel->listing.driver, &worker->channel->listing.loader,
                               &result->device);
        devices_note_unavailable(arena, &worker->channel->probes, run->recording.measured.unavailable);
        open_device_memory(run, run->job->device);
        run->held_after_setup = worker->channel->holdings;
        recording_add_setup(&run->recording, &run->held_after_setup);
        result->ledger = worker->channel->probes.ledger_is_a_layer ? LEDGER_AS_LAYER : LEDGER_INTERPOSED;
        if (!recording_open(arena, &run->recording, folder, error) ||
            !cycle_until_decided(run, settings, error))
            return false;
    }
    kernel_check_sample(run, true);
    case_result_fill(run);
    kernel_check_stand_still(run);
    tear_down(run);
    result->cancellations = worker->channel->live_holdings.cancellations;
    process_stop(&worker->process);
    return file_write(path_join(arena, folder, "output.log"), worker->process.output,
                      worker->process.output_size, error);
}

bool case_run_measure(const struct workspace *workspace, const struct job *job,
                      const struct case_settings *settings, const char *folder, struct result *result,
                      struct error *error)
{
    struct arena own = {0};
    struct case_run *run = arena_alloc(&own, sizeof *run);
    run->workspace = workspace;
    run->job = job;
    memcpy(run->recording.measured.is_ignored, settings->is_ignored,
           sizeof run->recording.measured.is_ignored);
    run->terms.tolerances = settings->tolerances;
    run->result = result;
    run->terms.first_stage = settings->cycles ? settings->cycles : settings->profile->cycles;
    run->recording.commands_count_as_objects = case_leaks_on_purpose(job->test_case);
    ceilings_of_metrics(workspace, run->ceilings);

    run->lock = job_lock_open(workspace);
    double started = seconds_now();
    kernel_check_open(run, folder);
    bool measured = job_start_worker(workspace, job, TASK_CYCLE_CASE, &run->worker, error) &&
                    measure(run, settings, folder, error);
    process_stop(&run->worker.process);
    struct error later_error;
    measured = recording_close(&run->recording, measured ? error : &later_error) && measured;
    result->seconds = seconds_now() - started - run->seconds_waited;
    measured = measured && kernel_check_finish(run, settings->profile, settings->listener, folder, error);
    if (measured && result->verdict == VERDICT_LEAK) {
        case_result_explain(run, settings->listener);
        measured = folded_stacks_save(path_join(workspace->arena, folder, "heap.folded"), result, error);
    }
    worker_close(&run->worker);
    job_lock_close(run->lock);
    arena_free(&own);
    return measured;
}
