/* Finds the stretch of recorded calls that a program repeats. */
#include "sequence/replay.h"

#include <string.h>

enum {
    /* Longer cycles take too long to shrink. */
    LONGEST_STRETCH = 2048
};

struct lifetime *replay_lifetimes(struct arena *arena, const struct sequence *recording)
{
    struct lifetime *lifetimes = arena_alloc(arena, recording->variable_count * sizeof *lifetimes);
    struct calls calls = recording->phases[PHASE_CYCLE];
    for (size_t place = 1; place <= calls.count; place++) {
        const struct call *call = &calls.items[place - 1];
        lifetimes[call->result].made = lifetimes[call_output(call)].made = place;
        for (int i = 0; i < call->function->parameter_count; i++) {
            const struct value *values;
            for (size_t j = argument_values(&call->arguments[i], &values); j-- > 0;)
                lifetimes[values[j].variable].last_use = place;
        }
        if (function_releases(call->function))
            lifetimes[call->arguments[function_released_parameter(call->function)].value.variable]
                .is_released = true;
    }
    lifetimes[VARIABLE_NONE] = (struct lifetime){0};
    return lifetimes;
}

/* Sizes and handles may differ from one iteration to the next. */
static uint32_t shape_of(const struct call *call)
{
    uint32_t function = call->function->is_only_followed ? 0 : (uint32_t)(call->function - functions) + 1;
    return function << 2 | (uint32_t)(call->status < 0) << 1 | (call_output(call) != 0);
}

/* Of the calls from `start` to `end`, each has the shape of the one a period later. */
struct repetition {
    size_t period, start, end;
};

/* The period that explains the longest stretch, so that an outer loop wins over the inner ones. */
static struct repetition longest_repetition(const uint32_t *shapes, size_t count)
{
    struct repetition best = {0};
    for (size_t period = 1; period <= count / 3; period++) {
        for (size_t i = 0, start = 0; i + period <= count; i++) {
            if (i + period < count && shapes[i] == shapes[i + period])
                continue;
            /* A multiple of the period may explain a few more calls by chance. */
            if (i - start >= 2 * period && i - start > best.end + best.period - best.start)
                best = (struct repetition){period, start, i};
            start = i + 1;
        }
    }
    return best;
}

/* The place from `first` on, among so many, that the fewest objects live across. */
static size_t quietest_place(struct arena *arena, const struct sequence *recording, size_t first,
                             size_t count)
{
    struct calls calls = recording->phases[PHASE_CYCLE];
    const struct lifetime *lifetimes = replay_lifetimes(arena, recording);
    long *changes = arena_alloc(arena, (calls.count + 1) * sizeof *changes);
    for (uint32_t variable = 0; variable < recording->variable_count; variable++) {
        if (lifetimes[variable].made && lifetimes[variable].last_use > lifetimes[variable].made) {
            changes[lifetimes[variable].made]++;
            changes[lifetimes[variable].last_use]--;
        }
    }
    size_t best = first;
    long least = -1;
    long alive = 0;
    for (size_t place = 0; place < first + count; place++) {
        alive += changes[place];
        const struct call *before = &calls.items[place > 0 ? place - 1 : 0];
        bool is_at_rest = before->function->effect == EFFECT_WAIT || function_releases(before->function) ||
                          call_argument(before, TYPE_BLOCKING)->value.number;
        bool splits_a_thread = before->thread && before->thread == calls.items[place].thread;
        long cost = 4 * alive + 2L * splits_a_thread + !is_at_rest;
        if (place >= first && (least < 0 || cost < least)) {
            least = cost;
            best = place;
        }
    }
    return best;
}

struct loops replay_find_loops(struct arena *arena, const struct sequence *recording)
{
    struct calls calls = recording->phases[PHASE_CYCLE];
    uint32_t *shapes = arena_alloc(arena, (calls.count + 1) * sizeof *shapes);
    for (size_t i = 0; i < calls.count; i++)
        shapes[i] = shape_of(&calls.items[i]);
    struct loops loops = {0};
    struct repetition found = longest_repetition(shapes, calls.count);
    /* From the middle, where the iterations before and after it show what it hands on. */
    if (found.period > 0) {
        size_t middle = (found.start + found.end - found.period) / 2;
        middle = middle > found.start + found.period ? middle : found.start + found.period;
        *APPEND(arena, &loops) =
            (struct loop){quietest_place(arena, recording, middle, found.period), found.period, true};
    }
    /* The leak may be in calls that do not repeat exactly. The very last are the program's clean-up. */
    size_t length = calls.count / 2 < LONGEST_STRETCH ? calls.count / 2 : LONGEST_STRETCH;
    size_t end = calls.count - calls.count / 8;
    if (length > 0) {
        size_t start = quietest_place(arena, recording, end - length, length / 2 + 1);
        *APPEND(arena, &loops) = (struct loop){start, end - start, false};
    }
    return loops;
}
