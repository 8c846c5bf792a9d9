/* Carries out a plan, and saves each result as soon as it is there. */
#ifndef CLLEAK_CLI_RUNNER_H
#define CLLEAK_CLI_RUNNER_H

#include "cli/command.h"
#include "cli/plan.h"
#include "store/known.h"

/* `baseline` may be NULL. */
enum exit_status runner_carry_out(struct invocation *invocation, struct plan *plan, struct known_list known,
                                  const struct baseline *baseline);

#endif
