#ifndef CLLEAK_PROBE_ENTRIES_H
#define CLLEAK_PROBE_ENTRIES_H

#include <stdbool.h>

#include "wire/records.h"

/* Whether the loader has taken the probe as a layer. Older ones ignore OPENCL_LAYERS without a word. */
bool entries_use_layer(void);
/* Starts a new list of calls, or with NULL stops. */
void entries_list_calls(struct wire_calls *calls);
void entries_note_call(const char *name);

#endif
