/* Whether what was made at one site is still piling up. It is counted exactly, and needs no statistics. */
#ifndef CLLEAK_JUDGE_SITE_RULES_H
#define CLLEAK_JUDGE_SITE_RULES_H

#include "judge/growth.h"
#include "wire/rise.h"
#include "wire/scanned.h"

struct site_facts {
    const struct wire_rise *rise;
    struct wire_scanned scanned;
    int64_t live;      /* as the rise counts its level */
    double bytes_each; /* of a unit of that level */
    bool is_heap, is_drivers, is_of_builds, can_be_scanned;
    bool is_by_ticks;   /* which then take the place of the program's work as the clock */
    uint64_t from, now; /* on that clock: the end of the warm-up, and this moment */
};

enum site_trend {
    SITE_IS_FLAT, /* or has risen and stopped, as a pool does */
    SITE_GROWS,   /* in too few visits to be judged alone, which may still explain a curve */
    SITE_IN_DOUBT,
    SITE_RISES,
    SITE_LOSES,
    SITE_TREND_COUNT
};

struct site_judgement {
    enum site_trend trend;
    struct wire_step first, middle, last; /* of its rise, whose later half gives its present rate */
    double bytes;                         /* of its whole rise */
    bool has_ended;                       /* so its rate is the mean of the run */
};

struct site_judgement judge_site(const struct site_facts *site);
/* Whether a scan has shown that most of what stays there is lost, or held. */
bool site_is_lost(const struct wire_scanned *scanned);
bool site_is_held(const struct wire_scanned *scanned);

/* The sites of one metric and one owner together, by their trends. Starts zeroed. */
struct site_sums {
    struct site_sum {
        struct growth growth; /* by the cycle */
        double bytes;
    } by_trend[SITE_TREND_COUNT];
};

void site_sum_add(struct site_sum *sum, struct site_sum more);
/* Of all that still grow. */
struct site_sum site_sums_all(const struct site_sums *sums);

#endif
