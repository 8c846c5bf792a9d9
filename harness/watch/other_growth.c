#include "watch/other_growth.h"

#include "sample/smaps.h"

void other_growth_consider(struct other_growth *other, struct process_samples *samples,
                           const struct measurements *measured, const struct assessment metrics[METRIC_COUNT],
                           struct evidence evidence)
{
    other->suspected = evidence;
    bool needs_proof = measured->metrics[METRIC_MAPPINGS].last.value > SMAPS_QUICK_TO_READ;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        bool grows = needs_proof ? assessment_is(&metrics[metric], VERDICT_LEAK)
                                 : assessment_is_suspect(&metrics[metric]);
        other->suspected.growth[metric] = grows ? metrics[metric].growth : (struct growth){0};
    }
    if (!samples->shared)
        return;
    if (other->first_cycle == 0 && evidence_unexplained_pages(&other->suspected) < METRIC_COUNT)
        other->first_cycle = measured->cycles;
    samples->shared->wants_allocator = other->first_cycle > 0;
    if (!samples->has_ended)
        resource_trace_count(&other->resources, &other->suspected, samples->thread, measured->cycles,
                             samples->shared->table_bytes, samples->shared->trace.mapped_by_driver);
}

void other_growth_note_pause(struct other_growth *other, const struct process_samples *samples)
{
    uint64_t cycles = samples->by_cycle.measured.cycles;
    int64_t free_bytes = samples->shared->trace.allocator_free_bytes;
    if (other->first_cycle > 0 && cycles > other->first_cycle + other->resources.allocator_free.last.cycle &&
        free_bytes >= 0)
        series_add(&other->resources.allocator_free, cycles - other->first_cycle, free_bytes);
}

void other_growth_add_findings(struct arena *arena, struct other_growth *other, struct findings *findings)
{
    resource_trace_add_findings(arena, &other->resources, &other->suspected, -1, findings);
}

void other_growth_reset(struct other_growth *other)
{
    resource_trace_reset(&other->resources);
    other->suspected = (struct evidence){0};
    other->first_cycle = 0;
}
