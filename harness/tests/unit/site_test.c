/* Counts of references at one site, as loops make them, through the probe's record and the judge. */
#include "testing.h"

#include "judge/judge.h"

struct site {
    struct wire_rise rise;
    int64_t live;
    uint64_t work, activity;
};

/* One pass takes so many references, releases so many, and does ten other things. */
static void run_passes(struct site *site, int64_t passes, int64_t taken, int64_t released)
{
    for (int64_t pass = 0; pass < passes; pass++) {
        for (int64_t i = 0; i < taken; i++)
            wire_rise_note(&site->rise, (uint32_t)++site->live, ++site->work, site->activity);
        site->live -= released;
        site->work += 10;
        site->activity++;
    }
}

static enum verdict verdict_of(const struct site *site)
{
    return judge_site(&site->rise, site->live, 0, site->work).verdict;
}

static void twenty_passes_are_a_leak_and_sixty_four_if_they_are_cleaned_up(void **state)
{
    struct site site = {0};
    run_passes(&site, 19, 1, 0);
    assert_int_equal(verdict_of(&site), VERDICT_PASS);
    run_passes(&site, 1, 1, 0);
    assert_int_equal(verdict_of(&site), VERDICT_LEAK);
    run_passes(&site, 40, 1, 0);
    assert_int_equal(judge_site(&site.rise, 0, 0, site.work).verdict, VERDICT_PASS);
    run_passes(&site, 10, 1, 0);
    assert_int_equal(judge_site(&site.rise, 0, 0, site.work).verdict, VERDICT_LEAK);
}

static void a_rise_is_a_phase_once_the_program_has_worked_as_long_again(void **state)
{
    struct site site = {0};
    run_passes(&site, 1000, 1, 0);
    run_passes(&site, 200, 0, 0);
    assert_int_equal(verdict_of(&site), VERDICT_LEAK);
    run_passes(&site, 200, 0, 0);
    assert_int_equal(verdict_of(&site), VERDICT_INCONCLUSIVE);
    run_passes(&site, 800, 0, 0);
    assert_int_equal(verdict_of(&site), VERDICT_PASS);
}

static void a_set_up_without_passes_is_no_leak_until_it_is_large(void **state)
{
    struct site site = {0};
    run_passes(&site, 1, 400, 0);
    assert_int_equal(verdict_of(&site), VERDICT_PASS);
    site = (struct site){0};
    run_passes(&site, 1, 600, 0);
    assert_int_equal(verdict_of(&site), VERDICT_LEAK);
}

static void a_leak_after_any_clean_past_has_its_own_rate(void **state)
{
    for (uint64_t seed = 0; seed < 500; seed++) {
        struct random random = {seed};
        struct site site = {0};
        int64_t transient = random_between(&random, 0, 5);
        run_passes(&site, random_between(&random, 0, 30), 1, 0);
        run_passes(&site, random_between(&random, 0, 20000), transient, transient);
        run_passes(&site, random_between(&random, 100, 3000), transient + 1, transient);
        struct assessment assessment = judge_site(&site.rise, site.live, 0, site.work);
        assert_int_equal(assessment.verdict, VERDICT_LEAK);
        assert_in_range((uint64_t)(100 * assessment.growth.per_cycle * (double)(11 + transient)), 90, 110);
    }
}

static void batches_of_any_sizes_are_no_leak_wherever_the_run_ends(void **state)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct random random = {seed};
        struct site site = {0};
        int64_t size = random_between(&random, 1, 300);
        for (int batch = 0; batch < 12; batch++, size += random_between(&random, 0, size / 2)) {
            for (int64_t i = 0; i < size; i++) {
                run_passes(&site, 1, 1, 0);
                assert_true(batch == 0 || verdict_of(&site) == VERDICT_PASS);
            }
            site.live = 0;
        }
    }
}

static void a_cache_that_fills_ever_more_slowly_is_no_leak(void **state)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct random random = {seed};
        struct site site = {0};
        int64_t size = random_between(&random, 100, 1000);
        for (int64_t pass = 0; pass < 6 * size; pass++)
            run_passes(&site, 1, random_between(&random, 1, size) > site.live, 0);
        assert_int_not_equal(verdict_of(&site), VERDICT_LEAK);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twenty_passes_are_a_leak_and_sixty_four_if_they_are_cleaned_up),
        cmocka_unit_test(a_rise_is_a_phase_once_the_program_has_worked_as_long_again),
        cmocka_unit_test(a_set_up_without_passes_is_no_leak_until_it_is_large),
        cmocka_unit_test(a_leak_after_any_clean_past_has_its_own_rate),
        cmocka_unit_test(batches_of_any_sizes_are_no_leak_wherever_the_run_ends),
        cmocka_unit_test(a_cache_that_fills_ever_more_slowly_is_no_leak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
