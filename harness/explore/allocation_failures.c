/* Makes each allocation of a call fail in turn, and looks for what stays when the call reports an error. */
#include "explore/searcher.h"

#include <math.h>

#include "expect/sequence_comparison.h"
#include "os/interrupt.h"

enum {
    MOST_HANGS_IN_A_ROW = 2,
    /* A compiler aborts at nearly every one of its thousands of allocations, and each costs a worker. */
    MOST_CRASHES_OF_A_COMPILER = 8
};

/* Returns whether the call has that many allocations. One that the driver does not survive is only counted:
 * most drivers crash somewhere, and few would mend that. */
static bool screen_allocation(struct searcher *searcher, struct row_state *row, size_t number)
{
    struct search_state *state = &searcher->search->state;
    struct arena scratch = {0};
    struct named_sequence cell = matrix_cell(&scratch, row->row, number - 1);
    const char *name = arena_format(searcher->arena, "%s", cell.name);
    searcher->progress.job_name = row->row->name;
    progress_say(&searcher->progress, "allocation %zu fails", number);
    screener_set_deadline(row->screener, number <= row->owed_cells ? INFINITY : searcher->deadline);
    struct lead lead = searcher_measure(searcher, row->screener, name, 0, &cell.sequence);
    if (lead.screening.outcome == SCREENED_FLAT || lead.screening.outcome == SCREENED_GROWING)
        searcher_count(searcher, &cell.sequence, lead.screening.outcome);
    arena_free(&scratch);
    switch (lead.screening.outcome) {
    case SCREENED_FLAT:
        *APPEND(searcher->arena, &state->flat) = name;
        break;
    case SCREENED_GROWING:
        searcher_add_lead(searcher, row, number - 1, lead);
        state->allocation_failures.leaks++;
        break;
    case SCREENED_HANG:
        row->failures++;
        state->allocation_failures.crashes++;
        break;
    case SCREENED_CRASH:
        row->compiler_crashes += row->row->subject->function->runs_compiler;
        state->allocation_failures.crashes++;
        break;
    case SCREENED_NOT_REFUSED:
        state->allocation_failures.unreported++;
        break;
    case SCREENED_UNSETTLED:
        searcher_note_untried(searcher, lead.screening.reason, 1);
        break;
    case SCREENED_OUT_OF_TIME:
        row->left_for_time++;
        return false;
    default:
        return false;
    }
    state->allocation_failures.tried++;
    return true;
}

static bool is_given_up(const struct row_state *row)
{
    return row->next_cell >= row->owed_cells &&
           (row->failures >= MOST_HANGS_IN_A_ROW || row->compiler_crashes >= MOST_CRASHES_OF_A_COMPILER);
}

/* A run goes as far into a row as its baseline did, whatever crashes on the way and however long it takes. */
static size_t owed_cells_of(const struct searcher *searcher, const struct matrix_row *row)
{
    struct arena scratch = {0};
    size_t owed = searcher->accepted ? MOST_FAILING_ALLOCATIONS : 0;
    while (owed > 0 && !sequence_is_owed(searcher->accepted, matrix_allocation_name(&scratch, row, owed)))
        owed--;
    arena_free(&scratch);
    return owed;
}

/* Every call's first allocation comes before any call's second, so that a compiler, which makes thousands,
 * cannot take all the time. */
static void fail_in_turns(struct searcher *searcher, struct screener *screener)
{
    enum {
        ALLOCATIONS_A_TURN = 16
    };
    for (size_t last = ALLOCATIONS_A_TURN; last <= MOST_FAILING_ALLOCATIONS; last += ALLOCATIONS_A_TURN) {
        FOR_EACH (struct row_state, row, searcher->rows) {
            if (row->screener != screener || row->next_cell == row->cell_count || searcher->failure ||
                interrupt_is_pending())
                continue;
            /* What another call's failure has done to the driver must not count as this one's. */
            screener_stop(screener);
            for (; row->next_cell < row->cell_count && row->next_cell < last; row->next_cell++)
                if (is_given_up(row) || !screen_allocation(searcher, row, row->next_cell + 1))
                    row->cell_count = row->next_cell + 1;
        }
    }
}

void searcher_fail_allocations(struct searcher *searcher)
{
    FOR_EACH (struct row_state, row, searcher->rows)
        row->owed_cells = owed_cells_of(searcher, row->row);
    searcher_use_all_screeners(searcher, fail_in_turns);
    struct search_state *state = &searcher->search->state;
    FOR_EACH (const struct row_state, row, searcher->rows)
        state->allocation_failures.unfinished_calls +=
            row->left_for_time > 0 || is_given_up(row) || row->next_cell == MOST_FAILING_ALLOCATIONS;
}
