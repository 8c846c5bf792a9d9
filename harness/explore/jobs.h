/* Adds to a run what explore finds: each suspect as a case, and one result for all that was flat. */
#ifndef CLLEAK_EXPLORE_JOBS_H
#define CLLEAK_EXPLORE_JOBS_H

#include "run/runner.h"

/* Fails, with the nearest name, if a pattern selects nothing of the matrix. */
bool explore_check_patterns(struct arena *arena, struct string_list patterns, struct error *error);
job_finder explore_add_jobs;

/* Compiles a written case. `name` has the form of a case's name. */
bool generated_case_compile(const struct workspace *workspace, const char *name, const char *source,
                            struct test_case *test_case, struct error *error);

#endif
