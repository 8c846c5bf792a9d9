/* Results against earlier ones, and against known leaks. */
#include "testing.h"

#include <stdlib.h>
#include <string.h>

#include "expect/baseline.h"
#include "expect/hand_on.h"
#include "expect/known.h"
#include "report/phrases.h"
#include "store/folder.h"
#include "support/files.h"

static struct arena arena;

static struct assessment rising(double rate, double margin, double tolerance)
{
    return (struct assessment){.verdict = rate > tolerance ? VERDICT_LEAK : VERDICT_PASS,
                               .has_growth = true,
                               .growth = {rate, rate - margin, rate + margin, 0},
                               .tolerance = tolerance};
}

static struct result with_heap(double rate, double margin)
{
    struct result result = {
        "buffer/fill", .device = {.name = "a device", .platform = "a platform", .driver_version = "1.0"}};
    result.metrics[METRIC_HEAP] = rising(rate, margin, HEAP_TOLERANCE);
    result.metrics[METRIC_RSS] = rising(0, 1, PAGES_TOLERANCE);
    result.verdict = result.metrics[METRIC_HEAP].verdict;
    return result;
}

static enum change change_between(struct result before, struct result after)
{
    return results_compare(&arena, &before, &after).change;
}

static void rates_differ_by_more_than_a_tenth_beyond_their_intervals(void **state)
{
    assert_int_equal(change_between(with_heap(100, 0), with_heap(109, 0)), CHANGE_SAME);
    assert_int_equal(change_between(with_heap(100, 0), with_heap(111, 0)), CHANGE_WORSE);
    assert_int_equal(change_between(with_heap(111, 0), with_heap(100, 0)), CHANGE_BETTER);
    assert_int_equal(change_between(with_heap(100, 5), with_heap(115, 5)), CHANGE_SAME);
    assert_int_equal(change_between(with_heap(100, 5), with_heap(130, 30)), CHANGE_UNKNOWN);
    assert_int_equal(change_between(with_heap(100, 70), with_heap(105, 70)), CHANGE_SAME);
    assert_int_equal(change_between(with_heap(100, 1), with_heap(105, 70)), CHANGE_UNKNOWN);
}

static bool is_worth_running_on(struct result before, struct result after)
{
    return narrower_interval_would_settle(&before, &after);
}

static void a_case_runs_on_only_if_its_own_interval_is_in_the_way(void **state)
{
    assert_true(is_worth_running_on(with_heap(66, 1), with_heap(205, 140)));
    assert_false(is_worth_running_on(with_heap(100, 98), with_heap(205, 1)));
    assert_false(is_worth_running_on(with_heap(66, 1), with_heap(66, 1)));
}

static void a_leak_comes_and_goes(void **state)
{
    assert_int_equal(change_between(with_heap(0, 0.1), with_heap(24, 1)), CHANGE_REGRESSED);
    assert_int_equal(change_between(with_heap(24, 1), with_heap(0, 0.1)), CHANGE_FIXED);
    struct result blind = with_heap(0, 0.1);
    blind.metrics[METRIC_HEAP] = (struct assessment){.unavailable = "blind"};
    assert_int_equal(change_between(with_heap(24, 1), blind), CHANGE_UNKNOWN);
}

static void pages_that_follow_the_heap_are_no_news(void **state)
{
    struct result after = with_heap(1000, 0);
    after.metrics[METRIC_RSS] = rising(2100, 0, PAGES_TOLERANCE);
    assert_int_equal(change_between(with_heap(1000, 0), after), CHANGE_SAME);
    after.metrics[METRIC_RSS] = rising(2200, 0, PAGES_TOLERANCE);
    assert_int_equal(change_between(with_heap(1000, 0), after), CHANGE_WORSE);
}

static void a_crash_is_a_regression_and_an_error_is_not_known_to_be(void **state)
{
    struct result pass = with_heap(0, 0.1);
    assert_int_equal(change_between(pass, (struct result){.verdict = VERDICT_CRASH}), CHANGE_REGRESSED);
    assert_int_equal(change_between(pass, (struct result){.verdict = VERDICT_ERROR}), CHANGE_UNKNOWN);
    assert_int_equal(change_between(pass, (struct result){.verdict = VERDICT_SKIP}), CHANGE_REMOVED);
    assert_int_equal(change_between((struct result){.verdict = VERDICT_TIMEOUT}, pass), CHANGE_FIXED);
}

static void an_accepted_leak_may_grow_by_a_quarter(void **state)
{
    struct result accepted = with_heap(1000, 0);
    struct known_list known = {0};
    struct error error;
    assert_true(known_parse(&arena, "known.ini", entries_for_result(&arena, &accepted, "ours"), false, &known,
                            &error));
    const struct {
        double rate;
        enum known_status status;
    } later[] = {{1240, KNOWN_AS_LISTED}, {1260, KNOWN_EXCEEDED}, {0, KNOWN_FIXED}};
    for (size_t i = 0; i < COUNT_OF(later); i++) {
        struct result result = with_heap(later[i].rate, 0.1);
        expectation_apply(&arena, known, &result);
        assert_non_null(result.known.entry);
        assert_int_equal(result.known.status, later[i].status);
        assert_int_equal(result.expected, later[i].status != KNOWN_EXCEEDED);
    }
}

/* Returns the first night that is red, counting from 0, or `count`. Each green one is saved as the baseline.
 */
static size_t first_red_night(double accepted, const double *rates, size_t count, struct known_list known)
{
    char folder[] = "comparison-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    struct result result = with_heap(accepted, 0.1);
    struct run run = {.results = {&result, 1}};
    size_t night = 0;
    for (; night < count; night++) {
        struct baseline baseline;
        struct error error;
        assert_true(results_save(folder, &run, &error) &&
                    baseline_load(&arena, folder, AS_HANDED_ON, &baseline, &error));
        result = with_heap(rates[night], 0.1);
        assert_true(baseline_pair_devices(&arena, &baseline, devices_of_run(&arena, &run), &error));
        expectation_apply(&arena, known, &result);
        baseline_apply(&arena, &baseline, &result);
        baseline_hand_on(&arena, &baseline, &run);
        if (!result.expected)
            break;
    }
    folder_remove(folder);
    return night;
}

static void small_rises_add_up_and_a_steady_rate_stays_green(void **state)
{
    const struct known_list none = {0};
    assert_int_equal(first_red_night(1000, (double[]){1000, 1070, 1150, 1230}, 4, none), 2);
    double steady[30];
    struct random random = {17};
    for (size_t i = 0; i < COUNT_OF(steady); i++)
        steady[i] = (double)random_between(&random, 930, 1070);
    assert_int_equal(first_red_night(1000, steady, COUNT_OF(steady), none), COUNT_OF(steady));
}

static void a_rate_is_lowered_only_when_several_nights_agree(void **state)
{
    const struct known_list none = {0};
    assert_int_equal(first_red_night(1000, (double[]){500, 0, 500, 500, 1000}, 5, none), 5);
    assert_int_equal(first_red_night(1000, (double[]){500, 500, 500, 500, 500, 1000}, 6, none), 5);
    assert_int_equal(first_red_night(1000, (double[]){0, 0, 0, 0, 0, 24}, 6, none), 5);
    /* The last of those nights was a lucky one. */
    assert_int_equal(first_red_night(1000, (double[]){500, 500, 500, 500, 0, 500, 500}, 7, none), 7);
    /* It has come back once, so it is not mended while the driver stays the same. */
    assert_int_equal(first_red_night(1000, (double[]){0, 1000, 0, 0, 0, 0, 0, 0, 1000}, 9, none), 9);
}

static void an_accepted_doubt_is_expected_until_it_grows(void **state)
{
    struct result doubt = with_heap(2, 3);
    doubt.verdict = doubt.metrics[METRIC_HEAP].verdict = VERDICT_INCONCLUSIVE;
    struct run run = {.results = {&doubt, 1}};
    const double rates[] = {2.8, 0, 2.8, 3.9};
    for (size_t night = 0; night < COUNT_OF(rates); night++) {
        struct baseline baseline = baseline_of_run(&arena, &run, AS_HANDED_ON);
        struct result result = rates[night] > 0 ? doubt : with_heap(0, 0.1);
        result.metrics[METRIC_HEAP].growth.per_cycle = rates[night];
        struct result_pairs pairs;
        run = (struct run){.results = {&result, 1}};
        assert_true(baseline_apply_to_run(&arena, &baseline, &run, &pairs, &(struct error){0}));
        baseline_hand_on(&arena, &baseline, &run);
        assert_int_equal(run.results.items->expected, night < 3);
    }
}

static void a_site_that_comes_and_goes_excuses_nothing_but_itself(void **state)
{
    struct finding site = finding_of(FINDING_HEAP, 200);
    site.call = "clCreateBuffer";
    struct result before[] = {with_heap(0, 0.1), with_heap(200, 1)};
    before[0].metrics[METRIC_FDS] = rising(0, 0, 0);
    before[1].case_name = "buffer/racy";
    before[1].findings = (struct findings){&site, 1};
    before[1].is_intermittent = true;
    for (int fds = 0; fds <= 1; fds++) {
        struct result result = with_heap(200, 1);
        result.findings = before[1].findings;
        result.metrics[METRIC_FDS] = rising(fds, 0, 0);
        struct baseline baseline =
            baseline_of_run(&arena, &(struct run){.results = {before, 2}}, AS_HANDED_ON);
        struct run run = {.results = {&result, 1}};
        struct result_pairs pairs;
        assert_true(baseline_apply_to_run(&arena, &baseline, &run, &pairs, &(struct error){0}));
        assert_int_equal(run.results.items->expected, fds == 0);
    }
}

/* Intel 2026.2 loses a context in clEnqueueSVMFree-released_order-1 in about half of its cycles, on some
 * nights. */
static void a_race_that_shows_in_every_try_is_old_on_an_unchanged_driver(void **state)
{
    const char *name = "explore/clEnqueueSVMFree-released_order-1";
    struct finding site = finding_of(FINDING_HEAP, 917);
    site.call = "clCreateContext";
    site.blocks_per_cycle = 0.59;
    struct result flat = with_heap(0, 0.1);
    flat.case_name = SCREENING_CASE;
    flat.kind = RESULT_SCREENING;
    flat.sequences = (struct string_list){&name, 1};
    for (int variant = 0; variant < 3; variant++) {
        struct screened_sequence sequence = {name, .tries = 3, .shown = 3, .rate_varies = variant != 1,
                                             .sites = {&site, 1}};
        struct result result = with_heap(1862, 1);
        result.case_name = name;
        result.kind = RESULT_SEQUENCE;
        result.sequences = flat.sequences;
        result.screened = (struct screened_sequences){&sequence, 1};
        result.device.driver_version = variant == 2 ? "2.0" : "1.0";
        struct baseline baseline =
            baseline_of_run(&arena, &(struct run){.results = {&flat, 1}}, AS_HANDED_ON);
        struct run run = {.results = {&result, 1}};
        struct result_pairs pairs;
        assert_true(baseline_apply_to_run(&arena, &baseline, &run, &pairs, &(struct error){0}));
        assert_int_equal(run.results.items->expected, variant == 0);
    }
}

static void the_users_ceiling_fails_a_rate_that_the_baseline_allows(void **state)
{
    struct result accepted = with_heap(820, 0);
    struct known_list known = {0};
    struct error error;
    assert_true(known_parse(&arena, "known.ini", entries_for_result(&arena, &accepted, "ours"), false, &known,
                            &error));
    struct result built_in = with_heap(2000, 0);
    assert_true(known_parse(&arena, "built-in.ini", entries_for_result(&arena, &built_in, "theirs"), true,
                            &known, &error));
    assert_int_equal(first_red_night(1000, (double[]){1000, 1070}, 2, known), 1);
}

static void checksums_of_two_kinds_show_no_change_of_driver(void **state)
{
    struct device stored = {.checksum = "0123456789abcdef"};
    assert_true(driver_has_changed(&stored, &(struct device){.checksum = "fedcba9876543210"}));
    assert_false(
        driver_has_changed(&stored, &(struct device){.checksum = "fedcba9876543210fedcba9876543210"}));
}

static int nights_until_lowered(bool is_intermittent)
{
    struct lower_nights lower = {0};
    int nights = 1;
    while (nights < 100 &&
           !agrees_to_lower(&lower, &is_intermittent, (struct night_of_leak){true, 0.5, false}))
        nights++;
    return nights;
}

static void a_rate_is_lowered_after_five_nights_or_thirty_if_it_comes_and_goes(void **state)
{
    assert_int_equal(nights_until_lowered(false), 5);
    assert_int_equal(nights_until_lowered(true), 30);
}

static const char *scaling_of(double rate_at_double_size, double margin)
{
    struct result results[] = {with_heap(100, margin), with_heap(rate_at_double_size, margin)};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        results[i].device.id = "a.0";
        *APPEND(&arena, &results[i].parameters) = (struct parameter_value){.name = "size", .value = 64U << i};
    }
    struct string_list sentences =
        phrase_scaling(&arena, &(struct run){.results = {results, COUNT_OF(results)}});
    assert_int_equal(sentences.count, 1);
    return sentences.items[0];
}

static void a_leak_scales_with_a_parameter_beyond_the_rounding_of_its_blocks(void **state)
{
    assert_non_null(strstr(scaling_of(130, 0), "the leak scales with"));
    assert_non_null(strstr(scaling_of(116, 0), "does not scale"));
    assert_non_null(strstr(scaling_of(116, 40), "unclear"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rates_differ_by_more_than_a_tenth_beyond_their_intervals),
        cmocka_unit_test(a_case_runs_on_only_if_its_own_interval_is_in_the_way),
        cmocka_unit_test(a_leak_comes_and_goes),
        cmocka_unit_test(pages_that_follow_the_heap_are_no_news),
        cmocka_unit_test(a_crash_is_a_regression_and_an_error_is_not_known_to_be),
        cmocka_unit_test(an_accepted_leak_may_grow_by_a_quarter),
        cmocka_unit_test(small_rises_add_up_and_a_steady_rate_stays_green),
        cmocka_unit_test(a_rate_is_lowered_only_when_several_nights_agree),
        cmocka_unit_test(an_accepted_doubt_is_expected_until_it_grows),
        cmocka_unit_test(a_site_that_comes_and_goes_excuses_nothing_but_itself),
        cmocka_unit_test(a_race_that_shows_in_every_try_is_old_on_an_unchanged_driver),
        cmocka_unit_test(the_users_ceiling_fails_a_rate_that_the_baseline_allows),
        cmocka_unit_test(checksums_of_two_kinds_show_no_change_of_driver),
        cmocka_unit_test(a_rate_is_lowered_after_five_nights_or_thirty_if_it_comes_and_goes),
        cmocka_unit_test(a_leak_scales_with_a_parameter_beyond_the_rounding_of_its_blocks),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
