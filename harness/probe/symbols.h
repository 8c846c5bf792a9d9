/* What code that stands in for other libraries' functions needs from the dynamic linker. */
#ifndef CLLEAK_PROBE_SYMBOLS_H
#define CLLEAK_PROBE_SYMBOLS_H

#include <dlfcn.h>
#include <string.h>

#define PROBE_EXPORT __attribute__((visibility("default")))
/* The default model allocates on first use, which malloc itself cannot afford. */
#define PROBE_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

static inline const char *symbol_library_name(const void *address)
{
    Dl_info place;
    if (!dladdr(address, &place) || !place.dli_fname)
        return "an unknown library";
    const char *slash = strrchr(place.dli_fname, '/');
    return slash ? slash + 1 : place.dli_fname;
}

#endif
