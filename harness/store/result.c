#include "store/result.h"

#include <string.h>

#include "support/text.h"

const char *const known_status_names[KNOWN_STATUS_COUNT] = {"known", "exceeded", "fixed", "unsure"};
const char *const change_names[CHANGE_COUNT] = {"regressed", "worse", "unknown", "removed",
                                                "added",     "fixed", "better",  "same"};

bool result_is_of_a_program(const struct result *result)
{
    return result->kind == RESULT_PROCESS || result->kind == RESULT_TEST || result->kind == RESULT_LOG;
}

bool result_counts_runs_of_a_test(const struct result *result)
{
    return text_same(result->cycle, CYCLE_OF_TEST);
}

bool result_is_of_explore(const struct result *result)
{
    return result->kind == RESULT_SEQUENCE || result->kind == RESULT_SCREENING;
}

bool result_has_sequences(const struct result *result)
{
    return result_is_of_explore(result) && result->sequences.count > 0;
}

bool result_is_of_listing(const struct result *result)
{
    return text_equal(result->case_name, LISTING_CASE);
}

bool result_is_of_own_case(const struct result *result)
{
    return text_starts_with(result->case_name, "own/");
}

bool device_is_cpu(const struct device *device)
{
    return text_same(device->type, "cpu");
}

bool devices_are_same(const struct device *a, const struct device *b)
{
    return text_same(a->id, b->id) && text_same(a->name, b->name) && text_same(a->platform, b->platform) &&
           text_same(a->driver_version, b->driver_version) && text_same(a->machine, b->machine) &&
           a->no_execute == b->no_execute;
}

struct string_list result_settings(struct arena *arena, const struct result *result)
{
    struct string_list settings = {0};
    FOR_EACH (const struct parameter_value, parameter, result->parameters)
        if (parameter->was_set)
            *APPEND(arena, &settings) =
                arena_format(arena, "%s=%llu", parameter->name, (unsigned long long)parameter->value);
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

struct judgement result_judgement(const struct result *result)
{
    return (struct judgement){result->verdict, result->reason,   result->signal,
                              result->limit,   result->teardown, result->decided_by};
}

const char *result_caveat(const struct result *result)
{
    bool may_be_drivers = verdict_is_failure(result->verdict) ||
                          verdict_is_failure(result->teardown.verdict) ||
                          result_has_cause(result, CAUSE_DRIVER) || result_has_cause(result, CAUSE_UNKNOWN);
    return result->cancellations > 0 && may_be_drivers
               ? "a command was cancelled, after which every call on its context, releases included, is "
                 "implementation-defined; as far as this result needs that, the OpenCL specification allows "
                 "the "
                 "driver this freedom"
               : NULL;
}

void result_set_judgement(struct result *result, struct judgement judgement)
{
    result->verdict = judgement.verdict;
    result->decided_by = judgement.rule;
    result->reason = judgement.reason;
    result->signal = judgement.signal;
    result->limit = judgement.limit;
    result->teardown = judgement.teardown;
}

const char *result_label(struct arena *arena, const struct result *result)
{
    const char *title = result_title(arena, result);
    const char *rank = result->rank ? arena_format(arena, "rank %s, ", result->rank) : "";
    return result->pid > 0 && result->kind != RESULT_TEST
               ? arena_format(arena, "%s (%spid %llu)", title, rank, (unsigned long long)result->pid)
               : title;
}

void result_note_trend(struct result *result, enum metric metric, const struct series *series)
{
    const struct assessment *assessment = &result->metrics[metric];
    result->trends[metric].known = !metric_info[metric].is_evidence_only && assessment->has_growth &&
                                   assessment->verdict != VERDICT_PASS;
    bool leaks = result->trends[metric].known && assessment->verdict == VERDICT_LEAK;
    result->trends[metric].slowed_to = leaks ? growth_at_end(series, assessment->growth) : 0;
    result->trends[metric].has_slowed =
        leaks && result->trends[metric].slowed_to < assessment->growth.per_cycle;
    double from = (double)assessment->growth.from_cycle;
    double length = ((double)series->last.cycle - from) / TREND_LENGTH;
    double next = (double)series->last.value;
    for (int i = TREND_LENGTH; result->trends[metric].known && i-- > 0;) {
        struct stretch part = series_between(series, from + i * length, from + (i + 1) * length);
        next = result->trends[metric].floors[i] = part.count > 0 ? stretch_floor(part, 0) : next;
    }
}

void result_note_kernel_growth(struct result *result, const struct kernel_judgement *judgement,
                               enum after_exit after_exit)
{
    memcpy(result->kernel_memory.parts, judgement->growth, sizeof judgement->growth);
    result->kernel_memory.after_exit = after_exit;
}

bool result_has_cause(const struct result *result, enum cause cause)
{
    FOR_EACH (const struct cause_share, share, result->causes)
        if (share->cause == cause)
            return true;
    return result->verdict == VERDICT_LEAK && result->blame.cause == cause;
}

void result_set_causes(struct arena *arena, struct result *result, struct evidence *evidence)
{
    result->causes = judge_causes(arena, evidence);
    result->blame = (struct blame){result->causes.items->cause, result->causes.items->reason};
    bool is_usage = result_has_cause(result, CAUSE_USAGE);
    /* What unreleased objects hold is their share, and no finding of its own. */
    result->findings = (struct findings){0};
    FOR_EACH (const struct finding, finding, evidence->findings)
        if (finding->kind == FINDING_COMMAND
                ? is_usage
                : finding->kind != FINDING_HEAP || !is_usage ||
                      (finding->owner != CAUSE_USAGE && result_has_cause(result, finding->owner)))
            *APPEND(arena, &result->findings) = *finding;
}
