/* The probe's stand-ins for the OpenCL functions, and how calls reach them. */
#ifndef CLLEAK_PROBE_OPENCL_ENTRIES_H
#define CLLEAK_PROBE_OPENCL_ENTRIES_H

#include <stdbool.h>

#include "probe/opencl/api.h"
#include "wire/records.h"

/* Whether the loader has taken the probe as a layer. Older ones ignore OPENCL_LAYERS without a word. */
bool entries_use_layer(void);
/* Makes `api_below` usable, and returns an address within the loader. */
const void *entries_find_loader(void);

/* These go around each call, and note it for the stacks that are taken inside it. */
const char *entries_enter(enum call call);
void entries_leave(const char *outer_call);

/* Set before the first call, by a probe that watches a program. */
extern struct observer {
    void (*before_call)(enum call call);
    void (*created)(enum object_type type, const void *handle);
} entries_observer;

bool queue_is_out_of_order(const cl_queue_properties *list);
/* Gives a wrapper for `function` if it is one that the ledger follows, and otherwise `function`. */
void *extensions_wrap(const char *name, void *function);

/* Fills in the first `entry_count` entries of `own`, and from then on takes calls through them alone. */
void clleak_attach_layer(size_t entry_count, const cl_icd_dispatch *below, cl_icd_dispatch *own);

#endif
