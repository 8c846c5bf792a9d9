/* A year of nights against a simulated driver, each stored and read back as the next one's baseline. */
#include "testing.h"

#include <math.h>

#include "expect/baseline.h"
#include "expect/known.h"
#include "store/json.h"
#include "support/text.h"

enum {
    NIGHTS = 365,
    SEEDS = 2,
    RACY_SEQUENCES = 6
};

/* What is true of the driver. A rate of 0 is no leak. */
struct driver {
    unsigned build;
    double steady, creeping, mended, clean;
    double second_site; /* of the steady case */
    double copy_sequence, fill_sequence;
    bool lacks_images;
};

struct night {
    struct arena *arena;
    struct random *random;
    struct driver driver;
    struct device device;
    struct run run;
};

static bool by_chance(struct random *random, int percent)
{
    return random_between(random, 0, 99) < percent;
}

/* All go through the same helpers, at addresses that each build moves. */
static struct finding site(const struct night *night, const char *call, const char *function, double bytes,
                           double blocks)
{
    struct finding finding = finding_of(FINDING_HEAP, bytes);
    finding.owner = CAUSE_DRIVER;
    finding.blocks_per_cycle = blocks;
    finding.call = call;
    finding.library = "libdriver.so.1";
    finding.owner_build = finding.build_id = night->device.build_id;
    const char *functions[] = {"allocate", "allocate_object", "allocate_command", function};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        *APPEND(night->arena, &finding.stack) =
            (struct frame){FRAME_IN_LIBRARY, .function = functions[i], .library = finding.library,
                           .offset = 4096 * i + night->driver.build};
    return finding;
}

static struct result *add_case(struct night *night, const char *name, double rate)
{
    struct result *result = APPEND(night->arena, &night->run.results);
    *result =
        (struct result){name, .device = night->device, .verdict = rate > 0 ? VERDICT_LEAK : VERDICT_PASS};
    result_set_unmeasured(result, NOT_RECORDED);
    double measured = rate * (double)random_between(night->random, 970, 1030) / 1000;
    double margin = fmax(rate / 100, 0.01);
    result->metrics[METRIC_HEAP] =
        (struct assessment){.verdict = result->verdict,
                            .has_growth = true,
                            .growth = {measured, measured - margin, measured + margin, 0},
                            .tolerance = HEAP_TOLERANCE};
    if (rate > 0)
        *APPEND(night->arena, &result->findings) = site(night, "clCreateBuffer", name, measured, 1);
    return result;
}

static void add_sequence(struct night *night, struct result *group, const char *name, struct finding finding,
                         uint64_t tries, uint64_t shown)
{
    struct screened_sequence *sequence = APPEND(night->arena, &group->screened);
    *sequence = (struct screened_sequence){name, SEQUENCE_GROWS, .tries = tries, .shown = shown};
    *APPEND(night->arena, &sequence->sites) = finding;
    *APPEND(night->arena, &group->sequences) = name;
    group->case_name = *group->sequences.items;
    group->kind = RESULT_SEQUENCE;
}

/* As in a run without a baseline, all that grows is one finding. */
static void add_matrix(struct night *night, bool looks_harder)
{
    struct string_list flat = {0};
    struct result group = *add_case(night, EXPLORE_FAMILY, 40);
    night->run.results.count--;
    for (unsigned i = 0; i < RACY_SEQUENCES; i++) {
        const char *name = arena_format(night->arena, "explore/clEnqueueSVMFree-released_order-%u", i);
        double share = (double)random_between(night->random, 10, 100) / 100;
        if ((looks_harder && i == 0) || by_chance(night->random, 10))
            add_sequence(night, &group, name,
                         site(night, "clCreateContext", "make_context", 1500 * share, share), 3,
                         (uint64_t)random_between(night->random, 1, 2));
        else
            *APPEND(night->arena, &flat) = name;
    }
    add_sequence(night, &group, "explore/clEnqueueCopyBuffer_event",
                 site(night, "clEnqueueCopyBuffer", "copy", night->driver.copy_sequence, 1), 1, 1);
    *APPEND(night->arena, &flat) = "explore/clEnqueueCopyBuffer_plain";
    if (night->driver.fill_sequence > 0)
        add_sequence(night, &group, "explore/clEnqueueFillBuffer_plain",
                     site(night, "clEnqueueFillBuffer", "fill", night->driver.fill_sequence, 1), 3, 3);
    else
        *APPEND(night->arena, &flat) = "explore/clEnqueueFillBuffer";
    struct result *screening = add_case(night, SCREENING_CASE, 0);
    screening->kind = RESULT_SCREENING;
    screening->sequences = flat;
    *APPEND(night->arena, &night->run.results) = group;
}

static void measure(struct night *night, bool is_first, bool has_pattern)
{
    struct driver driver = night->driver;
    night->device = (struct device){"driver.0",
                                    "Card",
                                    "gpu",
                                    .driver_version = "1.0",
                                    .platform = "Maker",
                                    .build_id = arena_format(night->arena, "%08x", driver.build)};
    night->run = (struct run){CLLEAK_VERSION, .complete = true};
    add_case(night, "buffer/clean", driver.clean);
    if (!has_pattern) {
        struct result *steady = add_case(night, "buffer/steady", driver.steady);
        if (driver.second_site > 0)
            *APPEND(night->arena, &steady->findings) =
                site(night, "clFinish", "finish", driver.second_site, 1);
        add_case(night, "buffer/creeping", driver.creeping);
        add_case(night, "buffer/mended", driver.mended);
        add_case(night, "event/racy", is_first || by_chance(night->random, 60) ? 300 : 0);
        add_case(night, "image/leaky", 24)->verdict = driver.lacks_images ? VERDICT_SKIP : VERDICT_LEAK;
        add_matrix(night, is_first);
    }
    FOR_EACH (struct result, result, night->run.results)
        expectation_apply(night->arena, (struct known_list){0}, result);
}

struct gate {
    struct random random;
    json_t *baseline;
    enum baseline_use use;
    json_t *latest;
};

/* Returns the first result that is not expected, or NULL for a green night. */
static const char *run_night(struct gate *gate, struct driver driver, bool has_pattern)
{
    static char red[200];
    struct arena arena = {0};
    struct night night = {&arena, &gate->random, driver, .device = {0}};
    struct error error;
    measure(&night, !gate->baseline, has_pattern);
    if (gate->baseline) {
        struct run before;
        struct result_pairs pairs;
        assert_true(run_from_json(&arena, gate->baseline, &before, &error));
        struct baseline baseline = baseline_of_run(&arena, &before, gate->use);
        assert_true(baseline_apply_to_run(&arena, &baseline, &night.run, &pairs, &error));
        baseline_hand_on(&arena, &baseline, &night.run);
    }
    *red = '\0';
    FOR_EACH (const struct result, result, night.run.results)
        if (!result->expected && !*red)
            snprintf(red, sizeof red, "%s",
                     result->baseline.sequence ? result->baseline.sequence : result->case_name);
    json_decref(gate->latest);
    gate->latest = run_to_json(&night.run);
    if (!*red) {
        json_decref(gate->baseline);
        gate->baseline = json_incref(gate->latest);
        gate->use = AS_HANDED_ON;
    }
    arena_free(&arena);
    return *red ? red : NULL;
}

static void accept(struct gate *gate)
{
    json_decref(gate->baseline);
    gate->baseline = json_incref(gate->latest);
    gate->use = AS_ACCEPTED_ANEW;
}

/* Changes the driver on some nights, and returns what must then be red. */
static const char *plant(unsigned night, struct driver *driver)
{
    switch (night) {
    case 30:
        driver->clean = 24;
        return "buffer/clean";
    case 60:
        driver->second_site = 24;
        return "buffer/steady";
    case 90:
        driver->fill_sequence = 40;
        return "explore/clEnqueueFillBuffer_plain";
    case 120:
        driver->copy_sequence = 72;
        return "explore/clEnqueueCopyBuffer_event";
    case 150:
        driver->mended = 0;
        driver->build++;
        return NULL;
    case 180:
        driver->mended = 500;
        return "buffer/mended";
    case 210:
        driver->steady *= 1.3;
        return "buffer/steady";
    default:
        return NULL;
    }
}

static void simulate_a_year(uint64_t seed)
{
    struct gate gate = {{seed}, .baseline = NULL};
    struct driver driver = {1, .steady = 1400, .creeping = 1000, .mended = 500, .copy_sequence = 40};
    run_night(&gate, driver, false);
    accept(&gate);
    double accepted_creep = driver.creeping;
    unsigned creeps_caught = 0;
    for (unsigned night = 1; night < NIGHTS; night++) {
        const char *planted = plant(night, &driver);
        driver.build += planted || by_chance(&gate.random, 10);
        for (int again = 0; planted && again < 3; again++) {
            const char *red = run_night(&gate, driver, false);
            assert_string_equal(red ? red : "green", planted);
        }
        if (planted)
            accept(&gate);

        driver.creeping *= night > 240 ? 1.004 : 1;
        driver.lacks_images = by_chance(&gate.random, 4);
        bool has_pattern = !driver.lacks_images && by_chance(&gate.random, 4);
        const char *red = run_night(&gate, driver, has_pattern);
        double creep = driver.creeping / accepted_creep;
        if (text_same(red, "buffer/creeping")) {
            if (creep <= 1.05)
                fail_msg("night %u is falsely red, at %.3f times the accepted rate", night, creep);
            accepted_creep = driver.creeping;
            creeps_caught++;
            accept(&gate);
        } else {
            assert_string_equal(red ? red : "green", driver.lacks_images ? "image/leaky" : "green");
            assert_true(has_pattern || creep < 1.25);
        }
        driver.lacks_images = false;
    }
    assert_true(creeps_caught >= 2);
    json_decref(gate.baseline);
    json_decref(gate.latest);
}

static void no_night_is_falsely_red_and_each_regression_is_red_until_it_is_accepted(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        simulate_a_year(seed);
}

/* From two nights of Intel 2026.2, where a map with an event of another context corrupts the driver's memory.
 * On the second night, one variation also leaks what only another had leaked on the first. */
static void measure_corrupting_call(struct night *night, bool row_crashes, bool has_second_site)
{
    struct result group = *add_case(night, EXPLORE_FAMILY, 504);
    night->run.results.count--;
    struct finding rare = site(night, "clCreateUserEvent", "make_event", 168, 1);
    add_sequence(night, &group, "explore/clEnqueueMapBuffer-refused-foreign-event_event", rare, 3, 3);
    add_sequence(night, &group, "explore/clEnqueueMapBuffer-refused-foreign-event_out-of-order",
                 site(night, "clEnqueueMapBuffer", "map", 504, 1), 3, 3);
    if (has_second_site)
        *APPEND(night->arena, &group.screened.items[1].sites) = rare;
    if (row_crashes) {
        add_sequence(night, &group, "explore/clEnqueueMapBuffer-refused-foreign-event_blocking",
                     site(night, "clEnqueueMapBuffer", "crash", 0, 0), 3, 3);
        group.screened.items[2].outcome = SEQUENCE_CRASHES;
    }
    *APPEND(night->arena, &night->run.results) = group;
}

static void start_two_nights(struct night nights[2], struct arena *arena, struct random *random,
                             const char *second_build)
{
    for (int i = 0; i < 2; i++) {
        nights[i] = (struct night){arena, random, .run = {CLLEAK_VERSION, .complete = true}};
        nights[i].device = (struct device){"driver.0",
                                           "Card",
                                           "cpu",
                                           .driver_version = "1.0",
                                           .platform = "Maker",
                                           .build_id = i == 0 ? "01" : second_build};
    }
}

/* Frees the nights' arena. */
static bool second_night_is_green(struct night nights[2])
{
    struct baseline baseline = baseline_of_run(nights->arena, &nights[0].run, AS_ACCEPTED_ANEW);
    struct result_pairs pairs;
    struct error error;
    assert_true(baseline_apply_to_run(nights->arena, &baseline, &nights[1].run, &pairs, &error));
    bool is_green = true;
    FOR_EACH (const struct result, result, nights[1].run.results)
        is_green = is_green && result->expected;
    arena_free(nights->arena);
    return is_green;
}

static bool moved_site_is_green(bool row_crashes, const char *second_build)
{
    struct night nights[2];
    start_two_nights(nights, &(struct arena){0}, &(struct random){1}, second_build);
    for (int i = 0; i < 2; i++)
        measure_corrupting_call(&nights[i], row_crashes, i == 1);
    return second_night_is_green(nights);
}

static void accepted_sites_may_move_within_a_row_that_crashes_on_the_same_driver(void **state)
{
    assert_true(moved_site_is_green(true, "01"));
    assert_false(moved_site_is_green(true, "02"));
    assert_false(moved_site_is_green(false, "01"));
}

/* From two nights of PoCL 7.1. The first saw a lost context only in passing. On the second, a busy one, a
 * sequence that was flat loses its context in every try, and with it an event that the accepted sequence does
 * not make. */
static bool lost_context_is_green(const char *name, double bytes_of_the_event, const char *second_build)
{
    const char *names[] = {"explore/clEnqueueSVMMigrateMem-cancelled_on-complete", name};
    struct night nights[2];
    start_two_nights(nights, &(struct arena){0}, &(struct random){1}, second_build);
    for (int i = 0; i < 2; i++) {
        struct result group = *add_case(&nights[i], EXPLORE_FAMILY, 2736);
        nights[i].run.results.count--;
        add_sequence(&nights[i], &group, names[i],
                     site(&nights[i], "clCreateContext", "make_context", 2736, 6), 3, i == 0 ? 0 : 3);
        if (i == 1)
            *APPEND(nights->arena, &group.screened.items->sites) =
                site(&nights[i], "clEnqueueWriteBuffer", "make_event", bytes_of_the_event, 1);
        *APPEND(nights->arena, &nights[i].run.results) = group;
        struct result *screening = add_case(&nights[i], SCREENING_CASE, 0);
        screening->kind = RESULT_SCREENING;
        *APPEND(nights->arena, &screening->sequences) = names[1 - i];
    }
    return second_night_is_green(nights);
}

static void a_race_is_known_by_its_largest_site_on_the_same_driver(void **state)
{
    const char *racy = "explore/clEnqueueSVMMemFill-cancelled_on-complete";
    assert_true(lost_context_is_green(racy, 216, "01"));
    assert_false(lost_context_is_green(racy, 216, "02"));
    assert_false(lost_context_is_green(racy, 4000, "01"));
    assert_false(lost_context_is_green("explore/clEnqueueSVMMemFill_plain", 216, "01"));
    assert_false(lost_context_is_green("explore/clEnqueueSVMMemFill-waiting_on-complete", 216, "01"));
}

/* From PoCL 7.1, whose cancelled commands sometimes lose their context, with one call of free dropped. */
static bool is_green_beside_a_lost_context(const char *name, double blocks_a_cycle)
{
    struct night nights[2];
    start_two_nights(nights, &(struct arena){0}, &(struct random){1}, "01");
    bool is_sequence = text_starts_with(name, EXPLORE_FAMILY);
    for (int i = 0; i < 2; i++) {
        struct finding context = site(&nights[i], "clCreateContext", "make_context", 280, blocks_a_cycle);
        struct result group = *add_case(&nights[i], EXPLORE_FAMILY, 280);
        nights[i].run.results.count--;
        add_sequence(&nights[i], &group, "explore/clEnqueueSVMMigrateMem-cancelled_on-complete", context, 3,
                     2);
        if (is_sequence && i == 1)
            add_sequence(&nights[i], &group, name, context, 3, 3);
        *APPEND(nights->arena, &nights[i].run.results) = group;
        struct result *other =
            add_case(&nights[i], is_sequence ? SCREENING_CASE : name, is_sequence ? 0 : 280 * i);
        other->kind = is_sequence ? RESULT_SCREENING : RESULT_CASE;
        if (is_sequence && i == 0)
            *APPEND(nights->arena, &other->sequences) = name;
        if (!is_sequence && i == 1)
            *other->findings.items = context;
    }
    return second_night_is_green(nights);
}

static void a_race_excuses_no_steady_leak_of_its_site_where_nothing_races(void **state)
{
    assert_true(is_green_beside_a_lost_context("explore/clEnqueueSVMFree-released_order-1", 1));
    assert_false(is_green_beside_a_lost_context("explore/clCreateContext-refused-property_plain", 1));
    assert_true(is_green_beside_a_lost_context("context/create-release", 0.3));
    assert_false(is_green_beside_a_lost_context("context/create-release", 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_night_is_falsely_red_and_each_regression_is_red_until_it_is_accepted),
        cmocka_unit_test(a_race_excuses_no_steady_leak_of_its_site_where_nothing_races),
        cmocka_unit_test(a_race_is_known_by_its_largest_site_on_the_same_driver),
        cmocka_unit_test(accepted_sites_may_move_within_a_row_that_crashes_on_the_same_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
