#include "probe/opencl/api.h"

PROBE_THREAD_LOCAL const struct api *api_below;
