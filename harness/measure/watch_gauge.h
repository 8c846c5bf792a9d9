/* Device memory for a watched process. */
#ifndef CLLEAK_MEASURE_WATCH_GAUGE_H
#define CLLEAK_MEASURE_WATCH_GAUGE_H

#include "measure/devices.h"
#include "measure/subject.h"

/* Starts zeroed. The devices are listed when the first process uses a GPU. */
struct watch_gauges {
    bool is_listed;
    struct inventory inventory;
};

/* Proves a source for the subject's device and opens it, or notes why there is none. */
void watch_gauge_open(const struct rig *rig, struct watch_gauges *gauges, struct subject *subject);

#endif
