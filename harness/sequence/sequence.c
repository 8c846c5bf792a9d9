#include "sequence/sequence.h"

#include <string.h>

#include "sequence/constants.h"
#include "support/text.h"

struct argument argument_of(uint32_t variable)
{
    return (struct argument){.value.variable = variable};
}

struct argument argument_number(uint64_t number)
{
    return (struct argument){.value.number = number};
}

struct argument argument_list(struct arena *arena, const struct value *items, size_t count)
{
    struct argument list = {ARGUMENT_LIST, .items = arena_alloc(arena, (count + 1) * sizeof *items),
                            .count = count};
    for (size_t i = 0; i < count; i++)
        list.items[i] = items[i];
    return list;
}

bool argument_is_null(const struct argument *argument)
{
    return argument->kind == ARGUMENT_VALUE && !argument->value.variable && !argument->value.number;
}

size_t argument_values(const struct argument *argument, const struct value **values)
{
    *values = argument->kind == ARGUMENT_LIST ? argument->items : &argument->value;
    return argument->kind == ARGUMENT_LIST ? argument->count : 1;
}

static struct argument *copy_arguments(struct arena *arena, const struct function *function,
                                       const struct argument *arguments)
{
    size_t size = (size_t)function->parameter_count * sizeof *arguments;
    return memcpy(arena_alloc(arena, size), arguments, size);
}

struct call call_of(struct arena *arena, const char *name, const struct argument *arguments)
{
    const struct function *function = function_named(name);
    return (struct call){function, .arguments = copy_arguments(arena, function, arguments)};
}

struct call call_without_arguments(struct arena *arena, const char *name)
{
    struct function *function = arena_alloc(arena, sizeof *function);
    *function = (struct function){name, .is_only_followed = true};
    return (struct call){function, .arguments = arena_alloc(arena, sizeof(struct argument))};
}

static const struct argument *argument_at(const struct call *call, int index)
{
    static const struct argument null;
    return index < 0 ? &null : &call->arguments[index];
}

const struct argument *call_argument(const struct call *call, enum opencl_type type)
{
    return argument_at(call, function_parameter(call->function, type));
}

const struct argument *call_argument_named(const struct call *call, const char *name)
{
    return argument_at(call, function_parameter_named(call->function, name));
}

uint32_t call_subject(const struct call *call)
{
    return call->function->parameter_count > 0 ? call->arguments->value.variable : 0;
}

void call_set_argument(struct arena *arena, struct call *call, int index, struct argument argument)
{
    struct argument *arguments = copy_arguments(arena, call->function, call->arguments);
    arguments[index] = argument;
    call->arguments = arguments;
}

void call_set_list(struct arena *arena, struct call *call, enum opencl_type type, const struct value *items,
                   size_t count)
{
    int index = function_parameter(call->function, type);
    call_set_argument(arena, call, index - 1, argument_number(count));
    call_set_argument(arena, call, index, count ? argument_list(arena, items, count) : argument_number(0));
}

bool call_is(const struct call *call, const char *name)
{
    return text_equal(call->function->name, name);
}

uint32_t call_output(const struct call *call)
{
    return argument_at(call, function_parameter_of_form(call->function, FORM_NEW_HANDLES))->value.variable;
}

bool call_uses(const struct call *call, uint32_t variable)
{
    for (int i = 0; i < call->function->parameter_count; i++) {
        const struct value *values;
        for (size_t j = argument_values(&call->arguments[i], &values); j-- > 0;)
            if (values[j].variable == variable)
                return true;
    }
    return false;
}

struct sequence sequence_copy(struct arena *arena, const struct sequence *sequence)
{
    struct sequence copy = *sequence;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        copy.phases[phase] = (struct calls){0};
        FOR_EACH (const struct call, call, sequence->phases[phase])
            *APPEND(arena, &copy.phases[phase]) = *call;
    }
    return copy;
}

static void mark_inputs(const struct call *call, bool *is_needed)
{
    for (int i = 0; i < call->function->parameter_count; i++) {
        const struct value *values;
        for (size_t j = argument_values(&call->arguments[i], &values); j-- > 0;)
            is_needed[values[j].variable] = true;
    }
}

static bool is_about_needed(const struct call *call, const bool *is_needed)
{
    enum function_effect effect = call->function->effect;
    uint32_t made = call->result ? call->result : call_output(call);
    if (made)
        return is_needed[made];
    if (effect == EFFECT_UNMAP || function_releases(call->function))
        return is_needed[call->arguments[function_released_parameter(call->function)].value.variable];
    return function_changes_object(call->function) && is_needed[call_subject(call)];
}

struct sequence sequence_without_unused(struct arena *arena, const struct sequence *sequence)
{
    bool *is_needed = arena_alloc(arena, sequence->variable_count);
    struct calls setup = sequence->phases[PHASE_SETUP];
    bool *is_kept = arena_alloc(arena, setup.count + 1);
    FOR_EACH (const struct call, call, sequence->phases[PHASE_CYCLE])
        mark_inputs(call, is_needed);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = setup.count; i-- > 0;) {
            if (!is_kept[i] && is_about_needed(&setup.items[i], is_needed)) {
                mark_inputs(&setup.items[i], is_needed);
                is_kept[i] = has_grown = true;
            }
        }
    }
    struct sequence smaller = *sequence;
    smaller.phases[PHASE_SETUP] = smaller.phases[PHASE_TEARDOWN] = (struct calls){0};
    for (size_t i = 0; i < setup.count; i++)
        if (is_kept[i])
            *APPEND(arena, &smaller.phases[PHASE_SETUP]) = setup.items[i];
    return smaller;
}

void sequence_replace_variables(struct arena *arena, struct sequence *sequence, const uint32_t *replacements)
{
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        FOR_EACH (struct call, call, sequence->phases[phase]) {
            struct argument *arguments = copy_arguments(arena, call->function, call->arguments);
            for (struct argument *at = arguments; at < arguments + call->function->parameter_count; at++) {
                *at = at->kind == ARGUMENT_LIST ? argument_list(arena, at->items, at->count) : *at;
                at->value.variable = replacements[at->value.variable];
                FOR_EACH (struct value, item, *at)
                    item->variable = replacements[item->variable];
            }
            call->arguments = arguments;
            call->result = replacements[call->result];
        }
    }
}

size_t sequence_cycle_length(const struct sequence *sequence)
{
    size_t length = 0;
    FOR_EACH (const struct call, call, sequence->phases[PHASE_CYCLE])
        length += call->function->effect != EFFECT_CARRY;
    return length;
}

static bool runs_compiler(const struct call *call)
{
    bool is_refused_first = call->status < 0 && call->status != CL_BUILD_PROGRAM_FAILURE &&
                            call->status != CL_COMPILE_PROGRAM_FAILURE;
    return call->function->runs_compiler && !is_refused_first;
}

bool sequence_builds_in_cycle(const struct sequence *sequence)
{
    FOR_EACH (const struct call, call, sequence->phases[PHASE_CYCLE])
        if (runs_compiler(call))
            return true;
    return false;
}

bool sequence_generates_code_in_cycle(const struct sequence *sequence)
{
    bool has_new_source = false;
    FOR_EACH (const struct call, call, sequence->phases[PHASE_CYCLE]) {
        for (int i = 0; i < call->function->parameter_count; i++)
            has_new_source |= call->arguments[i].kind == ARGUMENT_NEW_TEXT;
        if (has_new_source && (call->function->is_launch || call->function->result == TYPE_BINARY))
            return true;
    }
    return false;
}
