/* A user's own case: a C file to compile, or a module that is compiled already. */
#ifndef CLLEAK_MEASURE_OWN_CASE_H
#define CLLEAK_MEASURE_OWN_CASE_H

#include "measure/catalogue.h"

bool own_case_is_file(const char *argument);
/* If the file does not compile, the compiler's message is the error's `details`. */
bool own_case_add(const struct rig *rig, const char *file, struct test_cases *cases, struct error *error);

#endif
