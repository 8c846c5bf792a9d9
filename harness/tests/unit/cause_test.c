/* Whose leak it is, from counts and findings. */
#include "stacks.h"
#include "testing.h"

#include "judge/cause.h"
#include "judge/thresholds.h"
#include "support/text.h"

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

static bool have_one_signature(const char *a, const char *b, size_t frames)
{
    return text_equal(stack_signature(&arena, stack_of(&arena, a, ';'), frames),
                      stack_signature(&arena, stack_of(&arena, b, ';'), frames));
}

/* The stacks are real, with the names of their libraries left out. */
static void a_signature_joins_the_calls_of_one_leak_and_keeps_two_leaks_apart(void **state)
{
    /* PoCL 6.0 never frees the buffer behind unified shared memory of any kind. */
    assert_true(have_one_signature(
        "pocl_create_memobject (+0x2fa66);POclCreateBuffer (+0x30f1f);pocl_usm_alloc (+0x8154c);"
        "POclDeviceMemAllocINTEL (+0x81a9e);clDeviceMemAllocINTEL",
        "pocl_create_memobject (+0x2fa66);POclCreateBuffer (+0x30f1f);pocl_usm_alloc (+0x8154c);"
        "POclSharedMemAllocINTEL (+0x81ace);clSharedMemAllocINTEL",
        FRAMES_OF_A_SIGNATURE));
    /* Intel 2026.2 loses a refused command, and for another reason a replayed one. */
    assert_false(have_one_signature(
        "operator new (+0x1c903c8);AttachToCommandQueue (+0x2d07d20);EnqueueLibraryCopy (+0x2d1c8f1)",
        "operator new (+0x1c903c8);AttachToCommandQueue (+0x2d07d20);enqueue (+0x2d39920)",
        FRAMES_OF_A_SIGNATURE));
    /* Two different blocks of rusticl 22.3. */
    assert_false(have_one_signature("+0x28c7eb;+0x28c85a;+0x28d60a;+0x28c758;+0x257310;+0x267611;+0x22b0f4",
                                    "+0x28c7eb;+0x28c85a;+0x28d60a;+0x28c758;+0x24085b;+0x235bb7;+0x22d036",
                                    FRAMES_OF_A_LONG_SIGNATURE));
}

static void a_large_block_explains_its_mapping(void **state)
{
    struct evidence evidence = heap_leak(0, 100);
    evidence.growth[METRIC_MAPPINGS] = exactly(100.0 / (80 * KIB));
    assert_int_equal(cause_of(evidence), CAUSE_HOST);
    evidence.growth[METRIC_MAPPINGS] = exactly(100.0 / (50 * KIB));
    assert_int_equal(cause_of(evidence), CAUSE_UNKNOWN);
}

/* An event a cycle is held, with so many bytes of the driver's, beside other blocks. */
static size_t causes_beside_events(double of_events, struct finding other)
{
    struct evidence evidence = {.growth[METRIC_HEAP] = exactly(of_events + other.per_cycle),
                                .references = VERDICT_LEAK,
                                .own_tolerance = 16};
    struct finding events = finding_of_objects(FINDING_OBJECT, OBJECT_EVENT, 1);
    events.state = STATE_HELD;
    *APPEND(&arena, &evidence.findings) = events;
    add_finding(&evidence, FINDING_HEAP, CAUSE_USAGE, of_events);
    *APPEND(&arena, &evidence.findings) = other;
    return judge_causes(&arena, &evidence).count;
}

static struct finding held_blocks(enum cause owner, double bytes, double count)
{
    struct finding blocks = finding_of(FINDING_HEAP, bytes);
    blocks.owner = owner;
    blocks.state = STATE_HELD;
    blocks.blocks_per_cycle = count;
    blocks.call = owner == CAUSE_DRIVER ? "clFinish" : NULL;
    return blocks;
}

static void the_programs_own_growth_is_a_second_cause_from_a_twentieth_or_a_page(void **state)
{
    assert_int_equal(causes_beside_events(1000, held_blocks(CAUSE_HOST, 40, 1)), 1);
    assert_int_equal(causes_beside_events(1000, held_blocks(CAUSE_HOST, 70, 1)), 2);
    assert_int_equal(causes_beside_events(1e6, held_blocks(CAUSE_HOST, 3500, 1)), 1);
    assert_int_equal(causes_beside_events(1e6, held_blocks(CAUSE_HOST, 4500, 1)), 2);
}

/* The first figures are those of a Python list of PyOpenCL's events. */
static void the_list_of_held_objects_is_no_second_cause(void **state)
{
    assert_int_equal(causes_beside_events(321, held_blocks(CAUSE_HOST, 25.1, 0)), 1);
    assert_int_equal(causes_beside_events(321, held_blocks(CAUSE_HOST, 25.1, 1)), 2);
    assert_int_equal(causes_beside_events(321, held_blocks(CAUSE_HOST, 48, 0)), 2);
}

static void an_event_holds_only_a_few_blocks_of_another_call(void **state)
{
    assert_int_equal(causes_beside_events(300, held_blocks(CAUSE_DRIVER, 500, 7)), 1);
    assert_int_equal(causes_beside_events(300, held_blocks(CAUSE_DRIVER, 500, 10)), 2);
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
        cmocka_unit_test(a_signature_joins_the_calls_of_one_leak_and_keeps_two_leaks_apart),
        cmocka_unit_test(a_large_block_explains_its_mapping),
        cmocka_unit_test(the_programs_own_growth_is_a_second_cause_from_a_twentieth_or_a_page),
        cmocka_unit_test(the_list_of_held_objects_is_no_second_cause),
        cmocka_unit_test(an_event_holds_only_a_few_blocks_of_another_call),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
