/* A case, compiled as a shared library. */
#ifndef CLLEAK_WORKER_MODULE_H
#define CLLEAK_WORKER_MODULE_H

#include <clleak/case.h>

#include "wire/channel.h"

/* Ends the worker if the file is not a case for this version of the header. */
const struct clleak_case *module_load(const char *path);
void module_describe(const struct clleak_case *definition, struct wire_case *description);
void module_set_parameters(const struct clleak_case *definition, const uint64_t *values);

#endif
