/* Gives a stand-alone loop clleak_fail_allocation, as a reproducer has it. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif
#include <clleak/case.h>

#include "../bundle/repro/failing.inc"
/* It needs the one above. */
#include "../bundle/repro/allocator.inc"
