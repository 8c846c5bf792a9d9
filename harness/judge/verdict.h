/* The verdicts, and how one series gets its verdict under a set of rules. */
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

/* A pass or a leak. */
bool verdict_is_decided(enum verdict verdict);
/* One of those, or inconclusive: the growth was looked at. */
bool verdict_is_on_growth(enum verdict verdict);
/* An error, a crash or a timeout. */
bool verdict_is_failure(enum verdict verdict);

/* How a process ended, if it did not end well. The verdict is a failure or a skip. */
struct failure {
    enum verdict verdict;
    const char *reason; /* NULL if it ended well */
    const char *signal;
};

/* What gave a verdict. */
enum rule {
    RULE_NONE,
    RULE_LOST,
    RULE_HELD,
    RULE_UNRELEASED,
    RULE_CURVE,
    RULE_LIMIT,
    RULE_FLAT,
    RULE_IN_DOUBT,
    RULE_TOO_SHORT,
    RULE_UNSEEN,
    RULE_FAILURE,
    RULE_COUNT
};

/* The first is NULL. */
extern const char *const rule_names[RULE_COUNT];

/* Why a metric is inconclusive. */
enum doubt {
    DOUBT_TOO_FEW_CYCLES,
    DOUBT_NOT_CONFIRMED,
    DOUBT_LEVELS_OFF,
    DOUBT_NEAR_TOLERANCE,
    DOUBT_UNEVEN,
    DOUBT_NO_OWNER,
    DOUBT_MAY_BE_BOUNDED,
    DOUBT_MAY_BE_KERNEL_CACHE,
    DOUBT_MAY_BE_ARENA,
    DOUBT_SITE_MAY_RISE
};

/* A member that is zero asks for nothing. */
struct rules {
    double tolerance;
    double resolution;
    uint64_t first_stage;  /* cycles before the first decision */
    bool counts_pages;     /* an allocator takes pages in large steps long after the start */
    bool could_not_go_on;  /* the run cannot be made longer, so steady growth needs no longer run */
    bool is_short_of_time; /* cycles are so slow that a leak gets fewer of them */
    bool is_exact;         /* so a run that could not go on is decided by a few cycles that all agree */

    /* A leak needs `negligible` in all, and uneven movement passes below it. */
    double negligible;
    double certain; /* steady growth of so much in all is a leak, however soon */
    struct fewest_cycles {
        uint64_t for_a_pass, for_a_large_leak, for_an_even_leak, for_any_leak;
    } fewest_cycles;
};

/* Pages that are still being touched inside mappings of fixed size, and are left out of the growth of RSS. */
struct filling {
    double per_cycle;      /* 0 if there are none */
    double room;           /* that is left in those mappings */
    double to_see_the_end; /* how much more growth would show whether it stops there */
    bool is_shared, is_programs;
};

struct assessment {
    const char *unavailable; /* if set, nothing but was_not_recorded is */
    enum verdict verdict;
    enum doubt doubt;
    enum rule rule;        /* of a leak that no curve has shown */
    bool is_ignored;       /* by --metrics, so that it is neither of the verdicts to assessment_is */
    bool was_not_recorded; /* as in the results of a release that did not have the metric */
    bool has_growth;
    struct growth growth;
    double tolerance;
    struct filling filling;
};

/* How long a run must be before growth is called a leak. */
uint64_t cycles_to_confirm(uint64_t first_stage, bool is_short_of_time);

struct assessment judge_series(const struct series *series, struct rules rules);
/* For the metric that reached a ceiling: a leak however late it began. */
struct assessment judge_runaway(const struct series *series, struct rules rules);
/* Passes what is in doubt by no more than `negligible` in all, and raises its tolerance to say so. */
void assessment_pass_if_negligible(struct assessment *assessment, uint64_t cycles, double negligible);
/* For a run whose time is up: passes a metric in doubt if it has been flat for more than the last half of the
 * run, which no array that doubles can be, and for as long as a first stage asks. */
void assessment_pass_if_settled(struct assessment *assessment, const struct series *series,
                                struct rules rules);
/* The same, and also for a shorter flat end if the growth died down before it, as that of an array does not.
 */
void assessment_pass_if_phase_ended(struct assessment *assessment, const struct series *series,
                                    struct rules rules);
/* Whether the series would rule out a leak, were it not for the resolution. */
bool series_is_flat(const struct series *series, double tolerance);

void assessment_put_in_doubt(struct assessment *assessment, enum doubt doubt);
bool assessment_is(const struct assessment *assessment, enum verdict verdict);
/* Whether it is a leak, or grows as one would that is not proven yet. */
bool assessment_is_suspect(const struct assessment *assessment);

#endif
