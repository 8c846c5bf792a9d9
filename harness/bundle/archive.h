/* Writes a .tar.gz. */
#ifndef CLLEAK_BUNDLE_ARCHIVE_H
#define CLLEAK_BUNDLE_ARCHIVE_H

#include "support/arena.h"

/* Packs `files` of `folder` under one top folder, with no owner in any header. A failure leaves no file. */
bool archive_save(struct arena *arena, const char *path, const char *top, const char *folder,
                  struct string_list files, struct error *error);

#endif
