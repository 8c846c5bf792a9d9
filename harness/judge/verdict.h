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
    DOUBT_NO_OWNER
};

struct rules {
    double tolerance;
    double resolution;
    uint64_t first_pass;  /* cycles before the first decision */
    bool counts_pages;    /* an allocator takes pages in large steps long after the start */
    bool could_not_go_on; /* the run met a limit, so steady growth needs no longer run */
};

struct assessment {
    const char *unavailable; /* if set, nothing else is */
    enum verdict verdict;
    enum doubt doubt;
    bool has_growth;
    struct growth growth;
    double tolerance;
};

/* How long a run must be before growth is called a leak. */
uint64_t cycles_to_confirm(uint64_t first_pass);

struct assessment judge_series(const struct series *series, struct rules rules);
/* For the metric that reached a ceiling: a leak however late it began. */
struct assessment judge_runaway(const struct series *series, struct rules rules);

bool assessment_is(const struct assessment *assessment, enum verdict verdict);
enum verdict judge_together(const struct assessment metrics[METRIC_COUNT]);
/* Says what is in doubt, and then what to try. */
const char *explain_doubt(struct arena *arena, const struct assessment metrics[METRIC_COUNT],
                          const char *remedy);

#endif
