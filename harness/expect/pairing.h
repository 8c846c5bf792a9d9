/* Pairs the devices and results of two runs, and says what changed. docs/regressions.md has the rules. */
#ifndef CLLEAK_EXPECT_PAIRING_H
#define CLLEAK_EXPECT_PAIRING_H

#include "store/result.h"

/* A missing result counts as a skip. */
struct outcome {
    enum verdict verdict;
    const struct assessment *metrics;
    bool intended;
    bool teardown_failed;
};

struct difference {
    enum change change;
    enum metric metric; /* that shows it best; METRIC_COUNT if neither leaks */
};

/* Takes NULL for a result that is missing. */
struct outcome result_outcome(const struct result *result);
struct difference outcomes_compare(struct outcome before, struct outcome after);
/* Whether both leak, at rates that are shown neither to differ nor to be the same. */
bool rates_are_unsettled(struct outcome before, struct outcome after);
bool narrower_interval_would_settle(struct outcome before, struct outcome after);
bool change_is_regression(enum change change);

struct devices {
    const struct device **items;
    size_t count;
};

/* Either side is NULL if it has no partner. */
struct device_pair {
    const struct device *before, *after;
};

struct device_pairs {
    struct device_pair *items;
    size_t count;
};

struct result_pair {
    const char *title;
    size_t devices; /* the index of their pair */
    const struct result *before, *after;
    struct difference difference;
};

struct comparison {
    struct device_pairs devices;
    struct {
        struct result_pair *items; /* by device, then by title */
        size_t count;
    } results;
};

/* Those that were there to be measured, each once. */
struct devices devices_of_run(struct arena *arena, const struct run *run);
/* One pair for each of `after`, in its order, and then those of `before` that have gone. */
struct device_pairs devices_pair(struct arena *arena, struct devices before, struct devices after);
/* Fails if all of one side, and none of the other, ran under --no-execute. */
bool devices_check_comparable(struct devices before, struct devices after, struct error *error);
/* A new build of the same version is another driver too. */
bool driver_has_changed(const struct device *before, const struct device *after);
struct comparison runs_compare(struct arena *arena, const struct run *before, const struct run *after);

struct baseline {
    struct run run;
    struct device_pairs devices; /* with those of the new run */
};

/* Gives each leak the rate that it had when it was accepted, so that small rises add up. */
bool baseline_load(struct arena *arena, const char *path, struct run *run, struct error *error);
/* NULL if the baseline has no such result. */
/* The result on that device which stands for a sequence of explore that has none of its own; or NULL. */
const struct result *run_find_cover(const struct run *run, const struct device *device, const char *sequence);
const struct result *baseline_find(struct arena *arena, const struct baseline *baseline,
                                   const struct result *result);
/* Comes after expectation_apply. Sets the result's `baseline`, and may change `expected`. */
void baseline_apply(struct arena *arena, const struct baseline *baseline, struct result *result);
/* "pass", "crash" or "leak, heap +568 B/cycle", for the metric of a difference. */
const char *result_in_brief(struct arena *arena, const struct result *result, enum metric metric);

#endif
