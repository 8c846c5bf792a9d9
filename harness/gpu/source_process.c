#include "gpu/source_process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "os/interrupt.h"
#include "os/process.h"
#include "support/files.h"

/* Starting NVML can take seconds on a machine with many cards. */
static const double seconds_to_answer = 10;

/* A question is a process's id, or this. */
static const pid_t what_is_free = -1;

struct answer {
    int64_t bytes;
    char problem[512];
};

struct server {
    pid_t pid;
    int socket;
};

static bool send_answer(int socket, const struct gauge *gauge, int64_t bytes)
{
    struct answer answer = {bytes, ""};
    snprintf(answer.problem, sizeof answer.problem, "%s", gauge->problem ? gauge->problem : "");
    return send(socket, &answer, sizeof answer, MSG_NOSIGNAL) == sizeof answer;
}

static _Noreturn void serve(struct gauge *gauge, const struct gauge_source *inner, int socket)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Whoever waits for clleak to close one of these must not wait for this process too. */
    struct string_list fds = folder_list(gauge->arena, "/proc/self/fd");
    for (size_t i = 0; i < fds.count; i++)
        if (strtol(fds.items[i], NULL, 10) != socket)
            close((int)strtol(fds.items[i], NULL, 10));

    bool is_open = gauge_open(gauge->arena, inner, gauge->card, gauge);
    pid_t question;
    for (int64_t bytes = 0; send_answer(socket, gauge, bytes) && is_open &&
                            recv(socket, &question, sizeof question, 0) == sizeof question;)
        bytes = question == what_is_free ? inner->read_free(gauge) : gauge_read(gauge, question);
    _exit(0);
}

static int64_t await_answer(struct gauge *gauge)
{
    enum {
        POLL_MILLISECONDS = 100
    };
    const struct server *server = gauge->handle;
    struct pollfd readable = {.fd = server->socket, .events = POLLIN};
    for (double deadline = seconds_now() + seconds_to_answer; poll(&readable, 1, POLL_MILLISECONDS) <= 0;) {
        if (interrupt_is_pending())
            return GAUGE_FAILS(gauge, -1, "interrupted");
        if (seconds_now() > deadline)
            return GAUGE_FAILS(gauge, -1, "it did not answer in %g s", seconds_to_answer);
    }
    struct answer answer;
    if (recv(server->socket, &answer, sizeof answer, 0) != sizeof answer)
        return GAUGE_FAILS(gauge, -1, "its library crashed");
    if (*answer.problem)
        gauge->problem = arena_format(gauge->arena, "%.*s", (int)sizeof answer.problem, answer.problem);
    return gauge->problem ? -1 : answer.bytes;
}

bool gauge_process_open(struct gauge *gauge, const struct gauge_source *inner)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        return GAUGE_FAILS(gauge, false, "cannot open a socket: %s", strerror(errno));
    struct server *server = gauge->handle = arena_alloc(gauge->arena, sizeof *server);
    *server = (struct server){fork(), sockets[0]};
    if (server->pid == 0)
        serve(gauge, inner, sockets[1]);
    if (server->pid < 0)
        gauge_complain(gauge, "cannot start a process: %s", strerror(errno));
    else
        setpgid(server->pid, 0);
    close(sockets[1]);
    return !gauge->problem && await_answer(gauge) >= 0;
}

int64_t gauge_process_read(struct gauge *gauge, pid_t pid)
{
    const struct server *server = gauge->handle;
    /* If this fails the process is dead, which the wait finds. */
    send(server->socket, &pid, sizeof pid, MSG_NOSIGNAL);
    return await_answer(gauge);
}

int64_t gauge_process_read_free(struct gauge *gauge)
{
    return gauge_process_read(gauge, what_is_free);
}

void gauge_process_close(struct gauge *gauge)
{
    const struct server *server = gauge->handle;
    if (!server)
        return;
    close(server->socket);
    process_stop(&(struct process){.pid = server->pid, .output_fd = -1});
}
