/* Runs a source in a process of its own, so that a vendor's library that hangs or crashes costs only its
 * figure. */
#ifndef CLLEAK_GPU_SOURCE_PROCESS_H
#define CLLEAK_GPU_SOURCE_PROCESS_H

#include "gpu/memory_source.h"

/* The functions of a source that passes each call on to `inner`, and gives it a deadline. */
bool gauge_process_open(struct gauge *gauge, const struct gauge_source *inner);
int64_t gauge_process_read(struct gauge *gauge, pid_t pid);
int64_t gauge_process_read_free(struct gauge *gauge);
void gauge_process_close(struct gauge *gauge);

#endif
