#include "measure/recording.h"

#include "measure/procfs.h"
#include "support/files.h"

#define OBJECT_TYPE_NAME(identifier, name) name,
const char *const object_type_names[OBJECT_TYPE_COUNT] = {WIRE_OBJECT_TYPES(OBJECT_TYPE_NAME)};

bool recording_open(struct arena *arena, struct recording *recording, const char *folder, struct error *error)
{
    const char *samples[] = {"cycle", "rss", "heap", "heap_blocks", "objects", "nanoseconds"};
    const char *checkpoints[] = {"cycle",
                                 "mapped",
                                 "mappings",
                                 "fds",
                                 "threads",
                                 "device_memory",
                                 "unfinished_commands",
                                 WIRE_OBJECT_TYPES(OBJECT_TYPE_NAME)};
    return folder_create(folder, error) &&
           sample_file_open(&recording->samples, path_join(arena, folder, "samples.csv"),
                            (struct string_list){samples, COUNT_OF(samples)}, error) &&
           sample_file_open(&recording->checkpoints, path_join(arena, folder, "checkpoints.csv"),
                            (struct string_list){checkpoints, COUNT_OF(checkpoints)}, error);
}

/* Adds a reading to its series, and returns what the file gets. A negative reading is a failed one. */
static int64_t record(struct recording *recording, enum metric metric, int64_t value)
{
    if (recording->unavailable[metric] || value < 0)
        return SAMPLE_UNAVAILABLE;
    series_add(&recording->metrics[metric], recording->cycles, value);
    return value;
}

static bool take_samples(struct recording *recording, const struct wire_channel *channel, int64_t swapped,
                         struct error *error)
{
    uint64_t done = channel->cycles_done;
    for (size_t taken = 0; recording->cycles < done && taken < WIRE_RING_SIZE; taken++) {
        struct wire_sample sample = channel->ring[++recording->cycles % WIRE_RING_SIZE];
        timing_add(&recording->timing, sample.nanoseconds);
        series_add(&recording->nanoseconds, recording->cycles, sample.nanoseconds);
        const int64_t row[] = {
            (int64_t)recording->cycles,
            record(recording, METRIC_RSS, sample.rss < 0 ? -1 : sample.rss + swapped),
            record(recording, METRIC_HEAP, sample.heap),
            record(recording, METRIC_HEAP_BLOCKS, sample.heap_blocks),
            record(recording, METRIC_OBJECTS,
                   sample.objects + (recording->commands_count_as_objects ? sample.unawaited_commands : 0)),
            sample.nanoseconds,
        };
        if (!sample_file_add(&recording->samples, row, error))
            return false;
    }
    return true;
}

static int64_t read_device_memory(struct recording *recording, pid_t pid)
{
    if (!recording->gauge.source)
        return -1;
    int64_t bytes = gauge_read(&recording->gauge, pid);
    if (bytes < 0)
        recording->unavailable[METRIC_DEVICE_MEMORY] = recording->gauge.problem;
    return bytes;
}

static bool take_checkpoint(struct recording *recording, const struct worker *worker,
                            struct process_status status, struct error *error)
{
    enum {
        FIRST_OBJECT_COLUMN = 7
    };
    struct wire_commands commands = worker->channel->holdings.commands;
    series_add(&recording->unawaited_commands, recording->cycles, commands.unawaited);
    series_add(&recording->unproven_commands, recording->cycles, commands.unproven);
    int64_t row[FIRST_OBJECT_COLUMN + OBJECT_TYPE_COUNT] = {
        (int64_t)recording->cycles,
        record(recording, METRIC_MAPPED, status.mapped - worker->channel->probe_bytes),
        record(recording, METRIC_MAPPINGS, procfs_count_mappings(worker->process.pid)),
        record(recording, METRIC_FDS, procfs_count_fds(worker->process.pid)),
        record(recording, METRIC_THREADS, status.threads),
        record(recording, METRIC_DEVICE_MEMORY, read_device_memory(recording, worker->process.pid)),
        recording->unavailable[METRIC_OBJECTS] ? SAMPLE_UNAVAILABLE : commands.unproven,
    };
    for (int type = 0; type < OBJECT_TYPE_COUNT; type++) {
        int64_t held = worker->channel->holdings.references[type];
        series_add(&recording->objects[type], recording->cycles, held);
        row[FIRST_OBJECT_COLUMN + type] = recording->unavailable[METRIC_OBJECTS] ? SAMPLE_UNAVAILABLE : held;
    }
    return sample_file_add(&recording->checkpoints, row, error);
}

bool recording_update(struct recording *recording, const struct worker *worker, struct error *error)
{
    if (worker->state != WORKER_PAUSED)
        return take_samples(recording, worker->channel, recording->swapped, error);

    struct process_status status = procfs_status(worker->process.pid);
    /* The larger of the batch's two ends, since a sample that is too low would pull a floor down. */
    int64_t swapped = status.swapped > recording->swapped ? status.swapped : recording->swapped;
    recording->swapped = status.swapped > 0 ? status.swapped : 0;
    return take_samples(recording, worker->channel, swapped, error) &&
           take_checkpoint(recording, worker, status, error);
}

bool recording_close(struct recording *recording, struct error *error)
{
    gauge_close(&recording->gauge);
    bool samples_closed = sample_file_close(&recording->samples, error);
    return sample_file_close(&recording->checkpoints, error) && samples_closed;
}
