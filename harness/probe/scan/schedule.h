/* When to sweep the heap for kinds of block that pile up, and when to scan for pointers. */
#ifndef CLLEAK_PROBE_SCAN_SCHEDULE_H
#define CLLEAK_PROBE_SCAN_SCHEDULE_H

#include "probe/sites.h"

/* Does what is due. For a moment at which the program is still at work: once it has begun to clean up, it
 * drops pointers that it had kept until then. */
void schedule_look_at_heap(void);
/* The same with a sweep in any case, for a program whose OpenCL calls give no occasion. */
void schedule_sweep_now(void);
/* Scans if that would tell something new, whatever it costs. */
void schedule_scan_now(void);
/* Scans for what has been left by tests that have ended, or by the whole program. Returns whether it could.
 */
bool schedule_scan_what_is_left(enum scan_scope scope);
/* In the child of a fork. */
void schedule_forget(void);

#endif
