/* Cuts case.h down to what one reproducer uses, so that the case comes early in it. This relies on the header
 * having a blank line or a comment before each helper. A case's own text is only searched for names. */
#include "bundle/repro_helpers.h"

#include <ctype.h>
#include <string.h>

#include "support/text.h"

enum {
    LINE_WIDTH = 110
};

struct paragraph {
    const char *text;
    const char *name; /* of a helper that nothing uses so far, or else NULL */
};

struct paragraphs {
    struct paragraph *items;
    size_t count;
};

static char *without_comments(struct arena *arena, const char *header)
{
    char *text = arena_format(arena, "%s", header);
    for (char *start = text, *end; (start = strstr(start, "/*")) && (end = strstr(start, "*/"));)
        memmove(start, end + 2, strlen(end + 2) + 1);
    return text;
}

static bool is_function(const char *text)
{
    return text_starts_with(text, "static inline ") && strstr(text, "\n{\n");
}

static const char *helper_name(struct arena *arena, const char *text)
{
    if (!is_function(text) && !text_starts_with(text, "#define EXPECT_"))
        return NULL;
    const char *end = strchrnul(text, '(');
    const char *start = end;
    while (!strchr(" *", start[-1]))
        start--;
    return arena_copy(arena, start, (size_t)(end - start));
}

/* Without blank lines, and a type on as few lines as fit. */
static const char *packed(struct arena *arena, const char *text)
{
    bool is_type = text_starts_with(text, "struct ") || text_starts_with(text, "enum ");
    struct string_list lines = text_split(arena, text, '\n');
    struct string_list kept = {0};
    for (size_t i = 0; i < lines.count; i++) {
        const char *words = text_trim(arena_format(arena, "%s", lines.items[i]));
        const char **last = is_type && kept.count > 0 ? &kept.items[kept.count - 1] : NULL;
        if (*words && last && strlen(*last) + strlen(words) < LINE_WIDTH)
            *last = arena_format(arena, "%s %s", *last, words);
        else if (*words)
            *APPEND(arena, &kept) = last ? arena_format(arena, "    %s", words) : lines.items[i];
    }
    return text_join(arena, kept, "\n");
}

static struct paragraphs paragraphs_of(struct arena *arena, const char *header)
{
    struct paragraphs paragraphs = {0};
    for (const char *at = without_comments(arena, header); *(at += strspn(at, "\n"));) {
        const char *end = strstr(at, "\n\n");
        size_t length = end ? (size_t)(end - at) : strlen(at);
        const char *text = packed(arena, arena_copy(arena, at, length));
        *APPEND(arena, &paragraphs) = (struct paragraph){text, helper_name(arena, text)};
        at += length;
    }
    return paragraphs;
}

static bool mentions(const char *text, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = strstr(text, name); at; at = strstr(at + length, name))
        if (at[length] != '_' && !isalnum((unsigned char)at[length]))
            return true;
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion): each helper is entered once
static void keep_those_named(struct paragraphs paragraphs, const char *text)
{
    FOR_EACH (struct paragraph, paragraph, paragraphs) {
        if (paragraph->name && mentions(text, paragraph->name)) {
            paragraph->name = NULL;
            keep_those_named(paragraphs, paragraph->text);
        }
    }
}

struct repro_helpers repro_helpers_for(struct arena *arena, const char *header, const char *code)
{
    struct paragraphs paragraphs = paragraphs_of(arena, header);
    /* An included file, or a macro that joins words, may use a helper that the code does not name. */
    bool keeps_all = strstr(code, "#include \"") || strstr(code, "##");
    keep_those_named(paragraphs, keeps_all ? header : code);
    FOR_EACH (const struct paragraph, paragraph, paragraphs)
        if (!paragraph->name)
            keep_those_named(paragraphs, paragraph->text);

    struct string_list declarations = {0};
    struct string_list functions = {0};
    if (keeps_all)
        *APPEND(arena, &functions) = "#pragma GCC diagnostic ignored \"-Wunused-function\"";
    FOR_EACH (const struct paragraph, paragraph, paragraphs) {
        const char *text = paragraph->text;
        if (paragraph->name)
            continue;
        if (is_function(text)) {
            *APPEND(arena, &functions) = text;
            text = arena_format(arena, "%.*s;", (int)(strstr(text, "\n{\n") - text), text);
        }
        *APPEND(arena, &declarations) = text;
    }
    return (struct repro_helpers){text_join(arena, declarations, "\n"), text_join(arena, functions, "\n\n")};
}
