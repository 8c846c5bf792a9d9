/* Finds OpenCL drivers without loading any. Each is then used alone, so one cannot harm another's results. */
#ifndef CLLEAK_LAUNCH_DRIVERS_H
#define CLLEAK_LAUNCH_DRIVERS_H

#include "launch/workspace.h"

struct driver {
    const char *name;   /* unique, and fit for a file name */
    const char *origin; /* the .icd file or the library */
    const char *library;
    const char *vendors_folder;    /* shows the loader this driver and no other */
    const char *sanitizer_runtime; /* that must be preloaded for it; known once its devices are listed */
    const char *problem;           /* with an installed .icd file, in which case there is no library */
    bool is_unregistered; /* it was found because its maker's GPU is there, and no .icd file names it */
};

struct drivers {
    struct driver *items;
    size_t count;
};

/* Takes the files of --icd; without any, finds what the loader would, and the drivers of any GPU that it
 * would miss. */
bool drivers_find(const struct workspace *workspace, struct string_list files, struct drivers *drivers,
                  struct error *error);

#endif
