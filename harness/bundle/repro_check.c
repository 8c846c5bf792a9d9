/* Compiles a reproducer and runs it on the driver of the result. */
#include "bundle/parts.h"

#include <math.h>
#include <string.h>

#include "bundle/redaction.h"
#include "launch/catalogue.h"
#include "launch/environment.h"
#include "os/process.h"
#include "support/files.h"
#include "support/text.h"

enum {
    RUNS = 3
};

static bool compile(const struct workspace *workspace, const char *text, const char *program,
                    struct error *error)
{
    const char *source = path_join(workspace->arena, workspace->scratch_folder, "repro.c");
    /* ci/pack puts OpenCL's headers and a loader in these folders, for machines that lack them. */
    const char *flags[] = {source,
                           "-o",
                           program,
                           "-idirafter",
                           workspace->include_folder,
                           "-L",
                           path_join(workspace->arena, workspace->library_folder, "loader"),
                           "-lOpenCL",
                           "-pthread"};
    return file_write(source, text, strlen(text), error) &&
           own_case_run_compiler(workspace->arena, "repro.c", (struct string_list){flags, COUNT_OF(flags)},
                                 error);
}

static bool shows_it(const struct result *result, const struct process *process)
{
    if (result->verdict == VERDICT_CRASH)
        return process->signal != 0;
    return process->signal == 0 && process->exit_status == (result->verdict == VERDICT_ERROR ? 2 : 1);
}

static bool run_once(const struct workspace *workspace, const struct result *result,
                     const struct listed_device *device, const char *program, struct repro_check *check,
                     struct error *error)
{
    struct arena *arena = workspace->arena;
    const char *arguments[] = {program, arena_format(arena, "%u", device->number)};
    struct command command = {{arguments, COUNT_OF(arguments)}, .folder = workspace->scratch_folder};
    struct process process;
    if (!environment_for_driver(arena, workspace, device->driver, NULL, &command.environment, error))
        return false;
    environment_add_loader(arena, workspace, &command.environment);
    /* The reproducer notices a hang itself. */
    if (!process_run(arena, &process, command, 10 * fmax(result->seconds, 60), error))
        return false;
    if (check->runs++ == 0)
        check->output = arena_format(arena, "%s(%s %d)", redact_repro_output(arena, process.output),
                                     process.signal ? "ended by signal" : "exit status",
                                     process.signal ? process.signal : process.exit_status);
    check->reproduced += shows_it(result, &process);
    return true;
}

struct repro_check repro_check_run(const struct rerun *rerun, const struct result *result,
                                   const char *reproducer)
{
    struct repro_check check = {.not_run = rerun->refusal};
    if (check.not_run)
        return check;
    const struct workspace *workspace = &rerun->workspace;
    struct arena *arena = workspace->arena;
    const char *program = path_join(arena, workspace->scratch_folder, "repro");
    struct error error = {0};
    bool ran = compile(workspace, reproducer, program, &error);
    while (ran && check.runs < RUNS)
        ran = run_once(workspace, result, rerun->device, program, &check, &error);
    if (check.runs == 0)
        return (struct repro_check){.not_run = arena_format(arena, "%s", error.message),
                                    .compiler_output = error.details};
    return check;
}

const char *phrase_repro_check(struct arena *arena, struct repro_check check)
{
    if (check.not_run)
        return arena_format(arena, "repro.c was not run when this was packed: %s.", check.not_run);
    return arena_format(arena, "repro.c showed it in %d of %d fresh runs on the same driver.",
                        check.reproduced, check.runs);
}
