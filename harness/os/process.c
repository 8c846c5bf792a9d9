#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "os/interrupt.h"
#include "support/files.h"
#include "support/units.h"

enum {
    OUTPUT_CAPACITY = 512 * 1024,
    POLL_MILLISECONDS = 20,
    FIRST_EXTRA_FD = 3,
    MOST_EXTRA_FDS = 4
};

/* A process stuck in a GPU driver cannot be killed, and must not hold up the run. */
static const double seconds_to_die = 10;

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

char **process_word_array(struct arena *arena, struct string_list list)
{
    char **copy = arena_alloc(arena, (list.count + 1) * sizeof *copy);
    for (size_t i = 0; i < list.count; i++)
        copy[i] = (char *)list.items[i];
    return copy;
}

static int move_out_of_the_way(int fd)
{
    return fcntl(fd, F_DUPFD_CLOEXEC, FIRST_EXTRA_FD + MOST_EXTRA_FDS);
}

static _Noreturn void become(struct arena *arena, struct command command, pid_t parent, int output_fd,
                             int failure_fd)
{
    /* A group of its own, so that Ctrl-C reaches only clleak, and one kill reaches a driver's compilers. */
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);

    failure_fd = move_out_of_the_way(failure_fd);
    int sources[FIRST_EXTRA_FD + MOST_EXTRA_FDS] = {open("/dev/null", O_RDONLY | O_CLOEXEC), output_fd,
                                                    output_fd};
    if (command.output_file)
        sources[STDOUT_FILENO] = open(command.output_file, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    int count = FIRST_EXTRA_FD;
    for (size_t i = 0; i < command.extra_fd_count && i < MOST_EXTRA_FDS; i++)
        sources[count++] = command.extra_fds[i];
    for (int fd = 0; fd < count; fd++)
        sources[fd] = move_out_of_the_way(sources[fd]);
    for (int fd = 0; fd < count; fd++)
        dup2(sources[fd], fd);

    if (!command.folder || chdir(command.folder) == 0)
        execvpe(command.arguments.items[0], process_word_array(arena, command.arguments),
                process_word_array(arena, command.environment));
    int cause = errno;
    _exit(write(failure_fd, &cause, sizeof cause) > 0 ? 127 : 126);
}

bool process_start(struct arena *arena, struct process *process, struct command command, struct error *error)
{
    const char *program = command.arguments.items[0];
    *process = (struct process){.output_fd = -1, .output = arena_alloc(arena, OUTPUT_CAPACITY + 1)};
    int output[2];
    int failure[2];
    if (pipe2(output, O_CLOEXEC) != 0 || pipe2(failure, O_CLOEXEC) != 0)
        return FAILURE(error, "cannot start %s: %s", program, strerror(errno));
    /* Orphans of the child come to clleak, which can then wait until they are gone. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t parent = getpid();
    process->pid = fork();
    if (process->pid == 0)
        become(arena, command, parent, output[1], failure[1]);

    int cause = errno;
    close(output[1]);
    close(failure[1]);
    process->output_fd = output[0];
    fcntl(process->output_fd, F_SETFL, O_NONBLOCK);
    bool started = process->pid > 0 && read(failure[0], &cause, sizeof cause) <= 0;
    close(failure[0]);
    if (started)
        return true;
    process_stop(process);
    return FAILURE(error, "cannot start %s: %s", program, strerror(cause));
}

static void drop_middle_of_output(struct process *process)
{
    static const char gap[] = "\n[output left out]\n";
    enum {
        HEAD = OUTPUT_CAPACITY / 2,
        TAIL = OUTPUT_CAPACITY / 8
    };
    char *tail = mempcpy(process->output + HEAD, gap, strlen(gap));
    memmove(tail, process->output + process->output_size - TAIL, TAIL);
    process->output_size = (size_t)(tail + TAIL - process->output);
}

static bool read_output(struct process *process)
{
    if (process->output_fd < 0)
        return false;
    if (process->output_size == OUTPUT_CAPACITY)
        drop_middle_of_output(process);
    ssize_t length = read(process->output_fd, process->output + process->output_size,
                          OUTPUT_CAPACITY - process->output_size);
    if (length == 0) {
        close(process->output_fd);
        process->output_fd = -1;
    }
    process->output_size += length > 0 ? (size_t)length : 0;
    process->output[process->output_size] = '\0';
    return length > 0;
}

/* Leaves the child unreaped, so that its id cannot pass to a stranger before its group is killed. */
bool process_check_for_end(struct process *process)
{
    siginfo_t end = {0};
    if (waitid(P_PID, (id_t)process->pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid == 0)
        return false;
    process->has_ended = true;
    *(end.si_code == CLD_EXITED ? &process->exit_status : &process->signal) = end.si_status;
    return true;
}

bool process_poll(struct process *process, int other_fd)
{
    struct pollfd fds[] = {{.fd = process->output_fd, .events = POLLIN}, {.fd = other_fd, .events = POLLIN}};
    /* Closed output means that the end is near. */
    poll(fds, COUNT_OF(fds), process->output_fd < 0 ? 1 : POLL_MILLISECONDS);
    if (fds[0].revents)
        read_output(process);
    if (!fds[1].revents)
        process_check_for_end(process);
    return fds[1].revents != 0;
}

double process_cpu_seconds(const struct process *process)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(process->pid, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

void process_confine_to_one_core(const struct process *process)
{
    struct arena scratch = {0};
    cpu_set_t one;
    CPU_ZERO(&one);
    int core = sched_getcpu();
    CPU_SET(core > 0 ? (size_t)core : 0, &one);
    struct string_list threads =
        folder_list(&scratch, arena_format(&scratch, "/proc/%ld/task", (long)process->pid));
    for (size_t i = 0; i < threads.count; i++)
        sched_setaffinity((pid_t)strtol(threads.items[i], NULL, 10), sizeof one, &one);
    arena_free(&scratch);
}

void process_stop(struct process *process)
{
    if (process->pid > 0) {
        kill(-process->pid, SIGKILL);
        kill(process->pid, SIGKILL);
        for (double deadline = seconds_now() + seconds_to_die; seconds_now() < deadline;) {
            pid_t reaped = waitpid(-process->pid, NULL, WNOHANG);
            if (reaped < 0)
                break;
            if (reaped == 0)
                poll(NULL, 0, 1);
        }
        process->pid = 0;
    }
    /* Bounded, in case a child that left the group goes on writing. */
    for (int reads = 0; reads < 64 && read_output(process); reads++)
        continue;
    if (process->output_fd >= 0)
        close(process->output_fd);
    process->output_fd = -1;
}

bool process_finish(struct process *process, const char *name, double timeout, struct error *error)
{
    double deadline = seconds_now() + timeout;
    while (!process->has_ended && !interrupt_is_pending() && seconds_now() < deadline)
        process_poll(process, -1);
    process_stop(process);
    if (interrupt_is_pending())
        return FAILURE(error, "interrupted");
    return process->has_ended ||
           FAILURE(error, "%s did not finish in %s", name, format_duration(timeout).text);
}

bool process_run(struct arena *arena, struct process *process, struct command command, double timeout,
                 struct error *error)
{
    return process_start(arena, process, command, error) &&
           process_finish(process, command.arguments.items[0], timeout, error);
}

const char *process_signal_name(struct arena *arena, int number)
{
    const char *name = sigabbrev_np(number);
    return name ? arena_format(arena, "SIG%s", name) : arena_format(arena, "signal %d", number);
}
