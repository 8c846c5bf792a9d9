/* The lines of a log of any length, with any line ends. */
#include "logs/cells.h"

#include <errno.h>
#include <string.h>

#include "support/units.h"

static size_t length_to_blank(const char *at)
{
    static const char *const invisible[] = {"\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xEF\xBB\xBF",
                                            "\xE2\x80\x8B"};
    for (size_t i = 0; i < COUNT_OF(invisible); i++)
        if (strncmp(at, invisible[i], strlen(invisible[i])) == 0)
            return strlen(invisible[i]);
    /* A terminal's colours. */
    if (at[0] == '\033' && at[1] == '[' && at[2 + strspn(at + 2, "0123456789;?")])
        return 3 + strspn(at + 2, "0123456789;?");
    return 0;
}

static void blank_out_invisible(char *text)
{
    char *end = text;
    for (const char *at = text; *at;) {
        size_t length = length_to_blank(at);
        /* The no-break space of Windows-1252, unless that byte is part of a character in UTF-8. */
        bool is_lone_space = *at == '\xA0' && (end == text || (unsigned char)end[-1] < 0x80);
        *end++ = (char)(length > 0 || is_lone_space ? ' ' : *at);
        at += length > 0 ? length : 1;
    }
    *end = '\0';
}

bool log_lines_next(struct log_lines *lines, struct error *error)
{
    FILE *stream = lines->stream;
    size_t length = 0;
    bool is_plain = true;
    int character = getc_unlocked(stream);
    if (character == '\n' && lines->after_return)
        character = getc_unlocked(stream);
    lines->number += !lines->is_folded;
    lines->is_folded = false;
    for (; character >= 0 && character != '\n' && character != '\r'; character = getc_unlocked(stream)) {
        if (character == 0)
            return BAD_INPUT(error, "this is not text; save it as CSV or plain text");
        if (length == LOG_LONGEST_LINE)
            return BAD_INPUT(error, "the line is longer than the limit of 1 MiB");
        is_plain = is_plain && character < 0x80 && character != '\033';
        lines->text[length++] = (char)character;
        if (length > 8 && lines->text[length - 2] == '>' &&
            memcmp(lines->text + length - 4, " >> ", 4) == 0) {
            lines->is_folded = true;
            length -= 4;
            break;
        }
    }
    lines->text[length] = '\0';
    lines->bytes_read += length + 1;
    lines->after_return = character == '\r';
    lines->is_cut_off = character < 0;
    if (!is_plain)
        blank_out_invisible(lines->text);
    if (ferror(lines->stream))
        return BAD_INPUT(error, "cannot read it: %s", strerror(errno));
    if (lines->bytes_read > (size_t)GIB + 1)
        return BAD_INPUT(error, "it is larger than the limit of 1 GiB");
    return character >= 0 || length > 0;
}
