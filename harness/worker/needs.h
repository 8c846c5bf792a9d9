/* What a case needs of a device. */
#ifndef CLLEAK_WORKER_NEEDS_H
#define CLLEAK_WORKER_NEEDS_H

#include <clleak/case.h>

/* Writes a list such as "OpenCL 1.2,images". */
void needs_describe(const struct clleak_case *definition, char *text, size_t size);
/* The first need that the device does not meet, or NULL. */
const char *needs_unmet(const struct clleak_case *definition, cl_device_id device);
/* Of enum clleak_need. */
unsigned needs_met(cl_device_id device);
/* Empty if the device does not know the question. It holds until the next call. */
const char *needs_device_text(cl_device_id device, cl_device_info name);

#endif
