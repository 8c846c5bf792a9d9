#include "store/result.h"

#include "support/text.h"

const char *const known_status_names[KNOWN_STATUS_COUNT] = {"known", "exceeded", "fixed"};

const char *named_text_find(struct named_texts texts, const char *name)
{
    for (size_t i = 0; i < texts.count; i++)
        if (text_equal(texts.items[i].name, name))
            return texts.items[i].text;
    return NULL;
}

static bool are_same(const char *a, const char *b)
{
    return a == b || (a && b && text_equal(a, b));
}

bool devices_are_same(const struct device *a, const struct device *b)
{
    return are_same(a->id, b->id) && are_same(a->name, b->name) && are_same(a->platform, b->platform) &&
           are_same(a->driver_version, b->driver_version);
}

struct string_list result_settings(struct arena *arena, const struct result *result)
{
    struct string_list settings = {0};
    for (size_t i = 0; i < result->parameters.count; i++) {
        const struct parameter_value *parameter = &result->parameters.items[i];
        if (parameter->was_set)
            *APPEND(arena, &settings) =
                arena_format(arena, "%s=%llu", parameter->name, (unsigned long long)parameter->value);
    }
    return settings;
}

const char *result_title(struct arena *arena, const struct result *result)
{
    struct string_list settings = result_settings(arena, result);
    return settings.count > 0
               ? arena_format(arena, "%s %s", result->case_name, text_join(arena, settings, " "))
               : result->case_name;
}

void result_set_unmeasured(struct result *result, const char *reason)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        result->metrics[metric] = (struct assessment){.unavailable = reason};
}
