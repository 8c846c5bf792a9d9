/* What a bug report will need to know about the machine, saved while it is still as it was. */
#ifndef CLLEAK_MEASURE_SYSTEM_H
#define CLLEAK_MEASURE_SYSTEM_H

#include "measure/drivers.h"
#include "store/result.h"

struct named_texts system_describe(struct arena *arena);
/* Saves what the form of the device's vendor asks for, once. A tool that is missing is noted. */
bool system_save_details(const struct rig *rig, const struct device *device, const char *folder,
                         struct error *error);
/* Writes what clinfo says of one driver, or with NULL of all, or why it says nothing. */
bool system_save_clinfo(const struct rig *rig, const struct driver *driver, const char *path,
                        struct error *error);

#endif
