/* The rules for memory that the kernel keeps. Its counters are the whole machine's, so growth is a leak only
 * once it has followed the loop through changes of pace. docs/device-memory.md explains them. */
#ifndef CLLEAK_JUDGE_KERNEL_RULES_H
#define CLLEAK_JUDGE_KERNEL_RULES_H

#include "judge/finding.h"
#include "judge/kernel_history.h"
#include "judge/verdict.h"

struct kernel_terms {
    double tolerance;
    const struct assessment *metrics; /* the process's own, which explain some of the growth */
};

struct kernel_judgement {
    struct assessment assessment;
    /* Of a leak, or of growth that is only worth a warning: bytes a cycle, and a second for other programs.
     */
    double growth[KERNEL_PARTS], background[KERNEL_PARTS];
    bool has_bursts; /* of other programs, in those parts */
};

/* A pass that rules out only what would have made the counters rise further than they did. */
struct assessment judge_kernel_bound(const struct kernel_history *history, double tolerance);

/* ---- A case ---- */

struct kernel_suspicion {
    double per_cycle;              /* 0 if nothing is suspect */
    bool is_suspect[KERNEL_PARTS]; /* of growing with the loop */
    bool is_in_steps;              /* so a short look may miss it */
    uint64_t from_cycle, cycles;   /* where the growth began, and where the run ended */
    double seconds_per_cycle;
    double bounds[KERNEL_PARTS]; /* the most that each can have grown with the loop, per cycle */
    struct assessment without_repeat;
};

/* `pause` has readings from while the case stood still after those cycles, or is NULL. */
struct kernel_suspicion judge_kernel_suspicion(const struct kernel_history *history,
                                               const struct kernel_history *pause, struct kernel_terms terms);

/* The cycles in which growth at that rate reaches the counters' own error. */
double kernel_cycles_to_show(const struct kernel_history *history, double per_cycle);

struct kernel_repeat {
    const struct kernel_history *rounds; /* see pace_changes_of_rounds */
    uint64_t enough_cycles;              /* to outlast a cache */
    bool first_run_was_cut;              /* by a ceiling */
    bool could_not_go_on;
    bool has_failed; /* as it does where the leak has used something up */
};

/* How a repeat goes on for the next ROUNDS_BETWEEN_LOOKS rounds. */
struct repeat_plan {
    double round_cycles;         /* on average; 0 once it is decided */
    uint64_t from_cycle;         /* up to which it needs no pauses */
    bool ends_with_a_long_pause; /* of READINGS_OF_A_LONG_PAUSE readings */
};

struct repeat_plan judge_kernel_first_rounds(const struct kernel_history *history,
                                             const struct kernel_suspicion *suspicion);
/* Takes the plan that has been carried out, and gives the next. A repeat that could not go on is decided. */
struct repeat_plan judge_kernel_repeat(struct kernel_repeat repeat, struct repeat_plan plan,
                                       const struct kernel_suspicion *suspicion, struct kernel_terms terms,
                                       struct kernel_judgement *judgement);

/* ---- A program ---- */

struct kernel_judgement judge_kernel_of_program(const struct kernel_history *history,
                                                struct kernel_terms terms);

/* ---- Either ---- */

/* Whether that growth came back, by a reading from before the process began and one from after its end. */
enum after_exit judge_kernel_after_exit(const struct kernel_judgement *judgement,
                                        const struct kernel_reading *before,
                                        const struct kernel_history *history,
                                        const struct kernel_reading *after);

#endif
