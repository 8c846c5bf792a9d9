/* Checksums of the user's source, by which a line is known again when it has moved. */
#ifndef CLLEAK_TRACE_SOURCE_LINES_H
#define CLLEAK_TRACE_SOURCE_LINES_H

#include "judge/frame.h"

const char *short_checksum(struct arena *arena, const char *text);
/* Empty if the file cannot be read. */
const char *source_file_checksum(struct arena *arena, const char *path);
/* Of its line, without the blanks. NULL if the file cannot be read, or is newer than `built_file`, which
 * may be NULL. */
const char *source_line_checksum(struct arena *arena, const struct frame *frame, const char *built_file);

#endif
