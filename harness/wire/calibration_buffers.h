/* The buffers by which a source of device memory is proven: a worker adds one in each cycle. */
#ifndef CLLEAK_WIRE_CALIBRATION_BUFFERS_H
#define CLLEAK_WIRE_CALIBRATION_BUFFERS_H

#include <stdint.h>

enum {
    BALLAST_SMALL_BUFFERS = 64,
    BALLAST_BUFFERS = BALLAST_SMALL_BUFFERS + 128,
    BALLAST_LARGEST = 512 * 1024
};

/* Small ones show how fine the figure is, and the rest outweigh a driver's pool. */
static inline int64_t ballast_size(uint64_t cycle)
{
    return cycle <= BALLAST_SMALL_BUFFERS ? 4096 : BALLAST_LARGEST;
}

#endif
