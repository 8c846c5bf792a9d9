/* What the probe needs in a watched program: its link to clleak, and a Python script's line. */
#ifndef CLLEAK_PROBE_WATCH_H
#define CLLEAK_PROBE_WATCH_H

#include <stdbool.h>
#include <stddef.h>

#include "wire/watch.h"

/* NULL if there is no memory to share. */
struct wire_watch *watch_link_create(void);
bool watch_link_connect(const char *folder);
/* Waits until clleak has taken the samples. False if clleak has gone. */
bool watch_link_pause(void);
/* In the child of a fork. Returns whether the fds were still the probe's. */
bool watch_link_close(struct wire_watch *watch);

/* Comes first. Returns whether the process has CPython 3.9 or later. */
bool python_find(void);
/* Only between two of the interpreter's steps, as in an OpenCL call and never in malloc. False unless this
 * thread holds the interpreter's lock. */
bool python_place(char *place, size_t size);

#endif
