/* The lines of a log of any length, with any line ends. */
#ifndef CLLEAK_LOGS_LINES_H
#define CLLEAK_LOGS_LINES_H

#include <stdio.h>

#include "support/error.h"

enum {
    LOG_LONGEST_LINE = 1 << 20
};

/* Starts zeroed, but for the stream. */
struct log_lines {
    FILE *stream;
    size_t number; /* of the line in `text` */
    size_t bytes_read;
    bool after_return;
    bool is_cut_off; /* the line had no end */
    char text[LOG_LONGEST_LINE + 1];
};

/* False at the end, and with `error` set on a failure. */
bool log_lines_next(struct log_lines *lines, struct error *error);

#endif
