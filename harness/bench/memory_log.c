/* Preloaded to find the truth without clleak: logs malloc's own count of live bytes, and RSS, to a file. */
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *log_memory(void *folder)
{
    /* Java's helper for starting programs renumbers its fds at once, and would get these rows in a pipe. */
    usleep(200000);
    char text[4096];
    snprintf(text, sizeof text, "%s/%ld", (const char *)folder, (long)getpid());
    int log = open(text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    int statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    ssize_t length;
    while ((length = pread(statm, text, sizeof text - 1, 0)) > 0) {
        text[length] = '\0';
        struct mallinfo2 heap = mallinfo2();
        dprintf(log, "%zu %ld\n", heap.uordblks + heap.hblkhd,
                strtol(text + strcspn(text, " "), NULL, 10) * sysconf(_SC_PAGESIZE));
        usleep(20000);
    }
    return NULL;
}

__attribute__((constructor)) static void start(void)
{
    pthread_t thread;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_create(&thread, NULL, log_memory, getenv("MEMORY_LOG_FOLDER"));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
