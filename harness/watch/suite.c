#include "watch/suite.h"

#include <string.h>

#include "launch/worker.h"
#include "os/process.h"
#include "support/text.h"

/* A scan stops the program, so beyond a first allowance they get a share of its time. What they leave is
 * scanned when the suite ends. */
static const double seconds_of_free_scans = 0.25;
static const double share_for_scans = 0.05;

static struct wire_trace *trace_of(const struct process_monitor *monitor)
{
    return &monitor->samples.shared->trace;
}

static bool is_in_file(const struct wire_trace *trace, uint16_t place, const char *part)
{
    const char *file = trace->places[place % TRACE_MOST_PLACES].file;
    return memmem(file, strnlen(file, sizeof trace->places->file), part, strlen(part)) != NULL;
}

static bool is_in_standard_library(const struct wire_trace *trace, uint16_t place)
{
    return is_in_file(trace, place, "<frozen ") ||
           (is_in_file(trace, place, "/lib/python3") && !is_in_file(trace, place, "-packages/"));
}

/* Not the test's are pytest's record of it, and the blocks of a module that it is the first to import. */
static bool is_bookkeeping(const struct wire_trace *trace, const struct wire_site *site)
{
    static const char *const of_pytest[] = {"/_pytest/", "/pluggy/", TESTS_PYTEST_PLUGIN};
    size_t depth =
        site->kind == SITE_HEAP && site->script_depth <= TRACE_MOST_SCRIPT_FRAMES ? site->script_depth : 0;
    for (size_t i = 0; i < depth; i++)
        if (is_in_file(trace, site->script[i], "<frozen importlib"))
            return true;
    size_t caller = 0;
    while (caller < depth && is_in_standard_library(trace, site->script[caller]))
        caller++;
    for (size_t i = 0; i < COUNT_OF(of_pytest) && caller < depth; i++)
        if (is_in_file(trace, site->script[caller], of_pytest[i]))
            return true;
    return false;
}

static uint32_t test_of(const struct suite *suite, const struct wire_trace *trace,
                        const struct wire_site *site, bool is_python)
{
    if (site->kind != SITE_HEAP && site->kind != SITE_OBJECT && site->kind != SITE_RETAIN)
        return 0;
    if (suite->has_marks)
        return site->test <= suite->tests.count ? site->test : 0;
    /* The driver's blocks are judged with the process. An interpreter drops many of its own as it ends. */
    return site->kind == SITE_OBJECT || (site->kind == SITE_HEAP && !site->is_in_driver && !is_python);
}

static struct kept new_kept(const struct wire_trace *trace, const struct wire_site *site, uint32_t test)
{
    enum {
        FRAMES_OF_AN_ALLOCATION = 4
    };
    uint64_t allocation =
        text_hash((const char *)site->frames, FRAMES_OF_AN_ALLOCATION * sizeof *site->frames);
    return (struct kept){is_bookkeeping(trace, site) ? 0 : test,
                         site->kind != SITE_HEAP ? KEPT_REFERENCES
                         : site->is_in_driver    ? KEPT_DRIVERS_HEAP
                                                 : KEPT_OWN_HEAP,
                         site->object_type,
                         .allocation = allocation +
                                       (site->script_depth > 0 && !site->is_in_driver ? site->script[0] : 0)};
}

static int64_t change_at_origin(const struct suite *suite, const struct wire_trace *trace, uint32_t origin)
{
    return trace->sites[origin].live.count - trace->sites[origin].objects -
           suite->notes.items[origin].extra_references;
}

/* References count at the site of their object, which may be a fixture's. What they have risen by there goes
 * to a retain of the test that has just run: best to one that was called just that often. A fall goes to any.
 */
static void charge_retains(struct suite *suite, const struct wire_trace *trace, bool test_has_run)
{
    enum {
        CALLED_AS_OFTEN,
        OF_LATEST_TEST,
        OF_ANY_TEST,
        CHOICES
    };
    for (int choice = 0; choice < CHOICES; choice++) {
        for (size_t i = suite->notes.count; i-- > 1;) {
            if (!suite->notes.items[i].is_retain)
                continue;
            const struct wire_site *retain = &trace->sites[i];
            struct kept *kept = &suite->facts.sites.items[i];
            if (retain->origin >= suite->notes.count || trace->sites[retain->origin].test == kept->test)
                continue;
            int64_t change = change_at_origin(suite, trace, retain->origin);
            bool fits = choice == OF_ANY_TEST ? change < 0
                                              : kept->test == suite->latest && (change < 0 || test_has_run) &&
                                                    (choice == OF_LATEST_TEST ||
                                                     (int64_t)retain->taken == kept->level.count + change);
            change = !fits ? 0 : change < -kept->level.count ? -kept->level.count : change;
            kept->level.count += change;
            suite->notes.items[retain->origin].extra_references += change;
        }
    }
}

/* A lost block that has been freed since was not lost. */
static void read_scan(struct kept *kept, const struct wire_site *site)
{
    bool is_lost = site->left.lost_visits > 0 && !site->scanned.is_distrusted && site->live.count > 0;
    kept->lost = is_lost ? site->left.lost.count : 0;
    kept->lost_visits = is_lost ? site->left.lost_visits : 0;
}

/* The probe reuses the site of a test once nothing is alive there, but only after this has seen that. */
static void read_sites(struct suite *suite, const struct process_monitor *monitor, bool test_has_run)
{
    const struct wire_trace *trace = trace_of(monitor);
    bool is_python = monitor->samples.shared->is_python;
    while (suite->notes.count < trace_site_count(trace)) {
        *APPEND(&suite->arena, &suite->notes) = (struct site_note){0};
        *APPEND(&suite->arena, &suite->facts.sites) = (struct kept){0};
    }
    for (size_t i = 1; i < suite->notes.count; i++) {
        const struct wire_site *site = &trace->sites[i];
        struct site_note *note = &suite->notes.items[i];
        struct kept *kept = &suite->facts.sites.items[i];
        uint32_t test = test_of(suite, trace, site, is_python);
        if (note->key != site->key || note->test != test) {
            *note = (struct site_note){site->key, test, .is_retain = test && site->kind == SITE_RETAIN};
            *kept = test ? new_kept(trace, site, test) : (struct kept){0};
        }
        if (kept->test && !note->is_retain) {
            kept->level = site->live;
            read_scan(kept, site);
        }
    }
    charge_retains(suite, trace, test_has_run);
    for (uint32_t i = 1; i < suite->notes.count; i++)
        suite->notes.items[i].extra_references += change_at_origin(suite, trace, i);
}

/* Their findings are made when the process has ended, by when it may have freed all. */
static void keep_rising_sites(const struct suite *suite, struct wire_trace *trace)
{
    for (size_t i = 1; i < suite->notes.count; i++) {
        struct wire_level rise = suite->facts.sites.items[i].rise;
        if (rise.count == 0 && rise.bytes == 0)
            continue;
        trace->sites[i].must_stay = true;
        if (suite->notes.items[i].is_retain)
            trace->sites[trace->sites[i].origin % TRACE_MOST_SITES].must_stay = true;
    }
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
    keep_rising_sites(suite, trace_of(monitor));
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
    if (facts->repetition == KEEPS_MORE && !was_settled) {
        keep_rising_sites(suite, trace_of(monitor));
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
    read_sites(suite, monitor, false);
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
    read_sites(suite, monitor, mark == MARK_TEST_ENDS);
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
    const struct wire_trace *trace = trace_of(monitor);
    take_settings(suite, monitor);
    if (!suite->has_marks && suite->tests.count == 0)
        add_process_as_test(suite, monitor);
    for (size_t i = 1; i < suite->notes.count; i++) {
        struct kept *kept = &suite->facts.sites.items[i];
        const struct wire_site *site = &trace->sites[i];
        if (!kept->test || site->key != suite->notes.items[i].key)
            continue;
        read_scan(kept, site);
        if (monitor->terms.is_strict && site->kind == SITE_OBJECT)
            kept->unreleased_at_exit = site->live.count;
    }
    const char *const *unavailable = monitor->samples.by_time.measured.unavailable;
    const char *of_objects = monitor->terms.has_unseen_calls ? "the program hides its calls from the probe"
                                                             : unavailable[METRIC_OBJECTS];
    FOR_EACH (struct test_facts, test, suite->facts.tests) {
        test->unseen[METRIC_OBJECTS] = of_objects ? of_objects : test->unseen[METRIC_OBJECTS];
        test->unseen[METRIC_HEAP] =
            unavailable[METRIC_HEAP] ? unavailable[METRIC_HEAP] : test->unseen[METRIC_HEAP];
    }
}
