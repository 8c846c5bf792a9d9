#include "worker/link.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct wire_channel *channel;

struct wire_channel *link_open(void)
{
    struct stat memory;
    channel = MAP_FAILED;
    /* Populated now, or the ring would show as growth while it fills. */
    if (fstat(WIRE_MEMORY_FD, &memory) == 0 && memory.st_size == sizeof *channel)
        channel =
            mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, WIRE_MEMORY_FD, 0);
    if (channel == MAP_FAILED || channel->version != WIRE_VERSION) {
        fputs("clleak-worker must be started by the clleak that it was built with\n", stderr);
        _exit(2);
    }
    for (size_t i = 0; i < WIRE_RING_SIZE; i++)
        channel->ring[i] = (struct wire_sample){0};
    close(WIRE_MEMORY_FD);
    fcntl(WIRE_SOCKET_FD, F_SETFD, FD_CLOEXEC);
    return channel;
}

void link_pause(void)
{
    char token = 0;
    ssize_t length;
    do
        length = write(WIRE_SOCKET_FD, &token, 1);
    while (length < 0 && errno == EINTR);
    do
        length = read(WIRE_SOCKET_FD, &token, 1);
    while (length < 0 && errno == EINTR);
    if (length != 1)
        link_end(ENDING_FAILED, "the worker lost its socket to clleak");
}

void link_end(enum wire_ending ending, const char *format, ...)
{
    static atomic_flag already_ending = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&already_ending))
        pause();

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(channel->message, sizeof channel->message, format, arguments);
    va_end(arguments);
    channel->ending = ending;
    /* A driver's exit handlers may crash or hang, and are no part of any case. */
    _exit(0);
}
