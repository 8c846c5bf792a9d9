/* Call sequences: their rules, their notation, shrinking them, and replaying a recording. */
#include "testing.h"

#include <string.h>

#include "explore/row_order.h"
#include "sequence/case_writer.h"
#include "sequence/notation.h"
#include "sequence/replay.h"
#include "sequence/shrinking.h"
#include "sequence/validity.h"
#include "support/files.h"
#include "support/text.h"

static struct arena arena;

static struct matrix_rows all_rows(void)
{
    return matrix_rows(&arena, subjects_for(&arena, (struct device_traits){true, "first"}));
}

static struct sequence parsed(struct arena *in, const char *text)
{
    struct sequence sequence;
    struct error error;
    if (!notation_parse(in, text, &sequence, &error))
        fail_msg("%s in:\n%s", error.message, text);
    return sequence;
}

static char *read_text(const char *path)
{
    char *text;
    assert_true(file_read_text(&arena, path, 1 << 20, &text, &(struct error){0}));
    return text;
}

static void assert_valid(struct arena *in, const struct sequence *sequence)
{
    const char *objection = sequence_check(in, sequence);
    if (objection)
        fail_msg("%s:\n%s", objection, notation_of_sequence(in, sequence));
}

static size_t count_calls(const struct sequence *sequence, enum phase phase, const char *name)
{
    size_t count = 0;
    FOR_EACH (const struct call, call, sequence->phases[phase])
        count += call_is(call, name);
    return count;
}

static void the_matrix_is_valid_and_calls_every_function_of_the_header(void **state)
{
    struct string_list called = {0};
    struct matrix_rows rows = all_rows();
    FOR_EACH (const struct matrix_row, row, rows) {
        struct arena scratch = {0};
        struct named_sequences cells = matrix_cells(&scratch, row);
        FOR_EACH (const struct named_sequence, cell, cells) {
            assert_valid(&scratch, &cell->sequence);
            if (count_calls(&cell->sequence, PHASE_CYCLE, row->subject->function->name) == 0)
                fail_msg("%s has lost the call that it is about", cell->name);
            for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
                FOR_EACH (const struct call, call, cell->sequence.phases[phase])
                    if (!list_contains(called, call->function->name))
                        *APPEND(&arena, &called) = call->function->name;
        }
        arena_free(&scratch);
    }
    struct string_list lines = text_split(&arena, read_text(OPENCL_HEADER), '\n');
    size_t declared = 0;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = text_trim(arena_format(&arena, "%s", lines.items[i]));
        const char *name = arena_copy(&arena, line, strcspn(line, "( "));
        /* OpenCL 1.1 removed clSetCommandQueueProperty, so nothing says what a later driver must do with it.
         */
        if (i == 0 || !strstr(lines.items[i - 1], "CL_API_CALL") ||
            text_equal(name, "clSetCommandQueueProperty"))
            continue;
        declared++;
        if (!list_contains(called, name))
            fail_msg("nothing calls %s", name);
    }
    assert_true(declared > 100);
}

/* The header ends each declaration with the version that brought the function. */
static void a_function_needs_the_version_that_brought_it(void **state)
{
    static const struct {
        const char *version;
        unsigned any_of;
    } versions[] = {{"VERSION_2_0", NEEDS_2_0 | NEEDS_SVM | NEEDS_PIPES},
                    {"VERSION_2_1", NEEDS_2_1 | NEEDS_SPIRV},
                    {"VERSION_2_2", NEEDS_2_2},
                    {"VERSION_3_0", NEEDS_3_0}};
    const char *header = read_text(OPENCL_HEADER);
    size_t checked = 0;
    for (const struct function *function = functions; function < functions + FUNCTION_COUNT; function++) {
        const char *start = strstr(header, arena_format(&arena, "\n%s(", function->name));
        const char *declaration = start ? arena_copy(&arena, start, strcspn(start, ";")) : "";
        for (size_t i = 0; i < COUNT_OF(versions); i++) {
            /* A function that a version deprecated names that one, and may be older. */
            bool is_its_version = text_ends_with(declaration, versions[i].version);
            checked += is_its_version;
            if (is_its_version && !(function->needs & versions[i].any_of))
                fail_msg("%s is of %s", function->name, versions[i].version);
        }
    }
    assert_true(checked > 20);
}

static const struct matrix_row *row_named(const char *name)
{
    const struct matrix_row *row = all_rows().items;
    while (!text_equal(row->name, name))
        row++;
    return row;
}

static void the_time_left_counts_contexts_before_any_has_run_and_a_set_up_only_once(void **state)
{
    struct row_state copies = row_state_start(row_named("explore/clEnqueueCopyBuffer"), 0);
    struct row_state cancelled = row_state_start(row_named("explore/clEnqueueCopyBuffer-cancelled"), 0);
    struct search_speed speed = {.context_seconds = 0.3};
    speed_add(&speed, &copies, 0.001);
    speed_add(&speed, &copies, 4);
    assert_in_range(speed_estimate(&speed, &copies, copies.cell_count), 2, 3);
    assert_in_range(speed_estimate(&speed, &cancelled, 20), 29, 31);
}

static void a_random_sequence_is_valid_repeatable_and_survives_its_notation(void **state)
{
    struct matrix_rows rows = all_rows();
    for (uint64_t number = 1; number <= 500; number++) {
        struct arena scratch = {0};
        struct sequence sequence = random_sequence(&scratch, rows, 7, number).sequence;
        struct sequence twin = random_sequence(&scratch, rows, 7, number).sequence;
        assert_valid(&scratch, &sequence);
        const char *text = notation_of_sequence(&scratch, &sequence);
        assert_string_equal(text, notation_of_sequence(&scratch, &twin));
        struct sequence again = parsed(&scratch, text);
        assert_string_equal(text, notation_of_sequence(&scratch, &again));
        arena_free(&scratch);
    }
}

#define BUFFER "b = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, &status)\n"
#define GATED "u = clCreateUserEvent(context, &status)\nclEnqueueMarkerWithWaitList(queue, 1, {u}, NULL)\n"

static void a_mistake_of_the_program_is_not_valid(void **state)
{
    static const char *const mistakes[] = {
        "cycle:\n" BUFFER,
        "cycle:\n" BUFFER "clReleaseMemObject(b)\nclReleaseMemObject(b)\n",
        "cycle:\n" BUFFER "clRetainMemObject(b)\nclReleaseMemObject(b)\n",
        "cycle:\nclEnqueueMarkerWithWaitList(queue, 0, NULL, NULL)\n",
        "cycle:\nclReleaseCommandQueue(queue)\n",
        "cycle:\n" GATED "clFinish(queue)\nclSetUserEventStatus(u, CL_COMPLETE)\nclReleaseEvent(u)\n",
        "cycle:\n" GATED "clSetUserEventStatus(u, -1)\nclReleaseEvent(u)\n",
        "setup:\n" BUFFER "cycle:\nclSetMemObjectDestructorCallback(b, callback, NULL)\n"
        "teardown:\nclReleaseMemObject(b)\n",
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        struct sequence sequence = parsed(&arena, mistakes[i]);
        sequence.is_recorded = false;
        if (!sequence_check(&arena, &sequence))
            fail_msg("taken for valid:\n%s", mistakes[i]);
    }
    struct sequence right =
        parsed(&arena,
               "cycle:\n" GATED "clSetUserEventStatus(u, CL_COMPLETE)\nclFinish(queue)\nclReleaseEvent(u)\n");
    assert_valid(&arena, &right);
}

static enum answer still_fills(void *context, const struct sequence *sequence)
{
    assert_valid(context, sequence);
    return count_calls(sequence, PHASE_CYCLE, "clEnqueueFillBuffer") > 0 ? ANSWER_YES : ANSWER_NO;
}

static void shrinking_tries_only_valid_sequences_and_leaves_little(void **state)
{
    struct matrix_rows all = all_rows();
    struct matrix_rows rows = {0};
    FOR_EACH (const struct matrix_row, row, all)
        if (strstr(row->name, "Buffer") && !row->is_release_order && !row->refusal)
            *APPEND(&arena, &rows) = *row;
    for (uint64_t number = 1, shrunk = 0; shrunk < 20; number++) {
        struct arena scratch = {0};
        struct sequence sequence = random_sequence(&scratch, rows, 3, number).sequence;
        if (still_fills(&scratch, &sequence) == ANSWER_YES) {
            struct sequence small =
                sequence_shrink(&scratch, &sequence, (struct predicate){still_fills, &scratch});
            assert_int_equal(count_calls(&small, PHASE_CYCLE, "clEnqueueFillBuffer"), 1);
            if (sequence_cycle_length(&small) > 2)
                fail_msg("not small:\n%s", notation_of_sequence(&scratch, &small));
            shrunk++;
        }
        arena_free(&scratch);
    }
}

static enum answer keeps_its_room(void *context, const struct sequence *sequence)
{
    if (count_calls(sequence, PHASE_CYCLE, "clEnqueueFillBuffer") == 0)
        return ANSWER_NO;
    assert_non_null(strstr(notation_of_sequence(context, sequence), "CL_MEM_READ_WRITE, 12288,"));
    return ANSWER_YES;
}

static void shrinking_keeps_the_memory_around_a_range_that_is_too_long(void **state)
{
    const struct matrix_row *row = row_named("explore/clEnqueueFillBuffer-refused-range");
    struct sequence small = sequence_shrink(&arena, &matrix_cells(&arena, row).items->sequence,
                                            (struct predicate){keeps_its_room, &arena});
    assert_int_equal(keeps_its_room(&arena, &small), ANSWER_YES);
}

static void a_replay_hands_its_event_on_and_has_none_of_the_kernels(void **state)
{
    struct sequence recording = parsed(&arena, read_text(FIXTURES "/recording.txt"));
    struct loops loops = replay_find_loops(&arena, &recording);
    assert_true(loops.items->repeats);
    assert_int_equal(loops.items->length, 5);
    assert_true(replay_has_own_source(&recording));
    for (enum kernel_choice choice = 0; choice < KERNELS_WITH_BUILD_OPTIONS; choice++) {
        struct sequence replay;
        assert_true(replay_make(&arena, &recording, *loops.items, choice, &replay, &(const char *){NULL}));
        assert_valid(&arena, &replay);
        assert_int_equal(count_calls(&replay, PHASE_CYCLE, "carry"), 1);
        assert_int_equal(count_calls(&replay, PHASE_CYCLE, "clEnqueueNDRangeKernel"), 1);
        assert_false(replay_has_own_source(&replay));
        assert_null(strstr(sequence_as_case(&arena, &replay, ""), "secret"));
    }
}

/* Whatever a damaged recording is turned into must be valid, since it may then be run. */
static void a_damaged_recording_is_refused_with_its_line_or_replayed_validly(void **state)
{
    static const char characters[] = "0123456789(){},&\"\\ \n-_ek";
    const char *whole = read_text(FIXTURES "/recording.txt");
    struct random random = {11};
    size_t refused = 0;
    size_t replayed = 0;
    for (int round = 0; round < 2000; round++) {
        struct arena scratch = {0};
        char *text = arena_format(&scratch, "%s", whole);
        text[random_next(&random) % strlen(whole)] = characters[random_next(&random) % strlen(characters)];
        struct sequence recording;
        struct sequence replay;
        struct error error;
        if (!notation_parse(&scratch, text, &recording, &error)) {
            assert_non_null(strstr(error.message, "line "));
            refused++;
        } else if (replay_find_loops(&scratch, &recording).count > 0 &&
                   replay_make(&scratch, &recording, *replay_find_loops(&scratch, &recording).items,
                               KERNELS_WITH_ARGUMENTS, &replay, &(const char *){NULL})) {
            assert_valid(&scratch, &replay);
            replayed++;
        }
        arena_free(&scratch);
    }
    assert_true(refused > 100 && replayed > 100);
}

static int free_arena(void **state)
{
    arena_free(&arena);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_matrix_is_valid_and_calls_every_function_of_the_header),
        cmocka_unit_test(a_function_needs_the_version_that_brought_it),
        cmocka_unit_test(the_time_left_counts_contexts_before_any_has_run_and_a_set_up_only_once),
        cmocka_unit_test(a_random_sequence_is_valid_repeatable_and_survives_its_notation),
        cmocka_unit_test(a_mistake_of_the_program_is_not_valid),
        cmocka_unit_test(shrinking_tries_only_valid_sequences_and_leaves_little),
        cmocka_unit_test(shrinking_keeps_the_memory_around_a_range_that_is_too_long),
        cmocka_unit_test(a_replay_hands_its_event_on_and_has_none_of_the_kernels),
        cmocka_unit_test(a_damaged_recording_is_refused_with_its_line_or_replayed_validly),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
