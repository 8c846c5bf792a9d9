/* Turns text in another encoding into UTF-8. */
#include "support/files.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct decoder {
    FILE *source;
    iconv_t converter;
    size_t held;
    char input[1024];
};

static ssize_t read_decoded(void *cookie, char *output, size_t size)
{
    struct decoder *decoder = cookie;
    decoder->held +=
        fread(decoder->input + decoder->held, 1, sizeof decoder->input - decoder->held, decoder->source);
    char *input = decoder->input;
    size_t room = size;
    if (ferror(decoder->source) ||
        (iconv(decoder->converter, &input, &decoder->held, &output, &room) == (size_t)-1 && errno == EILSEQ))
        return -1;
    memmove(decoder->input, input, decoder->held);
    return (ssize_t)(size - room);
}

static int close_decoder(void *cookie)
{
    iconv_close(((struct decoder *)cookie)->converter);
    free(cookie);
    return 0;
}

FILE *decoding_open(FILE *source, const char *encoding)
{
    struct decoder *decoder = malloc(sizeof *decoder);
    if (!decoder)
        return NULL;
    *decoder = (struct decoder){source, .converter = iconv_open("UTF-8", encoding)};
    if ((intptr_t)decoder->converter != -1)
        return fopencookie(decoder, "r",
                           (cookie_io_functions_t){.read = read_decoded, .close = close_decoder});
    free(decoder);
    return NULL;
}
