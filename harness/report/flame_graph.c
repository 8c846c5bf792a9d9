/* The stacks of the heap blocks that stay, as nested boxes whose widths are bytes a cycle. */
#include "report/html.h"

#include <stdlib.h>
#include <string.h>

#include "report/markup.h"
#include "support/text.h"
#include "support/units.h"

enum {
    MOST_FRAMES = 48
};

/* The outermost frame first. */
struct path {
    const char *frames[MOST_FRAMES];
    size_t depth;
    double bytes;
};

static bool has_heap_stack(const struct finding *finding)
{
    return finding->kind == FINDING_HEAP && finding->per_cycle > 0 && finding->stack.count > 0;
}

bool result_has_heap_stacks(const struct result *result)
{
    FOR_EACH (const struct finding, finding, result->findings)
        if (has_heap_stack(finding))
            return true;
    return false;
}

static size_t frames_in_common(const struct path *a, const struct path *b)
{
    size_t depth = 0;
    while (depth < a->depth && depth < b->depth && text_equal(a->frames[depth], b->frames[depth]))
        depth++;
    return depth;
}

static int by_frames(const void *left, const void *right)
{
    const struct path *a = left;
    const struct path *b = right;
    size_t depth = frames_in_common(a, b);
    if (depth < a->depth && depth < b->depth)
        return strcmp(a->frames[depth], b->frames[depth]);
    return (a->depth > b->depth) - (a->depth < b->depth);
}

/* Of the first path and those after it that share its outermost `depth` frames. */
static double bytes_under(const struct path *first, const struct path *end, size_t depth)
{
    double bytes = 0;
    for (const struct path *path = first; path < end && frames_in_common(first, path) >= depth; path++)
        bytes += path->bytes;
    return bytes;
}

static void close_boxes(FILE *stream, size_t count)
{
    while (count-- > 0)
        fputs("</div>", stream);
}

void html_put_flame_graph(struct arena *arena, FILE *stream, const struct result *result)
{
    struct path *paths = arena_alloc(arena, (result->findings.count + 1) * sizeof *paths);
    struct path *end = paths;
    FOR_EACH (const struct finding, finding, result->findings) {
        if (finding->kind != FINDING_HEAP || finding->per_cycle <= 0)
            continue;
        *end = (struct path){{"smaller sources"}, 1, finding->per_cycle};
        if (has_heap_stack(finding))
            end->depth = finding->stack.count < MOST_FRAMES ? finding->stack.count : MOST_FRAMES;
        for (size_t i = 0; i < end->depth && has_heap_stack(finding); i++)
            end->frames[i] = frame_text(arena, &finding->stack.items[end->depth - 1 - i]);
        end++;
    }
    qsort(paths, (size_t)(end - paths), sizeof *paths, by_frames);

    double open_bytes[MOST_FRAMES + 1] = {bytes_under(paths, end, 0)};
    size_t depth = 0;
    fprintf(stream, "<div class=\"flame\"><p>%s a cycle stay; callers are above what they call</p>",
            format_bytes(open_bytes[0]).text);
    for (const struct path *path = paths; path < end; path++) {
        size_t shared = path > paths ? frames_in_common(path - 1, path) : 0;
        close_boxes(stream, depth - shared);
        for (depth = shared; depth < path->depth; depth++) {
            double bytes = open_bytes[depth + 1] = bytes_under(path, end, depth + 1);
            const char *frame = as_html(arena, path->frames[depth]);
            fprintf(stream, "<div style=\"width:%.2f%%\"><p title=\"%s a cycle: %s\">%s</p>",
                    100 * bytes / open_bytes[depth] - 0.005, format_bytes(bytes).text, frame, frame);
        }
    }
    close_boxes(stream, depth + 1);
    fputc('\n', stream);
}
