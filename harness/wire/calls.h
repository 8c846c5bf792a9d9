/* The OpenCL calls that the probe records, with their arguments. */
#ifndef CLLEAK_WIRE_CALLS_H
#define CLLEAK_WIRE_CALLS_H

#include "wire/functions.h"
#include "wire/records.h"

enum {
    CALL_LIST_WORDS = 24,
    CALL_LONGEST_LIST = 4096,
    /* Beside OpenCL's own values: a call that gave nothing and was not asked why, and one that has not ended.
     */
    STATUS_SOME_ERROR = -9999,
    STATUS_UNKNOWN = 1,
};

/* The argument that stands for a list. */
union wire_list {
    uint64_t bits;
    struct {
        uint64_t is_given : 1;
        uint64_t is_in_log : 1; /* and otherwise in its call's `lists` */
        uint64_t count : 14, position : 48;
    };
};

/* An argument is its value, but for three kinds of pointer, which are 0 if null. One to a list is a
 * wire_list. One to a text is 1 plus the text's position. One to a value is a list that holds that value if
 * it is as wide as a handle. */
struct wire_call {
    uint64_t serial;   /* from 1; 0 in an empty slot */
    uint16_t function; /* an index of `functions` */
    uint16_t has_arguments;
    uint16_t words_used;
    uint16_t driver; /* as a site has it */
    uint32_t thread;
    int32_t status;
    uint64_t result, event;
    uint64_t arguments[MOST_ARGUMENTS];
    uint64_t lists[CALL_LIST_WORDS];
};

struct wire_call_log {
    _Atomic uint64_t count;  /* call N is at (N - 1) % the size of the window */
    uint64_t text_end;       /* position N is at N % the size of the texts, until it is overwritten */
    uint64_t list_end;       /* the same, for the lists that do not fit in their calls */
    uint64_t calls_not_kept; /* of those that live objects need */
};

/* Where the parts of a recording are, in one process. */
struct call_log_parts {
    struct wire_call_log *log;
    struct wire_call *window, *kept;
    char *texts;
    uint64_t *lists;
    size_t window_size, kept_size, text_size, list_size;
};

/* Of a case: its setup and its first two cycles. The window does not wrap around. */
struct wire_case_calls {
    struct wire_call_log log;
    uint64_t cycle_start; /* the count before the latest of those cycles */
    struct wire_call unfinished;
    struct wire_call window[768];
    char texts[1 << 16];
    uint64_t lists[CALL_LONGEST_LIST];
};

/* Of a watched program: the latest calls, and the earlier ones that made or changed an object that was alive
 * when the window began. */
struct wire_program_calls {
    struct wire_call_log log;
    struct wire_call window[1 << 14];
    struct wire_call kept[1 << 13];
    char texts[1 << 23];
    uint64_t lists[1 << 19];
};

static inline struct call_log_parts case_call_parts(struct wire_case_calls *calls)
{
    return (struct call_log_parts){&calls->log,
                                   calls->window,
                                   .texts = calls->texts,
                                   .lists = calls->lists,
                                   .window_size = sizeof calls->window / sizeof *calls->window,
                                   .text_size = sizeof calls->texts,
                                   .list_size = sizeof calls->lists / sizeof *calls->lists};
}

static inline struct call_log_parts program_call_parts(struct wire_program_calls *calls)
{
    return (struct call_log_parts){&calls->log,
                                   calls->window,
                                   calls->kept,
                                   calls->texts,
                                   calls->lists,
                                   sizeof calls->window / sizeof *calls->window,
                                   sizeof calls->kept / sizeof *calls->kept,
                                   sizeof calls->texts,
                                   sizeof calls->lists / sizeof *calls->lists};
}

/* 0 if the list was too long, or has been overwritten. */
static inline size_t wire_list_length(struct call_log_parts parts, const struct wire_call *call,
                                      int parameter)
{
    union wire_list list = {call->arguments[parameter]};
    bool is_there = list.is_in_log ? list.count <= CALL_LONGEST_LIST &&
                                         parts.log->list_end - list.position <= parts.list_size
                                   : (uint64_t)list.position + list.count <= CALL_LIST_WORDS;
    return is_there ? list.count : 0;
}

static inline uint64_t wire_list_item(struct call_log_parts parts, const struct wire_call *call,
                                      int parameter, size_t index)
{
    union wire_list list = {call->arguments[parameter]};
    uint64_t position = (uint64_t)list.position + index;
    return list.is_in_log ? parts.lists[position % parts.list_size] : call->lists[position];
}

#endif
