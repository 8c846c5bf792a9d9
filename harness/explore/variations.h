/* One call with all that surrounds it, varied along explore's axes. */
#ifndef CLLEAK_EXPLORE_VARIATIONS_H
#define CLLEAK_EXPLORE_VARIATIONS_H

#include "explore/subjects.h"

enum outcome_axis {
    OUTCOME_COMPLETES,
    OUTCOME_WAITS, /* behind a user event */
    OUTCOME_CANCELLED,
    OUTCOME_REFUSED,
    OUTCOME_OUT_OF_MEMORY, /* one of its allocations fails */
};

enum queue_axis {
    QUEUE_IN_ORDER,
    QUEUE_OUT_OF_ORDER,
    QUEUE_PROFILING,
    QUEUE_KINDS
};

enum callback_axis {
    CALLBACK_NONE,
    CALLBACK_SUBMITTED,
    CALLBACK_RUNNING,
    CALLBACK_COMPLETE,
    CALLBACK_KINDS
};

/* Which objects each cycle makes for itself. */
enum scope {
    SCOPE_USED_UP,
    SCOPE_ALL_BUT_PROGRAMS,
    SCOPE_CONTEXT,
};

struct variation {
    const struct subject *subject;
    const struct refusal *refusal;
    enum outcome_axis outcome;
    enum callback_axis callback;
    bool has_event, has_wait_list;
    bool blocks;
    bool races;              /* the command in its wait list may end while it is cancelled */
    bool follows_last_cycle; /* its wait list is its own event of the cycle before */
    bool is_replayed;        /* the command buffer that it is recorded in */
    bool leaves_pending;     /* nothing waits for it before the objects are released */
    bool is_in_thread;
};

/* A sequence of those calls, one after another, which lacks its releases until it is mended. */
struct sequence variations_combine(struct arena *arena, const struct variation *variations, size_t count,
                                   enum queue_axis queue, enum scope scope);

#endif
