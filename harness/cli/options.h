/* The command line. One table of options feeds the parser, settings files, the help and the man page. */
#ifndef CLLEAK_CLI_OPTIONS_H
#define CLLEAK_CLI_OPTIONS_H

#include "run/plan.h"
#include "watch/process_monitor.h"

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
    COMMAND_EXPLORE = 1 << 11,
};

struct options {
    struct run_settings run; /* which gets its share of the others from `clleak run` */
    struct string_list arguments, devices, drivers, environment;
    bool help, json, dry_run, force, trust, accepted;
    const char *baseline, *config, *out;
    const char *known_file; /* to write to */
    const char *format, *output_file;
    double timeout;
    struct tolerance_layers tolerances;
    bool strict, record, per_test, allow_no_device;
    struct warm_up warm_up;
    const char *cycle_function;
    double duration;
    uint64_t pid;
    struct string_list symbols;
    bool debuginfod;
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

/* Takes options that were parsed from `words`, and puts the file's settings beneath them. */
bool config_apply(struct arena *arena, enum command_id command, struct string_list words,
                  struct options *options, struct error *error);

#endif
