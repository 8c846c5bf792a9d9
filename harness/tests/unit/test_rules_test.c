/* The rules for one test of a suite. The figures are those of docs/tests.md. */
#include "testing.h"

#include "judge/test_rules.h"

static struct arena arena;
static const double tolerances[METRIC_COUNT] = {[METRIC_HEAP] = HEAP_TOLERANCE};
static const bool is_ignored[METRIC_COUNT];

static struct suite_facts new_suite(bool can_repeat)
{
    return (struct suite_facts){.tolerances = tolerances, .is_ignored = is_ignored, .can_repeat = can_repeat};
}

/* One that has run once, and has left that. */
static struct kept *add_test(struct suite_facts *suite, const char *name, struct kept kept)
{
    *APPEND(&arena, &suite->tests) = (struct test_facts){name, .runs = 1, .was_scanned = true};
    kept.test = (uint32_t)suite->tests.count;
    *APPEND(&arena, &suite->sites) = kept;
    return &suite->sites.items[suite->sites.count - 1];
}

static bool leaks(const struct suite_facts *suite, uint32_t test)
{
    struct assessment metrics[METRIC_COUNT];
    return judge_test(&arena, suite, test, metrics).judgement.verdict == VERDICT_LEAK;
}

struct habit {
    enum kept_kind kind;
    int64_t first_bytes, bytes; /* in its first run, and in each later one */
    uint32_t cache_size;        /* 0 for no bound */
    double seconds;
};

/* Repeats it as the plugin does. Gives the runs, negative for a pass. */
static int runs_for(struct habit habit)
{
    struct suite_facts suite = new_suite(true);
    struct kept *kept =
        add_test(&suite, "a", (struct kept){.kind = habit.kind, .level = {habit.first_bytes, 1}});
    struct test_facts *facts = suite.tests.items;
    while (test_wants_repeat(&suite, 1, true) == ANSWER_YES) {
        test_note_next_run(&suite, 1);
        bool has_room = ++facts->runs <= habit.cache_size || habit.cache_size == 0;
        facts->seconds += habit.seconds;
        kept->level =
            (struct wire_level){kept->level.bytes + has_room * habit.bytes, kept->level.count + has_room};
    }
    return leaks(&suite, 1) ? (int)facts->runs : -(int)facts->runs;
}

static void repeats_outlast_a_cache_of_recent_results(void **state)
{
    assert_int_equal(runs_for((struct habit){KEPT_REFERENCES, .cache_size = 0}), 32);
    assert_int_equal(runs_for((struct habit){KEPT_REFERENCES, .cache_size = 1}), -2);
    assert_int_equal(runs_for((struct habit){KEPT_REFERENCES, .cache_size = 23}), -32);
    assert_int_equal(runs_for((struct habit){KEPT_REFERENCES, .cache_size = 24}), 32);
}

static void repeats_end_early_where_they_cost_too_much(void **state)
{
    assert_int_equal(runs_for((struct habit){KEPT_REFERENCES, 400 << 20, 400 << 20, .seconds = 0}), 4);
    assert_int_equal(runs_for((struct habit){KEPT_REFERENCES, 64 << 20, 64 << 20, .seconds = 0}), 8);
    assert_int_equal(runs_for((struct habit){KEPT_REFERENCES, .seconds = 60}), 8);
    assert_int_equal(runs_for((struct habit){KEPT_REFERENCES, .seconds = 1}), 16);
}

/* A first run fills the interpreter's caches, and each adds 290 B for every variable that pytest sets in the
 * environment. */
static void an_interpreters_own_caches_are_no_leak(void **state)
{
    assert_int_equal(runs_for((struct habit){KEPT_OWN_HEAP, 40 << 10, 0, .seconds = 0}), -1);
    assert_int_equal(runs_for((struct habit){KEPT_OWN_HEAP, 64 << 10, 580, .seconds = 0}), -2);
    assert_int_equal(runs_for((struct habit){KEPT_OWN_HEAP, 64 << 10, 1024, .seconds = 0}), 32);
}

/* For a suite that repeats the test by itself. Each digit is what one run adds. */
static bool runs_are_a_leak(enum kept_kind kind, const char *added)
{
    struct suite_facts suite = new_suite(false);
    struct kept *kept = add_test(&suite, "a", (struct kept){.kind = kind});
    suite.tests.items->runs = 0;
    for (; *added; added++) {
        test_note_next_run(&suite, 1);
        suite.tests.items->runs++;
        kept->level.count += *added - '0';
        kept->level.bytes = kept->level.count * 4096;
        test_check_repetition(&suite, 1);
    }
    return leaks(&suite, 1);
}

static void a_pool_that_is_full_before_the_last_run_is_no_leak_and_a_pause_is_no_pool(void **state)
{
    for (enum kept_kind kind = KEPT_REFERENCES; kind <= KEPT_OWN_HEAP; kind++) {
        assert_false(runs_are_a_leak(kind, "1111111111111100"));
        assert_true(runs_are_a_leak(kind, "1111111"));
        assert_true(runs_are_a_leak(kind, "10101010"));
        assert_true(runs_are_a_leak(kind, "11101110"));
        assert_true(runs_are_a_leak(kind, "00001111"));
        assert_false(runs_are_a_leak(kind, "10001000"));
        assert_false(runs_are_a_leak(kind, "10001100"));
    }
    assert_false(runs_are_a_leak(KEPT_REFERENCES, "1111110"));
    assert_true(runs_are_a_leak(KEPT_OWN_HEAP, "111120"));
}

static bool trend_is_a_leak(enum object_type type, int keepers, int others, const char *others_name)
{
    struct suite_facts suite = new_suite(false);
    for (int i = 0; i < keepers + others; i++)
        add_test(&suite, arena_format(&arena, "%s/%d", i < keepers ? "fills" : others_name, i),
                 (struct kept){.object_type = type, .line = 1, .level.count = i < keepers});
    return leaks(&suite, 1);
}

/* Boost.Compute's tests each leave the programs that they build in its cache. */
static void a_line_must_go_on_keeping_and_builds_may_be_cached(void **state)
{
    assert_false(trend_is_a_leak(OBJECT_MEMORY, 4, 0, ""));
    assert_true(trend_is_a_leak(OBJECT_MEMORY, 5, 0, ""));
    assert_true(trend_is_a_leak(OBJECT_MEMORY, 10, 30, "other"));
    assert_false(trend_is_a_leak(OBJECT_MEMORY, 10, 30, "fills"));
    assert_false(trend_is_a_leak(OBJECT_PROGRAM, 64, 0, ""));
}

static void what_a_driver_loses_must_come_again(void **state)
{
    struct suite_facts suite = new_suite(false);
    for (uint32_t tests = 1; tests <= 3; tests++) {
        add_test(&suite, "a",
                 (struct kept){.kind = KEPT_DRIVERS_HEAP, .allocation = 7, .level = {40, 1}, .lost = 1});
        assert_int_equal(leaks(&suite, 1), tests == 3);
    }
}

static void a_test_that_was_never_scanned_or_repeated_is_no_pass(void **state)
{
    for (int can_repeat = 0; can_repeat < 2; can_repeat++) {
        struct suite_facts suite = new_suite(can_repeat);
        struct assessment metrics[METRIC_COUNT];
        add_test(&suite, "a", (struct kept){.level.count = 1});
        suite.tests.items->was_scanned = can_repeat;
        assert_int_equal(judge_test(&arena, &suite, 1, metrics).judgement.verdict, VERDICT_INCONCLUSIVE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeats_outlast_a_cache_of_recent_results),
        cmocka_unit_test(repeats_end_early_where_they_cost_too_much),
        cmocka_unit_test(an_interpreters_own_caches_are_no_leak),
        cmocka_unit_test(a_pool_that_is_full_before_the_last_run_is_no_leak_and_a_pause_is_no_pool),
        cmocka_unit_test(a_line_must_go_on_keeping_and_builds_may_be_cached),
        cmocka_unit_test(what_a_driver_loses_must_come_again),
        cmocka_unit_test(a_test_that_was_never_scanned_or_repeated_is_no_pass),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
