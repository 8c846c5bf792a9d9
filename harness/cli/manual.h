/* The help and the man page, from the tables of commands and options. */
#ifndef CLLEAK_CLI_MANUAL_H
#define CLLEAK_CLI_MANUAL_H

#include "cli/command.h"

void manual_print_overview(FILE *stream, const struct subcommand *commands, size_t count);
void manual_print_help(struct arena *arena, const struct subcommand *command);
/* In troff. */
void manual_print_page(struct arena *arena, const struct subcommand *commands, size_t count);

#endif
