#include "judge/metric.h"

#include <strings.h>

#include "support/text.h"

const struct metric_info metric_info[METRIC_COUNT] = {
    [METRIC_OBJECTS] = {.name = "objects", .resolution = 1},
    [METRIC_HEAP] = {.name = "heap",
                     .default_tolerance = HEAP_TOLERANCE,
                     .resolution = 24,
                     .is_bytes = true,
                     .is_memory_in_use = true},
    [METRIC_RSS] = {.name = "rss",
                    .default_tolerance = PAGES_TOLERANCE,
                    .resolution = 4096,
                    .is_bytes = true,
                    .is_memory_in_use = true},
    [METRIC_DEVICE_MEMORY] = {.name = "device_memory",
                              .default_tolerance = PAGES_TOLERANCE,
                              .resolution = 4096,
                              .is_bytes = true,
                              .is_memory_in_use = true},
    [METRIC_MAPPED] = {.name = "mapped",
                       .default_tolerance = ADDRESS_SPACE_TOLERANCE,
                       .resolution = 4096,
                       .is_bytes = true},
    [METRIC_MAPPINGS] = {.name = "mappings", .resolution = 1},
    [METRIC_FDS] = {.name = "fds", .resolution = 1},
    [METRIC_THREADS] = {.name = "threads", .resolution = 1},
    [METRIC_HEAP_BLOCKS] = {.name = "heap_blocks", .resolution = 1, .is_evidence_only = true},
    [METRIC_KERNEL_MEMORY] = {.name = "kernel_memory",
                              .default_tolerance = PAGES_TOLERANCE,
                              .resolution = 4096,
                              .is_bytes = true},
};

bool metric_counts_pages(enum metric metric)
{
    return metric_info[metric].is_bytes && metric != METRIC_HEAP;
}

double metric_rate_implied(enum metric leaking, double rate, enum metric other, double slack)
{
    bool shows_there = (leaking == METRIC_HEAP && (other == METRIC_RSS || other == METRIC_MAPPED)) ||
                       (leaking == METRIC_RSS && other == METRIC_MAPPED);
    return shows_there ? MOST_PAGES_PER_HEAP_BYTE * rate + slack : -1;
}

struct short_text metric_format(enum metric metric, double amount)
{
    return metric_info[metric].is_bytes ? format_bytes(amount) : format_number(amount);
}

bool metric_parse(const char *name, enum metric *metric, struct error *error)
{
    const char *names[METRIC_COUNT];
    struct string_list judged = {names, 0};
    for (enum metric candidate = 0; candidate < METRIC_COUNT; candidate++) {
        if (metric_info[candidate].is_evidence_only)
            continue;
        names[judged.count++] = metric_info[candidate].name;
        if (strcasecmp(name, metric_info[candidate].name) == 0) {
            *metric = candidate;
            return true;
        }
    }
    return BAD_INPUT(error, "no metric named '%s' gets a verdict; did you mean '%s'?", name,
                     text_nearest(name, judged));
}

bool metrics_parse_choice(struct arena *arena, const char *names, bool is_ignored[METRIC_COUNT],
                          struct error *error)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        is_ignored[metric] = !metric_info[metric].is_evidence_only;
    struct string_list words = text_split(arena, names, ',');
    for (size_t i = 0; i < words.count; i++) {
        enum metric metric;
        if (!metric_parse(text_trim((char *)words.items[i]), &metric, error))
            return false;
        is_ignored[metric] = false;
    }
    return true;
}
