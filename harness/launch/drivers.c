#include "launch/drivers.h"

#include <elf.h>
#include <string.h>

#include "gpu/installed_gpus.h"
#include "launch/environment.h"
#include "support/files.h"
#include "support/text.h"
#include "support/units.h"

static const char system_vendors_folder[] = "/etc/OpenCL/vendors";

static bool is_elf_file(const char *path)
{
    char magic[SELFMAG] = {0};
    FILE *file = fopen(path, "rbe");
    bool matches = file && fread(magic, sizeof magic, 1, file) == 1 && memcmp(magic, ELFMAG, SELFMAG) == 0;
    if (file)
        fclose(file);
    return matches;
}

static bool read_icd_file(struct arena *arena, const char *path, const char **library, struct error *error)
{
    char *text;
    if (!file_read_text(arena, path, 1 * MIB, &text, error))
        return false;
    struct string_list lines = text_split(arena, text, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = text_trim((char *)lines.items[i]);
        if (*line == '\0' || *line == '#')
            continue;
        /* A bare name is for the dynamic linker to find. A relative path may be meant from the file. */
        bool is_relative_path = strchr(line, '/') && *line != '/';
        const char *resolved = is_relative_path ? path_absolute(arena, line) : NULL;
        if (is_relative_path && !resolved)
            resolved = path_absolute(arena, path_join(arena, path_folder(arena, path), line));
        *library = resolved ? resolved : line;
        return true;
    }
    return BAD_INPUT(error, "%s names no driver library", path);
}

static bool has_driver_named(const struct drivers *drivers, const char *name)
{
    for (size_t i = 0; i < drivers->count; i++)
        if (text_equal(drivers->items[i].name, name))
            return true;
    return false;
}

static void add_driver(struct arena *arena, struct drivers *drivers, struct driver driver)
{
    for (size_t i = 0; driver.library && i < drivers->count; i++)
        if (drivers->items[i].library && text_equal(drivers->items[i].library, driver.library))
            return;
    const char *stem = path_stem(arena, driver.origin);
    stem = text_as_file_name(arena, text_starts_with(stem, "lib") ? stem + strlen("lib") : stem);
    driver.name = stem;
    /* Not a bare number, which would read as a version. */
    for (int copy = 2; has_driver_named(drivers, driver.name); copy++)
        driver.name = arena_format(arena, "%s-no%d", stem, copy);
    *APPEND(arena, drivers) = driver;
}

static void add_folder(struct arena *arena, const char *folder, struct drivers *drivers)
{
    struct string_list names = folder_list(arena, folder);
    for (size_t i = 0; i < names.count; i++) {
        if (!text_ends_with(names.items[i], ".icd"))
            continue;
        struct driver driver = {.origin = path_join(arena, folder, names.items[i])};
        struct error problem;
        if (!read_icd_file(arena, driver.origin, &driver.library, &problem))
            driver.problem = arena_format(arena, "%s", problem.message);
        add_driver(arena, drivers, driver);
    }
}

/* Takes a folder, an .icd file, a library, or the bare name of an installed one of the last two. */
static bool add_named(struct arena *arena, const char *name, const char *vendors_folder,
                      struct drivers *drivers, struct error *error)
{
    struct driver driver = {.origin = name};
    bool is_bare = !strchr(name, '/') && !path_exists(name);
    if (is_bare && text_ends_with(name, ".icd"))
        driver.origin = path_join(arena, vendors_folder, name);

    if (path_is_folder(name)) {
        add_folder(arena, name, drivers);
        return true;
    }
    if (is_bare && strstr(name, ".so"))
        driver.library = name;
    else if (is_elf_file(name))
        driver.library = path_absolute(arena, name);
    else if (!read_icd_file(arena, driver.origin, &driver.library, error))
        return false;
    add_driver(arena, drivers, driver);
    return true;
}

static void add_installed(const struct workspace *workspace, const char *vendors_folder,
                          struct drivers *drivers)
{
    const char *libraries = environment_value(workspace, "OCL_ICD_FILENAMES");
    struct string_list names = text_split(workspace->arena, libraries ? libraries : "", ':');
    for (size_t i = 0; i < names.count; i++)
        if (*names.items[i])
            add_driver(workspace->arena, drivers,
                       (struct driver){.origin = names.items[i], .library = names.items[i]});

    const char *chosen = environment_value(workspace, "OCL_ICD_VENDORS");
    struct error problem;
    if (!chosen)
        add_folder(workspace->arena, vendors_folder, drivers);
    else if (!add_named(workspace->arena, chosen, vendors_folder, drivers, &problem))
        add_driver(workspace->arena, drivers,
                   (struct driver){
                       .origin = chosen,
                       .problem = arena_format(workspace->arena, "OCL_ICD_VENDORS: %s", problem.message)});
}

/* A container often gets the vendor's libraries from its host, but not the .icd file. */
static void add_unregistered(struct arena *arena, struct drivers *drivers)
{
    struct installed_gpus gpus = installed_gpus_find(arena);
    for (size_t i = 0; i < gpus.count; i++) {
        const char *name = gpus.items[i].maker->library;
        for (size_t j = 0; j < drivers->count; j++)
            name = library_is_named(drivers->items[j].library, name) ? NULL : name;
        const char *library = name ? installed_gpus_find_library(arena, name) : NULL;
        if (library)
            add_driver(arena, drivers,
                       (struct driver){.origin = library, .library = library, .is_unregistered = true});
    }
}

static bool isolate(const struct workspace *workspace, struct driver *driver, struct error *error)
{
    driver->vendors_folder =
        arena_format(workspace->arena, "%s/vendors/%s", workspace->scratch_folder, driver->name);
    const char *line = arena_format(workspace->arena, "%s\n", driver->library);
    return file_write(path_join(workspace->arena, driver->vendors_folder, "driver.icd"), line, strlen(line),
                      error);
}

bool drivers_find(const struct workspace *workspace, struct string_list files, struct drivers *drivers,
                  struct error *error)
{
    const char *vendors_folder = environment_value(workspace, "OPENCL_VENDOR_PATH");
    vendors_folder = vendors_folder ? vendors_folder : system_vendors_folder;
    *drivers = (struct drivers){0};
    for (size_t i = 0; i < files.count; i++)
        if (!add_named(workspace->arena, files.items[i], vendors_folder, drivers, error))
            return IN_CONTEXT(error, "--icd");
    if (files.count == 0) {
        add_installed(workspace, vendors_folder, drivers);
        add_unregistered(workspace->arena, drivers);
    }
    for (size_t i = 0; i < drivers->count; i++)
        if (drivers->items[i].library && !isolate(workspace, &drivers->items[i], error))
            return false;
    return true;
}
