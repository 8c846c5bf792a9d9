#include "watch/suite.h"

#include <string.h>

#include "launch/worker.h"
#include "os/process.h"
#include "support/text.h"
#include "watch/suite_sites.h"

/* A scan stops the program, so beyond a first allowance they get a share of its time. What they leave is
 * scanned when the suite ends. */
static const double seconds_of_free_scans = 0.25;
static const double share_for_scans = 0.05;

static struct wire_trace *trace_of(const struct process_monitor *monitor)
{
    return &monitor->samples.shared->trace;
}

/* 0 if there is none. */
static uint32_t find_test(const struct suite *suite, const char *name)
{
    uint64_t hash = text_hash(name, strlen(name));
    uint32_t test = (uint32_t)suite->tests.count;
    while (test > 0 && (suite->tests.items[test - 1].name_hash != hash ||
                        !text_equal(suite->facts.tests.items[test - 1].name, name)))
        test--;
    return test;
}

static uint32_t add_test(struct suite *suite, const char *name, uint32_t beginning)
{
    *APPEND(&suite->arena, &suite->facts.tests) =
        (struct test_facts){.name = arena_format(&suite->arena, "%s", name)};
    *APPEND(&suite->arena, &suite->tests) =
        (struct test_note){text_hash(name, strlen(name)), .beginning = beginning};
    return (uint32_t)suite->tests.count;
}

static uint32_t begin_test(struct suite *suite, const char *name, uint32_t beginning)
{
    struct arena *arena = &suite->arena;
    if (suite->running)
        suite->tests.items[suite->running - 1].misuse = arena_format(
            arena, "tests can neither nest nor run at once, and it had not ended at the start of watch/%s",
            name);
    uint32_t test = find_test(suite, name);
    test = test ? test : add_test(suite, name, beginning);
    if (!*name)
        suite->tests.items[test - 1].misuse = "clleak_test_begin was called without a name";
    if (!suite->facts.can_repeat)
        test_note_next_run(&suite->facts, test);
    suite->test_started = seconds_now();
    return suite->running = suite->latest = test;
}

static bool can_afford_a_scan(const struct suite *suite, const struct process_monitor *monitor)
{
    return suite->seconds_of_scans <
           seconds_of_free_scans + share_for_scans * (seconds_now() - monitor->samples.started);
}

static enum test_answer answer_on_scan(struct suite *suite, bool is_allowed, bool counts_driver)
{
    bool has_news = false;
    FOR_EACH (const struct kept, kept, suite->facts.sites)
        has_news |= kept->test && kept->level.count > kept->lost &&
                    suite->tests.items[kept->test - 1].awaits_scan &&
                    (counts_driver || kept->kind != KEPT_DRIVERS_HEAP);
    suite->scan_started = seconds_now();
    return has_news && is_allowed ? ANSWER_YES : ANSWER_NO;
}

/* Sites are freed between tests, so the next may have room again. */
static void note_full_tables(struct test_facts *test, struct wire_trace *trace)
{
    static const char were_full[] = "the probe's tables were full, so some of what it left has no site";
    if (trace->has_overflowed)
        test->unseen[METRIC_OBJECTS] = were_full;
    if (atomic_exchange(&trace->has_dropped_blocks, false))
        test->unseen[METRIC_HEAP] = were_full;
}

static enum test_answer end_test(struct suite *suite, struct process_monitor *monitor, uint32_t ending)
{
    uint32_t test = suite->running;
    if (!test) {
        const char *latest = suite->latest ? suite->facts.tests.items[suite->latest - 1].name : NULL;
        suite->misuse = suite->misuse
                            ? suite->misuse
                            : arena_format(&suite->arena,
                                           "a test ended without having begun: clleak_test_end was "
                                           "called %s%s",
                                           latest ? "once more after watch/" : "before clleak_test_begin",
                                           latest ? latest : "");
        return ANSWER_NO;
    }
    suite->running = 0;
    struct test_facts *facts = &suite->facts.tests.items[test - 1];
    facts->seconds += seconds_now() - suite->test_started;
    note_full_tables(facts, trace_of(monitor));
    if (++facts->runs == 1) {
        facts->ending = ending < TEST_ENDING_COUNT ? (enum test_ending)ending : TEST_PASSED;
        facts->seconds_of_first_run = facts->seconds;
    }
    facts->has_failed_again |= facts->runs > 1 && ending != TEST_PASSED;
    suite->tests.items[test - 1].awaits_scan |= facts->runs == 1 || !suite->facts.can_repeat;
    if (suite->facts.can_repeat)
        return ANSWER_NO;
    test_check_repetition(&suite->facts, test);
    suite_keep_rising_sites(suite, trace_of(monitor));
    return answer_on_scan(suite, can_afford_a_scan(suite, monitor), false);
}

static enum test_answer answer_on_repeat(struct suite *suite, struct process_monitor *monitor,
                                         const char *name, bool has_no_garbage)
{
    uint32_t test = find_test(suite, name);
    struct test_facts *facts = test ? &suite->facts.tests.items[test - 1] : NULL;
    if (!facts || facts->runs == 0)
        return ANSWER_NO;
    bool was_settled = facts->is_settled;
    enum test_answer answer = test_wants_repeat(&suite->facts, test, has_no_garbage);
    if (answer == ANSWER_YES)
        test_note_next_run(&suite->facts, test);
    suite->tests.items[test - 1].awaits_scan |= facts->runs == FEWEST_RUNS_FOR_A_LEAK && !was_settled;
    if (facts->repetition == KEEPS_MORE && !was_settled) {
        suite_keep_rising_sites(suite, trace_of(monitor));
        suite->tests.items[test - 1].awaits_scan = true;
    }
    return answer;
}

static void note_scan(struct suite *suite, bool has_read_all)
{
    suite->seconds_of_scans += seconds_now() - suite->scan_started;
    for (size_t i = 0; i < suite->tests.count && has_read_all; i++) {
        suite->facts.tests.items[i].was_scanned |= i + 1 != suite->running;
        suite->tests.items[i].awaits_scan = false;
    }
}

static void add_process_as_test(struct suite *suite, const struct process_monitor *monitor)
{
    add_test(suite, "", 0);
    suite->facts.tests.items->runs = 1;
    suite->facts.is_whole_process = true;
    note_full_tables(suite->facts.tests.items, trace_of(monitor));
    suite_read_sites(suite, monitor, false);
}

/* An earlier scan may have met a stale pointer, so all get another. */
static enum test_answer note_exit(struct suite *suite, const struct process_monitor *monitor)
{
    suite->has_exited = true;
    if (!suite->has_marks && suite->tests.count == 0)
        add_process_as_test(suite, monitor);
    if (suite->facts.can_repeat)
        return ANSWER_NO;
    FOR_EACH (struct test_note, test, suite->tests)
        test->awaits_scan = true;
    enum test_answer answer = answer_on_scan(suite, true, true);
    if (answer == ANSWER_NO)
        note_scan(suite, true);
    return answer;
}

static uint32_t answer_to(struct suite *suite, struct process_monitor *monitor, const char *name)
{
    const struct wire_tests *tests = &monitor->samples.shared->tests;
    enum test_mark mark = tests->mark;
    uint32_t value = tests->value;
    if (mark == MARK_PROCESS_EXITS || suite->has_exited) {
        if (mark == MARK_SCAN)
            note_scan(suite, value);
        return mark == MARK_PROCESS_EXITS ? note_exit(suite, monitor) : ANSWER_NO;
    }
    suite->has_marks = true;
    suite_read_sites(suite, monitor, mark == MARK_TEST_ENDS);
    switch (mark) {
    case MARK_SUITE_STARTS:
        suite->facts.can_repeat = true;
        return ANSWER_NO;
    case MARK_TEST_BEGINS:
        return begin_test(suite, name, tests->site);
    case MARK_TEST_ENDS:
        return end_test(suite, monitor, value);
    case MARK_ASK_TO_REPEAT:
        return answer_on_repeat(suite, monitor, name, value);
    case MARK_ASK_TO_SCAN:
        return answer_on_scan(suite, value || can_afford_a_scan(suite, monitor), true);
    case MARK_SCAN:
        note_scan(suite, value);
        return ANSWER_NO;
    default:
        return ANSWER_NO;
    }
}

static void take_settings(struct suite *suite, const struct process_monitor *monitor)
{
    suite->facts.tolerances = monitor->settings->tolerances;
    suite->facts.is_ignored = monitor->settings->is_ignored;
}

void suite_hear_mark(struct suite *suite, struct process_monitor *monitor)
{
    struct arena scratch = {0};
    struct wire_tests *tests = &monitor->samples.shared->tests;
    take_settings(suite, monitor);
    tests->answer = answer_to(suite, monitor, WIRE_TEXT(&scratch, tests->name));
    arena_free(&scratch);
    /* If this fails the process is dead, which the next poll finds. */
    send(monitor->samples.socket, "", 1, MSG_NOSIGNAL);
}

void suite_finish(struct suite *suite, struct process_monitor *monitor)
{
    take_settings(suite, monitor);
    if (!suite->has_marks && suite->tests.count == 0)
        add_process_as_test(suite, monitor);
    suite_read_sites_at_end(suite, monitor);
    const char *const *unavailable = monitor->samples.by_time.measured.unavailable;
    const char *of_objects = monitor->terms.has_unseen_calls ? "the program hides its calls from the probe"
                                                             : unavailable[METRIC_OBJECTS];
    FOR_EACH (struct test_facts, test, suite->facts.tests) {
        test->unseen[METRIC_OBJECTS] = of_objects ? of_objects : test->unseen[METRIC_OBJECTS];
        test->unseen[METRIC_HEAP] =
            unavailable[METRIC_HEAP] ? unavailable[METRIC_HEAP] : test->unseen[METRIC_HEAP];
    }
}
