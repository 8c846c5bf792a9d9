#include "support/decoding.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <uchardet.h>

#include "support/text.h"

enum {
    SAMPLE_BYTES = 1 << 20,
    LONGEST_CHARACTER = 4
};

struct decoder {
    FILE *source;
    const char *encoding;
    iconv_t converter, western;
    char *next; /* `held` bytes of `input` are unread from here */
    size_t held;
    char input[SAMPLE_BYTES + 1];
};

/* Only an encoding of several bytes a character is taken from uchardet. Its other guesses fail on English
 * with a few accents: it takes "µs" for IBM852, both in UTF-8 and in Windows-1252. */
static const char *encoding_of(const char *sample, size_t size)
{
    /* iconv's own SHIFT_JIS has a yen sign where C needs the backslash. */
    static const struct named_text iconv_names[] = {
        {"UTF-16", "UTF-16"},   {"UTF-32", "UTF-32"}, {"SHIFT_JIS", "CP932"}, {"EUC-JP", "EUC-JP"},
        {"GB18030", "GB18030"}, {"BIG5", "BIG5"},     {"UHC", "UHC"}};
    if (text_is_utf8(sample))
        return "UTF-8";
    uchardet_t detector = uchardet_new();
    /* With the NUL, or a file of nothing but a byte order mark is too short for it. */
    uchardet_handle_data(detector, sample, size + 1);
    uchardet_data_end(detector);
    const char *name =
        named_text_find((struct named_texts){(struct named_text *)iconv_names, COUNT_OF(iconv_names)},
                        uchardet_get_charset(detector));
    uchardet_delete(detector);
    return name ? name : "UTF-8";
}

static void refill(struct decoder *decoder)
{
    decoder->next = memmove(decoder->input, decoder->next, decoder->held);
    decoder->held += fread(decoder->input + decoder->held, 1, SAMPLE_BYTES - decoder->held, decoder->source);
    decoder->input[decoder->held] = '\0';
}

static ssize_t read_decoded(void *cookie, char *output, size_t size)
{
    struct decoder *decoder = cookie;
    if (decoder->held < LONGEST_CHARACTER)
        refill(decoder);
    if (ferror(decoder->source))
        return -1;
    size_t room = size;
    iconv(decoder->converter, &decoder->next, &decoder->held, &output, &room);
    if (room < size || decoder->held == 0)
        return (ssize_t)(size - room);
    /* These cannot go on after a wrong byte, but a log that is being written may end within a character. */
    if (text_same(decoder->encoding, "UTF-16") || text_same(decoder->encoding, "UTF-32"))
        return errno == EINVAL ? 0 : -1;
    /* A byte that does not fit is Windows-1252. That goes byte by byte, since a log can have many writers. */
    char *stray = decoder->next++;
    decoder->held--;
    if (iconv(decoder->western, &stray, &(size_t){1}, &output, &room) == (size_t)-1)
        return snprintf(output, size, "\uFFFD");
    return (ssize_t)(size - room);
}

static bool is_open(iconv_t converter)
{
    return (intptr_t)converter != -1;
}

static int close_decoder(void *cookie)
{
    struct decoder *decoder = cookie;
    if (is_open(decoder->converter))
        iconv_close(decoder->converter);
    if (is_open(decoder->western))
        iconv_close(decoder->western);
    free(decoder);
    return 0;
}

FILE *decoding_open(FILE *source)
{
    struct decoder *decoder = malloc(sizeof *decoder);
    if (!decoder)
        return NULL;
    decoder->source = source;
    decoder->next = decoder->input;
    decoder->held = 0;
    refill(decoder);
    decoder->encoding = encoding_of(decoder->input, decoder->held);
    decoder->converter = iconv_open("UTF-8", decoder->encoding);
    decoder->western = iconv_open("UTF-8", "WINDOWS-1252");
    cookie_io_functions_t functions = {.read = read_decoded, .close = close_decoder};
    FILE *text = is_open(decoder->converter) ? fopencookie(decoder, "r", functions) : NULL;
    if (!text)
        close_decoder(decoder);
    return text;
}
