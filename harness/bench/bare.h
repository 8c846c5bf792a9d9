/* What a main needs to cycle a case with nothing of clleak's. */
#ifndef CLLEAK_BENCH_BARE_H
#define CLLEAK_BENCH_BARE_H

#include <clleak/case.h>

extern const struct clleak_case clleak_case;

/* On the first device. */
struct clleak_env bare_set_up(void);
void bare_cycle(struct clleak_env *env, long count);
void bare_tear_down(const struct clleak_env *env);

#endif
