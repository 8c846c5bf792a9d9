/* Device memory for a watched process. */
#ifndef CLLEAK_WATCH_DEVICE_MEMORY_H
#define CLLEAK_WATCH_DEVICE_MEMORY_H

#include "launch/devices.h"
#include "watch/process_samples.h"

/* Starts zeroed. The devices are listed when the first process uses a GPU. */
struct watch_devices {
    bool is_listed;
    struct inventory inventory;
};

/* Proves a source for the process's device and opens it, or notes why there is none. */
void watch_open_device_memory(const struct workspace *workspace, struct watch_devices *devices,
                              struct process_samples *samples);

#endif
