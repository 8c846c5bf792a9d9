/* Memory that is freed all at once. A command keeps its strings and lists in one arena, so records can
 * share pointers freely. Nothing that happens once a cycle may allocate from it. */
#ifndef CLLEAK_SUPPORT_ARENA_H
#define CLLEAK_SUPPORT_ARENA_H

#include <stddef.h>

#include "support/error.h"

struct arena {
    struct arena_block *newest;
};

struct string_list {
    const char **items;
    size_t count;
};

struct named_text {
    const char *name;
    const char *text;
};

struct named_texts {
    struct named_text *items;
    size_t count;
};

/* Returns zeroed memory, or ends the program when there is none. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
char *arena_copy(struct arena *arena, const char *text, size_t length);
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
void arena_free(struct arena *arena);

void *arena_make_room(struct arena *arena, void *items, size_t count, size_t item_size)
    __attribute__((returns_nonnull));

/* Adds an element to a struct with `items` and `count`, and gives its address. Older addresses go stale. */
#define APPEND(arena, list)                                                                                  \
    ((list)->items = arena_make_room(arena, (void *)(list)->items, (list)->count, sizeof *(list)->items),    \
     &(list)->items[(list)->count++])

/* Points `name` at each element of such a struct, to which nothing may be added meanwhile. */
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FOR_EACH(type, name, list)                                                                           \
    for (type *name = (list).items; name && name < (list).items + (list).count; name++)

#endif
