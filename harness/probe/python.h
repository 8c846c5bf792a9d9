/* The line of a Python script that a thread is running, where it can be asked for safely. */
#ifndef CLLEAK_PROBE_PYTHON_H
#define CLLEAK_PROBE_PYTHON_H

#include <stdbool.h>
#include <stddef.h>

/* Comes first. Returns whether the process has CPython 3.9 or later. */
bool python_find(void);
/* Only between two of the interpreter's steps, as in an OpenCL call and never in malloc. False unless this
 * thread holds the interpreter's lock. */
bool python_place(char *place, size_t size);

#endif
