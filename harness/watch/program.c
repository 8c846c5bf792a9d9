#include "watch/program.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/interrupt.h"
#include "os/process.h"
#include "os/procfs.h"
#include "support/files.h"
#include "wire/watch.h"

static volatile sig_atomic_t recipient, was_interrupted;

static void pass_on(int number, siginfo_t *origin, void *context)
{
    int callers_errno = errno;
    was_interrupted |= number == SIGINT;
    /* A terminal's signals have reached the program already, and so have those that it sent to its own group.
     */
    if (recipient && origin->si_code != SI_KERNEL && origin->si_pid != recipient)
        kill(recipient, number);
    if (!recipient && number != SIGUSR1 && number != SIGUSR2)
        interrupt_raise(number);
    errno = callers_errno;
}

static _Noreturn void become(struct arena *arena, struct string_list arguments,
                             struct string_list environment, const sigset_t *mask, int failure_fd)
{
    interrupt_restore();
    sigprocmask(SIG_SETMASK, mask, NULL);
    *APPEND(arena, &environment) = arena_format(arena, WATCH_ROOT_VARIABLE "=%ld", (long)getpid());
    execvpe(arguments.items[0], process_word_array(arena, arguments), process_word_array(arena, environment));
    int cause = errno;
    _exit(write(failure_fd, &cause, sizeof cause) > 0 ? 127 : 126);
}

bool program_start(struct arena *arena, struct string_list arguments, struct string_list environment,
                   struct program *program, struct error *error)
{
    static const int passed_on[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0)
        return FAILURE(error, "cannot start %s: %s", arguments.items[0], strerror(errno));
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    /* Held back until there is someone to pass them to. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    *program = (struct program){fork(), .has_descendants = true};
    if (program->pid == 0)
        become(arena, arguments, environment, &before, failure[1]);
    int cause = errno;
    recipient = program->pid > 0 ? program->pid : 0;
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        sigaction(passed_on[i],
                  &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(failure[1]);
    bool started = program->pid > 0 && read(failure[0], &cause, sizeof cause) <= 0;
    close(failure[0]);
    return started || BAD_INPUT(error, "cannot start %s: %s", arguments.items[0], strerror(cause));
}

pid_t program_fork_helper(void)
{
    pid_t helper = fork();
    if (helper != 0)
        return helper;
    recipient = 0;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct arena own = {0};
    struct string_list fds = folder_list(&own, "/proc/self/fd");
    for (size_t i = 0; i < fds.count; i++)
        if (strtol(fds.items[i], NULL, 10) > STDERR_FILENO)
            close((int)strtol(fds.items[i], NULL, 10));
    arena_free(&own);
    return 0;
}

void program_poll(struct program *program)
{
    int status;
    pid_t ended;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
        if (ended != program->pid)
            continue;
        recipient = 0;
        program->has_ended = true;
        program->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
        program->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    }
    program->has_descendants = ended == 0;
}

/* Orphans come to clleak, so none of the program's processes leaves the tree. */
bool program_has_started(pid_t pid)
{
    for (int depth = 0; depth < 256 && pid > 1; depth++) {
        pid = procfs_parent(pid);
        if (pid == getpid())
            return true;
    }
    return false;
}

void program_signal_all(int number)
{
    struct arena own = {0};
    struct string_list names = folder_list(&own, "/proc");
    for (size_t i = 0; i < names.count; i++) {
        pid_t pid = (pid_t)strtol(names.items[i], NULL, 10);
        if (program_has_started(pid))
            kill(pid, number);
    }
    arena_free(&own);
}

struct failure program_failure(struct arena *arena, const struct program *program)
{
    /* Ctrl-C is how a program without an end is stopped. */
    if (was_interrupted && (program->signal == SIGINT || program->exit_status == 128 + SIGINT))
        return (struct failure){0};
    if (program->signal) {
        const char *name = process_signal_name(arena, program->signal);
        return (struct failure){
            VERDICT_CRASH,
            arena_format(arena, "the program ended by %s (%s)", name, strsignal(program->signal)), name};
    }
    if (program->exit_status == 0)
        return (struct failure){0};
    return (struct failure){
        VERDICT_ERROR, arena_format(arena, "the program exited with status %d", program->exit_status), NULL};
}
