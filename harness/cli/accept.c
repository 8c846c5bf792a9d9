/* clleak accept */
#include <string.h>
#include <time.h>

#include "cli/command.h"
#include "expect/known.h"
#include "report/phrases.h"
#include "store/folder.h"
#include "support/files.h"
#include "support/text.h"

static const char file_heading[] =
    "# Leaks and crashes that clleak expects. Each is still measured and shown.\n";

struct acceptance {
    struct arena *arena;
    const char *file;
    const char *pattern; /* NULL for every case */
    const char *note;
    struct known_list known;
    struct string_list old_lines, new_entries; /* that make up the file */
    struct string_list accepted, case_names;
};

static bool can_be_accepted(const struct result *result, bool was_named)
{
    /* A driver that is gone must never turn green. An error may mean wrong data, so it must be named. */
    if (result_is_of_listing(result))
        return false;
    return result->verdict == VERDICT_LEAK || result->verdict == VERDICT_CRASH ||
           result->verdict == VERDICT_TIMEOUT || (result->verdict == VERDICT_ERROR && was_named);
}

static void note_accepted(struct acceptance *acceptance, const struct result *result, const char *what)
{
    struct arena *arena = acceptance->arena;
    *APPEND(arena, &acceptance->accepted) = arena_format(arena, "%s, %s: %s", result_title(arena, result),
                                                         phrase_device(arena, &result->device), what);
}

/* They go under the entry's title, so that all else in the file stays as its owner wrote it. */
static void add_sites_to_entry(struct acceptance *acceptance, const struct result *result,
                               const char *site_lines)
{
    struct arena *arena = acceptance->arena;
    FOR_EACH (const struct known_entry, entry, acceptance->known) {
        if (!text_equal(entry->origin, result->known.entry) || entry->line > acceptance->old_lines.count)
            continue;
        const char **title = &acceptance->old_lines.items[entry->line - 1];
        *title = arena_format(arena, "%s\n%.*s", *title, (int)strlen(site_lines) - 1, site_lines);
        note_accepted(acceptance, result,
                      arena_format(arena, "its site was added to the entry at %s", entry->origin));
    }
}

static bool accept_result(struct acceptance *acceptance, struct result *result, struct error *error)
{
    struct arena *arena = acceptance->arena;
    *APPEND(arena, &acceptance->case_names) = result->case_name;
    bool wanted = !acceptance->pattern || case_pattern_matches(acceptance->pattern, result->case_name);
    if (!wanted || !can_be_accepted(result, acceptance->pattern != NULL))
        return true;
    const char *site_lines = site_lines_for_result(arena, result);
    bool was_expected =
        result->expected && !(result->known.is_by_rate_alone && result->known.is_users && *site_lines);
    expectation_apply(arena, acceptance->known, result);
    if (result->expected && result->known.is_by_rate_alone && *site_lines)
        add_sites_to_entry(acceptance, result, site_lines);
    if (was_expected || result->expected)
        return true;
    const char *entries = entries_for_result(
        arena, result,
        result->device.no_execute ? arena_format(arena, "%s Seen with --no-execute.", acceptance->note)
                                  : acceptance->note);
    *APPEND(arena, &acceptance->new_entries) = entries;
    note_accepted(acceptance, result, phrase_answer(arena, result));
    size_t count_before = acceptance->known.count;
    bool parsed = known_parse(arena, "a new entry", entries, false, &acceptance->known, error);
    for (size_t i = count_before; i < acceptance->known.count; i++)
        acceptance->known.items[i].line = SIZE_MAX;
    return parsed;
}

/* ctest leaves one results folder for each test, two levels down. */
static struct string_list folders_to_read(struct arena *arena, const char *path)
{
    struct string_list folders = {0};
    struct string_list families = path_exists(results_file(arena, path)) ? folders : folder_list(arena, path);
    for (size_t i = 0; i < families.count; i++) {
        const char *family = path_join(arena, path, families.items[i]);
        struct string_list tests = folder_list(arena, family);
        for (size_t j = 0; j < tests.count; j++) {
            const char *test = path_join(arena, family, tests.items[j]);
            if (strchr(tests.items[j], '@') && path_is_folder(test) && path_exists(results_file(arena, test)))
                *APPEND(arena, &folders) = test;
        }
    }
    if (folders.count == 0)
        *APPEND(arena, &folders) = path;
    return folders;
}

static bool accept_all(struct acceptance *acceptance, const char *path, struct error *error)
{
    struct arena *arena = acceptance->arena;
    char *old_text = NULL;
    if (path_exists(acceptance->file) &&
        !known_load(arena, acceptance->file, false, &acceptance->known, &old_text, error))
        return false;
    acceptance->old_lines = text_split(arena, old_text ? old_text : file_heading, '\n');

    struct string_list folders = folders_to_read(arena, path);
    for (size_t i = 0; i < folders.count; i++) {
        struct run run;
        if (!results_load(arena, folders.items[i], &run, error))
            return false;
        for (size_t j = 0; j < run.results.count; j++)
            if (!accept_result(acceptance, &run.results.items[j], error))
                return false;
    }
    if (acceptance->pattern && !case_pattern_check(arena, acceptance->pattern, acceptance->case_names, error))
        return false;
    const char *text = arena_format(arena, "%s%s", text_join(arena, acceptance->old_lines, "\n"),
                                    text_join(arena, acceptance->new_entries, ""));
    return acceptance->accepted.count == 0 || file_replace(acceptance->file, text, strlen(text), error);
}

enum exit_status command_accept(struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    char note[64];
    time_t now = time(NULL);
    struct tm parts;
    strftime(note, sizeof note, "Accepted on %Y-%m-%d.", gmtime_r(&now, &parts));
    struct acceptance acceptance = {
        .arena = invocation->arena,
        .file = options->known_file ? options->known_file : LOCAL_KNOWN_FILE,
        .pattern = options->arguments.count > 1 ? options->arguments.items[1] : NULL,
        .note = note,
    };
    if (!accept_all(&acceptance, options->arguments.items[0], &invocation->error))
        return exit_status_of_error(&invocation->error);

    text_print_list(stdout, "", acceptance.accepted);
    if (acceptance.accepted.count == 0) {
        puts("Nothing new to accept. An error is accepted only when its case is named.");
        return EXIT_AS_EXPECTED;
    }
    printf("Accepted %zu in ", acceptance.accepted.count);
    text_print_safely(stdout, acceptance.file);
    puts(options->known_file ? "; pass it to later runs with --known."
                             : ", which later runs in this folder read.");
    return EXIT_AS_EXPECTED;
}
