#include "run/provenance.h"

#include <string.h>
#include <time.h>

#include "launch/devices.h"
#include "launch/driver_cache.h"
#include "launch/environment.h"
#include "store/privacy.h"
#include "support/files.h"
#include "support/text.h"
#include "support/units.h"

static const size_t largest_source = 16 * MIB;

struct run provenance_of_moment(struct arena *arena)
{
    char started[32];
    time_t now = time(NULL);
    struct tm parts;
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    struct run run = {.clleak_version = CLLEAK_VERSION, .started = arena_format(arena, "%s", started)};
    privacy_note_machine(arena, &run);
    return run;
}

struct run provenance_of_machine(const struct workspace *workspace)
{
    struct run run = provenance_of_moment(workspace->arena);
    run.system = system_describe(workspace->arena);
    run.environment = environment_to_save(workspace);
    return run;
}

struct run provenance_of_run(const struct workspace *workspace, const struct run_settings *settings)
{
    struct arena *arena = workspace->arena;
    struct run run = provenance_of_machine(workspace);
    run.shard = settings->shard.number;
    run.shards = settings->shard.count;
    *APPEND(arena, &run.settings) = (struct named_text){"profile", settings->profile->name};
    if (settings->cycles)
        *APPEND(arena, &run.settings) =
            (struct named_text){"cycles", arena_format(arena, "%llu", (unsigned long long)settings->cycles)};
    if (settings->metrics.names)
        *APPEND(arena, &run.settings) = (struct named_text){"metrics", settings->metrics.names};
    if (settings->no_execute)
        *APPEND(arena, &run.settings) = (struct named_text){"no-execute", "yes"};
    *APPEND(arena, &run.settings) =
        (struct named_text){"timeout", arena_format(arena, "%g", workspace->timeout)};
    *APPEND(arena, &run.settings) =
        (struct named_text){"memory-limit", arena_format(arena, "%lld", (long long)workspace->memory_limit)};
    return run;
}

static void add_flag(struct arena *arena, struct string_list *words, const char *flag, const char *value)
{
    *APPEND(arena, words) = flag;
    *APPEND(arena, words) = text_as_shell_word(arena, value);
}

static const char *command_to_repeat(const struct workspace *workspace, const struct run_settings *settings,
                                     const struct job *job, const char *file, const struct result *result)
{
    struct arena *arena = workspace->arena;
    struct string_list words = {0};
    add_flag(arena, &words, "clleak run", file ? file : job->test_case->name);
    add_flag(arena, &words, "--icd", job->device->driver->origin);
    add_flag(arena, &words, "--device", arena_format(arena, "%u", job->device->number));
    /* Whoever repeats it wants a leak to fail, even a known one. */
    *APPEND(arena, &words) = "--no-known";
    if (settings->no_execute)
        *APPEND(arena, &words) = "--no-execute";
    if (settings->metrics.names)
        add_flag(arena, &words, "--metrics", settings->metrics.names);
    if (settings->profile != profile_default())
        add_flag(arena, &words, "--profile", settings->profile->name);
    if (settings->cycles)
        add_flag(arena, &words, "--cycles",
                 arena_format(arena, "%llu", (unsigned long long)settings->cycles));
    struct string_list tolerances = tolerances_as_flags(arena, settings->tolerances, job->test_case->name);
    for (size_t i = 0; i < tolerances.count; i++)
        add_flag(arena, &words, "--tolerance", tolerances.items[i]);
    struct string_list values = result_settings(arena, result);
    for (size_t i = 0; i < values.count; i++)
        add_flag(arena, &words, "--set", values.items[i]);
    for (size_t i = 0; i < workspace->user_environment.count; i++) {
        const char *variable = workspace->user_environment.items[i];
        add_flag(arena, &words, "--env",
                 environment_may_be_saved(variable)
                     ? variable
                     : arena_format(arena, "%.*s=...", (int)strcspn(variable, "="), variable));
    }
    return text_join(arena, words, " ");
}

static bool copy_file(struct arena *arena, const char *from, const char *to, struct file_content *content,
                      struct error *error)
{
    return file_read(arena, from, largest_source, content, error) &&
           file_write(to, content->bytes, content->size, error);
}

static bool save_sources(struct arena *arena, const struct workspace *workspace, const char *source,
                         const char *copy, const char *folder, struct error *error)
{
    struct file_content code;
    struct file_content other;
    if (!copy_file(arena, source, copy, &code, error) ||
        !copy_file(arena, path_join(arena, workspace->include_folder, "clleak/case.h"),
                   path_join(arena, folder, "sources/clleak/case.h"), &other, error))
        return false;
    const char *kernels = path_join(arena, workspace->data_folder, "kernels");
    struct string_list names = folder_list(arena, kernels);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (strstr(code.bytes, arena_format(arena, "\"%s\"", name)) &&
            !copy_file(arena, path_join(arena, kernels, name),
                       arena_format(arena, "%s/sources/kernels/%s", folder, name), &other, error))
            return false;
    }
    return true;
}

bool provenance_save(const struct workspace *workspace, const struct run_settings *settings,
                     const struct job *job, const char *folder, struct result *result, struct error *error)
{
    struct arena *arena = workspace->arena;
    const struct test_case *test_case = job->test_case;
    /* A sequence shrinks differently on each device. */
    if (test_case->is_generated)
        result->source = path_join(arena, result->folder, "case.c");
    else if (test_case->source)
        result->source = arena_format(arena, "sources/cases/%s.c", test_case->name);
    result->command = command_to_repeat(
        workspace, settings, job,
        test_case->is_generated ? path_join(arena, folder, result->source) : test_case->file, result);
    if (!result->source)
        return true;

    struct arena own = {0};
    bool saved = save_sources(&own, workspace, job->test_case->source,
                              path_join(&own, folder, result->source), folder, error);
    arena_free(&own);
    return saved;
}

bool provenance_start_clinfo(const struct workspace *workspace, const struct job *job, const char *folder,
                             struct result *result, struct tool_run *clinfo, struct error *error)
{
    const struct driver *driver = job->device->driver;
    result->device.clinfo = arena_format(workspace->arena, "drivers/%s/clinfo.txt", driver->name);
    const char *path = path_join(workspace->arena, folder, result->device.clinfo);
    return path_exists(path) || text_same(clinfo->path, path) ||
           driver_cache_restore_clinfo(workspace, &job->device->details, path) ||
           (tool_finish(clinfo, error) && system_start_clinfo(workspace, driver, path, clinfo, error));
}
