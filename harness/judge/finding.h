/* One piece of evidence on what grows, and where it comes from. */
#ifndef CLLEAK_JUDGE_FINDING_H
#define CLLEAK_JUDGE_FINDING_H

#include "judge/frame.h"
#include "wire/records.h"

enum cause {
    CAUSE_UNKNOWN,
    CAUSE_USAGE,
    CAUSE_DRIVER,
    CAUSE_HOST,
    CAUSE_ALLOCATOR,
    CAUSE_COUNT
};

extern const char *const cause_names[CAUSE_COUNT];

enum finding_kind {
    FINDING_OBJECT,  /* references or maps that the program does not release */
    FINDING_COMMAND, /* commands that it does not wait for */
    FINDING_KEPT,    /* objects that it releases, and the runtime keeps */
    FINDING_HEAP,
    FINDING_ALLOCATOR,
    FINDING_MAPPING,
    FINDING_FD,
    FINDING_THREAD,
    FINDING_FAILURE, /* where a sequence of explore crashed or hung */
    FINDING_KIND_COUNT,
};

extern const char *const finding_kind_names[FINDING_KIND_COUNT];

/* What a scan for pointers has told. */
enum finding_state {
    STATE_UNKNOWN,
    STATE_LOST,
    STATE_HELD,
    STATE_COUNT
};

/* The first is NULL. */
extern const char *const finding_state_names[STATE_COUNT];

enum after_exit {
    AFTER_EXIT_UNKNOWN,
    AFTER_EXIT_FREED,
    AFTER_EXIT_KEPT
};

/* A string that does not apply is NULL, and a number NAN. */
struct finding {
    enum finding_kind kind;
    enum cause owner;
    double per_cycle; /* bytes for the heap and the allocator, and otherwise a count */
    double bytes_per_cycle;
    double blocks_per_cycle;
    double trimmed_bytes;
    const char *object;
    const char *target; /* of a mapping or fd; a thread's name; or what shows that an object is kept */
    const char *target_function; /* of the library in `target`, that the program called */
    enum finding_state state;
    enum after_exit freed_at_exit;
    const char *held_by;
    const char *call;
    const char *missing_call;
    const char *line;    /* in the program's own source */
    const char *made_at; /* where `line` is a caller, which tells the leak from other uses of this line */
    const struct frame *frame_of_line; /* while the trace is read; not stored */
    const char *retained_by, *retained_at;
    const char *kept_after; /* the call in which the driver takes a reference that it does not give back */
    struct string_list other_retains; /* lines that may just as well lack their release */
    const char *path;                 /* all of the user's own lines on its stack; not stored */
    bool is_of_old_objects;           /* their references pile up, and they themselves do not; not stored */
    bool waits_for_callback;          /* the driver's fault, though the stack is the program's */
    uint32_t driver;       /* which of a watched process's it is in, from 1; 0 if unknown; not stored */
    uint64_t count, bytes; /* of what is unreleased */
    const char *library, *build_id;
    struct stack stack;

    /* These tell whether two findings are one site; see expect/site.h. */
    const char *owner_build;   /* of the driver, or of the user's code on the stack */
    const char *line_checksum; /* of the text of the user's innermost line */
    bool is_intermittent;      /* it was seen to come and go on one driver */
};

struct findings {
    struct finding *items;
    size_t count;
};

struct finding finding_of(enum finding_kind kind, double per_cycle);
/* Of the kind FINDING_OBJECT or FINDING_KEPT. */
struct finding finding_of_objects(enum finding_kind kind, enum object_type type, double per_cycle);
struct finding finding_of_commands(double per_cycle);
/* Whether its stack is that of the user's code. */
bool finding_is_in_users_code(const struct finding *finding);
/* The sum of `per_cycle`. With CAUSE_COUNT, whoever the owner is. */
double findings_total(struct findings findings, enum finding_kind kind, enum cause owner);
/* Of the blocks that the driver keeps, in the findings' order. */
struct string_list findings_driver_signatures(struct arena *arena, struct findings findings,
                                              size_t most_frames);
/* With all their text. */
struct findings findings_copy(struct arena *arena, struct findings findings);
void findings_remove(struct findings *findings, enum finding_kind kind);
/* Objects first, since all else follows from them, and then the largest. */
void findings_sort(struct findings findings);

#endif
