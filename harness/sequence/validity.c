#include "sequence/validity.h"

#include "sequence/constants.h"
#include "sequence/object_model.h"

struct mender {
    struct arena *arena;
    struct object_model model;
    struct calls *kept;
    const char *first_change;
    const char *first_loss; /* of a call, or of a part of one */
};

static void note_change(struct mender *mender, const char *reason)
{
    mender->first_change = mender->first_change ? mender->first_change : reason;
}

static void note_loss(struct mender *mender, const struct call *call, const char *reason)
{
    reason = arena_format(mender->arena, "%s: %s", call->function->name, reason);
    note_change(mender, reason);
    if (!mender->first_loss && mender->model.phase == PHASE_CYCLE)
        mender->first_loss = reason;
}

static void keep(struct mender *mender, struct call call)
{
    /* Drivers differ in what a wait gives once a command has been cancelled. */
    if (call.function->effect == EFFECT_WAIT && mender->model.has_cancelled)
        call.status = STATUS_UNKNOWN;
    *APPEND(mender->arena, mender->kept) = call;
    model_apply(&mender->model, &call);
}

/* Only commands of that queue or context, or with NULL all. */
static void finish_commands(struct mender *mender, const struct object *of, uint32_t thread)
{
    for (size_t i = 0; i < mender->model.pending.count;) {
        const struct object *queue = mender->model.pending.items[i].queue;
        if ((of && of != queue && of != queue->context) ||
            model_object(&mender->model, queue->variable) != queue) {
            i++;
            continue;
        }
        note_change(mender, "a command is never waited for");
        struct call finish =
            call_of(mender->arena, "clFinish", (struct argument[]){argument_of(queue->variable)});
        finish.thread = thread;
        keep(mender, finish);
    }
}

/* Returns whether the call still has a point. */
static bool drop_gone_events(struct mender *mender, struct call *call)
{
    const struct argument *list = call_argument(call, TYPE_WAIT_LIST);
    struct argument alive = argument_list(mender->arena, list->items, list->count);
    alive.count = 0;
    FOR_EACH (const struct value, event, *list)
        if (model_object(&mender->model, event->variable))
            alive.items[alive.count++] = *event;
    if (call->status < 0 || alive.count == list->count)
        return true;
    note_loss(mender, call, "its wait list has an event to which the sequence holds no reference");
    call_set_list(mender->arena, call, TYPE_WAIT_LIST, alive.items, alive.count);
    return alive.count > 0 || function_parameter(call->function, TYPE_NEW_EVENT) >= 0;
}

static void consider(struct mender *mender, struct call call)
{
    struct object_model *model = &mender->model;
    if (call_argument(&call, TYPE_WAIT_LIST)->count > 0 && !drop_gone_events(mender, &call))
        return;
    const char *objection = model_objection(model, &call);
    if (objection) {
        note_loss(mender, &call, objection);
        return;
    }
    const struct object *released = model_released(model, &call);
    if (released && released->type == TYPE_QUEUE && released->references == 1)
        finish_commands(mender, released, call.thread);
    if (released && call.function->effect == EFFECT_FREE)
        finish_commands(mender, released->context, call.thread);
    keep(mender, call);
}

/* A block's release names its context too, and a map's its queue and its memory. */
static struct call release_of(struct arena *arena, const struct object *object)
{
    const char *own =
        object->type == TYPE_EVENT || !object->maker.function ? NULL : object->maker.function->release;
    const struct function *release = function_named(own ? own : opencl_types[object->type].release);
    struct argument arguments[MOST_ARGUMENTS] = {0};
    const struct object *named[] = {object->uses[0], object->uses[1], object};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (named[i] && function_takes(release, named[i]->type))
            arguments[function_parameter(release, named[i]->type)] = argument_of(named[i]->variable);
    return call_of(arena, release->blocking_form ? release->blocking_form : release->name, arguments);
}

static void release_surplus(struct mender *mender, bool of_maps)
{
    for (size_t i = mender->model.objects.count; i-- > 0;) {
        const struct object *object = mender->model.objects.items[i];
        for (int left = object->references - object->lasting_references;
             left > 0 && (object->type == TYPE_MAP) == of_maps; left--) {
            note_change(mender, "an object is never released");
            consider(mender, release_of(mender->arena, object));
        }
    }
}

static void settle(struct mender *mender)
{
    struct object_model *model = &mender->model;
    for (size_t i = 0; i < model->objects.count; i++) {
        const struct object *event = model->objects.items[i];
        bool lasts = model->phase == PHASE_SETUP && event->references > 0;
        if (object_is_user_event(event) && !event->is_ready && (event->is_awaited || lasts)) {
            note_change(mender, "a user event is never set");
            keep(mender,
                 call_of(mender->arena, "clSetUserEventStatus",
                         (struct argument[]){argument_of(event->variable), argument_number(CL_COMPLETE)}));
        }
    }
    if (model->phase != PHASE_SETUP)
        release_surplus(mender, true);
    finish_commands(mender, NULL, 0);
}

static bool is_carry(const struct call *call)
{
    return call->function->effect == EFFECT_CARRY;
}

/* What a cycle may release is its own, and what it replaces by carrying. */
static void begin_phase(struct mender *mender, enum phase phase, struct calls calls)
{
    struct object_model *model = &mender->model;
    model->phase = phase;
    size_t alive = 0;
    for (size_t i = 0; i < model->objects.count; i++) {
        struct object *object = model->objects.items[i];
        object->lasting_references = phase == PHASE_TEARDOWN ? !object->maker.function : object->references;
        if (object->references > 0)
            model->objects.items[alive++] = object;
    }
    model->objects.count = alive;
    FOR_EACH (const struct call, call, calls) {
        struct object *replaced =
            is_carry(call) ? model_object(model, call->arguments[0].value.variable) : NULL;
        if (replaced && replaced->maker.function)
            replaced->lasting_references = 0;
    }
}

/* Returns a carry that cannot be made, or NULL. */
static const struct call *close_cycle(struct mender *mender, struct calls calls,
                                      const enum opencl_type *types_before)
{
    struct object_model *model = &mender->model;
    FOR_EACH (const struct call, call, calls) {
        struct object *carried =
            is_carry(call) ? model_object(model, call->arguments[1].value.variable) : NULL;
        if (is_carry(call) &&
            (!carried || carried->lasting_references > 0 || !opencl_types[carried->type].can_be_carried ||
             carried->type != types_before[call->arguments[0].value.variable]))
            return call;
        if (carried)
            carried->lasting_references = 1;
    }
    release_surplus(mender, false);
    FOR_EACH (const struct call, call, calls) {
        uint32_t to = is_carry(call) ? call->arguments[0].value.variable : 0;
        uint32_t from = is_carry(call) ? call->arguments[1].value.variable : 0;
        if (!to)
            continue;
        if (model_object(model, to) || !model_object(model, from))
            return call;
        model->variables[to] = model->variables[from];
        model->variables[to]->variable = to;
        model->variables[from] = NULL;
        *APPEND(mender->arena, mender->kept) = *call;
    }
    return NULL;
}

static const struct call *run_phase(struct mender *mender, enum phase phase, struct calls calls,
                                    uint32_t variable_count, struct calls *kept)
{
    enum opencl_type *types = arena_alloc(mender->arena, variable_count * sizeof *types);
    for (uint32_t i = FIXED_VARIABLES; i < variable_count; i++)
        if (model_object(&mender->model, i) && mender->model.variables[i]->references == 1)
            types[i] = mender->model.variables[i]->type;
    *kept = (struct calls){0};
    mender->kept = kept;
    begin_phase(mender, phase, phase == PHASE_CYCLE ? calls : *kept);
    FOR_EACH (const struct call, call, calls)
        if (phase != PHASE_CYCLE || !is_carry(call))
            consider(mender, *call);
    settle(mender);
    if (phase == PHASE_CYCLE)
        return close_cycle(mender, calls, types);
    if (phase == PHASE_TEARDOWN)
        release_surplus(mender, false);
    return NULL;
}

static bool is_balanced(const struct object_model *model)
{
    for (size_t i = 0; i < model->objects.count; i++)
        if (model->objects.items[i]->references > model->objects.items[i]->lasting_references)
            return false;
    return model->pending.count == 0;
}

/* The cycle runs twice, since what the first leaves in a kernel's arguments is what the second finds. */
static bool mend(struct arena *arena, struct sequence given, struct sequence *mended,
                 const char **first_change, const char **first_loss)
{
    uint32_t count = given.variable_count;
    *mended = given;
    *first_change = "an object cannot be carried to the next cycle";
    for (int failed = 0; failed <= MOST_CARRIES; failed++) {
        struct mender mender = {arena, model_start(arena, &given),
                                .first_change = failed ? *first_change : NULL};
        run_phase(&mender, PHASE_SETUP, given.phases[PHASE_SETUP], count, &mended->phases[PHASE_SETUP]);
        const struct call *carry =
            run_phase(&mender, PHASE_CYCLE, given.phases[PHASE_CYCLE], count, &mended->phases[PHASE_CYCLE]);
        if (carry) {
            struct calls others = {0};
            FOR_EACH (const struct call, call, given.phases[PHASE_CYCLE])
                if (call != carry)
                    *APPEND(arena, &others) = *call;
            given.phases[PHASE_CYCLE] = others;
            continue;
        }
        *first_change = mender.first_change;
        *first_loss = mender.first_loss;
        mender.first_change = NULL;
        struct calls again;
        bool repeats = is_balanced(&mender.model) &&
                       !run_phase(&mender, PHASE_CYCLE, mended->phases[PHASE_CYCLE], count, &again) &&
                       !mender.first_change;
        if (repeats)
            run_phase(&mender, PHASE_TEARDOWN, given.phases[PHASE_TEARDOWN], count,
                      &mended->phases[PHASE_TEARDOWN]);
        *first_change = *first_change ? *first_change : mender.first_change;
        return repeats && is_balanced(&mender.model);
    }
    return false;
}

bool sequence_mend(struct arena *arena, const struct sequence *sequence, struct sequence *mended)
{
    const char *first_loss;
    return sequence_mend_noting_loss(arena, sequence, mended, &first_loss);
}

bool sequence_mend_noting_loss(struct arena *arena, const struct sequence *sequence, struct sequence *mended,
                               const char **first_loss)
{
    const char *first_change;
    return mend(arena, *sequence, mended, &first_change, first_loss);
}

const char *sequence_check(struct arena *arena, const struct sequence *sequence)
{
    struct sequence mended;
    const char *first_change;
    bool is_valid = mend(arena, *sequence, &mended, &first_change, &(const char *){NULL});
    return first_change || is_valid ? first_change : "its cycle cannot be repeated";
}
