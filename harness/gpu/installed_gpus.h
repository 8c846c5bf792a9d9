/* The GPUs that the machine has, and their makers' libraries, as far as files show. Loads no driver. */
#ifndef CLLEAK_GPU_INSTALLED_GPUS_H
#define CLLEAK_GPU_INSTALLED_GPUS_H

#include "support/arena.h"

#define RUSTICL_LIBRARY "libRusticlOpenCL.so.1"

struct gpu_maker {
    long pci_id;
    const char *name;
    const char *kernel_driver; /* if the entry is only for cards that are bound to this one */
    const char *library;       /* its own OpenCL driver, or NULL */
    const char *device_file;   /* that this one needs, or NULL */
    const char *mesa_driver;   /* its name in RUSTICL_ENABLE, or NULL if Mesa cannot use the card */
    const char *advice;
};

struct installed_gpu {
    const struct gpu_maker *maker;
    const char *pci_address; /* NULL if it was found by its device file */
    const char *device_file;
};

struct installed_gpus {
    struct installed_gpu *items;
    size_t count;
};

struct installed_gpus installed_gpus_find(struct arena *arena);
/* What to pass to --icd for a library that is on the machine, or NULL. */
const char *installed_gpus_find_library(struct arena *arena, const char *name);
/* Whether the file is any version of the library `name`. Either may be NULL. */
bool library_is_named(const char *file, const char *name);

#endif
