/* Heap findings in the folded form that flame-graph tools read. */
#include "trace/stacks.h"

#include "support/files.h"
#include "support/text.h"

static void put_stack(FILE *stream, struct stack stack)
{
    struct arena scratch = {0};
    fputs(stack.count == 0 ? "other" : "", stream);
    for (size_t frame = stack.count; frame-- > 0;) {
        const char *text = frame_text(&scratch, &stack.items[frame]);
        text_print_safely(stream, text_join(&scratch, text_split(&scratch, text, ';'), ":"));
        fputs(frame > 0 ? ";" : "", stream);
    }
    arena_free(&scratch);
}

bool folded_stacks_save(const char *path, const struct result *result, struct error *error)
{
    if (findings_total(result->findings, FINDING_HEAP, CAUSE_COUNT) == 0)
        return true;
    FILE *stream = fopen(path, "we");
    if (!stream)
        return file_write_failed(path, error);
    FOR_EACH (const struct finding, finding, result->findings) {
        if (finding->kind != FINDING_HEAP)
            continue;
        put_stack(stream, finding->stack);
        fprintf(stream, " %.0f\n", finding->per_cycle * (double)result->cycles);
    }
    return file_close(stream, path, error);
}
