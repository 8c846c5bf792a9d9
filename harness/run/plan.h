/* What a run will do: which cases, on which devices. */
#ifndef CLLEAK_RUN_PLAN_H
#define CLLEAK_RUN_PLAN_H

#include "cli/options.h"
#include "expect/baseline.h"
#include "run/case_run.h"
#include "run/variants.h"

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
    const struct absence *absence; /* if set, there is no `job` */
};

struct plan {
    struct {
        struct planned_job *items;
        size_t count;
    } jobs;
    struct inventory inventory;
    struct variants variants;
    struct string_list left_out;
    struct string_list warnings;
    struct string_list notes; /* to keep with the results */
    const char *no_device;    /* set when a device that was asked for is not there */
};

/* Whether any value of --device selects the device; none selects all. */
bool selectors_match(struct string_list selectors, const struct device *device, size_t index);
/* Pairs the devices of `baseline`, unless that is NULL. */
bool plan_make(const struct workspace *workspace, const struct options *options, struct baseline *baseline,
               struct plan *plan, struct error *error);

#endif
