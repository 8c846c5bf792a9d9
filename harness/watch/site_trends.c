#include "watch/site_trends.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "launch/worker.h"
#include "trace/stacks.h"

struct trends {
    struct arena *arena;
    const struct wire_watch *shared;
    const struct recording *recording;
    struct clocks when_warm;
    struct program_terms *terms;
    struct stack_reader *reader;
    struct site_growths growths;
};

/* Between two checkpoints the work is taken to be even. Before the first and after the last it has its mean
 * pace, since a loop may have run for long before its call was chosen as the cycle. */
static double cycle_at_work(const struct recording *recording, double work)
{
    const struct series *checkpoints = &recording->work;
    if (checkpoints->count < 2)
        return 0;
    const struct point *before = checkpoints->points;
    const struct point *after = checkpoints->points + checkpoints->count - 1;
    if (work >= (double)before->value && work <= (double)after->value) {
        for (after = before + 1; (double)after->value < work; after++)
            before = after;
    }
    double share = (work - (double)before->value) / fmax((double)(after->value - before->value), 1);
    return (double)before->cycle + share * (double)(after->cycle - before->cycle);
}

/* It may lie outside the cycles that were measured. */
static double cycle_of(const struct trends *trends, struct wire_step step)
{
    return trends->terms->is_against_time ? (double)step.tick - (double)trends->when_warm.tick
                                          : cycle_at_work(trends->recording, (double)step.work);
}

static double measured_cycle_of(const struct trends *trends, struct wire_step step)
{
    return fmin(fmax(cycle_of(trends, step), 0), (double)trends->recording->measured.cycles);
}

/* The driver must call back once a command has ended or a user event is set. */
static bool driver_owes_callbacks(const struct wire_holdings *holdings)
{
    return holdings->callbacks_waiting >= REFERENCES_THAT_SHOW_A_CAUSE &&
           2 * (holdings->user_events_unset + holdings->commands.unproven) < holdings->callbacks_waiting;
}

static struct site_sums *sums_for(const struct trends *trends, const struct site_growth *growth)
{
    const struct wire_site *site = growth->site;
    if (site->kind != SITE_HEAP)
        return site->kind == SITE_OBJECT ? &trends->terms->references : NULL;
    enum cause owner = stacks_owner(trends->reader, site);
    bool is_drivers = owner == CAUSE_DRIVER || (owner == CAUSE_UNKNOWN && site->is_in_driver);
    return is_drivers || (growth->waits_for_callback && growth->trend == SITE_RISES)
               ? &trends->terms->drivers_heap
               : &trends->terms->own_heap;
}

static void add_growth(struct trends *trends, const struct wire_site *site, const struct site_facts *facts,
                       struct site_judgement judgement)
{
    /* A rise that has ended, or that no cycle has seen, is spread over the whole run. */
    bool is_spread =
        judgement.has_ended ||
        measured_cycle_of(trends, judgement.last) - measured_cycle_of(trends, judgement.middle) < 1;
    struct wire_step from = is_spread ? judgement.first : judgement.middle;
    double cycles = is_spread ? fmax((double)trends->recording->measured.cycles, 1)
                              : cycle_of(trends, judgement.last) - cycle_of(trends, from);
    double rate = (double)(judgement.last.level - from.level) / cycles;
    double count = (double)(judgement.last.count - from.count);
    double margin = rate / fmax(fmin(count, judgement.last.visits - from.visits), 2);
    struct site_growth *growth = APPEND(trends->arena, &trends->growths);
    *growth = (struct site_growth){site, rate * facts->bytes_each, fmax(count, 0) / cycles,
                                   .trend = judgement.trend, .has_ended = judgement.has_ended};
    growth->waits_for_callback = site_is_held(&facts->scanned) &&
                                 facts->scanned.holder.kind == HOLDER_CALLBACK &&
                                 driver_owes_callbacks(&trends->shared->holdings);
    struct site_sums *sums = sums_for(trends, growth);
    if (sums)
        site_sum_add(&sums->by_trend[judgement.trend],
                     (struct site_sum){{rate, rate - margin, rate + margin,
                                        is_spread ? 0 : (uint64_t)measured_cycle_of(trends, from)},
                                       judgement.bytes});
}

/* `rise` is a copy, since the process may still be running. Returns whether it grows. */
static bool judge_one(struct trends *trends, const struct wire_site *site, const struct wire_rise *rise)
{
    bool is_heap = site->kind == SITE_HEAP;
    const struct function *call = *site->call ? function_named(WIRE_TEXT(trends->arena, site->call)) : NULL;
    double share_of_new = fmin((double)(site->most_objects + 1) / fmax((double)rise->level, 1), 1);
    struct site_facts facts = {
        rise,
        site->scanned,
        .live = is_heap ? site->live.bytes : site->live.count,
        .bytes_each = is_heap ? 1 : share_of_new * (double)site->bytes_ever / fmax((double)site->taken, 1),
        .is_heap = is_heap,
        .is_drivers = is_heap && site->is_in_driver,
        .is_of_builds = call && function_is_about_programs(call),
        .can_be_scanned = is_heap || (site->kind == SITE_OBJECT && site->object_type != OBJECT_MAP),
        .from = trends->terms->is_in_warm_up ? UINT64_MAX : trends->when_warm.work,
        .now = trends->shared->holdings.work};
    struct site_judgement judgement = judge_site(&facts);
    if (judgement.trend == SITE_IS_FLAT && trends->terms->is_against_time && !trends->terms->is_in_warm_up) {
        facts.is_by_ticks = true;
        facts.from = trends->when_warm.tick;
        facts.now = trends->when_warm.tick + trends->recording->measured.cycles;
        judgement = judge_site(&facts);
    }
    if (judgement.trend != SITE_IS_FLAT)
        add_growth(trends, site, &facts, judgement);
    return judgement.trend != SITE_IS_FLAT;
}

struct first_block {
    const struct wire_site *site;
    struct wire_step step;
};

static int by_frames_and_moment(const void *left, const void *right)
{
    const struct first_block *a = left;
    const struct first_block *b = right;
    int order = sites_compare_innermost(a->site, b->site);
    return order != 0 ? order : (a->step.work > b->step.work) - (a->step.work < b->step.work);
}

/* A table that doubles is allocated anew by whichever caller happens to fill it, so no one stack shows it
 * grow. */
static void judge_tables(struct trends *trends, struct first_block *blocks, size_t count)
{
    qsort(blocks, count, sizeof *blocks, by_frames_and_moment);
    for (size_t first = 0, end; first < count; first = end) {
        struct wire_rise rise = {0};
        for (end = first; end < count && sites_compare_innermost(blocks[first].site, blocks[end].site) == 0;
             end++)
            wire_rise_note(&rise, blocks[end].step, blocks[end].step.level, blocks[end].step.work);
        if (rise.step_count > 0 && 2 * rise.steps[0].level < rise.level)
            judge_one(trends, blocks[end - 1].site, &rise);
    }
}

struct site_growths site_trends_judge(struct arena *arena, const struct process_samples *samples,
                                      struct clocks when_warm, struct program_terms *terms)
{
    const struct wire_trace *trace = &samples->shared->trace;
    struct trends trends = {
        arena,     samples->shared, terms->is_against_time ? &samples->by_time : &samples->by_cycle,
        when_warm, terms,           .reader = stacks_open(arena, trace, NULL, &samples->device)};
    terms->references = terms->own_heap = terms->drivers_heap = (struct site_sums){0};
    terms->references_in_batches = terms->largest_turnover = 0;
    struct {
        struct first_block *items;
        size_t count;
    } single = {0};
    for (size_t i = 1; i < trace_site_count(trace); i++) {
        const struct wire_site *site = &trace->sites[i];
        if (site->rise.step_count == 0 || site->test != 0)
            continue;
        struct wire_rise rise = site->rise;
        double batch = wire_rise_is_in_batch(&rise) && rise.visits > LOST_VISITS_FOR_A_LEAK
                           ? (double)rise.largest_fall
                           : 0;
        terms->references_in_batches += site->kind == SITE_OBJECT ? batch : 0;
        terms->largest_turnover = fmax(terms->largest_turnover, site->kind == SITE_HEAP ? batch : 0);
        if (judge_one(&trends, site, &rise) || site->kind != SITE_HEAP || rise.peaks < rise.visits)
            continue;
        for (size_t step = 0; step < rise.step_count && step < WIRE_RISE_STEPS; step++)
            if (rise.steps[step].count == 1)
                *APPEND(arena, &single) = (struct first_block){site, rise.steps[step]};
    }
    if (single.count > 0)
        judge_tables(&trends, single.items, single.count);
    stacks_close(trends.reader);
    site_growths_sort(trends.growths);
    return trends.growths;
}
