/* Mixes a few rows of the matrix at random, so that their calls meet on shared objects. */
#include "explore/matrix.h"

#include <string.h>

#include "sequence/validity.h"

enum {
    MOST_CALLS = 6,
    MOST_SWAPS = 24
};

/* SplitMix64, which gives the same numbers on every machine. */
static uint64_t pick(uint64_t *state, uint64_t choices)
{
    uint64_t mixed = *state += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    return (mixed ^ mixed >> 31) % choices;
}

static struct variation pick_variation(uint64_t *state, const struct matrix_row *row, enum scope scope)
{
    const struct subject *subject = row->subject;
    bool is_command = subject_is_command(subject);
    bool completes = row->outcome == OUTCOME_COMPLETES;
    struct variation variation = {subject, row->refusal, .outcome = row->outcome};
    variation.has_event = is_command && pick(state, 2);
    variation.has_wait_list = is_command && pick(state, 3) == 0;
    variation.callback = pick(state, 2) ? (enum callback_axis)pick(state, CALLBACK_KINDS) : CALLBACK_NONE;
    variation.blocks = completes && pick(state, 4) == 0;
    variation.follows_last_cycle =
        completes && variation.has_event && scope == SCOPE_USED_UP && pick(state, 4) == 0;
    variation.is_replayed = completes && subject->function->effect == EFFECT_RECORD && pick(state, 2);
    variation.races = pick(state, 2);
    variation.is_in_thread = pick(state, 16) == 0;
    /* Commands on the same memory must not overlap, which only a wait or an in-order queue makes sure of. */
    variation.leaves_pending = subject->function->effect == EFFECT_ENQUEUE && pick(state, 2);
    return variation;
}

static bool try_once(struct arena *arena, struct matrix_rows rows, uint64_t *state, struct sequence *sequence)
{
    struct variation variations[MOST_CALLS];
    size_t count = 2 + pick(state, MOST_CALLS - 1);
    enum queue_axis queue = (enum queue_axis)pick(state, QUEUE_KINDS);
    enum scope scope = (enum scope)pick(state, SCOPE_CONTEXT + 1);
    for (size_t i = 0; i < count; i++) {
        const struct matrix_row *row = &rows.items[pick(state, rows.count)];
        /* Most rows are refusals, which change little for the calls after them. */
        row = row->refusal ? &rows.items[pick(state, rows.count)] : row;
        variations[i] = pick_variation(state, row, scope);
        variations[i].leaves_pending &= queue != QUEUE_OUT_OF_ORDER;
        if (row->outcome == OUTCOME_CANCELLED && (scope != SCOPE_CONTEXT || i + 1 < count))
            variations[i].outcome = OUTCOME_WAITS;
    }
    struct sequence unfinished = variations_combine(arena, variations, count, queue, scope);
    if (sequence_builds_in_cycle(&unfinished) || !sequence_mend(arena, &unfinished, sequence))
        return false;

    /* Releases move towards the start, for as far as that is valid. */
    for (uint64_t swaps = pick(state, MOST_SWAPS); swaps > 0 && sequence->phases[PHASE_CYCLE].count > 1;
         swaps--) {
        struct call *call =
            &sequence->phases[PHASE_CYCLE].items[1 + pick(state, sequence->phases[PHASE_CYCLE].count - 1)];
        struct call pair[] = {call[-1], call[0]};
        if (call->function->effect != EFFECT_RELEASE)
            continue;
        memcpy(call - 1, (struct call[]){pair[1], pair[0]}, sizeof pair);
        if (sequence_check(arena, sequence))
            memcpy(call - 1, pair, sizeof pair);
    }
    return true;
}

struct named_sequence random_sequence(struct arena *arena, struct matrix_rows rows, uint64_t seed,
                                      uint64_t number)
{
    enum {
        MOST_TRIES = 20
    };
    uint64_t state = seed;
    state = pick(&state, UINT64_MAX) + number * UINT64_C(0xD1B54A32D192ED03);
    struct named_sequence named = {
        arena_format(arena, "explore/random-%llu_%llu", (unsigned long long)seed, (unsigned long long)number),
        {.variable_count = FIXED_VARIABLES}};
    struct sequence sequence;
    for (int tries = 0; tries < MOST_TRIES; tries++)
        if (try_once(arena, rows, &state, &sequence))
            return (struct named_sequence){named.name, sequence};
    return named;
}
