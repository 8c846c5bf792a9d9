/* The time of a log's rows. */
#ifndef CLLEAK_LOGS_CLOCK_H
#define CLLEAK_LOGS_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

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
