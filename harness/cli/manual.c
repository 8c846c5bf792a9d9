/* The help and the man page, from the tables of commands and options. */
#include "cli/command.h"

static const char exit_statuses[] =
    "0 nothing unexpected, 1 a leak or regression, 2 bad input,\n"
    "3 an error, crash, timeout or no device, 4 inconclusive, 77 all skipped.\n";

void manual_print_overview(FILE *stream, const struct subcommand *commands, size_t count)
{
    fputs("clleak finds memory leaks in OpenCL drivers, and in the ways they are used.\n\n"
          "Usage: clleak COMMAND [OPTION...]\n\n",
          stream);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fprintf(stream,
            "\n'clleak COMMAND --help' lists a command's options, and 'clleak --version' prints the "
            "version.\n\nExit status: %s",
            exit_statuses);
}

static const char *usage_of(struct arena *arena, struct option_description option)
{
    return option.value_name ? arena_format(arena, "%s %s", option.name, option.value_name) : option.name;
}

void manual_print_help(struct arena *arena, const struct subcommand *command)
{
    printf("Usage: clleak %s [OPTION...] %s\n%s\n\n", command->name, command->arguments, command->summary);
    struct option_descriptions options = options_describe(arena, command->id);
    for (size_t i = 0; i < options.count; i++)
        printf("  %-26s %s\n", usage_of(arena, options.items[i]), options.items[i].help);
    if (command->id == COMMAND_RUN)
        printf("\nExit status: %s", exit_statuses);
}

/* A plain hyphen may be set as a dash, which no shell takes. */
static void put_troff_line(const char *start, const char *text)
{
    fputs(start, stdout);
    for (; *text; text++)
        printf(*text == '-' ? "\\%c" : "%c", *text);
    putchar('\n');
}

void manual_print_page(struct arena *arena, const struct subcommand *commands, size_t count)
{
    fputs(".TH CLLEAK 1 \"\" \"clleak " CLLEAK_VERSION "\"\n.nh\n.ad l\n"
          ".SH NAME\nclleak \\- find memory leaks in OpenCL drivers and programs\n"
          ".SH SYNOPSIS\n.B clleak\n.I COMMAND\n[\\fIOPTION\\fR...]\n"
          ".SH DESCRIPTION\nclleak measures live heap, RSS, device memory and OpenCL references over "
          "thousands of cycles,\n"
          "and says whether they grow, how fast, and whose leak it is.\n.SH COMMANDS\n",
          stdout);
    for (size_t i = 0; i < count; i++) {
        put_troff_line(".SS clleak ", arena_format(arena, "%s %s", commands[i].name, commands[i].arguments));
        put_troff_line("", commands[i].summary);
        struct option_descriptions options = options_describe(arena, commands[i].id);
        for (size_t j = 0; j < options.count; j++) {
            put_troff_line(".TP\n.B ", usage_of(arena, options.items[j]));
            put_troff_line("", options.items[j].help);
        }
    }
    printf(".SH EXIT STATUS\n%s.SH SEE ALSO\nThe manual, in\n.I share/doc/clleak\nunder the prefix that "
           "clleak is installed in.\n",
           exit_statuses);
}
