/* Reads the process's own resident size. */
#ifndef CLLEAK_PROBE_RESIDENT_H
#define CLLEAK_PROBE_RESIDENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Many kernels update the quick counter in batches. On those, RESIDENT_EXACT walks the page tables instead,
 * which takes a millisecond or two and so suits only slow cycles. */
enum resident_source {
    RESIDENT_QUICK,
    RESIDENT_EXACT
};

/* Touches pages until the figure moves, and returns the size of its steps; or 0, with a reason. */
int64_t resident_open(enum resident_source source, char *blind_spot, size_t size);
int64_t resident_read(void);
void resident_close(bool fd_is_still_ours);

#endif
