#include "judge/test_rules.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

const struct judgement judgement_of_interrupted_test = {
    VERDICT_INCONCLUSIVE, "the watch ended in the middle of this test", .rule = RULE_TOO_SHORT};
const struct judgement judgement_without_tests = {
    VERDICT_INCONCLUSIVE, "no test was seen: no process marked one, and none used OpenCL",
    .rule = RULE_UNSEEN};

/* ---- The trend over a suite ---- */

static bool was_to_be_repeated(const struct suite_facts *suite, const struct test_facts *facts)
{
    return suite->can_repeat && facts->ending == TEST_PASSED && !facts->has_failed_again;
}

bool kept_needs_trend(const struct suite_facts *suite, const struct kept *kept)
{
    const struct test_facts *facts = kept->test ? facts_of(suite, kept->test) : NULL;
    return facts && counts_for(suite, kept, kept->test) && kept->lost == 0 && facts->ending == TEST_PASSED &&
           facts->repetition == NOT_REPEATED && !was_to_be_repeated(suite, facts) &&
           (kept->kind == KEPT_REFERENCES ||
            (kept->kind == KEPT_OWN_HEAP && kept->level.bytes >= HEAP_OF_A_RISING_TEST));
}

/* "Sizes/Fft.Plans/" of "Sizes/Fft.Plans/12", and "test_plan" of "test_plan[12]". */
static size_t length_without_parameters(const char *name)
{
    size_t length = strcspn(name, "[");
    while (length > 0 && isdigit((unsigned char)name[length - 1]))
        length--;
    return length;
}

static bool are_of_one_family(const char *name, const char *other)
{
    size_t length = length_without_parameters(name);
    return length == length_without_parameters(other) && strncmp(name, other, length) == 0;
}

/* A line that has stopped keeping was filling a pool, unless it stopped with the last variant of its test. */
static bool line_is_still_rising(struct arena *arena, const struct suite_facts *suite,
                                 const struct kept *kept)
{
    bool *keeps = arena_alloc(arena, suite->tests.count + 1);
    double bytes = 0;
    FOR_EACH (const struct kept, other, suite->sites) {
        if (other->line == kept->line && kept_needs_trend(suite, other)) {
            keeps[other->test] = true;
            bytes += (double)other->level.bytes;
        }
    }
    size_t keepers[2] = {0}; /* among all tests, and in the family */
    size_t since_last[2] = {0};
    size_t tests[2] = {0};
    for (uint32_t test = 1; test <= suite->tests.count; test++) {
        const struct test_facts *facts = facts_of(suite, test);
        size_t clocks = are_of_one_family(facts->name, facts_of(suite, kept->test)->name) ? 2 : 1;
        for (size_t clock = 0; clock < clocks && facts->ending == TEST_PASSED; clock++) {
            keepers[clock] += keeps[test] ? facts->runs : 0;
            since_last[clock] = keeps[test] ? 0 : since_last[clock] + 1;
            tests[clock] += keepers[clock] > 0;
        }
    }
    bool is_of_builds = kept->kind == KEPT_REFERENCES &&
                        (kept->object_type == OBJECT_PROGRAM || kept->object_type == OBJECT_KERNEL);
    bool rises = false;
    for (size_t clock = 0; clock < 2; clock++)
        rises =
            rises || (keepers[clock] >= (is_of_builds ? FEWEST_CYCLES_FOR_A_LEAK : TESTS_THAT_SHOW_A_TREND) &&
                      (double)since_last[clock] <= QUIET_SHARE_OF_A_RISE * (double)tests[clock]);
    return rises && (kept->kind == KEPT_REFERENCES || bytes >= NEGLIGIBLE_BYTES);
}

/* ---- The verdict ---- */

static bool holds_objects_of(const struct suite_facts *suite, uint32_t test, enum object_type type)
{
    FOR_EACH (const struct kept, kept, suite->sites)
        if (kept->test == test && kept->kind == KEPT_REFERENCES && kept->object_type == type &&
            kept->level.count > kept->lost)
            return true;
    return false;
}

/* A kernel that is held keeps its program alive in any case, and a queue its context. And many programs leave
 * their whole set-up to the end of the process. */
static bool is_part_of_a_set_up(const struct suite_facts *suite, const struct kept *lost)
{
    enum object_type type = lost->object_type;
    bool has_left_its_context = false;
    FOR_EACH (const struct kept, kept, suite->sites)
        has_left_its_context |= suite->is_whole_process && kept->test && kept->kind == KEPT_REFERENCES &&
                                kept->object_type == OBJECT_CONTEXT && kept->level.count > 0;
    if (lost->lost > 1)
        return false;
    if (has_left_its_context)
        return type == OBJECT_CONTEXT || type == OBJECT_QUEUE || type == OBJECT_PROGRAM ||
               type == OBJECT_KERNEL;
    return (type == OBJECT_PROGRAM && holds_objects_of(suite, lost->test, OBJECT_KERNEL)) ||
           (type == OBJECT_CONTEXT && holds_objects_of(suite, lost->test, OBJECT_QUEUE));
}

/* A driver loses some things once, and so do the modules that a script imports. */
static bool loss_is_a_leak(const struct suite_facts *suite, const struct kept *lost)
{
    const struct test_facts *facts = facts_of(suite, lost->test);
    if (lost->kind == KEPT_REFERENCES)
        return !is_part_of_a_set_up(suite, lost);
    if (lost->kind == KEPT_OWN_HEAP && !suite->can_repeat)
        return true;
    return loss_is_in_a_loop(lost) || loss_is_in_several_tests(suite, lost) ||
           (facts->runs >= FEWEST_RUNS_FOR_A_LEAK && loss_came_with_each_run(suite, lost));
}

/* A repeat has sites of its own, which a stale pointer or a missing scan must not take out of the rate. */
static bool is_lost_in_another_run(const struct suite_facts *suite, const struct kept *kept)
{
    FOR_EACH (const struct kept, other, suite->sites)
        if (other->test == kept->test && other->allocation == kept->allocation && other->lost > 0)
            return true;
    return false;
}

static enum rule rule_for(struct arena *arena, const struct suite_facts *suite, const struct kept *kept)
{
    if (amount_of(kept->kind, kept->rise) > 0 && !suite->is_ignored[metric_of(kept->kind)])
        return kept->lost > 0 ? RULE_LOST : RULE_HELD;
    if (!counts_for(suite, kept, kept->test))
        return RULE_NONE;
    bool was_repeated = suite->can_repeat && facts_of(suite, kept->test)->runs > 1;
    bool is_lost = kept->lost > 0 ||
                   (was_repeated && kept->kind != KEPT_REFERENCES && is_lost_in_another_run(suite, kept));
    if (is_lost && loss_is_a_leak(suite, kept))
        return RULE_LOST;
    if (kept_needs_trend(suite, kept) && line_is_still_rising(arena, suite, kept))
        return RULE_HELD;
    return kept->unreleased_at_exit > 0 ? RULE_UNRELEASED : RULE_NONE;
}

struct sums {
    enum rule rule;
    double count, bytes; /* a run */
};

static struct sums add_leaks(struct arena *arena, const struct suite_facts *suite, uint32_t test,
                             enum kept_kind kind, struct test_judgement *judged)
{
    const struct test_facts *facts = facts_of(suite, test);
    bool has_rise = false;
    FOR_EACH (const struct kept, kept, suite->sites)
        has_rise |= kept->test == test && kept->kind == kind && amount_of(kind, kept->rise) > 0;
    struct sums sums = {0};
    size_t leaks_before = judged->leaks.count;
    FOR_EACH (const struct kept, kept, suite->sites) {
        /* The rate of the repeats stands for the first run too. */
        if (kept->test != test || kept->kind != kind || (has_rise && amount_of(kind, kept->rise) == 0))
            continue;
        enum rule rule = rule_for(arena, suite, kept);
        if (rule == RULE_NONE)
            continue;
        struct wire_level level = has_rise ? kept->rise : kept->level;
        double runs = has_rise ? facts->rising_runs : facts->runs;
        struct leaking_site leak = {(size_t)(kept - suite->sites.items), fmax((double)level.count, 0) / runs,
                                    fmax((double)level.bytes, 0) / runs};
        *APPEND(arena, &judged->leaks) = leak;
        sums = (struct sums){sums.rule == RULE_NONE || rule < sums.rule ? rule : sums.rule,
                             sums.count + leak.count_a_run, sums.bytes + leak.bytes_a_run};
    }
    if ((kind == KEPT_REFERENCES ? sums.count : sums.bytes) > suite->tolerances[metric_of(kind)])
        return sums;
    judged->leaks.count = leaks_before;
    return (struct sums){0};
}

static void add_cause(struct arena *arena, struct causes *causes, enum kept_kind kind, struct sums sums)
{
    static const struct blame blames[KEPT_KIND_COUNT][RULE_COUNT] = {
        [KEPT_REFERENCES] = {[RULE_LOST] = {CAUSE_USAGE, "the test loses OpenCL references"},
                             [RULE_HELD] = {CAUSE_USAGE,
                                            "more OpenCL references or maps are kept with each run of "
                                            "the test, or with each test that uses this line"},
                             [RULE_UNRELEASED] = {CAUSE_USAGE, "the test's OpenCL references were still "
                                                               "unreleased when the program ended"}},
        [KEPT_OWN_HEAP] = {[RULE_LOST] = {CAUSE_HOST, "the test, or a library that it calls, loses blocks"},
                           [RULE_HELD] = {CAUSE_HOST,
                                          "more blocks are kept with each run of the test, or with "
                                          "each test that uses this line"}},
        [KEPT_DRIVERS_HEAP] = {[RULE_LOST] = {CAUSE_DRIVER,
                                              "the test releases every reference, and the driver "
                                              "loses blocks each time"}}};
    if (sums.rule == RULE_NONE)
        return;
    struct blame blame = blames[kind][sums.rule];
    struct cause_share *share = APPEND(arena, causes);
    *share = (struct cause_share){blame.cause, sums.bytes > 0 ? sums.bytes : NAN, blame.reason};
    if (causes->count > 1 && share->per_cycle > causes->items->per_cycle) {
        struct cause_share first = *causes->items;
        *causes->items = *share;
        *share = first;
    }
}

static struct assessment assessment_of(const struct suite_facts *suite, uint32_t test, enum metric metric,
                                       enum rule rule, double rate)
{
    struct assessment assessment = {.verdict = rule == RULE_NONE ? VERDICT_PASS : VERDICT_LEAK,
                                    .rule = rule,
                                    .is_ignored = suite->is_ignored[metric],
                                    .has_growth = rule != RULE_NONE,
                                    .growth = {rate, rate, rate, 0}};
    const char *unseen = facts_of(suite, test)->unseen[metric];
    return rule == RULE_NONE && unseen ? (struct assessment){.unavailable = unseen} : assessment;
}

static struct judgement judge_clean_test(const struct suite_facts *suite, uint32_t test,
                                         struct assessment metrics[METRIC_COUNT])
{
    static const char not_scanned[] =
        "no scan has shown whether what it left is lost: its process ended abruptly, "
        "or procfs does not let its memory be read";
    const struct test_facts *facts = facts_of(suite, test);
    if (facts->ending == TEST_SKIPPED)
        return (struct judgement){VERDICT_SKIP, .reason = "the suite skipped it"};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (facts->unseen[metric] && !suite->is_ignored[metric])
            return (struct judgement){VERDICT_INCONCLUSIVE, facts->unseen[metric], .rule = RULE_UNSEEN};
    if (was_to_be_repeated(suite, facts) && !facts->is_settled && test_holds_enough_for_a_repeat(suite, test))
        return (struct judgement){
            VERDICT_INCONCLUSIVE,
            "it kept something, and its process ended before the test could be repeated",
            .rule = RULE_TOO_SHORT};
    bool is_proven = facts->was_scanned || facts->repetition == KEEPS_NO_MORE;
    if (!is_proven && (suite->is_whole_process || test_holds_enough_for_a_repeat(suite, test)))
        return (struct judgement){VERDICT_INCONCLUSIVE, not_scanned, .rule = RULE_UNSEEN};
    if (!facts->was_scanned && total_of(suite, test, KEPT_OWN_HEAP) > 0)
        metrics[METRIC_HEAP] = (struct assessment){.unavailable = not_scanned};
    return (struct judgement){VERDICT_PASS, .rule = RULE_FLAT};
}

struct test_judgement judge_test(struct arena *arena, const struct suite_facts *suite, uint32_t test,
                                 struct assessment metrics[METRIC_COUNT])
{
    struct test_judgement judged = {.causes.unexplained = NAN};
    if (facts_of(suite, test)->ending == TEST_EXCUSED) {
        judged.judgement = (struct judgement){VERDICT_SKIP, .reason = "the suite excuses it"};
        return judged;
    }
    struct sums sums[KEPT_KIND_COUNT] = {{0}};
    sums[KEPT_REFERENCES] = add_leaks(arena, suite, test, KEPT_REFERENCES, &judged);
    sums[KEPT_OWN_HEAP] = add_leaks(arena, suite, test, KEPT_OWN_HEAP, &judged);
    /* An object that is not released has blocks in the driver, which may be all that its handle led to. */
    if (sums[KEPT_REFERENCES].rule == RULE_NONE && total_of(suite, test, KEPT_REFERENCES) == 0)
        sums[KEPT_DRIVERS_HEAP] = add_leaks(arena, suite, test, KEPT_DRIVERS_HEAP, &judged);
    for (enum kept_kind kind = 0; kind < KEPT_KIND_COUNT; kind++)
        add_cause(arena, &judged.causes, kind, sums[kind]);

    enum rule on_heap =
        sums[KEPT_DRIVERS_HEAP].rule ? sums[KEPT_DRIVERS_HEAP].rule : sums[KEPT_OWN_HEAP].rule;
    enum rule of_references = sums[KEPT_REFERENCES].rule;
    metrics[METRIC_OBJECTS] =
        assessment_of(suite, test, METRIC_OBJECTS, of_references, sums[KEPT_REFERENCES].count);
    metrics[METRIC_HEAP] = assessment_of(suite, test, METRIC_HEAP, on_heap,
                                         sums[KEPT_OWN_HEAP].bytes + sums[KEPT_DRIVERS_HEAP].bytes);
    judged.judgement = judged.causes.count > 0
                           ? (struct judgement){VERDICT_LEAK, .rule = of_references ? of_references : on_heap}
                           : judge_clean_test(suite, test, metrics);
    return judged;
}

/* A few slow builds are no loop, however long they take. */
bool growth_decides_test(struct judgement of_program, bool is_against_time, struct judgement of_test)
{
    bool has_no_loop =
        of_program.verdict == VERDICT_INCONCLUSIVE && (is_against_time || of_program.rule == RULE_TOO_SHORT);
    return of_program.verdict == VERDICT_LEAK || (of_test.verdict != VERDICT_LEAK && !has_no_loop);
}

/* A framework keeps something for each test, so its heap and its pages always rise. */
bool suite_leaks_outside_tests(const struct assessment metrics[METRIC_COUNT], bool a_test_leaks)
{
    static const enum metric without_sites[] = {METRIC_DEVICE_MEMORY, METRIC_FDS, METRIC_THREADS};
    bool leaks = false;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        leaks |= assessment_is(&metrics[metric], VERDICT_LEAK) && metrics[metric].rule == RULE_LOST;
    for (size_t i = 0; i < COUNT_OF(without_sites) && !a_test_leaks; i++)
        leaks |= assessment_is(&metrics[without_sites[i]], VERDICT_LEAK);
    return leaks;
}
