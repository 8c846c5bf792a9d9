/* Finds a source of a device's memory that is seen to follow buffers of known size. */
#ifndef CLLEAK_GPU_CALIBRATION_H
#define CLLEAK_GPU_CALIBRATION_H

#include "launch/devices.h"

/* Sets the device's `reader`, or else why its memory is unavailable. Does nothing the second time. */
void device_calibrate(const struct workspace *workspace, struct listed_device *device);

#endif
