/* Describes the machine, and runs the tools that say more about it. */
#ifndef CLLEAK_OS_SYSTEM_H
#define CLLEAK_OS_SYSTEM_H

#include "os/process.h"

/* A tool whose output is to be saved. All zero before its start and once it is finished. */
struct tool_run {
    struct arena arena;
    struct process process;
    const char *name, *path;
    double started, timeout;
    struct error problem;
};

struct named_texts system_describe(struct arena *arena);
void tool_start(struct tool_run *tool, struct command command, double timeout, const char *path);
/* Whether it has neither ended nor overrun its time. */
bool tool_runs(struct tool_run *tool);
/* Waits for the tool, if one was started, and writes what it says or why it says nothing. */
bool tool_finish(struct tool_run *tool, struct error *error);

#endif
