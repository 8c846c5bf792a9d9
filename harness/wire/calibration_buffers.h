/* The buffers by which a source of device memory is proven: a worker adds one in each cycle. */
#ifndef CLLEAK_WIRE_CALIBRATION_BUFFERS_H
#define CLLEAK_WIRE_CALIBRATION_BUFFERS_H

#include <stdint.h>

enum {
    CALIBRATION_SMALL_BUFFERS = 64,
    CALIBRATION_BUFFERS = CALIBRATION_SMALL_BUFFERS + 128,
    CALIBRATION_LARGEST = 512 * 1024
};

/* Small ones show how fine the figure is, and the rest outweigh a driver's pool. */
static inline int64_t calibration_size(uint64_t cycle)
{
    return cycle <= CALIBRATION_SMALL_BUFFERS ? 4096 : CALIBRATION_LARGEST;
}

#endif
