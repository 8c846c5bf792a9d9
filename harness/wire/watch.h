/* The memory that a watched process shares with clleak.
 *
 * A process makes it at its first OpenCL call, and sends it as wire/handshake.h describes. clleak reads the
 * counts at any time. At `batch_end` the thread that began that cycle sends one byte, and waits for one back.
 * The program goes on by itself if clleak has gone. */
#ifndef CLLEAK_WIRE_WATCH_H
#define CLLEAK_WIRE_WATCH_H

#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "wire/tests.h"
#include "wire/trace.h"

/* A folder of clleak's, which also names the socket; the process that clleak started; and the function of
 * --cycle-on. */
#define WATCH_FOLDER_VARIABLE "CLLEAK_WATCH"
#define WATCH_ROOT_VARIABLE "CLLEAK_WATCH_ROOT"
#define WATCH_CYCLE_VARIABLE "CLLEAK_WATCH_CYCLE"
/* Set under --record. */
#define WATCH_RECORD_VARIABLE "CLLEAK_WATCH_RECORD"
/* Marks in that folder, which need no link to clleak: there was a process other than the first; a process has
 * looked for a loader or a platform; one was given a device; and the leak check of its sanitizer has failed
 * one. */
#define WATCH_OTHERS_MARK "others"
#define WATCH_SEARCH_MARK "looked-for-opencl"
#define WATCH_DEVICE_MARK "got-a-device"
#define WATCH_LEAK_CHECK_MARK "failed-leak-check"
#define WATCH_PROBE_FILE "libclleak-watch.so"

enum {
    WATCH_KERNEL_LAUNCH = WIRE_MOST_FUNCTIONS
};

/* The byte that a process sends. */
enum watch_token {
    WATCH_TOKEN_PAUSE,
    WATCH_TOKEN_MARK
};

struct wire_watch { // NOLINT(clang-analyzer-optin.performance.Padding): ordered by who writes
    uint32_t version;

    /* Written by clleak. */
    uint64_t batch_end;
    uint32_t wants_allocator; /* its free bytes, at each pause */

    /* Written by the process. */
    _Atomic uint32_t uses_opencl;
    _Atomic uint32_t shows_calls;     /* even if they only list devices, which is not yet to use OpenCL */
    _Atomic uint32_t ways_past_probe; /* by which it can call a driver unseen */
    uint32_t is_python;
    struct wire_probe_status probes;
    _Atomic uint32_t device_changes; /* in the trace's `drivers` */
    struct wire_library loader;
    _Atomic uint64_t calls_by_driver[TRACE_MOST_DRIVERS + 1]; /* once there are several; counted from 1 */
    _Atomic uint64_t call_counts[WIRE_MOST_FUNCTIONS];
    struct wire_holdings holdings;
    _Atomic int64_t table_bytes;
    struct wire_own_mappings own_mappings;
    /* An index of `functions`, or WATCH_KERNEL_LAUNCH. With each change, the cycles start over. */
    _Atomic uint32_t cycle_function, cycle_changes;
    _Atomic uint64_t cycles_done;
    struct wire_sample ring[WIRE_RING_SIZE]; /* cycle N is at N % WIRE_RING_SIZE */

    struct wire_tests tests;
    struct wire_heap heap;
    struct wire_trace trace;
    struct wire_program_calls calls; /* only under --record */
};

/* An abstract address, since a path to the folder may be too long for one. */
static inline struct sockaddr_un watch_address(const char *folder)
{
    uint64_t hash = 0;
    for (; *folder; folder++)
        hash = hash * 1099511628211U + (unsigned char)*folder;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "clleak-watch-%016llx",
             (unsigned long long)hash);
    return address;
}

/* What the probe has made resident since it started. */
static inline int64_t watch_resident_bytes(const struct wire_watch *watch)
{
    return watch->table_bytes + (int64_t)(watch->trace.site_count * sizeof(struct wire_site) +
                                          watch->trace.place_count * sizeof(struct wire_place) +
                                          watch->trace.module_count * sizeof(struct wire_module));
}

#endif
