#include <clleak/case.h>
#include <stdbool.h>

/* Spelt out, because headers differ in whether they declare the extensions. */
enum {
    SEMAPHORE_TYPE = 0x203D,
    BINARY = 1,
    EXPORT_TYPES = 0x203F,
    DEVICE_IMPORT_TYPES = 0x204D,
    DEVICE_EXPORT_TYPES = 0x204E,
    OPAQUE_FD = 0x2055,
    SYNC_FD = 0x2058
};
typedef cl_int command(cl_command_queue, cl_uint, void *const *, const cl_ulong *, cl_uint, const cl_event *,
                       cl_event *);
static void *(*create)(cl_context, const cl_ulong *, cl_int *);
static cl_int (*get_handle)(void *, cl_device_id, cl_uint, size_t, void *, size_t *);
static cl_int (*release)(void *);
static command *enqueue_signal;
static command *enqueue_wait;
static cl_uint handle_type;

static bool lists(cl_device_id device, cl_device_info name, cl_uint wanted)
{
    cl_uint types[32] = {0};
    CHECK(clGetDeviceInfo(device, name, sizeof types, types, NULL));
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (types[i] == wanted)
            return true;
    return false;
}

static bool goes_both_ways(cl_device_id device, cl_uint type)
{
    return lists(device, DEVICE_EXPORT_TYPES, type) && lists(device, DEVICE_IMPORT_TYPES, type);
}

static void setup(const struct clleak_env *env)
{
    handle_type = goes_both_ways(env->device, OPAQUE_FD) ? OPAQUE_FD : SYNC_FD;
    if (!goes_both_ways(env->device, handle_type))
        clleak_skip("needs semaphores that are exported and imported as fds");
    clleak_look_up(env, "clCreateSemaphoreWithPropertiesKHR", &create);
    clleak_look_up(env, "clGetSemaphoreHandleForTypeKHR", &get_handle);
    clleak_look_up(env, "clEnqueueSignalSemaphoresKHR", &enqueue_signal);
    clleak_look_up(env, "clEnqueueWaitSemaphoresKHR", &enqueue_wait);
    clleak_look_up(env, "clReleaseSemaphoreKHR", &release);
}

static void cycle(const struct clleak_env *env)
{
    cl_int status;
    void *exported =
        create(env->context, (cl_ulong[]){SEMAPHORE_TYPE, BINARY, EXPORT_TYPES, handle_type, 0, 0}, &status);
    CHECK(status);
    CHECK(enqueue_signal(env->queue, 1, &exported, NULL, 0, NULL, NULL));
    CHECK(clFlush(env->queue));
    int fd;
    CHECK(get_handle(exported, env->device, handle_type, sizeof fd, &fd, NULL));
    /* From here on the fd is the driver's to close. */
    void *imported =
        create(env->context, (cl_ulong[]){SEMAPHORE_TYPE, BINARY, handle_type, (cl_ulong)fd, 0}, &status);
    CHECK(status);
    CHECK(enqueue_wait(env->queue, 1, &imported, NULL, 0, NULL, NULL));
    CHECK(clFinish(env->queue));
    CHECK(release(imported));
    CHECK(release(exported));
}

CLLEAK_CASE(
        .summary = "A semaphore that is exported as an fd and imported again is freed, and the fd is closed.",
        .needs = CLLEAK_OPENCL_1_2, .extension = "cl_khr_external_semaphore", .setup = setup, .cycle = cycle);
