#include "os/system.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "os/procfs.h"
#include "support/files.h"
#include "support/text.h"
#include "support/units.h"

/* The value on the first line that starts with `label`, or NULL. */
static const char *labelled_value(struct arena *arena, const char *path, const char *label)
{
    char *text;
    struct error ignored;
    if (!file_read_text(arena, path, 16 * MIB, &text, &ignored))
        return NULL;
    struct string_list lines = text_split(arena, text, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        if (text_starts_with(lines.items[i], label)) {
            const char *value = lines.items[i] + strlen(label);
            value += strspn(value, " \t:=\"");
            return arena_copy(arena, value, strcspn(value, "\""));
        }
    }
    return NULL;
}

struct named_texts system_describe(struct arena *arena)
{
    struct utsname kernel = {0};
    uname(&kernel);
    char libc[64] = "";
    confstr(_CS_GNU_LIBC_VERSION, libc, sizeof libc);
    int64_t memory = procfs_total_memory();
    const struct named_text facts[] = {
        {"os", labelled_value(arena, "/etc/os-release", "PRETTY_NAME")},
        {"kernel", arena_format(arena, "%s %s", kernel.sysname, kernel.release)},
        {"architecture", arena_format(arena, "%s", kernel.machine)},
        {"libc", *libc ? arena_format(arena, "%s", libc) : NULL},
        {"cpu", labelled_value(arena, "/proc/cpuinfo", "model name")},
        {"cores", arena_format(arena, "%ld", sysconf(_SC_NPROCESSORS_ONLN))},
        {"memory", memory > 0 ? arena_format(arena, "%s", format_bytes((double)memory).text) : NULL},
    };
    struct named_texts known = {0};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (facts[i].text)
            *APPEND(arena, &known) = facts[i];
    return known;
}

void tool_start(struct tool_run *tool, struct command command, double timeout, const char *path)
{
    tool->name = command.arguments.items[0];
    tool->started = seconds_now();
    tool->timeout = timeout;
    tool->path = path;
    process_start(&tool->arena, &tool->process, command, &tool->problem);
}

bool tool_runs(struct tool_run *tool)
{
    return tool->path && !tool->problem.kind && !process_check_for_end(&tool->process) &&
           seconds_now() < tool->started + tool->timeout;
}

bool tool_finish(struct tool_run *tool, struct error *error)
{
    if (!tool->path)
        return true;
    struct process *process = &tool->process;
    struct error *problem = &tool->problem;
    /* A tool that has ended is not noted as interrupted. One that has not gets its time anew, since nobody
     * read its output meanwhile. */
    if (!problem->kind && !process_check_for_end(process))
        process_finish(process, tool->name, tool->timeout, problem);
    process_stop(process);
    if (!problem->kind && process->signal)
        error_set(problem, ERROR_FAILURE, "%s crashed: %s", tool->name, strsignal(process->signal));
    const char *text = problem->kind
                           ? arena_format(&tool->arena, "%s\n[%s]\n", process->output, problem->message)
                           : process->output;
    bool saved = file_write(tool->path, text, strlen(text), error);
    arena_free(&tool->arena);
    *tool = (struct tool_run){0};
    return saved;
}
