/* The figures that are measured, and their default tolerances. */
#ifndef CLLEAK_JUDGE_METRIC_H
#define CLLEAK_JUDGE_METRIC_H

#include "judge/thresholds.h"
#include "support/arena.h"

/* In the order in which reports give them. */
enum metric {
    METRIC_OBJECTS,
    METRIC_HEAP,
    METRIC_RSS,
    METRIC_DEVICE_MEMORY,
    METRIC_MAPPED,
    METRIC_MAPPINGS,
    METRIC_FDS,
    METRIC_THREADS,
    METRIC_HEAP_BLOCKS,
    METRIC_KERNEL_MEMORY,
    METRIC_COUNT,
};

struct metric_info {
    const char *name;
    double default_tolerance; /* per cycle; 0 allows no growth that goes on */
    double resolution;        /* the smallest change that shows */
    bool is_bytes;
    bool is_memory_in_use; /* by the process: not just address space, and not the kernel's */
    bool is_evidence_only;
};

extern const struct metric_info metric_info[METRIC_COUNT];

bool metric_counts_pages(enum metric metric);
/* A leak on the heap shows in resident and mapped pages too, late and in steps. This gives the most that a
 * leak at `rate` explains in the other metric, plus `slack`, or -1 if it does not show there. */
double metric_rate_implied(enum metric leaking, double rate, enum metric other, double slack);
/* "568 B" or "3". */
struct short_text metric_format(enum metric metric, double amount);
/* Finds a metric that gets a verdict, in any letter case. */
bool metric_parse(const char *name, enum metric *metric, struct error *error);

/* Takes names with commas between them, and marks all other metrics. */
bool metrics_parse_choice(struct arena *arena, const char *names, bool is_ignored[METRIC_COUNT],
                          struct error *error);

#endif
