#include "bundle/c_source.h"

#include <ctype.h>
#include <string.h>

#include "support/text.h"

enum {
    LINE_WIDTH = 120
};

static bool is_in_name(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* Gives NULL at the end of the text. */
static const char *next_name(struct arena *arena, const char **at)
{
    while (**at && !is_in_name(**at))
        ++*at;
    const char *start = *at;
    while (is_in_name(**at))
        ++*at;
    return *start ? arena_copy(arena, start, (size_t)(*at - start)) : NULL;
}

static const char *defined_name(struct arena *arena, const char *text)
{
    const char *at = text + (text_starts_with(text, "#define") ? strlen("#define") : 0);
    if (*text == '#')
        return at > text ? next_name(arena, &at) : NULL;
    for (const char *name; (name = next_name(arena, &at));)
        if (!text_starts_with(name, "__") &&
            ((*at && strchr("([;", *at)) || text_starts_with(at, " =") || text_starts_with(at, " {")))
            return name;
    return NULL;
}

static struct definition definition_of(struct arena *arena, struct string_list comment,
                                       struct string_list lines)
{
    while (lines.count > 0 && !*lines.items[lines.count - 1])
        lines.count--;
    const char *text =
        arena_format(arena, "%s%s", text_join(arena, lines, "\n"), lines.count > 0 ? "\n" : "");
    bool is_enum = text_starts_with(text, "enum ");
    return (struct definition){
        arena_format(arena, "%s%s", text_join(arena, comment, "\n"), comment.count > 0 ? "\n" : ""), text,
        is_enum ? NULL : defined_name(arena, text),
        .is_function =
            text_starts_with(text, "static ") && strstr(text, ")\n{\n") && text_ends_with(text, "\n}\n"),
        .is_enum = is_enum};
}

struct definitions c_definitions(struct arena *arena, const char *source)
{
    struct definitions definitions = {0};
    struct string_list lines = text_split(arena, source, '\n');
    for (size_t at = 0; at < lines.count;) {
        struct string_list comment = {&lines.items[at], 0};
        for (bool is_open = false; at < lines.count && (is_open || text_starts_with(lines.items[at], "/*"));
             at++) {
            is_open = !strstr(lines.items[at], "*/");
            comment.count++;
        }
        struct string_list code = {&lines.items[at], 0};
        for (; at < lines.count && (code.count == 0 || strchr(" \t{}", *lines.items[at])); at++)
            code.count++;
        *APPEND(arena, &definitions) = definition_of(arena, comment, code);
    }
    return definitions;
}

struct definition *c_definition_named(struct definitions definitions, const char *name)
{
    FOR_EACH (struct definition, definition, definitions)
        if (text_same(definition->name, name))
            return definition;
    return NULL;
}

static bool mentions(const char *text, const char *name)
{
    for (const char *at = strstr(text, name); at; at = strstr(at + 1, name))
        if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
            return true;
    return false;
}

bool c_uses(struct arena *arena, const char *text, const struct definition *definition)
{
    const char *at = definition->is_enum ? definition->text : "";
    for (const char *name; (name = next_name(arena, &at));)
        if ((text_starts_with(name, "CLLEAK_") || text_starts_with(name, "clleak_")) && mentions(text, name))
            return true;
    return definition->name && mentions(text, definition->name);
}

// NOLINTNEXTLINE(misc-no-recursion): each definition is entered once
void c_choose_used(struct arena *arena, struct definitions definitions, const char *text)
{
    FOR_EACH (struct definition, definition, definitions) {
        if (!definition->is_chosen && c_uses(arena, text, definition)) {
            definition->is_chosen = true;
            c_choose_used(arena, definitions, definition->text);
        }
    }
}

const char *c_shortened(struct arena *arena, const struct definition *definition)
{
    bool is_type = definition->is_enum || text_starts_with(definition->text, "struct ");
    struct string_list lines = text_split(arena, definition->text, '\n');
    struct string_list kept = {0};
    for (size_t i = 0; i < lines.count; i++) {
        char *line = arena_format(arena, "%s", lines.items[i]);
        char *comment = strstr(line, " /* ");
        if (comment && text_ends_with(comment, "*/") && (is_type || comment == line + strspn(line, " ") - 1))
            *comment = '\0';
        const char *words = text_trim(arena_format(arena, "%s", line));
        const char **last = kept.count > 0 ? &kept.items[kept.count - 1] : NULL;
        bool goes_on =
            last && **last != '#' && *words != '#' && !strchr(";{}/\\", (*last)[strlen(*last) - 1]);
        bool joins = last && (is_type || goes_on) &&
                     (strlen(*last) + strlen(words) < LINE_WIDTH || text_equal(line, "{"));
        if (*words && joins)
            *last = arena_format(arena, "%s %s", *last, words);
        else if (*words)
            *APPEND(arena, &kept) = is_type && last ? arena_format(arena, "    %s", words) : line;
    }
    return arena_format(arena, "%s\n", text_join(arena, kept, "\n"));
}

const char *c_prototype(struct arena *arena, const struct definition *function)
{
    return arena_format(arena, "%.*s);\n", (int)(strstr(function->text, ")\n{\n") - function->text),
                        function->text);
}
