#include "judge/frame.h"

#include <stdlib.h>
#include <string.h>

#include "judge/thresholds.h"
#include "support/text.h"

static const char build_id_label[] = "build ID ";

const char *frame_line(struct arena *arena, const struct frame *frame)
{
    return arena_format(arena, "%s:%d", frame->file, frame->line);
}

const char *frame_text(struct arena *arena, const struct frame *frame)
{
    if (frame->kind == FRAME_IN_WORDS || frame->kind == FRAME_OF_CALL)
        return frame->name;
    const char *place = frame->kind == FRAME_IN_SOURCE ? frame_line(arena, frame)
                                                       : arena_format(arena, "%s+0x%llx", frame->library,
                                                                      (unsigned long long)frame->offset);
    return frame->function   ? arena_format(arena, "%s (%s)", frame->function, place)
           : frame->build_id ? arena_format(arena, "%s (%s%s)", place, build_id_label, frame->build_id)
                             : place;
}

/* The " (" that the text's last character closes; or NULL. Functions and files may have parentheses too, even
 * unpaired ones. No folder may end up in the function, since a bundle hides folders and shows functions. */
static char *find_parenthesis(char *text)
{
    char *first = text_ends_with(text, ")") ? strstr(text, " (") : NULL;
    char *at = text + strlen(text);
    for (int depth = 0; first && --at > first && (depth += (*at == ')') - (*at == '(')) > 0;)
        continue;
    return first && at > first && at[-1] == ' ' && !memchr(first, '/', (size_t)(at - first)) ? at - 1 : first;
}

struct frame frame_parse(struct arena *arena, const char *text)
{
    struct frame frame = {.kind = FRAME_IN_LIBRARY};
    char *place = arena_format(arena, "%s", text);
    char *inner = find_parenthesis(place);
    if (inner) {
        place[strlen(text) - 1] = *inner = '\0';
        inner += strlen(" (");
        bool is_build_id = text_starts_with(inner, build_id_label) && !strpbrk(inner, ":+/");
        frame.build_id = is_build_id ? inner + strlen(build_id_label) : NULL;
        frame.function = is_build_id ? NULL : place;
        place = is_build_id ? place : inner;
    }
    char *plus = strrchr(place, '+');
    char *colon = frame.function ? strrchr(place, ':') : NULL;
    if (colon && (!plus || colon > plus)) {
        *colon = '\0';
        frame = (struct frame){FRAME_IN_SOURCE, (int)strtol(colon + 1, NULL, 10), .function = frame.function,
                               .file = place};
    } else if (plus) {
        *plus = '\0';
        frame.library = place;
        frame.offset = strtoull(plus + 1, NULL, 16);
    }
    if ((frame.file || frame.library) && text_equal(frame_text(arena, &frame), text))
        return frame;
    return (struct frame){strpbrk(text, " +") ? FRAME_IN_WORDS : FRAME_OF_CALL,
                          .name = arena_format(arena, "%s", text)};
}

bool frames_equal(const struct frame *a, const struct frame *b)
{
    if (a->line != b->line || a->offset != b->offset)
        return false;
    /* Stored text does not always tell where the function ends and the file starts. */
    struct arena scratch = {0};
    bool are_equal =
        (text_same(a->name, b->name) && text_same(a->function, b->function) && text_same(a->file, b->file) &&
         text_same(a->library, b->library) && text_same(a->build_id, b->build_id)) ||
        text_equal(frame_text(&scratch, a), frame_text(&scratch, b));
    arena_free(&scratch);
    return are_equal;
}

bool frame_is_call_of(const struct frame *frame, const char *call)
{
    return frame->kind == FRAME_OF_CALL && text_same(frame->name, call);
}

bool frame_function_starts_with(const struct frame *frame, const char *start)
{
    return frame->function && text_starts_with(frame->function, start);
}

struct string_list stack_texts(struct arena *arena, struct stack stack, size_t most)
{
    struct string_list texts = {0};
    for (size_t i = 0; i < stack.count && i < most; i++)
        *APPEND(arena, &texts) = frame_text(arena, &stack.items[i]);
    return texts;
}

struct stack stack_copy(struct arena *arena, struct stack stack)
{
    struct stack copies = {0};
    FOR_EACH (const struct frame, frame, stack) {
        struct frame *copy = APPEND(arena, &copies);
        *copy = *frame;
        const char **texts[] = {&copy->name, &copy->function, &copy->file, &copy->library, &copy->build_id};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            *texts[i] = *texts[i] ? arena_format(arena, "%s", *texts[i]) : NULL;
    }
    return copies;
}

static struct stack within_the_call(struct stack stack, size_t most)
{
    size_t count = 0;
    while (count < stack.count && count < most && stack.items[count].kind != FRAME_OF_CALL)
        count++;
    return (struct stack){stack.items, count};
}

const char *stack_signature(struct arena *arena, struct stack stack, size_t most_frames)
{
    struct string_list texts = stack_texts(arena, within_the_call(stack, most_frames), most_frames);
    return texts.count > 0 ? text_join(arena, texts, "\n") : NULL;
}

struct stack backtrace_top(struct stack backtrace)
{
    size_t count = 1;
    for (const struct frame *frame = backtrace.items;
         count < backtrace.count && count < FRAMES_OF_A_SIGNATURE && frame->library &&
         (strstr(frame->library, "libc.so") || strstr(frame->library, "libstdc++.so"));
         frame++)
        count++;
    return within_the_call(backtrace, count);
}
