/* Writes a .tar.gz. */
#include "bundle/parts.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <time.h>

#include "support/files.h"
#include "support/units.h"

static bool add_file(struct archive *archive, const char *name, const char *source, struct error *error)
{
    struct arena own = {0};
    struct file_content content;
    bool added = file_read(&own, source, 2 * GIB, &content, error);
    if (added) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, name);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, (la_int64_t)content.size);
        archive_entry_set_mtime(entry, time(NULL), 0);
        added = (archive_write_header(archive, entry) == ARCHIVE_OK &&
                 archive_write_data(archive, content.bytes, content.size) == (la_ssize_t)content.size) ||
                FAILURE(error, "cannot pack %s: %s", name, archive_error_string(archive));
        archive_entry_free(entry);
    }
    arena_free(&own);
    return added;
}

bool archive_save(struct arena *arena, const char *path, const char *top, const char *folder,
                  struct string_list files, struct error *error)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&bytes, &size);
    if (!memory)
        return file_write_failed(path, error);
    struct archive *archive = archive_write_new();
    bool saved = (archive_write_add_filter_gzip(archive) == ARCHIVE_OK &&
                  archive_write_set_format_pax_restricted(archive) == ARCHIVE_OK &&
                  archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
                  archive_write_open_FILE(archive, memory) == ARCHIVE_OK) ||
                 FAILURE(error, "cannot start an archive: %s", archive_error_string(archive));
    for (size_t i = 0; saved && i < files.count; i++)
        saved = add_file(archive, path_join(arena, top, files.items[i]),
                         path_join(arena, folder, files.items[i]), error);
    saved = saved && (archive_write_close(archive) == ARCHIVE_OK ||
                      FAILURE(error, "cannot finish %s: %s", path, archive_error_string(archive)));
    archive_write_free(archive);
    saved = (fclose(memory) == 0 || file_write_failed(path, error)) && saved &&
            file_replace(path, bytes, size, error);
    free(bytes);
    return saved;
}
