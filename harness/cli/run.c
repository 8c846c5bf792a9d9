/* clleak run */
#include <string.h>

#include "cli/command.h"
#include "cli/plan.h"
#include "cli/progress.h"
#include "cli/provenance.h"
#include "measure/interrupt.h"
#include "measure/system.h"
#include "report/text.h"
#include "store/case_pattern.h"
#include "store/expectation.h"
#include "store/folder.h"
#include "support/files.h"
#include "support/text.h"

struct runner {
    struct invocation *invocation;
    struct known_list known;
    const char *folder;
    struct run run;
    struct text_report report;
    struct progress_line progress;
};

static void print_plan(const struct plan *plan)
{
    for (size_t i = 0; i < plan->jobs.count; i++) {
        const struct planned_job *planned = &plan->jobs.items[i];
        const struct device *device = planned->broken_driver ? NULL : &planned->job.device->details;
        printf("%s\t%s\t%s\n", planned->name, device ? device->type : "-",
               device && device->pci_address ? device->pci_address : "-");
    }
}

static bool record_broken_driver(struct runner *runner, const struct unusable_driver *broken,
                                 struct result *result)
{
    result->case_name = LISTING_CASE;
    result->device = (struct device){.name = broken->driver->origin, .id = broken->driver->name};
    result->verdict = broken->mishap.verdict;
    result->reason = broken->mishap.reason;
    result->signal = broken->mishap.signal;
    result_set_unmeasured(result, "the driver gave no device");
    const char *log =
        arena_format(runner->invocation->arena, "%s/%s/output.log", runner->folder, result->folder);
    return file_write(log, broken->output, strlen(broken->output), &runner->invocation->error);
}

static bool run_job(struct runner *runner, const struct job *job, struct result *result)
{
    struct invocation *invocation = runner->invocation;
    const struct options *options = &invocation->options;
    result->case_name = job->test_case->name;
    result->summary = job->test_case->summary;
    result->fix = job->test_case->fix;
    result->intended = case_leaks_on_purpose(job->test_case);
    result->parameters = job->parameters;
    result->device = job->device->details;

    struct trial_settings settings = {options->profile, options->cycles,
                                      .listener = {progress_draw, &runner->progress}};
    memcpy(settings.tolerances, options->tolerances.per_cycle, sizeof settings.tolerances);
    bool ran =
        provenance_save(&invocation->rig, options, job, runner->folder, result, &invocation->error) &&
        trial_run(&invocation->rig, job, &settings,
                  path_join(invocation->arena, runner->folder, result->folder), result, &invocation->error);
    progress_erase(&runner->progress);
    expectation_apply(invocation->arena, runner->known, result);
    bool may_be_reported =
        result->verdict > VERDICT_SKIP || (result->verdict == VERDICT_LEAK && !result->intended);
    return ran && (!may_be_reported || system_save_details(&invocation->rig, &result->device, runner->folder,
                                                           &invocation->error));
}

static bool run_jobs(struct runner *runner, const struct plan *plan)
{
    struct arena *arena = runner->invocation->arena;
    struct error *error = &runner->invocation->error;
    for (size_t i = 0; i < plan->jobs.count; i++) {
        /* Saved before each job, so that a machine that goes down loses only that one. */
        if (!results_save(runner->folder, &runner->run, error))
            return false;
        const struct planned_job *planned = &plan->jobs.items[i];
        runner->progress = (struct progress_line){planned->name, i + 1, plan->jobs.count, 0, false};
        struct result result = {.folder = path_join(arena, "runs", planned->name)};
        if (planned->broken_driver ? !record_broken_driver(runner, planned->broken_driver, &result)
                                   : !run_job(runner, &planned->job, &result))
            return false;
        *APPEND(arena, &runner->run.results) = result;
        text_report_result(arena, &runner->report, &result);
        fflush(stdout);
        if (interrupt_is_pending())
            return FAILURE(error, "interrupted");
    }
    return true;
}

static size_t longest_title(const struct plan *plan)
{
    size_t longest = 0;
    for (size_t i = 0; i < plan->jobs.count; i++) {
        size_t length = strcspn(plan->jobs.items[i].name, "@");
        longest = length > longest ? length : longest;
    }
    return longest;
}

static enum exit_status carry_out(struct invocation *invocation, const struct plan *plan,
                                  struct known_list known)
{
    struct runner runner = {.invocation = invocation,
                            .known = known,
                            .run = provenance_of_run(&invocation->rig, &invocation->options)};
    runner.run.left_out = plan->left_out;
    if (!results_folder_create(invocation->arena, invocation->options.out, &runner.folder,
                               &invocation->error))
        return exit_status_of_error(&invocation->error);
    runner.report = text_report_begin(stdout, runner.folder, longest_title(plan));

    runner.run.complete = run_jobs(&runner, plan);
    /* After a failure, the first cause is the one to tell. */
    struct error later_error;
    if (!results_save(runner.folder, &runner.run, runner.run.complete ? &invocation->error : &later_error))
        runner.run.complete = false;
    if (runner.run.complete || runner.run.results.count > 0)
        text_report_end(invocation->arena, &runner.report, &runner.run);
    return exit_status_of_run(&runner.run);
}

static bool load_known(struct invocation *invocation, struct known_list *known)
{
    struct arena *arena = invocation->arena;
    struct string_list files = invocation->options.known_files;
    if (invocation->options.no_known)
        return true;
    for (size_t i = 0; i < files.count; i++)
        if (!known_load(arena, files.items[i], false, known, NULL, &invocation->error))
            return false;
    if (path_exists(LOCAL_KNOWN_FILE) &&
        !known_load(arena, LOCAL_KNOWN_FILE, false, known, NULL, &invocation->error))
        return false;
    return known_load(arena, path_join(arena, invocation->rig.data_folder, "known-leaks.ini"), true, known,
                      NULL, &invocation->error);
}

/* A mistyped name would silently match nothing. It is no error, since teams share a file across releases. */
static void warn_of_unknown_cases(const struct rig *rig, struct known_list known)
{
    struct string_list names = catalogue_names(rig);
    for (size_t i = 0; i < known.count; i++) {
        const struct known_entry *entry = &known.items[i];
        struct error problem;
        if (!text_starts_with(entry->case_name, "own/") &&
            !case_pattern_check(rig->arena, entry->case_name, names, &problem))
            print_diagnostic(arena_format(rig->arena, "%s: %s", entry->origin, problem.message));
    }
}

enum exit_status command_run(struct invocation *invocation)
{
    struct known_list known = {0};
    struct plan plan;
    if (!load_known(invocation, &known) ||
        !plan_make(&invocation->rig, &invocation->options, &plan, &invocation->error))
        return exit_status_of_error(&invocation->error);
    warn_of_unknown_cases(&invocation->rig, known);
    for (size_t i = 0; i < plan.warnings.count; i++)
        print_diagnostic(plan.warnings.items[i]);

    enum exit_status status = EXIT_AS_EXPECTED;
    if (invocation->options.dry_run)
        print_plan(&plan);
    else if (plan.jobs.count > 0 || !plan.no_device)
        status = carry_out(invocation, &plan, known);
    if (!plan.no_device)
        return status;
    print_diagnostic(plan.no_device);
    return EXIT_TROUBLE;
}
