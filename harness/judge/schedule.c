#include "judge/schedule.h"

#include <strings.h>

#include "support/text.h"

enum {
    FEWEST_CYCLES_IN_A_FIRST_PASS = 128,
    /* Drivers free in batches of up to some thousand commands, and a shorter run takes that for a leak. */
    CYCLES_TO_OUTLAST_BATCHES = 16000,
    LONGEST_RUN_IN_CONFIRMATIONS = 16,
};

const char *const pace_names[PACE_COUNT] = {"fast", "slow", "very slow"};

static const struct profile profiles[] = {
    {.name = "default", .cycles = 5000, .first_pass_seconds = 3, .run_on_seconds = 90, .slowest = PACE_SLOW},
    {.name = "quick", .cycles = 1000, .first_pass_seconds = 1, .run_on_seconds = 20, .slowest = PACE_FAST},
    {.name = "nightly",
     .cycles = 100000,
     .first_pass_seconds = 100,
     .run_on_seconds = 1200,
     .slowest = PACE_VERY_SLOW},
};

const struct profile *profile_default(void)
{
    return &profiles[0];
}

bool profile_parse(const char *name, const struct profile **profile, struct error *error)
{
    const char *names[COUNT_OF(profiles)];
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        names[i] = profiles[i].name;
        if (strcasecmp(name, profiles[i].name) == 0) {
            *profile = &profiles[i];
            return true;
        }
    }
    return BAD_INPUT(error, "unknown profile '%s'; did you mean '%s'?", name,
                     text_nearest(name, (struct string_list){names, COUNT_OF(names)}));
}

bool schedule_first_pass_is_spent(const struct profile *profile, struct progress progress)
{
    /* The median, so that neither the first build nor a busy machine shortens a fast case. */
    return progress.median_cycle_seconds >= 1e-3 && progress.seconds >= profile->first_pass_seconds &&
           progress.cycles >= FEWEST_CYCLES_IN_A_FIRST_PASS;
}

uint64_t schedule_next_decision(const struct profile *profile, uint64_t first_pass, struct progress progress,
                                const struct assessment metrics[METRIC_COUNT])
{
    enum verdict verdict = judge_together(metrics);
    uint64_t enough = cycles_to_confirm(first_pass);
    if (verdict == VERDICT_PASS || assessment_is(&metrics[METRIC_OBJECTS], VERDICT_LEAK))
        return 0;
    if (progress.cycles < enough)
        return enough;

    bool is_short = progress.cycles < CYCLES_TO_OUTLAST_BATCHES;
    /* Pages show an array that doubles sooner than the heap does, but only the heap shows whose it is. */
    bool heap_may_tell =
        assessment_is(&metrics[METRIC_HEAP], VERDICT_INCONCLUSIVE) && progress.cycles < 4 * enough;
    bool go_on = verdict == VERDICT_LEAK && !heap_may_tell
                     ? is_short && 2 * progress.seconds <= profile->first_pass_seconds
                     : (is_short || progress.cycles < LONGEST_RUN_IN_CONFIRMATIONS * enough) &&
                           2 * progress.seconds <= profile->run_on_seconds;
    return go_on ? 2 * progress.cycles : 0;
}

uint64_t schedule_next_checkpoint(uint64_t cycles, uint64_t next_decision)
{
    /* Dense at first, because a limit can end a run at any cycle. */
    uint64_t stride = cycles / 16 < next_decision / 64 ? cycles / 16 : next_decision / 64;
    /* An even stride could keep step with a sawtooth and show it as a ramp. */
    uint64_t scatter = (cycles * UINT64_C(0x9E3779B97F4A7C15) >> 32) % (stride / 2 + 1);
    uint64_t next = cycles + (stride > 0 ? stride - scatter : 1);
    return next < next_decision ? next : next_decision;
}
