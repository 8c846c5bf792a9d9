/* Printing a frame and reading it agree. */
#include "testing.h"

#include <string.h>

#include "judge/frame.h"
#include "store/folder.h"
#include "support/files.h"
#include "support/text.h"

static struct arena arena;

/* Each has its parentheses in pairs. Those with a slash come last. */
static const char *const pieces[] = {
    "a",   "::",    ":",        ":12",          " ",  "()",  " (int)",        "(a)",    "+", "+0x1f",
    "<T>", ".so.1", "\xC3\xB6", "\xE6\xB0\xB4", "%s", " ()", " (build ID 4)", " (b:3)", "/", "/home (old)/"};
enum {
    WITH_A_SLASH = 2
};

static const char *random_name(struct random *random, size_t kinds)
{
    const char *name = "";
    for (int64_t left = random_between(random, 1, 6); left > 0; left--)
        name = arena_format(&arena, "%s%s", name, pieces[random_next(random) % kinds]);
    return name;
}

static struct frame random_frame(struct random *random, const char *function, const char *file)
{
    struct frame frame = {FRAME_IN_LIBRARY, .library = random_name(random, COUNT_OF(pieces) - WITH_A_SLASH),
                          .offset = random_next(random) << random_between(random, 0, 16)};
    int64_t form = random_between(random, 0, 3);
    if (form == 0)
        return (struct frame){FRAME_IN_SOURCE, (int)random_between(random, 0, 99999), .function = function,
                              .file = file};
    frame.function = form == 1 ? function : NULL;
    frame.build_id = form == 2 ? "4a43" : NULL;
    return frame;
}

static void expect_same_record(struct frame frame)
{
    const char *text = frame_text(&arena, &frame);
    struct frame back = frame_parse(&arena, text);
    if (back.kind != frame.kind || back.line != frame.line || back.offset != frame.offset ||
        !text_same(back.name, frame.name) || !text_same(back.function, frame.function) ||
        !text_same(back.file, frame.file) || !text_same(back.library, frame.library) ||
        !text_same(back.build_id, frame.build_id))
        fail_msg("%s", text);
}

static void a_frame_comes_back_part_for_part(void **state)
{
    struct random random = {1};
    for (int i = 0; i < 20000; i++) {
        /* A long name is cut short, and so may leave a parenthesis open. */
        const char *function = arena_format(
            &arena, "%s%s", random_name(&random, COUNT_OF(pieces) - WITH_A_SLASH), i % 8 == 0 ? " (cut" : "");
        expect_same_record(random_frame(&random, function, random_name(&random, COUNT_OF(pieces))));
    }
    expect_same_record((struct frame){FRAME_IN_SOURCE, 3, .function = "operator/", .file = "/a (b/c.cpp"});
    expect_same_record((struct frame){FRAME_OF_CALL, .name = "clCreateBuffer"});
    expect_same_record((struct frame){FRAME_IN_WORDS, .name = "code outside any library"});
    expect_same_record((struct frame){FRAME_IN_WORDS, .name = "(the calling program)"});
}

static const char *any_text(struct random *random)
{
    static const char *const strays[] = {"", "(", ")", " (", ") ("};
    const char *text = "";
    for (int i = 0; i < 3; i++)
        text = arena_format(&arena, "%s%s%s", text, random_name(random, COUNT_OF(pieces)),
                            strays[random_next(random) % COUNT_OF(strays)]);
    return text;
}

static void a_frame_with_any_names_is_equal_to_what_was_stored_of_it(void **state)
{
    struct random random = {2};
    for (int i = 0; i < 20000; i++) {
        const char *function = any_text(&random);
        struct frame frame = random_frame(&random, function, any_text(&random));
        struct frame back = frame_parse(&arena, frame_text(&arena, &frame));
        if (!frames_equal(&frame, &back))
            fail_msg("%s", frame_text(&arena, &frame));
        back.offset++;
        assert_false(frames_equal(&frame, &back));
    }
}

static void no_folder_is_taken_for_a_part_of_the_function(void **state)
{
    struct random random = {3};
    for (int i = 0; i < 20000; i++) {
        struct frame frame = {FRAME_IN_SOURCE, 7, .function = "cycle",
                              .file = arena_format(&arena, "/%s", any_text(&random))};
        expect_same_record(frame);
    }
}

static void any_stored_text_is_printed_as_it_was(void **state)
{
    struct random random = {4};
    for (int i = 0; i < 20000; i++) {
        const char *text = any_text(&random);
        text += random_between(&random, 0, (int64_t)strlen(text));
        struct frame frame = frame_parse(&arena, text);
        assert_string_equal(frame_text(&arena, &frame), text);
    }
}

static void the_frames_of_real_results_are_understood(void **state)
{
    static const char *const runtimes[] = {"pocl-3.1", "pocl-7.1", "rusticl-22.3"};
    size_t counts[FRAME_IN_LIBRARY + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
        struct run run;
        assert_true(results_load(&arena,
                                 path_join(&arena, FIXTURES "/../../../results/reference", runtimes[i]), &run,
                                 &(struct error){0}));
        FOR_EACH (const struct result, result, run.results)
            FOR_EACH (const struct finding, finding, result->findings)
                FOR_EACH (const struct frame, frame, finding->stack) {
                    counts[frame->kind]++;
                    if (frame->kind == FRAME_IN_WORDS)
                        assert_string_equal(frame->name, "code outside any library");
                }
    }
    assert_true(counts[FRAME_OF_CALL] > 0 && counts[FRAME_IN_SOURCE] > 0 && counts[FRAME_IN_LIBRARY] > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_comes_back_part_for_part),
        cmocka_unit_test(a_frame_with_any_names_is_equal_to_what_was_stored_of_it),
        cmocka_unit_test(no_folder_is_taken_for_a_part_of_the_function),
        cmocka_unit_test(any_stored_text_is_printed_as_it_was),
        cmocka_unit_test(the_frames_of_real_results_are_understood),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
