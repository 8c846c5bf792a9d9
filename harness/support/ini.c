#include "support/ini.h"

#include <ctype.h>
#include <string.h>

#include "support/text.h"
#include "support/units.h"

static char *without_comment(struct arena *arena, const char *text)
{
    size_t length = 0;
    while (text[length] &&
           !(strchr("#;", text[length]) && (length == 0 || isspace((unsigned char)text[length - 1]))))
        length++;
    return text_trim(arena_copy(arena, text, length));
}

/* The text between the quotes if the value is quoted, and otherwise NULL. */
static const char *inside_quotes(struct arena *arena, const char *value)
{
    const char *end = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
    return end && !*without_comment(arena, end + 1) ? arena_copy(arena, value + 1, (size_t)(end - value - 1))
                                                    : NULL;
}

static bool parse_line(struct arena *arena, char *line, size_t number, struct ini_sections *sections,
                       struct error *error)
{
    if (strlen(line) > (size_t)MIB)
        return BAD_INPUT(error, "the line is longer than the limit of 1 MiB");
    /* Files that were joined have a BOM in the middle, and text from a web page has no-break spaces. */
    for (char *at = line; (at = strstr(at, "\xC2\xA0"));)
        memset(at, ' ', 2);
    line = text_trim(line + (text_starts_with(line, "\xEF\xBB\xBF") ? 3 : 0));
    if (*line == '\0' || *line == '#' || *line == ';')
        return true;
    if (*line == '[') {
        char *title = without_comment(arena, line) + 1;
        char *end = strrchr(title, ']');
        if (end)
            *end = '\0';
        *APPEND(arena, sections) = (struct ini_section){.title = text_trim(title), .line = number};
        return strchr(line, ']') || BAD_INPUT(error, "the ] is missing");
    }

    char *separator = line + strcspn(line, "=:");
    if (!*separator || separator == line)
        return BAD_INPUT(error, "'%.60s' is neither a [section] nor key = value", line);
    if (sections->count == 0)
        *APPEND(arena, sections) = (struct ini_section){.line = number};
    *separator = '\0';
    for (char *at = line; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    const char *value = text_trim(separator + 1);
    const char *quoted = inside_quotes(arena, value);
    *APPEND(arena, &sections->items[sections->count - 1].settings) = (struct ini_setting){
        text_trim(line), quoted ? quoted : without_comment(arena, value), quoted ? quoted : value, number};
    return true;
}

bool ini_parse(struct arena *arena, const char *path, const char *text, struct ini_sections *sections,
               struct error *error)
{
    *sections = (struct ini_sections){0};
    char *rest = arena_copy(arena, text, strlen(text));
    for (size_t number = 1; rest; number++)
        if (!parse_line(arena, strsep(&rest, "\n"), number, sections, error))
            return IN_CONTEXT(error, "%s:%zu", path, number);
    return true;
}
