#include "watch/process_names.h"

#include <jansson.h>
#include <string.h>
#include <unistd.h>

#include "launch/environment.h"
#include "os/process.h"
#include "os/procfs.h"
#include "support/files.h"
#include "support/text.h"

static struct string_list texts_of(struct arena *arena, const json_t *array)
{
    struct string_list texts = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            *APPEND(arena, &texts) = arena_format(arena, "%s", json_string_value(json_array_get(array, i)));
    return texts;
}

static void add_entry(struct arena *arena, struct ctest_list *list, const json_t *test)
{
    const char *name = json_string_value(json_object_get(test, "name"));
    const json_t *properties = json_object_get(test, "properties");
    struct ctest_entry entry = {.command = texts_of(arena, json_object_get(test, "command"))};
    for (size_t i = 0; i < json_array_size(properties); i++) {
        const char *property = json_string_value(json_object_get(json_array_get(properties, i), "name"));
        const json_t *value = json_object_get(json_array_get(properties, i), "value");
        if (text_same(property, "WORKING_DIRECTORY") && json_is_string(value))
            entry.folder = path_absolute(arena, json_string_value(value));
        if (text_same(property, "ENVIRONMENT"))
            entry.environment = texts_of(arena, value);
    }
    if (!name || entry.command.count == 0)
        return;
    entry.name = text_as_utf8(arena, name, SIZE_MAX);
    *APPEND(arena, &list->tests) = entry;
}

/* CTest works in the folder whose tests it runs. Of its flags, only the configuration changes their commands.
 */
static void ask_ctest(const struct workspace *workspace, struct ctest_list *list, pid_t ctest)
{
    const double seconds_to_answer = 60;
    struct arena *arena = workspace->arena;
    const char *folder = path_absolute(arena, arena_format(arena, "/proc/%ld/cwd", (long)ctest));
    if (list_contains(list->folders, folder))
        return;
    *APPEND(arena, &list->folders) = folder;
    struct command command = {.environment = environment_inherited(arena),
                              .folder = folder,
                              .output_file = path_join(arena, workspace->scratch_folder, "ctest.json")};
    *APPEND(arena, &command.arguments) =
        path_absolute(arena, arena_format(arena, "/proc/%ld/exe", (long)ctest));
    *APPEND(arena, &command.arguments) = "--show-only=json-v1";
    struct string_list given = procfs_arguments(arena, ctest);
    for (size_t i = 1; i + 1 < given.count; i++) {
        if (text_equal(given.items[i], "-C") || text_equal(given.items[i], "--build-config")) {
            *APPEND(arena, &command.arguments) = given.items[i];
            *APPEND(arena, &command.arguments) = given.items[i + 1];
        }
    }
    struct process process;
    json_t *document = process_run(arena, &process, command, seconds_to_answer, &(struct error){0})
                           ? json_load_file(command.output_file, 0, NULL)
                           : NULL;
    const json_t *tests = json_object_get(document, "tests");
    for (size_t i = 0; i < json_array_size(tests); i++)
        add_entry(arena, list, json_array_get(tests, i));
    json_decref(document);
}

/* The kernel puts a script's interpreter in front. */
static bool is_run_of(const struct ctest_entry *entry, struct string_list arguments,
                      struct string_list environment)
{
    bool is_same = arguments.count >= entry->command.count;
    for (size_t i = 0; i < entry->command.count && is_same; i++)
        is_same =
            text_equal(entry->command.items[i], arguments.items[arguments.count - entry->command.count + i]);
    for (size_t i = 0; i < entry->environment.count && is_same; i++)
        is_same = list_contains(environment, entry->environment.items[i]);
    return is_same;
}

/* Of tests with one command, the likeliest is in that folder, sets the most variables, and has not run yet.
 */
static size_t likelihood(const struct ctest_entry *entry, const char *folder)
{
    return (text_same(entry->folder, folder) ? SIZE_MAX / 2 : 0) + 2 * entry->environment.count +
           !entry->started_as;
}

static const char *name_in_list(struct arena *scratch, struct ctest_list *list, pid_t started)
{
    struct string_list arguments = procfs_arguments(scratch, started);
    struct string_list environment = procfs_environment(scratch, started);
    const char *folder = path_absolute(scratch, arena_format(scratch, "/proc/%ld/cwd", (long)started));
    struct ctest_entry *best = NULL;
    FOR_EACH (struct ctest_entry, entry, list->tests) {
        if (!is_run_of(entry, arguments, environment))
            continue;
        if (entry->started_as == started)
            return entry->name;
        if (!best || likelihood(entry, folder) > likelihood(best, folder))
            best = entry;
    }
    if (best)
        best->started_as = started;
    return best ? best->name : NULL;
}

static const char *name_by_ctest(const struct workspace *workspace, struct ctest_list *list, pid_t pid)
{
    struct arena scratch = {0};
    const char *name = NULL;
    for (pid_t parent; !name && (parent = procfs_parent(pid)) > 1 && parent != getpid(); pid = parent) {
        struct string_list arguments = procfs_arguments(&scratch, parent);
        if (arguments.count == 0 || !text_equal(path_last_part(arguments.items[0]), "ctest"))
            continue;
        name = name_in_list(&scratch, list, pid);
        if (!name) {
            ask_ctest(workspace, list, parent);
            name = name_in_list(&scratch, list, pid);
        }
    }
    arena_free(&scratch);
    return name;
}

/* Without folders, which differ from one checkout to the next. */
static const char *name_by_command(struct arena *arena, pid_t pid)
{
    struct string_list words = procfs_arguments(arena, pid);
    for (size_t i = 0; i < words.count; i++)
        if (i == 0 || *words.items[i] == '/')
            words.items[i] = path_last_part(words.items[i]);
    return words.count > 0 ? text_join(arena, words, " ") : "unknown";
}

const char *process_test_name(const struct workspace *workspace, struct ctest_list *list, pid_t pid)
{
    const char *name = name_by_ctest(workspace, list, pid);
    return name ? name : name_by_command(workspace->arena, pid);
}
