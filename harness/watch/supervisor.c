#include "watch/supervisor.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "launch/environment.h"
#include "os/interrupt.h"
#include "sequence/notation.h"
#include "sequence/recorded_calls.h"
#include "store/folder.h"
#include "store/seal.h"
#include "support/files.h"
#include "support/text.h"
#include "trace/stacks.h"
#include "watch/connections.h"
#include "watch/process_names.h"
#include "watch/program.h"
#include "watch/suite.h"

enum {
    MOST_AT_ONCE = 1024,
    /* For a child that a launch script has left behind to reach its first OpenCL call. */
    SECONDS_FOR_STRAGGLERS = 3,
    SECONDS_TO_END = 5
};

static const char without_probe[] = "the probe is not in the process, which may be static or setuid";

struct watched {
    struct process_monitor monitor;
    size_t result; /* its index in the run, once it has one; otherwise SIZE_MAX */
    bool is_paused, was_warned_of;
    double next_interim; /* when its result so far is saved again, in seconds from its start */
    const char *trouble; /* with the probe, for its result */
    struct suite suite;
};

struct watch {
    const struct workspace *workspace;
    const struct watch_settings *settings;
    const char *folder;
    struct watch_listener listener;
    struct run *run;
    struct error *error;

    struct program program;
    struct connections connections;
    struct device_checks device_checks;
    struct ctest_list ctest;
    struct watched *processes[MOST_AT_ONCE];
    size_t count, ever_seen;
    struct {
        struct result *items;
        size_t count;
    } refused;
    struct result first_process; /* if it did not use OpenCL; the result in case none does */
    double last_saved, last_busy;
    bool has_failed;
};

static bool uses_opencl(const struct watched *process)
{
    return process->monitor.samples.shared && process->monitor.samples.shared->uses_opencl;
}

static void note_origin(struct watch *watch, struct watched *process)
{
    struct arena scratch = {0};
    const struct process_samples *samples = &process->monitor.samples;
    pid_t parent = procfs_parent(samples->pid);
    process->suite.name_of_process = process_test_name(watch->workspace, &watch->ctest, samples->pid);
    process->suite.is_fork = text_equal(text_join(&scratch, samples->arguments, "\n"),
                                        text_join(&scratch, procfs_arguments(&scratch, parent), "\n"));
    for (size_t i = 0; i < watch->count; i++)
        process->suite.is_fork_of_a_suite |= process->suite.is_fork &&
                                             watch->processes[i]->monitor.samples.pid == parent &&
                                             watch->processes[i]->suite.has_marks;
    arena_free(&scratch);
}

/* Takes over `shared` and `socket`, also if it fails. */
static bool add_process(struct watch *watch, pid_t pid, struct wire_watch *shared, int socket,
                        const char *no_probe)
{
    struct watched *process = calloc(1, sizeof *process);
    if (!process) {
        if (shared)
            connection_drop(&(struct connection){socket, .shared = shared});
        return FAILURE(watch->error, "there is no memory to watch another process");
    }
    watch->processes[watch->count++] = process;
    process->result = SIZE_MAX;
    process->monitor.settings = watch->settings;
    process->next_interim = 1;
    process->monitor.terms.is_against_time = true;
    process->monitor.terms.is_in_warm_up =
        watch->settings->warm_up.cycles > 0 || watch->settings->warm_up.seconds > 0;
    struct process_samples *samples = &process->monitor.samples;
    samples->pid = pid;
    samples->shared = shared;
    samples->socket = socket;
    samples->folder = arena_format(watch->workspace->arena, "%s/runs/watch/%zu-%ld", watch->folder,
                                   ++watch->ever_seen, (long)pid);
    bool opened = samples_open(watch->workspace->arena, samples, no_probe, watch->error);
    if (samples->arguments.count == 0 && pid == watch->program.pid)
        samples->arguments = watch->settings->arguments;
    if (shared && watch->settings->is_per_test)
        note_origin(watch, process);
    return opened;
}

static struct result result_of(struct watch *watch, struct watched *process, bool is_final)
{
    struct arena *arena = watch->workspace->arena;
    struct result result = monitor_result(arena, &process->monitor, is_final);
    result.folder = path_join(arena, "runs/watch", path_last_part(process->monitor.samples.folder));
    if (!is_final)
        result.folder =
            path_join(arena, result.folder, process->monitor.terms.is_against_time ? "by-time" : "by-cycle");
    if (process->trouble)
        *APPEND(arena, &result.advice) = process->trouble;
    if (process->trouble && result.reason)
        result.reason = arena_format(arena, "%s, so %s", process->trouble, result.reason);
    return result;
}

/* At once for a leak, since the machine may be about to run out of memory. */
static bool store_result(struct watch *watch, struct watched *process, struct result result)
{
    if (process->result == SIZE_MAX) {
        process->result = watch->run->results.count;
        *APPEND(watch->workspace->arena, &watch->run->results) = result;
    }
    watch->run->results.items[process->result] = result;
    if (result.verdict != VERDICT_LEAK && seconds_now() - watch->last_saved < 0.5)
        return true;
    watch->last_saved = seconds_now();
    return results_save(watch->folder, watch->run, watch->error);
}

static bool save_calls(struct watch *watch, struct process_monitor *monitor, struct result *result)
{
    struct arena own = {0};
    struct sequence sequence =
        sequence_of_program(&own, &monitor->samples.shared->calls, monitor->named_driver);
    const char *text = notation_of_sequence(&own, &sequence);
    const char *file = path_join(watch->workspace->arena, result->folder, "calls.txt");
    bool saved = file_write(path_join(&own, watch->folder, file), text, strlen(text), watch->error);
    arena_free(&own);
    result->recording = saved ? file : NULL;
    seal_result(watch->workspace->arena, watch->folder, watch->run, result);
    return saved;
}

static void note_late_failure(struct result *result, struct failure failure)
{
    bool has_own_verdict = result->kind != RESULT_PROCESS || result->cycle;
    if (result->verdict != VERDICT_LEAK && !result->has_memory_verdict && has_own_verdict) {
        result->memory_verdict = result->verdict;
        result->has_memory_verdict = true;
    }
    result_set_judgement(result, judge_late_failure(result_judgement(result), failure));
    result->expected = false;
}

/* Adds those of the process's tests to the run. Returns whether the process needs `result` too, which is
 * changed. */
static bool add_test_results(struct watch *watch, struct watched *process, struct result *result)
{
    struct arena *arena = watch->workspace->arena;
    struct suite_outcome outcome = suite_conclude(arena, &process->suite, &process->monitor, result);
    FOR_EACH (const struct result, test, outcome.tests)
        *APPEND(arena, &watch->run->results) = *test;
    if (outcome.misuse)
        note_late_failure(result, (struct failure){VERDICT_ERROR, outcome.misuse, NULL});
    return outcome.needs_own_result || outcome.misuse;
}

static bool end_process(struct watch *watch, size_t index, bool ended_by_itself)
{
    struct arena *arena = watch->workspace->arena;
    struct watched *process = watch->processes[index];
    struct process_monitor *monitor = &process->monitor;
    samples_update_device(arena, &monitor->samples);
    bool is_well = monitor_finish(arena, monitor, ended_by_itself, watch->error);
    struct result result = result_of(watch, process, true);
    /* Another that has no calls was killed as it greeted, or has the first one's pid in a namespace of its
     * own. */
    bool is_first = watch->settings->pid || monitor->samples.pid == watch->program.pid;
    bool uses_it =
        watch->settings->is_per_test ? add_test_results(watch, process, &result) : uses_opencl(process);
    arena_free(&process->suite.arena);
    if (uses_it) {
        is_well = is_well &&
                  (!watch->settings->records_calls || !result.folder || save_calls(watch, monitor, &result));
        is_well = store_result(watch, process, result) && is_well;
    } else if (is_first) {
        if (watch->first_process.folder)
            folder_remove(path_join(arena, watch->folder, watch->first_process.folder));
        watch->first_process = result;
    }
    is_well = is_well && folded_stacks_save(path_join(arena, monitor->samples.folder, "heap.folded"), &result,
                                            watch->error);
    struct recording *recording = (uses_it || is_first) && result.folder ? monitor_recording(monitor) : NULL;
    monitor_free(monitor);
    is_well = samples_close(arena, &monitor->samples, recording, watch->error) && is_well;
    if (recording && (!is_well || watch->has_failed))
        note_late_failure(uses_it ? &watch->run->results.items[process->result] : &watch->first_process,
                          (struct failure){VERDICT_ERROR, "clleak could not go on watching it", NULL});
    free(process);
    watch->processes[index] = watch->processes[--watch->count];
    return is_well;
}

/* A process takes five, and naming stacks and saving results need some too. */
static bool has_fds_for_a_process(void)
{
    enum {
        SPARE_FDS = 24
    };
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
           (rlim_t)(procfs_count_fds(getpid()) + SPARE_FDS) <= limit.rlim_cur;
}

/* It goes on unwatched, and its result says why. */
static void refuse_process(struct watch *watch, pid_t pid, int cause)
{
    struct arena *arena = watch->workspace->arena;
    const char *why = strerror(cause);
    if (cause == EFBIG)
        why = arena_format(arena, "the probe shares %s with clleak, and ulimit -f allows less",
                           format_bytes(sizeof(struct wire_watch)).text);
    if (cause == EMFILE)
        why = "there are too many open files; raise ulimit -n";
    if (pid == 0)
        why = "the kernel gives no pid for it, as for a process outside clleak's pid namespace";
    struct result *result = APPEND(arena, &watch->refused);
    *result = (struct result){watch_case_name(arena, procfs_arguments(arena, pid)),
                              .device.name = "no OpenCL device was seen",
                              .kind = RESULT_PROCESS,
                              .verdict = VERDICT_ERROR,
                              .reason = arena_format(arena, "it could not be watched: %s", why),
                              .pid = (uint64_t)pid};
    result_set_unmeasured(result, "the process could not be watched");
}

static bool admit_process(struct watch *watch, const struct connection *connection)
{
    if (!connection->shared || connection->pid == 0 || watch->count == MOST_AT_ONCE ||
        !has_fds_for_a_process()) {
        refuse_process(watch, connection->pid, connection->shared ? EMFILE : connection->cause);
        connection_drop(connection);
        return true;
    }
    /* The same process before it had the probe, or before an exec. */
    for (size_t i = watch->count; i-- > 0;) {
        if (watch->processes[i]->monitor.samples.pid == connection->pid && !end_process(watch, i, true)) {
            connection_drop(connection);
            return false;
        }
    }
    if (!add_process(watch, connection->pid, connection->shared, connection->socket, NULL))
        return false;
    connection_answer(connection);
    return true;
}

static bool still_has_probe(pid_t pid)
{
    struct arena scratch = {0};
    struct file_content maps;
    struct error ignored;
    bool has_it = file_read(&scratch, arena_format(&scratch, "/proc/%ld/maps", (long)pid), 256 * MIB, &maps,
                            &ignored) &&
                  strstr(maps.bytes, "/memfd:clleak-watch");
    arena_free(&scratch);
    return has_it;
}

/* Its socket has closed: it has ended, become another program, or closed every fd. */
static bool lose_link(struct watch *watch, size_t index)
{
    struct watched *process = watch->processes[index];
    struct process_samples *samples = &process->monitor.samples;
    pid_t pid = samples->pid;
    if (still_has_probe(samples->thread)) {
        close(samples->socket);
        samples->socket = -1;
        process->trouble =
            "the program closed the probe's link to clleak, after which its cycles were not counted";
        return true;
    }
    /* A new program that has the probe too takes this one's place when it greets. */
    bool goes_on = pid == watch->program.pid && !uses_opencl(process) && procfs_status(pid).rss >= 0;
    if (!end_process(watch, index, true))
        return false;
    return !goes_on ||
           add_process(watch, pid, NULL, -1,
                       "the program started another in its place, without the probe's LD_PRELOAD");
}

/* So that the folder can be reported on while the program runs. */
static bool save_interim(struct watch *watch, struct watched *process)
{
    struct process_monitor *monitor = &process->monitor;
    double age = seconds_now() - monitor->samples.started;
    bool must_warn = !process->was_warned_of && monitor_should_warn(monitor);
    if (watch->settings->is_per_test ||
        (!must_warn && (age < process->next_interim || monitor->next_judgement == 0 ||
                        !(uses_opencl(process) || watch->ever_seen <= 2))))
        return true;
    process->next_interim = age + 1 + age / 8;
    struct result result = result_of(watch, process, false);
    if (must_warn)
        watch->listener.warn(watch->listener.context, &result);
    process->was_warned_of |= must_warn;
    return store_result(watch, process, result);
}

static bool attend_to(struct watch *watch, size_t index, bool has_spoken)
{
    struct arena *arena = watch->workspace->arena;
    struct watched *process = watch->processes[index];
    struct process_samples *samples = &process->monitor.samples;
    char token = WATCH_TOKEN_PAUSE;
    if (samples->socket < 0 && procfs_parent(samples->pid) < 0)
        return end_process(watch, index, true);
    if (has_spoken && read(samples->socket, &token, 1) != 1)
        return lose_link(watch, index);
    if (token == WATCH_TOKEN_MARK)
        suite_hear_mark(&process->suite, &process->monitor);
    else
        process->is_paused |= has_spoken;
    if (samples_update_device(arena, samples))
        device_memory_seek_source(watch->workspace, &watch->device_checks, samples);
    bool may_go_on = !device_memory_is_awaited(arena, samples) && process->is_paused;
    process->is_paused &= !may_go_on;
    bool tick_is_due =
        seconds_now() - samples->started >= (double)(samples->by_time.measured.cycles + 1) / TICKS_PER_SECOND;
    return (!may_go_on || monitor_hear_pause(arena, &process->monitor, watch->error)) &&
           (!tick_is_due || monitor_tick(arena, &process->monitor, watch->error)) &&
           save_interim(watch, process);
}

static bool attend_to_all(struct watch *watch)
{
    struct pollfd fds[MOST_AT_ONCE + CONNECTIONS_FDS];
    size_t count = watch->count;
    for (size_t i = 0; i < count; i++)
        fds[i] = (struct pollfd){.fd = watch->processes[i]->monitor.samples.socket, .events = POLLIN};
    size_t others = connections_list_fds(&watch->connections, fds + count);
    poll(fds, count + others, count == 0 ? 1 : 1000 / TICKS_PER_SECOND / 2);
    /* Backwards, because one that ends gives its place to the last. */
    for (size_t i = count; i-- > 0;) {
        if (uses_opencl(watch->processes[i]))
            watch->last_busy = seconds_now();
        if (!attend_to(watch, i, fds[i].revents != 0))
            return false;
    }
    bool someone_knocks = false;
    for (size_t i = count; i < count + others; i++)
        someone_knocks |= fds[i].revents != 0;
    struct connection connection;
    return !someone_knocks || !connections_take(&watch->connections, &connection) ||
           admit_process(watch, &connection);
}

static bool start_program(struct watch *watch)
{
    const struct workspace *workspace = watch->workspace;
    struct string_list environment;
    if (!connections_open(&watch->connections, workspace->scratch_folder, watch->error) ||
        !environment_for_watching(workspace->arena, workspace,
                                  (struct probe_settings){watch->settings->cycle_function,
                                                          watch->settings->records_calls,
                                                          watch->settings->is_per_test},
                                  &environment, watch->error) ||
        !program_start(workspace->arena, workspace->library_folder, watch->settings->arguments, environment,
                       &watch->program, watch->error))
        return false;
    /* Each process takes five fds. The program keeps the limit that it was given. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    return add_process(watch, watch->program.pid, NULL, -1, without_probe);
}

static bool has_ended(struct watch *watch)
{
    if (watch->settings->pid)
        return watch->count == 0;
    program_poll(&watch->program);
    if (!watch->program.has_ended)
        watch->last_busy = seconds_now();
    return watch->program.has_ended && watch->count == 0 &&
           (!watch->program.has_descendants || seconds_now() - watch->last_busy > SECONDS_FOR_STRAGGLERS);
}

static void end_program(struct program *program)
{
    program_signal_all(SIGTERM);
    for (double started = seconds_now();
         program->has_descendants && seconds_now() - started < 2 * SECONDS_TO_END; usleep(2000)) {
        if (seconds_now() - started > SECONDS_TO_END)
            program_signal_all(SIGKILL);
        program_poll(program);
    }
}

static bool has_used_opencl(const struct result *result)
{
    return result->call_counts.count > 0 || result->ledger == LEDGER_BYPASSED;
}

/* Returns its result, or NULL if it needs none because it only started those that have one. */
static struct result *place_first_process(struct watch *watch, bool has_failed)
{
    struct arena *arena = watch->workspace->arena;
    struct run *run = watch->run;
    struct result *first = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < run->results.count; i++) {
        /* One without calls was saved while it ran, and `first_process` has the last word on it. */
        if (!has_used_opencl(&run->results.items[i]) && !watch->settings->is_per_test)
            continue;
        struct result *result = &run->results.items[kept++];
        *result = run->results.items[i];
        bool is_of_whole_process = result->kind == RESULT_PROCESS || result->call_counts.count > 0;
        first = result->pid == (uint64_t)watch->program.pid && is_of_whole_process ? result : first;
    }
    run->results.count = kept;
    if (watch->first_process.folder && !first &&
        (run->results.count == 0 || has_failed || watch->first_process.verdict == VERDICT_LEAK ||
         has_used_opencl(&watch->first_process)))
        *(first = APPEND(arena, &run->results)) = watch->first_process;
    else if (watch->first_process.folder)
        folder_remove(path_join(arena, watch->folder, watch->first_process.folder));
    return first;
}

static void settle_first_process(struct watch *watch, struct failure failure)
{
    struct result *first = place_first_process(watch, failure.reason != NULL);
    if (!first)
        return;
    if (!has_used_opencl(first) &&
        path_exists(path_join(watch->workspace->arena, watch->workspace->scratch_folder, WATCH_OTHERS_MARK)))
        result_set_judgement(first, judge_launch_script(result_judgement(first)));
    first->expected = first->verdict == VERDICT_PASS;
    if (failure.reason)
        note_late_failure(first, failure);
    const char *of_repeats =
        failure.reason ? suite_warn_of_repeats(watch->workspace->arena, watch->run->results) : NULL;
    if (of_repeats)
        *APPEND(watch->workspace->arena, &first->advice) = of_repeats;
}

bool watch_run(const struct workspace *workspace, const struct watch_settings *settings, const char *folder,
               struct watch_listener listener, struct run *run, struct error *error)
{
    struct watch *watch = arena_alloc(workspace->arena, sizeof *watch);
    *watch = (struct watch){workspace,
                            settings,
                            folder,
                            listener,
                            run,
                            error,
                            .connections.listener = -1,
                            .last_saved = seconds_now()};
    bool is_well = settings->pid ? add_process(watch, settings->pid, NULL, -1,
                                               "it cannot be read from outside the process")
                                 : start_program(watch);
    double started = seconds_now();
    bool time_is_up = false;
    while (is_well && !has_ended(watch) && !time_is_up && !interrupt_is_pending()) {
        is_well = attend_to_all(watch);
        time_is_up = settings->duration > 0 && seconds_now() - started >= settings->duration;
    }
    struct failure failure = program_failure(workspace->arena, &watch->program);
    if (failure.reason &&
        path_exists(path_join(workspace->arena, workspace->scratch_folder, WATCH_LEAK_CHECK_MARK)))
        failure = (struct failure){VERDICT_ERROR,
                                   arena_format(workspace->arena,
                                                "%s, because AddressSanitizer's own leak check failed it; "
                                                "ASAN_OPTIONS=detect_leaks=0 turns that off",
                                                failure.reason),
                                   NULL};
    struct error later_error;
    watch->error = is_well ? error : &later_error;
    watch->has_failed = !is_well;
    connections_close(&watch->connections);
    while (watch->count > 0)
        is_well = end_process(watch, watch->count - 1, false) && is_well;
    /* clleak's own trouble is no reason to take the terminal from the program. */
    while (watch->program.pid > 0 && !watch->program.has_ended && !time_is_up) {
        usleep(10000);
        program_poll(&watch->program);
        time_is_up = settings->duration > 0 && seconds_now() - started >= settings->duration;
    }
    if (time_is_up && !settings->pid)
        end_program(&watch->program);
    interrupt_forget();
    settle_first_process(watch, failure);
    FOR_EACH (const struct result, refused, watch->refused)
        *APPEND(workspace->arena, &run->results) = *refused;
    return is_well;
}

bool watch_check_function(struct arena *arena, const char *name, struct error *error)
{
    struct string_list names = {0};
    for (size_t i = 0; i < CALL_COUNT; i++)
        *APPEND(arena, &names) = functions[i].name;
    return list_contains(names, name) ||
           BAD_INPUT(error,
                     "--cycle-on: '%s' is not an OpenCL function that the probe follows; did you mean '%s'?",
                     name, text_nearest(name, names));
}
