#include "judge/metric.h"

#include <strings.h>

#include "support/text.h"

const struct metric_info metric_info[METRIC_COUNT] = {
    [METRIC_OBJECTS] = {.name = "objects", .resolution = 1},
    [METRIC_HEAP] = {.name = "heap", .default_tolerance = 1, .resolution = 24, .is_bytes = true},
    [METRIC_RSS] = {.name = "rss", .default_tolerance = 128, .resolution = 4096, .is_bytes = true},
    [METRIC_DEVICE_MEMORY] = {.name = "device_memory",
                              .default_tolerance = 128,
                              .resolution = 4096,
                              .is_bytes = true},
    [METRIC_MAPPED] = {.name = "mapped", .default_tolerance = 4096, .resolution = 4096, .is_bytes = true},
    [METRIC_MAPPINGS] = {.name = "mappings", .resolution = 1},
    [METRIC_FDS] = {.name = "fds", .resolution = 1},
    [METRIC_THREADS] = {.name = "threads", .resolution = 1},
    [METRIC_HEAP_BLOCKS] = {.name = "heap_blocks", .resolution = 1, .is_evidence_only = true},
};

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
