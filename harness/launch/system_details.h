/* What a bug report will need to know about the machine, saved while it is still as it was. */
#ifndef CLLEAK_LAUNCH_SYSTEM_DETAILS_H
#define CLLEAK_LAUNCH_SYSTEM_DETAILS_H

#include "launch/drivers.h"
#include "os/process.h"
#include "store/result.h"

/* A tool whose output is to be saved. All zero before its start and once it is finished. */
struct tool_run {
    struct arena arena;
    struct process process;
    const char *name, *path;
    double started, timeout;
    struct error problem;
};

struct named_texts system_describe(struct arena *arena);
/* Saves what the form of the device's vendor asks for, once. A tool that is missing is noted. */
bool system_save_details(const struct workspace *workspace, const struct device *device, const char *folder,
                         struct error *error);
/* Starts clinfo on one driver, or with NULL on all. */
bool system_start_clinfo(const struct workspace *workspace, const struct driver *driver, const char *path,
                         struct tool_run *clinfo, struct error *error);
/* Whether it has neither ended nor overrun its time. */
bool system_tool_runs(struct tool_run *tool);
/* Waits for the tool, if one was started, and writes what it says or why it says nothing. */
bool system_finish_tool(struct tool_run *tool, struct error *error);

#endif
