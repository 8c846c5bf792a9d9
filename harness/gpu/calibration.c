/* Finds a source of a device's memory that is seen to follow buffers of known size. */
#include "gpu/memory_source.h"

#include "support/text.h"
#include "support/units.h"
#include "wire/calibration_buffers.h"

/* A figure for the process comes before one that other programs move too. */
static const struct memory_source *const sources[] = {&nvml_process_source, &kfd_source, &fdinfo_source,
                                                      &nvml_device_source, &amdgpu_source};
static const double seconds_of_idling = 0.25;

struct candidate {
    struct memory_reader reader;
    int64_t first, last;
    int64_t unseen; /* bytes touched since the figure last rose */
    int64_t step;
};

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void take_reading(struct candidate *candidate, pid_t pid, uint64_t cycle)
{
    int64_t figure = reader_read(&candidate->reader, pid);
    int64_t size = calibration_size(cycle);
    /* The first buffer also makes the driver set itself up. */
    if (cycle == 1) {
        candidate->first = figure;
    } else if (figure > candidate->last) {
        if (candidate->unseen > 0 || figure - candidate->last > 2 * size)
            candidate->step = larger(candidate->step, figure - candidate->last);
        candidate->unseen = 0;
    } else {
        candidate->unseen += size;
        candidate->step = larger(candidate->step, candidate->unseen);
    }
    candidate->last = figure;
}

static bool is_proven(struct candidate *candidate, pid_t pid)
{
    struct memory_reader *reader = &candidate->reader;
    int64_t touched = 0;
    for (uint64_t cycle = 2; cycle <= CALIBRATION_BUFFERS; cycle++)
        touched += calibration_size(cycle);
    int64_t moved = candidate->last - candidate->first;
    if (!reader->problem && (moved < touched / 2 || moved > 8 * touched))
        reader_complain(reader, "the figure moved by %s for %s of buffers", format_bytes((double)moved).text,
                        format_bytes((double)touched).text);
    return !reader->problem &&
           (!reader->source->is_device_wide || reader_stands_still(reader, pid, seconds_of_idling));
}

/* Returns why no source is proven, or NULL. */
static const char *choose_source(struct arena *arena, struct candidate *candidates, pid_t pid,
                                 struct calibrated_source *found)
{
    struct string_list problems = {0};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (is_proven(&candidates[i], pid)) {
            *found = (struct calibrated_source){sources[i], candidates[i].reader.card,
                                                larger(candidates[i].step, calibration_size(1))};
            return NULL;
        }
        /* A device-wide source that does not open shares its reason with the one for processes. */
        if (!sources[i]->is_device_wide || candidates[i].first >= 0)
            *APPEND(arena, &problems) = candidates[i].reader.problem;
    }
    return arena_format(arena, "no source works (%s)", text_join(arena, problems, "; "));
}

const char *calibration_find_source(struct arena *arena, struct card card, struct calibration_process process,
                                    struct calibrated_source *found)
{
    struct candidate candidates[COUNT_OF(sources)] = {0};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        reader_open(arena, sources[i], card, &candidates[i].reader);
    const char *problem = NULL;
    for (uint64_t cycle = 1; cycle <= CALIBRATION_BUFFERS && !problem; cycle++) {
        problem = process.touch_buffer(process.context, cycle);
        for (size_t i = 0; i < COUNT_OF(sources); i++)
            take_reading(&candidates[i], process.pid, cycle);
    }
    if (!problem)
        problem = choose_source(arena, candidates, process.pid, found);
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        reader_close(&candidates[i].reader);
    return problem;
}
