/* A user's own case: a C file to compile, or a module that is compiled already. */
#ifndef CLLEAK_LAUNCH_OWN_CASE_H
#define CLLEAK_LAUNCH_OWN_CASE_H

#include "launch/catalogue.h"

bool own_case_is_file(const char *argument);
/* Runs CC with the flags, then CFLAGS and LDLIBS. `file` is for messages. */
bool own_case_run_compiler(struct arena *arena, const char *file, struct string_list flags,
                           struct error *error);
/* If the file does not compile, the compiler's message is the error's `details`. */
bool own_case_add(const struct workspace *workspace, const char *file, struct test_cases *cases,
                  struct error *error);

#endif
