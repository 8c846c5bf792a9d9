#include "sample/recording.h"

#include <math.h>
#include <unistd.h>

#include "os/process.h"
#include "sample/kernel_sampler.h"
#include "sample/smaps.h"
#include "support/files.h"

bool recording_open(struct arena *arena, struct recording *recording, const char *folder, struct error *error)
{
    const char *samples[] = {"cycle", "rss", "heap", "heap_blocks", "objects", "nanoseconds"};
    const char *checkpoints[] = {
        "cycle",        "mapped", "mappings", "fds", "threads", "device_memory", "unfinished_commands",
#define OBJECT(identifier, in_c, in_results, ...) in_results,
#define TYPE(...)
#include "wire/types.inc"
        "kernel_memory"};
    recording->measured.steps[METRIC_MAPPED] = sysconf(_SC_PAGESIZE);
    recording->kernel_file = path_join(arena, folder, "kernel.csv");
    return folder_create(folder, error) &&
           sample_file_open(&recording->samples, path_join(arena, folder, "samples.csv"),
                            (struct string_list){samples, COUNT_OF(samples)}, error) &&
           sample_file_open(&recording->checkpoints, path_join(arena, folder, "checkpoints.csv"),
                            (struct string_list){checkpoints, COUNT_OF(checkpoints)}, error);
}

bool recording_start_over(struct arena *arena, struct recording *recording, const char *folder,
                          struct error *error)
{
    struct measurements *measured = &recording->measured;
    struct series *others[] = {&measured->unawaited_commands,
                               &measured->unproven_commands,
                               &measured->builds,
                               &measured->threads_seen,
                               &measured->pages.rss,
                               &recording->nanoseconds,
                               &recording->work};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        series_clear(others[i]);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        series_clear(&measured->metrics[metric]);
    for (int type = 0; type < OBJECT_TYPE_COUNT; type++)
        series_clear(&measured->objects[type]);
    page_history_free(&measured->pages);
    measured->kernel.count = 0;
    measured->cycles = recording->next_row = recording->mappings.next_cycle = 0;
    recording->timing = (struct timing){0};
    sample_file_discard(&recording->samples);
    sample_file_discard(&recording->checkpoints);
    return recording_open(arena, recording, folder, error);
}

/* Adds a reading to its series, and returns what the file gets. A negative reading is a failed one. */
static int64_t record(struct recording *recording, enum metric metric, int64_t value)
{
    if (recording->measured.unavailable[metric] || value < 0)
        return SAMPLE_UNAVAILABLE;
    series_add(&recording->measured.metrics[metric], recording->measured.cycles, value);
    return value;
}

void recording_add_setup(struct recording *recording, const struct wire_holdings *holdings)
{
    record(recording, METRIC_OBJECTS, wire_references(holdings));
    for (int type = 0; type < OBJECT_TYPE_COUNT; type++)
        series_add(&recording->measured.objects[type], 0, holdings->references[type]);
}

/* Series are for the judge and take every sample. The file of a very long watch does not. */
static bool gets_a_row(struct recording *recording)
{
    enum {
        ROWS_BEFORE_THINNING = 20000
    };
    if (recording->is_thinned && recording->measured.cycles < recording->next_row)
        return false;
    recording->next_row = recording->measured.cycles + 1 + recording->measured.cycles / ROWS_BEFORE_THINNING;
    return true;
}

bool recording_add_sample(struct recording *recording, uint64_t cycle, struct wire_sample sample,
                          int64_t swapped, struct error *error)
{
    recording->measured.cycles = cycle;
    timing_add(&recording->timing, sample.nanoseconds);
    series_add(&recording->nanoseconds, cycle, sample.nanoseconds);
    const int64_t row[] = {
        (int64_t)cycle,
        record(recording, METRIC_RSS, sample.rss < 0 ? -1 : sample.rss + swapped),
        record(recording, METRIC_HEAP, sample.heap),
        record(recording, METRIC_HEAP_BLOCKS, sample.heap_blocks),
        record(recording, METRIC_OBJECTS,
               sample.objects + (recording->commands_count_as_objects ? sample.unawaited_commands : 0)),
        sample.nanoseconds,
    };
    return !gets_a_row(recording) || sample_file_add(&recording->samples, row, error);
}

bool recording_add_ring(struct recording *recording, const struct wire_sample ring[WIRE_RING_SIZE],
                        uint64_t cycles_done, int64_t swapped_now, struct error *error)
{
    /* The larger of the batch's two ends, since a sample that is too low would pull a floor down. */
    int64_t swapped = swapped_now > recording->swapped ? swapped_now : recording->swapped;
    recording->swapped = swapped_now > 0 ? swapped_now : 0;
    for (size_t taken = 0; recording->measured.cycles < cycles_done && taken < WIRE_RING_SIZE; taken++)
        if (!recording_add_sample(recording, recording->measured.cycles + 1,
                                  ring[(recording->measured.cycles + 1) % WIRE_RING_SIZE], swapped, error))
            return false;
    return true;
}

static int64_t read_device_memory(struct recording *recording, pid_t pid)
{
    if (!recording->device_memory.source)
        return -1;
    int64_t bytes = reader_read(&recording->device_memory, pid);
    if (bytes < 0)
        recording->measured.unavailable[METRIC_DEVICE_MEMORY] = recording->device_memory.problem;
    return bytes;
}

/* Readings have a pace of their own, and a checkpoint takes the latest if it is new. */
static int64_t new_kernel_total(const struct measurements *measured)
{
    if (measured->kernel.count == 0)
        return -1;
    const struct kernel_reading *latest = &measured->kernel.readings[measured->kernel.count - 1];
    return latest->cycle > measured->metrics[METRIC_KERNEL_MEMORY].last.cycle ? kernel_reading_total(latest)
                                                                              : -1;
}

static void follow_pages(struct recording *recording, pid_t pid)
{
    const struct series *rss = &recording->measured.metrics[METRIC_RSS];
    if (!recording->follows_pages || rss->samples == 0 ||
        recording->measured.metrics[METRIC_MAPPINGS].last.value > SMAPS_QUICK_TO_READ)
        return;
    struct page_snapshot *snapshot = page_history_add(
        &recording->measured.pages, (struct point){recording->measured.cycles, rss->last.value},
        recording->measured.metrics[METRIC_HEAP].last.value);
    if (!snapshot)
        return;
    snapshot->mappings = smaps_read_mappings(&snapshot->arena, pid);
    FOR_EACH (struct mapping, mapping, snapshot->mappings)
        for (size_t i = 0; recording->own_mappings && i < WIRE_OWN_MAPPINGS; i++)
            mapping->is_programs |= recording->own_mappings->latest[i].start < mapping->end &&
                                    recording->own_mappings->latest[i].end > mapping->start;
}

/* Each takes a microsecond to list. While neither their number nor the address space changes, they get only a
 * hundredth of the time, but a few are still counted each time that the run has grown by a quarter. */
static int64_t count_mappings(struct recording *recording, pid_t pid, int64_t mapped)
{
    enum {
        QUICK_TO_COUNT = 1000
    };
    double started = seconds_now();
    uint64_t cycles = recording->measured.cycles;
    if (mapped != recording->mappings.mapped || started >= recording->mappings.next_due ||
        (recording->mappings.count < QUICK_TO_COUNT && cycles >= recording->mappings.next_cycle)) {
        int64_t count = procfs_count_mappings(pid);
        recording->mappings.next_cycle = count == recording->mappings.count ? cycles + cycles / 4 : 0;
        recording->mappings.count = count;
        recording->mappings.mapped = mapped;
        recording->mappings.next_due = started + 100 * (seconds_now() - started);
    }
    return recording->mappings.count;
}

void recording_note_holdings(struct recording *recording, const struct wire_holdings *holdings)
{
    recording->cancellations = holdings->cancellations;
    snprintf(recording->unfollowed, sizeof recording->unfollowed, "%.*s", WIRE_CALL_SIZE - 1,
             holdings->unfollowed);
    recording->measured.unfollowed = *recording->unfollowed ? recording->unfollowed : NULL;
}

bool recording_add_checkpoint(struct recording *recording, pid_t pid, struct process_status status,
                              const struct wire_holdings *holdings, int64_t probe_bytes, struct error *error)
{
    enum {
        FIRST_OBJECT_COLUMN = 7
    };
    recording_note_holdings(recording, holdings);
    series_add(&recording->work, recording->measured.cycles, (int64_t)holdings->work);
    series_add(&recording->measured.builds, recording->measured.cycles, holdings->programs_made);
    series_add(&recording->measured.threads_seen, recording->measured.cycles, holdings->threads_seen);
    struct wire_commands commands = holdings->commands;
    series_add(&recording->measured.unawaited_commands, recording->measured.cycles, commands.unawaited);
    series_add(&recording->measured.unproven_commands, recording->measured.cycles, commands.unproven);
    int64_t row[FIRST_OBJECT_COLUMN + OBJECT_TYPE_COUNT + 1] = {
        (int64_t)recording->measured.cycles,
        record(recording, METRIC_MAPPED, status.mapped - probe_bytes),
        record(recording, METRIC_MAPPINGS, count_mappings(recording, pid, status.mapped)),
        record(recording, METRIC_FDS, procfs_count_fds(pid)),
        record(recording, METRIC_THREADS, status.threads),
        record(recording, METRIC_DEVICE_MEMORY, read_device_memory(recording, pid)),
        recording->measured.unavailable[METRIC_OBJECTS] ? SAMPLE_UNAVAILABLE : commands.unproven,
    };
    for (int type = 0; type < OBJECT_TYPE_COUNT; type++) {
        int64_t held = holdings->references[type];
        series_add(&recording->measured.objects[type], recording->measured.cycles, held);
        row[FIRST_OBJECT_COLUMN + type] =
            recording->measured.unavailable[METRIC_OBJECTS] ? SAMPLE_UNAVAILABLE : held;
    }
    row[FIRST_OBJECT_COLUMN + OBJECT_TYPE_COUNT] =
        record(recording, METRIC_KERNEL_MEMORY, new_kernel_total(&recording->measured));
    follow_pages(recording, pid);
    return sample_file_add(&recording->checkpoints, row, error);
}

bool recording_close(struct recording *recording, struct error *error)
{
    reader_close(&recording->device_memory);
    page_history_free(&recording->measured.pages);
    bool samples_closed = sample_file_close(&recording->samples, error);
    return sample_file_close(&recording->checkpoints, error) && samples_closed &&
           kernel_history_save(&recording->measured.kernel, recording->kernel_file, error);
}

void recording_use_source(struct arena *arena, struct recording *recording, struct calibrated_source source)
{
    reader_open(arena, source.source, source.card, &recording->device_memory);
    recording->measured.device_memory_source = source.source->name;
    recording->measured.steps[METRIC_DEVICE_MEMORY] = source.step;
}

/* 0 if the loop starts no threads, or has run on reused ids for as long as on new ones. */
static uint64_t cycles_until_thread_ids_are_reused(const struct measurements *measured)
{
    enum {
        IDS_BY_DEFAULT = 32768
    };
    double threads_per_cycle = growth_that_goes_on(&measured->threads_seen);
    if (threads_per_cycle <= 0)
        return 0;
    struct arena scratch = {0};
    int64_t ids = procfs_figure(procfs_system_path(&scratch, "/proc/sys/kernel/pid_max"), "");
    arena_free(&scratch);
    double cycles = ceil((double)(ids > 0 ? ids : IDS_BY_DEFAULT) / threads_per_cycle);
    return (double)measured->cycles < 2 * cycles ? (uint64_t)cycles : 0;
}

void recording_describe(const struct recording *recording, struct result *result)
{
    const struct measurements *measured = &recording->measured;
    const struct memory_source *source = recording->device_memory.source;
    result->cycles = measured->cycles;
    result->cancellations = recording->cancellations;
    result->median_cycle_seconds = timing_median_seconds(&recording->timing);
    result->mean_cycle_seconds = recording->timing.total_seconds / fmax((double)measured->cycles, 1);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        result_note_trend(result, metric, &measured->metrics[metric]);
    if (result->verdict == VERDICT_LEAK)
        result->thread_ids_reused_after = cycles_until_thread_ids_are_reused(measured);
    if (measured->device_memory_source)
        result->memory_source =
            (struct memory_source_info){measured->device_memory_source, source && source->is_device_wide,
                                        (uint64_t)measured->steps[METRIC_DEVICE_MEMORY]};
}

uint64_t checkpoint_after(uint64_t cycles, uint64_t stride)
{
    /* An even stride could keep step with a sawtooth and show it as a ramp. */
    uint64_t scatter = (cycles * UINT64_C(0x9E3779B97F4A7C15) >> 32) % (stride / 2 + 1);
    return cycles + (stride > 0 ? stride - scatter : 1);
}
