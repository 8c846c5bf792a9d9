#include "card.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LONGEST = 1024
};

void card_enter(void)
{
    const char *path = getenv("CLLEAK_FAULTY_LOCK");
    if (path && flock(open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666), LOCK_EX | LOCK_NB) != 0) {
        fputs("two workers are on one card\n", stderr);
        const char *gate = getenv("CLLEAK_FAULTY_GATE");
        if (gate)
            creat(gate, 0666);
        _exit(2);
    }
    card_use(0);
}

static size_t fill_in(char filled[LONGEST], const char *text, const char *word, long number, int width)
{
    const char *at = strstr(text, word);
    return (size_t)(at ? snprintf(filled, LONGEST, "%.*s%*ld%s", (int)(at - text), text, width, number,
                                  at + strlen(word))
                       : snprintf(filled, LONGEST, "%s", text));
}

static int create_file(const char *pattern)
{
    char path[LONGEST];
    fill_in(path, pattern, "{pid}", getpid(), 0);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    return open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
}

void card_use(long bytes)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static long used = 1 << 24;
    static int fd = -1;
    const char *file = getenv("CLLEAK_FAULTY_CARD_FILE");
    const char *text = getenv("CLLEAK_FAULTY_CARD_TEXT");
    const char *step_text = getenv("CLLEAK_FAULTY_CARD_STEP");
    if (!file)
        return;
    long step = step_text ? strtol(step_text, NULL, 10) : 1;
    pthread_mutex_lock(&lock);
    used += bytes;
    fd = fd < 0 ? create_file(file) : fd;
    char figure[LONGEST];
    size_t length =
        fill_in(figure, text ? text : "{bytes}\n", "{bytes}", (used + step - 1) / step * step, 12);
    if (pwrite(fd, figure, length, 0) < 0)
        abort();
    pthread_mutex_unlock(&lock);
}
