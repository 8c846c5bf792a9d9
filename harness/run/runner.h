/* Carries out a plan, and saves each result as soon as it is there. */
#ifndef CLLEAK_RUN_RUNNER_H
#define CLLEAK_RUN_RUNNER_H

#include "cli/command.h"
#include "expect/known.h"
#include "run/plan.h"

/* `baseline` may be NULL. */
enum exit_status runner_carry_out(struct invocation *invocation, struct plan *plan, struct known_list known,
                                  const struct baseline *baseline);

#endif
