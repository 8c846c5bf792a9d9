/* What comes before packing: reducing a recording, making the reproducer, trying it, and naming frames. */
#include "bundle/bundle.h"

#include "os/interrupt.h"
#include "report/phrases.h"
#include "sequence/notation.h"
#include "sequence/replay.h"
#include "store/folder.h"
#include "support/text.h"

static void describe_reduction(struct arena *arena, struct bundle *bundle, const struct sequence *calls)
{
    const struct reduction *reduction = &bundle->reduction;
    if (reduction->failure) {
        *APPEND(arena, &bundle->notes) = arena_format(
            arena, "The recording was not reduced: %s. calls.txt has the program's calls in their order.",
            reduction->failure);
        if (replay_has_own_source(calls))
            *APPEND(arena, &bundle->warnings) =
                "calls.txt holds the source of your kernels. Read it before you send the archive.";
        return;
    }
    *APPEND(arena, &bundle->notes) = arena_format(
        arena, "Its loop of %s calls was reduced to %s in %s%s. These leak by themselves: %s.",
        format_count(reduction->loop_calls).text, format_count(reduction->calls).text,
        format_duration(reduction->seconds).text, reduction->ran_out_of_time ? ", when the time ran out" : "",
        phrase_answer(arena, reduction->result));
    if (reduction->similar_case)
        *APPEND(arena, &bundle->notes) =
            arena_format(arena, "clleak's case %s leaks from the same stack.", reduction->similar_case);
    *APPEND(arena, &bundle->warnings) = reduction->has_own_source
                                            ? "repro.c and case.c hold the source of your kernels, which the "
                                              "leak needs. Read them before you send the archive."
                                            : "None of your kernels' source is in the archive.";
}

static bool reduce(const struct workspace *workspace, struct bundle *bundle, struct rerun *rerun,
                   struct error *error)
{
    struct arena *arena = workspace->arena;
    const struct result *watched = bundle->result;
    char *text;
    struct sequence calls;
    if (!results_read_text(arena, bundle->folder, watched->recording, &text, error))
        return false;
    if (!notation_parse(arena, text, &calls, error))
        return IN_CONTEXT(error, "%s/%s", bundle->folder, watched->recording);
    *rerun = trust_prepare_rerun(workspace, bundle->run, watched, (struct stored_code){text, CODE_GENERATED},
                                 bundle->trust);
    bundle->reduction.failure =
        watched->verdict == VERDICT_LEAK ? rerun->refusal : "only a leak can be reduced";
    if (!bundle->reduction.failure &&
        !reduction_run(rerun, watched, &calls, bundle->seconds_to_reduce, &bundle->reduction, error))
        return false;
    describe_reduction(arena, bundle, &calls);
    return true;
}

bool bundle_prepare(const struct workspace *workspace, struct bundle *bundle, struct error *error)
{
    struct arena *arena = workspace->arena;
    struct rerun rerun = {0};
    /* A replay gets the names from installed debug files, so the stacks that it is compared with need them
     * too. */
    debug_files_name_frames(arena, (struct debug_sources){0}, bundle->result, 1);
    if (bundle->result->recording && !reduce(workspace, bundle, &rerun, error))
        return false;
    const char *reduced = bundle->reduction.source;
    struct result *shown = reduced ? bundle->reduction.result : bundle->result;
    if (!reproducer_make(workspace, bundle->folder, bundle->run, shown, reduced, &bundle->reproducer, error))
        return false;
    if (!reduced)
        rerun = trust_prepare_rerun(workspace, bundle->run, shown, bundle->reproducer.code, bundle->trust);
    bundle->check = repro_check_run(&rerun, shown, bundle->reproducer.text);

    struct string_list missing = debug_files_name_frames(arena, bundle->debug_sources, bundle->result, 1);
    if (reduced)
        debug_files_name_frames(arena, bundle->debug_sources, shown, 1);
    for (size_t i = 0; i < missing.count; i++)
        *APPEND(arena, &bundle->warnings) = arena_format(arena, "Note: %s.", missing.items[i]);
    if (phrase_record_command(arena, bundle->result))
        *APPEND(arena, &bundle->warnings) =
            arena_format(arena, "The calls were not recorded. For a reproducer, repeat it with: %s",
                         phrase_record_command(arena, bundle->result));
    return !interrupt_is_pending() || FAILURE(error, "interrupted");
}
