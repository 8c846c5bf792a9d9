/* The rules for a case, and what each way of ending makes of its verdict. */
#include "judge/judge.h"

static bool is_heap_or_its_pages(enum metric metric)
{
    return metric == METRIC_HEAP || metric == METRIC_RSS || metric == METRIC_MAPPED;
}

static struct rule_set case_rules(const struct measurements *measured, struct case_terms terms,
                                  bool could_not_go_on)
{
    struct rule_set set = {0};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        struct rules *rules = &set.metrics[metric];
        *rules = rules_for_metric(measured, metric, terms.tolerances[metric]);
        rules->first_stage = terms.first_stage;
        rules->is_short_of_time = terms.is_short_of_time;
        /* No cache or batch explains what is lost, so the run need not outlast them. */
        rules->could_not_go_on = could_not_go_on || (terms.heap_is_lost && is_heap_or_its_pages(metric));
        rules->is_exact = metric == METRIC_OBJECTS;
    }
    return set;
}

static void judge_case_metrics(const struct measurements *measured, struct case_terms terms,
                               const struct rule_set *rules, struct assessment metrics[METRIC_COUNT])
{
    judge_metrics(measured, rules, metrics);
    if (terms.heap_is_lost && metrics[METRIC_HEAP].verdict == VERDICT_LEAK)
        metrics[METRIC_HEAP].rule = RULE_LOST;
}

bool judge_case_if_lost(const struct measurements *measured, struct case_terms terms,
                        struct assessment metrics[METRIC_COUNT])
{
    terms.heap_is_lost = true;
    struct rule_set rules = case_rules(measured, terms, false);
    judge_case_metrics(measured, terms, &rules, metrics);
    struct growth heap = metrics[METRIC_HEAP].growth;
    /* A longer run might show a second leak, which the first must not hide. */
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct assessment *other = &metrics[metric];
        bool is_implied = other->has_growth &&
                          other->growth.per_cycle <=
                              metric_rate_implied(METRIC_HEAP, heap.per_cycle, metric, other->tolerance);
        if (metric != METRIC_HEAP && metric != METRIC_KERNEL_MEMORY &&
            !metric_info[metric].is_evidence_only && !other->unavailable && !other->is_ignored &&
            other->verdict != VERDICT_PASS && !is_implied)
            return false;
    }
    return assessment_is(&metrics[METRIC_HEAP], VERDICT_LEAK) && FACTOR_BETWEEN_RUNS * heap.low >= heap.high;
}

bool findings_prove_loss(struct findings findings, const struct assessment *heap, uint64_t cycles)
{
    double lost = 0;
    FOR_EACH (const struct finding, finding, findings)
        lost += finding->kind == FINDING_HEAP && finding->state == STATE_LOST ? finding->per_cycle : 0;
    /* In a short run, the rest of the rate may be a cache's or a batch's. */
    return lost > heap->tolerance &&
           (cycles >= PROGRAM_CYCLES_FOR_A_LEAK || lost >= LEAST_EXPLAINED_SHARE * heap->growth.per_cycle);
}

void judge_case_so_far(struct arena *arena, const struct measurements *measured, struct case_terms terms,
                       double most_cycles, struct assessment metrics[METRIC_COUNT])
{
    struct rule_set rules = case_rules(measured, terms, false);
    judge_case_metrics(measured, terms, &rules, metrics);
    judge_coarse_metrics(arena, measured, most_cycles, metrics);
}

static bool leaked_enough_to_run_out(uint64_t cycles, const struct assessment metrics[METRIC_COUNT])
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        double total = metrics[metric].growth.per_cycle * (double)cycles;
        bool is_much = total >= (metric_info[metric].is_bytes ? BYTES_TO_RUN_OUT : COUNT_TO_RUN_OUT);
        if (!metric_info[metric].is_evidence_only && assessment_is(&metrics[metric], VERDICT_LEAK) &&
            (is_much || cycles >= FEWEST_CYCLES_FOR_A_LEAK))
            return true;
    }
    return false;
}

static bool leaked_to_ceiling(const struct measurements *measured, const struct rule_set *rules,
                              struct case_end end, struct assessment metrics[METRIC_COUNT])
{
    const struct series *series = &measured->metrics[end.metric];
    /* The kernel's memory may be another program's, until a repeat shows otherwise. */
    bool grew_to_it =
        end.metric != METRIC_KERNEL_MEMORY && series->last.cycle >= FEWEST_CYCLES_FOR_A_RUNAWAY &&
        (double)(series->last.value - series->first.value) >= RUNAWAY_SHARE_OF_CEILING * end.ceiling;
    if (grew_to_it)
        metrics[end.metric] = judge_runaway(series, rules->metrics[end.metric]);
    return grew_to_it || assessment_is(&metrics[METRIC_OBJECTS], VERDICT_LEAK) ||
           leaked_enough_to_run_out(measured->cycles, metrics);
}

static struct judgement judge_at_decision(struct arena *arena, const struct measurements *measured,
                                          const struct rule_set *rules,
                                          struct assessment metrics[METRIC_COUNT])
{
    judge_coarse_metrics(arena, measured, 0, metrics);
    /* More cycles would have cleared these doubts, but there is no time for them. */
    if (verdict_of_metrics(metrics) == VERDICT_INCONCLUSIVE) {
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            assessment_pass_if_settled(&metrics[metric], &measured->metrics[metric], rules->metrics[metric]);
        drop_allocator_steps(arena, &measured->pages, rules->metrics[METRIC_RSS], metrics);
    }
    unsigned long long more = 2 * cycles_to_confirm(measured->cycles / WARM_UP_PARTS, false);
    return judge_together(arena, metrics, arena_format(arena, "try --cycles %llu", more));
}

static struct judgement stopped_at_limit(struct arena *arena, enum verdict verdict, const char *limit,
                                         const char *remedy)
{
    return (struct judgement){
        verdict, .limit = limit, .rule = RULE_LIMIT,
        .reason = verdict == VERDICT_INCONCLUSIVE
                      ? arena_format(arena, "%s before growth could be judged%s", limit, remedy)
                      : NULL};
}

struct judgement judge_case(struct arena *arena, const struct measurements *measured, struct case_terms terms,
                            struct case_end end, struct assessment metrics[METRIC_COUNT])
{
    /* If it met a limit because it leaks, the leak needs no longer run. */
    struct rule_set rules = case_rules(measured, terms, true);
    judge_metrics(measured, &rules, metrics);
    if (end.kind == CASE_AT_OBJECT_LIMIT) {
        judge_coarse_metrics(arena, measured, 0, metrics);
        return stopped_at_limit(arena, verdict_of_metrics(metrics), end.limit, "; make each cycle keep less");
    }
    if (end.kind == CASE_AT_CEILING && leaked_to_ceiling(measured, &rules, end, metrics))
        return (struct judgement){VERDICT_LEAK, .limit = end.limit, .rule = RULE_LIMIT};
    if (end.kind == CASE_OUT_OF_RESOURCES && leaked_enough_to_run_out(measured->cycles, metrics))
        return (struct judgement){VERDICT_LEAK, .limit = end.failure.reason, .rule = RULE_LIMIT};

    rules = case_rules(measured, terms, false);
    judge_case_metrics(measured, terms, &rules, metrics);
    if (end.kind == CASE_DECIDED)
        return judge_at_decision(arena, measured, &rules, metrics);
    if (end.kind == CASE_AT_CEILING)
        return stopped_at_limit(arena, VERDICT_INCONCLUSIVE, end.limit,
                                metric_info[end.metric].is_bytes ? "; raise --memory-limit" : "");
    return (struct judgement){end.kind == CASE_INTERRUPTED ? VERDICT_INCONCLUSIVE : end.failure.verdict,
                              end.failure.reason, .signal = end.failure.signal,
                              .rule = end.kind == CASE_INTERRUPTED ? RULE_TOO_SHORT : RULE_FAILURE};
}

struct judgement judge_with_kernel_memory(struct arena *arena, struct judgement judgement,
                                          const struct assessment metrics[METRIC_COUNT])
{
    if (assessment_is(&metrics[METRIC_KERNEL_MEMORY], VERDICT_LEAK))
        return (struct judgement){VERDICT_LEAK, .limit = judgement.limit, .teardown = judgement.teardown,
                                  .rule = judgement.verdict == VERDICT_LEAK ? judgement.rule : RULE_CURVE};
    if (judgement.verdict != VERDICT_PASS)
        return judgement;
    return judge_together(arena, metrics, "try --profile nightly on an idle machine");
}

struct evidence judge_case_counts(struct arena *arena, const struct measurements *measured,
                                  struct case_terms terms, const struct assessment metrics[METRIC_COUNT])
{
    /* A tolerance that the user has raised changes the verdict, but not whose leak it is. */
    struct rules rules = {
        .resolution = 1, .first_stage = terms.first_stage, .could_not_go_on = true, .is_exact = true};
    return judge_counts(arena, measured, rules, metrics);
}

struct judgement judge_screening(uint64_t flat_sequences, const char *failure,
                                 struct assessment metrics[METRIC_COUNT])
{
    if (failure || flat_sequences == 0)
        return (struct judgement){failure ? VERDICT_ERROR : VERDICT_SKIP,
                                  .reason = failure ? failure : "no sequence that could run was flat",
                                  .rule = RULE_FAILURE};
    metrics[METRIC_OBJECTS] = metrics[METRIC_HEAP] =
        (struct assessment){.verdict = VERDICT_PASS, .has_growth = true};
    metrics[METRIC_HEAP].tolerance = metric_info[METRIC_HEAP].default_tolerance;
    return (struct judgement){VERDICT_PASS, .rule = RULE_FLAT};
}
