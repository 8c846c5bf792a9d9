#include <errno.h>
#include <string.h>

#include "cli/command.h"
#include "measure/interrupt.h"
#include "support/text.h"

struct subcommand {
    const char *name;
    enum exit_status (*run)(struct invocation *invocation);
    enum command_id id;
    bool starts_workers;
    const char *arguments;
    size_t fewest_arguments, most_arguments;
    const char *summary;
};

static const struct subcommand subcommands[] = {
    {"devices", command_devices, COMMAND_DEVICES, true, "", 0, 0,
     "List the devices, and which probes work on each."},
    {"list", command_list, COMMAND_LIST, true, "[PATTERN...]", 0, SIZE_MAX, "List the cases."},
    {"run", command_run, COMMAND_RUN, true, "[PATTERN...] [FILE.c...]", 0, SIZE_MAX,
     "Cycle cases, by name, family or glob, on each device and judge their growth."},
    {"accept", command_accept, COMMAND_ACCEPT, false, "DIR [CASE]", 1, 2,
     "Record the unexpected leaks and crashes of a run as known."},
    {"report", command_report, COMMAND_REPORT, false, "DIR", 1, 1, "Print the results of a run."},
    {"bundle", command_bundle, COMMAND_BUNDLE, true, "DIR [CASE]", 1, 2,
     "Pack a bug report for the vendor, with a stand-alone reproducer."},
};

static const char exit_statuses[] =
    "\nExit status: 0 nothing unexpected, 1 a leak, 2 bad input, 3 an error, crash, timeout or no device,\n"
    "4 inconclusive, 77 all skipped.\n";

void print_diagnostic(const char *message)
{
    fflush(stdout);
    fputs("clleak: ", stderr);
    text_print_safely(stderr, message);
    fputc('\n', stderr);
}

static void print_overview(FILE *stream)
{
    fputs("clleak finds memory leaks in OpenCL drivers, and in the ways they are used.\n\n"
          "Usage: clleak COMMAND [OPTION...]\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        fprintf(stream, "  %-9s %s\n", subcommands[i].name, subcommands[i].summary);
    fprintf(
        stream,
        "\n'clleak COMMAND --help' lists a command's options, and 'clleak --version' prints the version.\n%s",
        exit_statuses);
}

static void print_help(const struct subcommand *command)
{
    printf("Usage: clleak %s [OPTION...] %s\n%s\n\n", command->name, command->arguments, command->summary);
    options_print_help(stdout, command->id);
    fputs(command->id == COMMAND_RUN ? exit_statuses : "", stdout);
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
    invocation->rig = (struct rig){.arena = invocation->arena,
                                   .user_environment = options->environment,
                                   .timeout = options->timeout,
                                   .memory_limit = (int64_t)options->memory_limit};
    return !command->starts_workers || rig_open(&invocation->rig, &invocation->error);
}

static enum exit_status dispatch(struct string_list words, struct invocation *invocation)
{
    if (words.count == 0) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    const char *name = words.items[0];
    if (text_equal(name, "--help") || text_equal(name, "-h") || text_equal(name, "help")) {
        print_overview(stdout);
        return EXIT_AS_EXPECTED;
    }
    if (text_equal(name, "--version")) {
        puts("clleak " CLLEAK_VERSION);
        return EXIT_AS_EXPECTED;
    }
    const struct subcommand *command = find_subcommand(invocation->arena, name, &invocation->error);
    struct string_list rest = {words.items + 1, words.count - 1};
    if (!command ||
        !options_parse(invocation->arena, command->id, rest, &invocation->options, &invocation->error))
        return EXIT_BAD_INPUT;
    if (invocation->options.help) {
        print_help(command);
        return EXIT_AS_EXPECTED;
    }
    return prepare(command, invocation) ? command->run(invocation) : exit_status_of_error(&invocation->error);
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    struct invocation invocation = {.arena = &arena};
    enum exit_status status =
        dispatch((struct string_list){(const char **)argv + 1, (size_t)argc - 1}, &invocation);
    rig_close(&invocation.rig);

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
