/* Which columns of a log hold what. */
#ifndef CLLEAK_LOGS_LAYOUT_H
#define CLLEAK_LOGS_LAYOUT_H

#include "judge/metric.h"
#include "logs/cells.h"
#include "support/arena.h"

enum {
    NO_COLUMN = -1
};

/* The values of --column, --unit and --decimal; each may be NULL. */
struct log_choices {
    const char *column, *unit, *decimal;
};

struct log_layout {
    char separator;
    size_t first_line; /* the index of the first that may be a row */
    size_t cell_count;
    int memory, process, clock, name;
    int free_text; /* the first column that may hold the separator; those after it are counted from the right
                    */
    bool process_is_pid;        /* and not the number of a GPU */
    bool is_top;                /* whose clock is on a line of its own */
    const char *missing_header; /* of ps aux or top, where grep has taken it away */
    double seconds_per_number;
    const char *title; /* of the memory's column */
    enum metric metric;
    double unit; /* 0 if every figure has its own */
    const char *unit_name;
    char decimal_mark;
};

/* Takes the first lines of the log. */
bool log_layout_find(struct arena *arena, struct string_list lines, struct log_choices choices,
                     struct log_layout *layout, struct error *error);
/* Empty if the row has no such cell. */
const char *log_layout_cell(const struct log_layout *layout, const struct log_cells *cells, int column);
/* Whether the line is a row of figures, and not a header, a title, a total or the wrapped end of a row. */
bool log_layout_is_row(const struct log_layout *layout, const struct log_cells *cells);

#endif
