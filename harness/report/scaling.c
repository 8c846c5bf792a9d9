/* Whether a leak scales with a parameter that was run with several values. */
#include "report/phrases.h"

#include "support/text.h"
#include "support/units.h"

struct sweep {
    const struct result *smallest, *largest;
    size_t parameter;
};

static bool is_same_job(const struct result *a, const struct result *b)
{
    return text_equal(a->case_name, b->case_name) && a->device.id &&
           devices_are_same(&a->device, &b->device) && a->parameters.count == b->parameters.count;
}

static bool differs_only_in(const struct result *a, const struct result *b, size_t parameter)
{
    for (size_t i = 0; i < a->parameters.count; i++)
        if (i != parameter && a->parameters.items[i].value != b->parameters.items[i].value)
            return false;
    return true;
}

static uint64_t value_in(const struct result *result, size_t parameter)
{
    return result->parameters.items[parameter].value;
}

/* A case's variants are neighbours in the results. */
static struct sweep sweep_through(const struct result *results, size_t count, const struct result *member,
                                  size_t parameter)
{
    struct sweep sweep = {NULL, NULL, parameter};
    for (const struct result *other = results; other < results + count; other++) {
        if (!verdict_is_decided(other->verdict) || !differs_only_in(member, other, parameter))
            continue;
        if (!sweep.smallest || value_in(other, parameter) < value_in(sweep.smallest, parameter))
            sweep.smallest = other;
        if (!sweep.largest || value_in(other, parameter) > value_in(sweep.largest, parameter))
            sweep.largest = other;
    }
    return sweep;
}

static const char *phrase_ends(struct arena *arena, struct sweep sweep, enum metric metric,
                               const char *answer)
{
    return arena_format(arena, "%s on %s: %s %s: %s %s a cycle at %s, %s at %s", sweep.smallest->case_name,
                        sweep.smallest->device.id, answer,
                        sweep.smallest->parameters.items[sweep.parameter].name, metric_info[metric].name,
                        metric_format(metric, sweep.smallest->metrics[metric].growth.per_cycle).text,
                        format_count(value_in(sweep.smallest, sweep.parameter)).text,
                        metric_format(metric, sweep.largest->metrics[metric].growth.per_cycle).text,
                        format_count(value_in(sweep.largest, sweep.parameter)).text);
}

static const char *phrase_sweep(struct arena *arena, struct sweep sweep)
{
    const char *sentence = NULL;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct assessment *small = &sweep.smallest->metrics[metric];
        const struct assessment *large = &sweep.largest->metrics[metric];
        if (metric == METRIC_OBJECTS || metric == METRIC_KERNEL_MEMORY ||
            metric_info[metric].is_evidence_only || !small->has_growth || !large->has_growth ||
            (small->verdict != VERDICT_LEAK && large->verdict != VERDICT_LEAK))
            continue;
        if (large->verdict == VERDICT_LEAK &&
            growth_exceeds(large->growth, small->growth, FACTOR_THAT_SCALES))
            return phrase_ends(arena, sweep, metric, "the leak scales with");
        bool is_level = large->growth.high < FACTOR_THAT_STAYS_LEVEL * small->growth.low;
        if (!sentence)
            sentence = phrase_ends(arena, sweep, metric,
                                   is_level ? "the leak does not scale with"
                                            : "it is unclear whether the leak scales with");
    }
    return sentence;
}

static void phrase_variants(struct arena *arena, const struct result *results, size_t count,
                            struct string_list *sentences)
{
    for (const struct result *member = results; member < results + count; member++) {
        for (size_t parameter = 0; parameter < member->parameters.count; parameter++) {
            struct sweep sweep = sweep_through(results, count, member, parameter);
            const char *sentence =
                sweep.smallest == member && sweep.largest != member ? phrase_sweep(arena, sweep) : NULL;
            if (sentence)
                *APPEND(arena, sentences) = sentence;
        }
    }
}

struct string_list phrase_scaling(struct arena *arena, const struct run *run)
{
    enum {
        MOST_VARIANTS = 1000
    };
    struct string_list sentences = {0};
    const struct result *results = run->results.items;
    for (size_t first = 0, count; first < run->results.count; first += count) {
        count = 1;
        while (first + count < run->results.count && count < MOST_VARIANTS &&
               is_same_job(&results[first], &results[first + count]))
            count++;
        phrase_variants(arena, results + first, count, &sentences);
    }
    return sentences;
}
