/* The memory that clleak shares with a worker that screens call sequences.
 *
 * At each pause clleak writes one phase of a sequence as steps, which need no knowledge of OpenCL to run. */
#ifndef CLLEAK_WIRE_SCREEN_H
#define CLLEAK_WIRE_SCREEN_H

#include "wire/trace.h"

/* The first words of `data` are the sequence's variables, which last from one phase to the next. */
enum fixed_variable {
    VARIABLE_NONE, /* always 0 */
    VARIABLE_PLATFORM,
    VARIABLE_DEVICE,
    VARIABLE_CONTEXT,
    VARIABLE_QUEUE,
    VARIABLE_HOST, /* memory for transfers */
    FIXED_VARIABLES
};

enum {
    SCREEN_VARIABLES = 1 << 15,
    SCREEN_WORDS = 1 << 20,
    SCREEN_STEPS = 1 << 15,
    SCREEN_HOST_BYTES = 1 << 30,
    SCREEN_OUTPUT_BYTES = 1 << 16,
    SCREEN_MOST_LEAKS = 1024,
    NUMBERING_LENGTH = 40,
};

struct wire_operand {
    enum {
        OPERAND_WORD, /* data[index] + number */
        OPERAND_ADDRESS,
        OPERAND_OUTPUT,
        OPERAND_CALLBACK,
        OPERAND_BINARY_SIZE, /* the address of the size of the binary in data[index] */
    } kind;
    uint32_t index;
    uint64_t number;
};

struct screen_step {
    enum {
        STEP_CALL,
        STEP_COPY, /* the first operand is the result */
        STEP_BUILD_BINARY,
        STEP_NUMBER_SOURCE, /* writes NUMBERING_LENGTH bytes that no cache has seen before a source */
    } kind;
    uint32_t function; /* an index of `functions` */
    uint32_t thread;   /* neighbours with the same number above 0 run in one short-lived thread */
    uint32_t result;   /* an index of `data`, or 0 */
    uint32_t status_word;
    int32_t expected_status;
    uint32_t failing_allocation;
    struct wire_operand operands[MOST_ARGUMENTS];
};

struct wire_screen {
    struct wire_trace trace;

    /* Written by the worker when it has opened the device. */
    uint32_t met_needs, command_buffer_version;
    char extensions[1 << 14];
    char built_in_kernels[WIRE_TEXT_SIZE];

    /* Written by clleak. */
    struct wire_cycling {
        uint32_t span; /* the cycles over which the heap must be flat, or 0 to run the steps once */
        /* For slow cycles: those that look for a flat heap also choose the blocks that get a stack. */
        uint32_t surveys_at_once;
        uint32_t looks_for_loss; /* in what has grown, and sets `left` of each site */
    } cycling;
    uint32_t step_count;
    struct screen_step steps[SCREEN_STEPS];
    uint64_t data[SCREEN_WORDS];

    /* Written by the worker. */
    _Atomic uint32_t current_step;
    uint32_t is_flat;
    uint32_t lacks_allocation; /* a call returned before the allocation that was to fail */
    struct wire_rate {
        double bytes, blocks; /* a cycle */
    } heap_rise;              /* of all the heap, if its floor rose from each span to the next */
    uint32_t leak_count;
    struct wire_site_leak {
        uint32_t site;
        struct wire_rate rise;
    } leaks[SCREEN_MOST_LEAKS];
};

#endif
