#include "probe/watch_marks.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "wire/watch.h"

static char paths[MARK_COUNT][PATH_MAX];
static atomic_bool is_set[MARK_COUNT];

void watch_mark(enum mark mark)
{
    int callers_errno = errno;
    if (!is_set[mark] && *paths[mark])
        mkdir(paths[mark], 0700);
    is_set[mark] = true;
    errno = callers_errno;
}

void watch_marks_start(const char *folder)
{
    static const char *const names[MARK_COUNT] = {[MARK_OTHERS] = WATCH_OTHERS_MARK,
                                                  [MARK_SEARCH] = WATCH_SEARCH_MARK,
                                                  [MARK_DEVICE] = WATCH_DEVICE_MARK,
                                                  [MARK_LEAK_CHECK] = WATCH_LEAK_CHECK_MARK};
    for (enum mark mark = 0; mark < MARK_COUNT; mark++) {
        snprintf(paths[mark], sizeof paths[mark], "%s/%s", folder, names[mark]);
        if (is_set[mark])
            mkdir(paths[mark], 0700);
    }
}
