/* The order of the rules for a program: what its sites lose, what they hold, and then its curves. */
#include "judge/judge.h"

#include <math.h>

#include "judge/program_curves.h"

static const char unseen_calls[] =
    "the process loaded an OpenCL driver in a way that hides its calls from the probe, such as through a "
    "loader of its own, or after clearing LD_PRELOAD";

const struct failure failure_without_device = {
    VERDICT_ERROR, .reason = "the program looked for OpenCL, and no process got a device; --allow-no-device "
                             "judges it all the same"};

/* What the sites of one metric come to. A sum is zero unless it is above its tolerance. */
struct site_evidence {
    struct site_sum lost, held, doubtful, all;
};

static void add_if_above(struct site_sum *sum, struct site_sum more, double tolerance, double least_bytes)
{
    if (more.growth.per_cycle > tolerance && more.bytes >= least_bytes)
        site_sum_add(sum, more);
}

static struct site_evidence evidence_of_references(const struct program_terms *terms)
{
    const struct site_sum *sums = terms->references.by_trend;
    double tolerance = terms->tolerances[METRIC_OBJECTS];
    struct site_evidence evidence = {0};
    add_if_above(&evidence.lost, sums[SITE_LOSES], tolerance, 0);
    add_if_above(&evidence.held, sums[SITE_RISES], tolerance, 0);
    add_if_above(&evidence.doubtful, sums[SITE_IN_DOUBT], tolerance, 0);
    evidence.all = sums[SITE_LOSES];
    site_sum_add(&evidence.all, sums[SITE_RISES]);
    return evidence;
}

/* A program may hold a little more and more of its own, and may not lose it. */
static struct site_evidence evidence_of_heap(const struct program_terms *terms)
{
    const struct site_sum *own = terms->own_heap.by_trend;
    const struct site_sum *drivers = terms->drivers_heap.by_trend;
    double tolerance = terms->tolerances[METRIC_HEAP];
    struct site_evidence evidence = {.all = site_sums_all(&terms->own_heap)};
    site_sum_add(&evidence.all, site_sums_all(&terms->drivers_heap));
    add_if_above(&evidence.lost, own[SITE_LOSES], tolerance, 0);
    add_if_above(&evidence.lost, drivers[SITE_LOSES], tolerance, 0);
    add_if_above(&evidence.held, own[SITE_RISES], terms->own_tolerance, NEGLIGIBLE_BYTES);
    add_if_above(&evidence.held, drivers[SITE_RISES], tolerance, 0);
    add_if_above(&evidence.doubtful, own[SITE_IN_DOUBT], terms->own_tolerance, NEGLIGIBLE_BYTES);
    add_if_above(&evidence.doubtful, drivers[SITE_IN_DOUBT], tolerance, NEGLIGIBLE_BYTES);
    return evidence;
}

/* A curve is the better measure of the rate, unless the sites grew where it did not look. */
static struct assessment leak_by(enum rule rule, struct site_evidence sites, struct assessment curve,
                                 double tolerance)
{
    double ratio = sites.all.growth.per_cycle / curve.growth.per_cycle;
    bool curve_agrees = curve.verdict == VERDICT_LEAK && ratio <= MOST_CREDIBLE_SHARE;
    return (struct assessment){.verdict = VERDICT_LEAK,
                               .rule = rule,
                               .is_ignored = curve.is_ignored,
                               .has_growth = true,
                               .growth = curve_agrees ? curve.growth : sites.all.growth,
                               .tolerance = tolerance};
}

/* The table of docs/method.md, from the top. */
static struct assessment judge_by_table(struct site_evidence sites, struct assessment curve, double tolerance)
{
    if (sites.lost.growth.per_cycle > 0)
        return leak_by(RULE_LOST, sites, curve, tolerance);
    if (sites.held.growth.per_cycle > 0)
        return leak_by(RULE_HELD, sites, curve, tolerance);
    if (curve.verdict == VERDICT_PASS && sites.doubtful.growth.per_cycle > 0)
        return (struct assessment){.verdict = VERDICT_INCONCLUSIVE,
                                   .doubt = DOUBT_SITE_MAY_RISE,
                                   .is_ignored = curve.is_ignored,
                                   .has_growth = true,
                                   .growth = sites.doubtful.growth,
                                   .tolerance = tolerance};
    return curve;
}

/* Each reference has a site, so their curve only has to find a leak that is spread thinly over many. */
static struct assessment curve_of_references(const struct program_terms *terms, uint64_t cycles,
                                             struct assessment curve)
{
    bool is_spread = terms->unreleased >= VISITS_FOR_A_LEAK && curve.has_growth &&
                     curve.doubt == DOUBT_NOT_CONFIRMED &&
                     curve.growth.per_cycle * (double)cycles >= VISITS_FOR_A_LEAK;
    if (assessment_is(&curve, VERDICT_LEAK) &&
        curve.growth.per_cycle * (double)cycles < terms->references_in_batches) {
        assessment_put_in_doubt(&curve, DOUBT_UNEVEN);
        return curve;
    }
    if (!curve.unavailable && (verdict_is_decided(curve.verdict) || is_spread))
        return curve;
    return (struct assessment){.verdict = VERDICT_PASS,
                               .is_ignored = curve.is_ignored,
                               .tolerance = terms->tolerances[METRIC_OBJECTS]};
}

static void judge_all_metrics(const struct measurements *measured, const struct program_terms *terms,
                              struct assessment metrics[METRIC_COUNT])
{
    struct site_evidence references = evidence_of_references(terms);
    judge_program_curves(measured, terms,
                         references.lost.growth.per_cycle + references.held.growth.per_cycle > 0, metrics);
    struct assessment *objects = &metrics[METRIC_OBJECTS];
    if (terms->follows_references) {
        struct assessment curve = curve_of_references(terms, measured->cycles, *objects);
        *objects = judge_by_table(references, curve, terms->tolerances[METRIC_OBJECTS]);
    }
    if (terms->is_strict && terms->unreleased > 0 && objects->verdict != VERDICT_LEAK)
        *objects = (struct assessment){
            .verdict = VERDICT_LEAK, .rule = RULE_UNRELEASED, .is_ignored = objects->is_ignored};
    if (!measured->unavailable[METRIC_HEAP])
        metrics[METRIC_HEAP] =
            judge_by_table(evidence_of_heap(terms), metrics[METRIC_HEAP], terms->tolerances[METRIC_HEAP]);
    if (assessment_is(&metrics[METRIC_KERNEL_MEMORY], VERDICT_PASS))
        metrics[METRIC_KERNEL_MEMORY] =
            judge_kernel_of_program(&measured->kernel,
                                    (struct kernel_terms){terms->tolerances[METRIC_KERNEL_MEMORY], metrics})
                .assessment;
}

bool program_has_stopped_cycling(double seconds_to_last_cycle, double seconds_since)
{
    return seconds_since > fmax(SECONDS_WITHOUT_A_CYCLE, seconds_to_last_cycle);
}

struct evidence judge_program_so_far(struct arena *arena, const struct measurements *measured,
                                     const struct program_terms *terms,
                                     struct assessment metrics[METRIC_COUNT])
{
    judge_all_metrics(measured, terms, metrics);
    struct rules for_counts = {
        .resolution = 1, .negligible = NEGLIGIBLE_COUNT, .certain = REFERENCES_THAT_SHOW_A_CAUSE};
    struct evidence evidence = judge_counts(arena, measured, for_counts, metrics);
    evidence.is_only_unreleased = metrics[METRIC_OBJECTS].rule == RULE_UNRELEASED;
    /* Neither a raised tolerance nor --metrics makes references balance. */
    if (terms->follows_references && evidence.references != VERDICT_LEAK)
        evidence.references = evidence_of_references(terms).all.growth.per_cycle > 0
                                  ? VERDICT_LEAK
                                  : metrics[METRIC_OBJECTS].verdict;
    if (terms->has_unseen_calls && evidence.references != VERDICT_LEAK) {
        evidence.references = VERDICT_INCONCLUSIVE;
        metrics[METRIC_OBJECTS] = (struct assessment){.unavailable = unseen_calls};
    }
    evidence.is_program = true;
    evidence.has_own_allocator = terms->has_own_allocator;
    evidence.own_tolerance = terms->own_tolerance;
    return evidence;
}

static const char *length_in_words(struct arena *arena, const struct program_terms *terms, uint64_t cycles)
{
    return terms->is_against_time
               ? arena_format(arena, "%s", format_duration((double)cycles / TICKS_PER_SECOND).text)
               : arena_format(arena, "%s cycles", format_count(cycles).text);
}

static const char *how_much_longer(struct arena *arena, const struct measurements *measured,
                                   const struct program_terms *terms, const struct assessment *metrics)
{
    double cycles = (double)cycles_for_a_pass(terms);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (!metric_info[metric].is_evidence_only && assessment_is(&metrics[metric], VERDICT_INCONCLUSIVE))
            cycles = fmax(cycles, (double)cycles_to_settle(measured, terms, metric, &metrics[metric]));
    double unit = pow(10, floor(log10(cycles)) - 1);
    return arena_format(arena, "let it run for about %s",
                        length_in_words(arena, terms, (uint64_t)(ceil(cycles / unit) * unit)));
}

static struct judgement undecided(enum rule rule, const char *reason)
{
    return (struct judgement){VERDICT_INCONCLUSIVE, .rule = rule, .reason = reason};
}

struct judgement judge_program(struct arena *arena, const struct measurements *measured,
                               const struct program_terms *terms, const char *length,
                               struct assessment metrics[METRIC_COUNT])
{
    if (terms->is_in_warm_up && !(terms->is_strict && terms->unreleased > 0))
        return undecided(RULE_TOO_SHORT,
                         arena_format(arena, "it ended within its --warmup, after %s", length));
    bool is_short = measured->cycles < cycles_for_a_pass(terms);
    if (!is_short)
        judge_coarse_metrics(arena, measured, 0, metrics);
    const char *remedy = how_much_longer(arena, measured, terms, metrics);
    struct judgement judgement = judge_together(arena, metrics, remedy);
    if (judgement.verdict == VERDICT_LEAK)
        return judgement;
    if (terms->has_unseen_calls)
        return undecided(RULE_UNSEEN, unseen_calls);
    if (terms->has_overflowed && !(metrics[METRIC_HEAP].is_ignored && metrics[METRIC_OBJECTS].is_ignored))
        return undecided(RULE_UNSEEN, "the probe's tables were full, so some of what stays has no site");
    if (judgement.verdict == VERDICT_INCONCLUSIVE && is_short)
        return undecided(RULE_TOO_SHORT,
                         arena_format(arena, "it ended too soon to tell, after %s; %s", length, remedy));
    if (judgement.verdict == VERDICT_PASS && terms->is_against_time && terms->suspect_cycles > 0)
        return undecided(
            RULE_TOO_SHORT,
            arena_format(arena,
                         "it grew during its %s cycles, which are too few to tell, and then stood still",
                         format_count(terms->suspect_cycles).text));
    return judgement;
}

struct judgement judge_launch_script(struct judgement judgement)
{
    static const char reason[] = "no process was seen to use OpenCL, and only the first was measured; watch "
                                 "the one that does the work";
    return judgement.verdict == VERDICT_PASS ? undecided(RULE_UNSEEN, reason) : judgement;
}
