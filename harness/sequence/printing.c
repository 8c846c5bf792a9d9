#include "sequence/notation.h"

#include "sequence/constants.h"
#include "support/text.h"

const char *const phase_names[PHASE_COUNT] = {"setup", "cycle", "teardown"};

enum opencl_type notation_item_type(enum opencl_type type, const struct argument *list, size_t index)
{
    if (type == TYPE_PROPERTIES && index % 2 == 1 && list->items[index - 1].number == CL_QUEUE_PROPERTIES)
        return TYPE_QUEUE_FLAGS;
    bool is_named = type == TYPE_IMAGE_FORMAT ||
                    (opencl_types[type].property_length == 2 && index % 2 == 0) ||
                    ((type == TYPE_IMAGE_SHAPE || type == TYPE_PARTITION) && index == 0);
    return is_named ? TYPE_CONSTANT : type;
}

const char *notation_usual_word(enum opencl_type type)
{
    switch (opencl_types[type].form) {
    case FORM_ERROR_CODE:
        return "&status";
    case FORM_OUTPUT:
        return "output";
    case FORM_CALLBACK:
        return "callback";
    case FORM_VALUE:
        return "zeros";
    case FORM_TEXT:
    case FORM_BINARIES:
        return "not_kept";
    default:
        return NULL;
    }
}

static const char *value_text(struct arena *arena, const struct variable *variables, enum opencl_type type,
                              struct value value)
{
    if (value.variable)
        return value.number ? arena_format(arena, "%s + %llu", variables[value.variable].name,
                                           (unsigned long long)value.number)
                            : variables[value.variable].name;
    return opencl_types[type].holds && !value.number ? "NULL" : constant_text(arena, type, value.number);
}

static const char *argument_text(struct arena *arena, const struct variable *variables, enum opencl_type type,
                                 const struct argument *argument)
{
    struct string_list items = {0};
    switch (argument->kind) {
    case ARGUMENT_ADDRESS:
        return arena_format(arena, "&%s", variables[argument->value.variable].name);
    case ARGUMENT_LIST:
        for (size_t i = 0; i < argument->count; i++)
            *APPEND(arena, &items) =
                value_text(arena, variables, notation_item_type(type, argument, i), argument->items[i]);
        return arena_format(arena, "{%s}", text_join(arena, items, ", "));
    case ARGUMENT_TEXT:
    case ARGUMENT_NEW_TEXT:
        return arena_format(arena, "%s%s", argument->kind == ARGUMENT_NEW_TEXT ? "new " : "",
                            text_as_c_string(arena, argument->text));
    case ARGUMENT_USUAL:
        return notation_usual_word(type);
    default:
        return argument_is_null(argument) && opencl_types[type].form != FORM_NUMBER
                   ? "NULL"
                   : value_text(arena, variables, type, argument->value);
    }
}

const char *notation_of_call(struct arena *arena, const struct variable *variables, const struct call *call)
{
    const struct function *function = call->function;
    struct string_list arguments = {0};
    for (int i = 0; i < function->parameter_count; i++)
        *APPEND(arena, &arguments) =
            argument_text(arena, variables, function->parameters[i].type, &call->arguments[i]);
    const char *status = status_name(call->status);
    if (call->status != CL_SUCCESS)
        status = arena_format(arena, "%s (%d)", call->status > 0 ? "not known" : status, call->status);
    return arena_format(
        arena, "%s%s%s%s(%s) -> %s", call->thread ? arena_format(arena, "[%u] ", call->thread) : "",
        call->result ? variables[call->result].name : "", call->result ? " = " : "", function->name,
        function->is_only_followed ? "..." : text_join(arena, arguments, ", "), status);
}

const char *notation_of_sequence(struct arena *arena, const struct sequence *sequence)
{
    const struct variable *variables = sequence_variables(arena, sequence);
    struct string_list lines = {0};
    if (sequence->calls_not_kept > 0)
        *APPEND(arena, &lines) =
            arena_format(arena, NOTATION_NOT_KEPT " %llu", (unsigned long long)sequence->calls_not_kept);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        if (sequence->phases[phase].count > 0)
            *APPEND(arena, &lines) = arena_format(arena, "%s:", phase_names[phase]);
        FOR_EACH (const struct call, call, sequence->phases[phase])
            *APPEND(arena, &lines) = notation_of_call(arena, variables, call);
    }
    *APPEND(arena, &lines) = "";
    return text_join(arena, lines, "\n");
}
