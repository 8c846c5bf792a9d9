/* Cuts a line of a log into cells. */
#ifndef CLLEAK_LOGS_CELLS_H
#define CLLEAK_LOGS_CELLS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    LOG_MOST_CELLS = 256
};

struct log_cells {
    size_t count;
    const char *items[LOG_MOST_CELLS];
};

/* Works in place. A blank as the separator stands for any run of blanks, and keeps "12 MiB", "2:05:01 PM" and
 * a date with its time in one cell. A quoted mail's > is passed over. */
void log_cells_split(char *line, char separator, struct log_cells *cells);

#endif
