/* The environment of the measured process. */
#ifndef CLLEAK_LAUNCH_ENVIRONMENT_H
#define CLLEAK_LAUNCH_ENVIRONMENT_H

#include "launch/drivers.h"
#include "store/result.h"

/* clleak's own, for tools that load no driver. */
struct string_list environment_inherited(struct arena *arena);
/* The same with --env. */
struct string_list environment_of_user(const struct workspace *workspace);
/* With --env, and a loader that sees only the driver in `vendors_folder`. Kernel caches go to `cache_folder`,
 * or with NULL are the run's own. */
bool environment_for_driver(struct arena *arena, const struct workspace *workspace,
                            const struct driver *driver, const char *cache_folder,
                            struct string_list *environment, struct error *error);
/* Lets the process find the loader that came with clleak, if the machine has none. */
void environment_add_loader(struct arena *arena, const struct workspace *workspace,
                            struct string_list *environment);
/* Asks the loader to take the probe as a layer, outside any of the user's. */
void environment_add_layer(struct arena *arena, const struct workspace *workspace,
                           struct string_list *environment);

struct probe_settings {
    const char *cycle_function; /* NULL for a kernel launch */
    bool records_calls, is_per_test;
};

/* The user's own, with the probe preloaded and as a layer. */
bool environment_for_watching(struct arena *arena, const struct workspace *workspace,
                              struct probe_settings settings, struct string_list *environment,
                              struct error *error);
/* What the user's environment and --env make of one variable; NULL if that is unset or empty. */
const char *environment_value(const struct workspace *workspace, const char *name);

/* Whether a NAME=VALUE is on the list of those that may be saved in results. */
bool environment_may_be_saved(const char *variable);
struct named_texts environment_to_save(const struct workspace *workspace);

#endif
