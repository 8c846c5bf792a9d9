/* What a run consists of, so that it goes on only as it began. */
#include "run/provenance.h"

#include <stdlib.h>
#include <string.h>

#include "launch/environment.h"

static const char *describe_file(struct arena *arena, const char *path, enum checksum_kind kind)
{
    const char *checksum;
    struct error ignored;
    return path && checksum_of_file(arena, path, kind, &checksum, &ignored) ? checksum : "unreadable";
}

static const char *describe_cases(struct arena *arena, struct variants variants, enum checksum_kind kind)
{
    struct string_list words = {0};
    for (size_t i = 0; i < variants.count; i++) {
        const struct test_case *test_case = variants.items[i].test_case;
        struct result titled = {test_case->name, .parameters = variants.items[i].parameters};
        *APPEND(arena, &words) = result_title(arena, &titled);
        *APPEND(arena, &words) = test_case->was_named && test_case->pace != PACE_FAST ? "named" : "";
        *APPEND(arena, &words) =
            describe_file(arena, test_case->source ? test_case->source : test_case->module, kind);
    }
    return arena_format(arena, "%zu with the checksum %.16s", variants.count,
                        checksum_of_text(arena, text_join(arena, words, "\n"), kind));
}

static const char *describe_devices(struct arena *arena, const struct run_settings *settings,
                                    const struct inventory *inventory, enum checksum_kind kind)
{
    struct string_list devices = {0};
    for (size_t i = 0; i < inventory->devices.count; i++) {
        const struct device *device = &inventory->devices.items[i].details;
        if (settings->only || selectors_match(settings->devices, device, i))
            *APPEND(arena, &devices) = arena_format(
                arena, "%s (%s, driver %s, build %s)", device->id, device->name, device->driver_version,
                device->build_id ? device->build_id : describe_file(arena, device->library, kind));
    }
    return text_join(arena, devices, ", ");
}

static const char *describe_tolerances(struct arena *arena, struct tolerance_layers layers)
{
    struct string_list parts = {0};
    for (size_t i = 0; i < layers.count; i++)
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            if (layers.items[i].is_set[metric])
                *APPEND(arena, &parts) = arena_format(
                    arena, "%s=%.15g for %s", metric_info[metric].name, layers.items[i].per_cycle[metric],
                    layers.items[i].pattern ? layers.items[i].pattern : "all");
    return text_join(arena, parts, ", ");
}

static const char *describe_environment(const struct workspace *workspace, enum checksum_kind kind)
{
    struct arena *arena = workspace->arena;
    struct named_texts saved = environment_to_save(workspace);
    struct string_list variables = {0};
    for (size_t i = 0; i < saved.count; i++)
        *APPEND(arena, &variables) = arena_format(arena, "%s=%s", saved.items[i].name, saved.items[i].text);
    for (size_t i = 0; i < workspace->user_environment.count; i++) {
        const char *variable = workspace->user_environment.items[i];
        if (environment_may_be_saved(variable))
            continue;
        /* The value may be a secret, so the checksum is too short to give it away. */
        const char *start = arena_copy(arena, checksum_of_text(arena, variable, kind), 16);
        *APPEND(arena, &variables) = arena_format(arena, "%.*s=(%04llx)", (int)strcspn(variable, "="),
                                                  variable, strtoull(start, NULL, 16) % 0xFFF1);
    }
    list_sort(variables);
    return text_join(arena, variables, " ");
}

static const char *unless_zero(struct arena *arena, double number)
{
    return number > 0 ? arena_format(arena, "%.15g", number) : NULL;
}

struct named_texts resume_facts(const struct workspace *workspace, const struct run_settings *settings,
                                const struct plan *plan, const struct baseline *baseline,
                                enum checksum_kind kind)
{
    struct arena *arena = workspace->arena;
    const struct named_text facts[] = {
        {"clleak", CLLEAK_VERSION},
        {"checksums", kind == CHECKSUM_SHA256 ? "SHA-256" : NULL},
        {"devices", describe_devices(arena, settings, &plan->inventory, kind)},
        {"profile", settings->profile->name},
        {"no-execute", settings->no_execute ? "yes" : NULL},
        {"cases", describe_cases(arena, plan->variants, kind)},
        {"explore", settings->explore.is_wanted
                        ? arena_format(arena, "%s, seed %llu, %g s",
                                       settings->explore.patterns.count
                                           ? text_join(arena, settings->explore.patterns, " ")
                                           : "the matrix",
                                       (unsigned long long)settings->explore.seed, settings->explore.duration)
                        : NULL},
        {"matrix-time", unless_zero(arena, settings->explore.matrix_seconds)},
        {"allocation-failures", settings->explore.fails_allocations ? "yes" : NULL},
        {"only", settings->only},
        {"metrics", settings->metrics.names},
        {"shard", settings->shard.count ? arena_format(arena, "%zu/%zu", (size_t)settings->shard.number,
                                                       (size_t)settings->shard.count)
                                        : NULL},
        {"cycles", unless_zero(arena, (double)settings->cycles)},
        {"tolerances", describe_tolerances(arena, settings->tolerances)},
        {"timeout", unless_zero(arena, workspace->timeout)},
        {"memory-limit", unless_zero(arena, settings->memory_limit)},
        {"environment", describe_environment(workspace, kind)},
        {"known", settings->no_known ? "--no-known" : text_join(arena, settings->known_files, ", ")},
        {"baseline", baseline ? baseline->run.started : NULL},
    };
    struct named_texts given = {0};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (facts[i].text && *facts[i].text)
            *APPEND(arena, &given) =
                (struct named_text){facts[i].name, text_as_utf8(arena, facts[i].text, SIZE_MAX)};
    return given;
}

enum checksum_kind resume_checksum_kind(struct named_texts stored)
{
    return named_text_find(stored, "checksums") ? CHECKSUM_SHA256 : CHECKSUM_CASELESS;
}

bool resume_check(struct named_texts stored, struct named_texts now, struct error *error)
{
    if (stored.count == 0)
        return BAD_INPUT(error, "these results did not come from clleak run");
    for (size_t i = 0; i < stored.count + now.count; i++) {
        const char *name = i < stored.count ? stored.items[i].name : now.items[i - stored.count].name;
        const char *before = named_text_find(stored, name);
        const char *after = named_text_find(now, name);
        if (!text_same(before, after))
            return BAD_INPUT(error, "the run began with %s: %.900s; now: %.900s", name,
                             before ? before : "none", after ? after : "none");
    }
    return true;
}
