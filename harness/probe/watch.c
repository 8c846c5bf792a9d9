/* The probe in a program that knows nothing of it. clleak watch preloads it. */
#include "probe/watch.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "probe/dynamic_section.h"
#include "probe/heap/blocks.h"
#include "probe/heap/kinds.h"
#include "probe/heap/sanitizer.h"
#include "probe/heap/tallies.h"
#include "probe/library.h"
#include "probe/mmap.h"
#include "probe/opencl/drivers.h"
#include "probe/opencl/entries.h"
#include "probe/opencl/ledger.h"
#include "probe/opencl/recorder.h"
#include "probe/opencl/routes.h"
#include "probe/own_memory.h"
#include "probe/probe.h"
#include "probe/python.h"
#include "probe/resident.h"
#include "probe/scan/schedule.h"
#include "probe/side_stack.h"
#include "probe/sites.h"
#include "probe/system.h"
#include "probe/threads.h"
#include "probe/watch_link.h"
#include "probe/watch_marks.h"

/* A cycle is a kernel launch, unless another call is repeated far more often. */
enum {
    CALLS_THAT_A_LAUNCH_IS_WORTH = 64,
    FEWEST_CALLS_OF_A_LOOP = 32
};

/* Reading RSS costs a tenth of a quick cycle, so after the start it is read no more often than this. A
 * thousand readings a run are as good as any more. */
enum {
    NANOSECONDS_BETWEEN_RSS_READINGS = 200000,
    CYCLES_THAT_ALL_READ_RSS = 1024
};

void (*watch_before_call)(enum function_index call);

static char folder[PATH_MAX];
static bool does_work[CALL_COUNT], may_be_a_cycle[CALL_COUNT];
static uint32_t named_cycle_function = WATCH_KERNEL_LAUNCH; /* by --cycle-on */
static uint32_t libraries_at_start;
static bool records_calls;
static PROBE_THREAD_LOCAL bool has_opened_driver;

/* The lock guards the rest. */
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static atomic_bool has_begun;
static bool has_tried_to_attach;
static struct wire_watch *watch;
static atomic_bool clleak_listens;
static struct {
    int64_t last_cycle, last_rss_reading;
    uint64_t cycle_of_rss_reading;
    uint64_t launches, launches_head_start, launches_since_cycle;
} state;

/* Visits would otherwise never end in a program that makes no OpenCL calls. */
static void sweep_on_request(void)
{
    if (!atomic_exchange(&watch->trace.wants_sweep, false))
        return;
    program_activity++;
    schedule_sweep_now();
}

static void attach(void)
{
    has_tried_to_attach = true;
    watch = watch_link_create();
    if (!watch) {
        watch_link_connect(folder);
        return;
    }
    watch->cycle_function = named_cycle_function;
    inside_probe = true;
    probe_start(&watch->probes);
    inside_probe = false;
    probe_prove_heap(&watch->probes);
    watch->is_python = python_find();
    watch->trace.modules_before_driver = watch->trace.modules_with_driver = libraries_at_start;
    watch->trace.trimmed_bytes = -1;
    watch->trace.has_sanitizer = watch->probes.has_sanitizer;
    ledger_lock();
    ledger_count_in(&watch->holdings);
    own_memory_count_in(&watch->table_bytes);
    ledger_unlock();
    tallies_share(&watch->heap);
    mmap_keep_own_mappings_in(&watch->own_mappings);
    kinds_prepare();
    blocks_forget_sites();
    sites_start(&watch->trace);
    blocks_call_on_request(sweep_on_request, &watch->trace.wants_sweep);
    clleak_listens = watch_link_connect(folder);
}

static void failed_leak_check(void)
{
    watch_mark(MARK_LEAK_CHECK);
}

static void prepare_for_calls(void *unused)
{
    if (!has_begun && !watch)
        attach();
    if (!has_begun && watch) {
        /* Again, now that the C++ library may be there. */
        probe_prove_heap(&watch->probes);
        watch->is_python = python_find();
        if (records_calls) {
            /* Touched now, or it would show as growth while it fills. */
            memset(&watch->calls, 0, sizeof watch->calls);
            recorder_start(program_call_parts(&watch->calls), NULL);
        }
        blocks_take_stacks(STACKS_ON_TRIAL_TOO);
        sanitizer_report_leak_check_to(failed_leak_check);
        watch->uses_opencl = true;
        dlerror();
    }
    has_begun = true;
}

static void begin_opencl(void)
{
    pthread_mutex_lock(&lock);
    side_stack_run(prepare_for_calls, NULL);
    pthread_mutex_unlock(&lock);
}

static void take_sample(struct wire_sample *sample, uint64_t cycle)
{
    int64_t now = clock_nanoseconds();
    sample->nanoseconds = cycle > 1 ? now - state.last_cycle : 0;
    state.last_cycle = now;
    sample->rss = -1;
    if (cycle <= CYCLES_THAT_ALL_READ_RSS ||
        (now - state.last_rss_reading >= NANOSECONDS_BETWEEN_RSS_READINGS &&
         (cycle - state.cycle_of_rss_reading) * CYCLES_THAT_ALL_READ_RSS >= cycle)) {
        int64_t rss = resident_read();
        rss = rss < 0 && watch_link_is_ours() ? resident_read_anew() : rss;
        sample->rss = rss < 0 ? -1 : rss - watch_resident_bytes(watch);
        state.last_rss_reading = now;
        state.cycle_of_rss_reading = cycle;
    }

    struct wire_level heap = tallies_read();
    sample->objects = wire_references(&watch->holdings);
    sample->heap = heap.bytes;
    sample->heap_blocks = heap.count;
}

static void pause_for_clleak(enum watch_token reason)
{
    /* A thread that was cancelled here would leave the lock held. */
    int may_be_cancelled;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &may_be_cancelled);
    clleak_listens = watch_link_pause(reason);
    pthread_setcancelstate(may_be_cancelled, NULL);
}

static void begin_cycle(void)
{
    uint64_t cycle = watch->cycles_done + 1;
    take_sample(&watch->ring[cycle % WIRE_RING_SIZE], cycle);
    watch->cycles_done = cycle;
    state.launches_since_cycle = 0;
    if (cycle < watch->batch_end)
        return;
    watch->trace.allocator_free_bytes = watch->wants_allocator ? probe_allocator_free_bytes() : -1;
    watch->probes.ledger_is_a_layer = routes_have_layer();
    pause_for_clleak(WATCH_TOKEN_PAUSE);
}

static void attach_for_marks(void *unused)
{
    attach();
    dlerror();
}

struct wire_watch *watch_join(void)
{
    pthread_mutex_lock(&lock);
    if (!has_tried_to_attach)
        side_stack_run(attach_for_marks, NULL);
    pthread_mutex_unlock(&lock);
    return clleak_listens ? watch : NULL;
}

uint32_t watch_send_mark(enum test_mark mark, const char *name, uint32_t value, uint32_t site)
{
    pthread_mutex_lock(&lock);
    struct wire_tests *tests = &watch->tests;
    tests->mark = mark;
    tests->value = value;
    tests->site = site;
    tests->name[0] = '\0';
    strncat(tests->name, name, sizeof tests->name - 1);
    if (clleak_listens)
        pause_for_clleak(WATCH_TOKEN_MARK);
    uint32_t answer = clleak_listens ? tests->answer : 0;
    pthread_mutex_unlock(&lock);
    return answer;
}

static uint64_t weight_as_cycle(uint32_t function)
{
    return function < CALL_COUNT ? watch->call_counts[function]
                                 : state.launches_head_start + CALLS_THAT_A_LAUNCH_IS_WORTH * state.launches;
}

/* Another function takes over only with twice the weight, so that this happens seldom. Launches also do once
 * they go on alone, as they do after an upload. */
static bool begins_a_cycle(enum function_index call)
{
    if (named_cycle_function != WATCH_KERNEL_LAUNCH)
        return true;
    state.launches += functions[call].is_launch;
    state.launches_since_cycle += functions[call].is_launch;
    if (state.launches_since_cycle > FEWEST_CALLS_OF_A_LOOP)
        state.launches_head_start = 2 * weight_as_cycle(watch->cycle_function);
    uint32_t function = functions[call].is_launch ? WATCH_KERNEL_LAUNCH : call;
    uint64_t weight = weight_as_cycle(function);
    if (weight > FEWEST_CALLS_OF_A_LOOP && weight > 2 * weight_as_cycle(watch->cycle_function)) {
        watch->cycles_done = watch->batch_end = 0;
        watch->cycle_function = function;
        watch->cycle_changes++;
    }
    return function == watch->cycle_function;
}

static void before_call(enum function_index call)
{
    int callers_errno = errno;
    /* A process that only checks for devices, before it starts another to do the work, needs no result. */
    bool only_lists = call == CALL_clGetPlatformIDs || call == CALL_clGetDeviceIDs;
    if (!has_begun) {
        watch_mark(MARK_SEARCH);
        if (!only_lists || may_be_a_cycle[call])
            begin_opencl();
    }
    if (watch && !watch->shows_calls)
        watch->shows_calls = true;
    if (watch && has_begun)
        atomic_fetch_add_explicit(&watch->call_counts[call], 1, memory_order_relaxed);
    if (watch && watch->trace.driver_count > 1)
        atomic_fetch_add_explicit(&watch->calls_by_driver[current_driver], 1, memory_order_relaxed);
    if (watch_before_call && has_begun && clleak_listens)
        watch_before_call(call);
    if (does_work[call] && clleak_listens)
        schedule_look_at_heap();
    if (may_be_a_cycle[call]) {
        pthread_mutex_lock(&lock);
        if (watch && clleak_listens && begins_a_cycle(call))
            begin_cycle();
        pthread_mutex_unlock(&lock);
    }
    errno = callers_errno;
}

static void found_device(void)
{
    watch_mark(MARK_DEVICE);
}

static void missed_calls(void)
{
    int callers_errno = errno;
    begin_opencl();
    if (watch)
        watch->ways_past_probe++;
    errno = callers_errno;
}

static void opened_driver(void)
{
    if (!has_opened_driver)
        missed_calls();
    has_opened_driver = true;
}

/* A loader opens its drivers and then its layers, in one thread. */
static void became_layer(void)
{
    if (has_opened_driver && watch)
        watch->ways_past_probe--;
    has_opened_driver = false;
}

static void note_loader(void *unused)
{
    library_identify_at(routes_current_loader(), &watch->loader);
}

static void created(enum object_type type, const void *handle)
{
    if (type != OBJECT_CONTEXT && type != OBJECT_QUEUE)
        return;
    found_device();
    pthread_mutex_lock(&lock);
    if (watch && drivers_note(&watch->trace, type, handle)) {
        side_stack_run(note_loader, NULL);
        watch->device_changes++;
    }
    pthread_mutex_unlock(&lock);
    /* The call that makes a context has no object that would have said it. */
    current_driver = drivers_number_of(handle);
}

/* The child gets a result of its own if it goes on to use OpenCL. */
static void start_over_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    sites_forget();
    blocks_forget_threads();
    schedule_forget();
    threads_forget();
    recorder_forget();
    drivers_forget();
    routes_forget_lock();
    tallies_unshare();
    mmap_keep_own_mappings_in(NULL);
    own_memory_count_in(NULL);
    ledger_count_in(NULL);
    ledger_forget_sites();
    ledger_unlock();
    resident_close(watch && watch_link_close(watch));
    watch_mark(MARK_OTHERS);
    watch = NULL;
    has_begun = has_opened_driver = has_tried_to_attach = false;
    clleak_listens = false;
    memset(&state, 0, sizeof state);
}

/* What pthread_atfork calls. The probe's handlers must come first, or those of a library would count the
 * child's blocks in the parent's memory. */
PROBE_EXPORT int add_fork_handlers(void (*prepare)(void), void (*in_parent)(void), void (*in_child)(void),
                                   void *library) __asm__("__register_atfork");
PROBE_EXPORT int add_fork_handlers(void (*prepare)(void), void (*in_parent)(void), void (*in_child)(void),
                                   void *library)
{
    static atomic_bool has_own;
    __typeof__(add_fork_handlers) *next = dynamic_next_function("__register_atfork");
    if (!atomic_exchange(&has_own, true))
        next(ledger_lock, ledger_unlock, start_over_in_child, NULL);
    return next(prepare, in_parent, in_child, library);
}

static void choose_calls(const char *cycle_function)
{
    for (enum function_index call = 0; call < CALL_COUNT; call++) {
        const struct function *function = &functions[call];
        does_work[call] = function->effect == EFFECT_CREATE || function->effect == EFFECT_BUILD ||
                          function_is_command(function);
        may_be_a_cycle[call] = does_work[call] && !cycle_function;
        if (cycle_function && strcmp(cycle_function, functions[call].name) == 0) {
            may_be_a_cycle[call] = true;
            named_cycle_function = call;
        }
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
    watch_marks_start(chosen_folder);
    choose_calls(getenv(WATCH_CYCLE_VARIABLE));
    records_calls = getenv(WATCH_RECORD_VARIABLE) != NULL;
    libraries_at_start = (uint32_t)library_count();
    entries_observer =
        (struct observer){before_call, found_device, created, opened_driver, became_layer, missed_calls};
    add_fork_handlers(NULL, NULL, NULL, NULL);
    sanitizer_report_leak_check_to(failed_leak_check);
    /* The first process is measured from its start, in case none ever uses OpenCL. */
    if (strtol(root, NULL, 10) == getpid())
        attach();
    else
        watch_mark(MARK_OTHERS);
    dlerror();
    errno = programs_errno;
}
