/* Whole files and folders, and their checksums. */
#ifndef CLLEAK_SUPPORT_FILES_H
#define CLLEAK_SUPPORT_FILES_H

#include <stdio.h>

#include "support/arena.h"

struct file_content {
    char *bytes; /* with a NUL after the last */
    size_t size;
};

const char *path_join(struct arena *arena, const char *folder, const char *name);
const char *path_last_part(const char *path);
const char *path_folder(struct arena *arena, const char *path);
/* The last part, up to its first dot. */
const char *path_stem(struct arena *arena, const char *path);
/* With links resolved; NULL, with errno set, if the path leads nowhere. */
const char *path_absolute(struct arena *arena, const char *path);
/* clleak's folder in the user's cache, which may not exist yet; NULL for a user without a home. */
const char *path_of_user_cache(struct arena *arena);
bool path_exists(const char *path);
bool path_is_folder(const char *path);

bool file_read(struct arena *arena, const char *path, size_t limit, struct file_content *content,
               struct error *error);
/* Gives UTF-8 with LF line ends and without a BOM, however the file was saved. */
bool file_read_text(struct arena *arena, const char *path, size_t limit, char **text, struct error *error);

/* Readers see the old content or the new, even after a power cut. */
bool file_replace(const char *path, const void *bytes, size_t size, struct error *error);
/* Creates missing folders on the way. */
bool file_write(const char *path, const void *bytes, size_t size, struct error *error);
/* Closes a stream that was written to, and reports any write that failed. */
bool file_close(FILE *stream, const char *path, struct error *error);
/* Reports errno as the reason why `path` cannot be written. */
bool file_write_failed(const char *path, struct error *error);

bool folder_create(const char *path, struct error *error);
/* Sorted names without the hidden ones; empty if the folder cannot be read. */
struct string_list folder_list(struct arena *arena, const char *path);
/* Makes the names in a folder outlast a power cut, where the file system can. */
void folder_sync(const char *path);
/* Copies folders and plain files, and follows no link within `from`. */
bool folder_copy(const char *from, const char *to, struct error *error);
void folder_remove(const char *path);

enum checksum_kind {
    CHECKSUM_SHA256,
    CHECKSUM_CASELESS /* only to check a run that was begun with that of text_hash */
};

const char *checksum_of_text(struct arena *arena, const char *text, enum checksum_kind kind);
/* HMAC-SHA256. */
const char *checksum_with_key(struct arena *arena, struct file_content key, const char *text);
bool checksum_of_file(struct arena *arena, const char *path, enum checksum_kind kind, const char **checksum,
                      struct error *error);

#endif
