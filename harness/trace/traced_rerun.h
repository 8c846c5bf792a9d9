/* Repeats a leaking case with stacks on, until what it finds accounts for the growth. */
#ifndef CLLEAK_TRACE_TRACED_RERUN_H
#define CLLEAK_TRACE_TRACED_RERUN_H

#include "launch/job.h"

/* Sets the evidence's `findings`, or else its `failure`. Returns how many cycles it ran. */
uint64_t traced_rerun(const struct workspace *workspace, const struct job *job, const struct result *result,
                      uint64_t most_cycles, struct progress_listener listener, struct evidence *evidence);

#endif
