#include "sequence/shrinking.h"

#include <math.h>
#include <string.h>

#include "sequence/build_options.h"
#include "sequence/constants.h"
#include "sequence/validity.h"
#include "support/text.h"

enum {
    SMALL_SIZE = 1024
};

struct shrinker {
    struct arena *arena;  /* of the edits and the best sequence */
    struct arena scratch; /* of one candidate */
    struct sequence best;
    struct predicate predicate;
    bool has_stopped;
};

static bool is_extent(const struct call *call, int index)
{
    return call->function->parameters[index].type == TYPE_SIZE ||
           call->function->parameters[index].type == TYPE_OFFSET;
}

static double weight_of_call(const struct call *call)
{
    double weight = 1000 + (call->thread > 0) + (call_output(call) > 0) +
                    (double)call_argument(call, TYPE_WAIT_LIST)->count;
    for (int i = 0; i < call->function->parameter_count; i++) {
        const struct argument *argument = &call->arguments[i];
        weight += is_extent(call, i) || call->function->parameters[i].type == TYPE_MAP_FLAGS
                      ? log2(1 + (double)argument->value.number) / 64
                      : 0;
        weight += argument->kind == ARGUMENT_NEW_TEXT ||
                  (parameter_traits(call->function, i)->form == FORM_CALLBACK && !argument_is_null(argument));
    }
    const char *options = call->function->runs_compiler ? call_argument(call, TYPE_TEXT)->text : NULL;
    return weight + (text_same(options, NEUTRAL_BUILD_OPTION) ? 0.5 : options ? (double)strlen(options) : 0);
}

/* A call in the cycle outweighs any number of others. */
static double weight_of(const struct sequence *sequence)
{
    double weight = 1e9 * (double)sequence->phases[PHASE_CYCLE].count;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        FOR_EACH (const struct call, call, sequence->phases[phase])
            weight += weight_of_call(call);
    return weight;
}

/* A list of calls is copied for each candidate, and only the best one's is kept. */
static struct sequence begin_candidate(struct shrinker *shrinker)
{
    arena_free(&shrinker->scratch);
    return sequence_copy(&shrinker->scratch, &shrinker->best);
}

static bool try_candidate(struct shrinker *shrinker, const struct sequence *candidate)
{
    struct sequence mended;
    if (shrinker->has_stopped || !sequence_mend(&shrinker->scratch, candidate, &mended) ||
        mended.phases[PHASE_CYCLE].count == 0 || weight_of(&mended) > weight_of(&shrinker->best) - 1e-3)
        return false;
    enum answer answer = shrinker->predicate.ask(shrinker->predicate.context, &mended);
    shrinker->has_stopped = answer == ANSWER_STOP;
    if (answer == ANSWER_YES)
        sequence_mend(shrinker->arena, candidate, &shrinker->best);
    return answer == ANSWER_YES;
}

static void remove_calls(struct calls *calls, size_t first, size_t count)
{
    count = count < calls->count - first ? count : calls->count - first;
    memmove(calls->items + first, calls->items + first + count,
            (calls->count - first - count) * sizeof *calls->items);
    calls->count -= count;
}

/* Halves first, then quarters, down to single calls. */
static void remove_runs(struct shrinker *shrinker, enum phase phase)
{
    const struct calls *calls = &shrinker->best.phases[phase];
    for (size_t length = (calls->count + 1) / 2; length > 0; length = length > 1 ? (length + 1) / 2 : 0) {
        for (size_t first = 0; first < calls->count && !shrinker->has_stopped;) {
            struct sequence candidate = begin_candidate(shrinker);
            remove_calls(&candidate.phases[phase], first, length);
            first += try_candidate(shrinker, &candidate) ? 0 : length;
        }
    }
}

static void remove_unused(struct shrinker *shrinker)
{
    struct sequence candidate = begin_candidate(shrinker);
    candidate = sequence_without_unused(&shrinker->scratch, &candidate);
    try_candidate(shrinker, &candidate);
}

/* Each returns whether it had anything to change. */
typedef bool edit(struct arena *arena, struct sequence *sequence, enum phase phase, size_t index);

static bool drop_thread(struct arena *arena, struct sequence *sequence, enum phase phase, size_t index)
{
    struct call *call = &sequence->phases[phase].items[index];
    bool had_one = call->thread > 0;
    call->thread = 0;
    return had_one;
}

static bool drop_event(struct arena *arena, struct sequence *sequence, enum phase phase, size_t index)
{
    struct call *call = &sequence->phases[phase].items[index];
    if (argument_is_null(call_argument(call, TYPE_NEW_EVENT)) || call_is(call, "clEnqueueMarker"))
        return false;
    call_set_argument(arena, call, function_parameter(call->function, TYPE_NEW_EVENT), argument_number(0));
    return true;
}

/* What makes a call refused is left alone here and below. */
static bool drop_wait_list(struct arena *arena, struct sequence *sequence, enum phase phase, size_t index)
{
    struct call *call = &sequence->phases[phase].items[index];
    if (call->status == CL_INVALID_EVENT_WAIT_LIST || call->status == CL_INVALID_CONTEXT ||
        call_argument(call, TYPE_WAIT_LIST)->count == 0 ||
        function_parameter(call->function, TYPE_NEW_EVENT) < 0)
        return false;
    call_set_list(arena, call, TYPE_WAIT_LIST, NULL, 0);
    return true;
}

static bool drop_novelty(struct arena *arena, struct sequence *sequence, enum phase phase, size_t index)
{
    struct call *call = &sequence->phases[phase].items[index];
    struct argument source = *call_argument(call, TYPE_TEXTS);
    if (source.kind != ARGUMENT_NEW_TEXT)
        return false;
    source.kind = ARGUMENT_TEXT;
    call_set_argument(arena, call, function_parameter(call->function, TYPE_TEXTS), source);
    return true;
}

/* Whether a command, a sub-buffer or an image may reach further into the object than a small one goes. */
static bool needs_its_size(const struct sequence *sequence, uint32_t variable)
{
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        FOR_EACH (const struct call, call, sequence->phases[phase]) {
            uint64_t reach = 0;
            for (int i = 0; i < call->function->parameter_count; i++)
                if (is_extent(call, i))
                    reach += call->arguments[i].value.number;
            if (call_uses(call, variable) &&
                (reach > SMALL_SIZE || function_takes(call->function, TYPE_REGION) ||
                 function_takes(call->function, TYPE_BUFFER_REGION) ||
                 function_takes(call->function, TYPE_IMAGE_SHAPE)))
                return true;
        }
    }
    return false;
}

/* For sizes alone: the rows and slices of a rectangle or an image depend on each other. */
static bool make_small(struct arena *arena, struct sequence *sequence, enum phase phase, size_t index)
{
    struct call *call = &sequence->phases[phase].items[index];
    if (call->status < 0 || call_argument(call, TYPE_SIZE)->value.number <= SMALL_SIZE ||
        (call->function->effect == EFFECT_CREATE && needs_its_size(sequence, call->result)))
        return false;
    for (int i = 0; i < call->function->parameter_count; i++)
        if (is_extent(call, i))
            call_set_argument(
                arena, call, i,
                argument_number(call->function->parameters[i].type == TYPE_SIZE ? SMALL_SIZE : 0));
    return true;
}

static bool use_given_objects(struct arena *arena, struct sequence *sequence, enum phase phase, size_t index)
{
    const struct call *call = &sequence->phases[phase].items[index];
    bool is_context = call->function->result == TYPE_CONTEXT;
    if (!call->result || !(is_context || (call->function->result == TYPE_QUEUE &&
                                          call->arguments->value.variable == VARIABLE_CONTEXT)))
        return false;
    uint32_t *replacements = arena_alloc(arena, sequence->variable_count * sizeof *replacements);
    for (uint32_t i = 0; i < sequence->variable_count; i++)
        replacements[i] = i;
    replacements[call->result] = is_context ? VARIABLE_CONTEXT : VARIABLE_QUEUE;
    remove_calls(&sequence->phases[phase], index, 1);
    sequence_replace_variables(arena, sequence, replacements);
    return true;
}

static bool move_to_setup(struct arena *arena, struct sequence *sequence, enum phase phase, size_t index)
{
    struct call call = sequence->phases[phase].items[index];
    enum function_effect effect = call.function->effect;
    if (phase != PHASE_CYCLE || call.status != 0 ||
        (effect != EFFECT_CREATE && !function_sets_up_object(call.function)))
        return false;
    for (const struct call *earlier = sequence->phases[phase].items;
         earlier < &sequence->phases[phase].items[index]; earlier++)
        if ((earlier->result && call_uses(&call, earlier->result)) ||
            (call_output(earlier) && call_uses(&call, call_output(earlier))))
            return false;
    remove_calls(&sequence->phases[phase], index, 1);
    call.thread = 0;
    *APPEND(arena, &sequence->phases[PHASE_SETUP]) = call;
    /* A program cannot be built again while it has kernels, so its build goes with it. */
    for (size_t i = index; call.function->result == TYPE_PROGRAM && i < sequence->phases[phase].count; i++) {
        struct call build = sequence->phases[phase].items[i];
        if (build.function->effect == EFFECT_BUILD && build.status == 0 &&
            build.arguments->value.variable == call.result) {
            remove_calls(&sequence->phases[phase], i, 1);
            *APPEND(arena, &sequence->phases[PHASE_SETUP]) = build;
            break;
        }
    }
    sequence->phases[PHASE_TEARDOWN].count = 0;
    return true;
}

static void edit_each_call(struct shrinker *shrinker, edit *change)
{
    for (enum phase phase = PHASE_CYCLE + 1; phase-- > 0;) {
        for (size_t index = 0; index < shrinker->best.phases[phase].count && !shrinker->has_stopped;) {
            struct sequence candidate = begin_candidate(shrinker);
            index +=
                !change(shrinker->arena, &candidate, phase, index) || !try_candidate(shrinker, &candidate);
        }
    }
}

static bool drop_build_options(struct arena *arena, struct sequence *sequence, enum phase phase, size_t index)
{
    struct call *call = &sequence->phases[phase].items[index];
    if (call_build_options(arena, call).count == 0)
        return false;
    call_set_build_options(arena, call, "");
    return true;
}

static bool neutralise_build_options(struct arena *arena, struct sequence *sequence, enum phase phase,
                                     size_t index)
{
    if (!drop_build_options(arena, sequence, phase, index))
        return false;
    call_set_build_options(arena, &sequence->phases[phase].items[index], NEUTRAL_BUILD_OPTION);
    return true;
}

/* Takes one option out of every call that has it. */
static void remove_build_option(struct shrinker *shrinker, const char *unwanted)
{
    struct arena *arena = shrinker->arena;
    struct sequence candidate = begin_candidate(shrinker);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        FOR_EACH (struct call, call, candidate.phases[phase]) {
            struct string_list options = call_build_options(arena, call);
            struct string_list rest = {0};
            for (size_t i = 0; i < options.count; i++)
                if (!text_equal(options.items[i], unwanted))
                    *APPEND(arena, &rest) = options.items[i];
            if (rest.count < options.count)
                call_set_build_options(arena, call, text_join(arena, rest, " "));
        }
    }
    try_candidate(shrinker, &candidate);
}

static void shrink_build_options(struct shrinker *shrinker)
{
    edit_each_call(shrinker, drop_build_options);
    edit_each_call(shrinker, neutralise_build_options);
    struct string_list options = sequence_build_options(shrinker->arena, &shrinker->best);
    for (size_t i = 0; i < options.count; i++)
        remove_build_option(shrinker, options.items[i]);
}

struct sequence sequence_shrink(struct arena *arena, const struct sequence *sequence,
                                struct predicate predicate)
{
    static edit *const edits[] = {drop_novelty,      drop_thread,   drop_event, drop_wait_list,
                                  use_given_objects, move_to_setup, make_small};
    struct shrinker shrinker = {arena, .best = *sequence, .predicate = predicate};
    /* First, since they are private, and the time may run out. */
    if (sequence->is_recorded)
        shrink_build_options(&shrinker);
    for (size_t before = SIZE_MAX;
         shrinker.best.phases[PHASE_CYCLE].count < before && !shrinker.has_stopped;) {
        remove_runs(&shrinker, PHASE_CYCLE);
        before = shrinker.best.phases[PHASE_CYCLE].count;
        for (size_t i = 0; i < COUNT_OF(edits); i++) {
            remove_unused(&shrinker);
            edit_each_call(&shrinker, edits[i]);
        }
    }
    remove_runs(&shrinker, PHASE_SETUP);
    arena_free(&shrinker.scratch);
    return shrinker.best;
}
