/* The wrappers for functions that a program looks up by name, and whose calls pass by the loader and its
 * layers. */
#ifndef CLLEAK_PROBE_OPENCL_EXTENSIONS_H
#define CLLEAK_PROBE_OPENCL_EXTENSIONS_H

#include "probe/opencl/api.h"

/* Gives a wrapper for `function` if it is one that the ledger follows, and otherwise `function`. */
void *extensions_wrap(cl_platform_id platform, const char *name, void *function);

#endif
