#include "judge/site_rules.h"

#include <math.h>

/* Some neighbouring steps of a site. */
struct climb {
    const struct site_facts *site;
    const struct wire_step *first, *last;
};

static double clock_at(const struct site_facts *site, const struct wire_step *step)
{
    return site->is_by_ticks ? (double)step->tick : (double)step->work;
}

/* Without the warm-up, and without a batch that the program may be about to release. False if none is left.
 */
static bool find_lasting_steps(const struct site_facts *site, struct climb *climb)
{
    const struct wire_rise *rise = site->rise;
    size_t count = rise->step_count < WIRE_RISE_STEPS ? rise->step_count : WIRE_RISE_STEPS;
    if (wire_rise_is_in_batch(rise))
        while (count > 0 && rise->steps[count - 1].level > rise->trough)
            count--;
    size_t first = 0;
    while (first < count && clock_at(site, &rise->steps[first]) < (double)site->from)
        first++;
    *climb = (struct climb){site, rise->steps + first, rise->steps + (count > 0 ? count - 1 : 0)};
    return first < count;
}

static const struct wire_step *middle_of(struct climb climb)
{
    return climb.first + (climb.last - climb.first) / 2;
}

static double visits_of(struct climb climb)
{
    return fmin((double)(climb.last->count - climb.first->count), climb.last->visits - climb.first->visits) +
           1;
}

static double length_of(struct climb climb)
{
    return clock_at(climb.site, climb.last) - clock_at(climb.site, climb.first);
}

static double quiet_since(struct climb climb)
{
    return fmax((double)climb.site->now - clock_at(climb.site, climb.last), 0);
}

/* On its own clock: it is still being used, and gives back as much as it takes, as a full cache does. */
static bool turns_over(const struct wire_rise *rise)
{
    return rise->visits - rise->visit_of_peak >
           fmax(VISITS_FOR_A_LEAK, PAUSE_THAT_ENDS_GROWTH * rise->longest_wait_for_peak);
}

static bool still_rises(struct climb climb)
{
    double longest_pause = 0;
    for (const struct wire_step *step = middle_of(climb); step < climb.last; step++)
        longest_pause = fmax(longest_pause, clock_at(climb.site, step + 1) - clock_at(climb.site, step));
    return quiet_since(climb) < length_of(climb) &&
           quiet_since(climb) <=
               fmax(QUIET_SHARE_OF_A_RISE * length_of(climb), PAUSE_THAT_ENDS_GROWTH * longest_pause);
}

static bool is_steady(struct climb climb)
{
    const struct wire_rise *rise = climb.site->rise;
    struct climb earlier = {climb.site, climb.first, middle_of(climb)};
    struct climb later = {climb.site, middle_of(climb), climb.last};
    /* Since the last step, it may have risen by less than a stride. */
    double latest = fmin((double)rise->stride - 1, fmax((double)(rise->level - climb.last->level), 0));
    return ((double)(later.last->level - later.first->level) + latest) /
               fmax(length_of(later) + quiet_since(later), 1) >=
           STEADY_SHARE_OF_A_COUNT * (double)(earlier.last->level - earlier.first->level) /
               fmax(length_of(earlier), 1);
}

static double bytes_of(struct climb climb)
{
    return (double)(climb.last->level - climb.first->level) * climb.site->bytes_each;
}

static struct site_judgement judgement_on(struct climb climb, enum site_trend trend)
{
    return (struct site_judgement){trend,       *climb.first,    *middle_of(climb),
                                   *climb.last, bytes_of(climb), !still_rises(climb)};
}

bool site_is_lost(const struct wire_scanned *scanned)
{
    return !scanned->is_distrusted && scanned->lost_visits >= LOST_VISITS_FOR_A_LEAK;
}

bool site_is_held(const struct wire_scanned *scanned)
{
    return scanned->held > scanned->lost.count && !site_is_lost(scanned);
}

/* A set-up may lose a little for each of its kernels, and so may the driver that builds them. */
static bool keeps_losing(struct climb climb)
{
    const struct site_facts *site = climb.site;
    if (!site_is_lost(&site->scanned) || climb.last - climb.first + 1 < LOST_VISITS_FOR_A_LEAK)
        return false;
    double since_scan = site->rise->peaks / fmax(site->scanned.peaks, 1);
    double bytes = site->is_heap ? (double)site->scanned.lost.bytes
                                 : (double)site->scanned.lost.count * site->bytes_each;
    /* The scan counts what stale pointers hide as neither. It is lost as often as the rest. */
    double hidden = (double)climb.last->count / (double)(site->scanned.lost.count + site->scanned.held);
    double visits = fmin(site->scanned.lost_visits * fmax(since_scan, hidden), site->rise->peaks);
    return visits >= VISITS_FOR_A_LEAK || bytes * since_scan >= NEGLIGIBLE_BYTES ||
           (!site->is_drivers && still_rises(climb));
}

/* A driver's batches and caches look like leaks until they have been outlasted. So do the few objects of each
 * batch that a collector moves to an older generation. */
static bool outlasts_bounds(struct climb climb)
{
    const struct site_facts *site = climb.site;
    if (climb.last->level - climb.first->level < site->rise->largest_fall &&
        wire_rise_is_in_batch(site->rise))
        return false;
    return !site->is_drivers || bytes_of(climb) >= UNMISTAKABLE_BYTES ||
           visits_of(climb) >= (site->is_of_builds ? FEWEST_CYCLES_FOR_A_LEAK : PROGRAM_CYCLES_FOR_A_LEAK);
}

static enum site_trend trend_of(struct climb climb)
{
    const struct site_facts *site = climb.site;
    double fewest =
        2 * site->live < site->rise->level ? VISITS_FOR_A_LEAK_THAT_IS_CLEANED_UP : VISITS_FOR_A_LEAK;
    bool has_visits = !site->is_by_ticks && (visits_of(climb) >= fewest ||
                                             (!site->is_heap && climb.last->level - climb.first->level + 1 >=
                                                                    REFERENCES_FOR_A_LEAK_WITHOUT_VISITS));
    /* Blocks may only be taking the place of others, which came from elsewhere or had no stack yet. */
    bool adds_to_heap =
        !site->is_heap || 2 * (double)(climb.last->heap - climb.first->heap) >= bytes_of(climb);
    if (quiet_since(climb) >= length_of(climb))
        return SITE_IS_FLAT;
    if (!still_rises(climb) || !is_steady(climb))
        return has_visits && adds_to_heap ? SITE_IN_DOUBT : SITE_IS_FLAT;
    if (has_visits && adds_to_heap)
        return outlasts_bounds(climb) ? SITE_RISES : SITE_IN_DOUBT;
    /* Without a scan, a few visits cannot tell a pool from a leak. */
    bool lacks_scan = site->can_be_scanned && site->scanned.peaks == 0 && !site->is_by_ticks &&
                      !site->is_drivers && adds_to_heap && site->rise->peaks > LOST_VISITS_FOR_A_LEAK &&
                      visits_of(climb) > LOST_VISITS_FOR_A_LEAK;
    return lacks_scan ? SITE_IN_DOUBT : SITE_GROWS;
}

struct site_judgement judge_site(const struct site_facts *site)
{
    enum {
        FEWEST_STEPS = 4
    };
    struct climb whole;
    struct site_judgement best = {.trend = SITE_IS_FLAT};
    if (!find_lasting_steps(site, &whole))
        return best;
    if (!site->is_by_ticks && keeps_losing(whole))
        return judgement_on(whole, SITE_LOSES);
    /* The site may have served a set-up first, so its later steps are also judged alone, as long as they are
     * most of its rise or of its time. */
    for (struct climb climb = whole; climb.last - climb.first + 1 >= FEWEST_STEPS && !turns_over(site->rise);
         climb.first++) {
        if (2 * (climb.last->level - climb.first->level + 1) < whole.last->level - whole.first->level &&
            2 * (length_of(climb) + quiet_since(climb)) < length_of(whole) + quiet_since(whole))
            break;
        enum site_trend trend = trend_of(climb);
        if (trend == SITE_RISES)
            return judgement_on(climb, trend);
        if (trend != SITE_IS_FLAT && (best.trend == SITE_IS_FLAT || (best.has_ended && still_rises(climb))))
            best = judgement_on(climb, trend);
    }
    return best;
}

void site_sum_add(struct site_sum *sum, struct site_sum more)
{
    sum->growth = (struct growth){sum->growth.per_cycle + more.growth.per_cycle,
                                  sum->growth.low + more.growth.low, sum->growth.high + more.growth.high,
                                  more.growth.per_cycle > sum->growth.per_cycle ? more.growth.from_cycle
                                                                                : sum->growth.from_cycle};
    sum->bytes += more.bytes;
}

struct site_sum site_sums_all(const struct site_sums *sums)
{
    struct site_sum all = {0};
    for (enum site_trend trend = 0; trend < SITE_TREND_COUNT; trend++)
        site_sum_add(&all, sums->by_trend[trend]);
    return all;
}
