/* A list of OpenCL calls: a setup, a cycle that is repeated, and a teardown. Calls name objects by variable.
 */
#ifndef CLLEAK_SEQUENCE_SEQUENCE_H
#define CLLEAK_SEQUENCE_SEQUENCE_H

#include "support/arena.h"
#include "wire/screen.h"

/* The variable's value plus the number. */
struct value {
    uint32_t variable;
    uint64_t number;
};

struct argument {
    enum argument_kind {
        ARGUMENT_VALUE,
        ARGUMENT_ADDRESS, /* of the value's variable */
        ARGUMENT_LIST,
        ARGUMENT_TEXT,
        ARGUMENT_NEW_TEXT, /* a source that differs in each cycle */
        ARGUMENT_USUAL,    /* an empty callback, zeros, or a place for what the call gives back */
    } kind;
    struct value value;
    struct value *items;
    size_t count;
    const char *text;
};

struct call {
    const struct function *function;
    const struct argument *arguments; /* shared between copies of a call, so they never change */
    uint32_t result;
    int32_t status;  /* success, the error with which it must be refused, or STATUS_UNKNOWN for any */
    uint32_t thread; /* neighbours with the same number above 0 run in one short-lived thread */
    uint32_t failing_allocation; /* which of its allocations on the host fails, from 1; 0 for none */
};

enum {
    /* The objects that one cycle may hand on to the next. */
    MOST_CARRIES = 256
};

struct calls {
    struct call *items;
    size_t count;
};

enum phase {
    PHASE_SETUP,
    PHASE_CYCLE,
    PHASE_TEARDOWN,
    PHASE_COUNT
};

struct sequence {
    struct calls phases[PHASE_COUNT];
    uint64_t calls_not_kept; /* of a recording's setup, for want of room */
    uint32_t variable_count;
    bool is_recorded; /* from a program, which may go on with a context after it has cancelled a command */
    bool needs_cpu;   /* it has a wrong call that could fault a GPU if the driver ran it */
};

struct variable {
    enum opencl_type type;
    enum phase phase;
    const char *name;
    const struct call *maker; /* NULL for a fixed one, and for one that no call makes */
};

extern const struct variable fixed_variables[FIXED_VARIABLES];

/* Indexed by variable. */
struct variable *sequence_variables(struct arena *arena, const struct sequence *sequence);
/* With lists of calls of its own. */
struct sequence sequence_copy(struct arena *arena, const struct sequence *sequence);
/* Leaves out the setup and teardown that the cycle does not depend on. */
struct sequence sequence_without_unused(struct arena *arena, const struct sequence *sequence);
/* `replacements` is indexed by variable. */
void sequence_replace_variables(struct arena *arena, struct sequence *sequence, const uint32_t *replacements);
/* Without the assignments that carry objects on. */
size_t sequence_cycle_length(const struct sequence *sequence);
bool sequence_builds_in_cycle(const struct sequence *sequence);
/* Whether each cycle launches or exports code that no cache has seen, which takes ten times a build. */
bool sequence_generates_code_in_cycle(const struct sequence *sequence);
/* Of the values NEEDS_COMPILER and so on. */
unsigned sequence_needs(const struct sequence *sequence);
/* How far into the host memory its calls reach. */
uint64_t sequence_host_bytes(const struct sequence *sequence);

struct argument argument_of(uint32_t variable);
struct argument argument_number(uint64_t number);
struct argument argument_list(struct arena *arena, const struct value *items, size_t count);
bool argument_is_null(const struct argument *argument);
/* Its value, or the items of its list. */
size_t argument_values(const struct argument *argument, const struct value **values);

/* Takes as many arguments as the function has parameters. */
struct call call_of(struct arena *arena, const char *name, const struct argument *arguments);
/* Of a function whose arguments were not recorded. */
struct call call_without_arguments(struct arena *arena, const char *name);
/* A null argument if the function has no such parameter. */
const struct argument *call_argument(const struct call *call, enum opencl_type type);
const struct argument *call_argument_named(const struct call *call, const char *name);
void call_set_argument(struct arena *arena, struct call *call, int index, struct argument argument);
/* Sets a list and the count before it; an empty list is a null one. */
void call_set_list(struct arena *arena, struct call *call, enum opencl_type type, const struct value *items,
                   size_t count);
/* The variable of its first argument, or 0. */
uint32_t call_subject(const struct call *call);
bool call_is(const struct call *call, const char *name);
/* The variable that it puts an object in by a pointer, or 0. */
uint32_t call_output(const struct call *call);
bool call_uses(const struct call *call, uint32_t variable);
bool call_makes_out_of_order_queue(const struct call *call);
/* How far it reaches into the memory that one of its arguments points into. */
double call_bytes_reached(const struct call *call, int pointer);

#endif
