/* How often one sequence is screened, and what its tries add up to. */
#include "explore/searcher.h"

#include <math.h>
#include <string.h>

#include "expect/sequence_comparison.h"
#include "expect/site.h"
#include "judge/thresholds.h"

enum {
    /* A leak in a common path shows in thousands of sequences, and so many of them prove that it is steady.
     */
    SEQUENCES_TO_REPEAT_A_STACK = 6,
    TRIES_OF_A_LOSS = 3,
    TRIES_OF_NEWS = 3,
    /* A site that is known to come and go may well show three times running. */
    TRIES_OF_AN_INTERMITTENT_SITE = 12,
    /* PoCL keeps up to 2.5 kB of heap for each new kernel, in a cache that takes minutes to fill. Much faster
     * growth is worth those minutes at any profile. */
    BYTES_OF_A_CACHED_KERNEL = 8192
};

bool outcome_is_problem(enum screening_outcome outcome)
{
    return outcome == SCREENED_GROWING || outcome == SCREENED_CRASH || outcome == SCREENED_HANG;
}

static bool is_fatal(enum screening_outcome outcome)
{
    return outcome == SCREENED_CRASH || outcome == SCREENED_HANG;
}

size_t times_listed(struct string_list list, const char *text)
{
    size_t times = 0;
    for (size_t i = 0; i < list.count; i++)
        times += text_equal(list.items[i], text);
    return times;
}

double searcher_deadline_of(const struct searcher *searcher, const char *name, double usual)
{
    return sequence_is_owed(searcher->accepted, name) ? INFINITY : usual;
}

static struct screened_sequence record_of(const char *name, struct screening screening)
{
    enum sequence_outcome outcome = screening.outcome == SCREENED_CRASH  ? SEQUENCE_CRASHES
                                    : screening.outcome == SCREENED_HANG ? SEQUENCE_HANGS
                                                                         : SEQUENCE_GROWS;
    return (struct screened_sequence){name, outcome, .tries = 1, .shown = 1, .sites = screening.sites};
}

/* It counts against no sequence, but a later run knows its site as one that comes and goes. On a busy machine
 * a driver's threads lag in hundreds of sequences, so growth is noted once for each site. */
static void note_transient_problem(struct searcher *searcher, const char *name, struct screening screening)
{
    if (screening.outcome == SCREENED_GROWING) {
        if (sites_are_among(screening.sites, searcher->transient_sites) ||
            (searcher->accepted && sites_are_among(screening.sites, searcher->accepted->intermittent_sites)))
            return;
        sites_add(searcher->arena, &searcher->transient_sites, screening.sites);
    }
    struct screened_sequence *record = APPEND(searcher->arena, &searcher->search->state.screened);
    *record = record_of(name, screening);
    record->shown = 0;
}

/* A failure may come of what an earlier sequence did to the worker, so it must show again in a new one. A
 * hang must show twice even there, since the machine may have stalled. */
static struct screening screen_briefly(struct searcher *searcher, struct screener *screener, const char *name,
                                       const struct sequence *sequence)
{
    struct screening screening = screener_run(screener, sequence, false);
    for (int tries = 1; tries < TRIES_OF_A_LOSS && !sequence_runs_out_of_memory(name); tries++) {
        bool has_failed = screening.outcome == SCREENED_FAILED || screening.outcome == SCREENED_NOT_REFUSED;
        bool may_be_inherited =
            !screening.was_alone && (is_fatal(screening.outcome) || (has_failed && !screening.failed_call));
        bool may_be_a_stall = screening.outcome == SCREENED_HANG && tries == 1;
        if (!may_be_inherited && !may_be_a_stall &&
            !(has_failed && sequence_is_owed(searcher->accepted, name)))
            break;
        struct screening alone = screener_run(screener, sequence, false);
        if (alone.outcome == SCREENED_OUT_OF_TIME)
            break;
        if (is_fatal(screening.outcome) && !is_fatal(alone.outcome))
            note_transient_problem(searcher, name, screening);
        screening = alone;
    }
    return screening;
}

/* A longer run lets a small cache fill, and measures a leak more closely. */
static struct screening screen_for_longer(struct searcher *searcher, struct screener *screener,
                                          const char *name, const struct sequence *sequence,
                                          struct screening brief)
{
    struct screening longer = screener_run(screener, sequence, true);
    bool has_settled = longer.outcome == SCREENED_FLAT || longer.outcome == SCREENED_UNSETTLED;
    if (has_settled && brief.outcome == SCREENED_GROWING)
        note_transient_problem(searcher, name, brief);
    if (is_fatal(longer.outcome) && !sequence_runs_out_of_memory(name))
        note_transient_problem(searcher, name, longer);
    return has_settled || longer.outcome == SCREENED_GROWING ? longer : brief;
}

bool lead_try_again(struct screener *screener, struct lead *lead, const struct sequence *sequence)
{
    struct screened_sequence *measured = &lead->measured;
    screener_stop(screener);
    struct screening again = screener_run(screener, sequence, true);
    bool is_shown = again.outcome == lead->screening.outcome;
    bool is_absent = again.outcome == SCREENED_FLAT || again.outcome == SCREENED_UNSETTLED ||
                     (again.outcome == SCREENED_GROWING && !is_shown);
    measured->tries += is_shown || is_absent;
    measured->shown += is_shown;
    if (!is_shown || again.outcome != SCREENED_GROWING)
        return !is_absent;
    struct screened_sequence other = record_of(measured->name, again);
    double least = fmin(sequence_rate(measured), sequence_rate(&other));
    double most = fmax(sequence_rate(measured), sequence_rate(&other));
    /* A race that is lost in only some cycles is lost in another share of them each time. */
    bool is_in_some_cycles = measured->sites.items->blocks_per_cycle < BLOCKS_OF_A_STEADY_SITE;
    double factor = is_in_some_cycles ? CEILING_HEADROOM : FACTOR_THAT_STAYS_LEVEL;
    measured->rate_varies = measured->rate_varies || most > factor * least + SLACK_OF_A_BLOCK;
    /* What else grew was a pool that filled, or was left over from an earlier sequence. */
    if (sequence_rate(&other) < sequence_rate(measured)) {
        measured->sites = again.sites;
        lead->screening = again;
    }
    return true;
}

static bool is_news(struct searcher *searcher, const struct screened_sequence *measured)
{
    return searcher->accepted && searcher->accepted->sequences.count > 0 &&
           !sequence_compare(searcher->arena, searcher->search->baseline, searcher->accepted, measured)
                .is_expected;
}

void searcher_repeat(struct searcher *searcher, struct screener *screener, struct lead *lead,
                     const struct sequence *sequence)
{
    const char *signature = *lead->screening.long_signatures.items;
    if (times_listed(searcher->steady, signature) >= SEQUENCES_TO_REPEAT_A_STACK &&
        !list_contains(searcher->unsteady, signature))
        return;
    bool is_known_to_vary =
        searcher->accepted && sites_are_of_a_known_race(searcher->accepted, lead->measured.sites);
    int tries = lead->screening.outcome == SCREENED_HANG ? 2
                : is_known_to_vary                       ? TRIES_OF_AN_INTERMITTENT_SITE
                                                         : TRIES_OF_NEWS;
    bool was_on_one_core = screener_use_one_core(screener, false);
    for (int try = 1; try < tries && !sequence_is_intermittent(&lead->measured); try++) {
        screener_use_one_core(screener, try % 2 == 0);
        lead_try_again(screener, lead, sequence);
    }
    screener_use_one_core(screener, was_on_one_core);
    screener_stop(screener);
    *APPEND(searcher->arena,
            sequence_is_intermittent(&lead->measured) ? &searcher->unsteady : &searcher->steady) = signature;
}

/* Growth that a cache of kernels may explain is judged only where there is a reason to take minutes. */
static void decide_on_slow_case(const struct searcher *searcher, struct lead *lead)
{
    const struct run_settings *settings = searcher->search->settings;
    const char *name = lead->measured.name;
    const struct sequence_record *record =
        searcher->accepted ? sequence_index_find(searcher->accepted->sequences, name) : NULL;
    bool was_judged = record && record->growth && !record->growth->is_unjudged;
    bool was_named = list_contains(settings->explore.patterns, name) ||
                     list_contains(settings->explore.patterns, name + strlen(EXPLORE_FAMILY));
    lead->is_too_slow = settings->profile->leaves_out[PACE_VERY_SLOW] && !was_named && !was_judged &&
                        !lead->is_news && sequence_rate(&lead->measured) <= BYTES_OF_A_CACHED_KERNEL;
    /* A scan sees a loss in only some runs, which must not decide a night whose growth is the baseline's. */
    if (record && record->growth)
        lead->screening.lost = (struct string_list){0};
}

struct lead searcher_measure(struct searcher *searcher, struct screener *screener, const char *name,
                             uint64_t flat_tries, const struct sequence *sequence)
{
    struct screening screening = screen_briefly(searcher, screener, name, sequence);
    if ((screening.outcome == SCREENED_GROWING || screening.outcome == SCREENED_UNSETTLED) &&
        !sequence_builds_in_cycle(sequence))
        screening = screen_for_longer(searcher, screener, name, sequence, screening);
    if (screening.outcome == SCREENED_UNAVAILABLE)
        searcher->failure = screening.reason;
    struct lead lead = {record_of(name, screening), screening, .size = sequence->phases[PHASE_CYCLE].count};
    if (!outcome_is_problem(screening.outcome) ||
        (is_fatal(screening.outcome) && sequence_runs_out_of_memory(name)))
        return lead;
    lead.measured.tries += flat_tries;
    if (is_news(searcher, &lead.measured))
        searcher_repeat(searcher, screener, &lead, sequence);
    lead.is_news = is_news(searcher, &lead.measured);
    if (screening.outcome == SCREENED_GROWING && sequence_generates_code_in_cycle(sequence))
        decide_on_slow_case(searcher, &lead);
    double tolerances[METRIC_COUNT];
    tolerances_for_case(searcher->search->settings->tolerances, name, tolerances);
    lead.is_tolerated =
        screening.outcome == SCREENED_GROWING && sequence_rate(&lead.measured) <= tolerances[METRIC_HEAP];
    return lead;
}
