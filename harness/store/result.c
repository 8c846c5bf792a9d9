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

bool devices_are_same(const struct device *a, const struct device *b)
{
    return text_same(a->id, b->id) && text_same(a->name, b->name) && text_same(a->platform, b->platform) &&
           text_same(a->driver_version, b->driver_version) && text_same(a->machine, b->machine);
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

struct outcome result_outcome(const struct result *result)
{
    if (!result)
        return (struct outcome){.verdict = VERDICT_SKIP};
    bool teardown_failed = result->teardown.reason && result->teardown.verdict > VERDICT_SKIP;
    return (struct outcome){result->verdict, result->metrics, result->intended, teardown_failed};
}
