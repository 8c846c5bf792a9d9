/* A user's own case: a C file to compile, or a module that is compiled already. */
#include "launch/catalogue.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "launch/environment.h"
#include "os/process.h"
#include "support/files.h"
#include "support/text.h"
#include "support/units.h"

static const double compile_seconds = 300;

bool own_case_is_file(const char *argument)
{
    return text_ends_with(argument, ".c") || text_ends_with(argument, ".so");
}

/* Splits at blanks as make does; no shell reads the value. */
static void append_words(struct arena *arena, struct string_list *arguments, const char *variable,
                         const char *fallback)
{
    const char *value = getenv(variable);
    struct string_list words = text_split(arena, value && value[strspn(value, " ")] ? value : fallback, ' ');
    for (size_t i = 0; i < words.count; i++)
        if (*words.items[i])
            *APPEND(arena, arguments) = words.items[i];
}

/* The compiler gets a plain UTF-8 copy, and is told to speak of the user's file. */
static bool write_plain_copy(const struct workspace *workspace, const struct test_case *test_case,
                             const char *copy, struct error *error)
{
    char *text;
    const char *file = test_case->file;
    if (!file_read_text(workspace->arena, test_case->is_generated ? test_case->source : file, 16 * MIB, &text,
                        error))
        return false;
    char *name = arena_format(workspace->arena, "%s", file);
    for (char *at = strpbrk(name, "\"\\\n"); at; at = strpbrk(at, "\"\\\n"))
        *at = '?';
    const char *marked = arena_format(workspace->arena, "#line 1 \"%s\"\n%s\n", name, text);
    return file_write(copy, marked, strlen(marked), error);
}

bool own_case_run_compiler(struct arena *arena, const char *file, struct string_list flags,
                           struct error *error)
{
    struct command command = {.environment = environment_inherited(arena)};
    append_words(arena, &command.arguments, "CC", "cc");
    for (size_t i = 0; i < flags.count; i++)
        *APPEND(arena, &command.arguments) = flags.items[i];
    append_words(arena, &command.arguments, "CFLAGS", "");
    append_words(arena, &command.arguments, "LDLIBS", "-lm");

    struct process compiler;
    if (!process_run(arena, &compiler, command, compile_seconds, error))
        return IN_CONTEXT(error, "%s needs a C compiler, which CC names", file);
    if (compiler.exit_status == 0 && compiler.signal == 0)
        return true;
    error_set(error, ERROR_BAD_INPUT, "%s does not compile", file);
    error->details = compiler.output;
    return false;
}

static bool compile(const struct workspace *workspace, const struct test_case *test_case, struct error *error)
{
    struct arena *arena = workspace->arena;
    const char *copy = arena_format(arena, "%s.c", test_case->module);
    if (!write_plain_copy(workspace, test_case, copy, error))
        return false;

    /* Unoptimised, or the compiler could drop an allocation that is never freed. */
    const char *flags[] = {
        "-shared",  "-fPIC",
        "-pthread", "-g",
        "-O0",      "-Werror=implicit-function-declaration",
        "-I",       workspace->include_folder,
        "-iquote",  path_folder(arena, test_case->source),
        "-iquote",  path_join(arena, workspace->data_folder, "kernels"),
        "-o",       test_case->module,
        copy,
    };
    return own_case_run_compiler(arena, test_case->file, (struct string_list){flags, COUNT_OF(flags)}, error);
}

bool own_case_prepare(const struct workspace *workspace, struct test_case *test_case, struct error *error)
{
    return compile(workspace, test_case, error) && case_describe(workspace, test_case, error);
}

bool own_case_add(const struct workspace *workspace, const char *file, struct test_cases *cases,
                  struct error *error)
{
    struct arena *arena = workspace->arena;
    const char *path = path_absolute(arena, file);
    if (!path)
        return BAD_INPUT(error, "cannot read %s: %s", file, strerror(errno));
    const char *name = path_join(arena, "own", text_as_file_name(arena, path_stem(arena, file)));
    for (size_t i = 0; i < cases->count; i++)
        if (text_equal(cases->items[i].name, name))
            return BAD_INPUT(error, "%s and %s would both be the case %s", cases->items[i].file, file, name);

    struct test_case *test_case = APPEND(arena, cases);
    *test_case = (struct test_case){.name = name, .module = path, .file = file, .was_named = true};
    if (text_ends_with(file, ".so"))
        return true;
    test_case->source = path;
    test_case->module = arena_format(arena, "%s/%s.so", workspace->scratch_folder, name);
    return compile(workspace, test_case, error);
}
