#include "trace/source_lines.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "support/files.h"
#include "support/text.h"
#include "support/units.h"

const char *short_checksum(struct arena *arena, const char *text)
{
    enum {
        DIGITS = 12
    };
    return arena_copy(arena, checksum_of_text(arena, text, CHECKSUM_SHA256), DIGITS);
}

/* Debug information may name anything, such as a pipe. */
static char *read_source(struct arena *arena, const char *path, const char *built_file)
{
    struct stat source;
    struct stat built;
    char *text;
    bool is_current = stat(path, &source) == 0 && S_ISREG(source.st_mode) &&
                      (!built_file || (stat(built_file, &built) == 0 && source.st_mtime <= built.st_mtime));
    return is_current && file_read_text(arena, path, 16 * MIB, &text, &(struct error){0}) ? text : NULL;
}

const char *source_file_checksum(struct arena *arena, const char *path)
{
    struct arena scratch = {0};
    const char *text = read_source(&scratch, path, NULL);
    const char *checksum = text ? short_checksum(arena, text) : "";
    arena_free(&scratch);
    return checksum;
}

const char *source_line_checksum(struct arena *arena, const struct frame *frame, const char *built_file)
{
    struct arena scratch = {0};
    char *rest = read_source(&scratch, frame->file, built_file);
    char *line = NULL;
    for (int number = frame->line; number > 0 && (line = strsep(&rest, "\n"));)
        number--;
    size_t length = 0;
    for (const char *at = line; at && *at; at++)
        if (!isspace((unsigned char)*at))
            line[length++] = *at;
    const char *checksum = length > 0 ? short_checksum(arena, arena_copy(&scratch, line, length)) : NULL;
    arena_free(&scratch);
    return checksum;
}
