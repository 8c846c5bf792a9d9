/* The results of a process's tests, once it has ended. */
#include <math.h>
#include <string.h>

#include "support/text.h"
#include "trace/stacks.h"
#include "watch/suite.h"

static const char repeated_test[] = "a test that clleak has repeated; a cycle is one run of it";

struct describer {
    struct arena *arena;
    struct suite *suite;
    const struct process_monitor *monitor;
    const struct wire_trace *trace;
    struct stack_reader *reader;
};

static struct finding finding_at(const struct describer *describer, size_t index)
{
    const struct suite *suite = describer->suite;
    const struct kept *kept = &suite->facts.sites.items[index];
    const struct wire_site *site = &describer->trace->sites[index];
    uint32_t beginning = suite->tests.items[kept->test - 1].beginning;
    struct finding finding = test_finding(
        describer->arena, describer->reader, describer->trace, site,
        beginning > 0 && beginning < TRACE_MOST_SITES ? &describer->trace->sites[beginning] : NULL);
    finding.state = kept->lost > 0 ? STATE_LOST : site_is_held(&site->left) ? STATE_HELD : STATE_UNKNOWN;
    return finding;
}

static void add_finding(struct arena *arena, struct findings *findings, struct finding finding)
{
    if (finding.kind == FINDING_OBJECT) {
        object_findings_add(arena, findings, finding);
        return;
    }
    FOR_EACH (struct finding, other, *findings) {
        if (other->kind == FINDING_HEAP && other->owner == CAUSE_HOST && finding.owner == CAUSE_HOST &&
            finding.line && text_same(other->line, finding.line) &&
            text_same(other->made_at, finding.made_at)) {
            other->bytes_per_cycle = other->per_cycle += finding.per_cycle;
            other->blocks_per_cycle += finding.blocks_per_cycle;
            if (finding.state == STATE_LOST) {
                other->state = STATE_LOST;
                other->held_by = NULL;
            }
            return;
        }
    }
    *APPEND(arena, findings) = finding;
}

static struct findings findings_of_leaks(const struct describer *describer,
                                         const struct test_judgement *judged)
{
    struct findings findings = {0};
    FOR_EACH (const struct leaking_site, leak, judged->leaks) {
        const struct wire_site *site = &describer->trace->sites[leak->site];
        struct finding finding = finding_at(describer, leak->site);
        bool is_heap = finding.kind == FINDING_HEAP;
        finding.per_cycle = is_heap ? leak->bytes_a_run : leak->count_a_run;
        finding.bytes_per_cycle = leak->bytes_a_run > 0 ? leak->bytes_a_run : NAN;
        finding.blocks_per_cycle = is_heap ? leak->count_a_run : NAN;
        if (finding.owner != CAUSE_DRIVER)
            stacks_identify(describer->reader, site, &finding);
        if (finding.state == STATE_HELD)
            finding.held_by = stacks_name_holder(describer->reader, site, finding.line);
        if (describer->monitor->samples.has_ended_by_itself && site->kind != SITE_RETAIN)
            finding.freed_at_exit = site->live.count == 0 ? AFTER_EXIT_FREED : AFTER_EXIT_KEPT;
        add_finding(describer->arena, &findings, finding);
    }
    findings_sort(findings);
    return findings;
}

static void list_what_it_holds(const struct describer *describer, uint32_t test, struct result *result)
{
    const struct suite_facts *facts = &describer->suite->facts;
    FOR_EACH (const struct kept, kept, facts->sites) {
        bool is_notable =
            kept->kind == KEPT_REFERENCES ||
            (kept->kind == KEPT_OWN_HEAP && (kept->lost > 0 || kept->level.bytes >= HEAP_WORTH_A_REPEAT));
        if (kept->test != test || kept->level.count <= 0 || !is_notable)
            continue;
        struct finding finding = finding_at(describer, (size_t)(kept - facts->sites.items));
        finding.count = (uint64_t)kept->level.count;
        finding.bytes = (uint64_t)kept->level.bytes;
        if (finding.kind == FINDING_OBJECT)
            object_findings_add(describer->arena, &result->unreleased, finding);
        else
            *APPEND(describer->arena, &result->heap_left) = finding;
    }
}

/* What only a stack tells, and the rules need. */
static void complete_facts(const struct describer *describer)
{
    struct suite_facts *facts = &describer->suite->facts;
    FOR_EACH (struct kept, kept, facts->sites) {
        const struct wire_site *site = &describer->trace->sites[kept - facts->sites.items];
        /* A call that the probe does not follow also leads into the driver. */
        if (kept->test && kept->kind == KEPT_OWN_HEAP && kept->lost > 0 &&
            stacks_owner(describer->reader, site) != CAUSE_HOST)
            kept->kind = KEPT_DRIVERS_HEAP;
        if (facts->is_whole_process || !kept_needs_trend(facts, kept))
            continue;
        struct finding finding = {0};
        stacks_describe(describer->reader, site, &finding);
        kept->line = (finding.line ? text_hash(finding.line, strlen(finding.line)) : site->frames[0]) +
                     text_hash(site->call, strnlen(site->call, sizeof site->call));
    }
}

static struct result result_of_test(const struct describer *describer, uint32_t test, const char *name,
                                    const struct result *of_process)
{
    struct arena *arena = describer->arena;
    const struct suite_facts *suite = &describer->suite->facts;
    const struct test_facts *facts = &suite->tests.items[test - 1];
    struct result result = {
        arena_format(arena, "watch/%s", name),
        suite->is_whole_process
            ? "a process as one test, and so one cycle; it has no long loop, so growth was not judged"
        : suite->can_repeat && facts->runs > 1 ? repeated_test
                                               : "a test; a cycle is one run of it",
        .device = of_process->device,
        .kind = RESULT_TEST,
        .ledger = of_process->ledger,
        .pid = of_process->pid,
        .rank = of_process->rank,
        .cycle = CYCLE_OF_TEST,
        .cycles = facts->runs,
        .seconds = suite->is_whole_process ? of_process->seconds : facts->seconds_of_first_run};
    result_set_unmeasured(&result, suite->is_whole_process ? "growth was not judged"
                                                           : "it is not measured for each test");
    struct test_judgement judged = judge_test(arena, suite, test, result.metrics);
    result_set_judgement(&result, judged.judgement);
    /* That of a suite may name thousands of tests. */
    result.command = suite->is_whole_process || result.verdict == VERDICT_LEAK ? of_process->command : NULL;
    if (result.verdict == VERDICT_LEAK) {
        result.causes = judged.causes;
        result.blame = (struct blame){judged.causes.items->cause, judged.causes.items->reason};
        result.findings = findings_of_leaks(describer, &judged);
    } else if (!suite->is_whole_process) {
        list_what_it_holds(describer, test, &result);
        if (facts->has_failed_again)
            *APPEND(arena, &result.advice) = "it failed when it was repeated, so it may keep more each time";
    }
    return result;
}

static struct describer describer_open(struct arena *arena, struct suite *suite,
                                       const struct process_monitor *monitor)
{
    const struct wire_trace *trace = &monitor->samples.shared->trace;
    struct describer describer = {arena, suite, monitor, trace,
                                  stacks_open(arena, trace, NULL, &monitor->samples.device)};
    complete_facts(&describer);
    return describer;
}

static struct judgement judgement_of_unfinished_test(const struct suite *suite,
                                                     const struct process_monitor *monitor)
{
    if (!monitor->samples.has_ended_by_itself)
        return judgement_of_interrupted_test;
    return (struct judgement){suite->has_exited ? VERDICT_ERROR : VERDICT_CRASH,
                              suite->has_exited
                                  ? "it began and never ended: the process exited before clleak_test_end"
                                  : "the process crashed or was killed in the middle of this test",
                              .rule = RULE_FAILURE};
}

static struct results results_of_tests(struct arena *arena, struct suite *suite,
                                       struct process_monitor *monitor, const struct result *of_process)
{
    struct results results = {0};
    FOR_EACH (struct test_facts, facts, suite->facts.tests)
        facts->runs += facts->runs == 0;
    struct describer describer = describer_open(arena, suite, monitor);
    for (uint32_t test = 1; test <= suite->tests.count; test++) {
        const char *misuse = suite->tests.items[test - 1].misuse;
        struct result result =
            result_of_test(&describer, test, suite->facts.tests.items[test - 1].name, of_process);
        if (misuse || test == suite->running) {
            result.findings = result.unreleased = result.heap_left = (struct findings){0};
            result.causes = (struct causes){0};
            result_set_unmeasured(&result, "the test did not end");
            result_set_judgement(&result,
                                 misuse ? (struct judgement){VERDICT_ERROR, arena_format(arena, "%s", misuse),
                                                             .rule = RULE_FAILURE}
                                        : judgement_of_unfinished_test(suite, monitor));
        }
        *APPEND(arena, &results) = result;
    }
    stacks_close(describer.reader);
    return results;
}

static struct result result_as_one_test(struct arena *arena, struct suite *suite,
                                        struct process_monitor *monitor, const struct result *of_process)
{
    struct describer describer = describer_open(arena, suite, monitor);
    struct result result = result_of_test(&describer, 1, suite->name_of_process, of_process);
    stacks_close(describer.reader);
    result.call_counts = of_process->call_counts;
    result.unreleased = result.verdict == VERDICT_LEAK ? result.unreleased : of_process->unreleased;
    if (!growth_decides_test(result_judgement(of_process), of_process->is_against_time,
                             result_judgement(&result)))
        return result;
    struct result as_program = *of_process;
    as_program.kind = RESULT_TEST;
    as_program.case_name = result.case_name;
    return as_program;
}

/* For a process that only runs tests or starts them. It is reported only if it fails. */
static struct result result_without_measurements(const struct result *of_process)
{
    struct result result = {of_process->case_name,          .device = of_process->device,
                            .kind = RESULT_PROCESS,         .pid = of_process->pid,
                            .rank = of_process->rank,       .seconds = of_process->seconds,
                            .command = of_process->command, .folder = of_process->folder};
    result_set_judgement(&result, judgement_without_tests);
    result_set_unmeasured(&result, "its tests are judged, and not the process");
    return result;
}

struct suite_outcome suite_conclude(struct arena *arena, struct suite *suite, struct process_monitor *monitor,
                                    struct result *of_process)
{
    bool uses_opencl = monitor->samples.shared && monitor->samples.shared->uses_opencl;
    /* A worker of a pool, or a death test, ends without any clean-up. Only its growth says something. */
    bool is_helper = suite->is_fork_of_a_suite || (suite->is_fork && !suite->has_exited);
    struct suite_outcome outcome = {.misuse =
                                        suite->misuse ? arena_format(arena, "%s", suite->misuse) : NULL};
    if (suite->has_marks) {
        suite_finish(suite, monitor);
        outcome.tests = results_of_tests(arena, suite, monitor, of_process);
        bool a_test_leaks = false;
        FOR_EACH (const struct result, test, outcome.tests)
            a_test_leaks |= test->verdict == VERDICT_LEAK;
        outcome.needs_own_result =
            uses_opencl && suite_leaks_outside_tests(of_process->metrics, a_test_leaks);
        *APPEND(arena, &of_process->advice) =
            "this is what the process leaks beside the results of its tests";
    } else if (uses_opencl && !is_helper) {
        suite_finish(suite, monitor);
        *of_process = result_as_one_test(arena, suite, monitor, of_process);
        outcome.needs_own_result = true;
    } else {
        outcome.needs_own_result = uses_opencl && of_process->verdict == VERDICT_LEAK;
    }
    if (!outcome.needs_own_result)
        *of_process = result_without_measurements(of_process);
    return outcome;
}

const char *suite_warn_of_repeats(struct arena *arena, struct results results)
{
    struct string_list names = {0};
    FOR_EACH (const struct result, result, results)
        if (result->summary == repeated_test)
            *APPEND(arena, &names) = result->case_name;
    return names.count == 0
               ? NULL
               : arena_format(arena,
                              "if the suite passes without clleak, a repeat may have changed what other "
                              "tests rely on; @pytest.mark.clleak_excused prevents that. Repeated were %s",
                              text_name_a_few(arena, names));
}
