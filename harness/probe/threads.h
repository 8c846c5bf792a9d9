/* Tells the driver's threads from the program's. A driver's is one that an OpenCL call started, or another of
 * the driver's threads. */
#ifndef CLLEAK_PROBE_THREADS_H
#define CLLEAK_PROBE_THREADS_H

#include "probe/own_memory.h"

/* The top of the lowest stack of a driver's thread within the range, or 0. */
uintptr_t threads_driver_stack_in(struct address_range range);
/* In the child of a fork. */
void threads_forget(void);

#endif
