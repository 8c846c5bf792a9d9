/* A copy of the first thread's stack from when the program was last at work. A scan at exit needs it, since
 * main has returned by then and its variables are gone. */
#ifndef CLLEAK_PROBE_SCAN_LAST_STACK_H
#define CLLEAK_PROBE_SCAN_LAST_STACK_H

#include <stdint.h>

/* Does nothing in any other thread. */
void last_stack_save(void);
/* Clears the stack just below the caller's frame, where frames yet to come would bring dead variables back
 * into sight. */
void last_stack_wipe_below(void);
/* The same for a thread that ends, whose stack the C library keeps for the next one. */
void last_stack_wipe_thread(void);
void last_stack_forget(void);
void last_stack_walk(void (*action)(void *context, uintptr_t word), void *context);

#endif
