/* Runs one job, in this process or beside others in a copy of it. */
#ifndef CLLEAK_RUN_JOB_PROCESS_H
#define CLLEAK_RUN_JOB_PROCESS_H

#include "run/plan.h"

/* `folder` is the job's own. A job that took the machine down before is recorded and not run. */
bool job_measure(const struct workspace *workspace, const struct job *job, struct case_settings settings,
                 const char *folder, struct result *result, struct error *error);

/* The same in a child, which takes over `result` as far as it is filled in. */
bool job_process_start(const struct workspace *workspace, const struct job *job,
                       struct case_settings settings, const char *folder, struct result *result, pid_t *pid,
                       struct error *error);
/* Passes on an interrupt. */
bool job_process_has_ended(pid_t pid);
bool job_process_collect(const struct workspace *workspace, pid_t pid, struct result *result,
                         struct error *error);

#endif
