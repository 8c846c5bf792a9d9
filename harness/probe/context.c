#include "probe/context.h"

PROBE_THREAD_LOCAL const char *current_call;
PROBE_THREAD_LOCAL uint32_t current_driver;
PROBE_THREAD_LOCAL bool inside_probe, is_driver_thread;
_Atomic uint64_t program_work, program_activity;
_Atomic uint32_t current_test;
PROBE_THREAD_LOCAL bool is_test_thread;
