/* Notes who maps memory. Pages that fill what the program has mapped itself may be an arena's, of which more
 * can follow, while those that fill a driver's ring or one of malloc's blocks come to an end. */
#ifndef CLLEAK_PROBE_MMAP_H
#define CLLEAK_PROBE_MMAP_H

#include "wire/records.h"

/* Keeps them where clleak can read them, or with NULL no longer. */
void mmap_keep_own_mappings_in(struct wire_own_mappings *shared);

#endif
