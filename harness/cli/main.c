#include <errno.h>
#include <string.h>

#include "cli/command.h"
#include "cli/options.h"
#include "os/interrupt.h"
#include "support/text.h"

static const struct subcommand subcommands[] = {
    {"devices", command_devices, COMMAND_DEVICES, true, "", 0, 0,
     "List the devices, and which probes work on each."},
    {"list", command_list, COMMAND_LIST, true, "[PATTERN...]", 0, SIZE_MAX, "List the cases."},
    {"run", command_run, COMMAND_RUN, true, "[PATTERN...] [FILE.c...]", 0, SIZE_MAX,
     "Cycle cases, by name, family or glob, on each device and judge their growth."},
    {"explore", command_explore, COMMAND_EXPLORE, true, "[PATTERN...]", 0, SIZE_MAX,
     "Search sequences of OpenCL calls for leaks and crashes that no case covers."},
    {"watch", command_watch, COMMAND_WATCH, true, "-- PROGRAM [ARG...]", 0, SIZE_MAX,
     "Run any program and judge its growth, or with --pid sample a process."},
    {"analyze", command_analyze, COMMAND_ANALYZE, false, "FILE", 1, 1,
     "Judge a saved ps, top, pidstat, nvidia-smi or CSV log; - is standard input."},
    {"accept", command_accept, COMMAND_ACCEPT, false, "DIR [CASE]", 1, 2,
     "Record the unexpected leaks and crashes of a run as known."},
    {"report", command_report, COMMAND_REPORT, false, "DIR", 1, 1, "Print the results of a run."},
    {"compare", command_compare, COMMAND_COMPARE, false, "OLD_DIR NEW_DIR", 2, 2,
     "Show what regressed or was fixed between two runs."},
    {"history", command_history, COMMAND_HISTORY, false, "DIR...", 1, SIZE_MAX,
     "Show each case's rate over many runs, and where it changed."},
    {"merge", command_merge, COMMAND_MERGE, false, "DIR...", 1, SIZE_MAX,
     "Join shards, or the runs of different machines."},
    {"bundle", command_bundle, COMMAND_BUNDLE, true, "DIR [CASE]", 1, 2,
     "Pack a bug report for the vendor, with a stand-alone reproducer."},
};

void print_diagnostic(const char *message)
{
    fflush(stdout);
    text_print_line(stderr, "clleak: ", message);
}

static const struct subcommand *find_subcommand(struct arena *arena, const char *name, struct error *error)
{
    struct string_list names = {0};
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        if (text_equal(subcommands[i].name, name))
            return &subcommands[i];
        *APPEND(arena, &names) = subcommands[i].name;
    }
    *APPEND(arena, &names) = "--help";
    *APPEND(arena, &names) = "--version";
    error_set(error, ERROR_BAD_INPUT, "unknown %s '%s'; did you mean '%s'?",
              *name == '-' ? "flag" : "command", name, text_nearest(name, names));
    return NULL;
}

static bool prepare(const struct subcommand *command, struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    if (options->arguments.count < command->fewest_arguments)
        return BAD_INPUT(&invocation->error, "an argument is missing: clleak %s %s", command->name,
                         command->arguments);
    if (options->arguments.count > command->most_arguments)
        return BAD_INPUT(&invocation->error, "'%s' is one argument too many for clleak %s",
                         options->arguments.items[command->most_arguments], command->name);
    invocation->workspace = (struct workspace){.arena = invocation->arena,
                                               .user_environment = options->environment,
                                               .timeout = options->timeout,
                                               .memory_limit = (int64_t)options->run.memory_limit};
    return !command->starts_workers || workspace_open(&invocation->workspace, &invocation->error);
}

static enum exit_status dispatch(struct string_list words, struct invocation *invocation)
{
    if (words.count == 0) {
        manual_print_overview(stderr, subcommands, COUNT_OF(subcommands));
        return EXIT_BAD_INPUT;
    }
    const char *name = words.items[0];
    if (text_equal(name, "--help") || text_equal(name, "-h") || text_equal(name, "help")) {
        manual_print_overview(stdout, subcommands, COUNT_OF(subcommands));
        return EXIT_AS_EXPECTED;
    }
    if (text_equal(name, "--man")) {
        manual_print_page(invocation->arena, subcommands, COUNT_OF(subcommands));
        return EXIT_AS_EXPECTED;
    }
    if (text_equal(name, "--version")) {
        puts("clleak " CLLEAK_VERSION);
        return EXIT_AS_EXPECTED;
    }
    const struct subcommand *command = find_subcommand(invocation->arena, name, &invocation->error);
    struct string_list rest = {words.items + 1, words.count - 1};
    invocation->options = options_default();
    if (!command ||
        !options_parse(invocation->arena, command->id, rest, &invocation->options, &invocation->error))
        return EXIT_BAD_INPUT;
    if (invocation->options.help) {
        manual_print_help(invocation->arena, command);
        return EXIT_AS_EXPECTED;
    }
    if (invocation->options.config &&
        !config_apply(invocation->arena, command->id, rest, &invocation->options, &invocation->error))
        return EXIT_BAD_INPUT;
    return prepare(command, invocation) ? command->run(invocation) : exit_status_of_error(&invocation->error);
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    struct invocation invocation = {.arena = &arena};
    enum exit_status status =
        dispatch((struct string_list){(const char **)argv + 1, (size_t)argc - 1}, &invocation);
    workspace_close(&invocation.workspace);

    if (invocation.error.kind != ERROR_NONE) {
        print_diagnostic(interrupt_is_pending() ? "interrupted" : invocation.error.message);
        if (invocation.error.details)
            text_print_lines_safely(stderr, "", invocation.error.details);
    }
    /* A reader that has seen enough, such as head, is no failure. */
    if (fflush(stdout) != 0 && errno != EPIPE) {
        print_diagnostic(arena_format(&arena, "cannot write to standard output: %s", strerror(errno)));
        status = status == EXIT_LEAK ? EXIT_LEAK : EXIT_TROUBLE;
    }
    arena_free(&arena);
    interrupt_deliver();
    return (int)status;
}
