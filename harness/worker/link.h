/* The worker's end of the channel to clleak. */
#ifndef CLLEAK_WORKER_LINK_H
#define CLLEAK_WORKER_LINK_H

#include "wire/channel.h"

/* Ends the process if it was not started by a clleak of the same build. */
struct wire_channel *link_open(void);
/* Tells clleak that the worker stands still, and waits until it may go on. */
void link_pause(void);
/* Records why the worker ends, and ends it. Any thread may call this; the first one is heard. */
_Noreturn void link_end(enum wire_ending ending, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define COPY_TEXT(field, text) snprintf(field, sizeof(field), "%s", (text) ? (text) : "")

#endif
