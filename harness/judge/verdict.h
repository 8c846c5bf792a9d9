/* From growth to a verdict, for one metric and for all together. */
#ifndef CLLEAK_JUDGE_VERDICT_H
#define CLLEAK_JUDGE_VERDICT_H

#include "judge/growth.h"
#include "judge/metric.h"
#include "support/arena.h"

enum verdict {
    VERDICT_PASS,
    VERDICT_LEAK,
    VERDICT_INCONCLUSIVE,
    VERDICT_SKIP,
    VERDICT_ERROR,
    VERDICT_CRASH,
    VERDICT_TIMEOUT,
    VERDICT_COUNT,
};

extern const char *const verdict_names[VERDICT_COUNT];

/* Why a metric is inconclusive. */
enum doubt {
    DOUBT_TOO_FEW_CYCLES,
    DOUBT_NOT_CONFIRMED,
    DOUBT_LEVELS_OFF,
    DOUBT_NEAR_TOLERANCE,
    DOUBT_UNEVEN,
    DOUBT_NO_OWNER,
    DOUBT_MAY_BE_BOUNDED
};

struct rules {
    double tolerance;
    double resolution;
    uint64_t first_pass;   /* cycles before the first decision */
    bool counts_pages;     /* an allocator takes pages in large steps long after the start */
    bool could_not_go_on;  /* the run met a limit, so steady growth needs no longer run */
    bool is_short_of_time; /* cycles are so slow that a leak gets fewer of them */
};

/* Pages that are still being touched inside mappings of fixed size, and are left out of the growth of RSS. */
struct filling {
    double per_cycle;      /* 0 if there are none */
    double room;           /* that is left in those mappings */
    double to_see_the_end; /* how much more growth would show whether it stops there */
    bool is_shared;
};

struct assessment {
    const char *unavailable; /* if set, nothing else is */
    enum verdict verdict;
    enum doubt doubt;
    bool has_growth;
    struct growth growth;
    double tolerance;
    struct filling filling;
};

/* How long a run must be before growth is called a leak. */
uint64_t cycles_to_confirm(uint64_t first_pass, bool is_short_of_time);

struct assessment judge_series(const struct series *series, struct rules rules);
/* The same for references, which need no fit if a limit ended the run after a few cycles that all agree. */
struct assessment judge_exact_count(const struct series *series, struct rules rules);
/* For the metric that reached a ceiling: a leak however late it began. */
struct assessment judge_runaway(const struct series *series, struct rules rules);
/* For a run whose time is up: passes a metric in doubt if it has been flat for more than the last half of the
 * run, which no array that doubles can be, and for as long as a first pass asks. */
void assessment_pass_if_settled(struct assessment *assessment, const struct series *series,
                                struct rules rules);
/* For a figure that moves in steps of `rules.resolution`: if it was flat, and only its steps keep it from a
 * pass within `most_cycles`, makes it unavailable and says what `source` did rule out. */
void assessment_drop_if_coarse(struct arena *arena, struct assessment *assessment,
                               const struct series *series, struct rules rules, double most_cycles,
                               const char *source);

bool assessment_is(const struct assessment *assessment, enum verdict verdict);
enum verdict judge_together(const struct assessment metrics[METRIC_COUNT]);
/* Says what is in doubt, and then what to try. */
const char *explain_doubt(struct arena *arena, const struct assessment metrics[METRIC_COUNT],
                          const char *remedy);

#endif
