/* Waits for the threads that a driver lets end some time after their queue or context.
 *
 * Left to overlap with the next cycle's, they make glibc add a stack or an arena whenever more of them than
 * ever happen to be alive, which can be at any cycle. */
#ifndef CLLEAK_WORKER_LATE_THREADS_H
#define CLLEAK_WORKER_LATE_THREADS_H

/* Comes before the first cycle. */
void late_threads_start(void);
/* Comes after each cycle. Returns once there are no more threads than after earlier ones, or they seem to
 * stay. */
void late_threads_await(void);

#endif
