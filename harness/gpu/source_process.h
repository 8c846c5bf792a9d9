/* Runs a source in a process of its own, so that a vendor's library that hangs or crashes costs only its
 * figure. */
#ifndef CLLEAK_GPU_SOURCE_PROCESS_H
#define CLLEAK_GPU_SOURCE_PROCESS_H

#include "gpu/memory_source.h"

/* The functions of a source that passes each call on to `inner`, and gives it a deadline. */
bool source_process_open(struct memory_reader *reader, const struct memory_source *inner);
int64_t source_process_read(struct memory_reader *reader, pid_t pid);
int64_t source_process_read_free(struct memory_reader *reader);
void source_process_close(struct memory_reader *reader);

#endif
