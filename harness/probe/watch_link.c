#include "probe/watch_link.h"

#include <errno.h>
#include <pthread.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "probe/system.h"
#include "wire/handshake.h"

static int memory_fd = -1;
static int socket_fd = -1;
static ino_t socket_identity;
static int why_no_memory;

struct wire_watch *watch_link_create(void)
{
    /* Going past this limit would kill the program, though the memory is no file of its own. */
    struct rlimit file_size = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &file_size);
    errno = EFBIG;
    memory_fd = file_size.rlim_max < sizeof(struct wire_watch)
                    ? -1
                    : memfd_create("clleak-watch", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    bool has_size = memory_fd >= 0 &&
                    setrlimit(RLIMIT_FSIZE, &(struct rlimit){file_size.rlim_max, file_size.rlim_max}) == 0 &&
                    ftruncate(memory_fd, sizeof(struct wire_watch)) == 0 &&
                    fcntl(memory_fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0;
    setrlimit(RLIMIT_FSIZE, &file_size);
    struct wire_watch *watch =
        has_size ? mmap(NULL, sizeof *watch, PROT_READ | PROT_WRITE, MAP_SHARED, memory_fd, 0) : MAP_FAILED;
    why_no_memory = watch == MAP_FAILED ? errno : 0;
    if (watch == MAP_FAILED) {
        close(memory_fd);
        memory_fd = -1;
        return NULL;
    }
    /* Touched now, or the ring would show as growth while it fills. */
    memset(watch, 0, offsetof(struct wire_watch, trace));
    watch->version = WIRE_VERSION;
    return watch;
}

static ino_t identity_of(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

bool watch_link_is_ours(void)
{
    return socket_identity != 0 && identity_of(socket_fd) == socket_identity;
}

static bool shake_hands(void)
{
    struct handshake_message message;
    handshake_prepare(socket_fd);
    if (!handshake_receive(socket_fd, &message))
        return false;
    /* Once clleak has gone, anyone can take the socket's name. */
    uid_t listener = message.sender.uid;
    return (listener == 0 || listener == getuid() || listener == geteuid()) &&
           handshake_send(socket_fd, (unsigned char)why_no_memory, memory_fd) &&
           handshake_receive(socket_fd, &message);
}

bool watch_link_connect(const char *folder)
{
    /* A thread that was cancelled while it waits would leave its caller's lock held. */
    int may_be_cancelled;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &may_be_cancelled);
    struct sockaddr_un address = watch_address(folder);
    socket_fd = fd_move_aside(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    int failed;
    do
        failed = connect(socket_fd, (struct sockaddr *)&address, sizeof address);
    while (failed && errno == EINTR);
    bool is_connected = !failed && shake_hands();
    close(memory_fd);
    if (!is_connected)
        close(socket_fd);
    socket_identity = is_connected ? identity_of(socket_fd) : 0;
    pthread_setcancelstate(may_be_cancelled, NULL);
    return is_connected;
}

bool watch_link_pause(enum watch_token reason)
{
    char token = (char)reason;
    ssize_t length = watch_link_is_ours() ? send(socket_fd, &token, 1, MSG_NOSIGNAL) : 0;
    if (length != 1)
        return false;
    do
        length = recv(socket_fd, &token, 1, 0);
    while (length < 0 && errno == EINTR);
    return length == 1;
}

bool watch_link_close(struct wire_watch *watch)
{
    bool is_ours = watch_link_is_ours();
    if (is_ours)
        close(socket_fd);
    socket_identity = 0;
    munmap(watch, sizeof *watch);
    return is_ours;
}
