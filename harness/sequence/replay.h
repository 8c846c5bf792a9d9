/* Turns the recording of a program into sequences that run without the program. */
#ifndef CLLEAK_SEQUENCE_REPLAY_H
#define CLLEAK_SEQUENCE_REPLAY_H

#include "sequence/sequence.h"

/* One iteration of a loop, by its place among the recorded calls. */
struct loop {
    size_t start, length;
    bool repeats; /* otherwise it is merely a stretch of the latest calls */
};

struct loops {
    struct loop *items;
    size_t count;
};

/* From the one that gives away least of the program. */
enum kernel_choice {
    KERNELS_WITHOUT_ARGUMENTS,
    KERNELS_WITH_ARGUMENTS,
    KERNELS_WITH_BUILD_OPTIONS,
    KERNELS_OF_THE_PROGRAM, /* where the cycle builds them; those are never launched */
    KERNELS_OF_THE_PROGRAM_WITH_BUILD_OPTIONS,
    KERNEL_CHOICES
};

/* The likeliest first. */
struct loops replay_find_loops(struct arena *arena, const struct sequence *recording);
/* Gives a valid sequence. False if there is none, or if it would be that of an earlier choice. `first_loss`
 * names a call of the loop that it lacks in whole or in part, or is NULL. */
bool replay_make(struct arena *arena, const struct sequence *recording, struct loop loop,
                 enum kernel_choice choice, struct sequence *replay, const char **first_loss);
/* Whether any of the program's own kernel source is in it. */
bool replay_has_own_source(const struct sequence *replay);

/* The rest is between the files behind this header. */

/* The loop's iteration as a cycle, with the setup that it needs and the objects that it hands on. */
struct sequence replay_cut_out(struct arena *arena, const struct sequence *recording, struct loop loop);
/* Returns whether the choice made any difference. */
bool replay_replace_kernels(struct arena *arena, struct sequence *sequence, enum kernel_choice choice);

/* Indexes of recorded calls, from 1; 0 if there is no such call. */
struct lifetime {
    size_t made, last_use;
    bool is_released;
};

/* Indexed by variable. */
struct lifetime *replay_lifetimes(struct arena *arena, const struct sequence *recording);

#endif
