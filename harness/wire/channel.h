/* The memory that clleak shares with one worker.
 *
 * They take turns. clleak fills in the request and starts the worker. A worker that cycles a case sends one
 * byte on the socket whenever it stands still, and waits for one back; in between it runs up to
 * `batch_end`. The samples are in clleak's hands even if the worker is killed. */
#ifndef CLLEAK_WIRE_CHANNEL_H
#define CLLEAK_WIRE_CHANNEL_H

#include <stdatomic.h>

#include "wire/calls.h"

/* Asks a worker that hangs for its stack. */
#define WIRE_HANG_SIGNAL (SIGRTMIN + 3)

enum {
    /* Raised with every change to these records; clleak and its worker come from one build. */
    WIRE_VERSION = 8,
    WIRE_MEMORY_FD = 3,
    WIRE_SOCKET_FD = 4,
    WIRE_PATH_SIZE = 4096,
    WIRE_TEXT_SIZE = 512,
    WIRE_MOST_DEVICES = 64,
    WIRE_MOST_PARAMETERS = 4,
    WIRE_RING_SIZE = 4096,
    WIRE_BACKTRACE_FRAMES = 64,
    WIRE_BACKTRACE_MODULES = 12,
};

enum wire_task {
    TASK_DESCRIBE_CASE,
    TASK_LIST_DEVICES,
    TASK_CYCLE_CASE,
    TASK_TRACE_CASE,
    TASK_SCREEN
};

enum wire_ending {
    ENDING_NONE, /* still running, or died without a word */
    ENDING_DONE,
    ENDING_SKIPPED,
    ENDING_FAILED,
    ENDING_OUT_OF_RESOURCES,
};

enum wire_device_type {
    DEVICE_OTHER,
    DEVICE_CPU,
    DEVICE_GPU,
    DEVICE_ACCELERATOR
};

enum wire_limit {
    LIMIT_NONE,
    LIMIT_OF_BUFFER_BYTES,
    LIMIT_OF_COMMANDS,
    LIMIT_OF_REFERENCES /* plus the type of object */
};

struct wire_request {
    enum wire_task task;
    char module[WIRE_PATH_SIZE];
    char library[WIRE_PATH_SIZE];
    char scratch_folder[WIRE_PATH_SIZE];
    uint32_t device_number; /* among all devices of the driver */
    uint32_t no_execute;
    uint32_t
        leaves_no_core; /* explore provokes crashes by the dozen, and a core file of one has over 100 MB */
    uint32_t follows_all_blocks; /* so that a scan can tell free memory, whose pointers are stale */
    uint64_t parameters[WIRE_MOST_PARAMETERS];
    /* The worker starts no cycle that could take it past one of these. Zero is no limit. */
    struct wire_holdings most_held;
};

struct wire_parameter {
    char name[32];
    char summary[WIRE_TEXT_SIZE];
    uint64_t value, least, most;
};

struct wire_case {
    char summary[WIRE_TEXT_SIZE];
    char needs[WIRE_TEXT_SIZE];
    char twin[WIRE_TEXT_SIZE];
    char fix[WIRE_TEXT_SIZE];
    uint32_t pace;
    uint32_t parameter_count;
    struct wire_parameter parameters[WIRE_MOST_PARAMETERS];
};

struct wire_device {
    char name[WIRE_TEXT_SIZE];
    char vendor[WIRE_TEXT_SIZE];
    char version[WIRE_TEXT_SIZE];
    char driver_version[WIRE_TEXT_SIZE];
    char platform[WIRE_TEXT_SIZE];
    char platform_version[WIRE_TEXT_SIZE];
    char pci_address[32];
    uint32_t pci_domain_is_unknown; /* and is given as 0 */
    char uuid[40];
    uint64_t memory_size;
    enum wire_device_type type;
};

struct wire_library {
    char path[WIRE_PATH_SIZE];
    char build_id[129];
};

struct wire_module {
    uint64_t start, end, bias;
    struct wire_library library;
};

struct wire_backtrace {
    uint32_t depth, module_count;
    char call[WIRE_CALL_SIZE];
    uint64_t frames[WIRE_BACKTRACE_FRAMES];
    struct wire_module modules[WIRE_BACKTRACE_MODULES];
};

struct wire_listing {
    struct wire_library driver;
    struct wire_library loader;
    uint32_t device_count;
    struct wire_device devices[WIRE_MOST_DEVICES];
};

struct wire_channel {
    uint32_t version;

    /* Written by clleak. */
    struct wire_request request;
    uint64_t batch_end; /* 0: tear down and exit */

    /* Written by the worker. */
    _Atomic enum wire_ending ending;
    char message[2048];
    struct wire_case description;
    struct wire_listing listing;
    struct wire_probe_status probes;
    struct wire_holdings holdings;      /* at the end of the latest cycle */
    struct wire_holdings live_holdings; /* at this moment, or that of a crash */
    int64_t probe_bytes;                /* of address space that is the instrument's */
    uint32_t object_limit; /* of `most_held`, that one more cycle would exceed; an enum wire_limit */
    _Atomic uint64_t cycles_done;
    struct wire_sample ring[WIRE_RING_SIZE]; /* cycle N is at N % WIRE_RING_SIZE */
    struct wire_case_calls calls;
    struct wire_backtrace backtrace;
};

#endif
