#include "worker/library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct search {
    const char *name; /* NULL for all */
    struct wire_module *modules;
    size_t room, count;
};

static size_t padded(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static void read_build_id(const unsigned char *notes, size_t size, size_t alignment,
                          struct wire_library *library)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        ElfW(Nhdr) header;
        memcpy(&header, notes + at, sizeof header);
        size_t content = padded(at + sizeof header + header.n_namesz, alignment);
        bool is_build_id = header.n_type == NT_GNU_BUILD_ID && header.n_namesz == sizeof "GNU" &&
                           content + header.n_descsz <= size &&
                           memcmp(notes + at + sizeof header, "GNU", sizeof "GNU") == 0;
        for (size_t i = 0; is_build_id && i < header.n_descsz && 2 * i + 2 < sizeof library->build_id; i++)
            snprintf(library->build_id + 2 * i, 3, "%02x", notes[content + i]);
        at = padded(content + header.n_descsz, alignment);
    }
}

static void describe(const struct dl_phdr_info *info, struct wire_module *module)
{
    *module = (struct wire_module){.start = UINT64_MAX, .bias = info->dlpi_addr};
    const char *name = *info->dlpi_name ? info->dlpi_name : "/proc/self/exe";
    if (!realpath(name, module->library.path))
        snprintf(module->library.path, sizeof module->library.path, "%s", name);
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uint64_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_NOTE)
            read_build_id((const unsigned char *)(uintptr_t)start, segment->p_memsz,
                          segment->p_align == 8 ? 8 : 4, &module->library);
        if (segment->p_type == PT_LOAD && start < module->start)
            module->start = start;
        if (segment->p_type == PT_LOAD && start + segment->p_memsz > module->end)
            module->end = start + segment->p_memsz;
    }
}

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
    struct search *search = data;
    if (search->name && strcmp(info->dlpi_name, search->name) != 0)
        return 0;
    if (search->count < search->room)
        describe(info, &search->modules[search->count]);
    search->count++;
    return 0;
}

bool library_identify(const char *name, struct wire_library *library)
{
    void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return false;
    const struct link_map *loaded;
    struct wire_module module = {0};
    if (dlinfo(handle, RTLD_DI_LINKMAP, (void *)&loaded) == 0)
        dl_iterate_phdr(visit, &(struct search){loaded->l_name, &module, 1, 0});
    *library = module.library;
    dlclose(handle);
    return true;
}

size_t library_count(void)
{
    struct search search = {0};
    dl_iterate_phdr(visit, &search);
    return search.count;
}

size_t library_list(struct wire_module *modules, size_t room)
{
    struct search search = {NULL, modules, room, 0};
    dl_iterate_phdr(visit, &search);
    return search.count < room ? search.count : room;
}
