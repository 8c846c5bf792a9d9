/* Reads a process's mappings from procfs. */
#ifndef CLLEAK_SAMPLE_SMAPS_H
#define CLLEAK_SAMPLE_SMAPS_H

#include <sys/types.h>

#include "judge/bounded_growth.h"

/* With more mappings than this, reading them again and again would take seconds over a run. */
enum {
    SMAPS_QUICK_TO_READ = 8192
};

struct smaps_entry {
    struct mapping mapping; /* with swapped pages as resident ones */
    const char *name;       /* empty for anonymous memory */
    bool is_accessible;
};

struct smaps {
    struct smaps_entry *items;
    size_t count;
};

/* Empty if it cannot be read. Leaves out the memory that clleak shares with the process. */
struct smaps smaps_read(struct arena *arena, pid_t pid);
/* The same as the judge takes it. */
struct mappings smaps_read_mappings(struct arena *arena, pid_t pid);

#endif
