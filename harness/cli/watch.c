/* clleak watch */
#include "cli/command.h"
#include "launch/devices.h"
#include "report/formats.h"
#include "report/phrases.h"
#include "report/problems.h"
#include "run/provenance.h"
#include "store/folder.h"
#include "support/files.h"
#include "support/text.h"
#include "watch/missing_device.h"
#include "watch/supervisor.h"

static void warn(void *arena, const struct result *result)
{
    const char *outlook = result->seconds_until_full > 0
                              ? arena_format(arena, "; memory would run out in %s",
                                             format_duration(result->seconds_until_full).text)
                              : "";
    const char *line = NULL;
    FOR_EACH (const struct finding, finding, result->findings)
        line = line ? line : finding->line;
    print_diagnostic(arena_format(arena, "warning: %s leaks%s%s: %s after %s%s", result_label(arena, result),
                                  line ? arena_format(arena, " at %s", line) : "",
                                  result->is_against_time ? ", unless it is still starting up" : "",
                                  phrase_answer(arena, result), phrase_length(arena, result), outlook));
}

static const char *flag_for_the_probe(const struct options *options)
{
    if (options->warm_up.cycles > 0)
        return "--warmup in cycles";
    if (options->cycle_function)
        return "--cycle-on";
    if (options->per_test)
        return "--per-test";
    return options->strict ? "--strict" : options->record ? "--record" : NULL;
}

static bool read_settings(struct invocation *invocation, struct watch_settings *settings, struct error *error)
{
    const struct options *options = &invocation->options;
    if (!options->pid == !options->arguments.count)
        return BAD_INPUT(error, "name either a program or a process: clleak watch -- PROGRAM [ARG...], or "
                                "clleak watch --pid PID");
    if (options->pid && flag_for_the_probe(options))
        return BAD_INPUT(error, "%s needs the probe, which cannot be put into a running process",
                         flag_for_the_probe(options));
    if (options->strict && options->run.metrics.is_ignored[METRIC_OBJECTS])
        return BAD_INPUT(error, "--strict is about objects, which --metrics leaves out");
    if (options->pid && (options->pid > INT32_MAX || procfs_status((pid_t)options->pid).rss < 0))
        return BAD_INPUT(error, "--pid: there is no process %llu with memory of its own",
                         (unsigned long long)options->pid);
    *settings = (struct watch_settings){options->arguments,
                                        (pid_t)options->pid,
                                        options->cycle_function,
                                        .duration = options->duration,
                                        .is_ignored = options->run.metrics.is_ignored,
                                        .is_strict = options->strict,
                                        .records_calls = options->record,
                                        .is_per_test = options->per_test,
                                        .warm_up = options->warm_up};
    tolerances_for_case(options->tolerances, "watch", settings->tolerances);
    settings->own_tolerance = tolerances_include(options->tolerances, METRIC_HEAP)
                                  ? settings->tolerances[METRIC_HEAP]
                                  : OWN_HEAP_TOLERANCE;
    return !options->cycle_function ||
           watch_check_function(invocation->workspace.arena, options->cycle_function, error);
}

/* Only where a vendor may get to see it, since it makes the user wait. */
static bool save_details(const struct workspace *workspace, const char *folder, struct result *result,
                         struct error *error)
{
    bool is_vendors = result->verdict == VERDICT_CRASH || result_has_cause(result, CAUSE_DRIVER) ||
                      result_has_cause(result, CAUSE_UNKNOWN);
    if (!is_vendors || !result->device.platform)
        return true;
    result->device.clinfo = "drivers/all/clinfo.txt";
    const char *path = path_join(workspace->arena, folder, result->device.clinfo);
    struct tool_run clinfo = {0};
    return (path_exists(path) || system_start_clinfo(workspace, NULL, path, &clinfo, error)) &&
           tool_finish(&clinfo, error) && system_save_details(workspace, &result->device, folder, error);
}

static void put_problems_first(struct arena *arena, struct results *results)
{
    enum {
        NEW_LEAK,
        OTHER_PROBLEM,
        NO_PROBLEM,
        PLACES
    };
    struct results sorted = {0};
    for (int place = 0; place < PLACES; place++)
        FOR_EACH (const struct result, result, *results)
            if (place == (!result_is_problem(result)                             ? NO_PROBLEM
                          : result->verdict == VERDICT_LEAK && !result->expected ? NEW_LEAK
                                                                                 : OTHER_PROBLEM))
                *APPEND(arena, &sorted) = *result;
    *results = sorted;
}

enum exit_status command_watch(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    struct error *error = &invocation->error;
    struct watch_settings settings;
    const char *folder;
    struct known_list known = {0};
    if (!read_settings(invocation, &settings, error) || !command_load_known(invocation, &known) ||
        !results_folder_create(arena, invocation->options.out, &folder, error))
        return exit_status_of_error(error);
    struct run run = provenance_of_machine(&invocation->workspace);
    run.complete = watch_run(&invocation->workspace, &settings, folder, (struct watch_listener){warn, arena},
                             &run, error);
    if (run.results.count == 0) {
        results_folder_abandon(arena, folder);
        return exit_status_of_error(error);
    }
    if (!invocation->options.allow_no_device)
        watch_require_device(&invocation->workspace, &run);
    FOR_EACH (struct result, result, run.results)
        expectation_apply(arena, known, result);
    if (settings.is_per_test)
        put_problems_first(arena, &run.results);
    for (size_t i = 0; i < run.results.count && run.complete; i++)
        run.complete = save_details(&invocation->workspace, folder, &run.results.items[i], error);
    struct error later_error;
    run.complete = results_save(folder, &run, run.complete ? error : &later_error) && run.complete;
    report_as_text(arena, stderr, &run, folder);
    return exit_status_of_run(&run);
}
