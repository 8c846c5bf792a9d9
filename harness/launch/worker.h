/* clleak's end of one worker. */
#ifndef CLLEAK_LAUNCH_WORKER_H
#define CLLEAK_LAUNCH_WORKER_H

#include "launch/drivers.h"
#include "os/process.h"
#include "os/procfs.h"
#include "store/result.h"
#include "support/text.h"
#include "wire/screen.h"

enum worker_state {
    WORKER_RUNNING,
    WORKER_PAUSED,
    WORKER_ENDED,
    WORKER_TIMED_OUT,
    WORKER_OUT_OF_MEMORY, /* over the memory limit */
    WORKER_INTERRUPTED,
};

struct worker {
    const struct workspace *workspace;
    struct arena arena;
    struct process process;
    struct wire_channel *channel; /* a driver may have scribbled on it */
    struct wire_trace *trace;     /* for TASK_TRACE_CASE, and for TASK_SCREEN the start of a wire_screen */
    size_t trace_size;
    double timeout;            /* the workspace's, unless it is changed */
    bool runs_generated_calls; /* clleak chose them, so it answers for what the specification leaves open */
    int socket;
    bool finished_setup;
    enum worker_state state;
    uint64_t cycles_seen;
    double last_progress;
    struct {
        double since; /* the `last_progress` that it belongs to */
        struct core_time time;
    } at_half_timeout;
};

/* Copies a string out of the channel. */
#define WIRE_TEXT(arena, field) text_as_utf8(arena, field, sizeof(field))
#define SET_WIRE_TEXT(field, text) snprintf(field, sizeof(field), "%s", text)

struct worker worker_not_started(const struct workspace *workspace);
/* `vendors_folder` is NULL for a task that loads no driver. Call worker_close whatever this returns. */
bool worker_start(struct worker *worker, const struct workspace *workspace,
                  const struct wire_request *request, const struct driver *driver, const char *cache_folder,
                  struct error *error);
/* Waits a moment, and returns whether the worker is still running. */
bool worker_runs(struct worker *worker);
/* Waits until it is not. */
void worker_await(struct worker *worker);
/* Lets a paused worker run up to a cycle, or with 0 tear down. */
void worker_resume(struct worker *worker, uint64_t batch_end);
/* For a worker that cycles a case: "during setup" or "in cycle 7". */
const char *worker_activity(const struct worker *worker);
/* Ends the worker if it has not ended, and says what went wrong while it was doing `activity`. */
struct failure worker_stop(struct worker *worker, const char *activity);
void worker_close(struct worker *worker);

/* The reason of a worker's failure, in just these words. */
extern const char lacks_sanitizer_runtime[];

#endif
