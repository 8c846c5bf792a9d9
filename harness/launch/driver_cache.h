/* What is kept between runs for one build of a driver: its compiled kernels, and what clinfo says of it. */
#ifndef CLLEAK_LAUNCH_DRIVER_CACHE_H
#define CLLEAK_LAUNCH_DRIVER_CACHE_H

#include "launch/workspace.h"
#include "store/result.h"

/* Creates the folder. NULL if there can be none, and the run then keeps its kernels to itself. */
const char *driver_cache_open(const struct workspace *workspace, const struct device *device);

/* Each is about a copy of `path` that holds for the workspace's environment. Neither can fail. */
bool driver_cache_restore_clinfo(const struct workspace *workspace, const struct device *device,
                                 const char *path);
void driver_cache_keep_clinfo(const struct workspace *workspace, const struct device *device,
                              const char *path);

#endif
