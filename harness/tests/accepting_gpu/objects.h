/* A stand-in GPU driver that accepts every call and runs none. It notes each command that would have reached
 * outside the memory that the process owns on the card. */
#ifndef CLLEAK_TESTS_ACCEPTING_GPU_OBJECTS_H
#define CLLEAK_TESTS_ACCEPTING_GPU_OBJECTS_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

#include "wire/functions.h"

enum {
    MOST_KERNEL_ARGUMENTS = 8,
    DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES = 0x204D,
    DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES = 0x204E,
    SEMAPHORE_HANDLE_OPAQUE_FD = 0x2055,
    EXTERNAL_MEMORY_HANDLE_DMA_BUF = 0x2067,
};

/* Every argument of OpenCL fits a word. */
struct request {
    const struct function *function;
    uintptr_t words[MOST_ARGUMENTS];
};

struct object {
    const cl_icd_dispatch *dispatch;
    int references;
    int imported_fd;       /* of a semaphore; CLLEAK_ACCEPTING_KEEPS_FDS leaves it open */
    unsigned long context; /* its serial number */
    struct object *parent; /* of a sub-buffer, an image over a buffer or a kernel */

    char *bytes; /* of a memory object or a shared block; NULL if there is no room */
    size_t size;
    size_t room;                  /* from its start to the end of the outermost object around it */
    size_t pixels[3], pixel_size; /* the latter is 0 unless it is an image */
    void (*on_release)(struct object *, void *);
    void *user_data;
    struct object *next_block;

    char *text; /* a program's source, or a kernel's name */
    struct kernel_argument {
        bool is_set;
        size_t room; /* if it is memory */
    } arguments[MOST_KERNEL_ARGUMENTS];
};

extern cl_icd_dispatch dispatch;
extern struct object platform, device;

/* The first argument of that kind, or 0. */
uintptr_t request_word(const struct request *request, enum opencl_type type);
/* It has every extension whose calls a sequence can make, exports semaphores and imports memory. */
bool is_offered(const struct function *function);
bool request_is(const struct request *request, const char *name);

struct object *object_create(const struct request *request);
void object_release(struct object *object);
/* The shared block that the address is in, or NULL. */
struct object *block_at(const void *address);

/* Why a card that ran the command would fault, or NULL. */
const char *overrun_of(const struct request *command);
cl_int query_answer(const struct request *request);

#endif
