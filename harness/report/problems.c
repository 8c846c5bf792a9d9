#include "report/problems.h"

#include <stdlib.h>
#include <string.h>

#include "judge/thresholds.h"
#include "report/phrases.h"
#include "support/text.h"

struct candidate {
    const struct result *result;
    struct string_list signatures;
    int rank;
    double bytes_per_cycle;
};

static bool result_is_of_a_wrong_call(const struct result *result)
{
    return text_starts_with(result->case_name, "error/") ||
           (result->kind == RESULT_SEQUENCE && strstr(result->case_name, "refused"));
}

bool result_is_problem(const struct result *result)
{
    return !result->expected || (result->verdict != VERDICT_PASS && result->verdict != VERDICT_SKIP &&
                                 !(result->intended && result->verdict == VERDICT_LEAK));
}

/* The rank of a problem in a report. */
enum {
    LEAK = 1,
    FAILURE = 2,
    FAILURE_OF_A_WRONG_CALL = 3, /* which no correct program meets */
    LOSS_OF_COVERAGE = 4,
    DOUBT = 5,
    EXPECTED_LEAK = 6,
    EXPECTED_FAILURE = 7
};

static int rank_of(const struct result *result)
{
    if (result->expected)
        return result->verdict == VERDICT_LEAK ? EXPECTED_LEAK : EXPECTED_FAILURE;
    if (result->baseline.has_only_lost)
        return LOSS_OF_COVERAGE;
    if (result->verdict == VERDICT_INCONCLUSIVE || result->baseline.is_unsettled)
        return DOUBT;
    if (result->verdict == VERDICT_LEAK)
        return LEAK;
    return result_is_of_a_wrong_call(result) ? FAILURE_OF_A_WRONG_CALL : FAILURE;
}

/* Of its largest block or its crash, and then of all its other blocks. */
static struct string_list signatures_of(struct arena *arena, const struct result *result)
{
    struct string_list signatures = {0};
    if (result->verdict == VERDICT_LEAK && result->blame.cause == CAUSE_DRIVER)
        return findings_driver_signatures(arena, result->findings, FRAMES_OF_A_SIGNATURE);
    const char *signature =
        result->verdict == VERDICT_ERROR
            ? result->reason
            : stack_signature(arena, backtrace_top(result->backtrace), FRAMES_OF_A_SIGNATURE);
    if (signature && verdict_is_failure(result->verdict))
        *APPEND(arena, &signatures) = signature;
    return signatures;
}

static bool share_a_stack(const struct candidate *a, const struct candidate *b)
{
    /* One search has told its results apart already, knowing more than their stacks. */
    bool are_of_one_search = result_has_sequences(a->result) && result_has_sequences(b->result) &&
                             text_same(a->result->part, b->result->part);
    return !are_of_one_search && a->signatures.count > 0 && b->signatures.count > 0 &&
           (list_contains(a->signatures, *b->signatures.items) ||
            list_contains(b->signatures, *a->signatures.items));
}

static struct candidate candidate_of(struct arena *arena, const struct result *result)
{
    struct candidate candidate = {result, signatures_of(arena, result), .rank = rank_of(result)};
    enum metric leak = leading_leak(result);
    if (result->verdict == VERDICT_LEAK && leak < METRIC_COUNT && metric_info[leak].is_bytes)
        candidate.bytes_per_cycle = result->metrics[leak].growth.per_cycle;
    return candidate;
}

static int by_urgency(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (a->rank != b->rank)
        return a->rank - b->rank;
    if (a->bytes_per_cycle != b->bytes_per_cycle)
        return a->bytes_per_cycle < b->bytes_per_cycle ? 1 : -1;
    return (a->result > b->result) - (a->result < b->result);
}

static bool are_one_problem(const struct candidate *a, const struct candidate *b)
{
    return a->rank == b->rank && a->result->verdict == b->result->verdict &&
           a->result->blame.cause == b->result->blame.cause &&
           text_same(a->result->device.platform, b->result->device.platform) &&
           (text_equal(a->result->case_name, b->result->case_name) || share_a_stack(a, b));
}

bool results_share_root_cause(struct arena *arena, const struct result *a, const struct result *b)
{
    struct candidate first = candidate_of(arena, a);
    struct candidate second = candidate_of(arena, b);
    return a->verdict == b->verdict && a->verdict != VERDICT_ERROR &&
           devices_are_same(&a->device, &b->device) && share_a_stack(&first, &second);
}

struct problems problems_of_run(struct arena *arena, const struct run *run)
{
    struct candidate *candidates = arena_alloc(arena, (run->results.count + 1) * sizeof *candidates);
    size_t count = 0;
    FOR_EACH (const struct result, result, run->results)
        if (result_is_problem(result))
            candidates[count++] = candidate_of(arena, result);
    qsort(candidates, count, sizeof *candidates, by_urgency);

    /* The first candidate of each problem moves to that problem's index. */
    struct problems problems = {0};
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        while (same < problems.count && !are_one_problem(&candidates[same], &candidates[i]))
            same++;
        if (same == problems.count) {
            *APPEND(arena, &problems) = (struct problem){0};
            candidates[same] = candidates[i];
        }
        *APPEND(arena, &problems.items[same]) = candidates[i].result;
    }
    return problems;
}
