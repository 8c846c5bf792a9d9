/* Names the addresses of a stack. Without libdw, or without symbols, a name is a module and an offset. */
#ifndef CLLEAK_TRACE_SYMBOLS_H
#define CLLEAK_TRACE_SYMBOLS_H

#include "judge/frame.h"

/* Each is NULL or 0 if unknown. */
struct source_place {
    const char *function;
    const char *file;
    int line;
};

struct source_places {
    struct source_place *items;
    size_t count;
};

/* The frame for a place, at the address that `in_library` has. */
static inline struct frame frame_of_place(struct frame in_library, struct source_place place)
{
    if (place.function && place.file)
        return (struct frame){FRAME_IN_SOURCE, place.line, .function = place.function, .file = place.file};
    in_library.function = place.function;
    in_library.build_id = place.function ? NULL : in_library.build_id;
    return in_library;
}

struct symbols;

/* NULL if the file cannot be read. */
struct symbols *symbols_open(const char *path, bool wants_lines);
/* For an address as the file has it: one place, after one more for each function that was inlined there. */
struct source_places symbols_look_up(struct arena *arena, struct symbols *symbols, uint64_t address);
/* In hexadecimal; NULL if the file has none. */
const char *symbols_build_id(struct arena *arena, struct symbols *symbols);
void symbols_close(struct symbols *symbols);

#endif
