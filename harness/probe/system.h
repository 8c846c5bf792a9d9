/* What the probe needs of the dynamic linker, the clock and fds. */
#ifndef CLLEAK_PROBE_SYSTEM_H
#define CLLEAK_PROBE_SYSTEM_H

#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PROBE_EXPORT __attribute__((visibility("default")))
/* The default model allocates on first use, which malloc itself cannot afford. */
#define PROBE_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

static inline const char *symbol_library_name(const void *address)
{
    Dl_info place;
    if (!dladdr(address, &place) || !place.dli_fname)
        return "an unknown library";
    const char *slash = strrchr(place.dli_fname, '/');
    return slash ? slash + 1 : place.dli_fname;
}

static inline int64_t clock_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 29;
}

/* Out of the way of a program that counts on getting the low numbers. */
static inline int fd_move_aside(int fd)
{
    /* Below the usual limit of 1,024. */
    int moved = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 900);
    if (moved >= 0)
        close(fd);
    return moved >= 0 ? moved : fd;
}

#endif
