/* Keeps the probe's fds out of the way of a program that counts on getting the low numbers. */
#ifndef CLLEAK_PROBE_FD_H
#define CLLEAK_PROBE_FD_H

#include <fcntl.h>
#include <unistd.h>

static inline int fd_move_aside(int fd)
{
    /* Below the usual limit of 1,024. */
    int moved = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 900);
    if (moved >= 0)
        close(fd);
    return moved >= 0 ? moved : fd;
}

#endif
