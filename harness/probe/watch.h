/* What the probe needs in a watched program: its link to clleak, and a Python script's frames. */
#ifndef CLLEAK_PROBE_WATCH_H
#define CLLEAK_PROBE_WATCH_H

#include <stdbool.h>

#include "wire/watch.h"

/* NULL if there is no memory to share, which watch_link_connect then tells clleak. */
struct wire_watch *watch_link_create(void);
bool watch_link_connect(const char *folder);
/* A program may close every fd, and get their numbers for files of its own. */
bool watch_link_is_ours(void);
/* Waits until clleak has taken the samples. False if clleak has gone. */
bool watch_link_pause(void);
/* In the child of a fork. Returns whether the fds were still the probe's. */
bool watch_link_close(struct wire_watch *watch);

enum mark {
    MARK_OTHERS,
    MARK_SEARCH,
    MARK_DEVICE,
    MARK_COUNT
};

/* Leaves one of the marks of wire/watch.h. A library may look for OpenCL before the probe has started. */
void watch_mark(enum mark mark);
void watch_marks_start(const char *folder);

/* Returns whether the process has CPython. If its version is a known one, sites get its frames from now on.
 */
bool python_find(void);

#endif
