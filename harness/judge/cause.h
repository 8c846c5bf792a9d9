/* Decides whose leak it is, from counts and findings. */
#ifndef CLLEAK_JUDGE_CAUSE_H
#define CLLEAK_JUDGE_CAUSE_H

#include "judge/finding.h"
#include "judge/verdict.h"

struct evidence {
    struct growth growth[METRIC_COUNT]; /* that is to be explained; zero for the other metrics */
    bool heap_is_flat;
    enum verdict references;  /* a pass means that they balance */
    bool case_is_correct;     /* it is built in, and outside usage/ */
    bool commands_pile_up;    /* the program waits for fewer than it enqueues */
    bool commands_may_linger; /* it waits, but in a way that does not prove that they end */
    bool is_program;          /* that was watched, and not a case */
    bool has_own_allocator;   /* as Python has, whose pages grow beside the heap */
    double own_tolerance;     /* up to which a program's own growth is no leak, and so takes no blame */
    struct findings findings;
    const char *failure; /* why there are no findings with stacks */
};

struct blame {
    enum cause cause;
    const char *reason; /* the evidence, or what is missing */
};

/* `rss` or `mapped`, if it leaks by much more than the heap's blocks explain; otherwise METRIC_COUNT. */
enum metric evidence_unexplained_pages(const struct evidence *evidence);
struct blame judge_cause(struct arena *arena, const struct evidence *evidence);

#endif
