#include "sequence/notation.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "sequence/constants.h"
#include "support/text.h"
#include "wire/calls.h"

enum {
    LONGEST_NAME = 64
};

struct binding {
    const char *name;
    uint32_t variable;
};

struct parser {
    struct arena *arena;
    const char *at;
    void *bindings;
    struct sequence *sequence;
    struct error *error;
};

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct binding *)left)->name, ((const struct binding *)right)->name);
}

/* A name that is given again stands for a new variable from then on. */
static uint32_t define(struct parser *parser, const char *name)
{
    struct binding *binding = arena_alloc(parser->arena, sizeof *binding);
    binding->name = name;
    struct binding **found = tsearch(binding, &parser->bindings, by_name);
    if (found)
        (*found)->variable = parser->sequence->variable_count;
    return parser->sequence->variable_count++;
}

static void leave_to_arena(void *binding)
{
}

static bool take(struct parser *parser, const char *token)
{
    parser->at += strspn(parser->at, " \t");
    bool is_there = text_starts_with(parser->at, token);
    parser->at += is_there ? strlen(token) : 0;
    return is_there;
}

static bool expect(struct parser *parser, const char *token)
{
    return take(parser, token) || BAD_INPUT(parser->error, "'%s' is missing", token);
}

/* Empty if there is none. */
static const char *take_word(struct parser *parser)
{
    take(parser, "");
    size_t length = 0;
    while (length < LONGEST_NAME && (isalnum((unsigned char)parser->at[length]) || parser->at[length] == '_'))
        length++;
    parser->at += length;
    return arena_copy(parser->arena, parser->at - length, length);
}

static bool parse_term(struct parser *parser, struct value *value)
{
    bool is_negative = take(parser, "-");
    const char *word = take_word(parser);
    struct binding **found = tfind(&(struct binding){word, 0}, &parser->bindings, by_name);
    char *end;
    uint64_t number = strtoull(word, &end, 0);
    if (found)
        value->variable = (*found)->variable;
    else if (!*word || (*end && !constant_named(word, &number)))
        return BAD_INPUT(parser->error, "'%s' is neither a number nor a name that is known here", word);
    value->number |= is_negative ? (uint32_t)-number : number;
    return true;
}

static bool parse_value(struct parser *parser, struct value *value)
{
    do {
        if (!parse_term(parser, value))
            return false;
    } while (take(parser, "|") || take(parser, "+"));
    return true;
}

static bool parse_text(struct parser *parser, struct argument *argument)
{
    size_t length = 0;
    while (parser->at[length] && parser->at[length] != '"')
        length += parser->at[length] == '\\' && parser->at[length + 1] ? 2 : 1;
    char *text = arena_alloc(parser->arena, length + 1);
    argument->text = text;
    for (const char *end = parser->at + length; parser->at < end; text++) {
        *text = *parser->at++;
        if (*text != '\\' || parser->at == end)
            continue;
        char digits[4] = "";
        size_t count = strspn(strncat(digits, parser->at, 3), "01234567");
        *text = (char)(count                ? strtoul(digits, NULL, 8)
                       : *parser->at == 'n' ? '\n'
                                            : (unsigned char)*parser->at);
        parser->at += count ? count : 1;
    }
    return expect(parser, "\"");
}

static bool parse_list(struct parser *parser, bool is_output, struct argument *list)
{
    list->kind = ARGUMENT_LIST;
    while (!take(parser, "}")) {
        if (list->count == CALL_LONGEST_LIST)
            return BAD_INPUT(parser->error, "a list has more than %d items", CALL_LONGEST_LIST);
        if (list->count > 0 && !expect(parser, ","))
            return false;
        struct value *item = APPEND(parser->arena, list);
        *item = (struct value){is_output ? define(parser, take_word(parser)) : 0, 0};
        if (!is_output && !parse_value(parser, item))
            return false;
    }
    return true;
}

static bool parse_argument(struct parser *parser, enum opencl_type type, struct argument *argument)
{
    const struct type_traits *traits = &opencl_types[type];
    bool is_new = traits->form == FORM_NEW_HANDLES;
    const char *usual = notation_usual_word(type);
    if (usual && take(parser, usual)) {
        argument->kind = ARGUMENT_USUAL;
        return true;
    }
    bool is_new_text = traits->form == FORM_TEXT && take(parser, "new \"");
    if (is_new_text || (traits->form == FORM_TEXT && take(parser, "\""))) {
        argument->kind = is_new_text ? ARGUMENT_NEW_TEXT : ARGUMENT_TEXT;
        return parse_text(parser, argument);
    }
    if ((traits->form == FORM_LIST || (is_new && traits->is_counted)) && take(parser, "{"))
        return parse_list(parser, is_new, argument);
    if ((is_new || type == TYPE_VALUE || type == TYPE_LENGTHS || type == TYPE_BINARIES) &&
        take(parser, "&")) {
        argument->kind = ARGUMENT_ADDRESS;
        if (!is_new)
            return parse_value(parser, &argument->value);
        argument->value.variable = define(parser, take_word(parser));
        return true;
    }
    if (!parse_value(parser, &argument->value))
        return false;
    bool fits = argument_is_null(argument) || traits->form == FORM_HANDLE || traits->form == FORM_POINTER ||
                (traits->form == FORM_NUMBER && !argument->value.variable);
    return fits || BAD_INPUT(parser->error, "an argument is of the wrong kind");
}

static bool parse_arguments(struct parser *parser, struct call *call)
{
    const struct function *function = call->function;
    struct argument *arguments =
        arena_alloc(parser->arena, ((size_t)function->parameter_count + 1) * sizeof *arguments);
    call->arguments = arguments;
    for (int i = 0; i < function->parameter_count; i++)
        if ((i > 0 && !expect(parser, ",")) ||
            !parse_argument(parser, function->parameters[i].type, &arguments[i]))
            return false;
    return expect(parser, ")");
}

static bool parse_function(struct parser *parser, const char *name, struct call *call)
{
    if (!expect(parser, "("))
        return false;
    if (take(parser, "...)")) {
        uint32_t thread = call->thread;
        *call = call_without_arguments(parser->arena, name);
        call->thread = thread;
        return true;
    }
    call->function = function_named(name);
    if (!call->function)
        return BAD_INPUT(parser->error, "there is no function '%s'", name);
    const char *start = parser->at;
    struct error kept = {.kind = ERROR_NONE};
    struct error *error = parser->error;
    parser->error = call->function->earlier_version ? &kept : error;
    bool parsed = parse_arguments(parser, call);
    parser->error = error;
    if (parsed || kept.kind == ERROR_NONE)
        return parsed;
    parser->at = start;
    call->function = call->function->earlier_version;
    return parse_arguments(parser, call);
}

static bool parse_call(struct parser *parser, struct call *call)
{
    *call = (struct call){0};
    if (take(parser, "[")) {
        call->thread = (uint32_t)strtoul(take_word(parser), NULL, 10);
        if (!expect(parser, "]"))
            return false;
    }
    const char *name = take_word(parser);
    const char *result = take(parser, "=") ? name : NULL;
    if (!parse_function(parser, result ? take_word(parser) : name, call))
        return false;
    if (result && !function_returns(call->function))
        return BAD_INPUT(parser->error, "%s makes no object", call->function->name);
    call->result = result ? define(parser, result) : 0;
    if (!take(parser, "->"))
        return !*parser->at || BAD_INPUT(parser->error, "there is more after the call");
    const char *number = strchr(parser->at, '(');
    call->status = (int32_t)strtol(number ? number + 1 : parser->at, NULL, 10);
    return true;
}

static bool parse_lines(struct parser *parser, char *text)
{
    enum phase phase = PHASE_CYCLE;
    size_t calls = 0;
    for (size_t number = 1; text; number++) {
        parser->at = text_trim(strsep(&text, "\n"));
        enum phase named = 0;
        while (named < PHASE_COUNT && !(text_starts_with(parser->at, phase_names[named]) &&
                                        text_equal(parser->at + strlen(phase_names[named]), ":")))
            named++;
        phase = named < PHASE_COUNT ? named : phase;
        if (take(parser, NOTATION_NOT_KEPT)) {
            parser->sequence->calls_not_kept = strtoull(parser->at, NULL, 10);
            continue;
        }
        if (named < PHASE_COUNT || !*parser->at || *parser->at == '#')
            continue;
        if (++calls > NOTATION_MOST_CALLS || parser->sequence->variable_count > 2 * NOTATION_MOST_CALLS)
            return BAD_INPUT(parser->error, "there are more than %d calls, or twice as many objects",
                             NOTATION_MOST_CALLS);
        if (!parse_call(parser, APPEND(parser->arena, &parser->sequence->phases[phase])))
            return IN_CONTEXT(parser->error, "line %zu", number);
    }
    return true;
}

bool notation_parse(struct arena *arena, const char *text, struct sequence *sequence, struct error *error)
{
    *sequence = (struct sequence){0};
    if (strlen(text) > NOTATION_MOST_BYTES)
        return BAD_INPUT(error, "it is larger than %d MiB", NOTATION_MOST_BYTES >> 20);
    struct parser parser = {arena, .sequence = sequence, .error = error};
    for (size_t i = 0; i < FIXED_VARIABLES; i++)
        define(&parser, fixed_variables[i].name);
    define(&parser, "unknown");
    bool parsed = parse_lines(&parser, arena_format(arena, "%s", text));
    tdestroy(parser.bindings, leave_to_arena);
    return parsed;
}
