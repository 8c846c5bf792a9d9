#include "store/folder.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "store/json.h"
#include "support/files.h"
#include "support/text.h"
#include "support/units.h"

static const char results_name[] = "results.json";
static const char default_parent[] = "results";
static const char *const own_folders[] = {"runs", "sources", "drivers", "devices", "parts"};
static const size_t largest_results_file = 256 * MIB;

/* The lock lasts as long as the process, however that ends. Some file systems offer none. */
static bool lock(const char *folder, bool resume, struct error *error)
{
    enum {
        MICROSECONDS_BETWEEN = 20000
    };
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* The children of a run that was just killed take a moment to go. */
    for (int tries = resume ? 50 : 1; tries > 0; tries--) {
        if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return true;
        usleep(MICROSECONDS_BETWEEN);
    }
    close(fd);
    return BAD_INPUT(error, "another run is still writing to %s", folder);
}

static bool claim(struct arena *arena, const char *folder, bool resume, struct error *error)
{
    if (!folder_create(folder, error) || !lock(folder, resume, error))
        return false;
    if (path_exists(path_join(arena, folder, results_name)))
        return resume ||
               BAD_INPUT(error,
                         "%s already holds results; choose another folder, or go on with them by --resume",
                         folder);
    /* All that is left of a run that was killed before it saved anything. */
    if (resume)
        rmdir(path_join(arena, folder, "runs"));
    /* Creating these is the claim: it fails for a second run, and overwrites nothing of the user's. */
    for (size_t i = 0; i < COUNT_OF(own_folders); i++)
        if (path_exists(path_join(arena, folder, own_folders[i])))
            return BAD_INPUT(error, "%s already holds a '%s'; choose another folder", folder, own_folders[i]);
    if (mkdir(path_join(arena, folder, own_folders[0]), 0777) == 0)
        return true;
    return errno == EEXIST ? BAD_INPUT(error, "another run has just taken %s", folder)
                           : file_write_failed(folder, error);
}

static void point_latest_at(struct arena *arena, const char *name)
{
    /* A convenience that some file systems cannot offer, so a failure is no error. */
    const char *draft = arena_format(arena, "%s/.latest.%ld", default_parent, (long)getpid());
    if (symlink(name, draft) == 0 && rename(draft, path_join(arena, default_parent, "latest")) != 0)
        unlink(draft);
}

static bool create_dated(struct arena *arena, const char **path, struct error *error)
{
    if (!folder_create(default_parent, error))
        return false;
    char date[32];
    time_t now = time(NULL);
    struct tm parts;
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", gmtime_r(&now, &parts));
    for (int attempt = 1;; attempt++) {
        const char *name = attempt == 1 ? date : arena_format(arena, "%s-%d", date, attempt);
        *path = path_join(arena, default_parent, name);
        if (mkdir(*path, 0777) == 0) {
            point_latest_at(arena, name);
            return true;
        }
        if (errno != EEXIST)
            return file_write_failed(*path, error);
    }
}

bool results_folder_create(struct arena *arena, const char *wanted, const char **path, struct error *error)
{
    *path = wanted;
    return (wanted || create_dated(arena, path, error)) && claim(arena, *path, false, error);
}

bool results_folder_resume(struct arena *arena, const char *wanted, const char **path, struct error *error)
{
    char name[NAME_MAX + 1] = "";
    if (!wanted && readlink(path_join(arena, default_parent, "latest"), name, NAME_MAX) < 0)
        return results_folder_create(arena, NULL, path, error);
    *path = wanted ? wanted : path_join(arena, default_parent, name);
    return claim(arena, *path, true, error);
}

void results_folder_abandon(struct arena *arena, const char *folder)
{
    folder_remove(path_join(arena, folder, "parts"));
    rmdir(path_join(arena, folder, own_folders[0]));
    rmdir(folder);
    const char *latest = path_join(arena, default_parent, "latest");
    if (!text_starts_with(folder, default_parent) || !path_exists(latest) || path_is_folder(latest))
        return;
    unlink(latest);
    struct string_list names = folder_list(arena, default_parent);
    for (size_t i = 0; i < names.count; i++)
        if (isdigit((unsigned char)*names.items[i]))
            point_latest_at(arena, names.items[i]);
}

bool results_save(const char *folder, const struct run *run, struct error *error)
{
    struct arena scratch = {0};
    json_t *document = run_to_json(run);
    const char *text = json_to_text(&scratch, document);
    json_decref(document);
    bool saved = file_replace(path_join(&scratch, folder, results_name), text, strlen(text), error);
    arena_free(&scratch);
    return saved;
}

bool results_copy(struct arena *arena, const char *from, const struct run *run, const char *to,
                  struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(own_folders); i++) {
        const char *source = path_join(arena, from, own_folders[i]);
        struct stat status;
        if (lstat(source, &status) == 0 && S_ISDIR(status.st_mode) &&
            !folder_copy(source, path_join(arena, to, own_folders[i]), error))
            return false;
    }
    return folder_create(to, error) && results_save(to, run, error);
}

static bool load_file(struct arena *arena, const char *file, struct run *run, struct error *error)
{
    struct arena scratch = {0};
    char *text = NULL;
    json_error_t problem;
    bool readable = file_read_text(&scratch, file, largest_results_file, &text, error);
    json_t *document = readable ? json_loads(text, 0, &problem) : NULL;
    arena_free(&scratch);
    if (!readable)
        return false;
    if (!document)
        return BAD_INPUT(error, "%s:%d: the file is cut off or damaged: %s", file, problem.line,
                         problem.text);
    bool understood = run_from_json(arena, document, run, error);
    json_decref(document);
    return understood || IN_CONTEXT(error, "%s", file);
}

FILE *results_open(const char *folder, const char *relative_path)
{
    struct arena scratch = {0};
    struct string_list parts = text_split(&scratch, relative_path, '/');
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (size_t i = 0; i < parts.count && fd >= 0; i++) {
        /* Without blocking, in case it is a pipe. */
        int inner = text_equal(parts.items[i], "..")
                        ? -1
                        : openat(fd, parts.items[i], O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        close(fd);
        fd = inner;
    }
    arena_free(&scratch);
    struct stat status;
    FILE *file = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? fdopen(fd, "r") : NULL;
    if (!file && fd >= 0)
        close(fd);
    return file;
}

bool results_read_text(struct arena *arena, const char *folder, const char *relative_path, char **text,
                       struct error *error)
{
    FILE *file = results_open(folder, relative_path);
    if (!file)
        return BAD_INPUT(error, "%s is missing from %s, or is not a plain file in it", relative_path, folder);
    const char *opened = arena_format(arena, "/proc/self/fd/%d", fileno(file));
    bool read = file_read_text(arena, opened, 1 * GIB, text, error) || IN_CONTEXT(error, "%s", relative_path);
    fclose(file);
    return read;
}

const char *results_file(struct arena *arena, const char *path)
{
    return path_is_folder(path) ? path_join(arena, path, results_name) : path;
}

const char *results_folder(struct arena *arena, const char *path)
{
    return path_is_folder(path) ? path : path_folder(arena, path);
}

bool results_check_output(struct arena *arena, const char *path, const char *output, struct error *error)
{
    struct stat results;
    struct stat other;
    bool is_same = stat(results_file(arena, path), &results) == 0 && stat(output, &other) == 0 &&
                   results.st_dev == other.st_dev && results.st_ino == other.st_ino;
    return !is_same || BAD_INPUT(error, "-o: %s holds the results themselves", output);
}

bool results_load(struct arena *arena, const char *path, struct run *run, struct error *error)
{
    const char *file = results_file(arena, path);
    struct stat status;
    if (file != path && lstat(file, &status) != 0)
        return BAD_INPUT(error, "%s is not a results folder: %s: %s", path, results_name, strerror(errno));
    /* The folder may be someone else's, so a link out of it is not followed. */
    if (file != path && !S_ISREG(status.st_mode))
        return BAD_INPUT(error, "%s is a link or a special file, and is not read", file);
    return load_file(arena, file, run, error);
}

static struct string_list results_within(struct arena *arena, const char *path)
{
    struct string_list found = {0};
    struct string_list names = path_exists(results_file(arena, path)) ? found : folder_list(arena, path);
    for (size_t i = 0; i < names.count; i++) {
        const char *inner = path_join(arena, path, names.items[i]);
        struct stat status;
        if (lstat(inner, &status) == 0 && S_ISDIR(status.st_mode) && path_exists(results_file(arena, inner)))
            *APPEND(arena, &found) = inner;
    }
    if (found.count == 0)
        *APPEND(arena, &found) = path;
    return found;
}

bool results_load_all(struct arena *arena, struct string_list paths, struct stored_runs *runs,
                      struct string_list *unreadable, struct error *error)
{
    *runs = (struct stored_runs){0};
    for (size_t i = 0; i < paths.count; i++) {
        struct string_list found = results_within(arena, paths.items[i]);
        for (size_t j = 0; j < found.count; j++) {
            struct stored_run *stored = APPEND(arena, runs);
            stored->folder = results_folder(arena, found.items[j]);
            if (results_load(arena, found.items[j], &stored->run, error))
                continue;
            if (!unreadable || !path_exists(results_file(arena, found.items[j])))
                return false;
            *APPEND(arena, unreadable) = arena_format(arena, "%s", error->message);
            runs->count--;
        }
    }
    if (runs->count > 0)
        *error = (struct error){0};
    return runs->count > 0;
}
