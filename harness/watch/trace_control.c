#include "watch/trace_control.h"

#include <math.h>
#include <stdlib.h>

#include "judge/program_rules.h"

enum {
    FEWEST_BATCHES = 16,
    /* The first stage is a sixteenth of the run so far. */
    CYCLES_PER_FIRST_BATCH = 16 * HISTORY_BATCHES,
    /* Long enough for an array to double twice after it was first seen. */
    LONGEST_IN_RUNS_SO_FAR = 7,
    /* Findings may be of something that has since been replaced by other growth. */
    RUNS_UNTIL_STALE = 8
};

static bool rates_have_moved(const struct trace_control *sleuth)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        double rate = evidence_leak_rate(&sleuth->evidence, metric);
        /* Pages that follow a leak on the heap need no findings of their own. */
        bool is_implied = (metric == METRIC_RSS || metric == METRIC_MAPPED) &&
                          metric != evidence_unexplained_pages(&sleuth->evidence);
        if (rate > 0 && !is_implied && fabs(rate - sleuth->rates[metric]) > rate / 10)
            return true;
    }
    return false;
}

void sleuth_consider(struct trace_control *sleuth, const struct evidence *evidence, uint64_t cycles)
{
    bool anything_grows = evidence->commands_pile_up;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        sleuth->suspects[metric] = evidence->metrics[metric];
        bool grows = metric != METRIC_HEAP_BLOCKS && assessment_is_suspect(&evidence->metrics[metric]);
        sleuth->suspects[metric].verdict = grows ? VERDICT_LEAK : VERDICT_PASS;
        anything_grows = anything_grows || grows;
    }
    sleuth->evidence = *evidence;
    sleuth->evidence.metrics = sleuth->suspects;
    bool is_news = sleuth->last_cycle == 0 || rates_have_moved(sleuth) ||
                   cycles >= RUNS_UNTIL_STALE * sleuth->last_cycle;
    sleuth->is_wanted = anything_grows && (sleuth->clues || is_news);
}

static void switch_off(struct trace_control *sleuth, struct process_samples *samples)
{
    watch_switch_stacks_off(samples->shared);
    arena_free(&sleuth->clues->arena);
    free(sleuth->clues);
    sleuth->clues = NULL;
    sleuth->is_wanted = false;
}

static bool has_had_its_time(const struct trace_control *sleuth, uint64_t cycles)
{
    return cycles > (LONGEST_IN_RUNS_SO_FAR + 1) * sleuth->first_cycle;
}

void sleuth_stop(struct trace_control *sleuth, struct process_samples *samples, uint64_t cycles)
{
    if (!sleuth->clues)
        return;
    uint64_t traced = cycles - sleuth->first_cycle;
    clues_find_growing_sites(sleuth->clues);
    bool explains = clues_explain_growth(sleuth->clues);
    /* An array's steps get rarer as it grows, so a later look that is cut short sees too few. */
    bool earlier_ones_hold =
        sleuth->findings_explain && !rates_have_moved(sleuth) && !has_had_its_time(sleuth, cycles);
    bool is_better =
        sleuth->last_cycle == 0 || explains || (traced >= sleuth->traced_cycles && !earlier_ones_hold);
    if (sleuth->clues->history.batches >= FEWEST_BATCHES && is_better) {
        arena_free(&sleuth->arena);
        sleuth->findings = clues_collect(&sleuth->arena, sleuth->clues, NULL, &samples->device);
        sleuth->findings_explain = explains;
        sleuth->traced_cycles = traced;
        sleuth->last_cycle = cycles;
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            sleuth->rates[metric] = evidence_leak_rate(&sleuth->evidence, metric);
    }
    switch_off(sleuth, samples);
}

void sleuth_reset(struct trace_control *sleuth, struct process_samples *samples)
{
    if (sleuth->clues)
        switch_off(sleuth, samples);
    arena_free(&sleuth->arena);
    *sleuth = (struct trace_control){0};
}

static void switch_on(struct trace_control *sleuth, struct process_samples *samples, uint64_t cycles)
{
    sleuth->clues = calloc(1, sizeof *sleuth->clues);
    if (!sleuth->clues)
        return;
    sleuth->first_cycle = cycles;
    sleuth->clues->evidence = &sleuth->evidence;
    sleuth->clues->trace = &samples->shared->trace;
    sleuth->clues->history.batch_length = 1 + cycles / CYCLES_PER_FIRST_BATCH;
    samples->shared->trace.is_on = true;
}

static uint64_t end_of_batch(const struct trace_control *sleuth)
{
    return sleuth->first_cycle + (sleuth->clues->history.batches + 1) * sleuth->clues->history.batch_length;
}

static void add_batch(struct trace_control *sleuth, struct process_samples *samples, uint64_t cycles)
{
    struct trace_session *clues = sleuth->clues;
    clues_add_batch(clues, samples->pid, end_of_batch(sleuth) - sleuth->first_cycle,
                    samples->shared->table_bytes);
    if (clues->history.batches < HISTORY_BATCHES)
        return;
    clues_find_growing_sites(clues);
    if (clues_explain_growth(clues) || has_had_its_time(sleuth, cycles))
        sleuth_stop(sleuth, samples, cycles);
    else
        site_history_merge(&clues->history);
}

uint64_t sleuth_step(struct trace_control *sleuth, struct process_samples *samples, uint64_t cycles)
{
    /* What was found while one thing grew says nothing about the next. */
    bool kind_has_changed =
        sleuth->clues && samples->shared->trace.follows_heap != clues_need_heap_stacks(sleuth->clues);
    bool is_wanted = sleuth->is_wanted;
    if (sleuth->clues && (!is_wanted || kind_has_changed))
        switch_off(sleuth, samples);
    sleuth->is_wanted = is_wanted;
    if (!sleuth->clues && is_wanted && samples->shared)
        switch_on(sleuth, samples, cycles);
    while (sleuth->clues && cycles >= end_of_batch(sleuth))
        add_batch(sleuth, samples, cycles);
    if (!sleuth->clues)
        return UINT64_MAX;
    samples->shared->trace.follows_heap = clues_need_heap_stacks(sleuth->clues);
    samples->shared->wants_allocator = evidence_unexplained_pages(&sleuth->evidence) < METRIC_COUNT;
    return end_of_batch(sleuth);
}
