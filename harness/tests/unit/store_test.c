/* What is saved comes back whole, and so does what an earlier release saved. */
#include "testing.h"

#include <stdlib.h>
#include <string.h>

#include "run/provenance.h"
#include "store/folder.h"
#include "store/privacy.h"
#include "support/files.h"
#include "support/text.h"

static struct arena arena;
static char folder[] = "store-test-XXXXXX";

static int make_folder(void **state)
{
    return mkdtemp(folder) ? 0 : 1;
}

static int remove_folder(void **state)
{
    folder_remove(folder);
    return 0;
}

static const char *saved_text(const struct run *run)
{
    char *text;
    struct error error;
    assert_true(results_save(folder, run, &error));
    assert_true(file_read_text(&arena, results_file(&arena, folder), GIB, &text, &error));
    return text;
}

static struct run loaded(const char *path)
{
    struct run run;
    struct error error;
    if (!results_load(&arena, path, &run, &error))
        fail_msg("%s", error.message);
    return run;
}

static void results_of_format_1_are_saved_again_without_loss(void **state)
{
    struct run released = loaded(FIXTURES "/format-1/results.json");
    assert_int_equal(released.results.count, 6);
    assert_int_equal(released.results.items[0].blame.cause, CAUSE_DRIVER);
    assert_int_equal(released.results.items[4].verdict, VERDICT_CRASH);
    assert_string_equal(released.results.items[5].findings.items[0].object, "cl_event");
    const char *first = saved_text(&released);
    struct run again = loaded(folder);
    assert_string_equal(saved_text(&again), first);
    assert_int_equal(resume_checksum_kind(again.plan), CHECKSUM_CASELESS);
}

static void any_text_and_any_verdict_come_back(void **state)
{
    static const char *const pieces[] = {
        "\"", "\\", "\n", "\t", "\x01", "<b>", "%s", "\xC3\xA9", "\xF0\x9F\x92\xA7", " ", "a"};
    struct random random = {1};
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        const char *text = "";
        for (int i = 0; i < 40; i++)
            text = arena_format(&arena, "%s%s", text, pieces[random_next(&random) % COUNT_OF(pieces)]);
        struct result result = {"own/case", .device.name = text, .verdict = verdict, .reason = text};
        result_set_unmeasured(&result, text);
        assert_non_null(strstr(saved_text(&(struct run){.results = {&result, 1}}), verdict_names[verdict]));
        const struct result *back = loaded(folder).results.items;
        assert_int_equal(back->verdict, verdict);
        assert_string_equal(back->reason, text);
        assert_string_equal(back->device.name, text);
        assert_string_equal(back->metrics[METRIC_HEAP].unavailable, text);
        assert_false(back->metrics[METRIC_HEAP].has_growth);
    }
}

static void expect_kind(const char *members, enum result_kind kind)
{
    const char *text = arena_format(
        &arena, "{\"format\": 1, \"results\": [{%s, \"verdict\": \"pass\", \"device\": {\"name\": \"d\"}}]}",
        members);
    assert_true(file_write(results_file(&arena, folder), text, strlen(text), &(struct error){0}));
    assert_int_equal(loaded(folder).results.items->kind, kind);
}

static void results_without_a_kind_get_theirs(void **state)
{
    struct run cases = loaded(FIXTURES "/format-1/results.json");
    FOR_EACH (const struct result, result, cases.results)
        assert_int_equal(result->kind, RESULT_CASE);
    struct run explored = loaded(FIXTURES "/baseline-without-sites/results.json");
    assert_int_equal(explored.results.items[0].kind, RESULT_SCREENING);
    assert_int_equal(explored.results.items[1].kind, RESULT_SEQUENCE);
    expect_kind("\"case\": \"own/watch\"", RESULT_CASE);
    expect_kind("\"case\": \"log/worker\", \"cycle\": \"row\"", RESULT_LOG);
    expect_kind("\"case\": \"watch/solver\", \"cycle\": \"10 ms\"", RESULT_PROCESS);
    assert_true(loaded(folder).results.items->is_against_time);
    /* A process that could not be watched has no cycle, and neither has what a run hands on. */
    expect_kind("\"case\": \"watch/solver\"", RESULT_PROCESS);
    expect_kind("\"case\": \"log/worker\"", RESULT_LOG);
    expect_kind("\"case\": \"watch/solver\", \"kind\": \"of a later release\"", RESULT_PROCESS);
}

static void a_stored_kind_counts_whatever_the_name(void **state)
{
    static const char *const names[RESULT_KIND_COUNT] = {
        [RESULT_CASE] = "case",       [RESULT_SEQUENCE] = "sequence", [RESULT_SCREENING] = "screening",
        [RESULT_PROCESS] = "process", [RESULT_TEST] = "test",         [RESULT_LOG] = "log"};
    for (enum result_kind kind = 0; kind < RESULT_KIND_COUNT; kind++) {
        struct result result = {"watch/solver", .device.name = "d", .kind = kind};
        result_set_unmeasured(&result, NOT_RECORDED);
        assert_non_null(strstr(saved_text(&(struct run){.results = {&result, 1}}),
                               arena_format(&arena, "\"kind\": \"%s\"", names[kind])));
        assert_int_equal(loaded(folder).results.items->kind, kind);
    }
}

static void a_file_that_is_cut_anywhere_is_refused(void **state)
{
    struct run run = loaded(FIXTURES "/format-1/results.json");
    const char *text = saved_text(&run);
    struct random random = {2};
    for (int i = 0; i < 50; i++) {
        struct error error;
        size_t size = (size_t)random_between(&random, 0, strrchr(text, '}') - text);
        assert_true(file_write(results_file(&arena, folder), text, size, &error));
        assert_false(results_load(&arena, folder, &run, &error));
        assert_int_equal(error.kind, ERROR_BAD_INPUT);
    }
}

static void stored_hashes_still_find_their_words_in_any_letter_case(void **state)
{
    const char *word = "u6:85944171f73967e8"; /* the published FNV-1a hash of "foobar" */
    struct scrubber scrubber = scrubber_for(&arena, &(struct run){.private_words = {&word, 1}});
    assert_string_equal(scrub(&arena, scrubber, "FooBar, foobars"), "USER, foobars");
    assert_string_equal(checksum_of_text(&arena, "Foobar", CHECKSUM_CASELESS), "85944171f73967e8");
}

static void the_checksum_is_sha_256(void **state)
{
    assert_string_equal(checksum_of_text(&arena, "abc", CHECKSUM_SHA256),
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_of_format_1_are_saved_again_without_loss),
        cmocka_unit_test(any_text_and_any_verdict_come_back),
        cmocka_unit_test(results_without_a_kind_get_theirs),
        cmocka_unit_test(a_stored_kind_counts_whatever_the_name),
        cmocka_unit_test(a_file_that_is_cut_anywhere_is_refused),
        cmocka_unit_test(stored_hashes_still_find_their_words_in_any_letter_case),
        cmocka_unit_test(the_checksum_is_sha_256),
    };
    int failed = cmocka_run_group_tests(tests, make_folder, remove_folder);
    arena_free(&arena);
    return failed;
}
