/* How what is alive of a site got to where it is, in a record of fixed size. */
#ifndef CLLEAK_WIRE_RISE_H
#define CLLEAK_WIRE_RISE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    WIRE_RISE_STEPS = 32,
    /* A batch may be so many times as large, or as long in the making, as any before it. */
    WIRE_BATCH_FACTOR = 4
};

/* The site has not been below `level` since this moment. The level is of bytes for the heap, and otherwise
 * the same as `count`. */
struct wire_step {
    int64_t level, count;
    int64_t heap;    /* all of the process's */
    uint64_t work;   /* the program's clock */
    uint32_t tick;   /* clleak's clock */
    uint32_t visits; /* the site's own clock */
};

/* Starts zeroed. It changes only when something is made, so a final clean-up leaves no mark. */
struct wire_rise {
    int64_t level;
    int64_t trough, largest_fall; /* after the latest batch was given back, and of the largest one */
    uint32_t visit_of_trough, longest_batch;
    uint32_t visits; /* in which the site was used: between two, the program enqueued, waited or released */
    uint32_t peaks;  /* visits in which it got higher than before */
    uint32_t visit_of_peak, longest_wait_for_peak;
    int64_t peak;
    uint64_t activity;
    int64_t stride;
    uint32_t step_count;
    struct wire_step steps[WIRE_RISE_STEPS];
};

static inline void wire_rise_note_peak(struct wire_rise *rise, int64_t level)
{
    uint32_t wait = rise->visits - rise->visit_of_peak;
    if (level > rise->peak) {
        rise->peaks += wait > 0;
        rise->longest_wait_for_peak = wait > rise->longest_wait_for_peak ? wait : rise->longest_wait_for_peak;
    }
    /* A set-up that has since been given back must not stand above a later leak. */
    if (level > rise->peak || 2 * level < rise->peak) {
        rise->peak = level;
        rise->visit_of_peak = rise->visits;
    }
}

/* What lies above the trough is then a batch in the making, which the program may be about to give back. */
static inline bool wire_rise_is_in_batch(const struct wire_rise *rise)
{
    return rise->level - rise->trough <= WIRE_BATCH_FACTOR * rise->largest_fall &&
           rise->visits - rise->visit_of_trough <= (uint64_t)WIRE_BATCH_FACTOR * rise->longest_batch;
}

/* The small falls within a batch are no troughs. */
static inline void wire_rise_note_fall(struct wire_rise *rise, int64_t trough, uint32_t first_visit)
{
    if (!wire_rise_is_in_batch(rise))
        rise->largest_fall = rise->longest_batch = 0;
    int64_t fall = rise->level - trough;
    if (WIRE_BATCH_FACTOR * fall < rise->largest_fall)
        return;
    uint32_t visits = rise->visits - first_visit + 1;
    rise->trough = trough;
    rise->visit_of_trough = rise->visits;
    rise->largest_fall = fall > rise->largest_fall ? fall : rise->largest_fall;
    rise->longest_batch = visits > rise->longest_batch ? visits : rise->longest_batch;
}

/* Evenly by level, so that the steps of one batch after another do not push out the troughs. Returns how many
 * are left. */
static inline uint32_t wire_rise_thin_out(struct wire_rise *rise)
{
    struct wire_step *steps = rise->steps;
    rise->stride = (steps[WIRE_RISE_STEPS - 1].level - steps->level) / (WIRE_RISE_STEPS * 3 / 4) + 1;
    uint32_t kept = 1;
    for (uint32_t i = 1; i < WIRE_RISE_STEPS; i++)
        if (steps[i].level >= steps[kept - 1].level + rise->stride)
            steps[kept++] = steps[i];
    return kept;
}

/* The level of `now` includes the `amount` that is new, and its `visits` are filled in here. `activity`
 * changes with each command, wait and release. */
static inline void wire_rise_note(struct wire_rise *rise, struct wire_step now, int64_t amount,
                                  uint64_t activity)
{
    uint32_t count = rise->step_count < WIRE_RISE_STEPS ? rise->step_count : WIRE_RISE_STEPS;
    uint32_t first_visit_of_fall = rise->visits;
    while (count > 0 && rise->steps[count - 1].level >= now.level)
        first_visit_of_fall = rise->steps[--count].visits;
    if (now.level <= rise->level)
        wire_rise_note_fall(rise, now.level - amount, first_visit_of_fall);
    rise->level = now.level;
    now.visits = rise->visits += activity != rise->activity || rise->visits == 0;
    rise->activity = activity;
    wire_rise_note_peak(rise, now.level);

    if (count < WIRE_RISE_STEPS / 4)
        rise->stride = 1;
    if (count == WIRE_RISE_STEPS)
        count = wire_rise_thin_out(rise);
    if (count == 0 || now.level >= rise->steps[count - 1].level + rise->stride)
        rise->steps[count++] = now;
    rise->step_count = count;
}

#endif
