#include "logs/cells.h"

#include <ctype.h>
#include <string.h>

static const char blanks[] = " \t";

/* Of the start of the text that fits the pattern, or 0. In a pattern 9 stands for digits, a blank for blanks,
 * x for hexadecimal digits and A for capitals. */
static inline size_t fit(const char *text, const char *pattern)
{
    const char *at = text;
    for (; *pattern; pattern++) {
        const char *start = at;
        while (*pattern == '9'   ? *at >= '0' && *at <= '9'
               : *pattern == 'x' ? isxdigit((unsigned char)*at)
               : *pattern == 'A' ? isupper((unsigned char)*at)
                                 : *at == *pattern && (at == start || *at == ' '))
            at++;
        if (at == start)
            return 0;
    }
    return (size_t)(at - text);
}

static size_t fit_name(const char *text, const char *names)
{
    for (; *names; names += 3)
        if (*text == *names && strncmp(text, names, 3) == 0 && text[3] == ' ')
            return 3 + fit(text + 3, " ");
    return 0;
}

static size_t fit_time(const char *text)
{
    const char *at = text + fit(text, "9:9");
    if (at - text < 4 || at - text > 5)
        return 0;
    at += fit(at, ":9");
    if (*at == ' ' && at[1] != 'A' && at[1] != 'P')
        return (size_t)(at - text);
    at += fit(at, ".9") + (fit(at, ",9") == 4 && at[4] == ' ' ? 4 : 0);
    at += fit(at, " A") == 3 && at[2] == 'M' && strchr("AP", at[1]) ? 3 : 0;
    return (size_t)(at - text) + fit(at, "Z") + fit(at, "+9:9") + fit(at, "-9:9");
}

/* ps and date write "Dec 25" and "Fri Dec 25 10:00:00 UTC 2030". */
size_t log_stamp_length(const char *at)
{
    size_t digits = fit(at, "9");
    bool is_dotted =
        digits > 0 && at[digits] == '.' && at[digits + 1] && at[digits + 2] && at[digits + 3] == '.';
    if (digits > 0 ? at[digits] != ':' && at[digits] != '-' && at[digits] != '/' && !is_dotted
                   : *at < 'A' || *at > 'Z')
        return 0;
    size_t weekday = digits > 0 ? 0 : fit_name(at, "MonTueWedThuFriSatSun");
    size_t month = digits > 0 ? 0 : fit_name(at + weekday, "JanFebMarAprMayJunJulAugSepOctNovDec");
    size_t day = month > 0 ? fit(at + weekday + month, "9") : 0;
    size_t date = day > 0 ? weekday + month + day : 0;
    if (digits > 0 && at[digits] != ':')
        date = fit(at, (const char[]){'9', at[digits], '9', at[digits], '9', '\0'});
    if (date == 0)
        return digits >= 4 ? fit(at, "9:x:x.9") : fit_time(at);
    size_t gap = fit(at + date, " ") + fit(at + date, "T");
    size_t end = fit_time(at + date + gap) && (weekday || !month || fit(at + date + gap, "9:9:9"))
                     ? date + gap + fit_time(at + date + gap)
                     : date;
    return weekday ? end + fit(at + end, " A 9") + fit(at + end, " 9") : end;
}

static bool is_unit_of(const char *cell, size_t cell_length, const char *word, size_t length)
{
    if (length > 1 && (*word == '[' || *word == '(') && strchr("])", word[length - 1]))
        return isalpha((unsigned char)*cell) && log_unit_of(word + 1, length - 2, NULL) > 0;
    /* A lone letter is more likely the state of a process. */
    return isdigit((unsigned char)*cell) && isdigit((unsigned char)cell[cell_length - 1]) && length > 1 &&
           isalpha((unsigned char)*word) && length <= strlen("bytes") && log_unit_of(word, length, NULL) > 0;
}

static size_t length_of_cell(const char *at)
{
    size_t stamp = log_stamp_length(at);
    return stamp + strcspn(at + stamp, blanks);
}

static void split_at_blanks(char *line, struct log_cells *cells)
{
    char *end = line + length_of_cell(line);
    while (*line && cells->count < LOG_MOST_CELLS) {
        char *next = end + strspn(end, blanks);
        size_t length = length_of_cell(next);
        if (length == 0 || !is_unit_of(line, (size_t)(end - line), next, length)) {
            *end = '\0';
            cells->items[cells->count++] = line;
            line = next;
        }
        end = next + length;
    }
}

/* Returns the rest of the line, or NULL after the last cell. */
static char *take_cell(char *at, char separator, struct log_cells *cells)
{
    while (*at == ' ' || (*at == '\t' && separator != '\t'))
        at++;
    char *start = at;
    char *end = at;
    bool is_quoted = *at == '"';
    for (at += is_quoted; *at && (is_quoted || *at != separator); at++) {
        if (is_quoted && *at == '"' && *++at != '"') {
            is_quoted = false;
            at--;
        } else {
            *end++ = *at;
        }
    }
    char *rest = *at ? at + 1 : NULL;
    while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    *end = '\0';
    /* As in "12 MiB / 80 MiB" under "USAGE / LIMIT". */
    if ((end = strstr(start, " / ")))
        *end = '\0';
    cells->items[cells->count++] = start + strspn(start, blanks);
    return rest;
}

void log_cells_split(char *line, char separator, struct log_cells *cells)
{
    cells->count = 0;
    line += strspn(line, separator == '\t' ? "> #" : "> \t#");
    if (separator == ' ') {
        split_at_blanks(line, cells);
        return;
    }
    for (char *gap = line; separator == LOG_WIDE_GAP && (gap = strstr(gap, "  "));
         gap += 1 + strspn(gap + 1, " "))
        *gap = gap[strspn(gap, " ")] ? LOG_WIDE_GAP : ' ';
    while (line && cells->count < LOG_MOST_CELLS)
        line = take_cell(line, separator, cells);
}
