/* What clleak must know of every process, also of one that it does not watch. */
#ifndef CLLEAK_PROBE_WATCH_MARKS_H
#define CLLEAK_PROBE_WATCH_MARKS_H

enum mark {
    MARK_OTHERS,
    MARK_SEARCH,
    MARK_DEVICE,
    MARK_LEAK_CHECK,
    MARK_COUNT
};

/* Leaves one of the marks of wire/watch.h. A library may look for OpenCL before the probe has started. */
void watch_mark(enum mark mark);
void watch_marks_start(const char *folder);

#endif
