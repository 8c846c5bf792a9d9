/* Shares the growth out among its causes, so that one never hides another. */
#include <math.h>

#include "judge/cause.h"
#include "support/text.h"
#include "wire/functions.h"

/* One that does nothing, if the finding has no call. */
static const struct function *function_of(const struct finding *finding)
{
    static const struct function none;
    const struct function *function = finding->call ? function_named(finding->call) : NULL;
    return function ? function : &none;
}

static bool is_of(const struct finding *finding, enum object_type type)
{
    return text_same(finding->object, object_type_names[type]);
}

/* Whether blocks that the driver allocated may stay only because those objects do. */
static bool may_hold(const struct finding *objects, const struct finding *blocks)
{
    if (objects->retained_by && text_same(objects->retained_by, blocks->call))
        return true;
    if (objects->kind != FINDING_COMMAND && (objects->kind != FINDING_OBJECT || objects->is_of_old_objects))
        return false;
    if (objects->kind == FINDING_COMMAND || text_same(objects->call, blocks->call))
        return true;
    const struct function *function = function_of(blocks);
    /* Nothing keeps a block of shared memory alive once it is freed. */
    if (function->result == TYPE_SVM_BLOCK || function->effect == EFFECT_FREE ||
        function->effect == EFFECT_ENQUEUE_FREE)
        return is_of(objects, OBJECT_SVM_BLOCK);
    bool is_memory =
        is_of(objects, OBJECT_MEMORY) || is_of(objects, OBJECT_SVM_BLOCK) || is_of(objects, OBJECT_MAP);
    if (function_is_about_programs(function))
        return !is_memory;
    return !(is_memory || is_of(objects, OBJECT_EVENT)) ||
           !(blocks->blocks_per_cycle > MOST_BLOCKS_OF_AN_OBJECT * objects->per_cycle);
}

/* What one statement allocates along with an object is its wrapper, or data that the wrapper keeps. */
static bool comes_with(const struct finding *objects, const struct finding *blocks)
{
    return objects->kind == FINDING_OBJECT && !objects->is_of_old_objects && objects->path &&
           text_same(objects->path, blocks->path);
}

/* Held objects are in some list, and a binding has a table of its wrappers. Both grow with them. */
static bool only_lists(const struct finding *objects, const struct finding *blocks)
{
    return objects->kind == FINDING_OBJECT && objects->state == STATE_HELD && blocks->state == STATE_HELD &&
           blocks->blocks_per_cycle == 0 && blocks->per_cycle <= BYTES_TO_LIST_AN_OBJECT * objects->per_cycle;
}

static void mark_held_blocks(struct findings findings)
{
    FOR_EACH (struct finding, blocks, findings)
        FOR_EACH (const struct finding, objects, findings)
            if (blocks->kind == FINDING_HEAP &&
                (blocks->owner == CAUSE_HOST ? comes_with(objects, blocks) || only_lists(objects, blocks)
                                             : may_hold(objects, blocks)))
                blocks->owner = CAUSE_USAGE;
}

/* What the objects were asked for with, which on a GPU is not on the heap. */
static double bytes_asked_for(struct findings findings)
{
    double bytes = 0;
    FOR_EACH (const struct finding, finding, findings)
        if (finding->kind == FINDING_OBJECT && finding->bytes_per_cycle > 0 &&
            !function_takes(function_of(finding), TYPE_BUFFER_REGION) && !is_of(finding, OBJECT_MAP))
            bytes += finding->bytes_per_cycle;
    return bytes;
}

static void add_share(struct arena *arena, struct causes *causes, struct cause_share share)
{
    FOR_EACH (const struct cause_share, other, *causes)
        if (other->cause == share.cause)
            return;
    struct cause_share *place = APPEND(arena, causes);
    for (; place > causes->items && place[-1].per_cycle < share.per_cycle; place--)
        *place = place[-1];
    *place = share;
}

static double share_of_main(const struct evidence *evidence, enum cause cause, bool heap_is_traced)
{
    double traced = findings_total(evidence->findings, FINDING_HEAP, cause);
    if (evidence_leaks_only_in_kernel(evidence))
        return evidence->growth[METRIC_KERNEL_MEMORY].per_cycle;
    if (cause == CAUSE_ALLOCATOR)
        return findings_total(evidence->findings, FINDING_ALLOCATOR, CAUSE_COUNT);
    /* Of the bytes that objects were asked for with, only those count that were seen to grow somewhere. */
    double seen = 0;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_info[metric].is_memory_in_use)
            seen = fmax(seen, evidence->growth[metric].per_cycle);
    double asked = cause == CAUSE_USAGE ? fmin(bytes_asked_for(evidence->findings), seen) : 0;
    FOR_EACH (const struct finding, finding, evidence->findings)
        traced += finding->kind == FINDING_MAPPING && finding->owner == cause
                      ? fmax(finding->bytes_per_cycle, 0)
                      : 0;
    if (heap_is_traced && cause != CAUSE_UNKNOWN)
        return fmax(traced, asked);
    return asked > 0 ? asked : NAN;
}

static bool is_any_lost(struct findings findings)
{
    FOR_EACH (const struct finding, finding, findings)
        if (finding->kind == FINDING_HEAP && finding->state == STATE_LOST)
            return true;
    return false;
}

struct causes judge_causes(struct arena *arena, struct evidence *evidence)
{
    struct blame main = judge_cause(arena, evidence);
    if (main.cause == CAUSE_USAGE)
        mark_held_blocks(evidence->findings);
    double heap = evidence->growth[METRIC_HEAP].per_cycle;
    double traced = findings_total(evidence->findings, FINDING_HEAP, CAUSE_COUNT);
    double driver = findings_total(evidence->findings, FINDING_HEAP, CAUSE_DRIVER);
    double host = findings_total(evidence->findings, FINDING_HEAP, CAUSE_HOST);
    bool heap_is_traced = heap > 0 && traced > 0 && traced <= MOST_CREDIBLE_SHARE * heap;
    bool driver_leaks = driver > HEAP_TOLERANCE && !evidence->commands_may_linger && !evidence->unfollowed;
    bool host_leaks = host > fmax(evidence->own_tolerance, HEAP_TOLERANCE) &&
                      host >= fmin(NOTICEABLE_SHARE * heap, NOTICEABLE_OWN_BYTES) &&
                      findings_total(evidence->findings, FINDING_KEPT, CAUSE_COUNT) == 0;
    bool is_of_both = heap_is_traced && driver_leaks && host_leaks && evidence->references == VERDICT_PASS &&
                      driver + host >= CONVINCING_SHARE * heap && !evidence_leaks_more_than_heap(evidence);

    struct causes causes = {.unexplained = heap_is_traced ? fmax(heap - traced, 0) : NAN};
    if (main.cause != CAUSE_UNKNOWN || !is_of_both)
        add_share(arena, &causes,
                  (struct cause_share){main.cause, share_of_main(evidence, main.cause, heap_is_traced),
                                       main.reason});
    double in_kernel = evidence->growth[METRIC_KERNEL_MEMORY].per_cycle;
    if (in_kernel > 0 && main.cause != CAUSE_USAGE && !evidence_leaks_only_in_kernel(evidence)) {
        struct blame blame = judge_cause_in_kernel(evidence);
        add_share(arena, &causes, (struct cause_share){blame.cause, in_kernel, blame.reason});
    }
    if (!heap_is_traced || (main.cause == CAUSE_UNKNOWN && !is_of_both && !is_any_lost(evidence->findings)))
        return causes;
    if (driver_leaks)
        add_share(
            arena, &causes,
            (struct cause_share){
                CAUSE_DRIVER, driver,
                "blocks that stay were allocated inside the driver, and no unreleased object can hold them"});
    if (host_leaks)
        add_share(
            arena, &causes,
            (struct cause_share){
                CAUSE_HOST, host,
                arena_format(arena, "blocks that stay were allocated by the %s or a library that it calls",
                             evidence->is_program ? "program" : "case")});
    return causes;
}
