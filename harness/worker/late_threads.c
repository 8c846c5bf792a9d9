#include "worker/late_threads.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>
#include <time.h>

#include "probe/system.h"

static int threads_folder = -1;
static int64_t settled_count = INT64_MAX;
/* Halved whenever threads stay, so that a pool or a leak of them costs little time in all. */
static int64_t patience_nanoseconds = 500000000;
static const int64_t least_patience_nanoseconds = 1000000;

void late_threads_start(void)
{
    threads_folder = fd_move_aside(open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

/* Off by a constant: a folder has one link for each folder in it. */
static int64_t count_threads(void)
{
    struct stat status;
    return fstat(threads_folder, &status) == 0 ? (int64_t)status.st_nlink : 0;
}

void late_threads_await(void)
{
    int64_t count = count_threads();
    if (count > settled_count) {
        for (int64_t end = clock_nanoseconds() + patience_nanoseconds;
             count > settled_count && clock_nanoseconds() < end; count = count_threads())
            nanosleep(&(struct timespec){.tv_nsec = 10000}, NULL);
    }
    if (count > settled_count && patience_nanoseconds > least_patience_nanoseconds)
        patience_nanoseconds /= 2;
    settled_count = count;
}
