/* Whose leak it is, from counts and findings. */
#include "testing.h"

#include "judge/cause.h"

static struct arena arena;

static void add_finding(struct evidence *evidence, enum finding_kind kind, enum cause owner, double rate)
{
    struct finding finding = finding_of(kind, rate);
    finding.owner = owner;
    *APPEND(&arena, &evidence->findings) = finding;
}

static struct growth exactly(double rate)
{
    return (struct growth){rate, rate, rate, 0};
}

/* The heap leaks 100 B a cycle, and references balance. */
static struct evidence heap_leak(double of_driver, double of_host)
{
    struct evidence evidence = {.growth[METRIC_HEAP] = exactly(100), .references = VERDICT_PASS};
    add_finding(&evidence, FINDING_HEAP, CAUSE_DRIVER, of_driver);
    add_finding(&evidence, FINDING_HEAP, CAUSE_HOST, of_host);
    return evidence;
}

static enum cause cause_of(struct evidence evidence)
{
    return judge_cause(&arena, &evidence).cause;
}

static void four_fifths_of_the_growth_name_an_owner(void **state)
{
    assert_int_equal(cause_of(heap_leak(85, 0)), CAUSE_DRIVER);
    assert_int_equal(cause_of(heap_leak(10, 85)), CAUSE_HOST);
    assert_int_equal(cause_of(heap_leak(75, 25)), CAUSE_UNKNOWN);
}

static void findings_far_above_the_growth_prove_nothing(void **state)
{
    assert_int_equal(cause_of(heap_leak(120, 0)), CAUSE_DRIVER);
    assert_int_equal(cause_of(heap_leak(130, 0)), CAUSE_UNKNOWN);
}

static void a_driver_is_blamed_only_if_references_and_commands_balance(void **state)
{
    struct evidence evidence = heap_leak(100, 0);
    evidence.references = VERDICT_LEAK;
    assert_int_equal(cause_of(evidence), CAUSE_USAGE);
    evidence.references = VERDICT_INCONCLUSIVE;
    assert_int_equal(cause_of(evidence), CAUSE_UNKNOWN);
    evidence.references = VERDICT_PASS;
    evidence.commands_may_linger = true;
    assert_int_equal(cause_of(evidence), CAUSE_UNKNOWN);
    evidence.commands_pile_up = true;
    assert_int_equal(cause_of(evidence), CAUSE_USAGE);
}

static void the_heap_explains_up_to_twice_its_bytes_in_pages(void **state)
{
    struct evidence evidence = heap_leak(0, 100);
    evidence.growth[METRIC_RSS] = exactly(190);
    assert_int_equal(cause_of(evidence), CAUSE_HOST);
    evidence.growth[METRIC_RSS] = exactly(210);
    assert_int_equal(cause_of(evidence), CAUSE_UNKNOWN);
}

static void the_allocator_is_blamed_only_with_a_flat_heap(void **state)
{
    struct evidence evidence = {.growth[METRIC_RSS] = exactly(1000), .references = VERDICT_PASS};
    add_finding(&evidence, FINDING_ALLOCATOR, CAUSE_ALLOCATOR, 900);
    assert_int_equal(cause_of(evidence), CAUSE_UNKNOWN);
    evidence.heap_is_flat = true;
    assert_int_equal(cause_of(evidence), CAUSE_ALLOCATOR);
}

static void a_built_in_case_leaves_only_the_driver_unless_its_repeat_failed(void **state)
{
    struct evidence evidence = heap_leak(0, 0);
    evidence.case_is_correct = true;
    assert_int_equal(cause_of(evidence), CAUSE_DRIVER);
    evidence.failure = "it crashed";
    assert_int_equal(cause_of(evidence), CAUSE_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(four_fifths_of_the_growth_name_an_owner),
        cmocka_unit_test(findings_far_above_the_growth_prove_nothing),
        cmocka_unit_test(a_driver_is_blamed_only_if_references_and_commands_balance),
        cmocka_unit_test(the_heap_explains_up_to_twice_its_bytes_in_pages),
        cmocka_unit_test(the_allocator_is_blamed_only_with_a_flat_heap),
        cmocka_unit_test(a_built_in_case_leaves_only_the_driver_unless_its_repeat_failed),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
