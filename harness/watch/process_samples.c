#include "watch/process_samples.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "launch/devices.h"
#include "launch/worker.h"
#include "support/files.h"

static const char *folder_of(struct arena *arena, const struct subject *subject,
                             const struct recording *recording)
{
    return path_join(arena, subject->folder, recording == &subject->by_cycle ? "by-cycle" : "by-time");
}

static void note_blind_spots(struct arena *arena, struct subject *subject, const char *no_probe)
{
    const char **unavailable = subject->by_time.unavailable;
    devices_note_blind_spots(arena, subject->shared ? &subject->shared->sight : &(struct wire_sight){0},
                             unavailable);
    if (!subject->shared)
        unavailable[METRIC_HEAP] = unavailable[METRIC_HEAP_BLOCKS] = unavailable[METRIC_OBJECTS] = no_probe;
    unavailable[METRIC_DEVICE_MEMORY] = subject->shared
                                            ? "the process has made no context"
                                            : "its device is not known, so no source can be proven";
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        subject->by_cycle.unavailable[metric] = unavailable[metric];
}

bool subject_open(struct arena *arena, struct subject *subject, const char *no_probe, struct error *error)
{
    subject->arguments = procfs_arguments(arena, subject->pid);
    subject->device.name = "no OpenCL device was seen";
    subject->started = subject->last_cycle_seen = seconds_now();
    subject->by_cycle.is_thinned = subject->by_time.is_thinned = true;
    note_blind_spots(arena, subject, no_probe);
    return recording_open(arena, &subject->by_cycle, folder_of(arena, subject, &subject->by_cycle), error) &&
           recording_open(arena, &subject->by_time, folder_of(arena, subject, &subject->by_time), error);
}

bool subject_update_device(struct arena *arena, struct subject *subject)
{
    if (!subject->shared || subject->device_changes == subject->shared->device_changes)
        return false;
    subject->device_changes = subject->shared->device_changes;
    subject->device = devices_describe(arena, &subject->shared->device);
    devices_note_libraries(arena, &subject->shared->driver, &subject->shared->loader, &subject->device);
    note_blind_spots(arena, subject, NULL);
    return true;
}

/* Dense enough for each window of the judge, and uneven so as not to keep step with a sawtooth. */
static uint64_t checkpoint_after(uint64_t cycles)
{
    uint64_t stride = cycles < WIRE_RING_SIZE ? cycles / 10 : cycles / 24;
    return cycles + 1 + stride - (cycles * UINT64_C(0x9E3779B97F4A7C15) >> 32) % (stride / 4 + 1);
}

static bool take_checkpoint(struct subject *subject, struct recording *recording,
                            struct process_status status, struct error *error)
{
    static const struct wire_holdings nothing;
    const struct wire_watch *shared = subject->shared;
    return recording_add_checkpoint(recording, subject->pid, status, shared ? &shared->holdings : &nothing,
                                    shared ? shared->table_bytes + (int64_t)sizeof *shared : 0, error) &&
           (fflush(recording->samples.stream) == 0 || file_write_failed(recording->samples.path, error));
}

bool subject_take_cycles(struct subject *subject, bool is_paused, struct error *error)
{
    struct recording *recording = &subject->by_cycle;
    uint64_t done = subject->shared ? subject->shared->cycles_done : 0;
    if (done > recording->cycles)
        subject->last_cycle_seen = seconds_now();
    struct process_status status =
        is_paused ? procfs_status(subject->pid) : (struct process_status){.swapped = recording->swapped};
    if (done > recording->cycles &&
        !recording_add_ring(recording, subject->shared->ring, done, status.swapped, error))
        return false;
    if (recording->cycles > subject->clock.last.cycle)
        series_add(&subject->clock, recording->cycles, (int64_t)(recording->timing.total_seconds * 1e9));
    if (!is_paused || recording->cycles < subject->next_checkpoint)
        return true;
    subject->next_checkpoint = checkpoint_after(recording->cycles);
    return take_checkpoint(subject, recording, status, error);
}

void subject_resume(struct subject *subject, uint64_t cycle)
{
    uint64_t ring_is_full = subject->by_cycle.cycles + WIRE_RING_SIZE - 1;
    uint64_t due = subject->next_checkpoint < ring_is_full ? subject->next_checkpoint : ring_is_full;
    subject->shared->batch_end = cycle < due ? cycle : due;
    /* If this fails the process is dead, which the next poll finds. */
    send(subject->socket, "", 1, MSG_NOSIGNAL);
}

bool subject_take_tick(struct subject *subject, struct error *error)
{
    struct recording *recording = &subject->by_time;
    uint64_t tick = (uint64_t)((seconds_now() - subject->started) * TICKS_PER_SECOND);
    struct process_status status =
        tick > recording->cycles ? procfs_status(subject->pid) : (struct process_status){.rss = -1};
    if (status.rss < 0)
        return true;
    struct wire_sample sample = {.rss = status.rss, .nanoseconds = 1000000000 / TICKS_PER_SECOND};
    if (subject->shared) {
        struct wire_level heap = wire_heap_total(&subject->shared->heap);
        sample.rss -= watch_resident_bytes(subject->shared);
        sample.heap = heap.bytes;
        sample.heap_blocks = heap.count;
        sample.objects = wire_references(&subject->shared->holdings);
    }
    if (!recording_add_sample(recording, tick, sample, status.swapped > 0 ? status.swapped : 0, error))
        return false;
    if (tick < subject->next_timed_checkpoint)
        return true;
    subject->next_timed_checkpoint = checkpoint_after(tick);
    return take_checkpoint(subject, recording, status, error);
}

void subject_drop_shutdown(struct subject *subject)
{
    struct recording *recording = &subject->by_time;
    recording->cycles -= recording->cycles / 8;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        series_cut(&recording->metrics[metric], recording->cycles);
    for (int type = 0; type < OBJECT_TYPE_COUNT; type++)
        series_cut(&recording->objects[type], recording->cycles);
    series_cut(&recording->pages.rss, recording->cycles);
    series_cut(&recording->unawaited_commands, recording->cycles);
    series_cut(&recording->unproven_commands, recording->cycles);
}

bool subject_close(struct arena *arena, struct subject *subject, const struct recording *kept,
                   struct error *error)
{
    bool closed = recording_close(&subject->by_cycle, error);
    closed = recording_close(&subject->by_time, error) && closed;
    if (subject->shared) {
        watch_switch_stacks_off(subject->shared);
        munmap(subject->shared, sizeof *subject->shared);
        close(subject->socket);
    }
    const char *from = kept ? folder_of(arena, subject, kept) : "";
    struct string_list files = folder_list(arena, from);
    for (size_t i = 0; i < files.count && closed; i++) {
        const char *target = path_join(arena, subject->folder, files.items[i]);
        closed =
            rename(path_join(arena, from, files.items[i]), target) == 0 || file_write_failed(target, error);
    }
    folder_remove(kept ? folder_of(arena, subject, &subject->by_cycle) : subject->folder);
    folder_remove(folder_of(arena, subject, &subject->by_time));
    return closed;
}
