/* A preloaded stand-in for kernels whose RSS moves in steps of CLLEAK_FAULTY_RSS_STEP bytes. With
 * CLLEAK_FAULTY_NO_ROLLUP there is no exact source either, as under gVisor. */
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_file(int fd, const char *name)
{
    char link[64];
    char target[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return readlink(link, target, sizeof target - 1) > 0 && strstr(target, name);
}

ssize_t pread(int fd, void *text, size_t size, off_t offset)
{
    if (getenv("CLLEAK_FAULTY_NO_ROLLUP") && is_file(fd, "/smaps_rollup"))
        return 0;
    ssize_t length = syscall(SYS_pread64, fd, text, size, offset);
    const char *step = getenv("CLLEAK_FAULTY_RSS_STEP");
    if (length <= 0 || !step || !is_file(fd, "/statm"))
        return length;
    char *rest;
    long mapped = strtol(text, &rest, 10);
    long resident = strtol(rest, NULL, 10);
    long pages_in_a_step = strtol(step, NULL, 10) / sysconf(_SC_PAGESIZE);
    return snprintf(text, size, "%ld %ld 0 0 0 0 0\n", mapped, resident / pages_in_a_step * pages_in_a_step);
}
