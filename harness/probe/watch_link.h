/* A watched process's end of its connection to clleak. */
#ifndef CLLEAK_PROBE_WATCH_LINK_H
#define CLLEAK_PROBE_WATCH_LINK_H

#include <stdbool.h>

#include "wire/watch.h"

/* NULL if there is no memory to share, which watch_link_connect then tells clleak. */
struct wire_watch *watch_link_create(void);
bool watch_link_connect(const char *folder);
/* A program may close every fd, and get their numbers for files of its own. */
bool watch_link_is_ours(void);
/* Waits until clleak has taken the samples. False if clleak has gone. */
bool watch_link_pause(enum watch_token reason);
/* In the child of a fork. Returns whether the fds were still the probe's. */
bool watch_link_close(struct wire_watch *watch);

#endif
