#include "run/runner.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "expect/known.h"
#include "launch/devices.h"
#include "launch/driver_cache.h"
#include "os/interrupt.h"
#include "run/case_run.h"
#include "run/progress.h"
#include "run/provenance.h"
#include "store/folder.h"
#include "store/seal.h"
#include "support/files.h"
#include "support/text.h"

struct slot {
    const struct planned_job *planned;
    enum {
        WAITING,
        RUNNING,
        DONE
    } state;
    pid_t pid;
    struct progress_relay *relay; /* while it is RUNNING */
    bool is_suspect; /* an earlier run died while it ran, so it runs alone and takes no other job's blame */
    struct result result;
};

struct runner {
    struct workspace *workspace;
    const struct run_settings *settings;
    struct plan *plan;
    struct known_list known;
    const struct baseline *baseline;
    const char *folder;
    struct run run;
    struct run stored;  /* that is resumed */
    struct slot *slots; /* one a job */
    size_t slot_count;
    size_t most_running, running, shown;
    struct run_listener listener;
    struct tool_run clinfo;
    const struct device *clinfo_device;
};

static bool has_job(const struct planned_job *planned)
{
    return !planned->absence && !planned->result;
}

static void gather_results(struct runner *runner)
{
    runner->run.results.count = 0;
    for (size_t i = 0; i < runner->slot_count; i++)
        if (runner->slots[i].state == DONE)
            runner->run.results.items[runner->run.results.count++] = runner->slots[i].result;
}

static bool save(struct runner *runner, struct error *error)
{
    gather_results(runner);
    return results_save(runner->folder, &runner->run, error);
}

/* In the plan's order, however the jobs overtake each other. */
static void show_finished(struct runner *runner, bool past_gaps)
{
    for (; runner->shown < runner->slot_count; runner->shown++) {
        const struct slot *slot = &runner->slots[runner->shown];
        if (slot->state == DONE)
            runner->listener.show_result(runner->listener.context, &slot->result);
        else if (!past_gaps)
            break;
    }
}

static void accept_result(struct runner *runner, struct slot *slot)
{
    slot->state = DONE;
    slot->result.position = slot->planned->position;
    if (has_job(slot->planned)) {
        slot->result.is_unnamed = !runner->settings->only && !slot->planned->job.test_case->was_named;
        expectation_apply(runner->workspace->arena, runner->known, &slot->result);
    }
    if (runner->baseline)
        baseline_apply(runner->workspace->arena, runner->baseline, &slot->result);
}

static bool finish_clinfo(struct runner *runner, struct error *error)
{
    const char *path = runner->clinfo.path;
    bool saved = tool_finish(&runner->clinfo, error);
    if (saved && path)
        driver_cache_keep_clinfo(runner->workspace, runner->clinfo_device, path);
    return saved;
}

static bool finish_job(struct runner *runner, struct slot *slot, struct error *error)
{
    struct result *result = &slot->result;
    accept_result(runner, slot);
    if (result->verdict == VERDICT_LEAK || verdict_is_failure(result->verdict))
        seal_result(runner->workspace->arena, runner->folder, &runner->run, result);
    bool may_be_reported = has_job(slot->planned) && (verdict_is_failure(result->verdict) ||
                                                      (result->verdict == VERDICT_LEAK && !result->intended));
    bool clinfo_can_wait = !may_be_reported && tool_runs(&runner->clinfo);
    bool saved =
        save(runner, error) && (clinfo_can_wait || finish_clinfo(runner, error)) &&
        (!may_be_reported || system_save_details(runner->workspace, &result->device, runner->folder, error));
    show_finished(runner, false);
    return saved;
}

static bool record_absence(struct arena *arena, const struct absence *absence, const char *folder,
                           struct result *result, struct error *error)
{
    result->case_name = LISTING_CASE;
    result->device = absence->device;
    result->verdict = absence->failure.verdict;
    result->reason = absence->failure.reason;
    result->signal = absence->failure.signal;
    result_set_unmeasured(result, "the driver gave no device");
    return file_write(path_join(arena, folder, "output.log"), absence->output, strlen(absence->output),
                      error);
}

static struct progress_line progress_line_of(const struct runner *runner, const struct slot *slot)
{
    return (struct progress_line){.job_name = slot->planned->name,
                                  .job_number = (size_t)(slot - runner->slots) + 1,
                                  .job_count = runner->slot_count};
}

static bool start_child(struct runner *runner, struct slot *slot, struct case_settings settings,
                        const char *folder, struct error *error)
{
    slot->relay = progress_relay_open();
    if (!slot->relay)
        return FAILURE(error, "cannot start a job: %s", strerror(errno));
    settings.listener = (struct progress_listener){progress_relay_send, slot->relay};
    if (!job_process_start(runner->workspace, &slot->planned->job, settings, folder, &slot->result,
                           &slot->pid, error)) {
        progress_relay_close(slot->relay);
        return false;
    }
    slot->state = RUNNING;
    runner->running++;
    return true;
}

static bool start_job(struct runner *runner, struct slot *slot, struct error *error)
{
    const struct workspace *workspace = runner->workspace;
    const struct job *job = &slot->planned->job;
    struct result *result = &slot->result;
    const char *folder = path_join(workspace->arena, runner->folder, result->folder);
    if (slot->planned->absence)
        return record_absence(workspace->arena, slot->planned->absence, folder, result, error) &&
               finish_job(runner, slot, error);
    if (slot->planned->result) {
        *result = *slot->planned->result;
        return finish_job(runner, slot, error);
    }

    struct test_case *uncompiled = slot->planned->uncompiled_case;
    if (uncompiled && !own_case_prepare(workspace, uncompiled, error))
        return false;

    result->case_name = job->test_case->name;
    result->kind = job->test_case->is_generated ? RESULT_SEQUENCE : RESULT_CASE;
    result->sequences = job->test_case->sequences;
    result->screened = job->test_case->screened;
    result->summary = job->test_case->summary;
    result->fix = job->test_case->fix;
    result->intended = case_leaks_on_purpose(job->test_case);
    result->parameters = job->parameters;
    result->device = job->device->details;
    struct case_settings for_case = {.profile = runner->settings->profile,
                                     .cycles = runner->settings->cycles,
                                     .is_ignored = runner->settings->metrics.is_ignored,
                                     .known = runner->known,
                                     .baseline = runner->baseline};
    tolerances_for_case(runner->settings->tolerances, result->case_name, for_case.tolerances);
    /* clinfo compiles a kernel, which takes a while. A GPU may admit one process at a time. */
    bool may_run_beside_clinfo = device_is_cpu(&result->device) && runner->most_running == 1;
    if (runner->clinfo_device && !text_same(runner->clinfo_device->library, result->device.library) &&
        !finish_clinfo(runner, error))
        return false;
    runner->clinfo_device = &job->device->details;
    if (!provenance_save(workspace, runner->settings, job, runner->folder, result, error) ||
        !provenance_start_clinfo(workspace, job, runner->folder, result, &runner->clinfo, error) ||
        (!may_run_beside_clinfo && !finish_clinfo(runner, error)))
        return false;
    if (job->test_case->skip_reason) {
        result->verdict = VERDICT_SKIP;
        result->reason = job->test_case->skip_reason;
        result_set_unmeasured(result, "the case was not run");
        return finish_job(runner, slot, error);
    }
    device_calibrate(workspace, &runner->plan->inventory.devices.items[job->device->index]);
    if (runner->most_running > 1)
        return start_child(runner, slot, for_case, folder, error);
    struct progress_line progress = progress_line_of(runner, slot);
    for_case.listener = (struct progress_listener){progress_draw, &progress};
    bool measured = job_measure(workspace, job, for_case, folder, result, error);
    progress_erase(&progress);
    return measured && finish_job(runner, slot, error);
}

/* Two drivers may serve one card, so only addresses that differ prove two cards. */
static bool may_share_a_card(const struct device *a, const struct device *b)
{
    return !device_is_cpu(a) && !device_is_cpu(b) &&
           (!a->pci_address || !b->pci_address || text_equal(a->pci_address, b->pci_address));
}

static bool waits_out_a_hang(const struct slot *slot)
{
    return has_job(slot->planned) && slot->planned->job.test_case->hung_for > 0;
}

/* A hang is confirmed by doing nothing for a while. Where clleak has chosen to run several jobs, one that
 * waits so leaves its place to another. */
static size_t places_taken(const struct runner *runner)
{
    size_t waiting = 0;
    for (size_t i = 0; i < runner->slot_count && runner->settings->jobs == 0; i++)
        waiting += runner->slots[i].state == RUNNING && waits_out_a_hang(&runner->slots[i]);
    return runner->running - (waiting < runner->most_running ? waiting : runner->most_running);
}

static bool may_start(const struct runner *runner, const struct slot *slot)
{
    if (slot->state != WAITING || places_taken(runner) >= runner->most_running)
        return false;
    for (size_t i = 0; i < runner->slot_count && has_job(slot->planned); i++) {
        const struct slot *other = &runner->slots[i];
        if (other->state == RUNNING &&
            (slot->is_suspect || other->is_suspect ||
             may_share_a_card(&slot->planned->job.device->details, &other->planned->job.device->details)))
            return false;
    }
    return true;
}

static struct slot *find_ended_job(struct runner *runner)
{
    for (size_t i = 0; i < runner->slot_count; i++)
        if (runner->slots[i].state == RUNNING && job_process_has_ended(runner->slots[i].pid))
            return &runner->slots[i];
    return NULL;
}

/* After a failure, the jobs that run are seen to their end, and the first cause is the one to tell. */
static bool await_a_job(struct runner *runner, struct error *error)
{
    enum {
        MICROSECONDS_BETWEEN = 5000
    };
    /* The line shows the job that the output is waiting for. */
    const struct slot *first = runner->slots;
    while (first->state != RUNNING)
        first++;
    struct progress_line progress = progress_line_of(runner, first);
    struct slot *ended;
    while (!(ended = find_ended_job(runner))) {
        progress_relay_draw(first->relay, &progress);
        usleep(MICROSECONDS_BETWEEN);
    }
    progress_erase(&progress);
    progress_relay_close(ended->relay);
    ended->state = WAITING;
    runner->running--;
    return job_process_collect(runner->workspace, ended->pid, &ended->result, error) &&
           finish_job(runner, ended, error);
}

static bool run_jobs(struct runner *runner, struct error *error)
{
    struct error later_error;
    bool is_well = true;
    for (;;) {
        for (size_t i = 0; i < runner->slot_count && is_well && !interrupt_is_pending(); i++)
            if (may_start(runner, &runner->slots[i]))
                is_well = start_job(runner, &runner->slots[i], error);
        if (runner->running == 0)
            break;
        is_well = await_a_job(runner, is_well ? error : &later_error) && is_well;
    }
    return finish_clinfo(runner, is_well ? error : &later_error) && is_well &&
           (!interrupt_is_pending() || FAILURE(error, "interrupted"));
}

static bool load_stored(struct runner *runner, struct error *error)
{
    struct run *stored = &runner->stored;
    if (!results_load(runner->workspace->arena, runner->folder, stored, error))
        return false;
    struct named_texts facts = resume_facts(runner->workspace, runner->settings, runner->plan,
                                            runner->baseline, resume_checksum_kind(stored->plan));
    runner->run.started = stored->started;
    return resume_check(stored->plan, facts, error) || IN_CONTEXT(error, "cannot resume %s", runner->folder);
}

/* Gives each new job of the plan its slot, with its stored result if there is one. */
static void add_slots(struct runner *runner)
{
    struct arena *arena = runner->workspace->arena;
    size_t count = runner->plan->jobs.count;
    struct slot *slots = arena_alloc(arena, count * sizeof *slots);
    runner->run.results.items = arena_alloc(arena, count * sizeof *runner->run.results.items);
    for (size_t i = 0; i < count; i++) {
        struct slot *slot = &slots[i];
        *slot =
            i < runner->slot_count
                ? runner->slots[i]
                : (struct slot){.result.folder = path_join(arena, "runs", runner->plan->jobs.items[i].name)};
        slot->planned = &runner->plan->jobs.items[i];
        if (i < runner->slot_count || !runner->settings->resume)
            continue;
        slot->is_suspect = attempts_exist(arena, path_join(arena, runner->folder, slot->result.folder));
        FOR_EACH (const struct result, stored, runner->stored.results) {
            if (slot->state == WAITING && text_same(stored->folder, slot->result.folder) &&
                !stored->interrupted) {
                slot->result = *stored;
                accept_result(runner, slot);
            }
        }
    }
    runner->slots = slots;
    runner->slot_count = count;
}

static bool run_found_jobs(struct runner *runner, struct error *error)
{
    if (!runner->listener.find_jobs(runner->workspace, runner->settings, runner->folder, runner->plan, error))
        return false;
    add_slots(runner);
    show_finished(runner, false);
    return run_jobs(runner, error);
}

static bool open_folder(struct runner *runner, struct error *error)
{
    struct arena *arena = runner->workspace->arena;
    if (!(runner->settings->resume ? results_folder_resume : results_folder_create)(
            arena, runner->settings->out, &runner->folder, error))
        return false;
    if (path_exists(results_file(arena, runner->folder)) && !load_stored(runner, error))
        return false;
    add_slots(runner);
    return save(runner, error);
}

/* Only the catalogue is known to bear company: a user's own case may count on being alone. */
static size_t jobs_at_once(const struct run_settings *settings, const struct plan *plan)
{
    if (settings->jobs > 0)
        return settings->jobs;
    for (size_t i = 0; i < plan->devices.count; i++)
        if (!device_is_cpu(&plan->devices.items[i]->details))
            return 1;
    return settings->cases.count == 0 && (plan->jobs.count > 1 || settings->explore.is_wanted) ? 2 : 1;
}

bool runner_carry_out(struct workspace *workspace, const struct run_settings *settings, struct plan *plan,
                      struct known_list known, const struct baseline *baseline, struct run_listener listener,
                      struct run *run, struct error *error)
{
    size_t most_running = plan->jobs_at_once = jobs_at_once(settings, plan);
    if (settings->memory_limit == 0)
        workspace->memory_limit = workspace_default_memory_limit(most_running);
    struct runner runner = {workspace,
                            settings,
                            plan,
                            known,
                            baseline,
                            .run = provenance_of_run(workspace, settings),
                            .most_running = most_running,
                            .listener = listener};
    runner.run.left_out = plan->left_out;
    runner.run.notes = plan->notes;
    runner.run.baseline_folder = baseline ? path_absolute(workspace->arena, settings->baseline) : NULL;
    runner.run.device_selectors = settings->devices;
    FOR_EACH (const struct listed_device, device, plan->inventory.devices)
        *APPEND(workspace->arena, &runner.run.devices) = device->details;
    runner.run.plan = resume_facts(workspace, settings, plan, baseline, CHECKSUM_SHA256);
    if (!open_folder(&runner, error))
        return false;
    listener.begin(listener.context, runner.folder);
    show_finished(&runner, false);

    runner.run.complete = run_jobs(&runner, error) && (!listener.find_jobs || run_found_jobs(&runner, error));
    struct error later_error;
    gather_results(&runner);
    if (baseline && !settings->only)
        baseline_hand_on(workspace->arena, baseline, &runner.run);
    if (!results_save(runner.folder, &runner.run, runner.run.complete ? error : &later_error))
        runner.run.complete = false;
    folder_sync(runner.folder);
    show_finished(&runner, true);
    *run = runner.run;
    return true;
}
