/* The instrument inside the measured process. */
#ifndef CLLEAK_PROBE_PROBE_H
#define CLLEAK_PROBE_PROBE_H

#include "wire/trace.h"

/* Comes before the driver is loaded. */
void probe_start(struct wire_probe_status *probes);
/* Comes after, when the process has all its libraries. */
void probe_prove_heap(struct wire_probe_status *probes);
/* Comes while the process holds a context. */
void probe_prove_ledger(struct wire_probe_status *probes);

/* Takes a cl_device_id, and returns an OpenCL status. */
int probe_describe_device(void *device, struct wire_device *description);

/* Comes after each cycle. If the first few are slow, RSS is then read exactly, which takes longer. */
void probe_note_cycle_time(int64_t nanoseconds, struct wire_probe_status *probes);
/* Allocates nothing, and leaves `nanoseconds` alone. */
void probe_sample(struct wire_sample *sample, struct wire_holdings *holdings);

/* From now on each OpenCL object and command gets a stack. */
void probe_start_tracing(struct wire_trace *trace);
/* What the allocator has taken from the system and holds unused. */
int64_t probe_allocator_free_bytes(void);
/* Has it give back what it can, and returns by how much RSS fell. */
int64_t probe_trim_allocator(void);

#endif
