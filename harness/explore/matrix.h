/* The systematic part of explore: every call, with every outcome, in every variation. */
#ifndef CLLEAK_EXPLORE_MATRIX_H
#define CLLEAK_EXPLORE_MATRIX_H

#include "explore/variations.h"

/* One call with one outcome. */
struct matrix_row {
    const char *name; /* "explore/clEnqueueCopyBuffer-refused-overlap" */
    const struct subject *subject;
    enum outcome_axis outcome;
    const struct refusal *refusal;
    bool is_release_order;
};

struct matrix_rows {
    struct matrix_row *items;
    size_t count;
};

/* Its name is the row's, and then each way in which it differs from the plainest, after an underscore;
 * the plainest has "_plain". */
struct named_sequence {
    const char *name;
    struct sequence sequence;
};

struct named_sequences {
    struct named_sequence *items;
    size_t count;
};

enum {
    MOST_FAILING_ALLOCATIONS = 256 /* of one call */
};

struct matrix_rows matrix_rows(struct arena *arena, struct subjects subjects);
/* A row for each call that can report an error. Their cells come only from matrix_cell. */
struct matrix_rows matrix_rows_out_of_memory(struct arena *arena, struct subjects subjects);
/* All are valid. The plainest comes first. */
struct named_sequences matrix_cells(struct arena *arena, const struct matrix_row *row);

/* One of them, counted from 0. In a row that runs out of memory, `place` allocations succeed and the next
 * fails. */
struct named_sequence matrix_cell(struct arena *arena, const struct matrix_row *row, size_t place);
/* The name of the sequence in which the call's allocation of that number fails, counted from 1. */
const char *matrix_allocation_name(struct arena *arena, const struct matrix_row *row, size_t number);

/* A valid mixture of a few of the rows, which must not be empty. The same arguments give the same one. */
struct named_sequence random_sequence(struct arena *arena, struct matrix_rows rows, uint64_t seed,
                                      uint64_t number);

#endif
