#include "expect/history.h"

#include <stdlib.h>
#include <string.h>

#include "expect/baseline.h"
#include "support/files.h"
#include "support/text.h"

struct occurrence {
    size_t device, run;
    const char *title;
    const struct result *result;
};

struct occurrences {
    struct occurrence *items;
    size_t count;
};

static const char *start_of(const struct stored_run *stored)
{
    return stored->run.started ? stored->run.started : "";
}

/* Runs that started in the same second stay in the order in which they were given. */
static struct stored_runs in_order(struct arena *arena, struct stored_runs runs)
{
    struct stored_runs sorted = {0};
    struct string_list seen = {0};
    for (size_t i = 0; i < runs.count; i++) {
        const char *key = arena_format(arena, "%s %s", start_of(&runs.items[i]),
                                       path_absolute(arena, runs.items[i].folder));
        if (list_contains(seen, key))
            continue;
        *APPEND(arena, &seen) = key;
        struct stored_run *place = APPEND(arena, &sorted);
        for (; place > sorted.items && strcmp(start_of(place - 1), start_of(&runs.items[i])) > 0; place--)
            *place = place[-1];
        *place = runs.items[i];
    }
    return sorted;
}

/* `known` holds each device as it was last seen, so that one that misses a night goes on where it was. */
static void add_run(struct arena *arena, const struct run *run, size_t index, struct devices *known,
                    struct occurrences *occurrences)
{
    struct device_pairs pairs = devices_pair(arena, *known, devices_of_run(arena, run));
    for (size_t i = 0; i < pairs.count && pairs.items[i].after; i++) {
        size_t device = 0;
        while (device < known->count && known->items[device] != pairs.items[i].before)
            device++;
        *(device < known->count ? &known->items[device] : APPEND(arena, known)) = pairs.items[i].after;
        FOR_EACH (const struct result, result, run->results)
            if (devices_are_same(&result->device, pairs.items[i].after) && !result_is_of_listing(result))
                *APPEND(arena, occurrences) =
                    (struct occurrence){device, index, result_title(arena, result), result};
    }
}

static int by_track(const void *left, const void *right)
{
    const struct occurrence *a = left;
    const struct occurrence *b = right;
    return a->device != b->device ? (a->device > b->device) - (a->device < b->device)
                                  : strcmp(a->title, b->title);
}

bool night_has_change(struct night night)
{
    return night.result && (change_is_regression(night.change) || night.change == CHANGE_FIXED ||
                            night.change == CHANGE_BETTER);
}

/* A finding of explore changes its name, so only the chain of all runs tells whether it is new. */
static void judge_in_turn(struct arena *arena, struct stored_runs runs)
{
    FOR_EACH (struct result, result, runs.items->run.results)
        result->baseline = (struct baseline_match){0};
    runs.items->run.accepted = (struct results){0};
    for (size_t i = 1; i < runs.count; i++) {
        struct baseline baseline = baseline_of_run(arena, &runs.items[i - 1].run, AS_ACCEPTED_ANEW);
        struct result_pairs pairs;
        if (baseline_apply_to_run(arena, &baseline, &runs.items[i].run, &pairs, &(struct error){0}))
            baseline_hand_on(arena, &baseline, &runs.items[i].run);
    }
}

static void find_changes(struct arena *arena, struct track *track, size_t run_count)
{
    const struct result *reference = NULL;
    for (size_t i = 0; i < run_count; i++) {
        struct night *night = &track->nights[i];
        if (!night->result)
            continue;
        track->latest = night->result;
        struct difference difference =
            results_compare(arena, reference ? reference : night->result, night->result);
        if (result_has_sequences(night->result) && night->result->baseline.was)
            difference.change = night->result->baseline.change;
        night->change = difference.change;
        if (track->first_change == SIZE_MAX && difference.metric < METRIC_COUNT)
            track->metric = difference.metric;
        if (track->first_change == SIZE_MAX && night_has_change(*night))
            track->first_change = i;
        enum verdict verdict = night->result->verdict;
        bool has_answer =
            verdict != VERDICT_INCONCLUSIVE && verdict != VERDICT_SKIP && verdict != VERDICT_ERROR;
        if (has_answer && (!reference || night_has_change(*night) || verdict != reference->verdict))
            reference = night->result;
    }
    if (track->metric == METRIC_COUNT)
        track->metric =
            track->latest && track->latest->metrics[METRIC_HEAP].unavailable ? METRIC_RSS : METRIC_HEAP;
}

struct history history_of(struct arena *arena, struct stored_runs runs)
{
    struct history history = {.runs = in_order(arena, runs)};
    if (history.runs.count > 0)
        judge_in_turn(arena, history.runs);
    struct devices known = {0};
    struct occurrences occurrences = {0};
    for (size_t i = 0; i < history.runs.count; i++)
        add_run(arena, &history.runs.items[i].run, i, &known, &occurrences);
    if (occurrences.count > 0)
        qsort(occurrences.items, occurrences.count, sizeof *occurrences.items, by_track);
    for (size_t i = 0; i < occurrences.count;) {
        const struct occurrence *first = &occurrences.items[i];
        struct track *track = APPEND(arena, &history.tracks);
        *track = (struct track){first->title,
                                known.items[first->device],
                                NULL,
                                METRIC_COUNT,
                                arena_alloc(arena, history.runs.count * sizeof *track->nights),
                                SIZE_MAX};
        for (; i < occurrences.count && by_track(first, &occurrences.items[i]) == 0; i++)
            track->nights[occurrences.items[i].run].result = occurrences.items[i].result;
        find_changes(arena, track, history.runs.count);
    }
    return history;
}
