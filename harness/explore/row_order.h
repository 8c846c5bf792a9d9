/* The order in which the rows of the matrix are screened, and how long the rest will take. */
#ifndef CLLEAK_EXPLORE_ROW_ORDER_H
#define CLLEAK_EXPLORE_ROW_ORDER_H

#include "explore/matrix.h"
#include "explore/screener.h"
#include "store/screened.h"

/* How far one row has got. */
struct row_state {
    const struct matrix_row *row;
    uint64_t first_position;
    size_t cell_count, next_cell;
    bool is_slow; /* its cycles make a context or build, which can take as long as a thousand commands */
    struct screener *screener; /* that has it first */
    bool is_being_walked;
    int failures;
    int compiler_crashes;
    size_t owed_cells;    /* of a row that runs out of memory: how far the baseline got */
    bool is_put_off;      /* until all other rows are done */
    size_t left_for_time; /* of its cells */
    struct string_list flat;
    struct screened_sequences unmeasured;
};

struct row_states {
    struct row_state *items;
    size_t count;
};

/* A round takes the slow rows or the others, each as far as a number of cells. */
struct round {
    size_t last_cell;
    bool is_of_slow_rows;
    bool takes_rows_put_off; /* slow or not */
};

/* In this order, a search that runs out of time has tried the plainest sequence of as many rows as it could.
 */
extern const struct round rounds[];
extern const size_t round_count;

/* The time that sequences have taken so far. A row's first is kept apart, since it also pays for a set-up and
 * often for a new worker. */
struct search_speed {
    struct time_spent {
        double seconds;
        size_t sequences;
    } spent[2][2];        /* by whether the row is slow, and whether the sequence is its first */
    double least_seconds; /* of any sequence */
    double context_seconds;
};

struct row_state row_state_start(const struct matrix_row *row, uint64_t first_position);
/* For the row's next cell. */
void speed_add(struct search_speed *speed, const struct row_state *row, double seconds);
/* The seconds for the row's last so many cells. */
double speed_estimate(const struct search_speed *speed, const struct row_state *row, size_t cells);

#endif
