#include "run/runner.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "expect/expectation.h"
#include "gpu/calibration.h"
#include "launch/system_details.h"
#include "os/interrupt.h"
#include "report/text.h"
#include "run/job_process.h"
#include "run/progress.h"
#include "run/provenance.h"
#include "run/resume.h"
#include "store/attempts.h"
#include "store/folder.h"
#include "support/files.h"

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
    struct invocation *invocation;
    struct plan *plan;
    struct known_list known;
    const struct baseline *baseline;
    const char *folder;
    struct run run;
    struct slot *slots; /* one a job */
    size_t most_running, running, printed;
    struct text_report report;
    struct tool_run clinfo;
};

static bool save(struct runner *runner, struct error *error)
{
    runner->run.results.count = 0;
    for (size_t i = 0; i < runner->plan->jobs.count; i++)
        if (runner->slots[i].state == DONE)
            runner->run.results.items[runner->run.results.count++] = runner->slots[i].result;
    return results_save(runner->folder, &runner->run, error);
}

/* In the plan's order, however the jobs overtake each other. */
static void print_finished(struct runner *runner, bool past_gaps)
{
    for (; runner->printed < runner->plan->jobs.count; runner->printed++) {
        const struct slot *slot = &runner->slots[runner->printed];
        if (slot->state == DONE)
            text_report_result(runner->invocation->arena, &runner->report, &slot->result);
        else if (!past_gaps)
            break;
    }
    fflush(stdout);
}

static void accept_result(struct runner *runner, struct slot *slot)
{
    slot->state = DONE;
    slot->result.position = slot->planned->position;
    if (slot->planned->absence)
        return;
    expectation_apply(runner->invocation->arena, runner->known, &slot->result);
    if (runner->baseline)
        baseline_apply(runner->invocation->arena, runner->baseline, &slot->result);
}

static bool finish_job(struct runner *runner, struct slot *slot, struct error *error)
{
    const struct result *result = &slot->result;
    accept_result(runner, slot);
    bool may_be_reported =
        !slot->planned->absence &&
        (result->verdict > VERDICT_SKIP || (result->verdict == VERDICT_LEAK && !result->intended));
    bool clinfo_can_wait = !may_be_reported && system_tool_runs(&runner->clinfo);
    bool saved = save(runner, error) && (clinfo_can_wait || system_finish_tool(&runner->clinfo, error)) &&
                 (!may_be_reported || system_save_details(&runner->invocation->workspace, &result->device,
                                                          runner->folder, error));
    print_finished(runner, false);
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
                                  .job_count = runner->plan->jobs.count};
}

static bool start_child(struct runner *runner, struct slot *slot, struct case_settings settings,
                        const char *folder, struct error *error)
{
    slot->relay = progress_relay_open();
    if (!slot->relay)
        return FAILURE(error, "cannot start a job: %s", strerror(errno));
    settings.listener = (struct progress_listener){progress_relay_send, slot->relay};
    if (!job_process_start(&runner->invocation->workspace, &slot->planned->job, settings, folder,
                           &slot->result, &slot->pid, error)) {
        progress_relay_close(slot->relay);
        return false;
    }
    slot->state = RUNNING;
    runner->running++;
    return true;
}

static bool start_job(struct runner *runner, struct slot *slot, struct error *error)
{
    const struct workspace *workspace = &runner->invocation->workspace;
    const struct options *options = &runner->invocation->options;
    const struct job *job = &slot->planned->job;
    struct result *result = &slot->result;
    const char *folder = path_join(workspace->arena, runner->folder, result->folder);
    if (slot->planned->absence)
        return record_absence(workspace->arena, slot->planned->absence, folder, result, error) &&
               finish_job(runner, slot, error);

    result->case_name = job->test_case->name;
    result->summary = job->test_case->summary;
    result->fix = job->test_case->fix;
    result->intended = case_leaks_on_purpose(job->test_case);
    result->parameters = job->parameters;
    result->device = job->device->details;
    struct case_settings settings = {.profile = options->profile, .cycles = options->cycles};
    tolerances_for_case(options->tolerances, result->case_name, settings.tolerances);
    /* clinfo compiles a kernel, which takes a while. A GPU may admit one process at a time. */
    bool may_run_beside_clinfo = text_equal(result->device.type, "cpu") && runner->most_running == 1;
    if (!provenance_save(workspace, options, job, runner->folder, result, error) ||
        !provenance_start_clinfo(workspace, job, runner->folder, result, &runner->clinfo, error) ||
        (!may_run_beside_clinfo && !system_finish_tool(&runner->clinfo, error)))
        return false;
    device_calibrate(workspace, &runner->plan->inventory.devices.items[job->device->index]);
    if (runner->most_running > 1)
        return start_child(runner, slot, settings, folder, error);
    struct progress_line progress = progress_line_of(runner, slot);
    settings.listener = (struct progress_listener){progress_draw, &progress};
    bool measured = job_measure(workspace, job, settings, folder, result, error);
    progress_erase(&progress);
    return measured && finish_job(runner, slot, error);
}

/* Two drivers may serve one card, so only addresses that differ prove two cards. */
static bool may_share_a_card(const struct device *a, const struct device *b)
{
    return !text_equal(a->type, "cpu") && !text_equal(b->type, "cpu") &&
           (!a->pci_address || !b->pci_address || text_equal(a->pci_address, b->pci_address));
}

static bool may_start(const struct runner *runner, const struct slot *slot)
{
    if (slot->state != WAITING || runner->running >= runner->most_running)
        return false;
    for (size_t i = 0; i < runner->plan->jobs.count && !slot->planned->absence; i++) {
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
    for (size_t i = 0; i < runner->plan->jobs.count; i++)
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
    return job_process_collect(&runner->invocation->workspace, ended->pid, &ended->result, error) &&
           finish_job(runner, ended, error);
}

static bool run_jobs(struct runner *runner)
{
    struct error *error = &runner->invocation->error;
    struct error later_error;
    bool is_well = true;
    for (;;) {
        for (size_t i = 0; i < runner->plan->jobs.count && is_well && !interrupt_is_pending(); i++)
            if (may_start(runner, &runner->slots[i]))
                is_well = start_job(runner, &runner->slots[i], error);
        if (runner->running == 0)
            break;
        is_well = await_a_job(runner, is_well ? error : &later_error) && is_well;
    }
    return system_finish_tool(&runner->clinfo, is_well ? error : &later_error) && is_well &&
           (!interrupt_is_pending() || FAILURE(error, "interrupted"));
}

static bool take_up_stored(struct runner *runner, struct error *error)
{
    struct arena *arena = runner->invocation->arena;
    struct run stored;
    if (!results_load(arena, runner->folder, &stored, error))
        return false;
    if (!resume_check(stored.plan, runner->run.plan, error))
        return IN_CONTEXT(error, "cannot resume %s", runner->folder);
    runner->run.started = stored.started;
    for (size_t i = 0; i < runner->plan->jobs.count; i++) {
        struct slot *slot = &runner->slots[i];
        slot->is_suspect = attempts_exist(arena, path_join(arena, runner->folder, slot->result.folder));
        for (size_t j = 0; j < stored.results.count && slot->state == WAITING; j++) {
            if (text_same(stored.results.items[j].folder, slot->result.folder) &&
                !stored.results.items[j].interrupted) {
                slot->result = stored.results.items[j];
                accept_result(runner, slot);
            }
        }
    }
    return true;
}

static bool open_folder(struct runner *runner, struct error *error)
{
    struct arena *arena = runner->invocation->arena;
    const struct options *options = &runner->invocation->options;
    if (!(options->resume ? results_folder_resume : results_folder_create)(arena, options->out,
                                                                           &runner->folder, error))
        return false;
    return (!path_exists(results_file(arena, runner->folder)) || take_up_stored(runner, error)) &&
           save(runner, error);
}

/* Only the catalogue is known to bear company: a user's own case may count on being alone. */
static size_t jobs_at_once(const struct options *options, const struct plan *plan)
{
    if (options->jobs > 0)
        return options->jobs;
    for (size_t i = 0; i < plan->jobs.count; i++) {
        const struct planned_job *planned = &plan->jobs.items[i];
        if (!planned->absence && !text_equal(planned->job.device->details.type, "cpu"))
            return 1;
    }
    return options->arguments.count == 0 && plan->jobs.count > 1 ? 2 : 1;
}

enum exit_status runner_carry_out(struct invocation *invocation, struct plan *plan, struct known_list known,
                                  const struct baseline *baseline)
{
    struct arena *arena = invocation->arena;
    size_t most_running = jobs_at_once(&invocation->options, plan);
    if (invocation->options.memory_limit == 0)
        invocation->workspace.memory_limit = workspace_default_memory_limit(most_running);
    struct runner runner = {invocation,
                            plan,
                            known,
                            baseline,
                            .run = provenance_of_run(&invocation->workspace, &invocation->options),
                            .most_running = most_running,
                            .slots = arena_alloc(arena, plan->jobs.count * sizeof *runner.slots)};
    runner.run.left_out = plan->left_out;
    runner.run.notes = plan->notes;
    runner.run.plan = resume_facts(&invocation->workspace, &invocation->options, plan, baseline);
    runner.run.results.items = arena_alloc(arena, plan->jobs.count * sizeof *runner.run.results.items);
    size_t longest_title = 0;
    for (size_t i = 0; i < plan->jobs.count; i++) {
        const char *name = plan->jobs.items[i].name;
        runner.slots[i] =
            (struct slot){&plan->jobs.items[i], .result.folder = path_join(arena, "runs", name)};
        longest_title = strcspn(name, "@") > longest_title ? strcspn(name, "@") : longest_title;
    }
    if (!open_folder(&runner, &invocation->error))
        return exit_status_of_error(&invocation->error);
    runner.report = text_report_begin(stdout, runner.folder, longest_title);
    print_finished(&runner, false);

    runner.run.complete = run_jobs(&runner);
    struct error later_error;
    if (!save(&runner, runner.run.complete ? &invocation->error : &later_error))
        runner.run.complete = false;
    folder_sync(runner.folder);
    print_finished(&runner, true);
    if (runner.run.complete || runner.run.results.count > 0)
        text_report_end(arena, &runner.report, &runner.run);
    return exit_status_of_run(&runner.run);
}
