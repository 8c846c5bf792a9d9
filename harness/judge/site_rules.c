/* Whether the references that were made at one site are still piling up. They are exact, and need no
 * statistics. */
#include <math.h>

#include "judge/judge.h"

/* The steps without those of a batch that the program may be about to release. */
static size_t lasting_steps(const struct wire_rise *rise)
{
    size_t count = rise->step_count < WIRE_RISE_STEPS ? rise->step_count : WIRE_RISE_STEPS;
    if (rise->level - rise->trough > FALLS_THAT_A_RISE_OUTGROWS * (double)rise->largest_fall)
        return count;
    while (count > 0 && rise->steps[count - 1].level > rise->trough)
        count--;
    return count;
}

static double rate_between(const struct wire_step *earlier, const struct wire_step *later)
{
    return (double)(later->level - earlier->level) / fmax((double)(later->work - earlier->work), 1);
}

static enum verdict verdict_on_steps(const struct wire_step *first, const struct wire_step *last,
                                     struct wire_step now)
{
    const struct wire_step *middle = first + (last - first) / 2;
    double length = (double)(last->work - first->work);
    double quiet = (double)(now.work - last->work);
    if (quiet >= length)
        return VERDICT_PASS;
    double longest_pause = 0;
    for (const struct wire_step *step = middle; step < last; step++)
        longest_pause = fmax(longest_pause, (double)(step[1].work - step->work));
    bool still_rises = quiet <= fmax(QUIET_SHARE_OF_A_RISE * length, PAUSE_THAT_ENDS_GROWTH * longest_pause);
    bool is_steady = rate_between(middle, &now) >= STEADY_SHARE_OF_A_COUNT * rate_between(first, middle);
    return still_rises && is_steady ? VERDICT_LEAK : VERDICT_INCONCLUSIVE;
}

struct assessment judge_site(const struct wire_rise *rise, int64_t live, uint64_t from_work, uint64_t work)
{
    enum {
        FEWEST_STEPS = 4
    };
    struct assessment assessment = {.verdict = VERDICT_PASS, .doubt = DOUBT_LEVELS_OFF};
    size_t count = lasting_steps(rise);
    const struct wire_step *oldest = rise->steps;
    while (oldest < rise->steps + count && oldest->work < from_work)
        oldest++;
    double fewest = 2 * live < rise->level ? PASSES_FOR_A_LEAK_THAT_IS_CLEANED_UP : PASSES_FOR_A_LEAK;
    /* The site may have served a set-up first, so its later steps are also judged alone, as long as they are
     * most of its rise or of its time. */
    for (const struct wire_step *first = oldest; first + FEWEST_STEPS <= rise->steps + count; first++) {
        const struct wire_step *last = &rise->steps[count - 1];
        double references = (double)(last->level - first->level) + 1;
        bool is_most =
            2 * references >= last->level - oldest->level || 2 * (work - first->work) >= work - oldest->work;
        if (!is_most || (fmin(references, last->passes - first->passes + 1) < fewest &&
                         references < REFERENCES_FOR_A_LEAK_WITHOUT_PASSES))
            break;
        struct wire_step now = {
            .work = work > last->work ? work : last->work,
            .level =
                last->level + (uint32_t)fmin(rise->stride - 1, fmax((double)rise->level - last->level, 0))};
        enum verdict verdict = verdict_on_steps(first, last, now);
        assessment.verdict = verdict == VERDICT_PASS ? assessment.verdict : verdict;
        if (verdict == VERDICT_LEAK) {
            const struct wire_step *middle = first + (last - first) / 2;
            double rate = rate_between(middle, last);
            double margin = rate / (double)(last->level - middle->level);
            assessment.has_growth = true;
            assessment.growth = (struct growth){rate, rate - margin, rate + margin, middle->work};
            break;
        }
    }
    return assessment;
}

void assessment_add_site(struct assessment *sum, struct assessment site)
{
    if (site.verdict == VERDICT_LEAK && sum->verdict == VERDICT_LEAK)
        sum->growth =
            (struct growth){sum->growth.per_cycle + site.growth.per_cycle, sum->growth.low + site.growth.low,
                            sum->growth.high + site.growth.high, sum->growth.from_cycle};
    else if (site.verdict != VERDICT_PASS && sum->verdict != VERDICT_LEAK)
        *sum = site;
}
