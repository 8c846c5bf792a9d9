#include "run/plan.h"

#include <stdlib.h>
#include <string.h>

#include "launch/unusable_gpus.h"
#include "support/text.h"

static bool is_word(const char *selector, const char *word)
{
    return strcasecmp(selector, word) == 0;
}

static const char *explain_missing_device(struct arena *arena, struct string_list selectors,
                                          const struct inventory *inventory)
{
    if (inventory->devices.count == 0)
        return devices_explain_none(arena, inventory);
    for (size_t i = 0; i < selectors.count; i++) {
        struct string_list others = {0};
        FOR_EACH (const struct listed_device, device, inventory->devices)
            if (!selector_matches(selectors.items[i], &device->details, device->index))
                *APPEND(arena, &others) = arena_format(arena, "%zu %s (%s)", device->index,
                                                       device->details.name, device->details.type);
        if (others.count == inventory->devices.count)
            return arena_format(arena, "no device matches '%s'; there is %s", selectors.items[i],
                                text_join(arena, others, ", "));
    }
    return NULL;
}

/* Or a run on a GPU's machine could be green without ever touching the GPU. */
static void note_unusable_cards(const struct workspace *workspace, struct plan *plan)
{
    struct arena *arena = workspace->arena;
    struct unusable_cards cards = cards_find_unusable(workspace, &plan->inventory);
    for (size_t i = 0; i < cards.count; i++) {
        const char *explanation = card_explain(arena, &cards.items[i]);
        if (plan->no_device) {
            plan->no_device = arena_format(arena, "%s; %s", plan->no_device, explanation);
        } else {
            *APPEND(arena, &plan->warnings) = arena_format(arena, "warning: %s", explanation);
            *APPEND(arena, &plan->notes) = arena_format(arena, "Not tested, because %s.", explanation);
        }
    }
}

/* Whether the driver, had it worked, might have given a device that was asked for. */
static bool may_be_wanted(const struct driver *driver, struct string_list selectors,
                          const struct inventory *inventory)
{
    for (size_t i = 0; i < selectors.count; i++) {
        const char *selector = selectors.items[i];
        size_t index = selector_is_index(selector) ? strtoul(selector, NULL, 10) : SIZE_MAX;
        bool took_its_index =
            index < inventory->devices.count && driver < inventory->devices.items[index].driver;
        if (is_word(selector, "all") || is_word(selector, "gpu") || took_its_index)
            return true;
    }
    return selectors.count == 0;
}

static void plan_absence(struct arena *arena, const char *name, struct absence absence, struct plan *plan)
{
    struct absence *kept = arena_alloc(arena, sizeof *kept);
    *kept = absence;
    *APPEND(arena, &plan->jobs) =
        (struct planned_job){.name = arena_format(arena, LISTING_CASE "@%s", name), .absence = kept};
}

static bool plan_against_baseline(struct arena *arena, const struct run_settings *settings,
                                  struct baseline *baseline, struct plan *plan, struct error *error)
{
    struct devices here = {0};
    for (size_t i = 0; i < plan->inventory.devices.count; i++)
        *APPEND(arena, &here) = &plan->inventory.devices.items[i].details;
    if (!baseline_pair_devices(arena, baseline, here, error))
        return IN_CONTEXT(error, "--baseline %s", settings->baseline);
    struct results gone = baseline_gone_devices(arena, baseline, settings->devices);
    for (size_t i = 0; i < gone.count && !settings->only; i++)
        plan_absence(
            arena, arena_format(arena, "gone-%zu", i),
            (struct absence){gone.items[i].device, {gone.items[i].verdict, gone.items[i].reason, NULL}, ""},
            plan);
    return true;
}

/* In turn, so that each shard gets its share of the slow families. What is absent fails every shard. */
static void keep_shard(struct shard shard, struct plan *plan)
{
    size_t kept = 0;
    for (size_t i = 0, dealt = 0; i < plan->jobs.count; i++) {
        struct planned_job job = plan->jobs.items[i];
        job.position = job.absence ? 0 : ++dealt;
        if (shard.count == 0 || job.absence || (dealt - 1) % shard.count + 1 == shard.number)
            plan->jobs.items[kept++] = job;
    }
    plan->jobs.count = kept;
}

static void plan_unusable_drivers(struct arena *arena, struct string_list selectors, bool drivers_were_named,
                                  const struct inventory *inventory, struct plan *plan)
{
    FOR_EACH (const struct unusable_driver, unusable, inventory->unusable) {
        /* One that nobody installed as a driver is only the reason why its card is unusable. */
        bool is_broken = unusable->failure.verdict != VERDICT_SKIP && !unusable->driver->is_unregistered;
        if (is_broken && (plan->no_device || may_be_wanted(unusable->driver, selectors, inventory)))
            plan_absence(arena, unusable->driver->name,
                         (struct absence){{.name = unusable->driver->origin, .id = unusable->driver->name},
                                          unusable->failure,
                                          unusable->output},
                         plan);
        else if (is_broken || (drivers_were_named && !plan->no_device))
            *APPEND(arena, &plan->warnings) =
                arena_format(arena, "%s is left out: %s", unusable->driver->origin, unusable->failure.reason);
    }
}

static const char *job_name(struct arena *arena, const struct job *job)
{
    const char *name = job->test_case->name;
    FOR_EACH (const struct parameter_value, parameter, job->parameters)
        if (parameter->was_set)
            name = arena_format(arena, "%s+%s=%llu", name, text_as_file_name(arena, parameter->name),
                                (unsigned long long)parameter->value);
    return arena_format(arena, "%s@%s", name, job->device->details.id);
}

static void plan_device(struct arena *arena, const struct listed_device *device, struct variants variants,
                        const struct profile *profile, struct plan *plan)
{
    *APPEND(arena, &plan->devices) = device;
    for (size_t i = 0; i < variants.count; i++) {
        const struct test_case *test_case = variants.items[i].test_case;
        struct job job = {test_case, device, variants.items[i].parameters};
        if (!profile->leaves_out[test_case->pace] || test_case->was_named)
            *APPEND(arena, &plan->jobs) = (struct planned_job){.name = job_name(arena, &job), .job = job};
        else if (!list_contains(plan->left_out, test_case->name))
            *APPEND(arena, &plan->left_out) = test_case->name;
    }
}

/* The job says which driver it needs, so no other is loaded and none can hang it. */
static struct drivers drivers_of_job(struct drivers drivers, const char *job)
{
    const char *device = strrchr(job, '@');
    for (size_t i = 0; device && i < drivers.count; i++) {
        size_t length = strlen(drivers.items[i].name);
        if (strcspn(device + 1, ".") == length && strncmp(device + 1, drivers.items[i].name, length) == 0)
            return (struct drivers){&drivers.items[i], 1};
    }
    return drivers;
}

/* Each case is loaded to describe it, which ctest would otherwise repeat for all of them in every test. */
static struct string_list cases_to_load(const struct workspace *workspace,
                                        const struct run_settings *settings)
{
    /* What --set and --shard mean depends on the other cases. */
    if (!settings->only || settings->parameters.count > 0 || settings->shard.count > 0)
        return settings->cases;
    const char *name =
        arena_format(workspace->arena, "%.*s", (int)strcspn(settings->only, "@"), settings->only);
    bool is_selected = settings->cases.count == 0;
    for (size_t i = 0; i < settings->cases.count; i++)
        is_selected = is_selected || case_pattern_matches(settings->cases.items[i], name);
    if (!is_selected || !list_contains(catalogue_names(workspace), name))
        return settings->cases;
    struct string_list alone = {0};
    *APPEND(workspace->arena, &alone) = name;
    return alone;
}

static bool keep_only(struct arena *arena, const char *name, struct plan *plan, struct error *error)
{
    struct string_list names = {0};
    for (size_t i = 0; i < plan->jobs.count; i++) {
        if (text_equal(plan->jobs.items[i].name, name)) {
            *plan = (struct plan){{&plan->jobs.items[i], 1}, plan->inventory, .variants = plan->variants};
            return true;
        }
        *APPEND(arena, &names) = plan->jobs.items[i].name;
    }
    if (plan->no_device)
        return true;
    return BAD_INPUT(error, "--only: there is no job '%s'; did you mean '%s'?", name,
                     names.count ? text_nearest(name, names) : "");
}

bool plan_make(const struct workspace *workspace, const struct run_settings *settings,
               struct baseline *baseline, struct plan *plan, struct error *error)
{
    struct arena *arena = workspace->arena;
    struct test_cases cases = {0};
    struct variants variants;
    struct drivers drivers;
    struct inventory inventory;
    if ((!settings->explore.is_alone &&
         !catalogue_select(workspace, cases_to_load(workspace, settings), &cases, error)) ||
        !variants_expand(arena, cases, settings->parameters, &variants, error) ||
        !drivers_find(workspace, settings->drivers, &drivers, error) ||
        !devices_list(workspace, settings->only ? drivers_of_job(drivers, settings->only) : drivers,
                      &inventory, error))
        return false;
    for (size_t i = 0; i < inventory.devices.count; i++)
        inventory.devices.items[i].details.no_execute = settings->no_execute;

    struct string_list selectors = settings->only ? (struct string_list){0} : settings->devices;
    *plan = (struct plan){.inventory = inventory,
                          .variants = variants,
                          .baseline = baseline,
                          .no_device = explain_missing_device(arena, selectors, &inventory)};
    if (settings->drivers.count == 0 && !settings->only)
        note_unusable_cards(workspace, plan);
    if (baseline && !plan_against_baseline(arena, settings, baseline, plan, error))
        return false;
    plan_unusable_drivers(arena, selectors, settings->drivers.count > 0, &inventory, plan);
    for (size_t i = 0; i < inventory.devices.count && !plan->no_device; i++)
        if (selectors_match(selectors, &inventory.devices.items[i].details, i))
            plan_device(arena, &inventory.devices.items[i], variants, settings->profile, plan);
    keep_shard(settings->shard, plan);
    return !settings->only || keep_only(arena, settings->only, plan, error);
}
