/* Records OpenCL calls with their arguments, in memory of a fixed size. */
#ifndef CLLEAK_PROBE_OPENCL_RECORDER_H
#define CLLEAK_PROBE_OPENCL_RECORDER_H

#include <alloca.h>

#include "probe/opencl/api.h"
#include "wire/calls.h"

extern atomic_bool recorder_is_on;

/* Without `kept` calls, the recording ends when its window is full. `unfinished`, unless NULL, gets each call
 * as it begins. */
void recorder_start(struct call_log_parts parts, struct wire_call *unfinished);
/* In the child of a fork. */
void recorder_forget(void);
/* The version of cl_khr_command_buffer decides the parameters of some functions. A process with one device
 * can give it once for all calls. */
void recorder_note_command_buffers(uint32_t version);
/* The version of that function which was given so, or NULL. */
const struct function *recorder_description(const struct function *latest);

/* Room for a call's record until recorder_end. Only a call within another takes it from the stack. */
#define RECORDER_ROOM()                                                                                      \
    (recorder_own_room() ? recorder_own_room() : (struct wire_call *)alloca(sizeof(struct wire_call)))
/* The thread's own record; NULL while that is in use. */
struct wire_call *recorder_own_room(void);

/* These go around a call. */
void recorder_begin(struct wire_call *record, const struct function *function,
                    const struct function *description, const uintptr_t *arguments);
void recorder_end(struct wire_call *record, const uintptr_t *arguments, uintptr_t result);

#endif
