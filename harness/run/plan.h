/* What a run will do: which cases, on which devices. */
#ifndef CLLEAK_RUN_PLAN_H
#define CLLEAK_RUN_PLAN_H

#include "expect/baseline.h"
#include "expect/tolerances.h"
#include "run/case_run.h"

/* What the user asked of a run. */
struct run_settings {
    struct string_list cases, devices, drivers, parameters;
    struct string_list known_files;
    bool no_known, no_execute, resume;
    bool looks_harder; /* for leaks that depend on timing, since the run may become a baseline */
    const char *baseline, *only, *out;
    struct metric_choice {
        const char *names; /* as --metrics gave them; NULL for all */
        bool is_ignored[METRIC_COUNT];
    } metrics;
    const struct profile *profile;
    uint64_t cycles;
    double memory_limit; /* this and the next are 0 if the runner is to choose */
    uint64_t jobs;
    struct tolerance_layers tolerances;
    struct shard {
        uint64_t number, count; /* both 0 for a whole run */
    } shard;
    struct {
        bool is_wanted, is_alone; /* alone: without the catalogue */
        bool fails_allocations;
        struct string_list patterns;
        double matrix_seconds; /* 0 for the profile's */
        double duration;       /* of the random sequences */
        uint64_t seed;
    } explore;
};

struct variant {
    const struct test_case *test_case;
    struct parameter_values parameters;
};

struct variants {
    struct variant *items;
    size_t count;
};

/* Takes the NAME=VALUE[,VALUE...] of --set. A case without that parameter runs once, as it is. */
bool variants_expand(struct arena *arena, struct test_cases cases, struct string_list assignments,
                     struct variants *variants, struct error *error);

/* A driver that gave no device, or a device of the baseline that has gone. */
struct absence {
    struct device device;
    struct failure failure;
    const char *output;
};

struct planned_job {
    const char *name;  /* CASE[+NAME=VALUE...]@DEVICE_ID */
    uint64_t position; /* among the jobs of all shards */
    struct job job;
    struct test_case
        *uncompiled_case;          /* the job's, if it is compiled only when the job starts, beside others */
    const struct absence *absence; /* if either is set, there is no `job` */
    const struct result *result;   /* of a screening */
};

struct plan {
    struct {
        struct planned_job *items;
        size_t count;
    } jobs;
    struct inventory inventory;
    struct {
        const struct listed_device **items;
        size_t count;
    } devices; /* those that were selected */
    struct variants variants;
    size_t jobs_at_once;             /* set by the runner */
    const struct baseline *baseline; /* may be NULL */
    struct string_list left_out;
    struct string_list warnings;
    struct string_list notes; /* to keep with the results */
    const char *no_device;    /* set when a device that was asked for is not there */
};

/* Pairs the devices of `baseline`, unless that is NULL. */
bool plan_make(const struct workspace *workspace, const struct run_settings *settings,
               struct baseline *baseline, struct plan *plan, struct error *error);

#endif
