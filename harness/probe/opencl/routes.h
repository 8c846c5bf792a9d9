/* The ways by which calls reach the probe: its exported functions, which the dynamic linker finds before the
 * loader's; pointers that a program has looked up; and a loader's layer. A route leads to one library. */
#ifndef CLLEAK_PROBE_OPENCL_ROUTES_H
#define CLLEAK_PROBE_OPENCL_ROUTES_H

#include <stdbool.h>

#include "probe/opencl/api.h"

/* The functions that the exported ones lead to. */
const struct api *routes_linked(void);
/* Whether the process has a library that they could lead to, without loading one. */
bool routes_have_library(void);
/* Whether a loader has taken the probe as a layer. NVIDIA's and older ones ignore OPENCL_LAYERS without a
 * word. */
bool routes_have_layer(void);
/* An address in the loader that this thread's call goes through; NULL if it is no library of its own. */
const void *routes_current_loader(void);

/* Once a call to a library has been seen to reach the probe again, all of that library's are left to the
 * route that they arrive by. It is nearer to the driver, and so also knows of the calls that the library adds
 * or drops. */
void routes_note_forwarding(const struct api *from, const struct api *to, enum function_index call);
bool routes_is_forwarded(const struct api *below, enum function_index call);
/* A loader looks these up in a driver, before it calls all others through the driver's objects. */
bool routes_may_open_driver(enum function_index call);

/* CALL_COUNT unless it is a function of `struct api`. */
enum function_index routes_call_named(const char *name);
/* What the program gets in place of `function`. `handle` is what it gave to dlsym, or NULL if it asked
 * OpenCL. */
void *routes_wrap(enum function_index call, void *function, void *handle);
/* In the child of a fork. */
void routes_forget_lock(void);

/* Fills in the first `entry_count` entries of `own`. */
void clleak_attach_layer(size_t entry_count, const cl_icd_dispatch *below, cl_icd_dispatch *own);

#endif
