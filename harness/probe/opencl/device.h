/* What a device says of itself. */
#ifndef CLLEAK_PROBE_OPENCL_DEVICE_H
#define CLLEAK_PROBE_OPENCL_DEVICE_H

#include "probe/opencl/api.h"
#include "wire/channel.h"

/* Returns the status of the first question that every device must answer, if one fails. */
cl_int device_describe(cl_device_id device, struct wire_device *description);
/* Of cl_khr_command_buffer; 0 if the device does not say. */
cl_version device_command_buffer_version(cl_device_id device);

#endif
