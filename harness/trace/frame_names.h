/* How a frame is written in a result, and how its address is read back from that. */
#ifndef CLLEAK_TRACE_FRAME_NAMES_H
#define CLLEAK_TRACE_FRAME_NAMES_H

#include "trace/symbols.h"

struct frame_address {
    const char *library, *build_id; /* each is NULL if unknown */
    uint64_t offset;
};

const char *frame_name(struct arena *arena, struct frame_address address, struct source_place place);
struct frame_address frame_address_of(struct arena *arena, const char *name);

#endif
