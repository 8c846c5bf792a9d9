#include "run/schedule.h"

#include <math.h>
#include <strings.h>

#include "sample/recording.h"
#include "support/text.h"

static const struct profile profiles[] = {
    {.name = "default",
     .cycles = 5000,
     .first_stage_seconds = 3,
     .run_on_seconds = 90,
     .matrix_seconds = 600,
     .leaves_out = {[PACE_VERY_SLOW] = true}},
    {.name = "quick",
     .cycles = 1000,
     .first_stage_seconds = 1,
     .run_on_seconds = 20,
     .matrix_seconds = 120,
     .leaves_out = {[PACE_SLOW] = true, [PACE_VERY_SLOW] = true}},
    {.name = "nightly",
     .cycles = 100000,
     .first_stage_seconds = 100,
     .run_on_seconds = 1200,
     .matrix_seconds = 3 * 3600},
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

bool schedule_is_short_of_time(const struct profile *profile, struct progress progress)
{
    /* A kernel cache fills by builds, however long they take. */
    return !progress.creates_programs &&
           FEWEST_CYCLES_FOR_A_LEAK * progress.median_cycle_seconds > profile->run_on_seconds;
}

bool schedule_cycles_are_slow(struct progress progress)
{
    /* The median, so that neither the first build nor a busy machine shortens a fast case. */
    return progress.median_cycle_seconds >= SECONDS_OF_A_SLOW_CYCLE;
}

bool schedule_first_stage_is_spent(const struct profile *profile, struct progress progress)
{
    bool has_had_its_share = schedule_is_short_of_time(profile, progress) &&
                             progress.cycles >= FEWEST_SLOW_CYCLES_IN_A_FIRST_STAGE &&
                             4 * progress.seconds >= profile->run_on_seconds;
    return schedule_cycles_are_slow(progress) && progress.seconds >= profile->first_stage_seconds &&
           (progress.cycles >= FEWEST_CYCLES_IN_A_FIRST_STAGE || has_had_its_share);
}

double schedule_affordable_cycles(const struct profile *profile, struct progress progress)
{
    return 4 * profile->first_stage_seconds / progress.median_cycle_seconds;
}

/* A mapping that fills is a bound only if no other follows it, so that is waited for where it is cheap. */
static bool filling_can_be_seen_to_end(const struct profile *profile, struct progress progress,
                                       const struct assessment *rss)
{
    return rss->filling.per_cycle > rss->tolerance && 2 * progress.seconds <= profile->run_on_seconds &&
           rss->filling.to_see_the_end / rss->filling.per_cycle <=
               schedule_affordable_cycles(profile, progress);
}

static bool has_doubt(const struct assessment metrics[METRIC_COUNT], enum doubt doubt)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (!metric_info[metric].is_evidence_only && assessment_is(&metrics[metric], VERDICT_INCONCLUSIVE) &&
            metrics[metric].doubt == doubt)
            return true;
    return false;
}

uint64_t schedule_next_decision(const struct profile *profile, uint64_t first_stage, struct progress progress,
                                const struct assessment metrics[METRIC_COUNT])
{
    enum verdict verdict = verdict_of_metrics(metrics);
    bool is_short_of_time = schedule_is_short_of_time(profile, progress);
    uint64_t enough = cycles_to_confirm(first_stage, is_short_of_time);
    if (verdict == VERDICT_PASS)
        return filling_can_be_seen_to_end(profile, progress, &metrics[METRIC_RSS]) ? 2 * progress.cycles : 0;
    if (assessment_is(&metrics[METRIC_OBJECTS], VERDICT_LEAK) || metrics[METRIC_HEAP].rule == RULE_LOST)
        return 0;
    /* Slow cycles get more looks on the way, each of which may pass. */
    uint64_t next_look = progress.cycles + (progress.cycles + 1) / 2;
    if (progress.cycles < enough)
        return is_short_of_time && next_look < enough ? next_look : enough;
    if (verdict != VERDICT_LEAK && progress.cycles < cycles_to_confirm(first_stage, false) &&
        has_doubt(metrics, DOUBT_NOT_CONFIRMED))
        return next_look;

    bool is_short = progress.cycles < CYCLES_TO_OUTLAST_BATCHES;
    /* Pages show an array that doubles sooner than the heap does, but only the heap shows whose it is. */
    bool heap_may_tell =
        assessment_is(&metrics[METRIC_HEAP], VERDICT_INCONCLUSIVE) && progress.cycles < 4 * enough;
    if (verdict == VERDICT_LEAK && !heap_may_tell)
        return is_short && 2 * progress.seconds <= profile->first_stage_seconds ? 2 * progress.cycles : 0;
    if (!is_short && progress.cycles >= LONGEST_RUN_IN_CONFIRMATIONS * enough &&
        !has_doubt(metrics, DOUBT_MAY_BE_BOUNDED))
        return 0;
    /* The last stretch is what the time still allows, if that is worth a look. A busy machine must not make a
     * case inconclusive, so a doubt gets back the time that others took. */
    double spent = progress.seconds - (verdict == VERDICT_LEAK ? 0 : progress.seconds_without_core);
    double factor = fmin(profile->run_on_seconds / spent, 2);
    return factor >= (verdict == VERDICT_LEAK ? 2 : 1.25) ? (uint64_t)(factor * (double)progress.cycles) : 0;
}

uint64_t schedule_for_a_narrower_interval(const struct profile *profile, uint64_t first_stage,
                                          struct progress progress)
{
    bool may_go_on = 2 * progress.seconds <= profile->run_on_seconds &&
                     progress.cycles < LONGEST_RUN_IN_CONFIRMATIONS * cycles_to_confirm(first_stage, false);
    return may_go_on ? 2 * progress.cycles : 0;
}

uint64_t schedule_next_checkpoint(uint64_t cycles, uint64_t next_decision)
{
    /* Dense at first, because a limit can end a run at any cycle. */
    uint64_t next =
        checkpoint_after(cycles, cycles / 16 < next_decision / 64 ? cycles / 16 : next_decision / 64);
    return next < next_decision ? next : next_decision;
}
