#include "watch/process_samples.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "launch/devices.h"
#include "os/process.h"
#include "support/files.h"
#include "support/text.h"

static const char *folder_of(struct arena *arena, const struct process_samples *samples,
                             const struct recording *recording)
{
    return path_join(arena, samples->folder, recording == &samples->by_cycle ? "by-cycle" : "by-time");
}

static void note_unavailable(struct arena *arena, struct process_samples *samples, const char *no_probe)
{
    const char **unavailable = samples->by_time.measured.unavailable;
    devices_note_unavailable(
        arena, samples->shared ? &samples->shared->probes : &(struct wire_probe_status){0}, unavailable);
    if (!samples->shared)
        unavailable[METRIC_HEAP] = unavailable[METRIC_HEAP_BLOCKS] = unavailable[METRIC_OBJECTS] = no_probe;
    unavailable[METRIC_DEVICE_MEMORY] =
        samples->shared ? "the process has made no context"
                        : "its device is not known, so no source of device memory can be checked";
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        samples->by_cycle.measured.unavailable[metric] = unavailable[metric];
}

static const char *find_rank(struct arena *arena, pid_t pid)
{
    static const char *const variables[] = {
        "OMPI_COMM_WORLD_RANK=", "PMIX_RANK=", "PMI_RANK=", "SLURM_PROCID="};
    struct arena scratch = {0};
    struct string_list environment = procfs_environment(&scratch, pid);
    const char *rank = NULL;
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        for (size_t j = 0; j < environment.count && !rank; j++)
            if (text_starts_with(environment.items[j], variables[i]))
                rank = text_as_utf8(arena, environment.items[j] + strlen(variables[i]), 16);
    arena_free(&scratch);
    return rank;
}

static struct process_status read_status(struct process_samples *samples)
{
    struct process_status status = procfs_status(samples->thread);
    if (status.rss >= 0)
        return status;
    samples->thread = procfs_running_thread(samples->pid);
    return procfs_status(samples->thread);
}

bool samples_open(struct arena *arena, struct process_samples *samples, const char *no_probe,
                  struct error *error)
{
    samples->arguments = procfs_arguments(arena, samples->pid);
    samples->thread = samples->pid;
    samples->rank = find_rank(arena, samples->pid);
    samples->device.name = "no OpenCL device was seen";
    samples->started = samples->last_cycle_seen = seconds_now();
    samples->by_cycle.own_mappings = samples->by_time.own_mappings =
        samples->shared ? &samples->shared->own_mappings : NULL;
    samples->by_cycle.is_thinned = samples->by_time.is_thinned = true;
    note_unavailable(arena, samples, no_probe);
    return recording_open(arena, &samples->by_cycle, folder_of(arena, samples, &samples->by_cycle), error) &&
           recording_open(arena, &samples->by_time, folder_of(arena, samples, &samples->by_time), error);
}

bool samples_start_over(struct arena *arena, struct process_samples *samples, struct recording *recording,
                        struct error *error)
{
    if (recording == &samples->by_cycle) {
        series_clear(&samples->clock);
        samples->next_checkpoint = 0;
    } else {
        samples->started = samples->last_cycle_seen = seconds_now();
        samples->next_timed_checkpoint = 0;
    }
    return recording_start_over(arena, recording, folder_of(arena, samples, recording), error);
}

struct device samples_device_of(struct arena *arena, const struct process_samples *samples, uint32_t driver)
{
    const struct wire_driver *found = &samples->shared->trace.drivers[driver - 1];
    struct device device = devices_describe(arena, &found->device);
    devices_note_libraries(arena, &found->library, &samples->shared->loader, &device);
    return device;
}

/* The first whose device has memory of its own, or else the first. */
static uint32_t driver_to_measure(const struct wire_trace *trace)
{
    for (uint32_t i = 0; i < trace_driver_count(trace); i++)
        if (trace->drivers[i].device.type != DEVICE_CPU)
            return i + 1;
    return 1;
}

bool samples_update_device(struct arena *arena, struct process_samples *samples)
{
    if (!samples->shared || samples->device_changes == samples->shared->device_changes)
        return false;
    samples->device_changes = samples->shared->device_changes;
    struct device before = samples->device;
    samples->driver = driver_to_measure(&samples->shared->trace);
    samples->device = samples_device_of(arena, samples, samples->driver);
    /* Another driver's first context must not end the measuring of this one's card. */
    if (text_same(before.name, samples->device.name) && text_same(before.library, samples->device.library) &&
        text_same(before.pci_address, samples->device.pci_address))
        return false;
    note_unavailable(arena, samples, NULL);
    return true;
}

/* Dense enough for each window of the judge. */
static uint64_t next_checkpoint(uint64_t cycles)
{
    return checkpoint_after(cycles, 1 + (cycles < WIRE_RING_SIZE ? cycles / 10 : cycles / 20));
}

static bool take_checkpoint(struct process_samples *samples, struct recording *recording,
                            struct process_status status, struct error *error)
{
    const struct wire_watch *shared = samples->shared;
    struct wire_holdings holdings = shared ? shared->holdings : (struct wire_holdings){0};
    holdings.threads_seen = shared ? shared->heap.threads_seen : 0;
    return recording_add_checkpoint(recording, samples->thread, status, &holdings,
                                    shared ? shared->table_bytes + (int64_t)sizeof *shared : 0, error) &&
           (fflush(recording->samples.stream) == 0 || file_write_failed(recording->samples.path, error));
}

bool samples_take_cycles(struct process_samples *samples, bool is_paused, struct error *error)
{
    struct recording *recording = &samples->by_cycle;
    uint64_t done = samples->shared ? samples->shared->cycles_done : 0;
    if (done > recording->measured.cycles)
        samples->last_cycle_seen = seconds_now();
    struct process_status status =
        is_paused ? read_status(samples) : (struct process_status){.swapped = recording->swapped};
    if (done > recording->measured.cycles &&
        !recording_add_ring(recording, samples->shared->ring, done, status.swapped, error))
        return false;
    if (recording->measured.cycles > samples->clock.last.cycle)
        series_add(&samples->clock, recording->measured.cycles,
                   (int64_t)(recording->timing.total_seconds * 1e9));
    if (!is_paused || recording->measured.cycles < samples->next_checkpoint)
        return true;
    samples->next_checkpoint = next_checkpoint(recording->measured.cycles);
    return take_checkpoint(samples, recording, status, error);
}

void samples_resume(struct process_samples *samples, uint64_t cycle)
{
    uint64_t ring_is_full = samples->by_cycle.measured.cycles + WIRE_RING_SIZE - 1;
    uint64_t due = samples->next_checkpoint < ring_is_full ? samples->next_checkpoint : ring_is_full;
    samples->shared->batch_end = cycle < due ? cycle : due;
    /* If this fails the process is dead, which the next poll finds. */
    send(samples->socket, "", 1, MSG_NOSIGNAL);
}

bool samples_take_tick(struct process_samples *samples, struct error *error)
{
    struct recording *recording = &samples->by_time;
    uint64_t tick = (uint64_t)((seconds_now() - samples->started) * TICKS_PER_SECOND);
    struct process_status status =
        tick > recording->measured.cycles ? read_status(samples) : (struct process_status){.rss = -1};
    if (status.is_stopped) {
        /* Its time stands still with it. */
        double lost = (double)(tick - recording->measured.cycles) / TICKS_PER_SECOND;
        samples->started += lost;
        samples->last_cycle_seen += lost;
    }
    if (status.rss < 0 || status.is_stopped)
        return true;
    struct wire_sample sample = {.rss = status.rss, .nanoseconds = 1000000000 / TICKS_PER_SECOND};
    if (samples->shared) {
        struct wire_level heap = wire_heap_total(&samples->shared->heap);
        sample.rss -= watch_resident_bytes(samples->shared);
        sample.heap = heap.bytes;
        sample.heap_blocks = heap.count;
        sample.objects = wire_references(&samples->shared->holdings);
    }
    if (!recording_add_sample(recording, tick, sample, status.swapped > 0 ? status.swapped : 0, error))
        return false;
    if (tick < samples->next_timed_checkpoint)
        return true;
    samples->next_timed_checkpoint = next_checkpoint(tick);
    return take_checkpoint(samples, recording, status, error);
}

/* A program may close a part of itself a little before its last cycle. */
static void drop_final_fall(struct series *series)
{
    double end = (double)series->last.cycle;
    double lowest =
        stretch_floor(series_between(series, end / WARM_UP_PARTS, end * SHARE_BEFORE_A_CLEAN_UP), 0);
    struct stretch late = series_between(series, end * SHARE_BEFORE_A_CLEAN_UP, end);
    for (size_t i = 0; i < late.count && isfinite(lowest) && (double)series->last.value < lowest; i++) {
        if ((double)late.points[i].value < lowest) {
            series_cut(series, late.points[i].cycle - 1);
            return;
        }
    }
}

void samples_drop_shutdown(struct process_samples *samples)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        drop_final_fall(&samples->by_cycle.measured.metrics[metric]);
    drop_final_fall(&samples->by_cycle.measured.pages.rss);
    struct recording *recording = &samples->by_time;
    recording->measured.cycles -= recording->measured.cycles / 8;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        series_cut(&recording->measured.metrics[metric], recording->measured.cycles);
    for (int type = 0; type < OBJECT_TYPE_COUNT; type++)
        series_cut(&recording->measured.objects[type], recording->measured.cycles);
    series_cut(&recording->measured.pages.rss, recording->measured.cycles);
    series_cut(&recording->measured.unawaited_commands, recording->measured.cycles);
    series_cut(&recording->measured.unproven_commands, recording->measured.cycles);
}

bool samples_close(struct arena *arena, struct process_samples *samples, const struct recording *kept,
                   struct error *error)
{
    bool closed = recording_close(&samples->by_cycle, error);
    closed = recording_close(&samples->by_time, error) && closed;
    if (samples->shared) {
        samples->shared->wants_allocator = false;
        munmap(samples->shared, sizeof *samples->shared);
        if (samples->socket >= 0)
            close(samples->socket);
    }
    const char *from = kept ? folder_of(arena, samples, kept) : "";
    struct string_list files = folder_list(arena, from);
    for (size_t i = 0; i < files.count && closed; i++) {
        const char *target = path_join(arena, samples->folder, files.items[i]);
        closed =
            rename(path_join(arena, from, files.items[i]), target) == 0 || file_write_failed(target, error);
    }
    folder_remove(kept ? folder_of(arena, samples, &samples->by_cycle) : samples->folder);
    folder_remove(folder_of(arena, samples, &samples->by_time));
    return closed;
}
