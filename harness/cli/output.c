/* Where a report goes, and in which format. */
#include "cli/command.h"

#include <stdlib.h>
#include <strings.h>

#include "store/folder.h"
#include "support/files.h"
#include "support/text.h"

bool output_choose_format(const struct options *options, const char *const *names, size_t count,
                          size_t *index, struct error *error)
{
    for (*index = 0; *index < count; ++*index)
        if (strcasecmp(names[*index], options->format) == 0)
            return true;
    return BAD_INPUT(error, "--format: unknown format '%s'; did you mean '%s'?", options->format,
                     text_nearest(options->format, (struct string_list){(const char **)names, count}));
}

bool output_open(struct arena *arena, const struct options *options, struct output *output,
                 struct error *error)
{
    const char *file = options->output_file;
    *output = (struct output){.stream = stdout, .file = file && !text_equal(file, "-") ? file : NULL};
    if (!output->file)
        return true;
    for (size_t i = 0; i < options->arguments.count; i++)
        if (!results_check_output(arena, options->arguments.items[i], file, error))
            return false;
    output->stream = open_memstream(&output->text, &output->size);
    return output->stream || file_write_failed(file, error);
}

bool output_close(struct output *output, struct error *error)
{
    bool written = !output->file || (file_close(output->stream, output->file, error) &&
                                     file_replace(output->file, output->text, output->size, error));
    free(output->text);
    return written;
}
