/* Names the call in which a driver takes a reference that it never gives back. */
#ifndef CLLEAK_TRACE_KEPT_REFERENCES_H
#define CLLEAK_TRACE_KEPT_REFERENCES_H

#include "judge/finding.h"
#include "launch/job.h"

/* If the findings show objects that the driver keeps, repeats a few cycles and sets their `kept_after`. */
void kept_references_name_calls(const struct workspace *workspace, const struct job *job,
                                struct findings findings);

#endif
