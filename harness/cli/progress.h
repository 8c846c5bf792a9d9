/* One line on a terminal that shows the running job. In a pipe it prints nothing. */
#ifndef CLLEAK_CLI_PROGRESS_H
#define CLLEAK_CLI_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct progress_line {
    const char *job_name;
    size_t job_number, job_count;
    double last_drawn;
    bool is_shown;
};

/* The context is a struct progress_line. */
void progress_draw(void *context, const char *activity, uint64_t cycles, uint64_t target);
void progress_erase(struct progress_line *line);

#endif
