/* What is known of OpenCL's objects and commands at one point of a sequence. */
#ifndef CLLEAK_SEQUENCE_OBJECT_MODEL_H
#define CLLEAK_SEQUENCE_OBJECT_MODEL_H

#include "sequence/sequence.h"

enum {
    MOST_KERNEL_ARGUMENTS = 64
};

struct object {
    enum opencl_type type;
    uint32_t variable;
    struct call maker; /* without a function for a fixed one */
    struct object *context;
    int references;
    int lasting_references; /* those that the current phase must leave alone */
    int users;              /* maps and shared blocks that need it for their own release */
    struct object *uses[2];

    bool is_ready;      /* a program is built, a command buffer finalized, a user event set or a semaphore
                           signalled */
    bool is_awaited;    /* a user event, by a command */
    bool has_failed;    /* a user event */
    bool is_lost;       /* a context, in which a command was cancelled */
    struct object *map; /* of a shared block */
    size_t argument_count;
    struct object **arguments; /* of a kernel; the kernel itself stands for a plain value */
};

/* One that nobody has waited for. */
struct pending_command {
    struct object *queue, *event;
    struct object *gate; /* the user event that it waits for, or NULL */
};

struct object_model {
    struct arena *arena;
    bool is_recorded;
    enum phase phase;
    struct object **variables;
    struct {
        struct object **items;
        size_t count;
    } objects;
    struct {
        struct pending_command *items;
        size_t count;
    } pending;
    int closed_gates; /* user events that commands are waiting for */
    bool has_cancelled;
};

bool object_is_user_event(const struct object *object);

struct object_model model_start(struct arena *arena, const struct sequence *sequence);
/* NULL unless the sequence holds a reference to it. */
struct object *model_object(const struct object_model *model, uint32_t variable);
/* The one whose reference the call gives up, or NULL. */
struct object *model_released(const struct object_model *model, const struct call *call);
/* The rule that the call would break, or NULL. */
const char *model_objection(const struct object_model *model, const struct call *call);
void model_apply(struct object_model *model, const struct call *call);

#endif
