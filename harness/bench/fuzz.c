/* For libFuzzer. CLLEAK_FUZZ names the parser. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/options.h"
#include "expect/known.h"
#include "gpu/sources.h"
#include "logs/log.h"
#include "report/plot.h"
#include "sequence/case_writer.h"
#include "sequence/notation.h"
#include "sequence/replay.h"
#include "sequence/validity.h"
#include "support/files.h"
#include "support/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size); // NOLINT(readability-identifier-naming)

/* In the working folder, which is the fuzzer's own. */
static const char file[] = "samples.csv";

static void fuzz_logs(struct arena *arena, const char *text, struct error *error)
{
    static const struct log_choices choices[] = {{0}, {.unit = "k"}, {"2", "MB", "comma"}, {.column = "rss"}};
    struct log_terms terms[METRIC_COUNT];
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        terms[metric] = (struct log_terms){metric, .tolerance = metric_info[metric].default_tolerance};
    struct log *log = log_read(arena, file, choices[strlen(text) % COUNT_OF(choices)], error);
    struct run run = {0};
    if (log && log_judge(log, terms, &run, error) && run.results.count == 0)
        abort();
}

static void fuzz_settings(struct arena *arena, const char *text, struct error *error)
{
    struct options options = options_default();
    options.config = file;
    double per_cycle[METRIC_COUNT];
    if (config_apply(arena, COMMAND_RUN, (struct string_list){0}, &options, error))
        tolerances_for_case(options.tolerances, "svm/fill", per_cycle);
}

static void fuzz_known(struct arena *arena, const char *text, struct error *error)
{
    struct known_list known = {0};
    if (!known_load(arena, file, false, &known, NULL, error))
        return;
    for (size_t i = 0; i < known.count; i++)
        version_is_within(known.items[i].device, known.items[i].versions);
}

static void fuzz_samples(struct arena *arena, const char *text, struct error *error)
{
    struct result result = {.folder = ".", .cycles = 1 + strlen(text)};
    result.metrics[METRIC_HEAP] =
        (struct assessment){.has_growth = true, .growth = {24, 23, 25, result.cycles / 4}, .tolerance = 1};
    struct plot_samples *by_metric = arena_alloc(arena, METRIC_COUNT * sizeof *by_metric);
    plot_samples_load(".", &result, by_metric);
    FILE *nowhere = fopen("/dev/null", "we");
    for (enum metric metric = 0; nowhere && metric < METRIC_COUNT; metric++)
        if (by_metric[metric].has_samples)
            plot_as_svg(nowhere, &result, metric, &by_metric[metric]);
    if (nowhere)
        fclose(nowhere);
}

static void fuzz_sizes(struct arena *arena, const char *text, struct error *error)
{
    double amount;
    uint64_t count;
    if (parse_size(text, &amount, error) &&
        !(amount >= 0 && *format_bytes(amount).text && *format_bytes_bound(amount).text))
        abort();
    if (parse_duration(text, &amount, error) && !(amount > 0 && *format_duration(amount).text))
        abort();
    if (parse_count(text, &count, error) && !(count > 0 && *format_count(count).text))
        abort();
}

static void fuzz_fdinfo(struct arena *arena, const char *text, struct error *error)
{
    struct drm_client client;
    if (fdinfo_parse(text, &client) && client.bytes < 0)
        abort();
}

/* All that bundle does with a recording, short of running it. */
static void fuzz_recording(struct arena *arena, const char *text, struct error *error)
{
    struct sequence recording;
    struct sequence replay;
    if (!notation_parse(arena, text, &recording, error))
        return;
    notation_of_sequence(arena, &recording);
    struct loops loops = replay_find_loops(arena, &recording);
    for (size_t i = 0; i < loops.count * KERNEL_CHOICES; i++) {
        if (!replay_make(arena, &recording, loops.items[i / KERNEL_CHOICES],
                         (enum kernel_choice)(i % KERNEL_CHOICES), &replay, &(const char *){NULL}))
            continue;
        if (sequence_check(arena, &replay))
            abort();
        sequence_as_case(arena, &replay, "");
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) // NOLINT(readability-identifier-naming)
{
    static const struct {
        const char *name;
        void (*parse)(struct arena *arena, const char *text, struct error *error);
        bool reads_a_file;
    } parsers[] = {{"logs", fuzz_logs, true},           {"settings", fuzz_settings, true},
                   {"known", fuzz_known, true},         {"samples", fuzz_samples, true},
                   {"sizes", fuzz_sizes, false},        {"fdinfo", fuzz_fdinfo, false},
                   {"recording", fuzz_recording, false}};
    const char *name = getenv("CLLEAK_FUZZ");
    size_t chosen = 0;
    while (!text_same(name, parsers[chosen].name))
        if (++chosen == COUNT_OF(parsers))
            abort();
    struct arena arena = {0};
    struct error error = {0};
    /* Made anew, since ext4 writes a truncated file out at once. */
    if (parsers[chosen].reads_a_file)
        unlink(file);
    if (parsers[chosen].reads_a_file && !file_write(file, bytes, size, &error))
        abort();
    parsers[chosen].parse(&arena, arena_copy(&arena, (const char *)bytes, size), &error);
    arena_free(&arena);
    return 0;
}
