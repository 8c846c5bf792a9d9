/* Whether two leaks are the same one. docs/known-leaks.md has the rules.
 *
 * A site is a finding that is cut down to what identifies it. */
#ifndef CLLEAK_EXPECT_SITE_H
#define CLLEAK_EXPECT_SITE_H

#include "store/result.h"

enum likeness {
    SITE_DIFFERS,
    SITE_MAY_BE_SAME,
    SITE_IS_SAME
};

struct site_likeness {
    enum likeness likeness;
    const char *doubt; /* set with SITE_MAY_BE_SAME */
};

struct finding site_of(struct arena *arena, const struct finding *finding, const struct device *device);
/* Takes what backtrace_top gives. */
struct finding site_of_failure(struct arena *arena, struct stack top, const struct device *device);
/* Of its crash, or of its heap, references and commands, which are the findings that have a stack. */
struct findings result_sites(struct arena *arena, const struct result *result);
struct site_likeness site_compare(const struct finding *accepted, const struct finding *now);
/* "pocl_create_memobject of libpocl.so.2 in clSVMAlloc" */
const char *site_describe(struct arena *arena, const struct finding *site);

/* The rest is about all sites of a leak, and is in site_sets.c. */

enum site_change {
    SITES_AS_ACCEPTED,
    SITES_UNSURE,
    SITES_FASTER,
    SITES_NEW
};

bool site_change_is_worse(enum site_change change, enum site_change other);

struct site_match {
    enum site_change change;
    const char *reason;      /* for any other change than SITES_AS_ACCEPTED */
    struct findings changed; /* the sites that are not as accepted */
    bool some_are_absent;    /* of the accepted ones */
};

/* `unnamed_bytes` a cycle were accepted without a site. */
struct site_match sites_match(struct arena *arena, struct findings accepted, double unnamed_bytes,
                              struct findings now);
/* The same for a leak's result. If that has no site, a case is taken to be as accepted, since its calls are
 * the same; a program may have changed in any way. */
struct site_match result_sites_match(struct arena *arena, struct findings accepted, double unnamed_bytes,
                                     const struct result *result);
/* What grows on the result's heap that its sites do not account for. */
double unnamed_bytes_of(const struct result *result, struct findings sites);
/* Whether each is one of the accepted ones, at whatever rate. */
bool sites_are_among(struct findings sites, struct findings accepted);
/* What stays accepted after a run: the sites as that run saw them, and those that it did not see. With
 * `keeps_rates`, one that is as accepted keeps its accepted rate, so that small rises add up. */
struct findings sites_hand_on(struct arena *arena, struct findings accepted, struct findings now,
                              bool keeps_rates);
/* With that many times as many blocks or objects. */
struct finding site_scaled(struct finding site, double factor);
/* Adds each site, or raises the rate of the one that is the same. */
void sites_add(struct arena *arena, struct findings *sites, struct findings more);

#endif
