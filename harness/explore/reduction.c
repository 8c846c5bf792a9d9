#include "explore/reduction.h"

#include <stdlib.h>
#include <string.h>

#include "explore/jobs.h"
#include "explore/search.h"
#include "judge/thresholds.h"
#include "os/interrupt.h"
#include "run/runner.h"
#include "sequence/case_writer.h"
#include "sequence/replay.h"
#include "sequence/validity.h"
#include "support/files.h"

/* The rest is for checking what the shrinking gave. */
static const double share_of_time_for_shrinking = 0.75;

struct reducer {
    struct arena *arena;
    const struct workspace *workspace;
    struct listed_device *device;
    struct screener *screener;
    struct progress_line progress;
    struct string_list signatures; /* of the program's leak, the costliest first */
    double end_of_shrinking;
    const char *failure;
    const char *first_loss; /* of the replay that is being tried */
    const char *of_whole_replay;
};

/* A query or a refusal may go differently with empty kernels, so every call of that kind is left out. */
static bool drop_calls_like(struct arena *arena, struct sequence *replay, const struct call *failed)
{
    struct sequence rest = *replay;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        rest.phases[phase] = (struct calls){0};
        FOR_EACH (const struct call, call, replay->phases[phase]) {
            bool is_alike = call->function == failed->function && call->status == failed->status &&
                            (call->status < 0 || call->function->effect == EFFECT_NONE);
            if (call != failed && !is_alike)
                *APPEND(arena, &rest.phases[phase]) = *call;
        }
    }
    return sequence_mend(arena, &rest, replay) && sequence_cycle_length(replay) > 0;
}

/* Only a whole replay can show that the calls do not leak. What one has shown holds for the later ones, which
 * are less like the program's loop. */
static void note_no_leak(struct reducer *reducer, const char *if_whole)
{
    reducer->of_whole_replay = reducer->first_loss ? reducer->of_whole_replay : if_whole;
    reducer->failure =
        reducer->of_whole_replay
            ? reducer->of_whole_replay
            : arena_format(reducer->arena,
                           "the leak did not show, but not all of the calls could be repeated (%s)",
                           reducer->first_loss);
}

/* Returns the costliest stack of the program's leak that grows in the replay too, or NULL. */
static const char *stack_shown_by(struct reducer *reducer, struct sequence *replay)
{
    enum {
        MOST_DROPPED_CALLS = 24
    };
    struct screening screening = screener_run(reducer->screener, replay, false);
    for (int dropped = 0;
         !screening_ran_to_its_end(screening.outcome) && screening.failed_call &&
         dropped < MOST_DROPPED_CALLS && drop_calls_like(reducer->arena, replay, screening.failed_call);
         dropped++) {
        if (!reducer->first_loss)
            reducer->first_loss =
                arena_format(reducer->arena, "%s: %s", screening.failed_call->function->name,
                             "it goes wrong without the program");
        screening = screener_run(reducer->screener, replay, false);
    }
    for (size_t i = 0; i < reducer->signatures.count && screening.outcome == SCREENED_GROWING; i++)
        if (list_contains(screening.long_signatures, reducer->signatures.items[i]))
            return reducer->signatures.items[i];
    if (!screening_ran_to_its_end(screening.outcome))
        reducer->failure =
            arena_format(reducer->arena, "the recorded calls cannot be repeated: %s", screening.reason);
    else if (screening.outcome == SCREENED_GROWING)
        reducer->failure = "the recorded calls leak without the program, but from another stack";
    else
        note_no_leak(reducer, "the recorded calls do not leak without the program");
    return NULL;
}

static bool measure(struct reducer *reducer, const struct test_case *test_case, struct result *result,
                    struct error *error)
{
    struct job job = {test_case, reducer->device, {0}};
    for (size_t i = 0; i < test_case->parameters.count; i++)
        *APPEND(reducer->arena, &job.parameters) = (struct parameter_value){
            test_case->parameters.items[i].name, test_case->parameters.items[i].value, false};
    *result = (struct result){test_case->name, test_case->summary, job.parameters,
                              .device = reducer->device->details};
    static const bool none_ignored[METRIC_COUNT];
    struct case_settings settings = {profile_default(), .is_ignored = none_ignored,
                                     .listener = {progress_draw, &reducer->progress}};
    tolerances_for_case((struct tolerance_layers){0}, test_case->name, settings.tolerances);
    reducer->progress.job_name = test_case->name;
    const char *folder = path_join(reducer->arena, reducer->workspace->scratch_folder, "measured");
    folder_remove(folder);
    return job_measure(reducer->workspace, &job, settings, folder, result, error);
}

/* A leak outside the heap has no stack to compare. */
static bool has_same_leak(const struct reducer *reducer, const struct result *result,
                          struct string_list stacks)
{
    return result->verdict == VERDICT_LEAK && result_has_cause(result, CAUSE_DRIVER) &&
           (stacks.count == 0 || signatures_meet(findings_driver_signatures(reducer->arena, result->findings,
                                                                            FRAMES_OF_A_LONG_SIGNATURE),
                                                 stacks));
}

struct candidate {
    const struct test_case *test_case;
    size_t calls_in_common;
};

static int likeliest_first(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    return a->calls_in_common != b->calls_in_common ? (a->calls_in_common < b->calls_in_common ? 1 : -1)
                                                    : strcmp(a->test_case->name, b->test_case->name);
}

/* Tries the few cases whose source names the most functions of the cycle. */
const char *reduction_find_similar_case(const struct rerun *rerun, const struct reduction *reduction)
{
    enum {
        MOST_TRIED = 10
    };
    struct arena *arena = rerun->workspace.arena;
    struct reducer reducer = {arena, &rerun->workspace, .device = rerun->device};
    const struct sequence *small = &reduction->sequence;
    struct test_cases cases = {0};
    struct error ignored;
    struct {
        struct candidate *items;
        size_t count;
    } candidates = {0};
    if (reduction->stacks.count > 0)
        catalogue_select(&rerun->workspace, (struct string_list){0}, &cases, &ignored);
    FOR_EACH (const struct test_case, test_case, cases) {
        char *source;
        if (case_leaks_on_purpose(test_case) ||
            (test_case->pace != PACE_FAST && !sequence_builds_in_cycle(small)) ||
            !file_read_text(arena, test_case->source, 16 * MIB, &source, &ignored))
            continue;
        struct candidate candidate = {test_case, 0};
        FOR_EACH (const struct call, call, small->phases[PHASE_CYCLE])
            candidate.calls_in_common += strstr(source, call->function->name) != NULL;
        if (candidate.calls_in_common > 0)
            *APPEND(arena, &candidates) = candidate;
    }
    if (candidates.count > 0)
        qsort(candidates.items, candidates.count, sizeof *candidates.items, likeliest_first);
    const char *similar = NULL;
    for (size_t i = 0; i < candidates.count && i < MOST_TRIED && !similar && !interrupt_is_pending(); i++) {
        struct result result;
        if (measure(&reducer, candidates.items[i].test_case, &result, &ignored) &&
            has_same_leak(&reducer, &result, reduction->stacks))
            similar = result.case_name;
    }
    progress_erase(&reducer.progress);
    return similar;
}

/* Leaves `reduction->source` NULL if this replay does not show the leak. */
static bool try_replay(struct reducer *reducer, struct sequence replay, struct reduction *reduction,
                       struct error *error)
{
    struct arena *arena = reducer->arena;
    struct string_list stacks = {0};
    reducer->progress.job_name = "reducing the recording";
    progress_say(&reducer->progress, "trying a loop of %zu calls", sequence_cycle_length(&replay));
    if (reducer->signatures.count > 0) {
        *APPEND(arena, &stacks) = stack_shown_by(reducer, &replay);
        if (!*stacks.items)
            return true;
        replay = shrink_by_screening(arena, reducer->screener, &replay, SCREENED_GROWING, stacks,
                                     reducer->end_of_shrinking, &reducer->progress);
    }
    screener_stop(reducer->screener);
    reduction->could_shrink_further = stacks.count > 0 && seconds_now() > reducer->end_of_shrinking;
    const char *source = sequence_as_case(arena, &replay, "These calls of a program leave nothing behind.");
    struct test_case test_case;
    struct result *result = arena_alloc(arena, sizeof *result);
    bool was_measured = generated_case_compile(reducer->workspace, "own/case", source, &test_case, error) &&
                        measure(reducer, &test_case, result, error);
    bool is_confirmed = was_measured && has_same_leak(reducer, result, stacks);
    if (is_confirmed || (interrupt_is_pending() && stacks.count > 0)) {
        reduction->source = source;
        reduction->sequence = replay;
        reduction->stacks = stacks;
        reduction->result = is_confirmed ? result : NULL;
    } else if (was_measured) {
        note_no_leak(reducer,
                     arena_format(arena, "as a case, the recorded calls do not show the same leak, but: %s",
                                  verdict_names[result->verdict]));
    }
    return was_measured;
}

struct reduction reduction_run(const struct rerun *rerun, const struct result *watched,
                               const struct sequence *recording, double deadline)
{
    struct arena *arena = rerun->workspace.arena;
    double started = seconds_now();
    struct reduction reduction = {0};
    const char *lack_of_room =
        recording->calls_not_kept == 0
            ? NULL
            : arena_format(arena, "it had no room for %s earlier calls that made or set up objects",
                           format_count(recording->calls_not_kept).text);
    device_calibrate(&rerun->workspace, rerun->device);
    struct reducer reducer = {
        arena,
        &rerun->workspace,
        rerun->device,
        screener_open(&rerun->workspace, rerun->device),
        .signatures = findings_driver_signatures(arena, watched->findings, FRAMES_OF_A_LONG_SIGNATURE),
        .failure = lack_of_room ? lack_of_room : "the recorded calls make no cycle that can be repeated"};
    struct loops loops = replay_find_loops(arena, recording);
    struct error trouble = {0};
    for (size_t i = 0; i < loops.count * KERNEL_CHOICES && !reduction.source && trouble.kind == ERROR_NONE &&
                       !interrupt_is_pending();
         i++) {
        struct sequence replay;
        reducer.end_of_shrinking = seconds_now() + share_of_time_for_shrinking * (deadline - seconds_now());
        reduction.loop_calls = loops.items[i / KERNEL_CHOICES].length;
        if (!replay_make(arena, recording, loops.items[i / KERNEL_CHOICES],
                         (enum kernel_choice)(i % KERNEL_CHOICES), &replay, &reducer.first_loss))
            continue;
        reducer.first_loss = lack_of_room ? lack_of_room : reducer.first_loss;
        if (!try_replay(&reducer, replay, &reduction, &trouble))
            reducer.failure = arena_format(arena, "%s", trouble.message);
    }
    screener_stop(reducer.screener);
    progress_erase(&reducer.progress);
    reduction.failure = reduction.source ? NULL : reducer.failure;
    reduction.seconds = seconds_now() - started;
    return reduction;
}
