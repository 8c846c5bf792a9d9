/* The one place where the bytes of a file become text. */
#ifndef CLLEAK_SUPPORT_DECODING_H
#define CLLEAK_SUPPORT_DECODING_H

#include <stdio.h>

/* A stream of the text of `source` in UTF-8, or NULL with errno set. Closing it leaves `source` open. */
FILE *decoding_open(FILE *source);

#endif
