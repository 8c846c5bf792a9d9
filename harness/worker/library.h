/* Identifies the libraries that are really in the process. */
#ifndef CLLEAK_WORKER_LIBRARY_H
#define CLLEAK_WORKER_LIBRARY_H

#include <stdbool.h>

#include "wire/channel.h"

/* `name` is what dlopen would take. Returns false, and loads nothing, if that library is not loaded. */
bool library_identify(const char *name, struct wire_library *library);

#endif
