/* Compiles a reproducer and runs it on the driver of the result, if that is here and safe. */
#include "bundle/parts.h"

#include <math.h>
#include <string.h>

#include "launch/catalogue.h"
#include "launch/devices.h"
#include "launch/environment.h"
#include "os/process.h"
#include "store/privacy.h"
#include "support/files.h"
#include "support/text.h"

enum {
    RUNS = 3
};

static const char *reason_not_to_run(const struct run *run, const struct result *result,
                                     struct reproducer reproducer, bool trust)
{
    if (!reproducer.text || !result->device.library)
        return "the results hold no source or no driver for it";
    /* Running it loads the library and applies the environment that the results name. */
    if (!trust && !privacy_is_this_machine(run))
        return "the results come from another machine or user; --trust runs it anyway";
    if (!trust && !reproducer.is_installed_case)
        return "its source is not that of an installed case; --trust runs it anyway";
    return NULL;
}

static const struct listed_device *find_same_device(const struct workspace *workspace,
                                                    const struct device *wanted)
{
    const char *library = wanted->library;
    struct drivers drivers;
    struct inventory inventory;
    struct error ignored;
    if (!drivers_find(workspace, (struct string_list){&library, 1}, &drivers, &ignored) ||
        !devices_list(workspace, drivers, &inventory, &ignored))
        return NULL;
    const struct listed_device *found = NULL;
    FOR_EACH (const struct listed_device, device, inventory.devices) {
        struct device here = device->details;
        here.id = wanted->id;
        here.machine = wanted->machine;
        here.no_execute = wanted->no_execute;
        bool same_build = !wanted->build_id || (here.build_id && text_equal(here.build_id, wanted->build_id));
        bool same_number =
            wanted->id && text_ends_with(wanted->id, arena_format(workspace->arena, ".%u", device->number));
        if (same_build && devices_are_same(&here, wanted) && (!found || same_number))
            found = device;
    }
    return found;
}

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
    if (!environment_for_driver(arena, workspace, device->driver->vendors_folder, NULL, &command.environment,
                                error))
        return false;
    environment_add_loader(arena, workspace, &command.environment);
    /* The reproducer notices a hang itself. */
    if (!process_run(arena, &process, command, 10 * fmax(result->seconds, 60), error))
        return false;
    if (check->runs++ == 0)
        check->output = arena_format(arena, "%s(%s %d)", process.output,
                                     process.signal ? "ended by signal" : "exit status",
                                     process.signal ? process.signal : process.exit_status);
    check->reproduced += shows_it(result, &process);
    return true;
}

struct repro_check repro_check_run(const struct workspace *workspace, const struct run *run,
                                   const struct result *result, struct reproducer reproducer, bool trust)
{
    struct arena *arena = workspace->arena;
    struct repro_check check = {.not_run = reason_not_to_run(run, result, reproducer, trust)};
    if (check.not_run)
        return check;
    struct workspace as_in_the_run = *workspace;
    as_in_the_run.user_environment = (struct string_list){0};
    for (size_t i = 0; i < run->environment.count; i++)
        *APPEND(arena, &as_in_the_run.user_environment) =
            arena_format(arena, "%s=%s", run->environment.items[i].name, run->environment.items[i].text);
    const struct listed_device *device = find_same_device(&as_in_the_run, &result->device);
    if (!device)
        return (struct repro_check){.not_run =
                                        "that build of the driver, or that device, is not on this machine"};

    const char *program = path_join(arena, workspace->scratch_folder, "repro");
    struct error error;
    bool ran = compile(workspace, reproducer.text, program, &error);
    while (ran && check.runs < RUNS)
        ran = run_once(&as_in_the_run, result, device, program, &check, &error);
    if (check.runs == 0)
        return (struct repro_check){.not_run = arena_format(arena, "%s", error.message),
                                    .output = error.details};
    return check;
}

const char *phrase_repro_check(struct arena *arena, struct repro_check check)
{
    if (check.not_run)
        return arena_format(arena, "repro.c was not run when this was packed: %s.", check.not_run);
    return arena_format(arena, "repro.c showed it in %d of %d fresh runs on the same driver.",
                        check.reproduced, check.runs);
}
