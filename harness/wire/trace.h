/* The memory that clleak shares with a process that takes stacks. */
#ifndef CLLEAK_WIRE_TRACE_H
#define CLLEAK_WIRE_TRACE_H

#include <stdatomic.h>

#include "wire/channel.h"
#include "wire/functions.h"
#include "wire/rise.h"
#include "wire/scanned.h"

enum {
    WIRE_TRACE_FD = 5,
    TRACE_MOST_FRAMES = 64,
    TRACE_MOST_SITES = 65535,
    TRACE_MOST_DRIVERS = 8,
    TRACE_MOST_MODULES = 1024,
    TRACE_MOST_SCRIPT_FRAMES = 48,
    TRACE_MOST_PLACES = 65535
};

enum site_kind {
    SITE_HEAP,
    SITE_OBJECT,      /* all references that the program holds to objects that were made there */
    SITE_RETAIN,      /* only counts its calls, for the objects of its `origin` */
    SITE_COMMAND,     /* commands that it has not waited for */
    SITE_UNDESTROYED, /* memory objects whose destructor callback has not been called */
    SITE_MARK,        /* where a suite begins its tests */
    SITE_UNUSED,      /* it was a test's, and is free for another */
};

/* One stack, and what is alive of all that was made there. Site 0 stands for none. */
struct wire_site {
    struct wire_level live;
    struct wire_level floor; /* the least since clleak last set it */
    enum site_kind kind;
    enum object_type object_type;
    uint32_t origin;
    uint32_t driver;       /* that the call went to, as a place in `drivers` from 1; 0 if that is not known */
    uint32_t is_in_driver; /* as far as the probe can tell without symbols */
    uint32_t depth, script_depth;
    char call[WIRE_CALL_SIZE];                 /* the OpenCL function that the thread was in */
    uint16_t script[TRACE_MOST_SCRIPT_FRAMES]; /* indexes of `places`, the innermost first */
    uint64_t frames[TRACE_MOST_FRAMES];
    uint64_t innermost; /* a hash of the first of them, which sites of one allocation share */

    struct wire_rise rise;
    struct wire_scanned scanned;

    /* Under --per-test. */
    uint32_t test;               /* during which it was used, from 1; 0 for none */
    uint32_t is_of_other_thread; /* than the one that runs the tests */
    uint32_t must_stay;          /* written by clleak, for a site that it needs even once nothing is alive */
    uint64_t key;                /* in the probe's table, or of an unused site the next such */
    struct wire_scanned left;    /* as of the latest scan after its test, or its process, had ended */

    /* For references. `live.bytes` are those that the objects were asked for with. */
    uint64_t taken, bytes_ever;
    int64_t objects, most_objects;
};

/* A line of a script. */
struct wire_place {
    int32_t line;
    char function[60];
    char file[256]; /* its end, if it is longer */
};

/* One on which a watched program has made a context. */
struct wire_driver {
    struct wire_device device; /* of its first queue, or else its first context */
    struct wire_library library;
};

/* The references that the driver takes in each function and does not give back, by the type of object. */
struct wire_driver_references {
    uint32_t are_wanted; /* written by clleak */
    uint32_t is_unreliable;
    int32_t taken[OBJECT_TYPE_COUNT][FUNCTION_COUNT];
};

struct wire_trace {
    /* Written by clleak. */
    uint32_t follows_heap;        /* in a repeat with stacks */
    uint32_t follows_destruction; /* by a callback, which leaks along with its buffer and so would add to the
                                     growth */

    _Atomic uint32_t tick;        /* its own clock, for a watched process */
    _Atomic uint32_t wants_sweep; /* of a process that makes no OpenCL calls, which clears it */

    _Atomic int64_t mapped_by_driver;    /* bytes, less those that it has unmapped */
    _Atomic uint32_t has_overflowed;     /* so something that may be leaking has no site */
    _Atomic uint32_t has_dropped_blocks; /* the same for a block that only --per-test would have followed */

    /* Written by the worker at each pause; -1 where unknown. */
    int64_t allocator_free_bytes;
    int64_t context_references, queue_references;

    struct wire_driver_references driver_references;

    /* Written by the worker: how many modules it had before and after it opened the device. */
    uint32_t modules_before_driver, modules_with_driver;

    /* Written by the worker at the end; -1 if the allocator was not trimmed. */
    int64_t trimmed_bytes;

    _Atomic uint32_t driver_count;
    struct wire_driver drivers[TRACE_MOST_DRIVERS];

    /* In the order of loading, the program first. */
    uint32_t probe_module;
    uint32_t has_sanitizer; /* whose frames then start each stack of the heap */
    _Atomic uint32_t module_count;
    struct wire_module modules[TRACE_MOST_MODULES];

    _Atomic uint32_t place_count;
    struct wire_place places[TRACE_MOST_PLACES];

    _Atomic uint32_t site_count;
    struct wire_site sites[TRACE_MOST_SITES];
};

static inline uint32_t trace_driver_count(const struct wire_trace *trace)
{
    uint32_t count = trace->driver_count;
    return count < TRACE_MOST_DRIVERS ? count : TRACE_MOST_DRIVERS;
}

static inline uint32_t trace_site_count(const struct wire_trace *trace)
{
    uint32_t count = trace->site_count;
    return count < TRACE_MOST_SITES ? count : TRACE_MOST_SITES;
}

#endif
