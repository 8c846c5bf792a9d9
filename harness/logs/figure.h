/* An amount of memory as logs and spreadsheets write it. */
#ifndef CLLEAK_LOGS_FIGURE_H
#define CLLEAK_LOGS_FIGURE_H

#include <stdbool.h>
#include <stddef.h>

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

#endif
