#include "worker/library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct search {
    const struct link_map *wanted;
    struct wire_library *library;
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

static int visit_library(struct dl_phdr_info *info, size_t size, void *data)
{
    const struct search *search = data;
    if (strcmp(info->dlpi_name, search->wanted->l_name) != 0)
        return 0;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            read_build_id((const unsigned char *)(info->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                          segment->p_align == 8 ? 8 : 4, search->library);
    }
    return 1;
}

bool library_identify(const char *name, struct wire_library *library)
{
    void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return false;
    struct search search = {.library = library};
    if (dlinfo(handle, RTLD_DI_LINKMAP, (void *)&search.wanted) == 0) {
        if (!realpath(search.wanted->l_name, library->path))
            snprintf(library->path, sizeof library->path, "%s", search.wanted->l_name);
        dl_iterate_phdr(visit_library, &search);
    }
    dlclose(handle);
    return true;
}
