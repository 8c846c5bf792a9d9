#include "expect/sequence_index.h"

#include <stdlib.h>
#include <string.h>

#include "expect/site.h"
#include "support/text.h"

struct screened_sequences result_screened(struct arena *arena, const struct result *result)
{
    if (result->screened.count > 0 || result->kind == RESULT_SCREENING)
        return result->screened;
    enum sequence_outcome outcome = result->verdict == VERDICT_CRASH     ? SEQUENCE_CRASHES
                                    : result->verdict == VERDICT_TIMEOUT ? SEQUENCE_HANGS
                                                                         : SEQUENCE_GROWS;
    struct screened_sequences sequences = {0};
    for (size_t i = 0; i < result->sequences.count; i++)
        *APPEND(arena, &sequences) =
            (struct screened_sequence){result->sequences.items[i], outcome, .tries = 1, .shown = 1};
    return sequences;
}

bool case_speaks_for(const struct result *finding, const struct screened_sequence *sequence)
{
    const struct screened_sequence *first = finding->screened.items;
    if (finding->screened.count == 0 || sequence_is_intermittent(sequence))
        return true;
    double rate = sequence_rate(sequence);
    return (rate > 0 && rate <= finding->metrics[METRIC_HEAP].tolerance) ||
           (sites_are_among(sequence->sites, first->sites) &&
            rate <= FACTOR_OF_THE_SAME_RATE * sequence_rate(first));
}

void sequence_index_add(struct arena *arena, struct sequence_index *index, const struct result *result,
                        enum standing standing, enum precedence precedence)
{
    const struct sequence_record blank = {
        .device = &result->device, .standing = standing, .precedence = precedence};
    for (size_t i = 0; result->kind == RESULT_SCREENING && i < result->sequences.count; i++) {
        struct sequence_record *record = APPEND(arena, index);
        *record = blank;
        record->name = result->sequences.items[i];
        record->is_flat = true;
    }
    struct screened_sequences sequences = result_screened(arena, result);
    FOR_EACH (const struct screened_sequence, sequence, sequences) {
        struct screened_sequence *copy = arena_alloc(arena, sizeof *copy);
        *copy = *sequence;
        /* Steady growth that the judge then passed is a cache, and no accepted leak. A race may just have
         * been won. */
        bool was_cleared = result->kind != RESULT_SCREENING && result->verdict == VERDICT_PASS &&
                           case_speaks_for(result, sequence);
        copy->shown = was_cleared && !sequence_is_intermittent(sequence) ? 0 : copy->shown;
        copy->is_unjudged =
            copy->is_unjudged || (result->kind == RESULT_SEQUENCE && result->verdict == VERDICT_SKIP &&
                                  sequence->outcome == SEQUENCE_GROWS);
        copy->rate_varies =
            copy->rate_varies || (result->did_not_repeat && case_speaks_for(result, sequence));
        struct sequence_record *record = APPEND(arena, index);
        *record = blank;
        record->name = sequence->name;
        record->is_flat = was_cleared || sequence->outcome == SEQUENCE_UNSETTLED;
        if (sequence_is_uncovered(sequence))
            record->uncovered = copy;
        else if (sequence->outcome != SEQUENCE_UNSETTLED)
            *(sequence->outcome == SEQUENCE_GROWS ? &record->growth : &record->failure) = copy;
    }
}

static int compare_rows(const char *a, const char *b)
{
    size_t a_length = sequence_row_length(a);
    size_t b_length = sequence_row_length(b);
    int order = strncmp(a, b, a_length < b_length ? a_length : b_length);
    return order != 0 ? order : (a_length > b_length) - (a_length < b_length);
}

static int by_row_and_name(const void *left, const void *right)
{
    const struct sequence_record *a = left;
    const struct sequence_record *b = right;
    int order = compare_rows(a->name, b->name);
    order = order != 0 ? order : strcmp(a->name, b->name);
    return order != 0 ? order : (int)a->precedence - (int)b->precedence;
}

static void join(struct sequence_record *record, const struct sequence_record *other)
{
    record->is_flat = record->is_flat || other->is_flat;
    record->growth = record->growth ? record->growth : other->growth;
    record->failure = record->failure ? record->failure : other->failure;
    record->uncovered = record->uncovered ? record->uncovered : other->uncovered;
}

void sequence_index_finish(struct sequence_index *index)
{
    if (index->count > 0)
        qsort(index->items, index->count, sizeof *index->items, by_row_and_name);
    size_t kept = 0;
    bool row_was_run = false;
    for (size_t i = 0, row_end = 0; i < index->count; i++) {
        const struct sequence_record record = index->items[i];
        if (i == row_end)
            for (row_was_run = false;
                 row_end < index->count && !compare_rows(record.name, index->items[row_end].name); row_end++)
                row_was_run = row_was_run || index->items[row_end].precedence != PRECEDENCE_OF_LEFT_OUT;
        /* Each shard leaves out the rows of the others. */
        if (row_was_run && record.standing == STANDING_LEFT_OUT)
            continue;
        struct sequence_record *last = kept > 0 ? &index->items[kept - 1] : NULL;
        if (!last || !text_equal(last->name, record.name))
            index->items[kept++] = record;
        else if (last->precedence == record.precedence)
            join(last, &record);
    }
    index->count = kept;
}

struct sequence_index sequence_index_of_run(struct arena *arena, const struct run *run,
                                            const struct device *device)
{
    struct sequence_index index = {0};
    FOR_EACH (const struct result, result, run->results)
        if (device && devices_are_same(&result->device, device))
            sequence_index_add(arena, &index, result, STANDING_MEASURED, PRECEDENCE_OF_RESULTS);
    sequence_index_finish(&index);
    return index;
}

struct sequence_index sequence_index_row(struct sequence_index index, const char *name)
{
    size_t first = 0;
    for (size_t end = index.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (compare_rows(index.items[middle].name, name) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    size_t count = 0;
    while (first + count < index.count && compare_rows(index.items[first + count].name, name) == 0)
        count++;
    return (struct sequence_index){count > 0 ? &index.items[first] : NULL, count};
}

const struct sequence_record *sequence_index_find(struct sequence_index index, const char *name)
{
    struct sequence_index row = sequence_index_row(index, name);
    FOR_EACH (const struct sequence_record, record, row)
        if (text_equal(record->name, name))
            return record;
    /* A row's own name sorts before those of its sequences. */
    return row.count > 0 && !row.items->name[sequence_row_length(name)] ? row.items : NULL;
}

bool record_was_measured(const struct sequence_record *record)
{
    return record && (record->is_flat || record->growth);
}
