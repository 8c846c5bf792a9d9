/* Text from drivers and users, made to stay text in HTML, XML and Markdown. Each returns a copy in `arena`.
 */
#include "report/markup.h"

#include <ctype.h>
#include <string.h>

#include "support/text.h"

static const char *entity_for(char character)
{
    switch (character) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    case '"':
        return "&quot;";
    default:
        return NULL;
    }
}

/* Within a word an underscore means nothing, and cl_mem should stay readable in the source. */
static bool is_markdown(const char *at, const char *start)
{
    if (*at == '_')
        return at == start || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    return strchr("\\`*[]|~#$@!", *at) || (at == start && strchr("+-=", *at)) || (*at == ':' && at[1] == '/');
}

static const char *escape(struct arena *arena, const char *text, bool for_markdown)
{
    const char *plain = text_made_safe(arena, text ? text : "", false);
    char *escaped = arena_alloc(arena, strlen(plain) * strlen("&quot;") + 1);
    char *end = escaped;
    for (const char *at = plain; *at; at++) {
        /* XML has no way to write U+FFFE and U+FFFF. */
        if (text_starts_with(at, "\xEF\xBF\xBE") || text_starts_with(at, "\xEF\xBF\xBF")) {
            end = stpcpy(end, "\uFFFD");
            at += 2;
            continue;
        }
        const char *entity = entity_for(*at);
        if (for_markdown && is_markdown(at, plain))
            *end++ = '\\';
        end = entity ? stpcpy(end, entity) : mempcpy(end, at, 1);
    }
    return escaped;
}

const char *as_html(struct arena *arena, const char *text)
{
    return escape(arena, text, false);
}

const char *as_markdown(struct arena *arena, const char *text)
{
    return escape(arena, text, true);
}

const char *as_markdown_block(struct arena *arena, const char *text)
{
    const char *plain = text_made_safe(arena, text, true);
    size_t length = 3;
    for (const char *at = strchr(plain, '`'); at; at = strchr(at + strspn(at, "`"), '`'))
        length = strspn(at, "`") >= length ? strspn(at, "`") + 1 : length;
    const char *fence = memset(arena_alloc(arena, length + 1), '`', length);
    return arena_format(arena, "%s\n%s%s\n", fence, plain, fence);
}
