/* The command line. One table of options feeds both the parser and the help. */
#ifndef CLLEAK_CLI_OPTIONS_H
#define CLLEAK_CLI_OPTIONS_H

#include <stdio.h>

#include "judge/schedule.h"

enum command_id {
    COMMAND_DEVICES = 1 << 0,
    COMMAND_LIST = 1 << 1,
    COMMAND_RUN = 1 << 2,
    COMMAND_REPORT = 1 << 3,
    COMMAND_ACCEPT = 1 << 4,
    COMMAND_BUNDLE = 1 << 5
};

struct options {
    struct string_list arguments;
    bool help;
    bool json;
    bool dry_run;
    bool force, trust;
    const char *baseline;
    struct string_list devices;
    struct string_list drivers;
    struct string_list environment;
    struct string_list parameters;
    struct string_list known_files;
    bool no_known;
    const char *known_file; /* to write to */
    const char *only;
    const char *out;
    const char *format;
    const char *output_file;
    const struct profile *profile;
    uint64_t cycles;
    double timeout;
    double memory_limit;
    struct tolerances {
        double per_cycle[METRIC_COUNT];
        bool was_named[METRIC_COUNT];
    } tolerances;
};

bool options_parse(struct arena *arena, enum command_id command, struct string_list words,
                   struct options *options, struct error *error);
void options_print_help(FILE *stream, enum command_id command);

#endif
