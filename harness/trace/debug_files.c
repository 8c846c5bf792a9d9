#include "trace/debug_files.h"

#include <dlfcn.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/files.h"
#include "support/text.h"
#include "trace/symbols.h"

struct debug_file {
    const char *build_id;
    struct symbols *symbols; /* NULL if there is none */
};

struct namer {
    struct arena *arena;
    struct debug_sources sources;
    struct {
        struct debug_file *items;
        size_t count;
    } files;
    struct string_list missing;
};

/* Loaded only on request, so that clleak has no other way to reach a server. */
static void *debuginfod_library(void)
{
    return dlopen("libdebuginfod.so.1", RTLD_LAZY);
}

bool debug_sources_check(struct debug_sources sources, struct error *error)
{
    for (size_t i = 0; i < sources.paths.count; i++)
        if (!path_exists(sources.paths.items[i]))
            return BAD_INPUT(error, "--symbols: there is no file or folder %s", sources.paths.items[i]);
    const char *servers = getenv("DEBUGINFOD_URLS");
    if (sources.asks_debuginfod && (!servers || !*servers))
        return BAD_INPUT(error, "--debuginfod needs your distribution's server in DEBUGINFOD_URLS");
    return !sources.asks_debuginfod || debuginfod_library() ||
           BAD_INPUT(error, "--debuginfod needs libdebuginfod.so.1, from the package libdebuginfod1 or "
                            "elfutils-debuginfod-client");
}

static const char *download(struct arena *arena, const char *build_id)
{
    void *library = debuginfod_library();
    void *(*begin)(void) = (void *(*)(void))dlsym(library, "debuginfod_begin");
    void (*end)(void *) = (void (*)(void *))dlsym(library, "debuginfod_end");
    int (*find)(void *, const char *, int, char **) =
        (int (*)(void *, const char *, int, char **))dlsym(library, "debuginfod_find_debuginfo");
    void *client = begin();
    char *path = NULL;
    int fd = client ? find(client, build_id, 0, &path) : -1;
    const char *copy = fd >= 0 ? arena_format(arena, "%s", path) : NULL;
    if (fd >= 0)
        close(fd);
    if (client)
        end(client);
    free(path);
    return copy;
}

static struct symbols *open_if_it_fits(struct arena *arena, const char *path, const char *build_id)
{
    struct symbols *symbols = path ? symbols_open(path, true) : NULL;
    if (symbols && text_same(symbols_build_id(arena, symbols), build_id))
        return symbols;
    symbols_close(symbols);
    return NULL;
}

static struct symbols *search_below(struct arena *arena, const char *path, const char *build_id)
{
    char *roots[] = {arena_format(arena, "%s", path), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL, NULL);
    struct symbols *symbols = NULL;
    for (const FTSENT *entry; walk && !symbols && (entry = fts_read(walk));)
        symbols = entry->fts_info == FTS_F ? open_if_it_fits(arena, entry->fts_path, build_id) : NULL;
    if (walk)
        fts_close(walk);
    return symbols;
}

static struct symbols *symbols_for(struct namer *namer, const char *library, const char *build_id)
{
    struct arena *arena = namer->arena;
    FOR_EACH (const struct debug_file, file, namer->files)
        if (text_equal(file->build_id, build_id))
            return file->symbols;
    struct symbols *symbols = NULL;
    for (size_t i = 0; i < namer->sources.paths.count && !symbols; i++)
        symbols = search_below(arena, namer->sources.paths.items[i], build_id);
    if (!symbols)
        symbols = open_if_it_fits(
            arena, arena_format(arena, "/usr/lib/debug/.build-id/%.2s/%s.debug", build_id, build_id + 2),
            build_id);
    if (!symbols && namer->sources.asks_debuginfod)
        symbols = open_if_it_fits(arena, download(arena, build_id), build_id);
    if (!symbols && (namer->sources.asks_debuginfod || namer->sources.paths.count > 0))
        *APPEND(arena, &namer->missing) =
            arena_format(arena, "no debug file was found for %s with the build ID %s", library, build_id);
    *APPEND(arena, &namer->files) = (struct debug_file){build_id, symbols};
    return symbols;
}

/* A frame that has an exported name is stored without a build ID, so only the driver's is known. */
static struct stack name_stack(struct namer *namer, struct stack stack, const struct device *device)
{
    struct arena *arena = namer->arena;
    struct stack named = {0};
    for (size_t i = 0; i < stack.count; i++) {
        struct frame frame = stack.items[i];
        if (!frame.build_id && frame.library && device->library &&
            text_equal(frame.library, path_last_part(device->library)))
            frame.build_id = device->build_id;
        bool is_hexadecimal = frame.build_id && strlen(frame.build_id) > 2 &&
                              !frame.build_id[strspn(frame.build_id, "0123456789abcdef")];
        struct symbols *symbols = is_hexadecimal ? symbols_for(namer, frame.library, frame.build_id) : NULL;
        struct source_places places = symbols_look_up(arena, symbols, frame.offset);
        if (!places.items[places.count - 1].function)
            *APPEND(arena, &named) = stack.items[i];
        else
            FOR_EACH (const struct source_place, place, places)
                *APPEND(arena, &named) = frame_of_place(frame, *place);
    }
    return named;
}

struct string_list debug_files_name_frames(struct arena *arena, struct debug_sources sources,
                                           struct result *results, size_t count)
{
    struct namer namer = {arena, .sources = sources};
    for (struct result *result = results; result < results + count; result++) {
        result->backtrace = name_stack(&namer, result->backtrace, &result->device);
        FOR_EACH (struct finding, finding, result->findings)
            finding->stack = name_stack(&namer, finding->stack, &result->device);
    }
    FOR_EACH (const struct debug_file, file, namer.files)
        symbols_close(file->symbols);
    return namer.missing;
}
