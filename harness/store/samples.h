/* The raw samples of one result, written as they come. */
#ifndef CLLEAK_STORE_SAMPLES_H
#define CLLEAK_STORE_SAMPLES_H

#include <stdint.h>
#include <stdio.h>

#include "support/arena.h"

/* Written as an empty cell. */
#define SAMPLE_UNAVAILABLE INT64_MIN

struct sample_file {
    FILE *stream;
    const char *path;
    size_t column_count;
};

bool sample_file_open(struct sample_file *file, const char *path, struct string_list columns,
                      struct error *error);
/* Takes one value for each column. */
bool sample_file_add(struct sample_file *file, const int64_t *values, struct error *error);
bool sample_file_close(struct sample_file *file, struct error *error);

#endif
