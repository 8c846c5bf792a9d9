/* Which card a device is. */
#ifndef CLLEAK_WORKER_CARD_H
#define CLLEAK_WORKER_CARD_H

#include <clleak/case.h>

#include "wire/channel.h"

/* Sets what the device tells of its PCI address, its UUID and the size of its memory. */
void card_identify(cl_device_id device, struct wire_device *description);

#endif
