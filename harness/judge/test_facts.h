/* What is known of the tests of one process, and of what each has left. */
#ifndef CLLEAK_JUDGE_TEST_FACTS_H
#define CLLEAK_JUDGE_TEST_FACTS_H

#include "judge/judge.h"
#include "wire/tests.h"

enum kept_kind {
    KEPT_REFERENCES,
    KEPT_OWN_HEAP,
    KEPT_DRIVERS_HEAP,
    KEPT_KIND_COUNT
};

/* What one test has left at one site. */
struct kept {
    uint32_t test; /* from 1; 0 for a site that is no test's */
    enum kept_kind kind;
    enum object_type object_type;
    uint64_t allocation; /* the same for sites that differ only in their callers */
    uint64_t line;       /* the same for sites of one line of the user's; 0 until a trend is to be judged */
    struct wire_level level, at_last_check;
    struct wire_level rise; /* over `rising_runs` of a test that keeps more each time */
    int64_t lost, unreleased_at_exit;
    uint32_t lost_visits;
    /* A script's own call into a library made it, and only a pointer that may be an old one leads there. */
    bool may_be_lost;
};

enum repetition {
    NOT_REPEATED, /* or too seldom to tell */
    KEEPS_NO_MORE,
    KEEPS_MORE
};

struct test_facts {
    const char *name;
    enum test_ending ending; /* of its first run */
    enum repetition repetition;
    uint32_t runs, runs_at_last_check, rising_runs;
    int64_t at_last_check[KEPT_KIND_COUNT];
    struct run_history {
        int64_t before_latest_run;
        uint32_t quiet_runs;  /* since one has added something */
        uint32_t adding_runs; /* since the last check */
        bool has_resumed;     /* a run has added something after a quiet one */
    } history[KEPT_KIND_COUNT];
    double seconds, seconds_of_first_run;
    const char *unseen[METRIC_COUNT]; /* why the probe may have missed references or blocks */
    bool has_stopped;                 /* keeping more, at a check; between two, that may be only a pause */
    bool has_failed_again, was_scanned;
    bool is_settled; /* the suite has been told that it need not repeat it */
};

struct suite_facts {
    struct {
        struct test_facts *items;
        size_t count;
    } tests;
    struct {
        struct kept *items;
        size_t count;
    } sites;
    const double *tolerances;
    const bool *is_ignored;
    bool can_repeat, is_whole_process;
};

static inline struct test_facts *facts_of(const struct suite_facts *suite, uint32_t test)
{
    return &suite->tests.items[test - 1];
}

static inline enum metric metric_of(enum kept_kind kind)
{
    return kind == KEPT_REFERENCES ? METRIC_OBJECTS : METRIC_HEAP;
}

static inline int64_t amount_of(enum kept_kind kind, struct wire_level level)
{
    return kind == KEPT_REFERENCES ? level.count : level.bytes;
}

static inline bool counts_for(const struct suite_facts *suite, const struct kept *kept, uint32_t test)
{
    return kept->test == test && kept->level.count > 0 && !suite->is_ignored[metric_of(kept->kind)];
}

static inline int64_t total_of(const struct suite_facts *suite, uint32_t test, enum kept_kind kind)
{
    int64_t total = 0;
    FOR_EACH (const struct kept, kept, suite->sites)
        total += counts_for(suite, kept, test) && kept->kind == kind ? amount_of(kind, kept->level) : 0;
    return total;
}

#endif
