/* What the probe measures, in records of fixed size. */
#ifndef CLLEAK_WIRE_RECORDS_H
#define CLLEAK_WIRE_RECORDS_H

#include <stdint.h>

struct wire_sample {
    int64_t rss;
    int64_t heap;
    int64_t heap_blocks;
    int64_t objects;
    int64_t unawaited_commands;
    int64_t nanoseconds;
};

/* X(identifier, name in results) */
#define WIRE_OBJECT_TYPES(X)                                                                                 \
    X(CONTEXT, "cl_context")                                                                                 \
    X(QUEUE, "cl_command_queue")                                                                             \
    X(MEMORY, "cl_mem")                                                                                      \
    X(SAMPLER, "cl_sampler")                                                                                 \
    X(PROGRAM, "cl_program")                                                                                 \
    X(KERNEL, "cl_kernel")                                                                                   \
    X(EVENT, "cl_event")                                                                                     \
    X(SUB_DEVICE, "cl_device_id")                                                                            \
    X(COMMAND_BUFFER, "cl_command_buffer_khr")                                                               \
    X(SVM_BLOCK, "svm_block")                                                                                \
    X(MAP, "map")

#define WIRE_OBJECT_ENUMERATOR(identifier, name) OBJECT_##identifier,
enum object_type {
    WIRE_OBJECT_TYPES(WIRE_OBJECT_ENUMERATOR) OBJECT_TYPE_COUNT
};

struct wire_commands {
    int64_t unawaited; /* the program has waited neither for them nor for any later one */
    int64_t unproven;  /* also those that it may have waited for, in a way that proves nothing */
};

/* What the program holds of the OpenCL runtime. */
struct wire_holdings {
    int64_t references[OBJECT_TYPE_COUNT];
    int64_t ever_taken[OBJECT_TYPE_COUNT];
    /* All ever created: a driver may keep a released buffer for as long as an event names it. */
    int64_t buffer_bytes;
    struct wire_commands commands;
};

enum {
    WIRE_MOST_CALLS = 100,
    WIRE_CALL_SIZE = 48
};

/* The OpenCL calls of one cycle. `count` goes on past the room for names. */
struct wire_calls {
    _Atomic uint32_t count;
    char names[WIRE_MOST_CALLS][WIRE_CALL_SIZE];
};

/* What the probes proved about themselves. A reason is empty if that probe can see. */
struct wire_sight {
    char rss_reason[256];
    char heap_reason[256];
    char objects_reason[256];
    int64_t rss_step;
    uint32_t ledger_is_a_layer;
};

#endif
