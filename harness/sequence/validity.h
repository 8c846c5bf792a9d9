/* Whether the OpenCL specification defines what a sequence does, and whether its cycle leaves nothing behind.
 * docs/explore.md lists the rules. */
#ifndef CLLEAK_SEQUENCE_VALIDITY_H
#define CLLEAK_SEQUENCE_VALIDITY_H

#include "sequence/sequence.h"

/* Leaves out the calls that break a rule, and adds the waits and releases that are missing. False if the
 * sequence is not valid even then. */
bool sequence_mend(struct arena *arena, const struct sequence *sequence, struct sequence *mended);
/* Also names the first call of the cycle that was left out or cut, and why; NULL if there is none. */
bool sequence_mend_noting_loss(struct arena *arena, const struct sequence *sequence, struct sequence *mended,
                               const char **first_loss);
/* The first rule that it breaks, or NULL. */
const char *sequence_check(struct arena *arena, const struct sequence *sequence);

#endif
