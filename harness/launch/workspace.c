#include "launch/workspace.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/interrupt.h"
#include "os/procfs.h"
#include "support/files.h"
#include "support/units.h"

int64_t rig_default_memory_limit(uint64_t workers)
{
    int64_t half_available = procfs_available_memory() / 2 / (int64_t)workers;
    return half_available > 0 && half_available < 2 * GIB ? half_available : 2 * GIB;
}

/* The build tree has the layout of an installation, so both are found from the program's own place. */
static bool find_own_files(struct rig *rig, struct error *error)
{
    const char *program = path_absolute(rig->arena, "/proc/self/exe");
    if (!program)
        return FAILURE(error, "cannot read /proc/self/exe: %s", strerror(errno));
    const char *prefix = path_folder(rig->arena, path_folder(rig->arena, program));
    rig->library_folder = path_join(rig->arena, prefix, "lib/clleak");
    rig->data_folder = path_join(rig->arena, prefix, "share/clleak");
    rig->include_folder = path_join(rig->arena, prefix, "include");
    return path_is_folder(rig->library_folder) ||
           FAILURE(error, "%s is missing; keep clleak in its bin folder, or link to it", rig->library_folder);
}

static bool machine_has_loader(void)
{
    /* A loader opens no driver before its first call. */
    void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
    if (loader)
        dlclose(loader);
    return loader;
}

static bool choose_loader(struct rig *rig, struct error *error)
{
    const char *packed = path_join(rig->arena, rig->library_folder, "loader");
    if (!path_is_folder(packed) || machine_has_loader())
        return true;
    /* Through a link, since LD_LIBRARY_PATH cannot hold every name that a folder may have. */
    rig->loader_folder = path_join(rig->arena, rig->scratch_folder, "loader");
    return symlink(packed, rig->loader_folder) == 0 || file_write_failed(rig->loader_folder, error);
}

bool rig_open(struct rig *rig, struct error *error)
{
    if (!find_own_files(rig, error))
        return false;
    if (rig->memory_limit == 0)
        rig->memory_limit = rig_default_memory_limit(1);

    interrupt_defer();
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char *scratch = arena_format(rig->arena, "%s/clleak-XXXXXX", parent);
    if (!mkdtemp(scratch))
        return FAILURE(error, "cannot create a folder in %s: %s; set TMPDIR", parent, strerror(errno));
    rig->scratch_folder = path_absolute(rig->arena, scratch);
    return choose_loader(rig, error);
}

void rig_close(struct rig *rig)
{
    if (rig->scratch_folder)
        folder_remove(rig->scratch_folder);
    rig->scratch_folder = NULL;
}
