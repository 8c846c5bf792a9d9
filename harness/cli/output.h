/* Where a report goes, and in which format. */
#ifndef CLLEAK_CLI_OUTPUT_H
#define CLLEAK_CLI_OUTPUT_H

#include "cli/options.h"

struct output {
    FILE *stream;
    const char *file; /* NULL for standard output */
    char *text;
    size_t size;
};

/* Finds --format among `names`. */
bool output_choose_format(const struct options *options, const char *const *names, size_t count,
                          size_t *index, struct error *error);
/* Refuses to overwrite the results that the arguments name. */
bool output_open(struct arena *arena, const struct options *options, struct output *output,
                 struct error *error);
/* A file is replaced whole or not at all. */
bool output_close(struct output *output, struct error *error);

#endif
