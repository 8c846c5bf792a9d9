/* The OpenCL references and maps that the program holds. Thread-safe; it forgets what is released. */
#ifndef CLLEAK_PROBE_OPENCL_LEDGER_H
#define CLLEAK_PROBE_OPENCL_LEDGER_H

#include <stdbool.h>
#include <stddef.h>

#include "probe/opencl/api.h"
#include "wire/records.h"

struct ledger_release {
    enum object_type type;
    const void *handle;
    bool was_held;
};

struct enqueued {
    cl_command_queue queue;
    bool blocks;
    cl_uint wait_count;
    const cl_event *wait_list;
    const cl_event *event;
};

/* A NULL handle is a call that failed, and is ignored. `size` is 0 if the call has none. */
void ledger_created(enum object_type type, const void *handle, size_t size);
/* A release is booked before the call, after which the driver may give the address to another thread. */
struct ledger_release ledger_before_release(enum object_type type, const void *handle);

/* Each takes the status of the call, and returns it. */
cl_int ledger_after_release(struct ledger_release release, cl_int status);
cl_int ledger_after_retain(enum object_type type, const void *handle, cl_int status);
cl_int ledger_after_command(struct enqueued command, cl_int status);

/* The same pair for SVM blocks, which may be NULL. The first returns whether any was held. */
bool ledger_before_freeing(cl_uint count, void **blocks);
void ledger_after_freeing(cl_uint count, void **blocks, bool any_held, cl_int status);

/* Comes after ledger_created. */
void ledger_note_queue(cl_command_queue queue, bool out_of_order);
void ledger_note_command_buffer(const void *buffer, cl_command_queue queue);
/* The queue that it was made for. */
cl_command_queue ledger_queue_of_command_buffer(const void *buffer);
void ledger_queue_finished(cl_command_queue queue);
/* `proven` is false when the program has only asked to be told of the end. */
void ledger_event_ended(cl_event event, bool proven);
/* Around the call that sets a user event to an error. It counts from the start, since it may never return. */
void ledger_before_cancelling(void);
cl_int ledger_after_cancelling(cl_event user_event, cl_int status);
void ledger_note_unfollowed(const char *function);
void ledger_user_event_set(void);

struct wire_holdings ledger_read(void);

/* For a fork, and for the functions that follow. The others lock by themselves. */
void ledger_lock(void);
bool ledger_try_lock(void);
void ledger_unlock(void);
/* Of events, that have not run. */
void ledger_count_callbacks(int change);
bool ledger_holds_a_context(void);
/* Keeps the counts where another process can read them, or with NULL no longer. */
void ledger_count_in(struct wire_holdings *shared);

struct ledger_object {
    uintptr_t handle;
    int64_t bytes;
    enum object_type type;
    uint16_t site, visit;
    bool is_lost;
};

/* Those that have a site. */
void ledger_walk(void (*action)(void *context, struct ledger_object object), void *context);
void ledger_set_lost(enum object_type type, uintptr_t handle, bool is_lost);

/* In the child of a fork, whose sites will not be its parent's. */
void ledger_forget_sites(void);

#endif
