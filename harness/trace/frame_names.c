#include "trace/frame_names.h"

#include <stdlib.h>
#include <string.h>

#include "support/text.h"

static const char before_build_id[] = " (build ID ";

const char *frame_name(struct arena *arena, struct frame_address address, struct source_place place)
{
    const char *offset =
        arena_format(arena, "%s+0x%llx", address.library, (unsigned long long)address.offset);
    if (place.function && place.file)
        return arena_format(arena, "%s (%s:%d)", place.function, place.file, place.line);
    if (place.function)
        return arena_format(arena, "%s (%s)", place.function, offset);
    return address.build_id ? arena_format(arena, "%s%s%s)", offset, before_build_id, address.build_id)
                            : offset;
}

struct frame_address frame_address_of(struct arena *arena, const char *name)
{
    const char *plus = strstr(name, "+0x");
    if (!plus)
        return (struct frame_address){0};
    char *end;
    struct frame_address address = {.offset = strtoull(plus + 1, &end, 16)};
    const char *start = *end == ')' ? memrchr(name, '(', (size_t)(plus - name)) : NULL;
    start = start ? start + 1 : name;
    address.library = arena_copy(arena, start, (size_t)(plus - start));
    if (text_starts_with(end, before_build_id))
        address.build_id =
            arena_copy(arena, end + strlen(before_build_id), strcspn(end + strlen(before_build_id), ")"));
    return address;
}
