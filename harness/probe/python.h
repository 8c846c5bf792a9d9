/* The frames of a Python script that a thread is running. */
#ifndef CLLEAK_PROBE_PYTHON_H
#define CLLEAK_PROBE_PYTHON_H

#include <stdbool.h>

/* Returns whether the process has CPython. If it knows the version, sites get the script's frames. */
bool python_find(void);

#endif
