/* Runs a source in a process of its own, so that a vendor's library that hangs or crashes costs only its
 * figure. */
#include "gpu/sources.h"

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

static bool send_answer(int socket, const struct memory_reader *reader, int64_t bytes)
{
    struct answer answer = {bytes, ""};
    snprintf(answer.problem, sizeof answer.problem, "%s", reader->problem ? reader->problem : "");
    return send(socket, &answer, sizeof answer, MSG_NOSIGNAL) == sizeof answer;
}

static _Noreturn void serve(struct memory_reader *reader, const struct memory_source *inner, int socket)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Whoever waits for clleak to close one of these must not wait for this process too. */
    struct string_list fds = folder_list(reader->arena, "/proc/self/fd");
    for (size_t i = 0; i < fds.count; i++)
        if (strtol(fds.items[i], NULL, 10) != socket)
            close((int)strtol(fds.items[i], NULL, 10));

    bool is_open = reader_open(reader->arena, inner, reader->card, reader);
    pid_t question;
    for (int64_t bytes = 0; send_answer(socket, reader, bytes) && is_open &&
                            recv(socket, &question, sizeof question, 0) == sizeof question;)
        bytes = question == what_is_free ? inner->read_free(reader) : reader_read(reader, question);
    _exit(0);
}

static int64_t await_answer(struct memory_reader *reader)
{
    enum {
        POLL_MILLISECONDS = 100
    };
    const struct server *server = reader->handle;
    struct pollfd readable = {.fd = server->socket, .events = POLLIN};
    for (double deadline = seconds_now() + seconds_to_answer; poll(&readable, 1, POLL_MILLISECONDS) <= 0;) {
        if (interrupt_is_pending())
            return READER_FAILS(reader, -1, "interrupted");
        if (seconds_now() > deadline)
            return READER_FAILS(reader, -1, "it did not answer in %g s", seconds_to_answer);
    }
    struct answer answer;
    if (recv(server->socket, &answer, sizeof answer, 0) != sizeof answer)
        return READER_FAILS(reader, -1, "its library crashed");
    if (*answer.problem)
        reader->problem = arena_format(reader->arena, "%.*s", (int)sizeof answer.problem, answer.problem);
    return reader->problem ? -1 : answer.bytes;
}

bool source_process_open(struct memory_reader *reader, const struct memory_source *inner)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        return READER_FAILS(reader, false, "cannot open a socket: %s", strerror(errno));
    struct server *server = reader->handle = arena_alloc(reader->arena, sizeof *server);
    *server = (struct server){fork(), sockets[0]};
    if (server->pid == 0)
        serve(reader, inner, sockets[1]);
    if (server->pid < 0)
        reader_complain(reader, "cannot start a process: %s", strerror(errno));
    else
        setpgid(server->pid, 0);
    close(sockets[1]);
    return !reader->problem && await_answer(reader) >= 0;
}

int64_t source_process_read(struct memory_reader *reader, pid_t pid)
{
    const struct server *server = reader->handle;
    /* If this fails the process is dead, which the wait finds. */
    send(server->socket, &pid, sizeof pid, MSG_NOSIGNAL);
    return await_answer(reader);
}

int64_t source_process_read_free(struct memory_reader *reader)
{
    return source_process_read(reader, what_is_free);
}

void source_process_close(struct memory_reader *reader)
{
    const struct server *server = reader->handle;
    if (!server)
        return;
    close(server->socket);
    process_stop(&(struct process){.pid = server->pid, .output_fd = -1});
}
