/* What the marks of tests need of the probe in a watched program. */
#ifndef CLLEAK_PROBE_WATCH_H
#define CLLEAK_PROBE_WATCH_H

#include "wire/watch.h"

/* If set, this comes before each OpenCL call of a process that is being watched. */
extern void (*watch_before_call)(enum function_index call);

/* Has the process watched, if it is not yet. NULL if clleak does not listen. */
struct wire_watch *watch_join(void);
/* Waits for clleak's answer, which is 0 if it has gone. */
uint32_t watch_send_mark(enum test_mark mark, const char *name, uint32_t value, uint32_t site);

#endif
