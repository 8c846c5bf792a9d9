/* The frames of a stack, and the text that stands for each in reports and in stored results. */
#ifndef CLLEAK_JUDGE_FRAME_H
#define CLLEAK_JUDGE_FRAME_H

#include <stdint.h>

#include "support/arena.h"

enum frame_kind {
    FRAME_IN_WORDS,   /* "code outside any library" */
    FRAME_OF_CALL,    /* "clCreateBuffer": where the program called OpenCL */
    FRAME_IN_SOURCE,  /* "function (file:12)" */
    FRAME_IN_LIBRARY, /* "function (library+0x1f)", "library+0x1f (build ID 4a43)" or "library+0x1f" */
};

/* It has only what its text shows, so that one from a stored result is as good as a new one. */
struct frame {
    enum frame_kind kind;
    int line;
    const char *name; /* of the call, or the words */
    const char *function, *file, *library, *build_id;
    uint64_t offset;
};

/* The innermost frame first. */
struct stack {
    struct frame *items;
    size_t count;
};

const char *frame_text(struct arena *arena, const struct frame *frame);
/* "file:12", of a frame in source. */
const char *frame_line(struct arena *arena, const struct frame *frame);
/* Only for stored text. Whatever that is, frame_text gives it back. */
struct frame frame_parse(struct arena *arena, const char *text);
bool frames_equal(const struct frame *a, const struct frame *b);
bool frame_is_call_of(const struct frame *frame, const char *call);
bool frame_function_starts_with(const struct frame *frame, const char *start);

/* Of its innermost frames, `most` at the most. */
struct string_list stack_texts(struct arena *arena, struct stack stack, size_t most);
/* With all its text. */
struct stack stack_copy(struct arena *arena, struct stack stack);
/* A key for the innermost frames within the OpenCL call. Two leaks with the same signature have one root
 * cause. NULL if there are no such frames. */
const char *stack_signature(struct arena *arena, struct stack stack, size_t most_frames);
/* What identifies a crash or a hang: its frames up to the first outside the C and C++ libraries. */
struct stack backtrace_top(struct stack backtrace);

#endif
