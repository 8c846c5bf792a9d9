/* What is alive at one site, as loops make it, through the probe's record and the judge. */
#include "testing.h"

#include "judge/site_rules.h"
#include "judge/verdict.h"

struct site {
    struct wire_rise rise;
    struct site_facts facts;
    int64_t live, block_size; /* the size is 0 for references */
    uint64_t work, activity;
    bool replaces_others;
};

static int64_t level_of(const struct site *site, int64_t count)
{
    return site->block_size > 0 ? site->block_size * count : count;
}

/* One visit takes so many, gives back so many, and does ten other things. */
static void run_visits(struct site *site, int64_t visits, int64_t taken, int64_t released)
{
    for (int64_t visit = 0; visit < visits; visit++) {
        for (int64_t i = 0; i < taken; i++) {
            int64_t level = level_of(site, ++site->live);
            wire_rise_note(&site->rise,
                           (struct wire_step){level, site->live, site->replaces_others ? 0 : level,
                                              .work = ++site->work},
                           level_of(site, 1), site->activity);
        }
        site->live -= released;
        site->work += 10;
        site->activity++;
    }
}

static struct site_judgement judgement_of(const struct site *site, int64_t live)
{
    struct site_facts facts = site->facts;
    facts.rise = &site->rise;
    facts.live = level_of(site, live);
    facts.is_heap = site->block_size > 0;
    facts.bytes_each = facts.is_heap;
    facts.now = site->work;
    return judge_site(&facts);
}

static enum site_trend trend_of(const struct site *site)
{
    return judgement_of(site, site->live).trend;
}

static enum verdict as_verdict(enum site_trend trend)
{
    if (trend == SITE_RISES || trend == SITE_LOSES)
        return VERDICT_LEAK;
    return trend == SITE_IN_DOUBT ? VERDICT_INCONCLUSIVE : VERDICT_PASS;
}

static enum verdict verdict_of(const struct site *site)
{
    return as_verdict(trend_of(site));
}

static void twenty_visits_are_a_leak_and_sixty_four_if_they_are_cleaned_up(void **state)
{
    struct site site = {0};
    run_visits(&site, 19, 1, 0);
    assert_int_equal(verdict_of(&site), VERDICT_PASS);
    run_visits(&site, 1, 1, 0);
    assert_int_equal(verdict_of(&site), VERDICT_LEAK);
    run_visits(&site, 40, 1, 0);
    assert_int_equal(as_verdict(judgement_of(&site, 0).trend), VERDICT_PASS);
    run_visits(&site, 10, 1, 0);
    assert_int_equal(as_verdict(judgement_of(&site, 0).trend), VERDICT_LEAK);
}

static void a_rise_is_a_phase_once_the_program_has_worked_as_long_again(void **state)
{
    struct site site = {0};
    run_visits(&site, 1000, 1, 0);
    run_visits(&site, 200, 0, 0);
    assert_int_equal(verdict_of(&site), VERDICT_LEAK);
    run_visits(&site, 200, 0, 0);
    assert_int_equal(verdict_of(&site), VERDICT_INCONCLUSIVE);
    run_visits(&site, 800, 0, 0);
    assert_int_equal(verdict_of(&site), VERDICT_PASS);
}

static void a_set_up_without_visits_is_no_leak_until_it_is_large(void **state)
{
    struct site site = {0};
    run_visits(&site, 1, 400, 0);
    assert_int_equal(verdict_of(&site), VERDICT_PASS);
    site = (struct site){0};
    run_visits(&site, 1, 600, 0);
    assert_int_equal(verdict_of(&site), VERDICT_LEAK);
}

static void a_leak_after_any_clean_past_has_its_own_rate(void **state)
{
    for (uint64_t seed = 0; seed < 500; seed++) {
        struct random random = {seed};
        struct site site = {0};
        int64_t transient = random_between(&random, 0, 5);
        run_visits(&site, random_between(&random, 0, 30), 1, 0);
        run_visits(&site, random_between(&random, 0, 20000), transient, transient);
        run_visits(&site, random_between(&random, 100, 3000), transient + 1, transient);
        struct site_judgement judgement = judgement_of(&site, site.live);
        assert_int_equal(judgement.trend, SITE_RISES);
        assert_in_range(100 * (11 + transient) * (judgement.last.level - judgement.middle.level) /
                            (int64_t)(judgement.last.work - judgement.middle.work),
                        90, 110);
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
                run_visits(&site, 1, 1, 0);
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
        for (int64_t visit = 0; visit < 6 * size; visit++)
            run_visits(&site, 1, random_between(&random, 1, size) > site.live, 0);
        assert_int_not_equal(verdict_of(&site), VERDICT_LEAK);
    }
}

/* Each visit also takes a reference and gives it back, as a binding does for a kernel's argument. */
static void a_collectors_batches_are_no_leak_wherever_the_run_ends(void **state)
{
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct random random = {seed};
        struct site site = {0};
        for (int batch = 0; batch < 30; batch++) {
            for (int64_t left = random_between(&random, 25, 55); left > 0; left--) {
                run_visits(&site, 1, 2, 1);
                assert_true(batch == 0 || verdict_of(&site) == VERDICT_PASS);
            }
            site.live = 1;
        }
    }
}

static void a_set_up_that_was_given_back_is_no_batch_for_long(void **state)
{
    struct site site = {0};
    run_visits(&site, 1, 400, 400);
    run_visits(&site, 40, 3, 2);
    assert_int_equal(trend_of(&site), SITE_RISES);
}

static void what_survives_a_collector_is_in_doubt_until_it_outgrows_a_batch(void **state)
{
    struct site site = {0};
    for (int batch = 1; batch <= 80; batch++) {
        run_visits(&site, 100, 1, 0);
        site.live -= 97;
        if (batch == 28)
            assert_int_equal(trend_of(&site), SITE_IN_DOUBT);
    }
    assert_int_equal(trend_of(&site), SITE_RISES);
}

static void a_full_cache_turns_over(void **state)
{
    struct site site = {0};
    run_visits(&site, 1000, 1, 0);
    run_visits(&site, 15, 1, 1);
    assert_int_equal(trend_of(&site), SITE_RISES);
    run_visits(&site, 15, 1, 1);
    assert_int_equal(trend_of(&site), SITE_IS_FLAT);
}

/* Loses a block in each of so many visits, is scanned in the next, and then rests for so many. */
static enum site_trend after_losing(int64_t visits, int64_t size, bool is_drivers, int64_t rest)
{
    struct site site = {.block_size = size, .facts.is_drivers = is_drivers};
    run_visits(&site, visits + 1, 1, 0);
    site.facts.scanned =
        (struct wire_scanned){{visits * size, visits}, .lost_visits = (uint32_t)visits, site.rise.peaks};
    run_visits(&site, rest, 0, 0);
    return trend_of(&site);
}

static void three_losses_are_a_leak_unless_they_are_small_and_over(void **state)
{
    assert_int_not_equal(after_losing(2, 100 * MIB, false, 0), SITE_LOSES);
    assert_int_equal(after_losing(3, 100, false, 0), SITE_LOSES);
    assert_int_equal(after_losing(3, 400000, false, 1000), SITE_LOSES);
    assert_int_equal(after_losing(3, 300000, false, 1000), SITE_IS_FLAT);
    assert_int_equal(after_losing(20, 100, false, 1000), SITE_LOSES);
    assert_int_equal(after_losing(15, 100, true, 0), SITE_GROWS);
    assert_int_equal(after_losing(20, 100, true, 0), SITE_LOSES);
}

static void a_site_that_freed_a_lost_block_has_only_its_trend(void **state)
{
    struct site site = {.block_size = MIB};
    run_visits(&site, 10, 1, 0);
    site.facts.scanned = (struct wire_scanned){{9 * MIB, 9}, .lost_visits = 9, 10, .is_distrusted = true};
    assert_int_equal(trend_of(&site), SITE_GROWS);
}

static void a_few_visits_without_a_scan_are_in_doubt(void **state)
{
    struct site site = {.facts.can_be_scanned = true};
    run_visits(&site, 10, 1, 0);
    assert_int_equal(trend_of(&site), SITE_IN_DOUBT);
    site.facts.scanned = (struct wire_scanned){.held = 4, .peaks = 4};
    assert_int_equal(trend_of(&site), SITE_GROWS);
}

static enum site_trend held_by_driver(int64_t visits, int64_t size, bool is_of_builds)
{
    struct site site = {.block_size = size, .facts = {.is_drivers = true, .is_of_builds = is_of_builds}};
    run_visits(&site, visits, 1, 0);
    return trend_of(&site);
}

static void what_a_driver_holds_must_outlast_its_batches_and_caches(void **state)
{
    assert_int_equal(held_by_driver(1900, 100, false), SITE_IN_DOUBT);
    assert_int_equal(held_by_driver(2200, 100, false), SITE_RISES);
    assert_int_equal(held_by_driver(500, 100, true), SITE_IN_DOUBT);
    assert_int_equal(held_by_driver(560, 100, true), SITE_RISES);
    assert_int_equal(held_by_driver(60, MIB, false), SITE_IN_DOUBT);
    assert_int_equal(held_by_driver(80, MIB, false), SITE_RISES);
}

static void blocks_that_only_replace_others_are_no_leak(void **state)
{
    struct site site = {.block_size = 10000, .replaces_others = true};
    run_visits(&site, 1000, 1, 0);
    assert_int_equal(trend_of(&site), SITE_GROWS);
}

/* From Intel 2026.2, which loses 24 B for each kernel. The scan came after 35 of 55 builds. */
static enum site_trend after_a_scan_that_found(int64_t lost, int64_t held)
{
    struct site site = {.block_size = 24, .facts.is_drivers = true};
    run_visits(&site, 55, 1, 0);
    site.facts.scanned = (struct wire_scanned){{24 * lost, lost}, held, (uint32_t)lost, .peaks = 35};
    return trend_of(&site);
}

static void blocks_behind_stale_pointers_are_lost_as_often_as_the_rest(void **state)
{
    assert_int_equal(after_a_scan_that_found(12, 6), SITE_LOSES);
    assert_int_not_equal(after_a_scan_that_found(12, 23), SITE_LOSES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twenty_visits_are_a_leak_and_sixty_four_if_they_are_cleaned_up),
        cmocka_unit_test(a_rise_is_a_phase_once_the_program_has_worked_as_long_again),
        cmocka_unit_test(a_set_up_without_visits_is_no_leak_until_it_is_large),
        cmocka_unit_test(a_leak_after_any_clean_past_has_its_own_rate),
        cmocka_unit_test(batches_of_any_sizes_are_no_leak_wherever_the_run_ends),
        cmocka_unit_test(a_cache_that_fills_ever_more_slowly_is_no_leak),
        cmocka_unit_test(a_collectors_batches_are_no_leak_wherever_the_run_ends),
        cmocka_unit_test(a_set_up_that_was_given_back_is_no_batch_for_long),
        cmocka_unit_test(what_survives_a_collector_is_in_doubt_until_it_outgrows_a_batch),
        cmocka_unit_test(a_full_cache_turns_over),
        cmocka_unit_test(three_losses_are_a_leak_unless_they_are_small_and_over),
        cmocka_unit_test(a_site_that_freed_a_lost_block_has_only_its_trend),
        cmocka_unit_test(a_few_visits_without_a_scan_are_in_doubt),
        cmocka_unit_test(what_a_driver_holds_must_outlast_its_batches_and_caches),
        cmocka_unit_test(blocks_that_only_replace_others_are_no_leak),
        cmocka_unit_test(blocks_behind_stale_pointers_are_lost_as_often_as_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
