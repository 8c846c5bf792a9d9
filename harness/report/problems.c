#include "report/problems.h"

#include <stdlib.h>

#include "report/phrases.h"
#include "support/text.h"

struct candidate {
    const struct result *result;
    const char *signature; /* or NULL */
    int rank;
    double bytes_per_cycle;
};

bool result_is_problem(const struct result *result)
{
    return !result->expected || (result->verdict != VERDICT_PASS && result->verdict != VERDICT_SKIP &&
                                 !(result->intended && result->verdict == VERDICT_LEAK));
}

static int rank_of(const struct result *result)
{
    if (result->expected)
        return 3;
    if (result->verdict == VERDICT_INCONCLUSIVE)
        return 2;
    return result->verdict != VERDICT_LEAK;
}

/* The driver's frames of its largest block. Different cases that reach them have found the same leak. */
static const char *frames_in_driver(struct arena *arena, const struct result *result)
{
    FOR_EACH (const struct finding, finding, result->findings) {
        if (finding->kind != FINDING_HEAP)
            continue;
        struct string_list frames = {finding->stack.items, 0};
        while (frames.count < finding->stack.count && !text_same(frames.items[frames.count], finding->call))
            frames.count++;
        return finding->owner == CAUSE_DRIVER && frames.count > 0 ? text_join(arena, frames, "\n") : NULL;
    }
    return NULL;
}

static struct candidate candidate_of(struct arena *arena, const struct result *result)
{
    struct candidate candidate = {result, .rank = rank_of(result)};
    enum metric leak = leading_leak(result);
    if (result->verdict == VERDICT_LEAK && leak < METRIC_COUNT && metric_info[leak].is_bytes)
        candidate.bytes_per_cycle = result->metrics[leak].growth.per_cycle;
    if (result->verdict == VERDICT_LEAK && result->blame.cause == CAUSE_DRIVER)
        candidate.signature = frames_in_driver(arena, result);
    else if (result->verdict == VERDICT_ERROR)
        candidate.signature = result->reason;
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
           (text_equal(a->result->case_name, b->result->case_name) ||
            (a->signature && text_same(a->signature, b->signature)));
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
