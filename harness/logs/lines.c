/* The lines of a log of any length, with any line ends. */
#include "logs/cells.h"

#include <errno.h>
#include <string.h>

#include "support/text.h"
#include "support/units.h"

enum {
    LONGEST_CELL_OF_SEVERAL_LINES = 8192
};

static size_t length_to_blank(const char *at)
{
    static const char *const invisible[] = {"\xC2\xA0",     "\xE2\x80\xAF", "\xE2\x80\x89", "\xEF\xBB\xBF",
                                            "\xE2\x80\x8B", "\r\n",         "\r",           "\n"};
    for (size_t i = 0; i < COUNT_OF(invisible); i++)
        if (text_starts_with(at, invisible[i]))
            return strlen(invisible[i]);
    /* A terminal's colours. */
    size_t colour = text_starts_with(at, "\033[") ? 2 + strspn(at + 2, LOG_DIGITS ";?") : 0;
    return colour > 0 && at[colour] ? colour + 1 : 0;
}

static void take_text(struct log_lines *lines, const char *at, const char *end)
{
    char *text = lines->text;
    while (at < end) {
        size_t length = *at >= ' ' && *at <= '~' ? 0 : length_to_blank(at);
        lines->breaks += *at == '\r' || *at == '\n';
        *text++ = (char)(length > 0 ? ' ' : *at);
        at += length > 0 ? length : 1;
    }
    *text = '\0';
}

/* The quote that closes the cell which `quote` opens. A stray one closes itself, and so hides no lines. */
static const char *end_of_cell(const char *line, const char *quote)
{
    if (quote > line && !strchr(",;|\t", quote[-1]))
        return quote;
    const char *at = strchrnul(quote + 1, '"');
    while (*at && at[1] == '"')
        at = strchrnul(at + 2, '"');
    return *at && strchr(",;|\t\r\n", at[1]) && at - quote < LONGEST_CELL_OF_SEVERAL_LINES ? at : quote;
}

static bool read_ahead(struct log_lines *lines, struct error *error)
{
    size_t left = lines->end - lines->start;
    if (left > 2 * (size_t)LOG_LONGEST_LINE || feof(lines->stream))
        return true;
    memmove(lines->ahead, lines->ahead + lines->start, left);
    lines->start = 0;
    lines->end = left + fread(lines->ahead + left, 1, sizeof lines->ahead - 1 - left, lines->stream);
    lines->ahead[lines->end] = '\0';
    return !ferror(lines->stream) || BAD_INPUT(error, "cannot read it: %s", strerror(errno));
}

bool log_lines_next(struct log_lines *lines, struct error *error)
{
    lines->number = lines->breaks + 1;
    if (!read_ahead(lines, error) || lines->start == lines->end)
        return false;
    const char *line = lines->ahead + lines->start;
    const char *at = line + strcspn(line, "\r\n\">");
    /* A mail program may have joined lines at the mark of a quotation. */
    while (*at == '"' || (*at == '>' && !(at - line > 5 && text_starts_with(at - 1, " >> ")))) {
        at = (*at == '"' ? end_of_cell(line, at) : at) + 1;
        at += strcspn(at, "\r\n\">");
    }
    lines->is_cut_off = !*at;
    if (at - line > LOG_LONGEST_LINE)
        return BAD_INPUT(error, "the line is longer than the limit of 1 MiB");
    if (lines->is_cut_off && at < lines->ahead + lines->end)
        return BAD_INPUT(error, "this is not text; save it as CSV or plain text");
    take_text(lines, line, at);
    lines->breaks += *at != '>';
    size_t length = (size_t)(at - line) + (*at == '>' || text_starts_with(at, "\r\n") ? 2 : *at != '\0');
    lines->start += length;
    lines->bytes_read += length;
    return lines->bytes_read <= (size_t)GIB || BAD_INPUT(error, "it is larger than the limit of 1 GiB");
}
