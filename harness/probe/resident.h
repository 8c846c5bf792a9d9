/* Reads the process's own resident size. */
#ifndef CLLEAK_PROBE_RESIDENT_H
#define CLLEAK_PROBE_RESIDENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Touches pages until the figure moves, and returns the size of its steps; or 0, with a reason. */
int64_t resident_open(char *reason, size_t size);
/* Many kernels update the quick counter in batches. On those this changes to a source that walks the page
 * tables, which takes a millisecond or two. Takes the size of the steps, and returns the new one. */
int64_t resident_prefer_exact(int64_t step);
int64_t resident_read(void);
/* For when that gives -1 because the thread that opened the source has ended. */
int64_t resident_read_anew(void);
void resident_close(bool fd_is_still_ours);

#endif
