/* clleak report */
#include "cli/command.h"
#include "report/formats.h"
#include "store/folder.h"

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
    if (!output_choose_format(options, formats, COUNT_OF(formats), &format, error) ||
        !results_load(arena, path, &run, error) || !output_open(arena, options, &output, error))
        return exit_status_of_error(error);
    writers[format](arena, output.stream, &run, results_folder(arena, path));
    return output_close(&output, error) ? EXIT_AS_EXPECTED : exit_status_of_error(error);
}
