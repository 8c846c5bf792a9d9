/* A log of memory use, read into one series a process. docs/analyze.md lists the forms. */
#ifndef CLLEAK_LOGS_LOG_H
#define CLLEAK_LOGS_LOG_H

#include "logs/rows.h"
#include "store/result.h"

enum {
    LOG_FEW_ROWS = 7
};

struct log_peaks {
    int64_t recent[8];
    struct series highest; /* of those */
};

struct log_process {
    const char *key; /* its pid, GPU or name; empty in a log of one */
    const char *name;
    uint64_t rows;
    int64_t first_values[LOG_FEW_ROWS]; /* most processes of a long `ps aux` log get no further */
    struct series *series;              /* NULL until then */
    struct log_peaks *peaks;            /* only where rows have no pid, and so may be of several processes */
    double step, unit;
    double first_seconds, last_seconds; /* NAN without a clock */
    uint64_t steps_on, steps_back;      /* of the clock */
    bool has_pid;
};

struct log {
    const struct log_label *label;                  /* of the figure that is judged */
    const char *name;                               /* for a process that has none */
    const char *quote;                              /* its first line, with the figure marked */
    struct string_list other_labels;                /* of memory */
    const char *unit_name;                          /* of the first figure */
    size_t rows_without_figure, first_line_without; /* of a table with separators */
    struct {
        struct log_process **items;
        size_t count;
    } processes;
};

/* `-` is standard input. */
bool log_read(struct arena *arena, const char *path, struct log_choices choices, struct log *log,
              struct error *error);
/* Gives a process with few rows its series too. */
const struct series *log_series(struct arena *arena, struct log_process *process);

/* Adds a result to `run` for each process, and saves its samples in `folder`. */
bool log_add_results(struct arena *arena, const struct log *log, const char *name, struct log_terms terms,
                     const char *folder, struct run *run, struct error *error);

#endif
