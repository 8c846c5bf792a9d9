#include "logs/cells.h"

#include <ctype.h>
#include <string.h>

static const char blanks[] = " \t";

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

static bool belongs_to(const char *cell, size_t cell_length, const char *word, size_t length)
{
    if (length > 1 && (*word == '[' || *word == '(') && strchr("])", word[length - 1]))
        return isalpha((unsigned char)*cell) && log_unit_of(word + 1, length - 2, NULL) > 0;
    if (!isdigit((unsigned char)*cell) || !isdigit((unsigned char)cell[cell_length - 1]))
        return false;
    if (isdigit((unsigned char)*word))
        return cell_length >= 8 && length >= 5 && (word[1] == ':' || word[2] == ':') &&
               !memchr(cell, ':', cell_length) &&
               (memchr(cell, '-', cell_length) || memchr(cell, '/', cell_length));
    if (memchr(cell, ':', cell_length))
        return is_word(word, length, "AM") || is_word(word, length, "PM");
    /* A lone letter is more likely the state of a process. */
    return length > 1 && length <= strlen("bytes") && log_unit_of(word, length, NULL) > 0;
}

static bool is_among(const char *word, size_t length, const char *names)
{
    for (; length == 3 && *names; names += 3)
        if (strncmp(word, names, 3) == 0)
            return true;
    return false;
}

/* Of the cell at `at`, which is one word unless it is a date as ps and date write it: "Dec 25", "Fri Dec 25
 * 10:00:00 UTC 2030". */
static size_t length_of_cell(const char *at)
{
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    size_t length = strcspn(at, blanks);
    bool has_weekday = is_among(at, length, "MonTueWedThuFriSatSun");
    int parts_left = has_weekday ? 4 : is_among(at, length, months);
    for (bool follows_time = false; parts_left > 0 || follows_time;) {
        const char *word = at + length + strspn(at + length, blanks);
        size_t word_length = strcspn(word, blanks);
        bool is_zone = follows_time && word_length >= 2 && word_length <= 5 &&
                       strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == word_length;
        if (!is_zone &&
            (parts_left-- == 0 || !(isdigit((unsigned char)*word) || is_among(word, word_length, months))))
            break;
        follows_time = is_zone || memchr(word, ':', word_length);
        length = (size_t)(word - at) + word_length;
    }
    return length;
}

static void split_at_blanks(char *line, struct log_cells *cells)
{
    char *end = line + length_of_cell(line);
    while (*line && cells->count < LOG_MOST_CELLS) {
        char *next = end + strspn(end, blanks);
        size_t length = length_of_cell(next);
        if (length == 0 || !belongs_to(line, (size_t)(end - line), next, length)) {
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
    while (line && cells->count < LOG_MOST_CELLS)
        line = take_cell(line, separator, cells);
}
