/* Names a process that is one test: as CTest does, if that has started it, and otherwise by its command. */
#ifndef CLLEAK_WATCH_PROCESS_NAMES_H
#define CLLEAK_WATCH_PROCESS_NAMES_H

#include <sys/types.h>

#include "launch/workspace.h"

/* Starts zeroed. */
struct ctest_list {
    struct string_list folders; /* whose tests have been asked for */
    struct {
        struct ctest_entry {
            const char *name, *folder;
            struct string_list command, environment;
            pid_t started_as;
        } * items;
        size_t count;
    } tests;
};

/* Takes a process that is alive. */
const char *process_test_name(const struct workspace *workspace, struct ctest_list *list, pid_t pid);

#endif
