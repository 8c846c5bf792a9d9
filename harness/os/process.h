/* A child process whose output is kept, and which never outlives clleak. */
#ifndef CLLEAK_OS_PROCESS_H
#define CLLEAK_OS_PROCESS_H

#include <sys/types.h>

#include "support/arena.h"

struct command {
    struct string_list arguments; /* the first is looked up on PATH */
    struct string_list environment;
    const int *extra_fds; /* become 3, 4 and so on */
    size_t extra_fd_count;
    const char *folder;      /* to run in; NULL for the working folder */
    const char *output_file; /* for standard output, which is then not kept; or NULL */
};

struct process {
    pid_t pid;
    int output_fd;
    /* Standard output and error together. Of a long text, the start and the end are kept. */
    char *output;
    size_t output_size;
    bool has_ended;
    int exit_status;
    int signal;
};

double seconds_now(void);
const char *process_signal_name(struct arena *arena, int number);
/* As exec takes it. */
char **process_word_array(struct arena *arena, struct string_list list);

/* The output is allocated from `arena`. */
bool process_start(struct arena *arena, struct process *process, struct command command, struct error *error);
/* Waits some milliseconds for output, for the end, or for `other_fd`. Returns whether that is readable. */
bool process_poll(struct process *process, int other_fd);
/* Does not wait. */
bool process_check_for_end(struct process *process);
/* Of all its threads; 0 once it is gone. */
double process_cpu_seconds(const struct process *process);
/* Makes its threads take turns, as on a busy machine. */
void process_confine_to_one_core(const struct process *process);
/* Kills whatever is left of the process and its children. */
void process_stop(struct process *process);
/* Waits for the end of a tool. Fails if it takes too long or is interrupted. */
bool process_finish(struct process *process, const char *name, double timeout, struct error *error);
/* Starts a tool and finishes it. */
bool process_run(struct arena *arena, struct process *process, struct command command, double timeout,
                 struct error *error);

#endif
