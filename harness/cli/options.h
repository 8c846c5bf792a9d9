/* The command line. One table of options feeds the parser, settings files, the help and the man page. */
#ifndef CLLEAK_CLI_OPTIONS_H
#define CLLEAK_CLI_OPTIONS_H

#include <stdio.h>

#include "expect/tolerances.h"
#include "run/schedule.h"

enum command_id {
    COMMAND_DEVICES = 1 << 0,
    COMMAND_LIST = 1 << 1,
    COMMAND_RUN = 1 << 2,
    COMMAND_REPORT = 1 << 3,
    COMMAND_ACCEPT = 1 << 4,
    COMMAND_BUNDLE = 1 << 5,
    COMMAND_COMPARE = 1 << 6,
    COMMAND_HISTORY = 1 << 7,
    COMMAND_MERGE = 1 << 8,
    COMMAND_WATCH = 1 << 9,
    COMMAND_ANALYZE = 1 << 10,
};

struct options {
    struct string_list arguments;
    bool help;
    bool json;
    bool dry_run;
    bool no_execute;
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
    struct tolerance_layers tolerances;
    const char *config;
    bool resume;
    struct shard {
        uint64_t number, count; /* both 0 for a whole run */
    } shard;
    uint64_t jobs; /* 0 leaves it to the runner */
    const char *cycle_function;
    double duration;
    uint64_t pid;
    const char *column, *unit, *decimal;
};

struct option_description {
    const char *name;
    const char *value_name; /* NULL if it takes no value */
    const char *help;
};

struct option_descriptions {
    struct option_description *items;
    size_t count;
};

struct options options_default(void);
/* Adds to what `options` holds. */
bool options_parse(struct arena *arena, enum command_id command, struct string_list words,
                   struct options *options, struct error *error);
/* Takes one flag, such as "--cycles". A tolerance goes to the last layer. */
bool options_set(struct arena *arena, enum command_id command, const char *name, const char *value,
                 struct options *options, struct error *error);
struct option_descriptions options_describe(struct arena *arena, enum command_id command);

#endif
