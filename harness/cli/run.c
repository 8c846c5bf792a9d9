/* clleak run and clleak explore */
#include "cli/command.h"

#include "explore/jobs.h"
#include "report/formats.h"
#include "run/runner.h"
#include "store/folder.h"
#include "support/files.h"
#include "support/text.h"
#include <string.h>

static void print_plan(const struct plan *plan)
{
    FOR_EACH (const struct planned_job, planned, plan->jobs) {
        const struct device *device = planned->absence ? NULL : &planned->job.device->details;
        printf("%s\t%s\t%s\n", planned->name, device ? device->type : "-",
               device && device->pci_address ? device->pci_address : "-");
    }
}

bool command_load_known(struct invocation *invocation, struct known_list *known)
{
    struct arena *arena = invocation->arena;
    struct string_list files = invocation->options.run.known_files;
    if (invocation->options.run.no_known)
        return true;
    for (size_t i = 0; i < files.count; i++)
        if (!known_load(arena, files.items[i], false, known, NULL, &invocation->error))
            return false;
    if (path_exists(LOCAL_KNOWN_FILE) &&
        !known_load(arena, LOCAL_KNOWN_FILE, false, known, NULL, &invocation->error))
        return false;
    return known_load(arena, path_join(arena, invocation->workspace.data_folder, "known-leaks.ini"), true,
                      known, NULL, &invocation->error);
}

/* A mistyped name would silently match nothing. */
static bool names_a_case(const struct workspace *workspace, struct string_list names, const char *pattern,
                         const char *origin, struct error *error)
{
    return !pattern || text_starts_with(pattern, "watch") || text_equal(pattern, "own") ||
           text_starts_with(pattern, "own/") || text_starts_with(pattern, "explore") ||
           case_pattern_check(workspace->arena, pattern, names, error) || IN_CONTEXT(error, "%s", origin);
}

static bool check_case_names(struct invocation *invocation, struct known_list known)
{
    const struct workspace *workspace = &invocation->workspace;
    struct string_list names = catalogue_names(workspace);
    struct tolerance_layers layers = invocation->options.tolerances;
    for (size_t i = 0; i < layers.count; i++)
        if (layers.items[i].pattern && !names_a_case(workspace, names, layers.items[i].pattern,
                                                     layers.items[i].origin, &invocation->error))
            return false;
    /* Only a warning, since teams share such a file across releases. */
    struct error problem;
    for (size_t i = 0; i < known.count; i++)
        if (!names_a_case(workspace, names, known.items[i].case_name, known.items[i].origin, &problem))
            print_diagnostic(problem.message);
    return true;
}

struct printer {
    struct arena *arena;
    size_t longest_title;
    struct text_report report;
};

static void begin_report(void *context, const char *folder)
{
    struct printer *printer = context;
    printer->report = text_report_begin(stdout, folder, printer->longest_title);
}

static void print_result(void *context, const struct result *result)
{
    struct printer *printer = context;
    text_report_result(printer->arena, &printer->report, result);
    fflush(stdout);
}

static enum exit_status carry_out(struct invocation *invocation, struct plan *plan, struct known_list known,
                                  const struct baseline *baseline)
{
    bool explores = invocation->options.run.explore.is_wanted;
    struct printer printer = {.arena = invocation->arena, .longest_title = explores ? SIZE_MAX : 0};
    for (size_t i = 0; i < plan->jobs.count; i++) {
        size_t length = strcspn(plan->jobs.items[i].name, "@");
        printer.longest_title = length > printer.longest_title ? length : printer.longest_title;
    }
    struct run run;
    if (!runner_carry_out(
            &invocation->workspace, &invocation->options.run, plan, known, baseline,
            (struct run_listener){begin_report, print_result, &printer, explores ? explore_add_jobs : NULL},
            &run, &invocation->error))
        return exit_status_of_error(&invocation->error);
    if (run.complete || run.results.count > 0)
        text_report_end(invocation->arena, &printer.report, &run);
    return exit_status_of_run(&run);
}

/* Whoever names cases wants only those, so the matrix then needs a pattern of its own, which also asks for
 * it. */
static void divide_patterns(struct arena *arena, struct string_list patterns, struct run_settings *run)
{
    for (size_t i = 0; i < patterns.count; i++) {
        bool is_explores =
            run->explore.is_alone || text_equal(patterns.items[i], "explore") ||
            (text_starts_with(patterns.items[i], EXPLORE_FAMILY) && !own_case_is_file(patterns.items[i]));
        struct string_list *list = is_explores ? &run->explore.patterns : &run->cases;
        *APPEND(arena, list) = patterns.items[i];
    }
    run->explore.is_wanted =
        !run->only && (patterns.count == 0 ? run->explore.is_wanted || run->explore.fails_allocations
                                           : run->explore.patterns.count > 0);
    run->explore.is_alone = run->explore.is_alone || (patterns.count > 0 && run->cases.count == 0);
}

enum exit_status command_explore(struct invocation *invocation)
{
    invocation->options.run.explore.is_wanted = invocation->options.run.explore.is_alone = true;
    return command_run(invocation);
}

enum exit_status command_run(struct invocation *invocation)
{
    struct options *options = &invocation->options;
    divide_patterns(invocation->arena, options->arguments, &options->run);
    options->run.devices = options->devices;
    options->run.drivers = options->drivers;
    options->run.baseline = options->baseline;
    options->run.out = options->out;
    options->run.tolerances = options->tolerances;
    struct known_list known = {0};
    struct baseline loaded;
    struct baseline *baseline = options->baseline ? &loaded : NULL;
    struct plan plan;
    if (!explore_check_patterns(invocation->arena, options->run.explore.patterns, &invocation->error) ||
        !command_load_known(invocation, &known) ||
        (baseline &&
         !baseline_load(invocation->arena, options->baseline, AS_HANDED_ON, baseline, &invocation->error)) ||
        !plan_make(&invocation->workspace, &options->run, baseline, &plan, &invocation->error) ||
        !check_case_names(invocation, known))
        return exit_status_of_error(&invocation->error);
    for (size_t i = 0; i < plan.warnings.count; i++)
        print_diagnostic(plan.warnings.items[i]);

    enum exit_status status = EXIT_AS_EXPECTED;
    if (options->dry_run)
        print_plan(&plan);
    else if (plan.jobs.count > 0 || !plan.no_device)
        status = carry_out(invocation, &plan, known, baseline);
    if (!plan.no_device)
        return status;
    print_diagnostic(plan.no_device);
    return EXIT_TROUBLE;
}
