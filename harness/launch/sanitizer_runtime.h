/* A driver that was built with AddressSanitizer loads only after that sanitizer's runtime. */
#ifndef CLLEAK_LAUNCH_SANITIZER_RUNTIME_H
#define CLLEAK_LAUNCH_SANITIZER_RUNTIME_H

#include "launch/workspace.h"

/* The library to preload for such a driver; NULL if there is none. */
const char *sanitizer_runtime_for(const struct workspace *workspace, const char *driver_library);

#endif
