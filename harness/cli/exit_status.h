/* Scripts depend on these numbers. */
#ifndef CLLEAK_CLI_EXIT_STATUS_H
#define CLLEAK_CLI_EXIT_STATUS_H

#include "expect/pairing.h"

enum exit_status {
    EXIT_AS_EXPECTED = 0,
    EXIT_LEAK = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_TROUBLE = 3,
    EXIT_INCONCLUSIVE = 4,
    EXIT_ALL_SKIPPED = 77,
};

enum exit_status exit_status_of_error(const struct error *error);
enum exit_status exit_status_of_run(const struct run *run);

enum exit_status exit_status_of_comparison(const struct comparison *comparison, const struct run *after);

#endif
