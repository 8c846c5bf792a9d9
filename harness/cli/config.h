/* The file of --config. docs/commands.md has its format. */
#ifndef CLLEAK_CLI_CONFIG_H
#define CLLEAK_CLI_CONFIG_H

#include "cli/options.h"

/* Takes options that were parsed from `words`, and puts the file's settings beneath them. */
bool config_apply(struct arena *arena, enum command_id command, struct string_list words,
                  struct options *options, struct error *error);

#endif
