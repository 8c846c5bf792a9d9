/* clleak compare */
#include "cli/command.h"
#include "report/formats.h"

static const char *const formats[] = {"text", "json", "html", "markdown"};
static void (*const writers[])(struct arena *, FILE *, const struct changes *) = {
    changes_as_text, changes_as_json, changes_as_html, changes_as_markdown};

static bool load(struct arena *arena, const char *path, bool as_baseline, struct stored_run *stored,
                 struct error *error)
{
    stored->folder = results_folder(arena, path);
    return (as_baseline ? baseline_load : results_load)(arena, path, &stored->run, error);
}

static bool are_comparable(struct arena *arena, const struct changes *changes, struct error *error)
{
    return devices_check_comparable(devices_of_run(arena, &changes->before.run),
                                    devices_of_run(arena, &changes->after.run), error) ||
           IN_CONTEXT(error, "%s", changes->before.folder);
}

enum exit_status command_compare(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct error *error = &invocation->error;
    size_t format;
    struct changes changes;
    struct output output;
    if (!output_choose_format(options, formats, COUNT_OF(formats), &format, error) ||
        !load(arena, options->arguments.items[0], options->accepted, &changes.before, error) ||
        !load(arena, options->arguments.items[1], false, &changes.after, error) ||
        !are_comparable(arena, &changes, error) || !output_open(arena, options, &output, error))
        return exit_status_of_error(error);
    changes.comparison = runs_compare(arena, &changes.before.run, &changes.after.run);
    writers[format](arena, output.stream, &changes);
    return output_close(&output, error) ? exit_status_of_comparison(&changes.comparison, &changes.after.run)
                                        : exit_status_of_error(error);
}
