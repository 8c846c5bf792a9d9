/* Reads the process's own memory for pointers. It goes through procfs, since other threads may unmap it
 * meanwhile, and never reads a device's mappings or a page that was not touched. */
#ifndef CLLEAK_PROBE_SCAN_MEMORY_H
#define CLLEAK_PROBE_SCAN_MEMORY_H

#include "probe/scan/graph.h"

/* Nothing of the first thread's stack is in use below `stack_pointer`, unless that is 0. With `finds_hidden`,
 * it also looks for pointers that are unaligned, inverted or stored as an interpreter's integers. Returns
 * false unless it has read everything. */
bool memory_read_pointers(struct graph *graph, const struct wire_trace *trace, uintptr_t stack_pointer,
                          bool finds_hidden);

#endif
