#ifndef CLLEAK_PROBE_ENTRIES_H
#define CLLEAK_PROBE_ENTRIES_H

#include <stdbool.h>

/* Whether the loader has taken the probe as a layer. Older ones ignore OPENCL_LAYERS without a word. */
bool entries_use_layer(void);

#endif
