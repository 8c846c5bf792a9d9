#include "cli/options.h"

#include <string.h>

#include "support/text.h"
#include "support/units.h"

/* Stores `value` in `target`, a member of struct options. */
typedef bool option_reader(struct arena *arena, const char *value, void *target, struct error *error);

static bool read_flag(struct arena *arena, const char *value, void *target, struct error *error)
{
    *(bool *)target = true;
    return true;
}

static bool read_text(struct arena *arena, const char *value, void *target, struct error *error)
{
    *(const char **)target = value;
    return true;
}

static bool read_list(struct arena *arena, const char *value, void *target, struct error *error)
{
    *APPEND(arena, (struct string_list *)target) = value;
    return true;
}

static bool read_assignment(struct arena *arena, const char *value, void *target, struct error *error)
{
    if (*value == '=' || !strchr(value, '='))
        return BAD_INPUT(error, "'%s' is not NAME=VALUE", value);
    return read_list(arena, value, target, error);
}

static bool read_profile(struct arena *arena, const char *value, void *target, struct error *error)
{
    return profile_parse(value, target, error);
}

static bool read_cycles(struct arena *arena, const char *value, void *target, struct error *error)
{
    const uint64_t most = 1000000000;
    return parse_count(value, target, error) &&
           (*(uint64_t *)target <= most ||
            BAD_INPUT(error, "%s is above the limit of %s", value, format_count(most).text));
}

static bool read_duration(struct arena *arena, const char *value, void *target, struct error *error)
{
    return parse_duration(value, target, error);
}

static bool read_memory_limit(struct arena *arena, const char *value, void *target, struct error *error)
{
    return parse_size(value, target, error) &&
           (*(double *)target >= 16.0 * MIB ||
            BAD_INPUT(error, "no driver loads in %s; give a size such as 512M",
                      format_bytes(*(double *)target).text));
}

static bool read_tolerance(struct arena *arena, const char *value, void *target, struct error *error)
{
    struct tolerance_layers *layers = target;
    return tolerances_add(arena, &layers->items[layers->count - 1], value, error);
}

static bool read_count(struct arena *arena, const char *value, void *target, struct error *error)
{
    return parse_count(value, target, error);
}

static bool read_seed(struct arena *arena, const char *value, void *target, struct error *error)
{
    *(uint64_t *)target = 0;
    return text_equal(value, "0") || parse_count(value, target, error);
}

static bool read_metrics(struct arena *arena, const char *value, void *target, struct error *error)
{
    struct metric_choice *choice = target;
    choice->names = value;
    return metrics_parse_choice(arena, value, choice->is_ignored, error);
}

static bool read_warm_up(struct arena *arena, const char *value, void *target, struct error *error)
{
    struct warm_up *warm_up = target;
    *warm_up = (struct warm_up){0};
    /* As a count, 5m would be five million. */
    bool is_minutes = text_ends_with(value, "m");
    return text_equal(value, "0") ||
           (!is_minutes && parse_count(value, &warm_up->cycles, &(struct error){0})) ||
           (strpbrk(value, "smh") && parse_duration(value, &warm_up->seconds, &(struct error){0})) ||
           BAD_INPUT(error,
                     "'%s' is neither a number of cycles, such as 500, nor a time with its unit, such as 30s",
                     value);
}

static bool read_jobs(struct arena *arena, const char *value, void *target, struct error *error)
{
    return parse_count(value, target, error) &&
           (*(uint64_t *)target <= 1024 || BAD_INPUT(error, "%s is above the limit of 1,024", value));
}

static bool read_shard(struct arena *arena, const char *value, void *target, struct error *error)
{
    struct shard *shard = target;
    struct string_list parts = text_split(arena, value, '/');
    bool is_pair = parts.count == 2 && parse_count(parts.items[0], &shard->number, error) &&
                   parse_count(parts.items[1], &shard->count, error);
    return (is_pair && shard->number <= shard->count && shard->count <= 100000) ||
           BAD_INPUT(error, "'%s' is not I/N with I from 1 to N, such as 2/3", value);
}

struct option {
    const char *name;
    const char *value_name; /* NULL if it takes no value */
    unsigned commands;
    option_reader *read;
    size_t offset;
    const char *help;
};

#define INTO(member) offsetof(struct options, member)
enum {
    RUNNING = COMMAND_RUN | COMMAND_EXPLORE,
    WITH_DRIVERS = COMMAND_DEVICES | RUNNING,
    MEASURING = RUNNING | COMMAND_WATCH | COMMAND_ANALYZE,
    EVERY_COMMAND = 0xFFFF
};

static const struct option table[] = {
    {"--cycle-on", "FUNCTION", COMMAND_WATCH, read_text, INTO(cycle_function),
     "the OpenCL function whose calls are cycles (a kernel launch)"},
    {"--duration", "SECONDS", COMMAND_WATCH, read_duration, INTO(duration),
     "end the program, or the sampling of --pid, after this time"},
    {"--duration", "SECONDS", COMMAND_EXPLORE, read_duration, INTO(run.explore.duration),
     "after the matrix, try random sequences for this long on each device"},
    {"--matrix-time", "SECONDS", RUNNING, read_duration, INTO(run.explore.matrix_seconds),
     "the longest time for explore's matrix on each device (the profile's)"},
    {"--allocation-failures", NULL, RUNNING, read_flag, INTO(run.explore.fails_allocations),
     "in the matrix, also make the driver's allocations fail, one at a time"},
    {"--seed", "N", COMMAND_EXPLORE, read_seed, INTO(run.explore.seed), "of the random sequences (1)"},
    {"--warmup", "N|TIME", COMMAND_WATCH, read_warm_up, INTO(warm_up),
     "leave out the first N cycles, or a time such as 30s"},
    {"--strict", NULL, COMMAND_WATCH, read_flag, INTO(strict),
     "a reference that is unreleased at exit is a leak"},
    {"--per-test", NULL, COMMAND_WATCH, read_flag, INTO(per_test),
     "one result for each test of pytest, each test that the program marks, or else each process"},
    {"--allow-no-device", NULL, COMMAND_WATCH, read_flag, INTO(allow_no_device),
     "judge a program that looks for OpenCL and finds no device like any other"},
    {"--record", NULL, COMMAND_WATCH, read_flag, INTO(record),
     "keep the OpenCL calls, so that bundle can write a reproducer"},
    {"--metrics", "LIST", RUNNING | COMMAND_WATCH, read_metrics, INTO(run.metrics),
     "only these decide the verdict, such as objects,heap"},
    {"--pid", "PID", COMMAND_WATCH, read_count, INTO(pid), "sample a running process from outside"},
    {"--column", "NAME", COMMAND_ANALYZE, read_text, INTO(column),
     "judge only this figure, by its label or by its column's number from 1"},
    {"--unit", "UNIT", COMMAND_ANALYZE, read_text, INTO(unit),
     "of its plain numbers: B, KiB, MiB, GiB, kB, MB, GB, pages or a size"},
    {"--decimal", "MARK", COMMAND_ANALYZE, read_text, INTO(decimal),
     "point or comma, where 1,234 may be either"},
    {"--device", "SEL", RUNNING | COMMAND_BUNDLE, read_list, INTO(devices),
     "an index, cpu, gpu, all (default), or part of a name; repeatable"},
    {"--icd", "FILE", WITH_DRIVERS, read_list, INTO(drivers),
     "use this driver (.icd or .so), not the installed ones; repeatable"},
    {"--profile", "NAME", RUNNING, read_profile, INTO(run.profile), "quick, default or nightly"},
    {"--cycles", "N", RUNNING, read_cycles, INTO(run.cycles), "cycles before the first decision"},
    {"--tolerance", "[METRIC=]SIZE", MEASURING, read_tolerance, INTO(tolerances),
     "growth allowed per cycle; a bare SIZE sets every byte metric"},
    {"--set", "NAME=VALUE", COMMAND_RUN, read_assignment, INTO(run.parameters),
     "a case's parameter; a list such as size=4k,1M runs each value"},
    {"--env", "NAME=VALUE", WITH_DRIVERS, read_assignment, INTO(environment),
     "a variable for the process that loads the driver; repeatable"},
    {"--timeout", "SECONDS", WITH_DRIVERS, read_duration, INTO(timeout),
     "longest time without a finished cycle or a list of devices (60)"},
    {"--memory-limit", "SIZE", RUNNING, read_memory_limit, INTO(run.memory_limit),
     "where a runaway is stopped (2 GiB, or half the available memory)"},
    {"--no-execute", NULL, RUNNING, read_flag, INTO(run.no_execute),
     "check no data, for a device that accepts commands but runs none"},
    {"--known", "FILE", RUNNING | COMMAND_WATCH, read_list, INTO(run.known_files),
     "expect the leaks and crashes in this file too; repeatable"},
    {"--no-known", NULL, RUNNING | COMMAND_WATCH, read_flag, INTO(run.no_known),
     "expect no known leak, not even a built-in one"},
    {"--known", "FILE", COMMAND_ACCEPT, read_text, INTO(known_file), "write there, not to clleak-known.ini"},
    {"--baseline", "DIR", RUNNING, read_text, INTO(baseline),
     "expect what these results show, and fail on a regression"},
    {"--look-harder", NULL, RUNNING, read_flag, INTO(run.looks_harder),
     "also search for leaks that depend on timing, as a new baseline should"},
    {"--config", "FILE", COMMAND_RUN, read_text, INTO(config),
     "settings for these flags, and tolerances by case"},
    {"--out", "DIR", MEASURING | COMMAND_MERGE, read_text, INTO(out),
     "the results folder (a new one under results/)"},
    {"--resume", NULL, RUNNING, read_flag, INTO(run.resume),
     "go on with the run in that folder, or with the latest"},
    {"--shard", "I/N", RUNNING, read_shard, INTO(run.shard), "run one of N equal shares of the jobs, from 1"},
    {"--jobs", "N", RUNNING, read_jobs, INTO(run.jobs), "run this many at once, but never two on one GPU"},
    {"--explore", NULL, COMMAND_RUN, read_flag, INTO(run.explore.is_wanted),
     "walk the matrix of clleak explore too, unless only other cases are named"},
    {"--dry-run", NULL, COMMAND_RUN, read_flag, INTO(dry_run), "print the jobs that would run, one a line"},
    {"--only", "JOB", COMMAND_RUN, read_text, INTO(run.only), "run just this one of those jobs"},
    {"--format", "FORMAT", COMMAND_REPORT, read_text, INTO(format),
     "text (default), html, markdown, junit, csv or json"},
    {"--format", "FORMAT", COMMAND_COMPARE, read_text, INTO(format),
     "text (default), json, html or markdown"},
    {"--format", "FORMAT", COMMAND_HISTORY, read_text, INTO(format), "text (default), json or html"},
    {"-o", "FILE", COMMAND_REPORT | COMMAND_COMPARE | COMMAND_HISTORY, read_text, INTO(output_file),
     "write there, not to standard output"},
    {"--duration", "SECONDS", COMMAND_BUNDLE, read_duration, INTO(duration),
     "the longest time for reducing recordings and running reproducers (30m for each recording)"},
    {"--symbols", "PATH", COMMAND_REPORT | COMMAND_BUNDLE, read_list, INTO(symbols),
     "name stripped frames from this debug file or folder; repeatable"},
    {"--debuginfod", NULL, COMMAND_REPORT | COMMAND_BUNDLE, read_flag, INTO(debuginfod),
     "ask the servers in DEBUGINFOD_URLS for debug files"},
    {"--baseline", "DIR", COMMAND_BUNDLE, read_text, INTO(baseline),
     "earlier results, for the last good version"},
    {"--accepted", NULL, COMMAND_COMPARE, read_flag, INTO(accepted),
     "judge NEW by all that OLD has accepted, as run --baseline does"},
    {"--force", NULL, COMMAND_BUNDLE, read_flag, INTO(force), "bundle a leak that is not the vendor's"},
    {"--trust", NULL, COMMAND_BUNDLE, read_flag, INTO(trust),
     "run the stored source and driver, whoever's they are"},
    {"-o", "FILE.tar.gz", COMMAND_BUNDLE, read_text, INTO(output_file),
     "the archive (clleak-CASE-DEVICE.tar.gz)"},
    {"--json", NULL, COMMAND_DEVICES | COMMAND_LIST, read_flag, INTO(json), "print JSON"},
    {"--help", NULL, EVERY_COMMAND, read_flag, INTO(help), "print this help"},
};

static const struct option *find_option(struct arena *arena, enum command_id command, const char *name,
                                        struct error *error)
{
    struct string_list names = {0};
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (!(table[i].commands & command))
            continue;
        if (text_equal(table[i].name, text_equal(name, "-h") ? "--help" : name))
            return &table[i];
        *APPEND(arena, &names) = table[i].name;
    }
    error_set(error, ERROR_BAD_INPUT, "unknown flag '%s'; did you mean '%s'?", name,
              text_nearest(name, names));
    return NULL;
}

/* Takes the option at `*at`, and moves past its value. */
static bool parse_option(struct arena *arena, enum command_id command, struct string_list words, size_t *at,
                         struct options *options, struct error *error)
{
    const char *word = words.items[*at];
    const char *equals = strchr(word, '=');
    const struct option *option =
        find_option(arena, command, arena_copy(arena, word, strcspn(word, "=")), error);
    if (!option)
        return false;
    const char *value = equals ? equals + 1 : NULL;
    if (!option->value_name && value)
        return BAD_INPUT(error, "%s takes no value", option->name);
    if (option->value_name && !value && *at + 1 < words.count &&
        !text_starts_with(words.items[*at + 1], "--"))
        value = words.items[++*at];
    if (option->value_name && (!value || !*value))
        return BAD_INPUT(error, "%s needs a value: %s %s", option->name, option->name, option->value_name);
    return option->read(arena, value, (char *)options + option->offset, error) ||
           IN_CONTEXT(error, "%s", option->name);
}

struct options options_default(void)
{
    return (struct options){
        .run = {.profile = profile_default(), .explore.seed = 1}, .timeout = 60, .format = "text"};
}

bool options_parse(struct arena *arena, enum command_id command, struct string_list words,
                   struct options *options, struct error *error)
{
    *APPEND(arena, &options->tolerances) = (struct tolerances){0};
    bool options_ended = false;
    for (size_t at = 0; at < words.count; at++) {
        const char *word = words.items[at];
        if (options_ended || word[0] != '-' || word[1] == '\0') {
            *APPEND(arena, &options->arguments) = word;
            /* What follows a program's name is the program's. */
            options_ended = options_ended || command == COMMAND_WATCH;
        } else if (text_equal(word, "--")) {
            options_ended = true;
        } else if (!parse_option(arena, command, words, &at, options, error)) {
            return false;
        }
    }
    return true;
}

bool options_set(struct arena *arena, enum command_id command, const char *name, const char *value,
                 struct options *options, struct error *error)
{
    const struct option *option = find_option(arena, command, name, error);
    return option && option->read(arena, value, (char *)options + option->offset, error);
}

struct option_descriptions options_describe(struct arena *arena, enum command_id command)
{
    struct option_descriptions descriptions = {0};
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (table[i].commands & command)
            *APPEND(arena, &descriptions) =
                (struct option_description){table[i].name, table[i].value_name, table[i].help};
    return descriptions;
}
