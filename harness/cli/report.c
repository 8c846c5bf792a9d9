/* clleak report */
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "report/csv.h"
#include "report/html.h"
#include "report/markdown.h"
#include "report/text.h"
#include "store/folder.h"
#include "support/files.h"
#include "support/text.h"

struct format {
    const char *name;
    void (*write)(struct arena *arena, FILE *stream, const struct run *run, const char *folder);
};

static const struct format formats[] = {{"text", report_as_text},
                                        {"html", report_as_html},
                                        {"markdown", report_as_markdown},
                                        {"csv", report_as_csv}};

static const struct format *find_format(struct arena *arena, const char *name, struct error *error)
{
    struct string_list names = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcasecmp(formats[i].name, name) == 0)
            return &formats[i];
        *APPEND(arena, &names) = formats[i].name;
    }
    error_set(error, ERROR_BAD_INPUT, "--format: unknown format '%s'; did you mean '%s'?", name,
              text_nearest(name, names));
    return NULL;
}

static bool write_to_file(struct arena *arena, const struct format *format, const struct run *run,
                          const char *folder, const char *file, struct error *error)
{
    char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    if (!memory)
        return file_write_failed(file, error);
    format->write(arena, memory, run, folder);
    bool written = file_close(memory, file, error) && file_replace(file, text, size, error);
    free(text);
    return written;
}

static bool report(struct arena *arena, const struct options *options, struct error *error)
{
    const char *path = options->arguments.items[0];
    const char *folder = results_folder(arena, path);
    const struct format *format = find_format(arena, options->format, error);
    struct run run;
    if (!format || !results_load(arena, path, &run, error))
        return false;
    const char *file = options->output_file;
    if (!file || text_equal(file, "-")) {
        format->write(arena, stdout, &run, folder);
        return true;
    }
    return results_check_output(arena, path, file, error) &&
           write_to_file(arena, format, &run, folder, file, error);
}

enum exit_status command_report(struct invocation *invocation)
{
    if (!report(invocation->arena, &invocation->options, &invocation->error))
        return exit_status_of_error(&invocation->error);
    return EXIT_AS_EXPECTED;
}
