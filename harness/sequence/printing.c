#include "sequence/notation.h"

#include "sequence/constants.h"
#include "support/text.h"

const char *const phase_names[PHASE_COUNT] = {"setup", "cycle", "teardown"};

char notation_item_letter(char letter, const struct argument *list, size_t index)
{
    if (letter == 'p' && index % 2 == 1 && list->items[index - 1].number == CL_QUEUE_PROPERTIES)
        return 'R';
    bool is_named = letter == 'O' || (letter_is_one_of(letter, "pc") && index % 2 == 0) ||
                    (letter_is_one_of(letter, "Ij") && index == 0);
    return (char)(is_named ? 'N' : letter);
}

const char *notation_usual_word(char letter)
{
    switch (letter) {
    case 's':
        return "&status";
    case '>':
        return "output";
    case 'k':
        return "callback";
    case 'a':
        return "zeros";
    case 't':
    case 'T':
    case 'y':
        return "not_kept";
    default:
        return NULL;
    }
}

static const char *value_text(struct arena *arena, const struct variable *variables, char letter,
                              struct value value)
{
    if (value.variable)
        return value.number ? arena_format(arena, "%s + %llu", variables[value.variable].name,
                                           (unsigned long long)value.number)
                            : variables[value.variable].name;
    return parameter_type(letter) && !value.number ? "NULL" : constant_text(arena, letter, value.number);
}

static const char *argument_text(struct arena *arena, const struct variable *variables, char letter,
                                 const struct argument *argument)
{
    struct string_list items = {0};
    switch (argument->kind) {
    case ARGUMENT_ADDRESS:
        return arena_format(arena, "&%s", variables[argument->value.variable].name);
    case ARGUMENT_LIST:
        for (size_t i = 0; i < argument->count; i++)
            *APPEND(arena, &items) =
                value_text(arena, variables, notation_item_letter(letter, argument, i), argument->items[i]);
        return arena_format(arena, "{%s}", text_join(arena, items, ", "));
    case ARGUMENT_TEXT:
    case ARGUMENT_NEW_TEXT:
        return arena_format(arena, "%s%s", argument->kind == ARGUMENT_NEW_TEXT ? "new " : "",
                            text_as_c_string(arena, argument->text));
    case ARGUMENT_USUAL:
        return notation_usual_word(letter);
    default:
        return argument_is_null(argument) && !letter_is_one_of(letter, NUMBER_LETTERS)
                   ? "NULL"
                   : value_text(arena, variables, letter, argument->value);
    }
}

const char *notation_of_call(struct arena *arena, const struct variable *variables, const struct call *call)
{
    const struct function *function = call->function;
    struct string_list arguments = {0};
    for (size_t i = 0; function->parameters[i]; i++)
        *APPEND(arena, &arguments) =
            argument_text(arena, variables, function->parameters[i], &call->arguments[i]);
    const char *status = status_name(call->status);
    if (call->status != CL_SUCCESS)
        status = arena_format(arena, "%s (%d)", call->status > 0 ? "not known" : status, call->status);
    return arena_format(
        arena, "%s%s%s%s(%s) -> %s", call->thread ? arena_format(arena, "[%u] ", call->thread) : "",
        call->result ? variables[call->result].name : "", call->result ? " = " : "", function->name,
        function->result == RESULT_NOT_DESCRIBED ? "..." : text_join(arena, arguments, ", "), status);
}

const char *notation_of_sequence(struct arena *arena, const struct sequence *sequence)
{
    const struct variable *variables = sequence_variables(arena, sequence);
    struct string_list lines = {0};
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        if (sequence->phases[phase].count > 0)
            *APPEND(arena, &lines) = arena_format(arena, "%s:", phase_names[phase]);
        FOR_EACH (const struct call, call, sequence->phases[phase])
            *APPEND(arena, &lines) = notation_of_call(arena, variables, call);
    }
    *APPEND(arena, &lines) = "";
    return text_join(arena, lines, "\n");
}
