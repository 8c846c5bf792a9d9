/* How a site's count of references got to where it is, in a record of fixed size. */
#ifndef CLLEAK_WIRE_RISE_H
#define CLLEAK_WIRE_RISE_H

#include <stdint.h>

enum {
    WIRE_RISE_STEPS = 32
};

/* The count has not been below `level` since the program's clock showed `work`. */
struct wire_step {
    uint64_t work;
    uint32_t level;
    uint32_t passes;
};

/* Starts zeroed. It changes only when a reference is taken, so a final clean-up leaves no mark. */
struct wire_rise {
    uint32_t level, trough, largest_fall;
    uint32_t passes; /* in which the site was used: between two, the program enqueued, waited or released */
    uint64_t activity;
    uint32_t step_count, stride;
    struct wire_step steps[WIRE_RISE_STEPS];
};

/* `level` includes the new reference. `activity` changes with each command, wait and release. */
static inline void wire_rise_note(struct wire_rise *rise, uint32_t level, uint64_t work, uint64_t activity)
{
    if (level <= rise->level) {
        rise->trough = level - 1;
        uint32_t fall = rise->level - rise->trough;
        rise->largest_fall = fall > rise->largest_fall ? fall : rise->largest_fall;
    }
    rise->level = level;
    rise->passes += activity != rise->activity;
    rise->activity = activity;

    uint32_t count = rise->step_count < WIRE_RISE_STEPS ? rise->step_count : WIRE_RISE_STEPS;
    while (count > 0 && rise->steps[count - 1].level >= level)
        count--;
    if (count < WIRE_RISE_STEPS / 4)
        rise->stride = 1;
    if (count == WIRE_RISE_STEPS) {
        for (count = 0; count < WIRE_RISE_STEPS / 2; count++)
            rise->steps[count] = rise->steps[count + count];
        rise->stride *= 2;
    }
    if (count == 0 || level >= rise->steps[count - 1].level + rise->stride)
        rise->steps[count++] = (struct wire_step){work, level, rise->passes};
    rise->step_count = count;
}

#endif
