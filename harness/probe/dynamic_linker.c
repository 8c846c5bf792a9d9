/* Stands in front of the dynamic linker's functions, for a program that finds OpenCL while it runs.
 *
 * What RTLD_NEXT and RTLD_DEFAULT mean, and where dlopen searches, depends on the return address. So each of
 * these functions ends in a tail call, and the dynamic linker still sees the program's own. */
#include <errno.h>
#include <link.h>

#include "probe/dynamic_section.h"
#include "probe/heap/blocks.h"
#include "probe/heap/sanitizer.h"
#include "probe/library.h"
#include "probe/opencl/entries.h"
#include "probe/opencl/routes.h"
#include "probe/sites.h"
#include "probe/watch_marks.h"
#include "wire/loader.h"
#include "wire/watch.h"

#define NOT_INLINED __attribute__((noinline)) static

static struct {
    void *_Atomic dlsym, *_Atomic dlvsym, *_Atomic dlopen, *_Atomic dlerror, *_Atomic dl_iterate_phdr;
} next;

/* Not from a constructor, since those of other libraries run first. */
static void *next_function(void *_Atomic *function, const char *name)
{
    if (!*function)
        *function = dynamic_next_function(name);
    return *function;
}

#define NEXT(name) ((__typeof__(name) *)next_function(&next.name, #name))

/* The index of the first library that this thread has opened with RTLD_DEEPBIND and not yet bound, or 0. */
static PROBE_THREAD_LOCAL size_t first_deeply_bound;

static bool is_linkers_function(const char *name)
{
    return strncmp(name, "dl", 2) == 0;
}

static bool is_linkers_or_opencl_function(const char *name)
{
    return is_linkers_function(name) || routes_call_named(name) != CALL_COUNT;
}

/* Such a library finds the loader and the dynamic linker before the probe. Nothing can follow the tail call
 * that opens it, but the program asks for its functions next. */
static void bind_deep_libraries(void)
{
    int callers_errno = errno;
    size_t end = library_count();
    /* This waits for any other thread that is still loading one of them. */
    NEXT(dlsym)(RTLD_DEFAULT, "dlsym");
    dynamic_bind_to_probe(first_deeply_bound, end,
                          library_find_loader().path ? is_linkers_or_opencl_function : is_linkers_function);
    first_deeply_bound = 0;
    errno = callers_errno;
}

static void *find(void *handle, const char *name, const char *version)
{
    return version ? NEXT(dlvsym)(handle, name, version) : NEXT(dlsym)(handle, name);
}

/* Unlike a loader, or a runtime that needs none, it does not export the rest of OpenCL. */
static bool is_in_driver(void *handle, const void *function)
{
    void *other = NEXT(dlsym)(handle, "clGetDeviceIDs");
    NEXT(dlerror)();
    return !other || library_at(other).address != library_at(function).address;
}

NOT_INLINED void *find_opencl(void *handle, const char *name, const char *version, const void *caller)
{
    void *function = find(handle, name, version);
    if (!function)
        return NULL;
    enum function_index call = routes_call_named(name);
    if (call != CALL_COUNT && !routes_may_open_driver(call))
        return routes_wrap(call, function, handle);
    const char *asker = library_at(caller).path;
    if (current_call || (asker && wire_names_loader(asker)))
        return function;
    if (call != CALL_COUNT && !is_in_driver(handle, function))
        return routes_wrap(call, function, handle);
    if (entries_observer.opened_driver)
        entries_observer.opened_driver();
    return function;
}

static bool is_programs_handle(void *handle)
{
    return handle == _r_debug.r_map;
}

enum look_up {
    AS_IT_IS,
    FOR_OPENCL,
    FINDS_NOTHING
};

NOT_INLINED enum look_up consider(void *handle, const char *name)
{
    if (inside_probe)
        return AS_IT_IS;
    if (first_deeply_bound)
        bind_deep_libraries();
    /* Without the C library, whose functions a sanitizer may be looking up at this moment. */
    bool may_be_opencl = name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z';
    if (!may_be_opencl || (routes_call_named(name) == CALL_COUNT && strcmp(name, DRIVER_PLATFORM_LIST) != 0))
        return AS_IT_IS;
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT && !is_programs_handle(handle))
        return FOR_OPENCL;
    /* These find the probe's exported functions, which must not pass for a loader that is not there. */
    const void *found = NEXT(dlsym)(RTLD_DEFAULT, name);
    bool is_absent = library_at(found).address == library_at(&next).address && !routes_have_library() &&
                     !NEXT(dlsym)(RTLD_NEXT, name);
    if (is_absent)
        watch_mark(MARK_SEARCH);
    return is_absent ? FINDS_NOTHING : AS_IT_IS;
}

/* In the libraries after the probe, so that dlerror has its usual message. */
NOT_INLINED void *find_nothing(const char *name)
{
    void *volatile nothing = NEXT(dlsym)(RTLD_NEXT, name);
    return nothing;
}

PROBE_EXPORT void *dlsym(void *handle, const char *name)
{
    enum look_up look_up = consider(handle, name);
    if (look_up == AS_IT_IS)
        return NEXT(dlsym)(handle, name);
    return look_up == FOR_OPENCL ? find_opencl(handle, name, NULL, __builtin_return_address(0))
                                 : find_nothing(name);
}

PROBE_EXPORT void *dlvsym(void *handle, const char *name, const char *version)
{
    enum look_up look_up = consider(handle, name);
    if (look_up == AS_IT_IS)
        return NEXT(dlvsym)(handle, name, version);
    return look_up == FOR_OPENCL ? find_opencl(handle, name, version, __builtin_return_address(0))
                                 : find_nothing(name);
}

NOT_INLINED void before_opening(const char *name, int flags)
{
    if (name && wire_names_loader(name) && !(flags & RTLD_NOLOAD))
        watch_mark(MARK_SEARCH);
    if (flags & RTLD_DEEPBIND)
        blocks_note_unseen();
    if (flags & RTLD_DEEPBIND && !first_deeply_bound)
        first_deeply_bound = library_count();
}

PROBE_EXPORT void *dlopen(const char *name, int flags)
{
    before_opening(name, flags);
    return NEXT(dlopen)(name, flags);
}

/* A plug-in or a Python module that needs a missing loader fails with the loader's name in front. */
PROBE_EXPORT char *dlerror(void)
{
    char *message = NEXT(dlerror)();
    if (message && !inside_probe && strncmp(message, LOADER_NAME, strlen(LOADER_NAME)) == 0)
        watch_mark(MARK_SEARCH);
    return message;
}

struct library_visitor {
    int (*visit)(struct dl_phdr_info *library, size_t size, void *data);
    void *data;
};

static int visit_unless_probe(struct dl_phdr_info *library, size_t size, void *data)
{
    extern const char start_of_probe[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
    const struct library_visitor *visitor = data;
    return library->dlpi_addr == (uintptr_t)start_of_probe ? 0 : visitor->visit(library, size, visitor->data);
}

NOT_INLINED int visit_all_but_probe(struct library_visitor visitor)
{
    return NEXT(dl_iterate_phdr)(visit_unless_probe, &visitor);
}

/* AddressSanitizer's library refuses to start behind another, lest that one's malloc hide its own. The probe
 * passes all such calls on, so it is left out of the list. That needs no change to the sanitizer's options.
 */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the header's names are reserved
PROBE_EXPORT int dl_iterate_phdr(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data)
{
    if (sanitizer_is_present() && dynamic_is_in_allocator(__builtin_return_address(0)))
        return visit_all_but_probe((struct library_visitor){visit, data});
    return NEXT(dl_iterate_phdr)(visit, data);
}
