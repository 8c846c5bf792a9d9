/* clleak report */
#include "cli/command.h"
#include "report/formats.h"
#include "store/folder.h"
#include "trace/debug_files.h"

static const char *const formats[] = {"text", "html", "markdown", "junit", "csv"};
static void (*const writers[])(struct arena *, FILE *, const struct run *, const char *) = {
    report_as_text, report_as_html, report_as_markdown, report_as_junit, report_as_csv};

enum exit_status command_report(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct error *error = &invocation->error;
    const char *path = options->arguments.items[0];
    size_t format;
    struct run run;
    struct output output;
    struct debug_sources sources = {options->symbols, options->debuginfod};
    if (!output_choose_format(options, formats, COUNT_OF(formats), &format, error) ||
        !debug_sources_check(sources, error) || !results_load(arena, path, &run, error) ||
        !output_open(arena, options, &output, error))
        return exit_status_of_error(error);
    struct string_list missing =
        debug_files_name_frames(arena, sources, run.results.items, run.results.count);
    for (size_t i = 0; i < missing.count; i++)
        print_diagnostic(missing.items[i]);
    writers[format](arena, output.stream, &run, results_folder(arena, path));
    return output_close(&output, error) ? EXIT_AS_EXPECTED : exit_status_of_error(error);
}
