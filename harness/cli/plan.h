/* What a run will do: which cases, on which devices. */
#ifndef CLLEAK_CLI_PLAN_H
#define CLLEAK_CLI_PLAN_H

#include "cli/options.h"
#include "measure/trial.h"

/* The case of a result that stands for a driver whose devices could not be listed. */
#define LISTING_CASE "driver/list-devices"

struct planned_job {
    const char *name; /* CASE[+NAME=VALUE...]@DEVICE_ID */
    struct job job;
    const struct unusable_driver *broken_driver; /* if set, there is no `job` */
};

struct plan {
    struct {
        struct planned_job *items;
        size_t count;
    } jobs;
    struct string_list left_out;
    struct string_list warnings;
    const char *no_device; /* set when a device that was asked for is not there */
};

/* Whether any value of --device selects the device; none selects all. */
bool selectors_match(struct string_list selectors, const struct device *device, size_t index);
bool plan_make(const struct rig *rig, const struct options *options, struct plan *plan, struct error *error);

#endif
