/* Figures that Linux gives about a process and the machine. Each is -1 if it cannot be read. */
#ifndef CLLEAK_MEASURE_PROCFS_H
#define CLLEAK_MEASURE_PROCFS_H

#include <stdint.h>
#include <sys/types.h>

struct process_status {
    int64_t rss, swapped, mapped, threads;
};

struct process_status procfs_status(pid_t pid);
int64_t procfs_count_mappings(pid_t pid);
int64_t procfs_count_fds(pid_t pid);
int64_t procfs_most_mappings(void);
/* What can be used without swapping, within this process's control groups too. */
int64_t procfs_available_memory(void);
int64_t procfs_total_memory(void);
/* What the kernel has allocated for itself and cannot reclaim, on the whole machine. */
int64_t procfs_kernel_memory(void);
/* If memory does run out, the kernel then ends this process and none of the user's. */
void procfs_offer_to_oom_killer(pid_t pid);

#endif
