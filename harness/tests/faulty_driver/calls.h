/* Faults for one function and one outcome of it, as CLLEAK_FAULTY_CALLS asks. docs/development.md has the
 * form. */
#ifndef CLLEAK_TESTS_FAULTY_DRIVER_CALLS_H
#define CLLEAK_TESTS_FAULTY_DRIVER_CALLS_H

#include <CL/cl_icd.h>

/* The table must be writable. */
void calls_plant_faults(cl_icd_dispatch *table, const char *list);

#endif
