/* Proof that this user's clleak wrote something. A results folder may have been edited by anyone, so what
 * would be loaded or run from it is sealed with a key that never leaves the user's cache folder. */
#ifndef CLLEAK_STORE_SEAL_H
#define CLLEAK_STORE_SEAL_H

#include "store/result.h"

/* NULL if there is no place to keep a key. */
const char *seal_of_text(struct arena *arena, const char *text);
/* Covers the driver's file, the environment, and `code`, which is a case's source or a recording. */
const char *seal_of_result(struct arena *arena, const struct run *run, const struct result *result,
                           const char *code);
/* Seals the source or the recording that has just been saved in the results folder. */
void seal_result(struct arena *arena, const char *folder, const struct run *run, struct result *result);

#endif
