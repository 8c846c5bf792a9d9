/* Loads the one driver that the worker was given, through the ICD loader. */
#ifndef CLLEAK_WORKER_DRIVER_H
#define CLLEAK_WORKER_DRIVER_H

#include <clleak/case.h>

#include "wire/channel.h"

struct found_device {
    cl_platform_id platform;
    cl_device_id device;
};

/* Fills in the listing and one handle for each of its devices. Ends the worker if the driver is unusable. */
void driver_open(const char *library, struct wire_listing *listing, struct found_device *found);
/* Gives the device a context and a queue. */
struct clleak_env driver_open_device(struct found_device found);
/* Releases that context and queue, unless they have gone already. */
void driver_close_device(struct clleak_env *env);

#endif
