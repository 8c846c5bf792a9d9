/* Where the layer's library hands the loader's table to the probe. */
#ifndef CLLEAK_PROBE_OPENCL_LAYER_ENTRY_H
#define CLLEAK_PROBE_OPENCL_LAYER_ENTRY_H

#include "probe/opencl/api.h"

/* Fills in the first `entry_count` entries of `own`, and from then on takes calls through them alone. */
void clleak_attach_layer(size_t entry_count, const cl_icd_dispatch *below, cl_icd_dispatch *own);

#endif
