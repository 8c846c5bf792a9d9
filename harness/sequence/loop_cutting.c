/* Cuts one iteration of a loop out of a recording. */
#include "sequence/replay.h"

#include "support/text.h"

static uint32_t made_by(const struct call *call)
{
    return call->result ? call->result : call_output(call);
}

static bool sets_same_argument(const struct call *a, const struct call *b)
{
    return a->function->effect == EFFECT_SET_ARGUMENT && call_subject(a) == call_subject(b) &&
           call_argument(a, TYPE_NUMBER)->value.number == call_argument(b, TYPE_NUMBER)->value.number;
}

/* Of what came before the cycle, only objects and their settings matter. */
static void add_to_setup(struct arena *arena, struct calls *setup, struct call call)
{
    enum function_effect effect = call.function->effect;
    call.thread = 0;
    if (call.status != 0)
        return;
    if (function_is_command(call.function) && call_output(&call) &&
        call_argument(&call, TYPE_QUEUE)->value.variable) {
        const struct argument marker[] = {*call_argument(&call, TYPE_QUEUE), argument_number(0),
                                          argument_number(0), *call_argument(&call, TYPE_NEW_EVENT)};
        *APPEND(arena, setup) = call_of(arena, "clEnqueueMarkerWithWaitList", marker);
    } else if (effect == EFFECT_CREATE || function_sets_up_object(call.function)) {
        *APPEND(arena, setup) = call;
    }
}

static void drop_replaced_arguments(struct calls *setup)
{
    size_t first_kept = setup->count;
    for (size_t i = setup->count; i-- > 0;) {
        const struct call *call = &setup->items[i];
        bool is_replaced = false;
        for (size_t later = first_kept;
             call->function->effect == EFFECT_SET_ARGUMENT && later < setup->count && !is_replaced; later++)
            is_replaced = sets_same_argument(&setup->items[later], call);
        if (!is_replaced)
            setup->items[--first_kept] = *call;
    }
    struct calls kept = {setup->items + first_kept, setup->count - first_kept};
    for (size_t i = 0; i < kept.count; i++)
        setup->items[i] = kept.items[i];
    setup->count = kept.count;
}

/* An object that outlives its iteration takes the place of the one that was made an iteration earlier. */
static void add_carries(struct arena *arena, const struct sequence *recording, struct loop loop,
                        struct calls *cycle)
{
    const struct call *calls = recording->phases[PHASE_CYCLE].items;
    const struct lifetime *lifetimes = replay_lifetimes(arena, recording);
    size_t reach = MOST_CARRIES * loop.length;
    size_t count = 0;
    for (size_t i = loop.start > reach ? loop.start - reach : 0; i < loop.start && count < MOST_CARRIES;
         i++) {
        struct lifetime old = lifetimes[made_by(&calls[i])];
        const struct call *next = &calls[i + loop.length];
        if (!old.is_released || old.last_use <= loop.start || old.last_use - old.made > reach ||
            next->function != calls[i].function || !made_by(next) ||
            lifetimes[made_by(next)].last_use <= loop.start + loop.length)
            continue;
        *APPEND(arena, cycle) = call_of(
            arena, "carry", (struct argument[]){argument_of(made_by(&calls[i])), argument_of(made_by(next))});
        count++;
    }
}

/* A thread that also makes calls outside the iteration lives as long as the program, for all that a replay
 * can tell. */
static bool is_short_lived(struct calls calls, struct loop loop, uint32_t thread)
{
    size_t first = 0;
    size_t last = calls.count - 1;
    while (calls.items[first].thread != thread)
        first++;
    while (calls.items[last].thread != thread)
        last--;
    return last - first < loop.length;
}

static void mark_new_source(struct arena *arena, struct call *call, const struct call *iteration_before)
{
    struct argument source = *call_argument(call, TYPE_TEXTS);
    if (source.kind != ARGUMENT_TEXT || call->function->result != TYPE_PROGRAM ||
        text_same(source.text, call_argument(iteration_before, TYPE_TEXTS)->text))
        return;
    source.kind = ARGUMENT_NEW_TEXT;
    call_set_argument(arena, call, function_parameter(call->function, TYPE_TEXTS), source);
}

struct sequence replay_cut_out(struct arena *arena, const struct sequence *recording, struct loop loop)
{
    struct calls calls = recording->phases[PHASE_CYCLE];
    struct sequence cut = {.variable_count = recording->variable_count, .is_recorded = true};
    FOR_EACH (const struct call, call, recording->phases[PHASE_SETUP])
        add_to_setup(arena, &cut.phases[PHASE_SETUP], *call);
    for (size_t i = 0; i < loop.start; i++)
        add_to_setup(arena, &cut.phases[PHASE_SETUP], calls.items[i]);
    drop_replaced_arguments(&cut.phases[PHASE_SETUP]);

    for (size_t i = loop.start; i < loop.start + loop.length; i++) {
        struct call call = calls.items[i];
        call.thread = call.thread && is_short_lived(calls, loop, call.thread) ? call.thread : 0;
        if (loop.repeats)
            mark_new_source(arena, &call, &calls.items[i - loop.length]);
        *APPEND(arena, &cut.phases[PHASE_CYCLE]) = call;
    }
    if (loop.repeats)
        add_carries(arena, recording, loop, &cut.phases[PHASE_CYCLE]);
    return sequence_without_unused(arena, &cut);
}
