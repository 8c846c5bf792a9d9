/* Leaves clleak the stack of a crash, or of a hang when clleak sends WIRE_HANG_SIGNAL. */
#ifndef CLLEAK_WORKER_BACKTRACE_H
#define CLLEAK_WORKER_BACKTRACE_H

#include "wire/channel.h"

void backtrace_prepare(struct wire_backtrace *backtrace);

#endif
