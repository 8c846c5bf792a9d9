/* The rules for memory that the kernel keeps, on simulated machines and on readings from a real one. */
#include "testing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "judge/kernel_rules.h"
#include "support/files.h"
#include "support/text.h"

enum {
    SEEDS = 100,
    FIRST_STAGE = 5000
};

static const double seconds_of_a_cycle = 70e-6;

enum loop {
    LEAKS,
    LEAKS_IN_STEPS,
    LEAKS_LATE,
    FILLS_A_POOL,
    FREES_IN_BATCHES,
    FREES_AT_REST,
    CLEAN
};

enum neighbour {
    NOBODY,
    STEADY,
    BURSTY,
    NEIGHBOURS,
    ENDS /* once the repeat is under way */
};

struct machine {
    enum loop loop;
    enum neighbour neighbour;
    double rate; /* of the loop a cycle, and of the neighbour in as long */
    struct random random;
    double seconds, next_burst, bursts;
    uint64_t cycle, last_rest;
};

static struct kernel_history first_run, pause, rounds;
static struct assessment metrics[METRIC_COUNT];
static const struct kernel_terms terms = {PAGES_TOLERANCE, metrics};

static double share_between(struct machine *machine, double least, double most)
{
    return least + (most - least) * (double)random_between(&machine->random, 0, 1000) / 1000;
}

static void run_cycles(struct machine *machine, uint64_t cycles)
{
    machine->cycle += cycles;
    machine->seconds += (double)cycles * seconds_of_a_cycle * share_between(machine, 0.8, 1.3);
}

static void rest(struct machine *machine, double seconds)
{
    machine->seconds += seconds;
    if (seconds > SECONDS_TO_SETTLE)
        machine->last_rest = machine->cycle;
}

static uint64_t cycles_kept(const struct machine *machine)
{
    uint64_t cycle = machine->cycle;
    const uint64_t by_loop[] = {[CLEAN] = 0,
                                [LEAKS] = cycle,
                                [LEAKS_IN_STEPS] = cycle / 1000 * 1000,
                                [LEAKS_LATE] = cycle > 3000 ? cycle - 3000 : 0,
                                [FILLS_A_POOL] = cycle < 6000 ? cycle : 6000,
                                [FREES_IN_BATCHES] = cycle % 2800,
                                [FREES_AT_REST] = cycle - machine->last_rest};
    return by_loop[machine->loop];
}

static void read_into(struct kernel_history *history, struct machine *machine)
{
    const double speed = machine->rate / seconds_of_a_cycle;
    const double batch = 128 * KIB;
    while (machine->next_burst <= machine->seconds) {
        machine->bursts = speed * machine->next_burst;
        machine->next_burst += share_between(machine, 0.05, 0.5);
    }
    const double others[] = {[NOBODY] = 0,
                             [STEADY] = speed * machine->seconds,
                             [BURSTY] = machine->bursts,
                             [ENDS] = machine->seconds < 0.8 ? 500.0 * MIB : 0};
    struct kernel_reading reading = {machine->seconds, .cycle = machine->cycle};
    for (enum kernel_part part = 0; part < KERNEL_PARTS; part++)
        reading.bytes[part] = 30 * MIB + random_between(&machine->random, 0, 60 * KIB);
    double held = machine->rate * (double)cycles_kept(machine) + others[machine->neighbour];
    reading.bytes[KERNEL_SHARED] += (int64_t)(floor(held / batch) * batch);
    kernel_history_add(history, reading);
}

static struct kernel_judgement repeat_case(struct machine *machine, const struct kernel_suspicion *suspicion)
{
    struct kernel_judgement judgement;
    struct kernel_repeat repeat = {&rounds, .enough_cycles = (uint64_t)WARM_UP_PARTS * FIRST_STAGE};
    machine->cycle = machine->last_rest = 0;
    for (struct repeat_plan plan = judge_kernel_first_rounds(&first_run, suspicion); plan.round_cycles > 0;
         plan = judge_kernel_repeat(repeat, plan, suspicion, terms, &judgement)) {
        for (uint64_t steps = rounds.count > 0 ? 16 : 1; steps > 0 && plan.from_cycle > machine->cycle;
             steps--) {
            run_cycles(machine, (plan.from_cycle - machine->cycle + steps - 1) / steps);
            read_into(&rounds, machine);
        }
        for (int round = 0; round < ROUNDS_BETWEEN_LOOKS; round++) {
            double started = machine->seconds;
            run_cycles(machine, (uint64_t)ceil(plan.round_cycles * share_between(machine, 0.5, 1.5)));
            rest(machine, SECONDS_TO_SETTLE);
            read_into(&rounds, machine);
            rest(machine, (machine->seconds - started) * share_between(machine, 1, 1.25));
            read_into(&rounds, machine);
        }
        for (int i = 0; plan.ends_with_a_long_pause && i < READINGS_OF_A_LONG_PAUSE; i++) {
            rest(machine, 2 * SECONDS_TO_SETTLE);
            read_into(&rounds, machine);
        }
        repeat.could_not_go_on = rounds.count >= KERNEL_HISTORY_CAPACITY / 2;
    }
    return judgement;
}

static struct assessment judge_case_on(struct machine machine)
{
    first_run.count = pause.count = rounds.count = 0;
    while (machine.cycle < FIRST_STAGE) {
        run_cycles(&machine, 100);
        read_into(&first_run, &machine);
    }
    struct kernel_suspicion suspicion = judge_kernel_suspicion(&first_run, NULL, terms);
    while (suspicion.per_cycle > 0 && pause.count <= (suspicion.is_in_steps ? 16 : 8)) {
        rest(&machine, 0.011);
        read_into(&pause, &machine);
        if (pause.count > 8)
            suspicion = judge_kernel_suspicion(&first_run, &pause, terms);
    }
    return suspicion.per_cycle > 0 ? repeat_case(&machine, &suspicion).assessment : suspicion.without_repeat;
}

/* It rests for a fifth of a second after so many cycles, or never. */
static struct kernel_judgement judge_program_on(struct machine machine, uint64_t cycles,
                                                uint64_t between_rests)
{
    first_run.count = 0;
    while (machine.cycle < cycles) {
        run_cycles(&machine, 250);
        read_into(&first_run, &machine);
        for (int i = 0; between_rests > 0 && machine.cycle % between_rests == 0 && i < 10; i++) {
            rest(&machine, 0.02);
            read_into(&first_run, &machine);
        }
    }
    return judge_kernel_of_program(&first_run, terms);
}

static bool is_leak_at(struct assessment assessment, double rate)
{
    return assessment_is(&assessment, VERDICT_LEAK) && fabs(assessment.growth.per_cycle / rate - 1) < 0.1;
}

static int count_found(enum loop loop, enum neighbour neighbour, double rate)
{
    int found = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct assessment assessment =
            judge_case_on((struct machine){loop, neighbour, rate, .random = {seed}});
        found += is_leak_at(assessment, rate);
        /* A leak that is missed must not be ruled out. */
        if (assessment_is(&assessment, VERDICT_PASS))
            assert_true(assessment.growth.high > (loop == LEAKS ? rate : rate / 2));
    }
    return found;
}

static void a_steady_leak_of_a_case_is_found_at_its_rate_beside_any_neighbour(void **state)
{
    for (enum neighbour neighbour = 0; neighbour < NEIGHBOURS; neighbour++) {
        assert_int_equal(count_found(LEAKS, neighbour, 8192), SEEDS);
        assert_int_equal(count_found(LEAKS, neighbour, 600), SEEDS);
    }
}

static void a_neighbour_that_ends_does_not_hide_a_leak(void **state)
{
    assert_int_equal(count_found(LEAKS, ENDS, 8192), SEEDS);
}

static void an_uneven_leak_is_found_beside_a_steady_neighbour(void **state)
{
    for (enum neighbour neighbour = NOBODY; neighbour <= STEADY; neighbour++) {
        assert_int_equal(count_found(LEAKS_IN_STEPS, neighbour, 8192), SEEDS);
        assert_int_equal(count_found(LEAKS_LATE, neighbour, 8192), SEEDS);
    }
}

static void a_leak_that_noise_hides_is_not_ruled_out(void **state)
{
    assert_in_range(count_found(LEAKS, BURSTY, 200), 0, SEEDS - 1);
    assert_in_range(count_found(LEAKS_LATE, BURSTY, 8192), 0, SEEDS - 1);
}

static int count_passes(enum loop loop, enum neighbour neighbour)
{
    int passes = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct assessment assessment =
            judge_case_on((struct machine){loop, neighbour, seed % 2 ? 8192 : 1000, .random = {seed}});
        passes += assessment_is(&assessment, VERDICT_PASS);
    }
    return passes;
}

static void a_clean_case_passes_beside_any_neighbour(void **state)
{
    for (enum neighbour neighbour = 0; neighbour < NEIGHBOURS; neighbour++) {
        assert_int_equal(count_passes(CLEAN, neighbour), SEEDS);
        assert_int_equal(count_passes(FILLS_A_POOL, neighbour), SEEDS);
    }
    judge_case_on((struct machine){CLEAN, NOBODY, 8192, .random = {1}});
    assert_int_equal(pause.count + rounds.count, 0);
}

static void what_is_freed_late_is_no_leak_though_a_neighbour_takes_its_place(void **state)
{
    for (enum neighbour neighbour = NOBODY; neighbour <= STEADY; neighbour++) {
        assert_int_equal(count_passes(FREES_IN_BATCHES, neighbour), SEEDS);
        assert_int_equal(count_passes(FREES_AT_REST, neighbour), SEEDS);
    }
}

static void only_changes_of_pace_make_a_leak_of_a_program(void **state)
{
    for (enum neighbour neighbour = 0; neighbour < NEIGHBOURS; neighbour++) {
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            struct machine machine = {LEAKS, neighbour, 8192, .random = {seed}};
            assert_true(is_leak_at(judge_program_on(machine, 40000, 1000).assessment, 8192));
            struct kernel_judgement even = judge_program_on(machine, 40000, 0);
            assert_true(even.assessment.unavailable && even.growth[KERNEL_SHARED] > 8000);
            for (machine.loop = FILLS_A_POOL; machine.loop <= CLEAN; machine.loop++) {
                struct assessment assessment = judge_program_on(machine, 40000, 1000).assessment;
                assert_false(assessment_is(&assessment, VERDICT_LEAK));
            }
        }
    }
}

static void a_long_history_keeps_its_start_and_its_latest_detail(void **state)
{
    struct machine machine = {LEAKS, STEADY, 2000, .random = {1}};
    assert_true(is_leak_at(judge_program_on(machine, 3000000, 1000).assessment, 2000));
    assert_int_equal(first_run.readings[0].cycle, 250);
}

static void what_the_process_explains_is_no_suspect(void **state)
{
    metrics[METRIC_DEVICE_MEMORY] =
        (struct assessment){.verdict = VERDICT_LEAK, .has_growth = true, .growth.per_cycle = 8192};
    struct assessment explained = judge_case_on((struct machine){LEAKS, NOBODY, 8192, .random = {1}});
    struct assessment beyond = judge_case_on((struct machine){LEAKS, NOBODY, 3 * 8192, .random = {1}});
    metrics[METRIC_DEVICE_MEMORY] = (struct assessment){0};
    assert_true(assessment_is(&explained, VERDICT_PASS));
    assert_true(is_leak_at(beyond, 2 * 8192));
}

static void memory_that_a_context_gives_back_is_not_taken_for_the_leak(void **state)
{
    const int64_t context = 300 * MIB;
    const int64_t leaked = 5000 * 8192L;
    struct kernel_judgement judgement = {.growth[KERNEL_SHARED] = 8192};
    struct kernel_reading before = {.seconds = 1};
    struct kernel_reading after = {.seconds = 4};
    first_run.count = 0;
    kernel_history_add(&first_run, (struct kernel_reading){2, 0, .bytes = {[KERNEL_SHARED] = context}});
    kernel_history_add(&first_run,
                       (struct kernel_reading){3, 5000, .bytes = {[KERNEL_SHARED] = context + leaked}});
    assert_int_equal(judge_kernel_after_exit(&judgement, &before, &first_run, &after), AFTER_EXIT_FREED);
    after.bytes[KERNEL_SHARED] = leaked;
    assert_int_equal(judge_kernel_after_exit(&judgement, &before, &first_run, &after), AFTER_EXIT_KEPT);
    judgement.has_bursts = true;
    assert_int_equal(judge_kernel_after_exit(&judgement, &before, &first_run, &after), AFTER_EXIT_UNKNOWN);
}

/* The first seven columns of a results folder's kernel.csv. */
static void load(struct kernel_history *history, const char *name)
{
    struct arena arena = {0};
    char *text;
    assert_true(file_read_text(&arena, arena_format(&arena, FIXTURES "/traces/kernel-%s.csv", name), MIB,
                               &text, &(struct error){0}));
    struct string_list lines = text_split(&arena, text_trim(text), '\n');
    history->count = 0;
    for (size_t i = 1; i < lines.count; i++) {
        struct string_list cells = text_split(&arena, lines.items[i], ',');
        struct kernel_reading reading = {strtod(cells.items[1], NULL) / 1e6,
                                         .cycle = strtoull(cells.items[0], NULL, 10)};
        for (enum kernel_part part = 0; part < KERNEL_PARTS; part++)
            reading.bytes[part] = strtoll(cells.items[2 + part], NULL, 10);
        history->error = strtoll(cells.items[2 + KERNEL_PARTS], NULL, 10);
        kernel_history_add(history, reading);
    }
    arena_free(&arena);
}

/* All are of launches on PoCL 3.1 under Linux 7.3, on two cores that were busy with compilers. */
static void real_readings_get_their_answers(void **state)
{
    load(&first_run, "slab-beside-bursts");
    load(&pause, "slab-beside-bursts-pause");
    load(&rounds, "slab-beside-bursts-repeat");
    struct kernel_suspicion suspicion = judge_kernel_suspicion(&first_run, &pause, terms);
    assert_true(suspicion.is_suspect[KERNEL_SLAB]);
    struct kernel_judgement judgement;
    struct kernel_repeat repeat = {&rounds, .enough_cycles = (uint64_t)WARM_UP_PARTS * FIRST_STAGE};
    judge_kernel_repeat(repeat, (struct repeat_plan){.round_cycles = 1}, &suspicion, terms, &judgement);
    assert_true(is_leak_at(judgement.assessment, 2080) && judgement.growth[KERNEL_SLAB] > 0);

    load(&first_run, "clean");
    assert_true(judge_kernel_suspicion(&first_run, NULL, terms).per_cycle == 0);
    load(&first_run, "program-that-rests");
    assert_true(is_leak_at(judge_kernel_of_program(&first_run, terms).assessment, 8192));
    load(&first_run, "clean-program-beside-a-leak");
    assert_non_null(judge_kernel_of_program(&first_run, terms).assessment.unavailable);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_leak_of_a_case_is_found_at_its_rate_beside_any_neighbour),
        cmocka_unit_test(a_neighbour_that_ends_does_not_hide_a_leak),
        cmocka_unit_test(an_uneven_leak_is_found_beside_a_steady_neighbour),
        cmocka_unit_test(a_leak_that_noise_hides_is_not_ruled_out),
        cmocka_unit_test(a_clean_case_passes_beside_any_neighbour),
        cmocka_unit_test(what_is_freed_late_is_no_leak_though_a_neighbour_takes_its_place),
        cmocka_unit_test(only_changes_of_pace_make_a_leak_of_a_program),
        cmocka_unit_test(a_long_history_keeps_its_start_and_its_latest_detail),
        cmocka_unit_test(what_the_process_explains_is_no_suspect),
        cmocka_unit_test(memory_that_a_context_gives_back_is_not_taken_for_the_leak),
        cmocka_unit_test(real_readings_get_their_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
