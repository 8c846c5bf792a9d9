/* clleak bundle */
#include <math.h>
#include <unistd.h>

#include "bundle/bundle.h"
#include "cli/command.h"
#include "os/process.h"
#include "report/phrases.h"
#include "report/problems.h"
#include "run/plan.h"
#include "store/folder.h"
#include "support/text.h"

/* Enough for a loop that builds a new program in each iteration; see docs/benchmarks.md. */
enum {
    SECONDS_TO_REDUCE = 1800
};

struct choice {
    struct result **items;
    size_t count;
    size_t refused;
};

static void show_fix(struct arena *arena, const struct result *result)
{
    text_print_line(stdout, "",
                    arena_format(arena, "%s on %s is not the vendor's leak:", result_title(arena, result),
                                 phrase_device(arena, &result->device)));
    text_print_list(stdout, "  ", phrase_details(arena, result));
}

/* One root cause gets one archive, from the case with the fewest calls. */
static void add_to_choice(struct arena *arena, struct choice *choice, struct result *result)
{
    for (size_t i = 0; i < choice->count && !result_is_of_a_program(result); i++) {
        struct result **chosen = &choice->items[i];
        if (result_is_of_a_program(*chosen) || !results_share_root_cause(arena, *chosen, result))
            continue;
        struct result *larger = result->calls.count < (*chosen)->calls.count ? *chosen : result;
        *chosen = larger == result ? *chosen : result;
        text_print_line(stdout, "",
                        arena_format(arena, "%s has the same stack as %s, and gets no archive of its own.",
                                     result_title(arena, larger), result_title(arena, *chosen)));
        return;
    }
    *APPEND(arena, choice) = result;
}

static bool choose(struct arena *arena, const struct options *options, const struct run *run,
                   struct choice *choice, struct error *error)
{
    const char *pattern = options->arguments.count > 1 ? options->arguments.items[1] : NULL;
    struct string_list names = {0};
    bool has_device = false;
    for (size_t i = 0, device_index = 0; i < run->results.count; i++) {
        struct result *result = &run->results.items[i];
        device_index += i > 0 && !devices_are_same(&result[-1].device, &result->device);
        *APPEND(arena, &names) = result->case_name;
        if (!selectors_match(options->devices, &result->device, device_index))
            continue;
        has_device = true;
        /* Unless it is named, an error is more likely the case's or the machine's than the driver's. */
        bool wanted = pattern ? case_pattern_matches(pattern, result->case_name)
                              : !result->expected && result->verdict != VERDICT_ERROR;
        if (!wanted || (result->verdict != VERDICT_LEAK && !verdict_is_failure(result->verdict)))
            continue;
        bool is_vendors = result->verdict != VERDICT_LEAK || result_has_cause(result, CAUSE_DRIVER) ||
                          result_has_cause(result, CAUSE_UNKNOWN);
        if (is_vendors || options->force) {
            add_to_choice(arena, choice, result);
        } else {
            show_fix(arena, result);
            choice->refused++;
        }
    }
    if (!has_device && options->devices.count > 0)
        return BAD_INPUT(error, "no device of these results matches '%s'", options->devices.items[0]);
    if (pattern && choice->count == 0)
        return case_pattern_check(arena, pattern, names, error) &&
               BAD_INPUT(error,
                         choice->refused > 0 ? "%s is not bundled; --force bundles it anyway"
                                             : "%s neither leaked nor failed, so there is nothing to bundle",
                         pattern);
    if (options->output_file && choice->count > 1)
        return BAD_INPUT(error,
                         "-o names one file, and there are %zu results to bundle; name a case and a "
                         "--device, or leave out -o",
                         choice->count);
    return true;
}

static bool pack(const struct workspace *workspace, struct bundle *bundle, const char *file,
                 struct error *error)
{
    struct arena *arena = workspace->arena;
    if (bundle->result->recording)
        print_diagnostic(arena_format(arena, "reducing the recording of %s for at most %s",
                                      result_label(arena, bundle->result),
                                      format_duration(bundle->seconds_to_prepare).text));
    else if (isatty(STDERR_FILENO))
        print_diagnostic(arena_format(arena, "packing %s, which runs its reproducer three times", file));
    if (!bundle_prepare(workspace, bundle, error))
        return false;
    text_print_list(stdout, "", bundle->notes);
    text_print_list(stdout, "", bundle->warnings);
    fflush(stdout);
    if (!bundle_save(workspace, bundle, file, error))
        return false;
    text_print_line(stdout, "", arena_format(arena, "Packed %s:", file));
    text_print_list(stdout, "  ", bundle->files);
    if (!result_is_of_a_program(bundle->result) || bundle->reproducer.text)
        text_print_line(stdout, "", phrase_repro_check(arena, bundle->check));
    if (bundle->check.compiler_output)
        text_print_lines_safely(stderr, "  ", bundle->check.compiler_output);
    return true;
}

/* Names say little of a user's programs and machines, so two results may have the same. */
static const char *unused_file_name(struct arena *arena, const struct bundle *bundle,
                                    struct string_list *used)
{
    const char *name = bundle_name(arena, bundle->run, bundle->result);
    const char *file = arena_format(arena, "%s.tar.gz", name);
    for (int copy = 2; list_contains(*used, file); copy++)
        file = arena_format(arena, "%s-no%d.tar.gz", name, copy);
    *APPEND(arena, used) = file;
    return file;
}

/* --duration is for the whole command, and each result gets an even share of what is left. */
static double seconds_for(const struct options *options, const struct result *result, double started,
                          size_t results_left)
{
    if (options->duration > 0)
        return fmax(options->duration - (seconds_now() - started), 0) / (double)results_left;
    return result->recording ? SECONDS_TO_REDUCE : INFINITY;
}

static bool bundle_all(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct error *error = &invocation->error;
    const char *path = options->arguments.items[0];
    struct run run;
    struct run baseline;
    struct choice choice = {0};
    if (!debug_sources_check((struct debug_sources){options->symbols, options->debuginfod}, error) ||
        !results_load(arena, path, &run, error) ||
        (options->baseline && !results_load(arena, options->baseline, &baseline, error)) ||
        !choose(arena, options, &run, &choice, error))
        return false;
    if (choice.count == 0)
        puts("No unexpected result is the driver's fault, so nothing was bundled. To bundle a known leak, "
             "name its case.");

    struct string_list files = {0};
    double started = seconds_now();
    for (size_t i = 0; i < choice.count; i++) {
        struct result *result = choice.items[i];
        struct stored_run origin = {results_folder(arena, path), run};
        /* The machine, its environment and the sources are those of the part, and the other results
         * everyone's. */
        if (result->part && !merge_open_part(arena, origin.folder, result, &origin, error))
            return false;
        origin.run.results = run.results;
        origin.run.private_words = run.private_words;
        struct bundle bundle = {origin.folder,
                                &origin.run,
                                options->baseline ? &baseline : NULL,
                                result,
                                options->trust,
                                seconds_for(options, result, started, choice.count - i),
                                .debug_sources = {options->symbols, options->debuginfod}};
        const char *file =
            options->output_file ? options->output_file : unused_file_name(arena, &bundle, &files);
        if (!results_check_output(arena, path, file, error) ||
            !pack(&invocation->workspace, &bundle, file, error))
            return false;
    }
    return true;
}

enum exit_status command_bundle(struct invocation *invocation)
{
    return bundle_all(invocation) ? EXIT_AS_EXPECTED : exit_status_of_error(&invocation->error);
}
