#include "expect/tolerances.h"

#include <string.h>

#include "support/text.h"

bool tolerances_add(struct arena *arena, struct tolerances *tolerances, const char *text, struct error *error)
{
    const char *equals = strchr(text, '=');
    enum metric named = METRIC_COUNT;
    double per_cycle;
    if (equals && !metric_parse(text_trim(arena_copy(arena, text, (size_t)(equals - text))), &named, error))
        return false;
    if (!parse_size(equals ? equals + 1 : text, &per_cycle, error))
        return false;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        /* A tolerance for one metric holds against a bare size, in either order. */
        if (equals ? metric == named : metric_info[metric].is_bytes && !tolerances->was_named[metric]) {
            tolerances->per_cycle[metric] = per_cycle;
            tolerances->is_set[metric] = true;
        }
        tolerances->was_named[metric] |= metric == named;
    }
    return true;
}

void tolerances_for_case(struct tolerance_layers layers, const char *case_name,
                         double per_cycle[METRIC_COUNT])
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        per_cycle[metric] = metric_info[metric].default_tolerance;
        FOR_EACH (const struct tolerances, layer, layers)
            if (layer->is_set[metric] && (!layer->pattern || case_pattern_matches(layer->pattern, case_name)))
                per_cycle[metric] = layer->per_cycle[metric];
    }
}

struct string_list tolerances_as_flags(struct arena *arena, struct tolerance_layers layers,
                                       const char *case_name)
{
    double per_cycle[METRIC_COUNT];
    tolerances_for_case(layers, case_name, per_cycle);
    struct string_list flags = {0};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (per_cycle[metric] != metric_info[metric].default_tolerance)
            *APPEND(arena, &flags) =
                arena_format(arena, "%s=%.15g", metric_info[metric].name, per_cycle[metric]);
    return flags;
}

bool tolerances_include(struct tolerance_layers layers, enum metric metric)
{
    for (size_t i = 0; i < layers.count; i++)
        if (layers.items[i].is_set[metric])
            return true;
    return false;
}
