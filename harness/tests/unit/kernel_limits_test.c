/* Where the rules for the kernel's memory draw their lines, on counters without noise. */
#include "testing.h"

#include <math.h>

#include "judge/kernel_rules.h"
#include "judge/pace_changes.h"

static struct kernel_history history, pause;
static struct assessment metrics[METRIC_COUNT];
static const struct kernel_terms terms = {128, metrics};

/* 10,000 cycles in a second, of which 7,400 are judged. */
static void rise_steadily(enum kernel_part part, double per_cycle)
{
    history.count = 0;
    for (uint64_t cycle = 0; cycle <= 10000; cycle += 100) {
        struct kernel_reading reading = {(double)cycle / 10000, .cycle = cycle};
        reading.bytes[part] = llround(per_cycle * (double)cycle);
        kernel_history_add(&history, reading);
    }
}

static bool is_suspect(enum kernel_part part, double per_cycle, const struct kernel_history *in_pause)
{
    rise_steadily(part, per_cycle);
    return judge_kernel_suspicion(&history, in_pause, terms).is_suspect[part];
}

static void a_flat_counter_rules_out_a_mebibyte_of_unaccounted_pages(void **state)
{
    rise_steadily(KERNEL_SLAB, 0);
    assert_float_equal(judge_kernel_bound(&history, 128).growth.high * 7400, MIB, KIB);
    assert_float_equal(kernel_cycles_to_show(&history, KIB), 512, 0);
}

static void fds_and_threads_explain_their_own_slab(void **state)
{
    const double each[METRIC_COUNT] = {[METRIC_FDS] = 4 * KIB, [METRIC_THREADS] = 32 * KIB};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (each[metric] == 0)
            continue;
        metrics[metric] = (struct assessment){.has_growth = true, .growth.per_cycle = 1};
        bool at_cost = is_suspect(KERNEL_SLAB, each[metric], NULL);
        bool above_it = is_suspect(KERNEL_SLAB, 1.2 * each[metric], NULL);
        metrics[metric] = (struct assessment){0};
        assert_true(!at_cost && above_it);
    }
}

/* Twenty readings in a fifth of a second. */
static void stand_still(int64_t rise_at_each, int64_t one_burst)
{
    pause.count = 0;
    for (int i = 0; i <= 20; i++)
        kernel_history_add(
            &pause,
            (struct kernel_reading){1 + 0.01 * i, 10000,
                                    .bytes = {[KERNEL_SLAB] = i * rise_at_each + (i > 10 ? one_burst : 0)}});
}

static void a_neighbour_explains_a_quarter_more_than_it_adds_in_a_pause(void **state)
{
    stand_still(100 * 8000L, 0);
    assert_false(is_suspect(KERNEL_SLAB, 1.2 * 8000, &pause));
    assert_true(is_suspect(KERNEL_SLAB, 1.35 * 8000, &pause));
    rise_steadily(KERNEL_SLAB, 8000);
    assert_float_equal(judge_kernel_suspicion(&history, &pause, terms).bounds[KERNEL_SLAB], 4000, 100);
}

/* Five steps, which come to 5,400 B a cycle without the largest. */
static bool steps_are_suspect_beside(int64_t burst_in_pause)
{
    rise_steadily(KERNEL_SLAB, 0);
    for (size_t i = 0; i < history.count; i++)
        history.readings[i].bytes[KERNEL_SLAB] =
            (int64_t)((history.readings[i].cycle + 1200) / 1500) * 10000000;
    stand_still(0, burst_in_pause);
    return judge_kernel_suspicion(&history, &pause, terms).is_suspect[KERNEL_SLAB];
}

static void bursts_in_a_pause_explain_steps_three_times_as_fast(void **state)
{
    assert_true(steps_are_suspect_beside(2800000));
    assert_false(steps_are_suspect_beside(4400000));
}

static void a_program_is_warned_of_sixteen_mebibytes(void **state)
{
    rise_steadily(KERNEL_SLAB, 14.0 * MIB / 7400);
    assert_null(judge_kernel_of_program(&history, terms).assessment.unavailable);
    rise_steadily(KERNEL_SLAB, 20.0 * MIB / 7400);
    assert_non_null(judge_kernel_of_program(&history, terms).assessment.unavailable);
}

static enum after_exit after_exit_with(double share_left)
{
    rise_steadily(KERNEL_SLAB, 8000);
    struct kernel_reading after = {2, .bytes = {[KERNEL_SLAB] = llround(share_left * 8000 * 10000)}};
    return judge_kernel_after_exit(&(struct kernel_judgement){.growth[KERNEL_SLAB] = 8000},
                                   &(struct kernel_reading){.seconds = -1}, &history, &after);
}

static void memory_came_back_or_stayed_to_within_a_third(void **state)
{
    assert_int_equal(after_exit_with(0.3), AFTER_EXIT_FREED);
    assert_int_equal(after_exit_with(0.5), AFTER_EXIT_UNKNOWN);
    assert_int_equal(after_exit_with(0.7), AFTER_EXIT_KEPT);
}

struct stretch_of_run {
    uint64_t cycles;
    double seconds;
};

/* Each stretch has `parts` readings, and each cycle leaks 100 KB. */
static void take_turns(struct stretch_of_run fast, struct stretch_of_run slow, int times, uint64_t parts)
{
    struct kernel_reading reading = {0};
    history.count = 0;
    kernel_history_add(&history, reading);
    for (int i = 0; i < 2 * times; i++) {
        struct stretch_of_run stretch = i % 2 ? slow : fast;
        for (uint64_t part = 0; part < parts; part++) {
            reading.cycle += stretch.cycles / parts;
            reading.seconds += stretch.seconds / (double)parts;
            reading.bytes[KERNEL_SLAB] = 100000 * (int64_t)reading.cycle;
            kernel_history_add(&history, reading);
        }
    }
}

static struct kernel_span whole_run(void)
{
    return (struct kernel_span){history.readings, &history.readings[history.count - 1]};
}

static bool changes_pace(struct stretch_of_run fast, struct stretch_of_run slow)
{
    static struct pace_changes changes;
    take_turns(fast, slow, 4, 2);
    pace_changes_of_program(whole_run(), &changes);
    return changes.count > 0;
}

static void a_change_of_pace_is_large_and_lasts(void **state)
{
    assert_true(changes_pace((struct stretch_of_run){1000, 1}, (struct stretch_of_run){60, 0.2}));
    assert_false(changes_pace((struct stretch_of_run){1000, 1}, (struct stretch_of_run){80, 0.2}));
    assert_true(changes_pace((struct stretch_of_run){8, 0.01}, (struct stretch_of_run){0, 0.12}));
    assert_false(changes_pace((struct stretch_of_run){8, 0.01}, (struct stretch_of_run){0, 0.08}));
    assert_false(changes_pace((struct stretch_of_run){6, 0.01}, (struct stretch_of_run){0, 0.12}));
}

static struct paced_growth fit_of_rounds(int rounds)
{
    static struct pace_changes changes;
    take_turns((struct stretch_of_run){100, 0.1}, (struct stretch_of_run){0, 0.1}, rounds, 1);
    pace_changes_of_rounds(&history, &changes);
    return pace_changes_fit(&changes, whole_run(), KERNEL_SLAB, 128, 512 * KIB);
}

static void a_rate_needs_four_changes_and_is_no_finer_than_the_counter(void **state)
{
    assert_true(isinf(fit_of_rounds(3).high));
    assert_float_equal(fit_of_rounds(4).per_cycle, 100000, 1);
    struct paced_growth many = fit_of_rounds(200);
    assert_float_equal((many.high - many.per_cycle) * 200 * 100, 512 * KIB, 16 * KIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flat_counter_rules_out_a_mebibyte_of_unaccounted_pages),
        cmocka_unit_test(fds_and_threads_explain_their_own_slab),
        cmocka_unit_test(a_neighbour_explains_a_quarter_more_than_it_adds_in_a_pause),
        cmocka_unit_test(bursts_in_a_pause_explain_steps_three_times_as_fast),
        cmocka_unit_test(a_program_is_warned_of_sixteen_mebibytes),
        cmocka_unit_test(memory_came_back_or_stayed_to_within_a_third),
        cmocka_unit_test(a_change_of_pace_is_large_and_lasts),
        cmocka_unit_test(a_rate_needs_four_changes_and_is_no_finer_than_the_counter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
