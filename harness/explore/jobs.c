#include "explore/jobs.h"

#include <stdlib.h>
#include <string.h>

#include "explore/search.h"
#include "os/interrupt.h"
#include "support/files.h"

/* Results are merged in the order of their positions, and these come after the catalogue's. */
static const uint64_t positions_a_device = UINT64_C(1) << 40;

bool explore_check_patterns(struct arena *arena, struct string_list patterns, struct error *error)
{
    if (patterns.count == 0)
        return true;
    struct subjects subjects = subjects_for(arena, (struct device_traits){true, ""});
    struct matrix_rows kinds[] = {matrix_rows(arena, subjects), matrix_rows_out_of_memory(arena, subjects)};
    struct string_list names = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        FOR_EACH (const struct matrix_row, row, kinds[i])
            *APPEND(arena, &names) = row->name;
    for (size_t i = 0; i < patterns.count; i++) {
        const char *pattern = patterns.items[i];
        size_t row = 0;
        while (row < names.count &&
               !row_is_selected(arena, (struct string_list){&pattern, 1}, names.items[row]))
            row++;
        if (row == names.count)
            return BAD_INPUT(error, "nothing in the matrix matches '%s'; did you mean '%s'?", pattern,
                             text_nearest(text_starts_with(pattern, EXPLORE_FAMILY)
                                              ? pattern
                                              : arena_format(arena, EXPLORE_FAMILY "%s", pattern),
                                          names));
    }
    return true;
}

static bool write_generated_case(const struct workspace *workspace, const char *name, const char *source,
                                 struct test_case *test_case, struct error *error)
{
    static unsigned count;
    struct arena *arena = workspace->arena;
    const char *folder = arena_format(arena, "%s/generated-%u", workspace->scratch_folder, ++count);
    *test_case = (struct test_case){name,
                                    path_join(arena, folder, "case.so"),
                                    path_join(arena, folder, "case.c"),
                                    "./case.c",
                                    .was_named = true,
                                    .is_generated = true};
    return file_write(test_case->source, source, strlen(source), error);
}

bool generated_case_compile(const struct workspace *workspace, const char *name, const char *source,
                            struct test_case *test_case, struct error *error)
{
    return write_generated_case(workspace, name, source, test_case, error) &&
           own_case_prepare(workspace, test_case, error);
}

static int most_first(const void *left, const void *right)
{
    const struct tally *a = left;
    const struct tally *b = right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : strcmp(a->reason, b->reason);
}

static const char *describe_timing(struct arena *arena, struct device_timing timing)
{
    return arena_format(
        arena, "a context takes %s and a first launch %s; %s without progress counts as a hang",
        timing.context > 0 ? format_duration(timing.context).text : "an unknown time",
        timing.first_launch > 0 ? format_duration(timing.first_launch).text : "an unknown time",
        format_duration(timing.hang).text);
}

static void add_left_for_time(struct arena *arena, const struct search *search, struct string_list *lines)
{
    enum {
        ROWS_SHOWN = 3
    };
    const struct search_state *state = &search->state;
    struct string_list rows = state->unfinished_rows;
    *APPEND(arena, lines) = arena_format(arena,
                                         "not covered, %s: left out for lack of time; the matrix has %s, and "
                                         "needs about %s more (--matrix-time)",
                                         format_count(state->left_for_time).text,
                                         format_duration(search_matrix_seconds(search)).text,
                                         format_duration(state->seconds_lacking).text);
    struct string_list shown = {0};
    for (size_t i = 0; i < rows.count && i < ROWS_SHOWN; i++)
        *APPEND(arena, &shown) = path_last_part(rows.items[i]);
    if (rows.count > ROWS_SHOWN)
        *APPEND(arena, &shown) = arena_format(arena, "and %s more, which results.json lists",
                                              format_count(rows.count - ROWS_SHOWN).text);
    *APPEND(arena, lines) = arena_format(arena, "unfinished rows: %s", text_join(arena, shown, ", "));
}

static struct string_list coverage_of(struct arena *arena, const struct search *search)
{
    const struct search_state *state = &search->state;
    struct string_list lines = {0};
    double seconds = state->seconds + state->random_seconds;
    *APPEND(arena, &lines) = arena_format(
        arena, "%s of %s sequences are flat%s", format_count(state->flat_count).text,
        format_count(state->screened_count).text, state->left_for_time > 0 ? "; the time ran out" : "");
    *APPEND(arena, &lines) = arena_format(arena, "they call %zu functions, and took %s: %s a second",
                                          state->functions.count, format_duration(seconds).text,
                                          format_number((double)state->screened_count / seconds).text);
    if (state->timing.hang > 0)
        *APPEND(arena, &lines) = describe_timing(arena, state->timing);
    if (state->random_count > 0)
        *APPEND(arena, &lines) = arena_format(arena, "random sequences of the seed %llu ran up to number %s",
                                              (unsigned long long)search->settings->explore.seed,
                                              format_count(state->random_count).text);
    if (state->allocation_failures.tried > 0)
        *APPEND(arena, &lines) = arena_format(arena,
                                              "of %s allocations that were made to fail, %s leaked, %s "
                                              "crashed or hung the driver, and %s gave no error",
                                              format_count(state->allocation_failures.tried).text,
                                              format_count(state->allocation_failures.leaks).text,
                                              format_count(state->allocation_failures.crashes).text,
                                              format_count(state->allocation_failures.unreported).text);
    if (state->allocation_failures.unfinished_calls > 0)
        *APPEND(arena, &lines) = arena_format(
            arena,
            "not covered: the later allocations of %s of the calls, which kept hanging or crashing, "
            "make more than %d, or ran out of time",
            format_count(state->allocation_failures.unfinished_calls).text, MOST_FAILING_ALLOCATIONS);
    size_t grouped = 0;
    FOR_EACH (const struct suspect, suspect, state->suspects)
        grouped += suspect->sequences.count;
    if (grouped > 0)
        *APPEND(arena, &lines) = arena_format(
            arena, "%s grew, crashed or hung, from %zu %s is run as a case", format_count(grouped).text,
            state->suspects.count,
            state->suspects.count == 1 ? "stack; the smallest" : "different stacks; the smallest of each");
    if (state->left_for_time > 0)
        add_left_for_time(arena, search, &lines);
    if (state->untried.count > 0)
        qsort(state->untried.items, state->untried.count, sizeof *state->untried.items, most_first);
    FOR_EACH (const struct tally, tally, state->untried)
        *APPEND(arena, &lines) =
            arena_format(arena, "not covered, %s: %s", format_count(tally->count).text, tally->reason);
    return lines;
}

static struct result *screening_result(struct arena *arena, const struct search *search, const char *failure)
{
    const struct search_state *state = &search->state;
    struct result *result = arena_alloc(arena, sizeof *result);
    *result =
        (struct result){SCREENING_CASE,
                        "These sequences of calls leave the heap and the references exactly as they were.",
                        .device = search->device->details,
                        .kind = RESULT_SCREENING,
                        .cycles = state->cycles,
                        .seconds = state->seconds + state->random_seconds,
                        .sequences = state->flat,
                        .screened = state->screened,
                        .unfinished_rows = state->unfinished_rows};
    if (search->settings->shard.count > 0)
        *APPEND(arena, &result->parameters) =
            (struct parameter_value){"shard", search->settings->shard.number, true};
    result_set_unmeasured(result, "screening reads only the heap and the references");
    result_set_judgement(result, judge_screening(state->flat_count, failure, result->metrics));
    result->expected = !failure;
    if (!failure)
        result->coverage = coverage_of(arena, search);
    return result;
}

static bool add_suspects(const struct search *search, uint64_t first_position, struct plan *plan,
                         struct error *error)
{
    struct arena *arena = search->workspace->arena;
    FOR_EACH (const struct suspect, suspect, search->state.suspects) {
        struct test_case *test_case = arena_alloc(arena, sizeof *test_case);
        if (!write_generated_case(search->workspace, suspect->name, suspect->source, test_case, error))
            return false;
        test_case->sequences = suspect->sequences;
        test_case->screened = suspect->screened;
        if (suspect->is_too_slow)
            test_case->skip_reason = arena_format(
                arena,
                "it grew by %s a cycle, as it would while a cache of kernels fills; telling that from a leak "
                "takes minutes, so name it, or use --profile nightly",
                format_bytes(sequence_rate(suspect->screened.items)).text);
        test_case->hung_for = suspect->outcome == SCREENED_HANG ? search->state.timing.hang : 0;
        *APPEND(arena, &plan->jobs) =
            (struct planned_job){arena_format(arena, "%s@%s", suspect->name, search->device->details.id),
                                 first_position + suspect->position, .job = {test_case, search->device, {0}},
                                 .uncompiled_case = test_case};
    }
    return true;
}

/* Better found now than after the search. */
static const char *lack_of_compiler(const struct workspace *workspace)
{
    struct error error;
    return generated_case_compile(workspace, SCREENING_CASE,
                                  "#include <clleak/case.h>\nstatic void cycle(const struct clleak_env *env) "
                                  "{}\nCLLEAK_CASE(.cycle = cycle);\n",
                                  &(struct test_case){0}, &error)
               ? NULL
               : arena_format(workspace->arena, "explore confirms what it finds with a written case: %s",
                              error.message);
}

bool explore_add_jobs(const struct workspace *workspace, const struct run_settings *settings,
                      const char *folder, struct plan *plan, struct error *error)
{
    struct arena *arena = workspace->arena;
    const char *obstacle = lack_of_compiler(workspace);
    if (obstacle && settings->explore.is_alone)
        return FAILURE(error, "%s", obstacle);
    for (size_t i = 0; i < plan->devices.count; i++) {
        const char *name = arena_format(arena, SCREENING_CASE "@%s", plan->devices.items[i]->details.id);
        struct search search = {workspace,
                                settings,
                                plan->devices.items[i],
                                plan->baseline,
                                device_is_cpu(&plan->devices.items[i]->details) ? plan->jobs_at_once : 1,
                                .state_file = arena_format(arena, "%s/runs/%s/search.json", folder, name)};
        if (!obstacle && settings->resume && path_exists(search.state_file) &&
            !search_state_load(arena, search.state_file, &search.state, error))
            return false;
        struct error failure = {0};
        if (!obstacle && !search_run(&search, &failure) && interrupt_is_pending())
            return FAILURE(error, "interrupted");
        struct result *screening = screening_result(
            arena, &search, failure.kind == ERROR_NONE ? NULL : arena_format(arena, "%s", failure.message));
        /* A GPU node may have no compiler, and its nightly run of the catalogue must not fail for that. */
        if (obstacle) {
            screening->reason = obstacle;
            screening->coverage = (struct string_list){0};
        }
        uint64_t first_position = (i + 1) * positions_a_device;
        *APPEND(arena, &plan->jobs) = (struct planned_job){
            name, first_position - (settings->shard.count + 1 - settings->shard.number), .result = screening};
        if (!add_suspects(&search, first_position, plan, error))
            return false;
    }
    return true;
}
