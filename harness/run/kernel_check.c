#include "run/kernel_check.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/interrupt.h"
#include "os/kernel_counters.h"
#include "run/case_run.h"
#include "support/files.h"

static struct kernel_terms terms_of(const struct case_run *run)
{
    return (struct kernel_terms){run->terms.tolerances[METRIC_KERNEL_MEMORY], run->result->metrics};
}

void kernel_check_open(struct case_run *run, const char *folder)
{
    struct kernel_check *check = &run->kernel;
    kernel_sampler_ignore_own_files(run->workspace->arena, &check->sampler, run->workspace, folder);
    if (kernel_sampler_read(&check->sampler, 0, 0, &check->sampler.before))
        run->result->kernel_memory.slab_before = (uint64_t)check->sampler.before.bytes[KERNEL_SLAB];
    check->sampler.next_due = 0;
    check->room = ceiling_of_kernel_growth(run->workspace);
}

void kernel_check_sample(struct case_run *run, bool is_decision)
{
    struct kernel_check *check = &run->kernel;
    struct measurements *measured = &run->recording.measured;
    const struct kernel_history *history = &measured->kernel;
    uint64_t last_cycle = history->count > 0 ? history->readings[history->count - 1].cycle : 0;
    if (run->worker.state != WORKER_PAUSED || measured->cycles == last_cycle ||
        (!is_decision && seconds_now() < check->sampler.next_due) ||
        !kernel_sampler_add(&check->sampler, run->worker.process.pid, measured->cycles, &measured->kernel))
        return;
    double cpu_seconds = process_cpu_seconds(&run->worker.process);
    if (measured->kernel.count > 1) {
        check->busy_share = fmin((cpu_seconds - check->cpu_seconds) / (seconds_now() - check->seconds), 1);
        return;
    }
    check->first_level = kernel_reading_total(measured->kernel.readings);
    check->cpu_seconds = cpu_seconds;
    check->seconds = seconds_now();
}

static int64_t latest_level(const struct kernel_history *history)
{
    return history->count > 0 ? kernel_reading_total(&history->readings[history->count - 1]) : 0;
}

bool kernel_check_is_out_of_room(const struct case_run *run)
{
    return latest_level(&run->recording.measured.kernel) - run->kernel.first_level >= run->kernel.room;
}

/* clleak keeps a core as busy as the case did, or other programs would speed up in each pause. */
static void pause_for(double seconds, double busy_share)
{
    const double slice = 0.005;
    for (double end = seconds_now() + seconds; seconds_now() < end && !interrupt_is_pending();) {
        double length = fmin(slice, end - seconds_now());
        for (double busy_until = seconds_now() + busy_share * length; seconds_now() < busy_until;)
            continue;
        if (busy_share < 1 && length > 0)
            usleep((useconds_t)((1 - busy_share) * length * 1e6));
    }
}

static void watch_pause(struct case_run *run)
{
    enum {
        FEWEST_WINDOWS = 8
    };
    struct kernel_check *check = &run->kernel;
    const struct kernel_history *history = &run->recording.measured.kernel;
    double whole = check->suspicion.seconds_per_cycle * (double)check->suspicion.cycles;
    /* Short, so that some fall between another program's bursts. */
    double window = fmax(fmin(2 * kernel_cycles_to_show(history, check->suspicion.per_cycle) *
                                  check->suspicion.seconds_per_cycle,
                              whole / 4 / FEWEST_WINDOWS),
                         SECONDS_TO_SETTLE);
    struct kernel_history *pause = &check->pause;
    pause->count = 0;
    job_lock_be_alone(run->lock);
    pause_for(SECONDS_TO_SETTLE, check->busy_share);
    double end = seconds_now() + whole / 2;
    while (kernel_sampler_add(&check->sampler, run->worker.process.pid, check->suspicion.cycles, pause)) {
        if (pause->count > FEWEST_WINDOWS) {
            check->suspicion = judge_kernel_suspicion(history, pause, terms_of(run));
            /* Only another program's bursts are worth waiting for. */
            if (!check->suspicion.is_in_steps || seconds_now() >= end || interrupt_is_pending())
                break;
            window = whole / KERNEL_TREND_WINDOWS;
        }
        pause_for(window, check->busy_share);
    }
    job_lock_give_way(run->lock);
}

/* What a case keeps with its unreleased objects is no news, and one that met another limit is not taken there
 * again. */
static bool may_be_repeated(const struct case_run *run)
{
    enum metric at_ceiling = case_metric_at_ceiling(run);
    return !run->recording.measured.is_ignored[METRIC_KERNEL_MEMORY] && !run->worker.channel->object_limit &&
           !assessment_is(&run->result->metrics[METRIC_OBJECTS], VERDICT_LEAK) &&
           (at_ceiling == METRIC_COUNT || at_ceiling == METRIC_KERNEL_MEMORY);
}

void kernel_check_stand_still(struct case_run *run)
{
    struct kernel_check *check = &run->kernel;
    struct measurements *measured = &run->recording.measured;
    bool is_out_of_room = kernel_check_is_out_of_room(run);
    if (run->worker.state != WORKER_PAUSED || run->ceilings[METRIC_KERNEL_MEMORY] > 0 ||
        !(is_out_of_room || may_be_repeated(run)))
        return;
    check->suspicion = judge_kernel_suspicion(&measured->kernel, NULL, terms_of(run));
    if (check->suspicion.per_cycle > 0)
        watch_pause(run);
    if (is_out_of_room && check->suspicion.per_cycle > 0) {
        run->ceilings[METRIC_KERNEL_MEMORY] = check->first_level + check->room;
    } else if (is_out_of_room) {
        /* That was another program, and the case goes on. */
        check->first_level = latest_level(&measured->kernel);
        check->suspicion = (struct kernel_suspicion){0};
    }
}

struct repeat {
    struct case_run *run;
    struct progress_listener listener;
    struct worker worker;
    struct kernel_history *rounds;
    struct kernel_repeat terms;
    double deadline;
    double most_cycles;
    unsigned short random[3];
};

/* The other metrics are not read in a repeat, so it must end before their growth would meet a ceiling. */
static double cycles_to_a_ceiling(const struct case_run *run)
{
    double cycles = INFINITY;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        double room = (double)(run->ceilings[metric] - run->recording.measured.metrics[metric].last.value);
        double rate = run->result->metrics[metric].growth.per_cycle;
        if (metric != METRIC_KERNEL_MEMORY && run->ceilings[metric] > 0 && rate > 0)
            cycles = fmin(cycles, (double)run->result->cycles + room / rate);
    }
    return cycles;
}

static bool run_up_to(struct repeat *repeat, uint64_t cycle)
{
    struct worker *worker = &repeat->worker;
    if ((double)cycle > repeat->most_cycles)
        return false;
    while (worker->state == WORKER_PAUSED && !worker->channel->object_limit && worker->cycles_seen < cycle) {
        worker_resume(worker, cycle);
        do
            repeat->listener.notify(repeat->listener.context, "repeating with pauses", worker->cycles_seen,
                                    repeat->terms.enough_cycles);
        while (worker_runs(worker));
    }
    return worker->state == WORKER_PAUSED && worker->cycles_seen >= cycle;
}

static bool take_reading(struct repeat *repeat)
{
    return kernel_sampler_add(&repeat->run->kernel.sampler, repeat->worker.process.pid,
                              repeat->worker.cycles_seen, repeat->rounds);
}

static bool may_go_on(const struct repeat *repeat)
{
    const struct kernel_history *rounds = repeat->rounds;
    return seconds_now() < repeat->deadline && rounds->count < KERNEL_HISTORY_CAPACITY / 2 &&
           latest_level(rounds) - kernel_reading_total(rounds->readings) < repeat->run->kernel.room / 2;
}

/* Without pauses, and only until the counters have risen by `enough`. */
static bool skip_to(struct repeat *repeat, uint64_t cycle, double enough)
{
    enum {
        STEPS = 16
    };
    struct kernel_check *check = &repeat->run->kernel;
    struct kernel_reading first;
    struct kernel_reading now;
    uint64_t start = repeat->worker.cycles_seen;
    if (!kernel_sampler_read(&check->sampler, repeat->worker.process.pid, start, &first))
        return false;
    for (uint64_t step = 1; step <= STEPS && cycle > start && seconds_now() < repeat->deadline; step++) {
        if (!run_up_to(repeat, start + (cycle - start) * step / STEPS) ||
            !kernel_sampler_read(&check->sampler, repeat->worker.process.pid, repeat->worker.cycles_seen,
                                 &now))
            return false;
        /* They show what is freed in batches. */
        if (repeat->rounds->count > 0 &&
            now.cycle > repeat->rounds->readings[repeat->rounds->count - 1].cycle && now.cycle < cycle)
            kernel_history_add(repeat->rounds, now);
        if ((double)(kernel_reading_total(&now) - kernel_reading_total(&first)) >= enough)
            break;
    }
    pause_for(SECONDS_TO_SETTLE, check->busy_share);
    return take_reading(repeat);
}

/* Some cycles, and a pause that is at least as long. The lengths are random, so that no other program can
 * keep step. */
static bool run_round(struct repeat *repeat, double usual_cycles)
{
    double busy_share = repeat->run->kernel.busy_share;
    double cycles = fmax(round(usual_cycles * (0.5 + erand48(repeat->random))), 1);
    double started = seconds_now();
    if (!run_up_to(repeat, repeat->worker.cycles_seen + (uint64_t)cycles))
        return false;
    pause_for(SECONDS_TO_SETTLE, busy_share);
    if (!take_reading(repeat))
        return false;
    pause_for((seconds_now() - started) * (1 + erand48(repeat->random) / 4), busy_share);
    return take_reading(repeat);
}

static struct kernel_judgement run_rounds(struct repeat *repeat)
{
    const struct case_run *run = repeat->run;
    const struct kernel_suspicion *suspicion = &run->kernel.suspicion;
    struct repeat_plan plan = judge_kernel_first_rounds(&run->recording.measured.kernel, suspicion);
    struct kernel_judgement judgement;
    /* The first cycle loads a compiler. A fast leak need not be taken as far as the first run's warm-up. */
    bool is_well = run_up_to(repeat, 1) && skip_to(repeat, plan.from_cycle, LARGEST_BUFFER_POOL);
    do {
        /* After cycles without pauses it takes a whole look to show that the growth goes on. */
        bool has_skipped = repeat->rounds->count > 1 && plan.from_cycle > repeat->worker.cycles_seen;
        is_well = is_well && (!has_skipped || skip_to(repeat, plan.from_cycle, (double)run->kernel.room / 4));
        int round = 0;
        while (is_well && round < ROUNDS_BETWEEN_LOOKS && (has_skipped || may_go_on(repeat)) &&
               (is_well = run_round(repeat, plan.round_cycles)))
            round++;
        for (int i = 0; is_well && plan.ends_with_a_long_pause && i < READINGS_OF_A_LONG_PAUSE; i++) {
            pause_for(SECONDS_TO_SETTLE * 2, run->kernel.busy_share);
            is_well = take_reading(repeat);
        }
        repeat->terms.has_failed = repeat->worker.state == WORKER_ENDED;
        repeat->terms.could_not_go_on = !is_well || !may_go_on(repeat);
        plan = judge_kernel_repeat(repeat->terms, plan, suspicion, terms_of(run), &judgement);
    } while (plan.round_cycles > 0);
    return judgement;
}

static uint64_t cycles_to_outlast_a_cache(const struct case_run *run, const struct profile *profile)
{
    struct progress pace = {.median_cycle_seconds = run->result->median_cycle_seconds};
    return (uint64_t)fmax((double)cycles_to_confirm(run->terms.first_stage, run->terms.is_short_of_time),
                          fmin(CYCLES_TO_OUTLAST_BATCHES, schedule_affordable_cycles(profile, pace) / 4));
}

static struct kernel_judgement repeat_alone(struct case_run *run, const struct profile *profile,
                                            struct progress_listener listener)
{
    struct arena own = {0};
    struct repeat *repeat = arena_alloc(&own, sizeof *repeat);
    struct kernel_sampler *sampler = &run->kernel.sampler;
    struct worker *worker = &repeat->worker;
    uint64_t seed = (uint64_t)(seconds_now() * 1e9);
    repeat->run = run;
    repeat->listener = listener;
    repeat->most_cycles = cycles_to_a_ceiling(run);
    repeat->rounds = &run->kernel.rounds;
    repeat->terms = (struct kernel_repeat){repeat->rounds, cycles_to_outlast_a_cache(run, profile),
                                           .first_run_was_cut = run->ceilings[METRIC_KERNEL_MEMORY] > 0};
    for (size_t i = 0; i < COUNT_OF(repeat->random); i++)
        repeat->random[i] = (unsigned short)(seed >> 16 * i);

    job_lock_be_alone(run->lock);
    kernel_sampler_read(sampler, 0, 0, &sampler->before);
    struct error error;
    struct kernel_judgement judgement;
    if (job_start_worker(run->workspace, run->job, TASK_CYCLE_CASE, worker, &error)) {
        worker_await(worker);
        repeat->deadline = seconds_now() + fmax(profile->run_on_seconds, 2 * run->result->seconds);
        judgement = run_rounds(repeat);
    } else {
        judgement = (struct kernel_judgement){.assessment.unavailable =
                                                  arena_format(run->workspace->arena, "%s", error.message)};
    }
    run->result->kernel_memory.repeat_cycles = worker->cycles_seen;
    if (worker->state == WORKER_PAUSED) {
        worker_resume(worker, 0);
        worker_await(worker);
    }
    worker_close(worker);
    result_note_kernel_growth(
        run->result, &judgement,
        kernel_sampler_await_release(sampler, &judgement, repeat->rounds, SECONDS_FOR_THE_KERNEL_TO_FREE));
    job_lock_give_way(run->lock);
    arena_free(&own);
    return judgement;
}

bool kernel_check_finish(struct case_run *run, const struct profile *profile,
                         struct progress_listener listener, const char *folder, struct error *error)
{
    struct arena *arena = run->workspace->arena;
    struct result *result = run->result;
    struct assessment *metric = &result->metrics[METRIC_KERNEL_MEMORY];
    const struct kernel_suspicion *suspicion = &run->kernel.suspicion;
    struct kernel_counters after;
    if (result->kernel_memory.slab_before > 0 && kernel_counters_read(&after))
        result->kernel_memory.slab_after = (uint64_t)after.slab;
    if (suspicion->cycles == 0 || metric->is_ignored)
        return true;
    *metric = suspicion->per_cycle > 0 ? repeat_alone(run, profile, listener).assessment
                                       : suspicion->without_repeat;
    result_note_trend(result, METRIC_KERNEL_MEMORY, &run->recording.measured.metrics[METRIC_KERNEL_MEMORY]);
    result_set_judgement(result, judge_with_kernel_memory(arena, result_judgement(result), result->metrics));
    return kernel_history_save(&run->kernel.pause, path_join(arena, folder, "kernel-pause.csv"), error) &&
           kernel_history_save(&run->kernel.rounds, path_join(arena, folder, "kernel-repeat.csv"), error);
}
