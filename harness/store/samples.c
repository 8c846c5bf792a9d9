#include "store/samples.h"

#include <unistd.h>

#include "support/files.h"

bool sample_file_open(struct sample_file *file, const char *path, struct string_list columns,
                      struct error *error)
{
    *file = (struct sample_file){fopen(path, "we"), path, columns.count};
    if (!file->stream)
        return file_write_failed(path, error);
    for (size_t i = 0; i < columns.count; i++)
        fprintf(file->stream, "%s%c", columns.items[i], i + 1 < columns.count ? ',' : '\n');
    return true;
}

/* By hand, because the worker waits while rows are written. */
static void put_number(FILE *stream, int64_t value)
{
    char digits[24];
    size_t length = 0;
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do
        digits[length++] = (char)('0' + rest % 10);
    while ((rest /= 10) > 0);
    if (value < 0)
        digits[length++] = '-';
    while (length > 0)
        putc_unlocked(digits[--length], stream);
}

bool sample_file_add(struct sample_file *file, const int64_t *values, struct error *error)
{
    for (size_t i = 0; i < file->column_count; i++) {
        if (values[i] != SAMPLE_UNAVAILABLE)
            put_number(file->stream, values[i]);
        putc_unlocked(i + 1 < file->column_count ? ',' : '\n', file->stream);
    }
    return !ferror(file->stream) || file_write_failed(file->path, error);
}

bool sample_file_close(struct sample_file *file, struct error *error)
{
    FILE *stream = file->stream;
    file->stream = NULL;
    /* The result that is saved next must not outlast its samples in a power cut. */
    if (stream && fflush(stream) == 0)
        fsync(fileno(stream));
    return !stream || file_close(stream, file->path, error);
}

void sample_file_discard(struct sample_file *file)
{
    if (file->stream)
        fclose(file->stream);
    file->stream = NULL;
}
