#include "store/log_cells.h"

#include <ctype.h>
#include <string.h>

#include "store/log_figure.h"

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

static void split_at_blanks(char *line, struct log_cells *cells)
{
    char *end = line + strcspn(line, blanks);
    while (*line && cells->count < LOG_MOST_CELLS) {
        char *next = end + strspn(end, blanks);
        size_t length = strcspn(next, blanks);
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
