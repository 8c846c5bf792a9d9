#include "sequence/notation.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "sequence/constants.h"
#include "support/text.h"

enum {
    LONGEST_NAME = 64,
    LONGEST_LIST = 256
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
        if (list->count == LONGEST_LIST)
            return BAD_INPUT(parser->error, "a list has more than %d items", LONGEST_LIST);
        if (list->count > 0 && !expect(parser, ","))
            return false;
        struct value *item = APPEND(parser->arena, list);
        *item = (struct value){is_output ? define(parser, take_word(parser)) : 0, 0};
        if (!is_output && !parse_value(parser, item))
            return false;
    }
    return true;
}

static bool parse_argument(struct parser *parser, char letter, struct argument *argument)
{
    const char *usual = notation_usual_word(letter);
    if (usual && take(parser, usual)) {
        argument->kind = ARGUMENT_USUAL;
        return true;
    }
    if (letter_is_one_of(letter, "tT") && (take(parser, "\"") || take(parser, "new \""))) {
        argument->kind = letter == 'T' && parser->at[-2] == ' ' && parser->at[-3] == 'w' ? ARGUMENT_NEW_TEXT
                                                                                         : ARGUMENT_TEXT;
        return parse_text(parser, argument);
    }
    if (letter_is_one_of(letter, "dmgqvwxr2LpcjOIWJU") && take(parser, "{"))
        return parse_list(parser, letter_is_one_of(letter, "JU"), argument);
    if (letter_is_one_of(letter, "eJUaLy") && take(parser, "&")) {
        argument->kind = ARGUMENT_ADDRESS;
        if (!letter_is_one_of(letter, "eJU"))
            return parse_value(parser, &argument->value);
        argument->value.variable = define(parser, take_word(parser));
        return true;
    }
    if (!parse_value(parser, &argument->value))
        return false;
    bool fits = argument_is_null(argument) || letter_is_one_of(letter, HANDLE_LETTERS "h") ||
                (letter_is_one_of(letter, NUMBER_LETTERS) && !argument->value.variable);
    return fits || BAD_INPUT(parser->error, "an argument is of the wrong kind");
}

static bool parse_arguments(struct parser *parser, struct call *call)
{
    const char *parameters = call->function->parameters;
    struct argument *arguments = arena_alloc(parser->arena, (strlen(parameters) + 1) * sizeof *arguments);
    call->arguments = arguments;
    for (size_t i = 0; parameters[i]; i++)
        if ((i > 0 && !expect(parser, ",")) || !parse_argument(parser, parameters[i], &arguments[i]))
            return false;
    return expect(parser, ")");
}

static bool parse_function(struct parser *parser, const char *name, struct call *call)
{
    if (!expect(parser, "("))
        return false;
    if (take(parser, "...)")) {
        struct function *unknown = arena_alloc(parser->arena, sizeof *unknown);
        *unknown = (struct function){name, RESULT_NOT_DESCRIBED, .parameters = ""};
        *call = (struct call){unknown, arena_alloc(parser->arena, sizeof *call->arguments),
                              .thread = call->thread};
        return true;
    }
    call->function = function_named(name);
    if (!call->function)
        return BAD_INPUT(parser->error, "there is no function '%s'", name);
    const char *start = parser->at;
    struct error kept = {.kind = ERROR_NONE};
    struct error *error = parser->error;
    parser->error = function_has_earlier_version(call->function) ? &kept : error;
    bool parsed = parse_arguments(parser, call);
    parser->error = error;
    if (parsed || kept.kind == ERROR_NONE)
        return parsed;
    parser->at = start;
    call->function++;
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
    if (result && !letter_is_one_of(call->function->result, HANDLE_LETTERS))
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
    static const char *const fixed[] = {"NULL", "platform", "device", "context", "queue", "host", "unknown"};
    *sequence = (struct sequence){0};
    if (strlen(text) > NOTATION_MOST_BYTES)
        return BAD_INPUT(error, "it is larger than %d MiB", NOTATION_MOST_BYTES >> 20);
    struct parser parser = {arena, .sequence = sequence, .error = error};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        define(&parser, fixed[i]);
    bool parsed = parse_lines(&parser, arena_format(arena, "%s", text));
    tdestroy(parser.bindings, leave_to_arena);
    return parsed;
}
