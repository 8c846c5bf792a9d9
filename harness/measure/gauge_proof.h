/* Finds a source of a device's memory that is seen to follow buffers of known size. */
#ifndef CLLEAK_MEASURE_GAUGE_PROOF_H
#define CLLEAK_MEASURE_GAUGE_PROOF_H

#include "measure/devices.h"

/* Sets the device's `gauge`, or else why its memory is unavailable. Does nothing the second time. */
void gauge_prove(const struct rig *rig, struct listed_device *device);

#endif
