/* What comes before packing: reducing a recording, making the reproducer, trying it, and naming frames. */
#include "bundle/bundle.h"

#include <math.h>

#include "bundle/redaction.h"
#include "judge/thresholds.h"
#include "os/interrupt.h"
#include "os/process.h"
#include "report/phrases.h"
#include "sequence/build_options.h"
#include "sequence/notation.h"
#include "sequence/replay.h"
#include "store/folder.h"
#include "support/files.h"
#include "support/text.h"

/* Naming a case of the catalogue is only a courtesy. */
static const double seconds_for_a_similar_case = 60;

static void keep_calls(struct arena *arena, struct bundle *bundle, const struct sequence *calls)
{
    struct string_list lines = text_split(arena, notation_of_sequence(arena, calls), '\n');
    for (size_t i = 0; i < lines.count; i++)
        lines.items[i] = redact_call(arena, lines.items[i]);
    bundle->calls = text_join(arena, lines, "\n");
    *APPEND(arena, &bundle->notes) = arena_format(
        arena, "The recording was not reduced: %s. calls.txt has the program's calls in their order.",
        redact_message(arena, bundle->reduction.failure));
    *APPEND(arena, &bundle->warnings) =
        "The source of your kernels, their names and their build options are left out of calls.txt.";
}

static void describe_reduction(struct arena *arena, struct bundle *bundle)
{
    const struct reduction *reduction = &bundle->reduction;
    *APPEND(arena, &bundle->notes) =
        arena_format(arena, "Its loop of %s calls was reduced to %s in %s%s. %s.",
                     format_count(reduction->loop_calls).text,
                     format_count(sequence_cycle_length(&reduction->sequence)).text,
                     format_duration(reduction->seconds).text,
                     reduction->could_shrink_further ? ", when the time ran out" : "",
                     reduction->result ? arena_format(arena, "These leak by themselves: %s",
                                                      phrase_answer(arena, reduction->result))
                                       : "In a short run these grew from the same stack, but there was no "
                                         "time left to confirm that as a "
                                         "leak");
    *APPEND(arena, &bundle->warnings) = replay_has_own_source(&reduction->sequence)
                                            ? "repro.c and case.c hold the source of your kernels, which the "
                                              "leak needs. Read them before you "
                                              "send the archive."
                                            : "None of your kernels' source is in the archive.";
    struct string_list options = sequence_build_options(arena, &reduction->sequence);
    if (options.count > 0)
        *APPEND(arena, &bundle->warnings) =
            arena_format(arena, "repro.c and case.c hold these of your build options, %s: %s",
                         reduction->could_shrink_further || reduction->stacks.count == 0
                             ? "of which the leak needs at least one"
                             : "which the leak needs",
                         text_join(arena, options, " "));
}

static bool reduce(const struct workspace *workspace, struct bundle *bundle, struct rerun *rerun,
                   double deadline, struct error *error)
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
    if (!bundle->reduction.failure)
        bundle->reduction = reduction_run(rerun, watched, &calls, deadline);
    if (bundle->reduction.failure && watched->verdict == VERDICT_LEAK && seconds_now() >= deadline)
        bundle->reduction.failure = "the time ran out before the leak showed; --duration gives it more";
    /* A leak that shows without a cancelled command does not need one. */
    if (bundle->reduction.result && bundle->reduction.result->cancellations == 0)
        bundle->result->cancellations = 0;
    if (bundle->reduction.failure)
        keep_calls(arena, bundle, &calls);
    else
        describe_reduction(arena, bundle);
    return true;
}

/* What the reproducer is to show. Where the reduced case was not judged, it looks for the program's leak,
 * over as many cycles as a case would have got. */
static struct result result_to_reproduce(const struct bundle *bundle)
{
    const struct reduction *reduction = &bundle->reduction;
    struct result result = reduction->result ? *reduction->result : *bundle->result;
    if (reduction->source && !reduction->result)
        result.cycles = sequence_builds_in_cycle(&reduction->sequence) ? FEWEST_CYCLES_FOR_A_LEAK
                                                                       : CYCLES_TO_OUTLAST_BATCHES;
    return result;
}

static bool make_and_check_reproducer(const struct workspace *workspace, struct bundle *bundle,
                                      double deadline, struct error *error)
{
    struct arena *arena = workspace->arena;
    struct rerun rerun = {0};
    if (bundle->result->recording && !reduce(workspace, bundle, &rerun, deadline, error))
        return false;
    const char *reduced = bundle->reduction.source;
    struct result shown = result_to_reproduce(bundle);
    if (!reproducer_make(workspace, bundle->folder, bundle->run, &shown, &bundle->reduction,
                         &bundle->reproducer, error))
        return false;
    if (!reduced)
        rerun = trust_prepare_rerun(workspace, bundle->run, &shown, bundle->reproducer.code, bundle->trust);
    bundle->check = repro_check_run(&rerun, &shown, bundle->reproducer.text);
    if (bundle->check.not_run && seconds_now() >= deadline)
        bundle->check = (struct repro_check){.not_run = "the time ran out; --duration gives it more"};

    interrupt_set_deadline(fmin(deadline, seconds_now() + seconds_for_a_similar_case));
    const char *similar = reduced ? reduction_find_similar_case(&rerun, &bundle->reduction) : NULL;
    if (similar)
        *APPEND(arena, &bundle->notes) =
            arena_format(arena, "clleak's case %s leaks from the same stack.", similar);
    return true;
}

static void add_warnings(struct arena *arena, struct bundle *bundle)
{
    const struct result *result = bundle->result;
    if (bundle->reproducer.text && bundle->reproducer.code.kind == CODE_OTHER)
        *APPEND(arena, &bundle->warnings) =
            result_is_of_own_case(result)
                ? "repro.c holds the source of your case. Read it before you send the archive."
                : "repro.c holds the source that the run saved, which is not that of this clleak's case.";
    const char *output = result->folder ? path_join(arena, result->folder, "output.log") : NULL;
    char *printed;
    if (output && results_read_text(arena, bundle->folder, output, &printed, &(struct error){0}) && *printed)
        *APPEND(arena, &bundle->warnings) = arena_format(
            arena, "What the run printed may be private, and is left out. The vendor may ask for it: %s",
            path_join(arena, bundle->folder, output));
    struct string_list withheld = {0};
    FOR_EACH (const struct named_text, variable, bundle->run->environment)
        if (redact_variable(arena, variable->text) != variable->text)
            *APPEND(arena, &withheld) = variable->name;
    if (withheld.count > 0)
        *APPEND(arena, &bundle->warnings) = arena_format(
            arena, "The values of these variables are left out, so tell the vendor any that matters: %s",
            text_join(arena, withheld, ", "));
    if (phrase_record_command(arena, result))
        *APPEND(arena, &bundle->warnings) =
            arena_format(arena, "The calls were not recorded. For a reproducer, repeat it with: %s",
                         phrase_record_command(arena, result));
}

bool bundle_prepare(const struct workspace *workspace, struct bundle *bundle, struct error *error)
{
    struct arena *arena = workspace->arena;
    double deadline = seconds_now() + bundle->seconds_to_prepare;
    /* A replay gets the names from installed debug files, so the stacks that it is compared with need them
     * too. */
    debug_files_name_frames(arena, (struct debug_sources){0}, bundle->result, 1);
    interrupt_set_deadline(deadline);
    bool is_made = make_and_check_reproducer(workspace, bundle, deadline, error);
    interrupt_set_deadline(INFINITY);
    if (!is_made)
        return false;

    struct string_list missing = debug_files_name_frames(arena, bundle->debug_sources, bundle->result, 1);
    if (bundle->reduction.result)
        debug_files_name_frames(arena, bundle->debug_sources, bundle->reduction.result, 1);
    for (size_t i = 0; i < missing.count; i++)
        *APPEND(arena, &bundle->warnings) = arena_format(arena, "Note: %s.", missing.items[i]);
    add_warnings(arena, bundle);
    return !interrupt_is_pending() || FAILURE(error, "interrupted");
}
