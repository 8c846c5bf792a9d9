/* What a bug report will need to know about the machine, saved while it is still as it was. */
#ifndef CLLEAK_LAUNCH_SYSTEM_DETAILS_H
#define CLLEAK_LAUNCH_SYSTEM_DETAILS_H

#include "launch/drivers.h"
#include "os/system.h"
#include "store/result.h"

/* Saves what the form of the device's vendor asks for, once. A tool that is missing is noted. */
bool system_save_details(const struct workspace *workspace, const struct device *device, const char *folder,
                         struct error *error);
/* Starts clinfo on one driver, or with NULL on all. */
bool system_start_clinfo(const struct workspace *workspace, const struct driver *driver, const char *path,
                         struct tool_run *clinfo, struct error *error);
#endif
