/* One watched process, and its samples by cycle and by time. */
#ifndef CLLEAK_WATCH_PROCESS_SAMPLES_H
#define CLLEAK_WATCH_PROCESS_SAMPLES_H

#include "launch/devices.h"
#include "sample/recording.h"
#include "wire/watch.h"

struct process_samples {
    pid_t pid;
    pid_t thread; /* one that is running, since procfs says nothing of a first one that has ended */
    const char *rank;
    struct string_list arguments;
    const char *folder; /* with a folder for each of the two recordings */
    /* NULL for a process without the probe. The program may have scribbled on it. */
    struct wire_watch *shared;
    int socket;
    bool has_ended, has_ended_by_itself;
    struct device device; /* whose memory is measured */
    uint32_t driver;      /* of that device, as a place in the trace's `drivers` from 1 */
    uint32_t device_changes;
    const struct device_check *device_check; /* while its answer is outstanding */

    double started, last_cycle_seen; /* on the clock of seconds_now */
    struct recording by_cycle, by_time;
    struct series clock; /* nanoseconds against cycles */
    uint64_t next_checkpoint, next_timed_checkpoint;
};

/* Takes a zeroed struct. `no_probe` says why a process without `shared` has none. Call samples_close
 * whatever this returns. */
bool samples_open(struct arena *arena, struct process_samples *samples, const char *no_probe,
                  struct error *error);
/* Drops the samples of one of its two recordings. */
bool samples_start_over(struct arena *arena, struct process_samples *samples, struct recording *recording,
                        struct error *error);
struct device samples_device_of(struct arena *arena, const struct process_samples *samples, uint32_t driver);
/* Returns whether the process has named its device anew. */
bool samples_update_device(struct arena *arena, struct process_samples *samples);
/* Takes the cycles that are new, and a checkpoint if one is due and the process is paused. */
bool samples_take_cycles(struct process_samples *samples, bool is_paused, struct error *error);
/* Lets a paused process go on, up to `cycle` at the most. */
void samples_resume(struct process_samples *samples, uint64_t cycle);
bool samples_take_tick(struct process_samples *samples, struct error *error);
/* For a process that has ended by itself: drops the time and the cycles in which it may have been cleaning
 * up. */
void samples_drop_shutdown(struct process_samples *samples);
/* Keeps the files of one recording, or with NULL of neither. */
bool samples_close(struct arena *arena, struct process_samples *samples, const struct recording *kept,
                   struct error *error);

/* One for each device that is no CPU. Starts zeroed. */
struct device_checks {
    struct device_check **items;
    size_t count;
};

/* Begins to prove a source of memory for the process's device, or notes why there is none. */
void device_memory_seek_source(const struct workspace *workspace, struct device_checks *checks,
                               struct process_samples *samples);
/* Whether the process should stay in its pause a little longer. Opens the source once it is proven. */
bool device_memory_is_awaited(struct arena *arena, struct process_samples *samples);

#endif
