#include "judge/cause.h"

static const char *subject_of(const struct evidence *evidence)
{
    return evidence->is_program ? "program" : "case";
}

static bool leaks(const struct evidence *evidence, enum metric metric)
{
    return evidence->growth[metric].per_cycle > 0;
}

static double share_of(const struct evidence *evidence, enum metric metric, enum finding_kind kind,
                       enum cause owner)
{
    return findings_total(evidence->findings, kind, owner) / evidence->growth[metric].per_cycle;
}

enum metric evidence_unexplained_pages(const struct evidence *evidence)
{
    enum metric pages = leaks(evidence, METRIC_RSS) ? METRIC_RSS : METRIC_MAPPED;
    /* By the intervals, which are wide for an array that doubles. */
    double implied = metric_rate_implied(METRIC_HEAP, evidence->growth[METRIC_HEAP].high, pages, 0);
    return leaks(evidence, pages) && evidence->growth[pages].low > implied ? pages : METRIC_COUNT;
}

static bool mappings_are_drivers(const struct evidence *evidence)
{
    return leaks(evidence, METRIC_MAPPINGS) &&
           share_of(evidence, METRIC_MAPPINGS, FINDING_MAPPING, CAUSE_DRIVER) >= CONVINCING_SHARE;
}

/* Whether what the driver has mapped itself, with what it has on the heap, makes up the growth in pages. */
static bool pages_are_drivers(const struct evidence *evidence)
{
    enum metric pages = evidence_unexplained_pages(evidence);
    double mapped = 0;
    FOR_EACH (const struct finding, finding, evidence->findings)
        mapped +=
            finding->kind == FINDING_MAPPING && finding->owner == CAUSE_DRIVER ? finding->bytes_per_cycle : 0;
    return pages < METRIC_COUNT && mapped > 0 &&
           mapped + findings_total(evidence->findings, FINDING_HEAP, CAUSE_DRIVER) >=
               CONVINCING_SHARE * evidence->growth[pages].per_cycle;
}

bool evidence_leaks_more_than_heap(const struct evidence *evidence)
{
    bool mappings_are_blocks = evidence->growth[METRIC_HEAP].per_cycle >=
                               HEAP_PER_MAPPING * evidence->growth[METRIC_MAPPINGS].per_cycle;
    bool pages_leak = evidence_unexplained_pages(evidence) < METRIC_COUNT &&
                      !(evidence->has_own_allocator &&
                        share_of(evidence, METRIC_HEAP, FINDING_HEAP, CAUSE_HOST) >= CONVINCING_SHARE);
    bool is_all_drivers = (mappings_are_drivers(evidence) || pages_are_drivers(evidence)) &&
                          share_of(evidence, METRIC_HEAP, FINDING_HEAP, CAUSE_DRIVER) >= CONVINCING_SHARE;
    return ((pages_leak || !mappings_are_blocks) && !is_all_drivers) || leaks(evidence, METRIC_FDS) ||
           leaks(evidence, METRIC_THREADS) || leaks(evidence, METRIC_DEVICE_MEMORY);
}

bool evidence_leaks_only_in_kernel(const struct evidence *evidence)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric != METRIC_KERNEL_MEMORY && !metric_info[metric].is_evidence_only &&
            leaks(evidence, metric))
            return false;
    return leaks(evidence, METRIC_KERNEL_MEMORY);
}

struct blame judge_cause_in_kernel(const struct evidence *evidence)
{
    if (evidence->case_is_correct && evidence->references == VERDICT_PASS)
        return (struct blame){
            CAUSE_DRIVER, "the case uses OpenCL correctly, and the kernel's memory grows with its cycles"};
    return (struct blame){
        CAUSE_UNKNOWN,
        "the kernel's memory grows with the cycles, and cannot be traced to the code that asks for it"};
}

static bool a_count_leaks(const struct evidence *evidence)
{
    return leaks(evidence, METRIC_MAPPINGS) || leaks(evidence, METRIC_FDS) || leaks(evidence, METRIC_THREADS);
}

static struct blame blame_for_heap(struct arena *arena, const struct evidence *evidence)
{
    double driver = share_of(evidence, METRIC_HEAP, FINDING_HEAP, CAUSE_DRIVER);
    double host = share_of(evidence, METRIC_HEAP, FINDING_HEAP, CAUSE_HOST);
    if (driver + host > MOST_CREDIBLE_SHARE)
        return (struct blame){CAUSE_UNKNOWN, "references balance, but the stacks could not separate the leak "
                                             "from a pool that is being reused; try more cycles"};
    if (evidence_leaks_more_than_heap(evidence))
        return (struct blame){CAUSE_UNKNOWN, "references balance, but something other than the heap grows "
                                             "too, and only heap blocks can be traced to their code"};
    /* The program cannot free what a buffer uses until the runtime has let go of the buffer. */
    bool runtime_keeps_objects = findings_total(evidence->findings, FINDING_KEPT, CAUSE_COUNT) > 0;
    if (host >= CONVINCING_SHARE && host > driver && !runtime_keeps_objects)
        return (struct blame){CAUSE_HOST, arena_format(arena,
                                                       "references balance, and the blocks that stay were "
                                                       "allocated by the %s or a library that it calls",
                                                       subject_of(evidence))};
    double tolerated =
        host * evidence->growth[METRIC_HEAP].per_cycle < evidence->own_tolerance && host < 1 ? host : 0;
    if (driver >= CONVINCING_SHARE * (1 - tolerated) && driver > host - tolerated)
        return (struct blame){
            CAUSE_DRIVER,
            "every reference was released, and the blocks that stay were allocated inside the driver"};
    return (struct blame){CAUSE_UNKNOWN, arena_format(arena,
                                                      "references balance; of the growth, %.0f%% was traced "
                                                      "to the driver and %.0f%% to the %s's own code",
                                                      100 * driver, 100 * host, subject_of(evidence))};
}

static struct blame blame_for_rest(const struct evidence *evidence)
{
    enum metric pages = leaks(evidence, METRIC_RSS) ? METRIC_RSS : METRIC_MAPPED;
    if (evidence->heap_is_flat && leaks(evidence, pages) && !a_count_leaks(evidence) &&
        !leaks(evidence, METRIC_DEVICE_MEMORY) &&
        share_of(evidence, pages, FINDING_ALLOCATOR, CAUSE_COUNT) >= CONVINCING_SHARE)
        return (struct blame){CAUSE_ALLOCATOR,
                              "live heap is flat, and the allocator's free bytes account for the growth"};
    if (findings_total(evidence->findings, FINDING_KEPT, CAUSE_COUNT) > 0)
        return (struct blame){CAUSE_DRIVER,
                              "every reference was released, and the runtime keeps the objects"};
    if ((mappings_are_drivers(evidence) || pages_are_drivers(evidence)) && !leaks(evidence, METRIC_FDS) &&
        !leaks(evidence, METRIC_THREADS))
        return (struct blame){CAUSE_DRIVER,
                              "every reference was released, and the mappings that grow are the driver's"};
    if (evidence->has_own_allocator && leaks(evidence, pages))
        return (struct blame){CAUSE_UNKNOWN, "references balance, and Python keeps small objects off the "
                                             "heap; set PYTHONMALLOC=malloc to have them traced"};
    return (struct blame){
        CAUSE_UNKNOWN, "references balance, but only heap blocks can be traced to the code that made them"};
}

static struct blame blame_by_findings(struct arena *arena, const struct evidence *evidence)
{
    if (evidence_leaks_only_in_kernel(evidence))
        return judge_cause_in_kernel(evidence);
    if (evidence->failure)
        return (struct blame){
            CAUSE_UNKNOWN, evidence->is_program
                               ? evidence->failure
                               : arena_format(arena, "the repeat with stacks failed: %s", evidence->failure)};
    if (evidence->unfollowed)
        return (struct blame){
            CAUSE_UNKNOWN,
            arena_format(
                arena, "the %s looked up %s, which clleak does not follow, so its references may not balance",
                subject_of(evidence), evidence->unfollowed)};
    if (evidence->references != VERDICT_PASS)
        return (struct blame){CAUSE_UNKNOWN, "it was not shown that references balance"};
    struct blame blame =
        leaks(evidence, METRIC_HEAP) ? blame_for_heap(arena, evidence) : blame_for_rest(evidence);
    if (blame.cause == CAUSE_UNKNOWN && evidence->case_is_correct)
        return (struct blame){CAUSE_DRIVER,
                              "the case uses OpenCL correctly, and every reference was released"};
    return blame;
}

/* Whether that is so of all references that pile up, and of most of the heap's growth unless they do. */
static bool growth_waits_for_callbacks(const struct evidence *evidence)
{
    double bytes = 0;
    bool has_objects = false;
    FOR_EACH (const struct finding, finding, evidence->findings) {
        if (finding->kind == FINDING_OBJECT && !finding->waits_for_callback)
            return false;
        has_objects |= finding->kind == FINDING_OBJECT;
        bytes += finding->kind == FINDING_HEAP && finding->waits_for_callback ? finding->per_cycle : 0;
    }
    return has_objects ||
           (bytes > 0 && 2 * bytes > findings_total(evidence->findings, FINDING_HEAP, CAUSE_COUNT));
}

struct blame judge_cause(struct arena *arena, const struct evidence *evidence)
{
    if (growth_waits_for_callbacks(evidence))
        return (struct blame){CAUSE_DRIVER,
                              "what stays waits for callbacks that the driver owes and has never run"};
    if (evidence->references == VERDICT_LEAK && evidence->is_only_unreleased)
        return (struct blame){CAUSE_USAGE,
                              "the program ended with OpenCL references that it had not released"};
    if (evidence->references == VERDICT_LEAK)
        return (struct blame){
            CAUSE_USAGE, arena_format(arena, "the %s holds more and more OpenCL references, maps or commands",
                                      subject_of(evidence))};
    struct blame blame = blame_by_findings(arena, evidence);
    /* Commands that nobody waits for may have finished all the same, so they do not excuse the program's own
     * blocks. */
    if (blame.cause == CAUSE_HOST || blame.cause == CAUSE_ALLOCATOR)
        return blame;
    if (evidence->commands_pile_up)
        return (struct blame){CAUSE_USAGE,
                              arena_format(arena,
                                           "the %s enqueues more and more commands that it does not wait for",
                                           subject_of(evidence))};
    if (blame.cause == CAUSE_DRIVER && evidence->commands_may_linger)
        return (struct blame){
            CAUSE_UNKNOWN,
            "references balance, but more and more commands are not known to have finished; try a clFinish"};
    return blame;
}
