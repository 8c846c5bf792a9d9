/* The sources of a GPU's memory figure, read from outside the measured process. */
#ifndef CLLEAK_GPU_MEMORY_SOURCE_H
#define CLLEAK_GPU_MEMORY_SOURCE_H

#include <stdint.h>
#include <sys/types.h>

#include "support/arena.h"

/* How a device says which card it is. Either text is NULL if it does not. */
struct card {
    const char *pci_address; /* 0000:03:00.0 */
    const char *uuid;
    int64_t memory_size; /* 0 if unknown */
};

struct gauge {
    const struct gauge_source *source;
    struct arena *arena;
    struct card card;
    void *handle;        /* the source's own */
    const char *problem; /* why it did not open, or gave no figure */
};

struct gauge_source {
    const char *name;
    bool is_device_wide;
    bool (*open)(struct gauge *gauge);
    /* Bytes, or -1. */
    int64_t (*read)(struct gauge *gauge, pid_t pid);
    /* What all programs together have left of the card's memory, or -1 without a complaint. */
    int64_t (*read_free)(struct gauge *gauge);
    void (*close)(struct gauge *gauge); /* may be NULL */
};

extern const struct gauge_source nvml_process_source, nvml_device_source, kfd_source, amdgpu_source,
    fdinfo_source;

/* A source that was seen to work on a card. */
struct proven_gauge {
    const struct gauge_source *source; /* NULL if there is none */
    struct card card;
    int64_t step; /* by which its figure moves */
};

/* Call gauge_close whatever this returns. */
bool gauge_open(struct arena *arena, const struct gauge_source *source, struct card card,
                struct gauge *gauge);
int64_t gauge_read(struct gauge *gauge, pid_t pid);
/* How much more the card has room for, when the process uses `used` bytes of it; -1 if that is unknown. */
int64_t gauge_room(struct gauge *gauge, int64_t used);
/* For a process that idles meanwhile. If the figure moves, the gauge's `problem` says so. */
bool gauge_stands_still(struct gauge *gauge, pid_t pid, double seconds);
void gauge_close(struct gauge *gauge);

/* For sources: sets the `problem`. */
void gauge_complain(struct gauge *gauge, const char *format, ...) PRINTF_LIKE(2);
#define GAUGE_FAILS(gauge, value, ...) (gauge_complain(gauge, __VA_ARGS__), value)

#endif
