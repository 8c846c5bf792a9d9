/* Figures that Linux gives about a process and the machine. Each is -1 if it cannot be read. */
#ifndef CLLEAK_OS_PROCFS_H
#define CLLEAK_OS_PROCFS_H

#include <stdint.h>
#include <sys/types.h>

#include "support/arena.h"

enum {
    PROCFS_SMALL_FILE = 16384
};

/* The start of a file; empty if it cannot be read. */
void procfs_read(const char *path, char text[PROCFS_SMALL_FILE]);
/* The number after the first `label` in a file. */
int64_t procfs_figure(const char *path, const char *label);
/* Where a system file is: under CLLEAK_SYSTEM_ROOT, if that stands in for hardware. */
const char *procfs_system_path(struct arena *arena, const char *path);

struct process_status {
    int64_t rss, swapped, mapped, threads;
    int64_t shared_rss, file_rss; /* parts of `rss` */
    bool is_stopped;
};

struct process_status procfs_status(pid_t pid);

/* Seconds, summed over the threads that are alive. Both are 0 if the kernel does not say. */
struct core_time {
    double running, waiting; /* on a core, and ready for one */
    bool wants_a_core;       /* right now; a wait is counted only once it has ended */
};

struct core_time procfs_core_time(pid_t pid);
/* To disks, by the process and its children that have ended, less what was deleted before it got there. */
int64_t procfs_bytes_written(pid_t pid);
int64_t procfs_count_mappings(pid_t pid);
int64_t procfs_count_fds(pid_t pid);
/* -1 also for a process that has ended and is not yet reaped. */
pid_t procfs_parent(pid_t pid);
pid_t procfs_process_of(pid_t thread);
/* Whether /proc shows this process's own pid namespace. If not, its numbers name other processes. */
bool procfs_has_own_pids(void);
/* Empty if it cannot be read. */
struct string_list procfs_arguments(struct arena *arena, pid_t pid);
struct string_list procfs_environment(struct arena *arena, pid_t pid);
/* One whose id procfs answers for, or else `pid`. */
pid_t procfs_running_thread(pid_t pid);
int64_t procfs_most_mappings(void);
/* What can be used without swapping, within this process's control groups too. */
int64_t procfs_available_memory(void);
int64_t procfs_total_memory(void);
/* Differs after each start of the machine; empty if it cannot be read. */
const char *procfs_boot_id(struct arena *arena);
/* If memory does run out, the kernel then ends this process and none of the user's. */
void procfs_offer_to_oom_killer(pid_t pid);

#endif
