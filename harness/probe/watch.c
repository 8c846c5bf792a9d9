/* The probe in a program that knows nothing of it. clleak watch preloads it. */
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "probe/heap.h"
#include "probe/library.h"
#include "probe/opencl/device.h"
#include "probe/opencl/entries.h"
#include "probe/opencl/ledger.h"
#include "probe/probe.h"
#include "probe/resident.h"
#include "probe/sites.h"
#include "probe/system.h"
#include "probe/table.h"
#include "probe/tallies.h"
#include "probe/watch.h"

/* Reading RSS costs a tenth of a quick cycle, so after the start it is read no more often than this. */
enum {
    NANOSECONDS_BETWEEN_RSS_READINGS = 200000,
    CYCLES_THAT_ALL_READ_RSS = 1024
};

static char folder[PATH_MAX], others_mark[PATH_MAX];
static bool starts_a_cycle[CALL_COUNT], takes_a_reference[CALL_COUNT];
static uint32_t libraries_at_start;
static PROBE_THREAD_LOCAL char place[TRACE_PLACE_SIZE];

/* The lock guards the rest. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool has_begun;
static struct wire_watch *watch;
static bool clleak_listens;
static struct {
    int64_t last_cycle, last_rss_reading;
    uint64_t cycles_with_heap_stacks;
    enum object_type device_from; /* a context or a queue, once `device_changes` is not 0 */
} state;

static void attach(void)
{
    watch = watch_link_create();
    if (!watch)
        return;
    probe_start(&watch->probes);
    probe_prove_heap(&watch->probes);
    probe_list_functions(watch->functions);
    watch->is_python = python_find();
    watch->trace.modules_before_driver = watch->trace.modules_with_driver = libraries_at_start;
    watch->trace.trimmed_bytes = -1;
    ledger_lock();
    ledger_count_in(&watch->holdings);
    table_count_bytes_in(&watch->table_bytes);
    ledger_unlock();
    tallies_share(&watch->heap);
    sites_start(&watch->trace);
    clleak_listens = watch_link_connect(folder);
}

static void begin_opencl(void)
{
    pthread_mutex_lock(&lock);
    if (!has_begun && !watch)
        attach();
    if (!has_begun && watch) {
        /* Again, now that the C++ library may be there. */
        probe_prove_heap(&watch->probes);
        library_identify_at(entries_find_loader(), &watch->loader);
        watch->uses_opencl = true;
        dlerror();
    }
    has_begun = true;
    pthread_mutex_unlock(&lock);
}

static void take_sample(struct wire_sample *sample, uint64_t cycle)
{
    int64_t now = clock_nanoseconds();
    sample->nanoseconds = cycle > 1 ? now - state.last_cycle : 0;
    state.last_cycle = now;
    sample->rss = -1;
    if (cycle <= CYCLES_THAT_ALL_READ_RSS ||
        now - state.last_rss_reading >= NANOSECONDS_BETWEEN_RSS_READINGS) {
        sample->rss = resident_read() - watch_resident_bytes(watch);
        state.last_rss_reading = now;
    }
    struct wire_holdings holdings = ledger_read();
    struct wire_level heap = tallies_read();
    sample->objects = wire_references(&holdings);
    sample->heap = heap.bytes;
    sample->heap_blocks = heap.count;
}

static void begin_cycle(void)
{
    uint64_t cycle = watch->cycles_done + 1;
    take_sample(&watch->ring[cycle % WIRE_RING_SIZE], cycle);
    watch->cycles_done = cycle;
    state.cycles_with_heap_stacks = watch->trace.follows_heap ? state.cycles_with_heap_stacks + 1 : 0;
    blocks_cycle_ended(state.cycles_with_heap_stacks);
    if (cycle < watch->batch_end)
        return;
    watch->trace.allocator_free_bytes = watch->wants_allocator ? probe_allocator_free_bytes() : -1;
    watch->probes.ledger_is_a_layer = entries_use_layer();
    /* A thread that was cancelled here would leave the lock held. */
    int may_be_cancelled;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &may_be_cancelled);
    clleak_listens = watch_link_pause();
    pthread_setcancelstate(may_be_cancelled, NULL);
    if (!clleak_listens)
        watch_switch_stacks_off(watch);
}

static const char *before_call(enum call call)
{
    int callers_errno = errno;
    if (!has_begun)
        begin_opencl();
    if (watch)
        atomic_fetch_add_explicit(&watch->call_counts[call], 1, memory_order_relaxed);
    if (starts_a_cycle[call]) {
        pthread_mutex_lock(&lock);
        if (watch && clleak_listens)
            begin_cycle();
        pthread_mutex_unlock(&lock);
    }
    bool has_place = false;
    /* Not for a release, which may come while the interpreter takes a frame apart. */
    if (takes_a_reference[call] && sites_are_on() && !current_call) {
        inside_probe = true;
        has_place = python_place(place, sizeof place);
        inside_probe = false;
    }
    errno = callers_errno;
    return has_place ? place : NULL;
}

static void created(enum object_type type, const void *handle)
{
    if (type != OBJECT_CONTEXT && type != OBJECT_QUEUE)
        return;
    pthread_mutex_lock(&lock);
    cl_device_id devices[WIRE_MOST_DEVICES] = {NULL};
    if (watch && type == OBJECT_CONTEXT && watch->device_changes == 0)
        api_below.clGetContextInfo((cl_context)handle, CL_CONTEXT_DEVICES, sizeof devices, (void *)devices,
                                   NULL);
    if (watch && type == OBJECT_QUEUE && state.device_from != OBJECT_QUEUE)
        api_below.clGetCommandQueueInfo((cl_command_queue)handle, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                                        (void *)devices, NULL);
    if (watch && devices[0]) {
        watch->device = (struct wire_device){0};
        device_describe(devices[0], &watch->device);
        /* Every OpenCL object starts with a pointer to its driver's table of functions. */
        library_identify_at((const void *)(*(const cl_icd_dispatch *const *)devices[0])->clCreateContext,
                            &watch->driver);
        state.device_from = type;
        watch->device_changes++;
    }
    pthread_mutex_unlock(&lock);
}

/* The child gets a result of its own if it goes on to use OpenCL. */
static void start_over_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    sites_forget();
    blocks_forget();
    tallies_unshare();
    table_count_bytes_in(NULL);
    ledger_count_in(NULL);
    ledger_unlock();
    resident_close(watch && watch_link_close(watch));
    mkdir(others_mark, 0700);
    watch = NULL;
    has_begun = false;
    clleak_listens = false;
    memset(&state, 0, sizeof state);
}

static void choose_calls(const char *cycle_function)
{
    static const char *const takers[] = {"clCreate",   "clEnqueue", "clRetain",
                                         "clSVMAlloc", "clClone",   "clLink"};
    for (enum call call = 0; call < CALL_COUNT; call++) {
        bool is_launch = call == CALL_clEnqueueNDRangeKernel || call == CALL_clEnqueueTask ||
                         call == CALL_clEnqueueNativeKernel || call == CALL_clEnqueueCommandBufferKHR;
        starts_a_cycle[call] = cycle_function ? strcmp(cycle_function, call_names[call]) == 0 : is_launch;
        for (size_t i = 0; i < sizeof takers / sizeof *takers; i++)
            takes_a_reference[call] |= strncmp(call_names[call], takers[i], strlen(takers[i])) == 0;
    }
}

__attribute__((constructor)) static void start(void)
{
    int programs_errno = errno;
    const char *chosen_folder = getenv(WATCH_FOLDER_VARIABLE);
    const char *root = getenv(WATCH_ROOT_VARIABLE);
    if (!chosen_folder || !root)
        return;
    snprintf(folder, sizeof folder, "%s", chosen_folder);
    snprintf(others_mark, sizeof others_mark, "%s/" WATCH_OTHERS_MARK, chosen_folder);
    choose_calls(getenv(WATCH_CYCLE_VARIABLE));
    libraries_at_start = (uint32_t)library_count();
    entries_observer = (struct observer){before_call, created};
    pthread_atfork(ledger_lock, ledger_unlock, start_over_in_child);
    /* The first process is measured from its start, in case none ever uses OpenCL. */
    if (strtol(root, NULL, 10) == getpid())
        attach();
    else
        mkdir(others_mark, 0700);
    dlerror();
    errno = programs_errno;
}
