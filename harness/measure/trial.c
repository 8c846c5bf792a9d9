#include "measure/trial.h"

#include <math.h>
#include <signal.h>

#include "measure/ceilings.h"
#include "measure/recording.h"
#include "support/files.h"
#include "support/units.h"

struct trial {
    const struct rig *rig;
    const struct job *job;
    const struct trial_settings *settings;
    struct result *result;
    struct worker worker;
    struct recording recording;
    int64_t ceilings[METRIC_COUNT];
    uint64_t first_pass;
    bool finished_setup;
};

static struct wire_request request_for(const struct job *job, const char *scratch_folder)
{
    struct wire_request request = {
        .task = TASK_CYCLE_CASE,
        .device_number = job->device->number,
        .most_held = ceilings_of_holdings(case_leaks_on_purpose(job->test_case)),
    };
    SET_WIRE_TEXT(request.module, job->test_case->module);
    SET_WIRE_TEXT(request.library, job->device->driver->library);
    SET_WIRE_TEXT(request.scratch_folder, scratch_folder);
    for (size_t i = 0; i < job->parameters.count; i++)
        request.parameters[i] = job->parameters.items[i].value;
    return request;
}

static struct rules rules_for(const struct trial *trial, enum metric metric, bool could_not_go_on)
{
    double resolution = metric_info[metric].resolution;
    if (metric == METRIC_RSS)
        resolution = fmax(resolution, (double)trial->worker.channel->sight.rss_step);
    return (struct rules){trial->settings->tolerances[metric], resolution, trial->first_pass,
                          metric_info[metric].is_bytes && metric != METRIC_HEAP, could_not_go_on};
}

static void judge_metrics(struct trial *trial, bool could_not_go_on)
{
    const struct recording *recording = &trial->recording;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const char *unavailable = recording->unavailable[metric];
        if (!unavailable && recording->metrics[metric].samples == 0)
            unavailable =
                recording->cycles == 0 ? "no cycle finished" : "procfs gave no figure for the worker";
        trial->result->metrics[metric] =
            unavailable
                ? (struct assessment){.unavailable = unavailable}
                : judge_series(&recording->metrics[metric], rules_for(trial, metric, could_not_go_on));
    }
}

/* METRIC_COUNT if there is none. */
static enum metric metric_at_ceiling(const struct trial *trial)
{
    enum metric metric = 0;
    while (metric < METRIC_COUNT && !(trial->ceilings[metric] > 0 &&
                                      trial->recording.metrics[metric].last.value >= trial->ceilings[metric]))
        metric++;
    return metric;
}

static bool run_batch(struct trial *trial, uint64_t next_decision, struct error *error)
{
    uint64_t cycles = trial->recording.cycles;
    uint64_t checkpoint = schedule_next_checkpoint(cycles, next_decision);
    worker_resume(&trial->worker,
                  checkpoint - cycles < WIRE_RING_SIZE ? checkpoint : cycles + WIRE_RING_SIZE - 1);
    do
        trial->settings->on_progress(trial->settings->listener, trial->worker.cycles_seen, next_decision);
    while (worker_runs(&trial->worker));
    /* A runaway must not go on while its samples are written. */
    if (trial->worker.state != WORKER_PAUSED)
        process_stop(&trial->worker.process);
    return recording_update(&trial->recording, &trial->worker, error);
}

static bool cycle_until_decided(struct trial *trial, struct error *error)
{
    const struct profile *profile = trial->settings->profile;
    bool first_pass_is_timed = trial->settings->cycles == 0;
    double started = seconds_now();
    for (uint64_t next_decision = trial->first_pass; next_decision > 0;) {
        if (!run_batch(trial, next_decision, error))
            return false;
        if (trial->worker.state != WORKER_PAUSED || trial->worker.channel->holds_the_most ||
            metric_at_ceiling(trial) < METRIC_COUNT)
            break;
        struct progress progress = {trial->recording.cycles, seconds_now() - started,
                                    timing_median_seconds(&trial->recording.timing)};
        if (first_pass_is_timed && progress.cycles < trial->first_pass &&
            schedule_first_pass_is_spent(profile, progress))
            next_decision = trial->first_pass = progress.cycles;
        if (progress.cycles >= next_decision) {
            judge_metrics(trial, false);
            next_decision =
                schedule_next_decision(profile, trial->first_pass, progress, trial->result->metrics);
        }
    }
    return true;
}

/* A case that merely needs a lot of memory gets to a ceiling at once, or creeps over it. */
static void conclude_at_ceiling(struct trial *trial, enum metric metric)
{
    enum {
        FEWEST_CYCLES = 3
    };
    struct result *result = trial->result;
    const struct series *series = &trial->recording.metrics[metric];
    double ceiling = (double)trial->ceilings[metric];
    result->limit = arena_format(trial->rig->arena, "%s reached the ceiling of %s", metric_info[metric].name,
                                 metric_format(metric, ceiling).text);
    bool grew_to_it = series->last.cycle >= FEWEST_CYCLES &&
                      (double)(series->last.value - series->first.value) >= ceiling / 4;
    judge_metrics(trial, grew_to_it);
    result->verdict = grew_to_it ? VERDICT_LEAK : VERDICT_INCONCLUSIVE;
    if (grew_to_it)
        result->metrics[metric] = judge_runaway(series, rules_for(trial, metric, true));
    else
        result->reason = arena_format(trial->rig->arena, "%s before growth could be judged%s", result->limit,
                                      metric_info[metric].is_bytes ? "; raise --memory-limit" : "");
}

static void conclude_at_decision(struct trial *trial)
{
    struct result *result = trial->result;
    bool holds_the_most = trial->worker.channel->holds_the_most;
    if (holds_the_most)
        result->limit = "the case held all that it may";
    judge_metrics(trial, holds_the_most);
    result->verdict = judge_together(result->metrics);
    if (result->verdict == VERDICT_INCONCLUSIVE && holds_the_most)
        result->reason = "the case held all that it may before growth could be judged; give it less to hold";
    else if (result->verdict == VERDICT_INCONCLUSIVE)
        result->reason = explain_doubt(trial->rig->arena, result->metrics, trial->recording.cycles);
}

/* Any driver grows a little in its first cycles, and that is not what it ran out of. */
static bool leaked_enough_to_run_out(const struct trial *trial)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct assessment *assessment = &trial->result->metrics[metric];
        double total = assessment->growth.per_cycle * (double)trial->recording.cycles;
        bool is_much = total >= (metric_info[metric].is_bytes ? 16.0 * MIB : 64);
        if (!metric_info[metric].is_evidence_only && assessment_is(assessment, VERDICT_LEAK) &&
            (is_much || trial->recording.cycles >= cycles_to_confirm(0)))
            return true;
    }
    return false;
}

static void conclude_after_mishap(struct trial *trial)
{
    struct worker *worker = &trial->worker;
    struct result *result = trial->result;
    const char *activity =
        trial->finished_setup
            ? arena_format(trial->rig->arena, "in cycle %s", format_count(trial->recording.cycles + 1).text)
            : "during setup";
    struct mishap mishap = worker_stop(worker, activity);
    /* SIGKILL is how the kernel ends a process for want of memory. */
    if (worker->channel->ending == ENDING_OUT_OF_RESOURCES || worker->process.signal == SIGKILL) {
        judge_metrics(trial, true);
        if (leaked_enough_to_run_out(trial)) {
            result->verdict = VERDICT_LEAK;
            result->limit = mishap.reason;
            return;
        }
    }
    judge_metrics(trial, false);
    result->verdict = mishap.reason ? mishap.verdict : VERDICT_ERROR;
    result->reason = mishap.reason ? mishap.reason : "the worker ended before it was asked to";
    result->signal = mishap.signal;
}

static void conclude(struct trial *trial)
{
    struct recording *recording = &trial->recording;
    if (trial->worker.state == WORKER_OUT_OF_MEMORY && recording->cycles > 0)
        series_add(&recording->metrics[METRIC_RSS], recording->cycles + 1, trial->worker.last_rss);
    enum metric runaway = metric_at_ceiling(trial);
    if (runaway < METRIC_COUNT)
        conclude_at_ceiling(trial, runaway);
    else if (trial->worker.state == WORKER_PAUSED)
        conclude_at_decision(trial);
    else
        conclude_after_mishap(trial);
}

/* The verdict is fixed by now: releasing what leaked may well crash. */
static void tear_down(struct trial *trial)
{
    struct result *result = trial->result;
    if (trial->worker.state != WORKER_PAUSED || metric_at_ceiling(trial) < METRIC_COUNT)
        return;
    worker_resume(&trial->worker, 0);
    worker_await(&trial->worker);
    struct mishap mishap = worker_stop(&trial->worker, "during teardown");
    if (!mishap.reason || trial->worker.state == WORKER_INTERRUPTED)
        return;
    result->teardown = mishap;
    if (result->verdict != VERDICT_LEAK) {
        result->verdict = mishap.verdict;
        result->reason = mishap.reason;
        result->signal = mishap.signal;
    }
}

static void note_trend(const struct series *series, uint64_t from_cycle, double floors[TREND_LENGTH])
{
    double from = (double)from_cycle;
    double length = ((double)series->last.cycle - from) / TREND_LENGTH;
    double next = (double)series->last.value;
    for (int i = TREND_LENGTH; i-- > 0;) {
        struct stretch part = series_between(series, from + i * length, from + (i + 1) * length);
        floors[i] = part.count > 0 ? stretch_floor(part, 0) : next;
        next = floors[i];
    }
}

static void note_evidence(struct trial *trial)
{
    struct result *result = trial->result;
    const struct recording *recording = &trial->recording;
    result->cycles = recording->cycles;
    result->first_pass_cycles = trial->first_pass;
    result->median_cycle_seconds = timing_median_seconds(&recording->timing);
    result->mean_cycle_seconds = recording->timing.total_seconds / fmax((double)recording->cycles, 1);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct assessment *assessment = &result->metrics[metric];
        result->trends[metric].known = !metric_info[metric].is_evidence_only && assessment->has_growth &&
                                       assessment->verdict != VERDICT_PASS;
        if (result->trends[metric].known)
            note_trend(&recording->metrics[metric], assessment->growth.from_cycle,
                       result->trends[metric].floors);
    }
    if (result->verdict != VERDICT_LEAK)
        return;
    const struct test_case *test_case = trial->job->test_case;
    struct assessment unproven =
        judge_series(&recording->unproven_commands, rules_for(trial, METRIC_OBJECTS, true));
    result->blame = judge_cause(result->metrics, unproven.verdict == VERDICT_PASS,
                                !test_case->file && !case_leaks_on_purpose(test_case));
    for (int type = 0; result->blame.cause == CAUSE_USAGE && type < OBJECT_TYPE_COUNT; type++) {
        struct assessment held =
            judge_series(&recording->objects[type], rules_for(trial, METRIC_OBJECTS, true));
        if (held.verdict == VERDICT_LEAK)
            *APPEND(trial->rig->arena, &result->findings) =
                (struct finding){object_type_names[type], held.growth.per_cycle};
    }
    struct assessment commands =
        judge_series(&recording->unawaited_commands, rules_for(trial, METRIC_OBJECTS, true));
    if (commands.verdict == VERDICT_LEAK)
        *APPEND(trial->rig->arena, &result->findings) =
            (struct finding){"command", commands.growth.per_cycle};
}

static bool measure(struct trial *trial, const char *folder, struct error *error)
{
    struct arena *arena = trial->rig->arena;
    struct worker *worker = &trial->worker;
    do
        trial->settings->on_progress(trial->settings->listener, 0, trial->first_pass);
    while (worker_runs(worker));
    trial->finished_setup = worker->state == WORKER_PAUSED;
    if (trial->finished_setup) {
        devices_note_libraries(arena, &worker->channel->listing, &trial->result->device);
        devices_note_blind_spots(arena, &worker->channel->sight, &trial->result->device,
                                 trial->recording.unavailable);
        if (!recording_open(arena, &trial->recording, folder, error) || !cycle_until_decided(trial, error))
            return false;
    }
    conclude(trial);
    tear_down(trial);
    note_evidence(trial);
    process_stop(&worker->process);
    return file_write(path_join(arena, folder, "output.log"), worker->process.output,
                      worker->process.output_size, error);
}

bool trial_run(const struct rig *rig, const struct job *job, const struct trial_settings *settings,
               const char *folder, struct result *result, struct error *error)
{
    const char *scratch_folder = path_join(rig->arena, rig->scratch_folder, "case");
    if (!folder_create(scratch_folder, error))
        return false;
    struct arena own = {0};
    struct trial *trial = arena_alloc(&own, sizeof *trial);
    trial->rig = rig;
    trial->job = job;
    trial->settings = settings;
    trial->result = result;
    trial->first_pass = settings->cycles ? settings->cycles : settings->profile->cycles;
    trial->recording.commands_count_as_objects = case_leaks_on_purpose(job->test_case);
    ceilings_of_metrics(rig, trial->ceilings);

    double started = seconds_now();
    struct wire_request request = request_for(job, scratch_folder);
    bool measured = worker_start(&trial->worker, rig, &request, job->device->driver->vendors_folder, error) &&
                    measure(trial, folder, error);
    worker_close(&trial->worker);
    struct error later_error;
    measured = recording_close(&trial->recording, measured ? error : &later_error) && measured;
    result->seconds = seconds_now() - started;
    folder_remove(scratch_folder);
    arena_free(&own);
    return measured;
}
