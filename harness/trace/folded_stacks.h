/* Heap findings in the folded form that flame-graph tools read. */
#ifndef CLLEAK_TRACE_FOLDED_STACKS_H
#define CLLEAK_TRACE_FOLDED_STACKS_H

#include "store/result.h"

/* Writes nothing if no finding is on the heap. A weight is bytes over the result's cycles. */
bool folded_stacks_save(const char *path, const struct result *result, struct error *error);

#endif
