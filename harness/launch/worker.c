#include "launch/worker.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "launch/environment.h"
#include "os/interrupt.h"
#include "os/procfs.h"
#include "support/files.h"
#include "support/units.h"

/* Returns NULL, with errno set, on failure. */
static void *share_memory(const char *name, size_t size, int *fd)
{
    *fd = memfd_create(name, MFD_CLOEXEC);
    void *memory = *fd >= 0 && ftruncate(*fd, (off_t)size) == 0
                       ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0)
                       : MAP_FAILED;
    return memory == MAP_FAILED ? NULL : memory;
}

/* The fds become the worker's WIRE_MEMORY_FD, WIRE_SOCKET_FD and WIRE_TRACE_FD. */
static bool open_channel(struct worker *worker, bool with_trace, int child_fds[3], struct error *error)
{
    int sockets[2];
    worker->channel = share_memory("clleak-channel", sizeof *worker->channel, &child_fds[0]);
    if (with_trace)
        worker->trace = share_memory("clleak-trace", worker->trace_size, &child_fds[2]);
    if (!worker->channel || (with_trace && !worker->trace) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return FAILURE(error, "cannot share memory with a worker: %s", strerror(errno));
    worker->socket = sockets[0];
    child_fds[1] = sockets[1];
    return true;
}

struct worker worker_not_started(const struct workspace *workspace)
{
    return (struct worker){.workspace = workspace,
                           .timeout = workspace->timeout,
                           .socket = -1,
                           .process.output_fd = -1,
                           .last_progress = seconds_now()};
}

bool worker_start(struct worker *worker, const struct workspace *workspace,
                  const struct wire_request *request, const struct driver *driver, const char *cache_folder,
                  struct error *error)
{
    *worker = worker_not_started(workspace);
    struct arena *arena = &worker->arena;
    const char *program = path_join(arena, workspace->library_folder, "clleak-worker");
    bool with_trace = request->task == TASK_TRACE_CASE || request->task == TASK_SCREEN;
    worker->trace_size =
        request->task == TASK_SCREEN ? sizeof(struct wire_screen) : sizeof(struct wire_trace);
    int child_fds[] = {-1, -1, -1};
    struct command command = {
        {&program, 1}, environment_inherited(arena), child_fds, .extra_fd_count = with_trace ? 3 : 2};
    bool started = open_channel(worker, with_trace, child_fds, error) &&
                   (!driver || environment_for_driver(arena, workspace, driver, cache_folder,
                                                      &command.environment, error));
    if (started) {
        environment_add_loader(arena, workspace, &command.environment);
        environment_add_layer(arena, workspace, &command.environment);
        worker->channel->version = WIRE_VERSION;
        worker->channel->request = *request;
        started = process_start(arena, &worker->process, command, error);
    }
    if (started)
        procfs_offer_to_oom_killer(worker->process.pid);
    for (size_t i = 0; i < COUNT_OF(child_fds); i++)
        if (child_fds[i] >= 0)
            close(child_fds[i]);
    return started;
}

static bool hears_pause(struct worker *worker)
{
    if (!process_poll(&worker->process, worker->socket))
        return false;
    char token;
    if (read(worker->socket, &token, 1) == 1)
        return true;
    close(worker->socket);
    worker->socket = -1;
    return false;
}

/* A worker that a busy machine keeps from running is not hung. So the second half of the timeout leaves out
 * its waits for a core, until it has run for that long. Even to exit, each thread needs a core, and Mesa has
 * one whose priority is so low that it may wait for seconds. */
static bool is_hung(struct worker *worker)
{
    enum {
        MOST_TIMEOUTS = 20
    };
    double stalled = seconds_now() - worker->last_progress;
    if (stalled > worker->timeout / 2 && worker->at_half_timeout.since != worker->last_progress) {
        worker->at_half_timeout.since = worker->last_progress;
        worker->at_half_timeout.time = procfs_core_time(worker->process.pid);
    }
    if (stalled <= worker->timeout)
        return false;
    struct core_time now = procfs_core_time(worker->process.pid);
    double unexcused = stalled - (now.waiting - worker->at_half_timeout.time.waiting);
    return (unexcused > worker->timeout && !now.wants_a_core) ||
           now.running - worker->at_half_timeout.time.running > worker->timeout / 2 ||
           stalled > MOST_TIMEOUTS * worker->timeout;
}

static enum worker_state next_state(struct worker *worker)
{
    bool paused = hears_pause(worker);
    worker->finished_setup |= paused;
    /* Progress is looked at before the clock, so a clleak that was suspended blames no one. */
    if (paused || worker->channel->cycles_done != worker->cycles_seen) {
        worker->cycles_seen = worker->channel->cycles_done;
        worker->last_progress = seconds_now();
    }
    if (interrupt_is_pending())
        return WORKER_INTERRUPTED;
    if (paused)
        return WORKER_PAUSED;
    if (worker->process.has_ended)
        return WORKER_ENDED;
    struct process_status status = procfs_status(worker->process.pid);
    if (status.rss + (status.swapped > 0 ? status.swapped : 0) > worker->workspace->memory_limit)
        return WORKER_OUT_OF_MEMORY;
    if (!is_hung(worker))
        return WORKER_RUNNING;
    /* One that has just ended wants no core either. */
    process_check_for_end(&worker->process);
    return worker->process.has_ended ? WORKER_ENDED : WORKER_TIMED_OUT;
}

bool worker_runs(struct worker *worker)
{
    if (worker->state == WORKER_RUNNING)
        worker->state = next_state(worker);
    return worker->state == WORKER_RUNNING;
}

void worker_await(struct worker *worker)
{
    while (worker_runs(worker))
        continue;
}

void worker_resume(struct worker *worker, uint64_t batch_end)
{
    worker->channel->batch_end = batch_end;
    worker->state = WORKER_RUNNING;
    worker->last_progress = seconds_now();
    /* If this fails the worker is dead, which the next poll finds. */
    send(worker->socket, "", 1, MSG_NOSIGNAL);
}

const char lacks_sanitizer_runtime[] =
    "it was built with AddressSanitizer, whose runtime must be loaded first; name "
    "that library with --env LD_PRELOAD=FILE";

static const char *sanitizer_named_in(const char *text)
{
    static const struct {
        const char *mark, *name;
    } sanitizers[] = {
        {"__tsan_", "ThreadSanitizer"},  {"libtsan.so", "ThreadSanitizer"},
        {"__msan_", "MemorySanitizer"},  {"__lsan_", "LeakSanitizer"},
        {"liblsan.so", "LeakSanitizer"}, {"__hwasan_", "HWAddressSanitizer"},
    };
    for (size_t i = 0; i < COUNT_OF(sanitizers); i++)
        if (strstr(text, sanitizers[i].mark))
            return sanitizers[i].name;
    return NULL;
}

static const char *last_output_line(struct arena *arena, const struct process *process)
{
    enum {
        LONGEST = 300
    };
    size_t length = process->output_size < LONGEST ? process->output_size : LONGEST;
    const char *end = text_trim(text_as_utf8(arena, process->output + process->output_size - length, length));
    const char *line = strrchr(end, '\n');
    return *end ? arena_format(arena, BEFORE_LAST_OUTPUT "%s", line ? line + 1 : end) : "";
}

static struct failure failure_at_end(const struct worker *worker, const char *activity)
{
    struct arena *arena = worker->workspace->arena;
    const struct process *process = &worker->process;
    enum wire_ending ending = worker->channel->ending;
    const char *message = WIRE_TEXT(arena, worker->channel->message);
    if (ending == ENDING_DONE)
        return (struct failure){0};

    const char *words = ending == ENDING_NONE ? process->output : message;
    if (worker->cycles_seen == 0 && (strstr(words, "ASan runtime") || strstr(words, "symbol: __asan_")))
        return (struct failure){VERDICT_ERROR, lacks_sanitizer_runtime, NULL};
    const char *sanitizer = sanitizer_named_in(words);
    if (sanitizer && worker->cycles_seen == 0)
        return (struct failure){
            VERDICT_ERROR,
            arena_format(arena,
                         "%s cannot be measured, because it replaces the "
                         "allocator and holds memory back; use a build without this sanitizer",
                         sanitizer),
            NULL};
    if (ending != ENDING_NONE)
        return (struct failure){ending == ENDING_SKIPPED ? VERDICT_SKIP : VERDICT_ERROR, message, NULL};
    if (process->signal) {
        const char *name = process_signal_name(arena, process->signal);
        return (struct failure){VERDICT_CRASH,
                                arena_format(arena, "%s (%s) %s%s", name, strsignal(process->signal),
                                             activity, last_output_line(arena, process)),
                                name};
    }
    return (struct failure){VERDICT_ERROR,
                            arena_format(arena, "the process exited with status %d %s%s",
                                         process->exit_status, activity, last_output_line(arena, process)),
                            NULL};
}

const char *worker_activity(const struct worker *worker)
{
    if (!worker->finished_setup)
        return "during setup";
    return arena_format(worker->workspace->arena, "in cycle %s",
                        format_count(worker->channel->cycles_done + 1).text);
}

static void ask_for_backtrace(struct process *process)
{
    const double seconds_to_answer = 0.5;
    if (process->has_ended || tgkill(process->pid, process->pid, WIRE_HANG_SIGNAL) != 0)
        return;
    for (double end = seconds_now() + seconds_to_answer; !process->has_ended && seconds_now() < end;)
        process_poll(process, -1);
}

static struct failure failure_of_hang(const struct worker *worker, const char *activity)
{
    bool is_allowed = worker->runs_generated_calls && worker->channel->live_holdings.cancellations > 0;
    return (struct failure){
        is_allowed ? VERDICT_SKIP : VERDICT_TIMEOUT,
        arena_format(worker->workspace->arena, "no progress for %s %s%s",
                     format_duration(worker->timeout).text, activity,
                     is_allowed ? ", which the specification allows after a cancelled command" : ""),
        NULL};
}

struct failure worker_stop(struct worker *worker, const char *activity)
{
    const struct workspace *workspace = worker->workspace;
    if (worker->state == WORKER_TIMED_OUT)
        ask_for_backtrace(&worker->process);
    process_stop(&worker->process);
    switch (worker->state) {
    case WORKER_TIMED_OUT:
        return failure_of_hang(worker, activity);
    case WORKER_OUT_OF_MEMORY:
        return (struct failure){VERDICT_ERROR,
                                arena_format(workspace->arena,
                                             "the memory limit of %s was reached %s; raise --memory-limit",
                                             format_bytes((double)workspace->memory_limit).text, activity),
                                NULL};
    case WORKER_INTERRUPTED:
        return (struct failure){VERDICT_ERROR, arena_format(workspace->arena, "interrupted %s", activity),
                                NULL};
    case WORKER_ENDED:
        return failure_at_end(worker, activity);
    default:
        return (struct failure){0};
    }
}

void worker_close(struct worker *worker)
{
    process_stop(&worker->process);
    if (worker->channel)
        munmap(worker->channel, sizeof *worker->channel);
    if (worker->trace)
        munmap(worker->trace, worker->trace_size);
    if (worker->socket >= 0)
        close(worker->socket);
    arena_free(&worker->arena);
}
