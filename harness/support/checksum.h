/* Checksums of texts and files, in hexadecimal. */
#ifndef CLLEAK_SUPPORT_CHECKSUM_H
#define CLLEAK_SUPPORT_CHECKSUM_H

#include "support/arena.h"

enum checksum_kind {
    CHECKSUM_SHA256,
    CHECKSUM_CASELESS /* only to check a run that was begun with that of text_hash */
};

const char *checksum_of_text(struct arena *arena, const char *text, enum checksum_kind kind);
bool checksum_of_file(struct arena *arena, const char *path, enum checksum_kind kind, const char **checksum,
                      struct error *error);

#endif
