/* Screens sequences on one device, many to a worker. Screening only proposes: the judge decides. */
#ifndef CLLEAK_EXPLORE_SCREENER_H
#define CLLEAK_EXPLORE_SCREENER_H

#include <pthread.h>

#include "explore/variations.h"
#include "launch/job.h"

enum screening_outcome {
    SCREENED_FLAT,
    SCREENED_UNSETTLED, /* its heap neither repeats itself nor rises */
    SCREENED_GROWING,
    SCREENED_CRASH,
    SCREENED_HANG,
    SCREENED_UNSUPPORTED, /* it is not for this device, so it was not run */
    SCREENED_ONLY_FOR_CPUS,
    SCREENED_FAILED, /* a valid call gave an error */
    SCREENED_NOT_REFUSED,
    SCREENED_LACKS_ALLOCATION, /* the call returned before the allocation that was to fail */
    SCREENED_OUT_OF_TIME,      /* the deadline came first */
    SCREENED_UNAVAILABLE,      /* there is no worker, or clleak is interrupted */
};

static inline bool screening_ran_to_its_end(enum screening_outcome outcome)
{
    return outcome == SCREENED_FLAT || outcome == SCREENED_UNSETTLED || outcome == SCREENED_GROWING;
}

/* A refused call must leave no work for the driver's threads. Where they crash on it, and in which sequence,
 * is a matter of timing, so all such crashes have this one signature, which is also the name of their
 * finding. */
#define REFUSED_YET_RUN EXPLORE_FAMILY "refused_driver-thread"

struct screening {
    enum screening_outcome outcome;
    struct string_list
        signatures; /* of the stacks that grow, the fastest first, or of the one that crashed */
    struct string_list outside_builds; /* those of them that are not the compiler's */
    struct string_list lost; /* those whose blocks nothing points to, if each cycle generates code */
    struct string_list long_signatures; /* of the same stacks; each starts with its signature */
    struct findings sites;              /* the same stacks, with their rates */
    const char *reason;
    const struct call *failed_call;
    bool is_outside_calls; /* a crash, on a thread that was in no OpenCL call */
    bool was_alone;        /* no other sequence had run in its worker */
};

/* What the slow calls take on the device, in seconds; 0 for one that failed. */
struct device_timing {
    double context, first_launch;
    double hang; /* so long without progress counts as a hang */
};

struct screener;

/* Its strings are in the workspace's arena. */
struct screener *screener_open(const struct workspace *workspace, const struct listed_device *device);
/* Another for the same device, with a worker of its own. Comes after screener_describe_device. */
struct screener *screener_open_like(const struct screener *first);
/* Its caller holds the lock, which is given up while a worker is awaited. NULL, as at first, is none. */
void screener_set_lock(struct screener *screener, pthread_mutex_t *lock);
/* Fails with the reason why no worker starts. */
bool screener_describe_device(struct screener *screener, struct device_traits *traits, struct error *error);
/* Comes after screener_describe_device, which measures it. */
struct device_timing screener_timing(const struct screener *screener);
/* A sequence that is running then is broken off. There is none at first, nor with INFINITY. */
void screener_set_deadline(struct screener *screener, double deadline);
/* Takes a valid sequence. A thorough screening is longer, which lets a small cache fill. */
struct screening screener_run(struct screener *screener, const struct sequence *sequence, bool is_thorough);
/* From the next worker on. Its threads then take turns, which decides the driver's races differently. Returns
 * the setting before. */
bool screener_use_one_core(struct screener *screener, bool is_wanted);
/* The next sequence gets a new worker. */
void screener_stop(struct screener *screener);
uint64_t screener_cycles(const struct screener *screener);

#endif
