/* Stacks of the probe's own, for its rare and heavy work. Its caller may be a coroutine with 4 KiB. */
#ifndef CLLEAK_PROBE_SIDE_STACK_H
#define CLLEAK_PROBE_SIDE_STACK_H

#include <stdbool.h>

/* Signals wait meanwhile, since a handler may be a garbage collector's that expects the thread's own stack.
 * So `work` must not wait for a lock, whose holder that collector may have stopped.
 */
void side_stack_run(void (*work)(void *argument), void *argument);
bool side_stack_contains(const void *address);
/* In the child of a fork. */
void side_stack_forget(void);

#endif
