/* Turns a line, be it a table's row or a program's own words, into labelled figures. */
#ifndef CLLEAK_LOGS_ROWS_H
#define CLLEAK_LOGS_ROWS_H

#include "logs/labels.h"

/* The values of --column, --unit and --decimal; each may be NULL. */
struct log_choices {
    const char *column, *unit, *decimal;
};

struct log_row {
    size_t count;
    struct log_field {
        struct log_label *label;
        const char *text; /* in the parser's copy of the line, at the same place */
    } fields[LOG_MOST_CELLS];
    const char *pid, *name; /* empty if it has none */
    size_t columns, cells;  /* that its table's header has, and that it has; both 0 for words */
};

struct log_phrase {
    char text[72];
    struct log_meaning meaning;
};

/* Starts zeroed, but for the arena. */
struct log_parser {
    struct arena *arena;
    struct {
        struct log_table **items;
        size_t count;
    } tables;
    struct {
        struct log_label **items;
        size_t count;
    } labels;
    struct log_label *slots[4096];
    /* What earlier lines hand on. */
    struct log_context {
        size_t line_number, line_of_time;
        const struct log_table *table;
        struct log_clock clock;
        double seconds;
        struct log_phrase heading, pid, name;
        size_t indent; /* of the heading */
    } context;
    struct log_phrase row_pid, row_name;
    struct log_cells cells;
    char line[LOG_LONGEST_LINE + 1];
};

/* Finds the headers among the first lines of the log. */
void log_tables_find(struct log_parser *parser, struct string_list lines, struct log_choices choices);
/* Goes to before the first line. */
void log_parser_rewind(struct log_parser *parser);
/* The row lasts until the next call. */
void log_row_parse(struct log_parser *parser, const char *line, struct log_row *row);

/* Of nvidia-smi's table, which no header above it explains. */
bool log_is_row_of_card(const char *line);
void log_prose_parse(struct log_parser *parser, const char *line, struct log_row *row);
/* A label's second use in a line is another label. NULL if there are too many. */
struct log_label *log_label_find(struct log_parser *parser, const char *text, struct log_meaning meaning);

/* Surveys the first lines for the label of the memory in use, and settles its unit and decimal mark. */
struct log_label *log_label_choose(struct log_parser *parser, struct string_list lines,
                                   struct log_choices choices, struct error *error);
/* For a plain number that is a process's memory. */
const char *log_likely_unit(double number);

#endif
