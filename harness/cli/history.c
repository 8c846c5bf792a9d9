/* clleak history */
#include "cli/command.h"
#include "report/formats.h"

static const char *const formats[] = {"text", "json", "html"};
static void (*const writers[])(struct arena *, FILE *,
                               const struct history *) = {history_as_text, history_as_json, history_as_html};

enum exit_status command_history(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct error *error = &invocation->error;
    size_t format;
    struct stored_runs runs;
    struct string_list unreadable = {0};
    struct output output;
    if (!output_choose_format(options, formats, COUNT_OF(formats), &format, error) ||
        !results_load_all(arena, options->arguments, &runs, &unreadable, error) ||
        !output_open(arena, options, &output, error))
        return exit_status_of_error(error);
    for (size_t i = 0; i < unreadable.count; i++)
        print_diagnostic(arena_format(arena, "left out: %s", unreadable.items[i]));
    struct history history = history_of(arena, runs);
    writers[format](arena, output.stream, &history);
    return output_close(&output, error) ? EXIT_AS_EXPECTED : exit_status_of_error(error);
}
