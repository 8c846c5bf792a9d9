/* Measures a case again before it turns a run with a baseline red. */
#include "run/case_run.h"

#include <unistd.h>

#include "os/interrupt.h"
#include "support/files.h"

enum {
    REPEATS_OF_A_DOUBT = 2,
    REPEATS_OF_A_REGRESSION = 1,
    /* What is known to come and go may well show twice running. */
    REPEATS_OF_AN_INTERMITTENT_PROBLEM = 11
};

struct standing_of_result {
    bool is_expected;
    bool is_regression;
    bool is_new_problem; /* and not only a higher rate */
    int repeats;         /* that it deserves */
};

/* An error may be wrong data, which a lucky second run must not hide. */
static bool is_safe_to_repeat(const struct result *result)
{
    bool hangs_a_card = result->verdict == VERDICT_TIMEOUT && !device_is_cpu(&result->device);
    return result->verdict != VERDICT_ERROR && !hangs_a_card && (!result->limit || result->intended) &&
           !assessment_is(&result->metrics[METRIC_KERNEL_MEMORY], VERDICT_LEAK) && !interrupt_is_pending();
}

static struct standing_of_result standing_of(struct arena *arena, const struct case_settings *settings,
                                             struct result result)
{
    expectation_apply(arena, settings->known, &result);
    struct result_pair pair = baseline_apply(arena, settings->baseline, &result);
    bool is_regression = change_is_regression(pair.difference.change);
    bool is_only_faster = is_regression && pair.difference.metric < METRIC_COUNT &&
                          !pair.difference.has_other_sites && !result.baseline.sequence && pair.before &&
                          assessment_is(&pair.before->metrics[pair.difference.metric], VERDICT_LEAK) &&
                          !verdict_is_failure(result.teardown.verdict);
    if (result.expected || !pair.before || !is_safe_to_repeat(&result))
        return (struct standing_of_result){result.expected, is_regression, false, 0};
    if (is_regression && pair.before->did_not_repeat)
        return (struct standing_of_result){false, true, true, REPEATS_OF_AN_INTERMITTENT_PROBLEM};
    return (struct standing_of_result){false, is_regression, is_regression && !is_only_faster,
                                       is_regression ? REPEATS_OF_A_REGRESSION : REPEATS_OF_A_DOUBT};
}

bool case_run_with_repeats(const struct workspace *workspace, const struct job *job,
                           const struct case_settings *settings, const char *folder, struct result *result,
                           struct error *error)
{
    struct arena *arena = workspace->arena;
    const struct result blank = *result;
    const char *other_folder =
        arena_format(arena, "%s/repeat-%ld", workspace->scratch_folder, (long)getpid());
    bool measured = case_run_measure(workspace, job, settings, folder, result, error);
    for (int repeats = 0; measured && settings->baseline && !result->did_not_repeat; repeats++) {
        struct standing_of_result first = standing_of(arena, settings, *result);
        if (repeats >= first.repeats)
            break;
        struct result other = blank;
        measured = folder_create(other_folder, error) &&
                   case_run_measure(workspace, job, settings, other_folder, &other, error);
        struct standing_of_result second = standing_of(arena, settings, other);
        bool is_usable = measured && !interrupt_is_pending();
        result->did_not_repeat = is_usable && first.is_new_problem && second.is_expected;
        if (is_usable && !first.is_new_problem && (second.is_expected || !first.is_regression)) {
            unlink(path_join(arena, folder, "heap.folded"));
            measured = folder_copy(other_folder, folder, error);
            *result = other;
        }
        folder_remove(other_folder);
    }
    return measured;
}
