#include "explore/row_order.h"

const struct round rounds[] = {{1, false, false}, {1, true, false},      {SIZE_MAX, false, false},
                               {5, true, false},  {20, true, false},     {SIZE_MAX, true, false},
                               {3, true, true},   {SIZE_MAX, true, true}};
const size_t round_count = COUNT_OF(rounds);

static bool is_slow(const struct sequence *sequence)
{
    FOR_EACH (const struct call, call, sequence->phases[PHASE_CYCLE])
        if (call->function->result == TYPE_CONTEXT && call->status == 0)
            return true;
    return sequence_builds_in_cycle(sequence);
}

struct row_state row_state_start(const struct matrix_row *row, uint64_t first_position)
{
    struct arena scratch = {0};
    struct named_sequences cells = matrix_cells(&scratch, row);
    struct row_state state = {row, first_position, cells.count,
                              .is_slow = cells.count > 0 && is_slow(&cells.items->sequence)};
    arena_free(&scratch);
    return state;
}

void speed_add(struct search_speed *speed, const struct row_state *row, double seconds)
{
    struct time_spent *spent = &speed->spent[row->is_slow][row->next_cell == 0];
    spent->seconds += seconds;
    spent->sequences++;
    if (speed->least_seconds == 0 || seconds < speed->least_seconds)
        speed->least_seconds = seconds;
}

static double seconds_of_one(const struct search_speed *speed, bool is_slow_row, bool is_first)
{
    enum {
        CYCLES_OF_A_FLAT_SEQUENCE = 5
    };
    const struct time_spent *spent = &speed->spent[is_slow_row][is_first];
    if (spent->sequences > 0)
        return spent->seconds / (double)spent->sequences;
    return speed->least_seconds + (is_slow_row ? CYCLES_OF_A_FLAT_SEQUENCE * speed->context_seconds : 0);
}

double speed_estimate(const struct search_speed *speed, const struct row_state *row, size_t cells)
{
    bool has_first = cells > 0 && cells == row->cell_count;
    return (has_first ? seconds_of_one(speed, row->is_slow, true) : 0) +
           (double)(cells - has_first) * seconds_of_one(speed, row->is_slow, false);
}
