/* Reads a log's lines, splits them into cells, and reads a cell as a figure or a time. */
#ifndef CLLEAK_LOGS_CELLS_H
#define CLLEAK_LOGS_CELLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "judge/metric.h"

enum {
    LOG_LONGEST_LINE = 1 << 20
};

/* Starts zeroed, but for the stream. */
struct log_lines {
    FILE *stream;
    size_t number; /* of the line in `text` */
    size_t bytes_read;
    bool after_return;
    bool is_folded;  /* a mail program joined it with the next, at the mark of a quotation */
    bool is_cut_off; /* the line had no end */
    char text[LOG_LONGEST_LINE + 1];
};

/* False at the end, and with `error` set on a failure. */
bool log_lines_next(struct log_lines *lines, struct error *error);

enum {
    LOG_MOST_CELLS = 256,
    LOG_WIDE_GAP = '\v', /* as a separator: two blanks or more */
};

#define LOG_IS_DELIMITER(separator) ((separator) != '\0' && (separator) != ' ' && (separator) != LOG_WIDE_GAP)

struct log_cells {
    size_t count;
    const char *items[LOG_MOST_CELLS];
};

/* Works in place. A blank as the separator stands for any run of blanks, and keeps "12 MiB", "2:05:01 PM" and
 * a date with its time in one cell. A quoted mail's > is passed over. */
void log_cells_split(char *line, char separator, struct log_cells *cells);
/* Of the date, time or PCI address that starts at `at`; 0 if there is none. */
size_t log_stamp_length(const char *at);

struct log_figure {
    double number;
    double step; /* what its last digit stands for */
    double unit; /* in bytes; 0 if it has none */
    const char *unit_name;
    char decimal_mark; /* that it proves the log to use, or 0 */
    bool is_ambiguous; /* as 1,234 is */
};

/* In bytes, and its usual name unless `name` is NULL; 0 for a word that is no unit. */
double log_unit_of(const char *word, size_t length, const char **name);
/* `decimal_mark` decides an ambiguous figure. */
bool log_figure_parse(const char *cell, char decimal_mark, struct log_figure *figure);

/* Starts zeroed, but for `seconds_per_number`. */
struct log_clock {
    double seconds_per_number; /* 0 unless the column's name says what its plain numbers are */
    double days;               /* that have passed, for a clock without a date */
    double last_time_of_day;
    uint64_t last_date; /* a hash of one that may be day first or month first */
};

/* Seconds from any fixed moment; NAN if the cell does not tell. */
double log_clock_read(struct log_clock *clock, const char *cell);

#endif
