/* Identifies the libraries that are really in the process. */
#ifndef CLLEAK_WORKER_LIBRARY_H
#define CLLEAK_WORKER_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>

#include "wire/trace.h"

/* `name` is what dlopen would take. Returns false, and loads nothing, if that library is not loaded. */
bool library_identify(const char *name, struct wire_library *library);
size_t library_count(void);
/* In the order of loading, the program first. Returns how many it wrote. */
size_t library_list(struct wire_module *modules, size_t room);

#endif
