#include "sequence/c_syntax.h"

#include "sequence/constants.h"
#include "sequence/notation.h"
#include "support/text.h"

const char *c_type_of(struct arena *arena, enum opencl_type type)
{
    const char *name = opencl_types[type].c_type;
    return text_ends_with(name, "*") ? name : arena_format(arena, "%s ", name);
}

static const char *c_value(struct arena *arena, const struct variable *variables, enum opencl_type type,
                           struct value value)
{
    if (!value.variable)
        return opencl_types[type].holds ? "NULL" : constant_text(arena, type, value.number);
    const char *name =
        arena_format(arena, "%s%s%s", type == TYPE_CONTEXT_PROPERTIES ? "(cl_context_properties)" : "",
                     value.variable < VARIABLE_HOST ? "env->" : "", variables[value.variable].name);
    return value.number ? arena_format(arena, "(char *)%s + %llu", name, (unsigned long long)value.number)
                        : name;
}

static const char *c_list(struct arena *arena, const struct variable *variables, enum opencl_type type,
                          const struct argument *list)
{
    static const char *const members[] = {"type",       "width",     "height",     "depth",
                                          "array_size", "row_pitch", "slice_pitch"};
    struct string_list items = {0};
    for (size_t i = 0; i < list->count; i++) {
        const char *item = c_value(arena, variables, notation_item_type(type, list, i), list->items[i]);
        if (type != TYPE_IMAGE_SHAPE)
            *APPEND(arena, &items) = item;
        else if (i == 0 || !text_equal(item, "0"))
            *APPEND(arena, &items) = i < COUNT_OF(members)
                                         ? arena_format(arena, ".image_%s = %s", members[i], item)
                                         : arena_format(arena, ".buffer = %s", item);
    }
    const char *joined = items.count > 0 ? text_join(arena, items, ", ") : "0";
    if (opencl_types[type].literal)
        return arena_format(arena, "%s{%s}", opencl_types[type].literal, joined);
    if (list->count == 1 && list->items->variable)
        return arena_format(arena, "&%s", joined);
    return arena_format(arena, "(%s[]){%s}", opencl_types[opencl_types[type].holds].c_type, joined);
}

static const char *c_argument(struct arena *arena, const struct variable *variables, const struct call *call,
                              int index)
{
    enum opencl_type type = call->function->parameters[index].type;
    const struct argument *argument = &call->arguments[index];
    const char *name = c_value(arena, variables, TYPE_NONE, argument->value);
    const char *source = call->result ? arena_format(arena, "%s_source", variables[call->result].name) : NULL;
    switch (argument->kind) {
    case ARGUMENT_ADDRESS:
        return arena_format(arena, "%s&%s%s", type == TYPE_BINARIES ? "(const unsigned char **)" : "", name,
                            type == TYPE_LENGTHS ? "_size" : "");
    case ARGUMENT_LIST:
        return c_list(arena, variables, type, argument);
    case ARGUMENT_NEW_TEXT:
    case ARGUMENT_TEXT:
        if (type != TYPE_TEXTS)
            return arena_format(arena, argument->kind == ARGUMENT_NEW_TEXT ? "*numbered(%s)" : "%s",
                                text_as_c_string(arena, argument->text));
        if (!source)
            return arena_format(arena, "(const char *[]){%s}", text_as_c_string(arena, argument->text));
        return arena_format(arena, argument->kind == ARGUMENT_NEW_TEXT ? "numbered(%s)" : "&%s", source);
    case ARGUMENT_USUAL:
        return opencl_types[type].form == FORM_CALLBACK ? opencl_types[type].variable
               : type == TYPE_OUTPUT                    ? "(void *)output"
                                                        : notation_usual_word(type);
    default:
        return argument_is_null(argument) && opencl_types[type].form != FORM_NUMBER
                   ? "NULL"
                   : c_value(arena, variables, type, argument->value);
    }
}

const char *c_call(struct arena *arena, const struct variable *variables, const struct call *call)
{
    struct string_list arguments = {0};
    for (int i = 0; i < call->function->parameter_count; i++)
        *APPEND(arena, &arguments) = c_argument(arena, variables, call, i);
    const char *joined = text_join(arena, arguments, ", ");
    if (call->function->result == TYPE_BINARY)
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
