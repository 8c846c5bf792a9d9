/* The starts of a job that never finished, so that one that takes the machine down is not retried for ever.
 */
#ifndef CLLEAK_STORE_ATTEMPTS_H
#define CLLEAK_STORE_ATTEMPTS_H

#include <stdint.h>
#include <sys/types.h>

#include "support/arena.h"

struct attempt {
    const char *folder;
    int fd;
    off_t offset; /* of its line */
    uint64_t cycle;
};

/* In all of these, `folder` is the job's, and `boot` tells one start of the machine from the next. */
bool attempts_exist(struct arena *arena, const char *folder);
/* Why the job is not to be tried again, or NULL. */
const char *attempts_give_up(struct arena *arena, const char *folder, const char *boot);

/* Is on disk when this returns. */
bool attempt_begin(struct arena *arena, const char *folder, const char *boot, struct attempt *attempt,
                   struct error *error);
void attempt_reach(struct attempt *attempt, uint64_t cycle);
/* For a job that ended in good order, if only by Ctrl-C. */
void attempt_end(struct arena *arena, struct attempt *attempt);

#endif
