#include "store/seal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/folder.h"
#include "support/files.h"
#include "support/text.h"

enum {
    KEY_BYTES = 32
};

/* The key takes its name only when it is whole, and the first of two to get there wins. */
static void create_key(struct arena *arena, const char *path)
{
    char key[KEY_BYTES];
    char *partial = arena_format(arena, "%s.XXXXXX", path);
    int fd = folder_create(path_folder(arena, path), &(struct error){0}) ? mkostemp(partial, O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    bool is_whole = getrandom(key, sizeof key, 0) == KEY_BYTES && write(fd, key, sizeof key) == KEY_BYTES &&
                    fsync(fd) == 0;
    if (close(fd) == 0 && is_whole && link(partial, path) == 0)
        folder_sync(path_folder(arena, path));
    unlink(partial);
}

const char *seal_of_text(struct arena *arena, const char *text)
{
    const char *folder = path_of_user_cache(arena);
    if (!folder)
        return NULL;
    const char *path = path_join(arena, folder, ".key");
    if (!path_exists(path))
        create_key(arena, path);
    struct stat status;
    struct file_content key;
    bool is_secret = lstat(path, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & 077) &&
                     file_read(arena, path, KEY_BYTES, &key, &(struct error){0}) && key.size == KEY_BYTES;
    return is_secret ? checksum_with_key(arena, key, text) : NULL;
}

const char *seal_of_result(struct arena *arena, const struct run *run, const struct result *result,
                           const char *code)
{
    struct stat library;
    if (!result->device.library || stat(result->device.library, &library) != 0)
        return NULL;
    struct string_list facts = {0};
    *APPEND(arena, &facts) = checksum_of_text(arena, code, CHECKSUM_SHA256);
    *APPEND(arena, &facts) = text_as_c_string(arena, result->device.library);
    /* Whoever puts another file at that path does not inherit the trust. */
    *APPEND(arena, &facts) = arena_format(arena, "%ld %lld %lld", (long)library.st_uid,
                                          (long long)library.st_size, (long long)library.st_mtime);
    FOR_EACH (const struct named_text, variable, run->environment) {
        *APPEND(arena, &facts) = text_as_c_string(arena, variable->name);
        *APPEND(arena, &facts) = text_as_c_string(arena, text_as_utf8(arena, variable->text, SIZE_MAX));
    }
    return seal_of_text(arena, text_join(arena, facts, "\n"));
}

void seal_result(struct arena *arena, const char *folder, const struct run *run, struct result *result)
{
    struct arena own = {0};
    const char *file = result->recording ? result->recording : result->source;
    char *code;
    const char *seal = file && results_read_text(&own, folder, file, &code, &(struct error){0})
                           ? seal_of_result(&own, run, result, code)
                           : NULL;
    result->seal = seal ? arena_format(arena, "%s", seal) : NULL;
    arena_free(&own);
}
