#include "judge/judge.h"

#include <math.h>

struct rules rules_for_metric(const struct measurements *measured, enum metric metric, double tolerance)
{
    return (struct rules){tolerance, fmax(metric_info[metric].resolution, (double)measured->steps[metric]),
                          .counts_pages = metric_counts_pages(metric)};
}

void judge_metrics(const struct measurements *measured, const struct rule_set *rules,
                   struct assessment metrics[METRIC_COUNT])
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const char *unavailable = measured->unavailable[metric];
        if (!unavailable && measured->metrics[metric].last.cycle == 0)
            unavailable = measured->cycles == 0 ? "the process ended before its first sample"
                                                : "procfs gave no figure for the process";
        if (metric == METRIC_KERNEL_MEMORY && !measured->unavailable[metric])
            metrics[metric] = judge_kernel_bound(&measured->kernel, rules->metrics[metric].tolerance);
        else if (unavailable)
            metrics[metric] = (struct assessment){.unavailable = unavailable};
        else
            metrics[metric] = judge_series(&measured->metrics[metric], rules->metrics[metric]);
    }
    judge_bounded_growth(&measured->pages, rules->metrics[METRIC_RSS], rules->has_own_allocator, metrics);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        metrics[metric].is_ignored = measured->is_ignored[metric];
}

void judge_coarse_metrics(struct arena *arena, const struct measurements *measured, double most_cycles,
                          struct assessment metrics[METRIC_COUNT])
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        struct assessment *assessment = &metrics[metric];
        double step = (double)measured->steps[metric];
        if ((metric == METRIC_RSS || metric == METRIC_DEVICE_MEMORY) &&
            assessment_is(assessment, VERDICT_INCONCLUSIVE) && step > metric_info[metric].resolution &&
            step >= assessment->tolerance * most_cycles / 2 &&
            series_is_flat(&measured->metrics[metric], assessment->tolerance))
            *assessment = (struct assessment){
                .unavailable = arena_format(
                    arena, "%s showed no growth, but in steps of %s that rules out only %s a cycle",
                    metric == METRIC_RSS ? "procfs" : measured->device_memory_source, format_bytes(step).text,
                    format_bytes_bound(assessment->growth.high).text)};
    }
}

struct evidence judge_counts(struct arena *arena, const struct measurements *measured, struct rules rules,
                             const struct assessment metrics[METRIC_COUNT])
{
    struct assessment unawaited = judge_series(&measured->unawaited_commands, rules);
    struct evidence evidence = {
        .heap_is_flat = assessment_is(&metrics[METRIC_HEAP], VERDICT_PASS),
        .references = judge_series(&measured->metrics[METRIC_OBJECTS], rules).verdict,
        .unfollowed = measured->unfollowed,
        .commands_pile_up = unawaited.verdict == VERDICT_LEAK,
        .commands_may_linger = (double)measured->unproven_commands.last.value >= rules.negligible &&
                               judge_series(&measured->unproven_commands, rules).verdict != VERDICT_PASS,
    };
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (assessment_is(&metrics[metric], VERDICT_LEAK))
            evidence.growth[metric] = metrics[metric].growth;
    if (evidence.commands_pile_up)
        *APPEND(arena, &evidence.findings) = finding_of_commands(unawaited.growth.per_cycle);
    for (enum object_type type = 0; type < OBJECT_TYPE_COUNT; type++) {
        struct assessment held = judge_series(&measured->objects[type], rules);
        if (held.verdict == VERDICT_LEAK)
            *APPEND(arena, &evidence.findings) =
                finding_of_objects(FINDING_OBJECT, type, held.growth.per_cycle);
    }
    return evidence;
}

static enum metric first_with(const struct assessment metrics[METRIC_COUNT], enum verdict verdict)
{
    enum metric metric = 0;
    while (metric < METRIC_COUNT &&
           (metric_info[metric].is_evidence_only || !assessment_is(&metrics[metric], verdict)))
        metric++;
    return metric;
}

enum verdict verdict_of_metrics(const struct assessment metrics[METRIC_COUNT])
{
    if (first_with(metrics, VERDICT_LEAK) < METRIC_COUNT)
        return VERDICT_LEAK;
    bool saw_memory = assessment_is(&metrics[METRIC_HEAP], VERDICT_PASS) ||
                      assessment_is(&metrics[METRIC_RSS], VERDICT_PASS);
    if (metrics[METRIC_HEAP].is_ignored && metrics[METRIC_RSS].is_ignored)
        saw_memory = first_with(metrics, VERDICT_PASS) < METRIC_COUNT;
    return saw_memory && first_with(metrics, VERDICT_INCONCLUSIVE) == METRIC_COUNT ? VERDICT_PASS
                                                                                   : VERDICT_INCONCLUSIVE;
}

static enum rule rule_of_metrics(const struct assessment metrics[METRIC_COUNT])
{
    static const enum rule of_sites[] = {RULE_LOST, RULE_HELD, RULE_UNRELEASED};
    for (size_t i = 0; i < COUNT_OF(of_sites); i++)
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            if (assessment_is(&metrics[metric], VERDICT_LEAK) && metrics[metric].rule == of_sites[i])
                return of_sites[i];
    enum verdict verdict = verdict_of_metrics(metrics);
    return verdict == VERDICT_LEAK ? RULE_CURVE : verdict == VERDICT_PASS ? RULE_FLAT : RULE_IN_DOUBT;
}

struct judgement judge_together(struct arena *arena, const struct assessment metrics[METRIC_COUNT],
                                const char *remedy)
{
    static const char *const doubts[] = {
        [DOUBT_TOO_FEW_CYCLES] = "has too few samples",
        [DOUBT_NOT_CONFIRMED] = "grows, but the run ended before that was confirmed",
        [DOUBT_LEVELS_OFF] = "grew, but seems to level off",
        [DOUBT_NEAR_TOLERANCE] = "grows at close to its tolerance",
        [DOUBT_UNEVEN] = "moves too unevenly to rule out a leak",
        [DOUBT_NO_OWNER] =
            "grows slowly, and the stacks did not show whether that memory is the program's or the driver's",
        [DOUBT_MAY_BE_BOUNDED] =
            "grows, but so far no further than a pool of buffers or an allocator's spare room would",
        [DOUBT_MAY_BE_KERNEL_CACHE] =
            "grows, but so far no further than a driver's cache would for the kernels that were built",
        [DOUBT_MAY_BE_ARENA] =
            "is still filling memory that the program mapped itself, after which it may map more",
        [DOUBT_SITE_MAY_RISE] =
            "has a site that has risen, and has neither gone on nor stopped for long enough",
    };
    const char *unmeasured = metrics[METRIC_HEAP].is_ignored || metrics[METRIC_RSS].is_ignored
                                 ? "the memory that --metrics names could not be measured"
                                 : "neither heap nor rss could be measured";
    struct judgement judgement = {verdict_of_metrics(metrics), .rule = rule_of_metrics(metrics)};
    enum metric metric = first_with(metrics, VERDICT_INCONCLUSIVE);
    if (judgement.verdict == VERDICT_INCONCLUSIVE)
        judgement.reason = metric == METRIC_COUNT ? unmeasured
                                                  : arena_format(arena, "%s %s; %s", metric_info[metric].name,
                                                                 doubts[metrics[metric].doubt], remedy);
    return judgement;
}

struct judgement judge_late_failure(struct judgement judgement, struct failure failure)
{
    if (failure.reason && judgement.verdict != VERDICT_LEAK)
        return (struct judgement){failure.verdict, failure.reason, failure.signal, .limit = judgement.limit,
                                  .rule = RULE_FAILURE};
    judgement.teardown = failure;
    return judgement;
}
