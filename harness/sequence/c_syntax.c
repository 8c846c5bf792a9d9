/* Calls and their arguments as C. */
#include "sequence/case_writer.h"

#include <string.h>

#include "sequence/constants.h"
#include "sequence/notation.h"
#include "support/text.h"

const char *c_type_of(char letter)
{
    static const struct {
        const char *letters, *type;
    } types[] = {
        {"P", "cl_platform_id "},
        {"D", "cl_device_id "},
        {"C", "cl_context "},
        {"Q", "cl_command_queue "},
        {"M", "cl_mem "},
        {"S", "cl_sampler "},
        {"G", "cl_program "},
        {"K", "cl_kernel "},
        {"E", "cl_event "},
        {"Y", "unsigned char *"},
        {"q", "const cl_command_queue *"},
        {"w", "const cl_event *"},
        {"e", "cl_event *"},
        {"s", "cl_int *"},
        {"nuNb", "cl_uint "},
        {"i-", "cl_int "},
        {"fFRX", "cl_bitfield "},
        {"zoZ", "size_t "},
        {"xrL", "const size_t *"},
        {"p", "const cl_ulong *"},
        {"aW", "const void *"},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (letter_is_one_of(letter, types[i].letters))
            return types[i].type;
    return "void *";
}

struct named_text c_callback_of(const struct function *function)
{
    static const struct {
        const char *in_name;
        struct named_text callback;
    } callbacks[] = {
        {"Event", {"on_event", "cl_event changed, cl_int state, void *data"}},
        {"MemObject", {"on_memory_gone", "cl_mem gone, void *data"}},
        {"ContextDestructor", {"on_context_gone", "cl_context gone, void *data"}},
        {"Context", {"on_error", "const char *message, const void *details, size_t size, void *data"}},
        {"Program", {"on_program", "cl_program changed, void *data"}},
        {"SVMFree", {"on_free", "cl_command_queue freer, cl_uint count, void **blocks, void *data"}},
        {"", {"native_kernel", "void *arguments"}},
    };
    size_t i = 0;
    while (!strstr(function->name, callbacks[i].in_name))
        i++;
    return callbacks[i].callback;
}

static const char *c_value(struct arena *arena, const struct variable *variables, char letter,
                           struct value value)
{
    if (!value.variable)
        return parameter_type(letter) ? "NULL" : constant_text(arena, letter, value.number);
    const char *name =
        arena_format(arena, "%s%s%s", letter == 'c' ? "(cl_context_properties)" : "",
                     value.variable < VARIABLE_HOST ? "env->" : "", variables[value.variable].name);
    return value.number ? arena_format(arena, "(char *)%s + %llu", name, (unsigned long long)value.number)
                        : name;
}

static const char *c_list(struct arena *arena, const struct variable *variables, const struct call *call,
                          char letter, const struct argument *list)
{
    static const char *const members[] = {"type",       "width",     "height",     "depth",
                                          "array_size", "row_pitch", "slice_pitch"};
    struct string_list items = {0};
    for (size_t i = 0; i < list->count; i++) {
        const char *item = c_value(arena, variables, notation_item_letter(letter, list, i), list->items[i]);
        if (letter != 'I')
            *APPEND(arena, &items) = item;
        else if (i == 0 || !text_equal(item, "0"))
            *APPEND(arena, &items) = i < COUNT_OF(members)
                                         ? arena_format(arena, ".image_%s = %s", members[i], item)
                                         : arena_format(arena, ".buffer = %s", item);
    }
    const char *joined = items.count > 0 ? text_join(arena, items, ", ") : "0";
    if (list->count == 1 && list->items->variable && letter_is_one_of(letter, "dmgqw"))
        return arena_format(arena, "&%s", joined);
    if (letter_is_one_of(letter, "2OI"))
        return arena_format(arena, "&(cl_%s){%s}",
                            letter == '2'   ? "buffer_region"
                            : letter == 'O' ? "image_format"
                                            : "image_desc",
                            joined);
    const char *type = parameter_type(letter) ? c_type_of(parameter_type(letter)) : c_type_of('z');
    if (letter_is_one_of(letter, "pW"))
        type = letter == 'p' ? c_type_of('X') : c_type_of('u');
    if (letter_is_one_of(letter, "cj"))
        type = letter == 'c' ? "cl_context_properties" : "cl_device_partition_property";
    if (letter == 'v' && call->function->effect != EFFECT_ENQUEUE_FREE)
        type = "const void *";
    return arena_format(arena, "(%s[]){%s}", text_trim(arena_format(arena, "%s", type)), joined);
}

static const char *c_argument(struct arena *arena, const struct variable *variables, const struct call *call,
                              size_t index)
{
    char letter = call->function->parameters[index];
    const struct argument *argument = &call->arguments[index];
    const char *name = c_value(arena, variables, '0', argument->value);
    const char *source = call->result ? arena_format(arena, "%s_source", variables[call->result].name) : NULL;
    switch (argument->kind) {
    case ARGUMENT_ADDRESS:
        return arena_format(arena, "%s&%s%s", letter == 'y' ? "(const unsigned char **)" : "", name,
                            letter == 'L' ? "_size" : "");
    case ARGUMENT_LIST:
        return c_list(arena, variables, call, letter, argument);
    case ARGUMENT_NEW_TEXT:
    case ARGUMENT_TEXT:
        if (letter != 'T')
            return text_as_c_string(arena, argument->text);
        if (!source)
            return arena_format(arena, "(const char *[]){%s}", text_as_c_string(arena, argument->text));
        return arena_format(arena, argument->kind == ARGUMENT_NEW_TEXT ? "numbered(%s)" : "&%s", source);
    case ARGUMENT_USUAL:
        return letter == 'k'   ? c_callback_of(call->function).name
               : letter == '>' ? "(void *)output"
                               : notation_usual_word(letter);
    default:
        return argument_is_null(argument) && !letter_is_one_of(letter, NUMBER_LETTERS)
                   ? "NULL"
                   : c_value(arena, variables, letter, argument->value);
    }
}

const char *c_call(struct arena *arena, const struct variable *variables, const struct call *call)
{
    struct string_list arguments = {0};
    for (size_t i = 0; call->function->parameters[i]; i++)
        *APPEND(arena, &arguments) = c_argument(arena, variables, call, i);
    const char *joined = text_join(arena, arguments, ", ");
    if (call->function->result == 'Y')
        joined = arena_format(arena, "env, %s, &%s_size", joined, variables[call->result].name);
    return arena_format(arena, "%s(%s)", call->function->name, joined);
}

const char *c_statement(struct arena *arena, const char *indent, const char *text)
{
    enum {
        WIDTH = 106
    };
    struct string_list lines = {0};
    const char *start = text;
    const char *last_gap = NULL;
    bool is_in_text = false;
    for (const char *at = text; *at; at += *at == '\\' && at[1] ? 2 : 1) {
        is_in_text ^= *at == '"';
        last_gap = !is_in_text && at[0] == ',' && at[1] == ' ' ? at + 1 : last_gap;
        if (last_gap && at - start + (lines.count > 0 ? 4 : 0) >= WIDTH - 1) {
            *APPEND(arena, &lines) = arena_copy(arena, start, (size_t)(last_gap - start));
            start = last_gap + 1;
            last_gap = NULL;
        }
    }
    *APPEND(arena, &lines) = start;
    return arena_format(arena, "%s%s", indent,
                        text_join(arena, lines, arena_format(arena, "\n%s    ", indent)));
}
