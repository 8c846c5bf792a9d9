/* Turns text in another encoding into UTF-8. */
#ifndef CLLEAK_SUPPORT_DECODING_H
#define CLLEAK_SUPPORT_DECODING_H

#include <stdio.h>

/* A stream of the text of `source`, or NULL with errno set. Closing it leaves `source` open. */
FILE *decoding_open(FILE *source, const char *encoding);
/* Whether a text that begins with this byte is UTF-16, whose byte order mark no UTF-8 can begin with. */
#define BEGINS_UTF16(byte) ((byte) == 0xFF || (byte) == 0xFE)

#endif
