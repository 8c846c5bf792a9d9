#include "worker/steps.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>

#include "probe/heap/malloc.h"
#include "probe/system.h"
#include "worker/link.h"

/* Every parameter of OpenCL is an integer or a pointer, so one type of call serves them all. */
typedef uintptr_t word;
typedef word any_function(word, word, word, word, word, word, word, word, word, word, word, word, word, word,
                          word, word);

static struct wire_screen *screen;
static const struct clleak_env *device;
static any_function *addresses[FUNCTION_COUNT];
static size_t binary_sizes[SCREEN_VARIABLES];
static alignas(128) char output[SCREEN_OUTPUT_BYTES];

void steps_prepare(struct wire_screen *shared, const struct clleak_env *env)
{
    screen = shared;
    device = env;
    void *host = mmap(NULL, SCREEN_HOST_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (host == MAP_FAILED || sizeof(word) != sizeof(cl_ulong))
        link_end(ENDING_FAILED, "call sequences need a 64-bit process with 1 GiB of free address space");
    screen->data[VARIABLE_PLATFORM] = (word)env->platform;
    screen->data[VARIABLE_DEVICE] = (word)env->device;
    screen->data[VARIABLE_CONTEXT] = (word)env->context;
    screen->data[VARIABLE_QUEUE] = (word)env->queue;
    screen->data[VARIABLE_HOST] = (word)host;
}

static void do_nothing(void)
{
}

static word value_of(struct wire_operand operand)
{
    switch (operand.kind) {
    case OPERAND_ADDRESS:
        return (word)&screen->data[operand.index];
    case OPERAND_OUTPUT:
        return (word)output;
    case OPERAND_CALLBACK:
        return (word)do_nothing;
    case OPERAND_BINARY_SIZE:
        return (word)&binary_sizes[operand.index];
    default:
        return screen->data[operand.index] + operand.number;
    }
}

static any_function *address_of(const struct function *function)
{
    any_function **address = &addresses[function - functions];
    if (!*address)
        *address =
            (any_function *)(function->extension
                                 ? clGetExtensionFunctionAddressForPlatform(device->platform, function->name)
                                 : dlsym(RTLD_DEFAULT, function->name));
    if (!*address)
        link_end(ENDING_SKIPPED, "the driver has no %s", function->name);
    return *address;
}

static word call(const struct screen_step *step, const word *a)
{
    const struct function *function = &functions[step->function];
    any_function *address = address_of(function);
    heap_fail_allocation(step->failing_allocation);
    word result = address(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12],
                          a[13], a[14], a[15]);
    if (heap_fail_allocation(0) > 0) {
        screen->lacks_allocation = true;
        link_end(ENDING_SKIPPED, "the call makes fewer allocations");
    }
    cl_int status = result || function->result == TYPE_NONE ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (function->result == TYPE_STATUS)
        status = (cl_int)result;
    else if (step->status_word)
        memcpy(&status, &screen->data[step->status_word], sizeof status);
    if (step->expected_status < 0 && (status == CL_SUCCESS || (function->result != TYPE_STATUS && result)))
        link_end(ENDING_SKIPPED, "the driver accepts a call that it should refuse");
    if (step->expected_status == CL_SUCCESS && status != CL_SUCCESS)
        link_end(ENDING_FAILED, "%s gave %s", function->name, status_name(status));
    return result;
}

static void number_source(char *source)
{
    int length = snprintf(source, NUMBERING_LENGTH, "enum { cycle_number = %d };",
                          (int)(clock_nanoseconds() / 1000 % INT32_MAX));
    memset(source + length, '\n', (size_t)(NUMBERING_LENGTH - length));
}

static void run_step(const struct screen_step *step)
{
    word arguments[MOST_ARGUMENTS];
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        arguments[i] = value_of(step->operands[i]);
    screen->current_step = (uint32_t)(step - screen->steps);
    word result = arguments[0];
    if (step->kind == STEP_CALL)
        result = call(step, arguments);
    if (step->kind == STEP_BUILD_BINARY)
        result = (word)clleak_build_binary(device, (const char *)arguments[0], &binary_sizes[step->result]);
    if (step->kind == STEP_NUMBER_SOURCE)
        number_source((char *)arguments[0]);
    if (step->result)
        screen->data[step->result] = result;
}

/* Returns the first step of another thread. */
static void *run_thread(void *first)
{
    struct screen_step *step = first;
    for (uint32_t thread = step->thread; step < screen->steps + screen->step_count && step->thread == thread;
         step++)
        run_step(step);
    return step;
}

void steps_run(void)
{
    for (void *step = screen->steps; step < (void *)(screen->steps + screen->step_count);) {
        pthread_t thread;
        if (((struct screen_step *)step)->thread == 0)
            step = run_thread(step);
        else if (pthread_create(&thread, NULL, run_thread, step) != 0 || pthread_join(thread, &step) != 0)
            link_end(ENDING_FAILED, "a thread does not start");
    }
}
