#include "support/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/decoding.h"
#include "support/text.h"
#include "support/units.h"

const char *path_join(struct arena *arena, const char *folder, const char *name)
{
    return arena_format(arena, "%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

const char *path_last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_folder(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : arena_copy(arena, path, (size_t)(slash - path));
}

const char *path_stem(struct arena *arena, const char *path)
{
    const char *name = path_last_part(path);
    return arena_copy(arena, name, strcspn(name, "."));
}

const char *path_absolute(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_copy(arena, resolved, strlen(resolved)) : NULL;
}

const char *path_of_user_cache(struct arena *arena)
{
    const char *base = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (base && *base == '/')
        return path_join(arena, base, "clleak");
    return home && *home == '/' && path_is_folder(home) ? path_join(arena, home, ".cache/clleak") : NULL;
}

bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Reads to the end whatever the size is said to be: pipes and procfs say 0. Stops once past the limit. */
static struct file_content read_stream(struct arena *arena, FILE *stream, size_t expected_size, size_t limit)
{
    struct file_content content = {0};
    for (size_t capacity = expected_size + 4096;; capacity *= 2) {
        char *larger = arena_alloc(arena, capacity + 1);
        if (content.bytes)
            memcpy(larger, content.bytes, content.size);
        content.bytes = larger;
        content.size += fread(larger + content.size, 1, capacity - content.size, stream);
        if (content.size < capacity || content.size > limit)
            return content;
    }
}

bool file_read(struct arena *arena, const char *path, size_t limit, struct file_content *content,
               struct error *error)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return BAD_INPUT(error, "cannot read %s: %s", path, strerror(errno));
    struct stat status;
    size_t size = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    *content = size > limit ? (struct file_content){.size = size} : read_stream(arena, stream, size, limit);
    int cause = ferror(stream) ? errno : 0;
    fclose(stream);
    if (cause)
        return BAD_INPUT(error, "cannot read %s: %s", path, strerror(cause));
    if (content->size > limit)
        return BAD_INPUT(error, "%s is larger than the limit of %s", path, format_bytes((double)limit).text);
    return true;
}

static bool decode(struct arena *arena, struct file_content *content)
{
    FILE *source = fmemopen(content->bytes, content->size, "r");
    FILE *text = source ? decoding_open(source) : NULL;
    if (text)
        *content = read_stream(arena, text, content->size, SIZE_MAX);
    bool is_valid = text && !ferror(text);
    if (text)
        fclose(text);
    if (source)
        fclose(source);
    return is_valid;
}

static void normalise_line_ends(char *text)
{
    char *end = text;
    for (const char *at = text; *at; at++) {
        if (*at != '\r')
            *end++ = *at;
        else if (at[1] != '\n')
            *end++ = '\n';
    }
    *end = '\0';
}

bool file_read_text(struct arena *arena, const char *path, size_t limit, char **text, struct error *error)
{
    static const char utf8_bom[] = "\xEF\xBB\xBF";
    struct file_content content;
    if (!file_read(arena, path, limit, &content, error))
        return false;
    if (!decode(arena, &content) || strlen(content.bytes) != content.size)
        return BAD_INPUT(error, "%s is not text; save it as UTF-8", path);
    *text = content.bytes + (text_starts_with(content.bytes, utf8_bom) ? strlen(utf8_bom) : 0);
    normalise_line_ends(*text);
    return true;
}

bool file_write_failed(const char *path, struct error *error)
{
    return FAILURE(error, "cannot write %s: %s", path, strerror(errno));
}

bool file_close(FILE *stream, const char *path, struct error *error)
{
    bool written = fflush(stream) == 0 && !ferror(stream);
    int cause = errno;
    if (fclose(stream) != 0)
        return file_write_failed(path, error);
    errno = cause;
    return written || file_write_failed(path, error);
}

static bool write_in_place(const char *path, const void *bytes, size_t size, struct error *error)
{
    FILE *stream = fopen(path, "wbe");
    if (!stream)
        return file_write_failed(path, error);
    fwrite(bytes, 1, size, stream);
    return file_close(stream, path, error);
}

bool file_replace(const char *path, const void *bytes, size_t size, struct error *error)
{
    /* A device or a pipe cannot be replaced, and /dev/stdout must not be. */
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists &&
        (!S_ISREG(old.st_mode) || text_starts_with(path, "/dev/std") || text_starts_with(path, "/dev/fd/")))
        return write_in_place(path, bytes, size, error);

    char resolved[PATH_MAX];
    const char *target = realpath(path, resolved) ? resolved : path;
    char draft[PATH_MAX + 32];
    snprintf(draft, sizeof draft, "%s.%ld.tmp", target, (long)getpid());
    FILE *stream = fopen(draft, "wbe");
    if (!stream)
        return file_write_failed(path, error);
    if (exists)
        fchmod(fileno(stream), old.st_mode & 0777);
    bool written = fwrite(bytes, 1, size, stream) == size && fflush(stream) == 0 &&
                   fsync(fileno(stream)) == 0 && rename(draft, target) == 0;
    if (!written) {
        file_write_failed(path, error);
        unlink(draft);
    }
    fclose(stream);
    return written;
}

bool file_write(const char *path, const void *bytes, size_t size, struct error *error)
{
    struct arena names = {0};
    bool has_folder = folder_create(path_folder(&names, path), error);
    arena_free(&names);
    return has_folder && write_in_place(path, bytes, size, error);
}

bool folder_create(const char *path, struct error *error)
{
    char partial[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof partial)
        return FAILURE(error, "cannot create %.100s...: %s", path, strerror(ENAMETOOLONG));
    for (size_t end = 1; end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        snprintf(partial, sizeof partial, "%.*s", (int)end, path);
        if (mkdir(partial, 0777) == 0)
            continue;
        int cause = errno == EEXIST ? ENOTDIR : errno;
        if (!path_is_folder(partial))
            return FAILURE(error, "cannot create the folder %s: %s", partial, strerror(cause));
    }
    return true;
}

struct string_list folder_list(struct arena *arena, const char *path)
{
    struct string_list names = {0};
    DIR *folder = opendir(path);
    if (!folder)
        return names;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            *APPEND(arena, &names) = arena_format(arena, "%s", entry->d_name);
    closedir(folder);
    list_sort(names);
    return names;
}

void folder_sync(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

bool folder_copy(const char *from, const char *to, struct error *error) // NOLINT(misc-no-recursion)
{
    struct arena names = {0};
    struct string_list entries = folder_list(&names, from);
    bool copied = folder_create(to, error);
    for (size_t i = 0; copied && i < entries.count; i++) {
        struct arena own = {0};
        const char *source = path_join(&own, from, entries.items[i]);
        const char *target = path_join(&own, to, entries.items[i]);
        struct stat status = {0};
        struct file_content content;
        lstat(source, &status);
        if (S_ISDIR(status.st_mode))
            copied = folder_copy(source, target, error);
        else if (S_ISREG(status.st_mode))
            copied = file_read(&own, source, 2 * GIB, &content, error) &&
                     write_in_place(target, content.bytes, content.size, error);
        arena_free(&own);
    }
    arena_free(&names);
    return copied;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    enum {
        OPEN_FOLDERS = 16
    };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
