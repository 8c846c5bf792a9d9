/* cmocka, and seeded random numbers for property tests. */
#ifndef CLLEAK_TESTS_TESTING_H
#define CLLEAK_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

struct random {
    uint64_t state;
};

static inline uint64_t random_next(struct random *random)
{
    random->state = random->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    uint64_t mixed = (random->state ^ random->state >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    return mixed >> 16;
}

static inline int64_t random_between(struct random *random, int64_t least, int64_t most)
{
    return least + (int64_t)(random_next(random) % (uint64_t)(most - least + 1));
}

#endif
