/* Stacks for tests, written as results store their frames. */
#ifndef CLLEAK_TESTS_STACKS_H
#define CLLEAK_TESTS_STACKS_H

#include "judge/frame.h"
#include "support/text.h"

static inline struct stack stack_of(struct arena *arena, const char *frames, char separator)
{
    struct stack stack = {0};
    struct string_list texts = text_split(arena, frames, separator);
    for (size_t i = 0; i < texts.count; i++)
        *APPEND(arena, &stack) = frame_parse(arena, texts.items[i]);
    return stack;
}

#endif
