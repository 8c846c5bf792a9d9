/* For a build without libdw. */
#include "trace/symbols.h"

struct symbols *symbols_open(const char *path, bool wants_lines)
{
    return NULL;
}

struct source_places symbols_look_up(struct arena *arena, struct symbols *symbols, uint64_t address)
{
    return (struct source_places){arena_alloc(arena, sizeof(struct source_place)), 1};
}

const char *symbols_build_id(struct arena *arena, struct symbols *symbols)
{
    return NULL;
}

void symbols_close(struct symbols *symbols)
{
}
