/* Driver versions, which vendors write as they please. */
#include "expect/known.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";

static size_t number_length(const char *text)
{
    size_t length = strspn(text, digits);
    while (length > 0 && text[length] == '.' && isdigit((unsigned char)text[length + 1]))
        length += 1 + strspn(text + length + 1, digits);
    return length;
}

const char *version_number(struct arena *arena, const char *version)
{
    version += strcspn(version, digits);
    return *version ? arena_copy(arena, version, number_length(version)) : NULL;
}

/* Compares as many parts as `end` has. */
static int compare(const char *version, const char *end)
{
    for (;;) {
        char *version_rest;
        char *end_rest;
        unsigned long long ours = strtoull(version, &version_rest, 10);
        unsigned long long theirs = strtoull(end, &end_rest, 10);
        if (ours != theirs)
            return ours < theirs ? -1 : 1;
        if (*end_rest != '.')
            return 0;
        version = *version_rest == '.' && isdigit((unsigned char)version_rest[1]) ? version_rest + 1 : "";
        end = end_rest + 1;
    }
}

static const char *after_word(const char *text, const char *word)
{
    return strncasecmp(text, word, strlen(word)) == 0
               ? text + strlen(word) + strspn(text + strlen(word), " \t")
               : NULL;
}

bool version_range_parse(struct arena *arena, const char *text, struct version_range *range,
                         struct error *error)
{
    static const char *const separators[] = {"to", "..", "-", "\u2013"};
    size_t length = number_length(text);
    const char *number = arena_copy(arena, text, length);
    const char *rest = text + length + strspn(text + length, " \t");
    *range = (struct version_range){number, number};
    bool understood = *rest == '\0';
    if (strcasecmp(rest, "or later") == 0 || strcasecmp(rest, "or earlier") == 0) {
        *(tolower((unsigned char)rest[strlen("or ")]) == 'l' ? &range->last : &range->first) = NULL;
        understood = true;
    }
    for (size_t i = 0; i < COUNT_OF(separators) && !understood; i++) {
        range->last = after_word(rest, separators[i]);
        understood = range->last && *range->last && range->last[number_length(range->last)] == '\0';
    }
    if (length == 0 || !understood)
        return BAD_INPUT(error, "'%.60s' is not a range such as 3.1, 3.1 to 6.0 or 3.1 or later", text);
    if (range->first && range->last && compare(range->first, range->last) > 0)
        return BAD_INPUT(error, "'%.60s' ends before it starts", text);
    return true;
}

bool version_is_within(const char *version, struct version_range range)
{
    version += strcspn(version, digits);
    if (!*version)
        return !range.first && !range.last;
    return (!range.first || compare(version, range.first) >= 0) &&
           (!range.last || compare(version, range.last) <= 0);
}

bool version_is_in_development(const char *version)
{
    static const char *const marks[] = {"pre",      "dev",     "git",  "rc",     "alpha", "beta",
                                        "snapshot", "nightly", "main", "master", "dirty"};
    for (const char *at = version; *at; at++) {
        bool starts_word = at == version || !isalpha((unsigned char)at[-1]);
        for (size_t i = 0; starts_word && i < COUNT_OF(marks); i++)
            if (after_word(at, marks[i]))
                return true;
    }
    return false;
}
