/* Watches a program and its children, or one running process, until they end. */
#ifndef CLLEAK_WATCH_SUPERVISOR_H
#define CLLEAK_WATCH_SUPERVISOR_H

#include "watch/process_monitor.h"

struct watch_listener {
    /* Once for each process, as soon as its growth is proven. */
    void (*warn)(void *context, const struct result *result);
    void *context;
};

/* Fails with the nearest name unless the probe stands in front of that function. */
bool watch_check_function(struct arena *arena, const char *name, struct error *error);
/* Adds the results to `run`, and saves it in `folder` as they come. */
bool watch_run(const struct workspace *workspace, const struct watch_settings *settings, const char *folder,
               struct watch_listener listener, struct run *run, struct error *error);

#endif
