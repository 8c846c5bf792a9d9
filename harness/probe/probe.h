/* The instrument inside the measured process. */
#ifndef CLLEAK_PROBE_PROBE_H
#define CLLEAK_PROBE_PROBE_H

#include <stdbool.h>

#include "wire/records.h"

/* Comes before the driver is loaded. */
void probe_start(bool cycles_are_slow, struct wire_sight *sight);
/* Comes after, when the process has all its libraries. */
void probe_prove_heap(struct wire_sight *sight);
/* Comes while the process holds a context. */
void probe_prove_ledger(struct wire_sight *sight);

/* Allocates nothing, and leaves `nanoseconds` alone. */
void probe_sample(struct wire_sample *sample, struct wire_holdings *holdings);
int64_t probe_bytes_in_use(void);

#endif
