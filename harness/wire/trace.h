/* The memory that clleak shares with a process that takes stacks. */
#ifndef CLLEAK_WIRE_TRACE_H
#define CLLEAK_WIRE_TRACE_H

#include <stdatomic.h>

#include "wire/channel.h"

enum {
    WIRE_TRACE_FD = 5,
    TRACE_MOST_FRAMES = 64,
    TRACE_MOST_SITES = 32768,
    TRACE_MOST_MODULES = 512,
    TRACE_PLACE_SIZE = 160
};

enum site_kind {
    SITE_HEAP,
    SITE_OBJECT,      /* references that the program holds */
    SITE_COMMAND,     /* commands that it has not waited for, under the oldest in their queue */
    SITE_UNDESTROYED, /* memory objects whose destructor callback has not been called */
};

/* One stack, and what is alive of all that was made there. Site 0 stands for none. */
struct wire_site {
    struct wire_level live;
    struct wire_level floor; /* the least since clleak last set it */
    enum site_kind kind;
    enum object_type object_type;
    uint32_t origin; /* where the object was made, if this is where it was retained */
    uint32_t depth;
    char call[WIRE_CALL_SIZE];    /* the OpenCL function that the thread was in */
    char place[TRACE_PLACE_SIZE]; /* FILE:LINE of a script that the thread was running */
    uint64_t frames[TRACE_MOST_FRAMES];
};

struct wire_module {
    uint64_t start, end, bias;

    struct wire_library library;
};

struct wire_trace {
    /* Written by clleak. */
    _Atomic uint32_t is_on;
    uint32_t follows_heap;
    uint32_t follows_destruction; /* by a callback, which leaks along with its buffer and so would add to the
                                     growth */

    /* Written by the worker at each pause; -1 where unknown. */
    int64_t allocator_free_bytes;
    int64_t context_references, queue_references;

    /* Written by the worker: how many modules it had before and after it opened the device. */
    uint32_t modules_before_driver, modules_with_driver;

    /* Written by the worker at the end; -1 if the allocator was not trimmed. */
    int64_t trimmed_bytes;

    /* In the order of loading, the program first. */
    uint32_t probe_module;
    _Atomic uint32_t module_count;
    struct wire_module modules[TRACE_MOST_MODULES];

    _Atomic uint32_t site_count;
    struct wire_site sites[TRACE_MOST_SITES];
};

#endif
