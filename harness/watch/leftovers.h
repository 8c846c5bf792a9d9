/* What a watched process has left at its end, by site. */
#ifndef CLLEAK_WATCH_LEFTOVERS_H
#define CLLEAK_WATCH_LEFTOVERS_H

#include "store/result.h"
#include "wire/trace.h"

/* The most first. */
struct findings leftover_references(struct arena *arena, const struct wire_trace *trace,
                                    const struct wire_holdings *holdings, const struct device *device);
/* The few sites of the program's own that have left the most since its first OpenCL call. */
struct findings leftover_heap(struct arena *arena, const struct wire_trace *trace,
                              const struct device *device);

#endif
