#include "sequence/object_model.h"

#include <string.h>

#include "sequence/constants.h"

static struct object *add_object(struct object_model *model, enum opencl_type type, uint32_t variable,
                                 const struct call *maker, struct object *context)
{
    struct object *object = arena_alloc(model->arena, sizeof *object);
    *object =
        (struct object){type, variable, .context = type == TYPE_CONTEXT ? object : context, .references = 1};
    if (maker)
        object->maker = *maker;
    if (variable)
        model->variables[variable] = object;
    *APPEND(model->arena, &model->objects) = object;
    return object;
}

struct object_model model_start(struct arena *arena, const struct sequence *sequence)
{
    struct object_model model = {arena, sequence->is_recorded,
                                 .variables =
                                     arena_alloc(arena, sequence->variable_count * sizeof *model.variables)};
    for (uint32_t variable = VARIABLE_PLATFORM; variable < FIXED_VARIABLES; variable++)
        add_object(&model, fixed_variables[variable].type, variable, NULL,
                   variable == VARIABLE_QUEUE ? model.variables[VARIABLE_CONTEXT] : NULL)
            ->lasting_references = 1;
    return model;
}

struct object *model_object(const struct object_model *model, uint32_t variable)
{
    struct object *object = model->variables[variable];
    return object && object->references > 0 ? object : NULL;
}

static struct object *first_object_of(const struct object_model *model, const struct argument *argument)
{
    const struct value *values;
    return argument_values(argument, &values) > 0 ? model_object(model, values->variable) : NULL;
}

static struct object *object_at(const struct object_model *model, const struct call *call,
                                enum opencl_type type)
{
    return first_object_of(model, call_argument(call, type));
}

struct object *model_released(const struct object_model *model, const struct call *call)
{
    enum function_effect effect = call->function->effect;
    if (call->status < 0 || (!function_releases(call->function) && effect != EFFECT_UNMAP))
        return NULL;
    struct object *object =
        model_object(model, call->arguments[function_released_parameter(call->function)].value.variable);
    return object && effect == EFFECT_UNMAP && object->type == TYPE_SVM_BLOCK ? object->map : object;
}

static struct object *context_of(const struct object_model *model, const struct call *call)
{
    for (int i = 0; i < call->function->parameter_count; i++) {
        const struct type_traits *traits = parameter_traits(call->function, i);
        const struct object *object = traits->holds && traits->form != FORM_NEW_HANDLES
                                          ? first_object_of(model, &call->arguments[i])
                                          : NULL;
        if (object && object->context)
            return object->context;
    }
    return NULL;
}

bool object_is_user_event(const struct object *object)
{
    return object->maker.function && object->maker.function->result == TYPE_USER_EVENT;
}

static bool blocks(const struct call *call)
{
    return call->function->effect == EFFECT_WAIT || call_argument(call, TYPE_BLOCKING)->value.number;
}

/* Such a command is cancelled from the start. */
static bool waits_for_failed_event(const struct object_model *model, const struct call *call)
{
    FOR_EACH (const struct value, awaited, *call_argument(call, TYPE_WAIT_LIST)) {
        const struct object *event = model_object(model, awaited->variable);
        if (event && event->has_failed && function_is_command(call->function) && !model->is_recorded)
            return true;
    }
    return false;
}

static bool can_stand_in(const struct type_traits *traits, enum opencl_type type)
{
    for (size_t i = 0; i < COUNT_OF(traits->accepts); i++)
        if (traits->accepts[i] == type)
            return true;
    return traits->holds == type;
}

static const char *objection_to_value(const struct object_model *model, const struct call *call, int index,
                                      struct value value)
{
    const struct type_traits *traits = parameter_traits(call->function, index);
    bool is_pointer = traits->form == FORM_POINTER;
    const struct object *object = model_object(model, value.variable);
    if (!value.variable) {
        bool may_be_null = call->status < 0 || call->function->effect == EFFECT_RECORD ||
                           traits->may_be_null ||
                           (traits->form != FORM_HANDLE && argument_is_null(&call->arguments[index]));
        return (traits->holds || is_pointer) && (value.number || (traits->holds && !may_be_null))
                   ? "it uses an unknown object"
                   : NULL;
    }
    if (!object)
        return "it uses an object to which the sequence holds no reference";
    if (!can_stand_in(traits, object->type) || (value.number && !is_pointer))
        return "it uses an object of the wrong type";
    if (!is_pointer && call->function->parameters[index].type != TYPE_SVM_BLOCK)
        return NULL;
    double size = object->type == TYPE_POINTER
                      ? SCREEN_HOST_BYTES
                      : (double)call_argument(&object->maker, TYPE_SIZE)->value.number;
    return call_bytes_reached(call, index) > size ? "it reaches past the end of a block" : NULL;
}

/* `count` is the latest one before it. */
static bool was_kept_whole(const struct type_traits *traits, const struct argument *argument, uint64_t count)
{
    if (argument->kind == ARGUMENT_USUAL)
        return traits->form != FORM_TEXT && traits->form != FORM_BINARIES;
    if (argument->kind == ARGUMENT_LIST &&
        (traits->form == FORM_NEW_HANDLES || (traits->property_length > 0 && argument->count == 0)))
        return false;
    count = traits->length > 0 && count > traits->length ? traits->length : count;
    return !traits->is_counted || argument_is_null(argument) ||
           count <= (argument->kind == ARGUMENT_LIST ? argument->count : 1);
}

static bool is_too_large(const struct call *call, enum opencl_type type)
{
    enum {
        LARGEST_VALUE = 4096
    };
    return (type == TYPE_VALUE && call_argument(call, TYPE_VALUE_SIZE)->value.number > LARGEST_VALUE) ||
           (type == TYPE_OUTPUT && call_argument(call, TYPE_OUTPUT_SIZE)->value.number > SCREEN_OUTPUT_BYTES);
}

static const char *objection_to_arguments(const struct object_model *model, const struct call *call)
{
    uint64_t count = 0;
    for (int i = 0; i < call->function->parameter_count; i++) {
        const struct type_traits *traits = parameter_traits(call->function, i);
        const struct argument *argument = &call->arguments[i];
        count = traits->gives_count ? argument->value.number : count;
        if (!was_kept_whole(traits, argument, count))
            return "one of its arguments was not kept whole";
        if (argument->kind == ARGUMENT_USUAL && is_too_large(call, call->function->parameters[i].type))
            return "one of its values is too large";
        const struct value *values;
        for (size_t j = traits->form == FORM_NEW_HANDLES ? 0 : argument_values(argument, &values); j-- > 0;) {
            const char *objection = objection_to_value(model, call, i, values[j]);
            if (objection)
                return objection;
        }
    }
    return NULL;
}

static const char *objection_to_release(const struct object_model *model, const struct call *call,
                                        const struct object *object)
{
    if (!object || object->references <= object->lasting_references)
        return "it releases what a later cycle needs";
    if (model->closed_gates > 0 && object->type != TYPE_EVENT && !function_is_command(call->function))
        return "it releases an object while a command waits for a user event";
    if (object->references == 1 && (object->users > 0 || (object->is_awaited && !object->is_ready)))
        return "it gives up an object that a map, a shared block or a command still needs";
    return NULL;
}

static const struct argument *signalled_by(const struct call *call)
{
    return call->function->signalling == SIGNALS_NOTHING
               ? call_argument(call, TYPE_NONE)
               : &call->arguments[function_parameter_of_form(call->function, FORM_LIST)];
}

static const char *objection_to_launch(const struct object *kernel)
{
    for (size_t i = 0; i < kernel->argument_count; i++)
        if (!kernel->arguments[i] || kernel->arguments[i]->references == 0)
            return "it launches a kernel without all its arguments";
    return NULL;
}

static const char *objection_to_effect(const struct object_model *model, const struct call *call)
{
    enum function_effect effect = call->function->effect;
    const struct object *first = model_object(model, call_subject(call));
    const struct object *kernel = object_at(model, call, TYPE_KERNEL);
    const struct object *commands = object_at(model, call, TYPE_COMMAND_BUFFER);
    const struct object *block = object_at(model, call, TYPE_SVM_BLOCK);
    if (function_releases(call->function) || effect == EFFECT_UNMAP)
        return objection_to_release(model, call, model_released(model, call));
    if (effect == EFFECT_ENQUEUE_FREE && argument_is_null(call_argument(call, TYPE_FREE_CALLBACK)))
        FOR_EACH (const struct value, freed, *call_argument(call, TYPE_BLOCKS_TO_FREE))
            if (objection_to_release(model, call, model_object(model, freed->variable)))
                return "it frees a block that is still needed";
    if (function_changes_object(call->function) &&
        (!first || (effect == EFFECT_RETAIN && first->variable == VARIABLE_DEVICE)))
        return "it has no object of its own to change";
    FOR_EACH (const struct value, item, *signalled_by(call))
        if (model_object(model, item->variable) &&
            model_object(model, item->variable)->is_ready == (call->function->signalling == SIGNALS))
            return "it signals an object twice, or waits for one that nothing has signalled";
    if (effect == EFFECT_MAP && block && block->map)
        return "it maps a block twice";
    if (effect == EFFECT_SET_STATUS && (!object_is_user_event(first) || first->is_ready))
        return "it sets an event that is not an open user event";
    if (effect == EFFECT_SET_STATUS &&
        call_argument(call, TYPE_EXECUTION_STATUS)->value.number != CL_COMPLETE && first->is_awaited &&
        !model->is_recorded && first->context && first->context->lasting_references > 0)
        return "it cancels a command in a context that later cycles need";
    /* These pile up by right until their object goes. */
    if ((effect == EFFECT_CONFIGURE || effect == EFFECT_RECORD) && model->phase == PHASE_CYCLE &&
        first->lasting_references > 0 && first->type != TYPE_KERNEL)
        return "it adds to an object that outlasts the cycle";
    if (commands && (effect == EFFECT_RECORD || effect == EFFECT_FINALIZE || effect == EFFECT_ENQUEUE) &&
        commands->is_ready != (effect == EFFECT_ENQUEUE))
        return "the command buffer is in the wrong state for it";
    if (effect == EFFECT_CREATE && first && first->type == TYPE_PROGRAM && !first->is_ready)
        return "it takes a kernel from a program that is not built";
    if (effect == EFFECT_SET_ARGUMENT &&
        call_argument_named(call, "arg_index")->value.number >= MOST_KERNEL_ARGUMENTS)
        return "the kernel has too many arguments";
    return kernel && (effect == EFFECT_ENQUEUE || effect == EFFECT_RECORD) ? objection_to_launch(kernel)
                                                                           : NULL;
}

const char *model_objection(const struct object_model *model, const struct call *call)
{
    const struct function *function = call->function;
    bool reads_binaries = call_is(call, "clGetProgramInfo") &&
                          call_argument(call, TYPE_CONSTANT)->value.number == CL_PROGRAM_BINARIES;
    bool loses_its_object = call->status >= 0 && function_returns(function) && !call->result;
    if (function->is_only_followed || function->effect == EFFECT_CARRY || reads_binaries || loses_its_object)
        return "it cannot be repeated";
    const char *objection = objection_to_arguments(model, call);
    if (objection)
        return objection;
    const struct object *context = context_of(model, call);
    if (context && context->is_lost && function->effect != EFFECT_WAIT && !function_releases(function) &&
        function->effect != EFFECT_SET_STATUS)
        return "it uses a context in which a command was cancelled";
    if (context && context->lasting_references > 0 && waits_for_failed_event(model, call))
        return "it cancels a command in a context that later cycles need";
    bool waits_for_a_gate = model->closed_gates > 0;
    FOR_EACH (const struct value, awaited, *call_argument(call, TYPE_WAIT_LIST)) {
        const struct object *event = model_object(model, awaited->variable);
        waits_for_a_gate |= event && object_is_user_event(event) && !event->is_ready;
    }
    if (waits_for_a_gate && blocks(call))
        return "it could wait for ever for a user event";
    return call->status < 0 ? NULL : objection_to_effect(model, call);
}

/* An in-order queue has also done everything before the command of `event`. With NULL, all is done. */
static void note_done(struct object_model *model, const struct object *queue, const struct object *event)
{
    size_t last = 0;
    for (size_t i = 0; i < model->pending.count; i++) {
        if (event ? model->pending.items[i].event == event : model->pending.items[i].queue == queue) {
            queue = model->pending.items[i].queue;
            last = i + 1;
        }
    }
    bool takes_earlier =
        !event || (queue && (!queue->maker.function || !call_makes_out_of_order_queue(&queue->maker)));
    size_t kept = 0;
    for (size_t i = 0; i < model->pending.count; i++)
        if (i + 1 != last && !(i < last && takes_earlier && model->pending.items[i].queue == queue))
            model->pending.items[kept++] = model->pending.items[i];
    model->pending.count = kept;
}

static void add_command(struct object_model *model, const struct call *call, struct object *context)
{
    const struct object *commands = object_at(model, call, TYPE_COMMAND_BUFFER);
    struct object *queue = object_at(model, call, commands ? TYPE_QUEUES : TYPE_QUEUE);
    queue = commands && !queue ? commands->uses[0] : queue;
    struct object *gate = NULL;
    FOR_EACH (const struct value, awaited, *call_argument(call, TYPE_WAIT_LIST)) {
        struct object *event = model_object(model, awaited->variable);
        if (event && object_is_user_event(event) && !event->is_ready) {
            gate = event;
            model->closed_gates += !event->is_awaited;
            event->is_awaited = true;
        }
    }
    struct object *event = add_object(model, TYPE_EVENT, call_output(call), call, context);
    event->references = call_output(call) != 0;
    if (queue)
        *APPEND(model->arena, &model->pending) = (struct pending_command){queue, event, gate};
    if (blocks(call))
        note_done(model, NULL, event);
}

static void use(struct object *user, size_t slot, struct object *used)
{
    user->uses[slot] = used;
    if (used)
        used->users++;
}

static void release(struct object *object)
{
    if (--object->references > 0)
        return;
    for (size_t i = 0; i < COUNT_OF(object->uses) && object->uses[i]; i++) {
        object->uses[i]->users--;
        object->uses[i]->map = object->uses[i]->map == object ? NULL : object->uses[i]->map;
    }
}

/* For the sources that clleak writes: the parameters of the named kernel, or else of the first. */
static size_t count_parameters(const struct call *program, const char *name)
{
    const char *source = program->function ? call_argument(program, TYPE_TEXTS)->text : NULL;
    const char *at = source ? strstr(source, name ? name : "") : NULL;
    at = at ? strchr(at, '(') : NULL;
    if (!at || strncmp(at, "(void)", strlen("(void)")) == 0)
        return 0;
    size_t count = 1;
    for (; *at && *at != ')' && count < MOST_KERNEL_ARGUMENTS; at++)
        count += *at == ',';
    return count;
}

static void add_created(struct object_model *model, const struct call *call, struct object *context)
{
    int output = function_parameter_of_form(call->function, FORM_NEW_HANDLES);
    enum opencl_type type =
        output < 0 ? function_returns(call->function) : parameter_traits(call->function, output)->holds;
    uint32_t variable = call->result ? call->result : call_output(call);
    const struct object *origin = model_object(model, call_subject(call));
    struct object *queue = object_at(model, call, TYPE_QUEUES);
    if (!variable)
        return;
    struct object *object = add_object(model, type, variable, call, context);
    object->is_ready = call->function->result_is_ready;
    if (type == TYPE_SVM_BLOCK || type == TYPE_COMMAND_BUFFER)
        use(object, 0, type == TYPE_SVM_BLOCK ? context : queue);
    if (type != TYPE_KERNEL || !origin)
        return;
    object->arguments = arena_alloc(model->arena, MOST_KERNEL_ARGUMENTS * sizeof *object->arguments);
    object->argument_count = origin->type == TYPE_KERNEL
                                 ? origin->argument_count
                                 : count_parameters(&origin->maker, call_argument(call, TYPE_TEXT)->text);
    for (size_t i = 0; origin->type == TYPE_KERNEL && i < origin->argument_count; i++)
        object->arguments[i] = origin->arguments[i] == origin ? object : origin->arguments[i];
}

static void add_map(struct object_model *model, const struct call *call, struct object *context)
{
    struct object *block = object_at(model, call, TYPE_SVM_BLOCK);
    struct object *memory = block ? block : object_at(model, call, TYPE_MEMORY);
    struct object *queue = object_at(model, call, TYPE_QUEUE);
    struct object *map = add_object(model, TYPE_MAP, call->result, call, context);
    use(map, 0, queue);
    use(map, 1, memory);
    if (block)
        block->map = map;
}

static void set_status(struct object_model *model, const struct call *call, struct object *event)
{
    event->is_ready = true;
    model->closed_gates -= event->is_awaited;
    if (call_argument(call, TYPE_EXECUTION_STATUS)->value.number == CL_COMPLETE)
        return;
    model->has_cancelled = event->has_failed = true;
    /* The commands that wait for it have ended with it. */
    size_t kept = 0;
    FOR_EACH (const struct pending_command, command, model->pending)
        if (command->gate != event)
            model->pending.items[kept++] = *command;
    model->pending.count = kept;
    if (event->is_awaited && event->context && !model->is_recorded)
        event->context->is_lost = true;
}

static void set_argument(const struct object_model *model, const struct call *call, struct object *kernel)
{
    size_t index = call_argument_named(call, "arg_index")->value.number;
    struct object *value = model_object(model, call_argument_named(call, "arg_value")->value.variable);
    kernel->arguments[index] = value ? value : kernel;
    kernel->argument_count = index < kernel->argument_count ? kernel->argument_count : index + 1;
}

void model_apply(struct object_model *model, const struct call *call)
{
    enum function_effect effect = call->status < 0 ? EFFECT_NONE : call->function->effect;
    struct object *context = context_of(model, call);
    struct object *first = model_object(model, call_subject(call));
    struct object *released = model_released(model, call);
    if (context && waits_for_failed_event(model, call))
        context->is_lost = true;
    if (call->status >= 0 && function_is_command(call->function))
        add_command(model, call, context);
    FOR_EACH (const struct value, item, *signalled_by(call))
        if (call->status >= 0 && model_object(model, item->variable))
            model_object(model, item->variable)->is_ready = call->function->signalling == SIGNALS;
    if (released)
        release(released);
    switch (effect) {
    case EFFECT_CREATE:
        add_created(model, call, context);
        break;
    case EFFECT_MAP:
        add_map(model, call, context);
        break;
    case EFFECT_RETAIN:
        first->references++;
        break;
    case EFFECT_BUILD:
    case EFFECT_FINALIZE:
        first->is_ready = true;
        break;
    case EFFECT_SET_ARGUMENT:
        set_argument(model, call, first);
        break;
    case EFFECT_SET_STATUS:
        set_status(model, call, first);
        break;
    case EFFECT_WAIT:
        note_done(model, first, NULL);
        FOR_EACH (const struct value, awaited, *call_argument(call, TYPE_WAIT_LIST))
            note_done(model, NULL, model_object(model, awaited->variable));
        break;
    case EFFECT_ENQUEUE_FREE:
        FOR_EACH (const struct value, freed, *call_argument(call, TYPE_BLOCKS_TO_FREE))
            if (argument_is_null(call_argument(call, TYPE_FREE_CALLBACK)) &&
                model_object(model, freed->variable))
                release(model_object(model, freed->variable));
        break;
    default:
        break;
    }
}
