/* Whether two leaks are the same one, within a build and across builds. */
#include "stacks.h"
#include "testing.h"

#include "expect/site.h"
#include "store/folder.h"
#include "support/text.h"

static struct arena arena;

static struct result stored(const char *runtime, const char *case_name)
{
    struct run run;
    struct error error;
    assert_true(results_load(&arena, arena_format(&arena, FIXTURES "/../../../results/reference/%s", runtime),
                             &run, &error));
    FOR_EACH (const struct result, result, run.results)
        if (text_equal(result->case_name, case_name))
            return *result;
    fail_msg("%s has no %s", runtime, case_name);
    return (struct result){0};
}

static enum site_change change_between(struct result before, struct result after)
{
    assert_true(result_sites(&arena, &before).count > 0 && result_sites(&arena, &after).count > 0);
    return result_sites_match(&arena, result_sites(&arena, &before), 0, &after).change;
}

/* Debian's PoCL 3.1 has no symbols, and the others have. */
static void a_real_leak_is_known_again_in_later_versions(void **state)
{
    assert_int_equal(
        change_between(stored("pocl-3.1", "image/over-buffer"), stored("pocl-6.0", "image/over-buffer")),
        SITES_AS_ACCEPTED);
    assert_int_equal(change_between(stored("pocl-5.0", "event/cancelled-native-kernel"),
                                    stored("pocl-7.1", "event/cancelled-native-kernel")),
                     SITES_AS_ACCEPTED);
    assert_int_equal(
        change_between(stored("rusticl-22.3", "event/chain"), stored("rusticl-22.3", "event/chain")),
        SITES_AS_ACCEPTED);
}

static void another_real_leak_of_the_same_size_is_not(void **state)
{
    assert_int_equal(change_between(stored("pocl-6.0", "image/over-buffer"), stored("pocl-6.0", "svm/fill")),
                     SITES_NEW);
    assert_int_equal(
        change_between(stored("pocl-5.0", "usm/launch-free"), stored("pocl-6.0", "usm/launch-free")),
        SITES_NEW);
}

static struct finding site(enum cause owner, const char *build, double size, const char *frames)
{
    struct finding finding = finding_of(FINDING_HEAP, size);
    finding.owner = owner;
    finding.blocks_per_cycle = 1;
    finding.call = owner == CAUSE_DRIVER ? "clCreateImage" : NULL;
    finding.library = "libx.so.1";
    finding.build_id = finding.owner_build = build;
    finding.stack = stack_of(&arena, frames, ',');
    return site_of(&arena, &finding, &(struct device){0});
}

static void a_drivers_site_across_builds(void **state)
{
    const char *named =
        "operator new (libstdc++.so.6+0x9),make (libx.so.1+0x1),wrap (libx.so.1+0x2),image (libx.so.1+0x3)";
    const char *stripped = "libx.so.1+0x1 (build ID a),libx.so.1+0x2 (build ID a)";
    const struct {
        const char *accepted, *build;
        double size;
        const char *frames;
        enum likeness likeness;
    } rows[] = {
        {named, "a", 400, "make (libx.so.1+0x7),wrap (libx.so.1+0x2),image (libx.so.1+0x3)", SITE_DIFFERS},
        {named, "b", 900, "make.isra.0 (libx.so.1+0x7),wrap (libx.so.1+0x8),image (libx.so.1+0x9)",
         SITE_IS_SAME},
        {named, "b", 424, "make (libx.so.1+0x7),image (libx.so.1+0x9)", SITE_IS_SAME},
        {named, "a", 400, "make (x.c:1),wrap (x.c:2),image (x.c:3)", SITE_IS_SAME},
        {named, "b", 400, "build (libx.so.1+0x7),picture (libx.so.1+0x9)", SITE_MAY_BE_SAME},
        {named, "b", 40, "build (libx.so.1+0x7),picture (libx.so.1+0x9)", SITE_DIFFERS},
        {stripped, "a", 400, "libx.so.1+0x1 (build ID a),libx.so.1+0x5 (build ID a)", SITE_DIFFERS},
        {stripped, "b", 424, "libx.so.1+0x7 (build ID b),libx.so.1+0x8 (build ID b)", SITE_IS_SAME},
        {stripped, "b", 40, "libx.so.1+0x7 (build ID b),libx.so.1+0x8 (build ID b)", SITE_MAY_BE_SAME},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct finding accepted = site(CAUSE_DRIVER, "a", 400, rows[i].accepted);
        struct finding now = site(CAUSE_DRIVER, rows[i].build, rows[i].size, rows[i].frames);
        if (site_compare(&accepted, &now).likeness != rows[i].likeness)
            fail_msg("row %zu", i + 1);
    }
}

static void a_second_site_that_looks_the_same_doubles_the_rate(void **state)
{
    struct finding accepted = site(CAUSE_DRIVER, "a", 400, "libx.so.1+0x1 (build ID a)");
    struct finding now[] = {site(CAUSE_DRIVER, "b", 400, "libx.so.1+0x7 (build ID b)"),
                            site(CAUSE_DRIVER, "b", 400, "libx.so.1+0x9 (build ID b)")};
    assert_int_equal(
        sites_match(&arena, (struct findings){&accepted, 1}, 0, (struct findings){now, 2}).change,
        SITES_FASTER);
}

/* Intel 2026.2 in clEnqueueWriteBufferRect_thread, on two nights. */
static void one_allocation_may_be_reached_in_two_ways(void **state)
{
    const char *usual =
        "enter (libx.so.1+0x1),notify (libx.so.1+0x2),execute (libx.so.1+0x3),wait (libx.so.1+0x4)";
    const char *other =
        "enter (libx.so.1+0x1),notify (libx.so.1+0x2),execute (libx.so.1+0x3),flush (libx.so.1+0x5)";
    struct finding accepted = site_scaled(site(CAUSE_DRIVER, "a", 56, usual), 0.96);
    struct finding split[] = {site_scaled(site(CAUSE_DRIVER, "a", 56, usual), 0.74),
                              site_scaled(site(CAUSE_DRIVER, "a", 56, other), 0.26)};
    struct finding doubled[] = {site(CAUSE_DRIVER, "a", 56, usual), site(CAUSE_DRIVER, "a", 56, other)};
    struct findings all_accepted = {&accepted, 1};
    assert_int_equal(sites_match(&arena, all_accepted, 0, (struct findings){split, 2}).change,
                     SITES_AS_ACCEPTED);
    assert_int_equal(sites_match(&arena, all_accepted, 0, (struct findings){doubled, 2}).change,
                     SITES_FASTER);

    /* In clEnqueueCopyBufferToImage_thread, a night may take the other way in nearly all cycles. */
    struct finding switched = site_scaled(site(CAUSE_DRIVER, "a", 56, other), 0.95);
    assert_int_equal(sites_match(&arena, all_accepted, 0, (struct findings){&switched, 1}).change,
                     SITES_AS_ACCEPTED);
    switched.owner_build = switched.build_id = "b";
    assert_int_not_equal(sites_match(&arena, all_accepted, 0, (struct findings){&switched, 1}).change,
                         SITES_AS_ACCEPTED);
}

/* PoCL 5.0 and 6.0 lose the same context, whose blocks their stacks divide up differently. */
static void bytes_that_move_between_sites_of_two_builds_are_no_rise(void **state)
{
    struct finding accepted[] = {site(CAUSE_DRIVER, "a", 80, "set (libx.so.1+0x1)"),
                                 site(CAUSE_DRIVER, "a", 3000, "make (libx.so.1+0x2)")};
    for (int rise = 0; rise <= 290; rise += 290) {
        struct finding now[] = {site(CAUSE_DRIVER, "b", 370, "set (libx.so.1+0x7)"),
                                site(CAUSE_DRIVER, "b", 2710 + rise, "make (libx.so.1+0x8)")};
        assert_int_equal(
            sites_match(&arena, (struct findings){accepted, 2}, 0, (struct findings){now, 2}).change,
            rise > 0 ? SITES_FASTER : SITES_AS_ACCEPTED);
    }
}

static void a_stripped_program_is_known_by_the_size_of_its_blocks(void **state)
{
    struct finding accepted = site(CAUSE_HOST, "a", 600, "libx.so.1+0x1 (build ID a)");
    struct finding same = site(CAUSE_HOST, "b", 600, "libx.so.1+0x7 (build ID b)");
    struct finding other = site(CAUSE_HOST, "b", 648, "libx.so.1+0x7 (build ID b)");
    assert_int_equal(site_compare(&accepted, &same).likeness, SITE_IS_SAME);
    assert_int_equal(site_compare(&accepted, &other).likeness, SITE_MAY_BE_SAME);
}

static enum site_change with_another_site(double blocks, double size)
{
    struct finding now[] = {site(CAUSE_DRIVER, "a", 400, "libx.so.1+0x1 (build ID a)"),
                            site_scaled(site(CAUSE_DRIVER, "a", size, "libx.so.1+0x2 (build ID a)"), blocks)};
    return sites_match(&arena, (struct findings){now, 1}, 0, (struct findings){now, 2}).change;
}

static void a_new_site_is_news_if_it_is_steady_or_large(void **state)
{
    assert_int_equal(with_another_site(1, 24), SITES_NEW);
    assert_int_not_equal(with_another_site(0.6, 160), SITES_NEW);
    assert_int_equal(with_another_site(0.6, 300), SITES_NEW);
}

static void malloc_may_round_a_block_by_sixteen_bytes(void **state)
{
    struct finding accepted = site(CAUSE_HOST, "a", 600, "libx.so.1+0x1 (build ID a)");
    struct finding rounded = site(CAUSE_HOST, "b", 616, "libx.so.1+0x7 (build ID b)");
    struct finding larger = site(CAUSE_HOST, "b", 624, "libx.so.1+0x7 (build ID b)");
    assert_int_equal(site_compare(&accepted, &rounded).likeness, SITE_IS_SAME);
    assert_int_equal(site_compare(&accepted, &larger).likeness, SITE_MAY_BE_SAME);
}

static void a_users_site_is_the_line_and_three_callers(void **state)
{
    struct finding finding = finding_of(FINDING_HEAP, 100);
    finding.owner = CAUSE_HOST;
    finding.line = "a.c:1";
    finding.stack =
        stack_of(&arena, "grab (a.c:1),load (a.c:2),frame (a.c:3),scene (a.c:4),main (a.c:5)", ',');
    assert_int_equal(site_of(&arena, &finding, &(struct device){0}).stack.count, 4);
}

static struct finding failure_in(const char *build, const char *frames)
{
    return site_of_failure(&arena, stack_of(&arena, frames, ','), &(struct device){.build_id = build});
}

static void a_failure_without_symbols_is_known_by_its_library_or_its_call(void **state)
{
    const char *stripped = "libx.so.1+0x1 (build ID a)";
    const struct {
        const char *accepted, *build, *now;
        bool is_same;
    } pairs[] = {
        {"clEnqueueWaitForEvents", "b", "clEnqueueWaitForEvents", true},
        {"clEnqueueWaitForEvents", "a", "clBuildProgram", false},
        {"clEnqueueWaitForEvents", "a", stripped, false},
        {"abort_internal (libx.so.1+0x1)", "a", "clBuildProgram", false},
        {stripped, "a", "libx.so.1+0x2 (build ID a)", false},
        {stripped, "a", "liby.so.1+0x1 (build ID c)", false},
        {stripped, "b", "libx.so.2+0x2 (build ID b)", true},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        struct finding accepted = failure_in("a", pairs[i].accepted);
        struct finding now = failure_in(pairs[i].build, pairs[i].now);
        if ((site_compare(&accepted, &now).likeness == SITE_IS_SAME) != pairs[i].is_same)
            fail_msg("%s, then %s", pairs[i].accepted, pairs[i].now);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_real_leak_is_known_again_in_later_versions),
        cmocka_unit_test(another_real_leak_of_the_same_size_is_not),
        cmocka_unit_test(a_drivers_site_across_builds),
        cmocka_unit_test(a_second_site_that_looks_the_same_doubles_the_rate),
        cmocka_unit_test(one_allocation_may_be_reached_in_two_ways),
        cmocka_unit_test(bytes_that_move_between_sites_of_two_builds_are_no_rise),
        cmocka_unit_test(a_stripped_program_is_known_by_the_size_of_its_blocks),
        cmocka_unit_test(a_new_site_is_news_if_it_is_steady_or_large),
        cmocka_unit_test(malloc_may_round_a_block_by_sixteen_bytes),
        cmocka_unit_test(a_users_site_is_the_line_and_three_callers),
        cmocka_unit_test(a_failure_without_symbols_is_known_by_its_library_or_its_call),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
