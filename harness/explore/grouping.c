/* Groups the sequences that seem to have one root cause, and shrinks one of each group for its case. Each
 * keeps its own measurement, so a wrong guess here hides nothing from a baseline. */
#include "explore/searcher.h"

#include <math.h>
#include <stdlib.h>

#include "expect/site.h"
#include "os/interrupt.h"
#include "sequence/case_writer.h"

enum {
    FEW_CALLS = 6,
    /* A stack may grow in one sequence by chance and in another for good, and a driver's race may spoil a
     * try. */
    TRIES_A_STACK = 4
};

static const double seconds_to_shrink = 5;

static bool starts_or_follows_work(const struct function *function)
{
    enum function_effect effect = function->effect;
    return function_is_command(function) || effect == EFFECT_RECORD || effect == EFFECT_FINALIZE ||
           effect == EFFECT_SET_STATUS || effect == EFFECT_WAIT || effect == EFFECT_CARRY;
}

static bool only_creates(const struct sequence *sequence)
{
    FOR_EACH (const struct call, call, sequence->phases[PHASE_CYCLE])
        if (call->status < 0 || starts_or_follows_work(call->function))
            return false;
    return true;
}

/* A command that waits completes in the end. */
static enum outcome_axis ending_of(const struct lead *lead)
{
    return !lead->row || lead->row->outcome == OUTCOME_WAITS ? OUTCOME_COMPLETES : lead->row->outcome;
}

/* No cache explains what is lost, so a case that would show that is worth its time. */
static bool may_go_unjudged(const struct lead *lead, struct string_list signatures)
{
    return lead->is_too_slow && !signatures_meet(lead->screening.lost, signatures);
}

/* Every leaked command is allocated alike, whether it was refused or cancelled, so a stack alone says too
 * little. */
static bool may_have_same_cause(const struct suspect *suspect, const struct lead *lead)
{
    return suspect->outcome == lead->screening.outcome && (!lead->row || suspect->is_news == lead->is_news) &&
           suspect->is_tolerated == lead->is_tolerated &&
           (!suspect->is_too_slow || may_go_unjudged(lead, lead->screening.signatures)) &&
           (suspect->outcome != SCREENED_GROWING || suspect->only_creates || !lead->row ||
            suspect->ending == ending_of(lead) ||
            list_contains(suspect->functions, lead->row->subject->function->name));
}

/* What leaks holds on to other things, so one stack in common is the same root cause. But a leak in making an
 * object is in every sequence that makes one, and accounts only for its own stacks. */
static struct suspect *explaining_suspect(struct searcher *searcher, const struct lead *lead,
                                          struct string_list *unexplained)
{
    struct suspect *found = NULL;
    *unexplained = lead->screening.signatures;
    FOR_EACH (struct suspect, suspect, searcher->search->state.suspects) {
        if (!may_have_same_cause(suspect, lead) || !signatures_meet(suspect->signatures, *unexplained))
            continue;
        found = suspect;
        if (!suspect->only_creates || !lead->row ||
            list_contains(suspect->functions, lead->row->subject->function->name))
            return suspect;
        /* A compiler's stacks vary from one build to the next. */
        bool is_build = list_contains(suspect->functions, "clBuildProgram");
        struct string_list rest = {0};
        for (size_t i = 0; i < unexplained->count; i++) {
            const char *signature = unexplained->items[i];
            if (!list_contains(suspect->signatures, signature) &&
                (!is_build || list_contains(lead->screening.outside_builds, signature)))
                *APPEND(searcher->arena, &rest) = signature;
        }
        *unexplained = rest;
    }
    bool is_in_build = found && lead->row->subject->function->effect == EFFECT_BUILD;
    return unexplained->count == 0 || is_in_build ? found : NULL;
}

static void add_to_group(struct arena *arena, struct suspect *suspect, const struct lead *lead)
{
    if (lead->row || suspect->sequences.count == 0) {
        *APPEND(arena, &suspect->sequences) = lead->measured.name;
        *APPEND(arena, &suspect->screened) = lead->measured;
    }
    bool is_about_it = lead->row && (!suspect->only_creates || suspect->functions.count == 0 ||
                                     lead->row->subject->function->effect == EFFECT_BUILD);
    if (is_about_it && !list_contains(suspect->functions, lead->row->subject->function->name))
        *APPEND(arena, &suspect->functions) = lead->row->subject->function->name;
}

static const char *summary_of(struct arena *arena, const struct lead *lead)
{
    static const char *const outcomes[] = {"", " behind a user event", " that a user event cancels",
                                           " that is refused", " that runs out of host memory"};
    if (!lead->row)
        return "These calls, which explore chose at random, leave nothing behind.";
    return arena_format(
        arena, "A call of %s%s %s.", lead->row->subject->function->name, outcomes[lead->row->outcome],
        lead->screening.outcome == SCREENED_GROWING ? "leaves nothing behind" : "neither crashes nor hangs");
}

/* Shrinking could slip from what is new to an accepted leak with the same innermost frames. */
static bool has_accepted_site(const struct searcher *searcher, const struct lead *lead)
{
    FOR_EACH (struct finding, site, lead->measured.sites)
        if (lead->is_news && sites_are_among((struct findings){site, 1}, searcher->accepted->sites))
            return true;
    return false;
}

static void add_suspect(struct searcher *searcher, struct screener *screener, const struct lead *lead,
                        const struct sequence *sequence, struct string_list wanted, bool shows_alone)
{
    struct arena *arena = searcher->arena;
    enum screening_outcome outcome = lead->screening.outcome;
    struct arena scratch = {0};
    struct string_list stacks = {0};
    for (size_t i = 0; i < lead->screening.long_signatures.count; i++)
        for (size_t j = 0; j < wanted.count; j++)
            if (text_starts_with(lead->screening.long_signatures.items[i], wanted.items[j]))
                *APPEND(&scratch, &stacks) = lead->screening.long_signatures.items[i];
    /* Each try costs many builds, and a cycle of few calls around a build has little to lose. */
    bool is_worth_it = (!sequence_builds_in_cycle(sequence) || sequence_cycle_length(sequence) > FEW_CALLS) &&
                       shows_alone && !has_accepted_site(searcher, lead) &&
                       !sequence_generates_code_in_cycle(sequence);
    struct sequence small = !is_worth_it
                                ? *sequence
                                : shrink_by_screening(&scratch, screener, sequence, outcome, stacks,
                                                      seconds_now() + seconds_to_shrink, &searcher->progress);
    struct suspect *suspect = APPEND(arena, &searcher->search->state.suspects);
    *suspect = (struct suspect){
        list_contains(wanted, REFUSED_YET_RUN) ? REFUSED_YET_RUN : lead->measured.name,
        arena_format(arena, "%s", sequence_as_case(&scratch, &small, summary_of(&scratch, lead))),
        lead->position,
        outcome,
        wanted,
        .ending = ending_of(lead),
        .only_creates = only_creates(&small),
        .is_news = lead->is_news,
        .is_tolerated = lead->is_tolerated,
        .is_too_slow = may_go_unjudged(lead, wanted)};
    add_to_group(arena, suspect, lead);
    arena_free(&scratch);
}

static bool is_given_up(const struct searcher *searcher, struct string_list signatures)
{
    for (size_t i = 0; i < signatures.count; i++)
        if (times_listed(searcher->unsteady, signatures.items[i]) < TRIES_A_STACK)
            return false;
    return true;
}

static bool shows_alone(struct searcher *searcher, struct screener *screener, struct lead *lead,
                        const struct sequence *sequence, struct string_list signatures)
{
    if (lead->screening.outcome == SCREENED_HANG || sequence_builds_in_cycle(sequence) ||
        lead->measured.tries > 1)
        return lead->measured.shown == lead->measured.tries;
    if (is_given_up(searcher, signatures))
        return false;
    if (lead_try_again(screener, lead, sequence))
        return true;
    for (size_t i = 0; i < signatures.count; i++)
        *APPEND(searcher->arena, &searcher->unsteady) = signatures.items[i];
    return false;
}

/* A group is best shown by a sequence that never fails to. Returns false for a lead that should wait for one.
 */
static bool group_lead(struct searcher *searcher, struct screener *screener, struct lead *lead,
                       const struct sequence *sequence, bool may_wait)
{
    struct arena scratch = {0};
    struct string_list unexplained;
    struct suspect *suspect = explaining_suspect(searcher, lead, &unexplained);
    bool is_steady = false;
    struct sequence own;
    if (!suspect) {
        own = sequence ? *sequence : matrix_cell(&scratch, lead->row, lead->cell).sequence;
        sequence = &own;
        searcher->progress.job_name = lead->measured.name;
        is_steady = may_wait && shows_alone(searcher, screener, lead, sequence, unexplained);
        /* The new try may have shown other stacks. */
        suspect = explaining_suspect(searcher, lead, &unexplained);
    }
    if (suspect)
        add_to_group(searcher->arena, suspect, lead);
    else if (is_steady || !may_wait)
        add_suspect(searcher, screener, lead, sequence, unexplained, is_steady);
    arena_free(&scratch);
    return suspect || is_steady || !may_wait;
}

/* A leak that needs no error is best shown without one. */
static int plainest_first(const void *left, const void *right)
{
    const struct lead *a = left;
    const struct lead *b = right;
    if (ending_of(a) != ending_of(b))
        return ending_of(a) < ending_of(b) ? -1 : 1;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

/* Growth never has the same cause as a crash or a hang, so the two kinds are grouped side by side. */
static void group_own_leads(struct searcher *searcher, struct screener *screener)
{
    struct screener *of_failures = searcher->screeners.items[searcher->screeners.count - 1];
    struct leads waiting = {0};
    FOR_EACH (struct lead, lead, searcher->leads) {
        if (searcher->failure || interrupt_is_pending())
            break;
        if (screener !=
            (lead->screening.outcome == SCREENED_GROWING ? searcher->screeners.items[0] : of_failures))
            continue;
        screener_set_deadline(screener,
                              searcher_deadline_of(searcher, lead->measured.name, searcher->deadline));
        if (!group_lead(searcher, screener, lead, NULL, true))
            *APPEND(searcher->arena, &waiting) = *lead;
    }
    screener_set_deadline(screener, INFINITY);
    FOR_EACH (struct lead, lead, waiting)
        group_lead(searcher, screener, lead, NULL, false);
}

static int by_position(const void *left, const void *right)
{
    const struct suspect *a = left;
    const struct suspect *b = right;
    return (a->position > b->position) - (a->position < b->position);
}

void searcher_group_leads(struct searcher *searcher)
{
    struct search_state *state = &searcher->search->state;
    if (searcher->leads.count > 0)
        qsort(searcher->leads.items, searcher->leads.count, sizeof *searcher->leads.items, plainest_first);
    searcher_use_all_screeners(searcher, group_own_leads);
    if (state->suspects.count > 0)
        qsort(state->suspects.items, state->suspects.count, sizeof *state->suspects.items, by_position);
}

void searcher_group_random_lead(struct searcher *searcher, struct lead *lead, const struct sequence *sequence)
{
    if (!group_lead(searcher, searcher->screeners.items[0], lead, sequence, true))
        group_lead(searcher, searcher->screeners.items[0], lead, sequence, false);
}
