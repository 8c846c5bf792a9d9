/* Warnings that never change a verdict. Each function gives NULL when there is nothing to warn of. */
#include "run/case_run.h"

#include "judge/thresholds.h"

const char *advise_on_slowdown(struct arena *arena, const struct series *nanoseconds)
{
    enum {
        PARTS = 8
    };
    if (nanoseconds->samples < FEWEST_CYCLES_IN_A_FIRST_STAGE)
        return NULL;
    /* The fastest cycle of each part, which a busy machine changes least. The first part is warm-up. */
    double length = (double)nanoseconds->last.cycle / PARTS;
    double fastest[PARTS];
    for (int i = 1; i < PARTS; i++) {
        fastest[i] = stretch_floor(series_between(nanoseconds, i * length, (i + 1) * length), 0);
        if (i > 2 && fastest[i] <= fastest[i - 2])
            return NULL;
    }
    if (fastest[PARTS - 1] < SLOWDOWN_FACTOR * fastest[1] + SLOWDOWN_NANOSECONDS)
        return NULL;
    return arena_format(arena, "cycles got slower as the run went on, from %s to %s",
                        format_duration(fastest[1] * 1e-9).text,
                        format_duration(fastest[PARTS - 1] * 1e-9).text);
}
