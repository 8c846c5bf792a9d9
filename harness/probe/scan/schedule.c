#include "probe/scan/schedule.h"

#include <errno.h>
#include <pthread.h>

#include "probe/heap/kinds.h"
#include "probe/heap/tallies.h"
#include "probe/scan/scan.h"
#include "probe/side_stack.h"
#include "probe/unwind.h"

enum {
    /* The first sight of a kind, and two rises. */
    HIGHS_OF_A_RISING_KIND = 3,
    LEAST_ACTIVITY_BETWEEN_SWEEPS = 4,
    /* Besides, a sweep is due whenever the activity has doubled. */
    NEW_BLOCKS_FOR_A_SWEEP = 16,
    NEW_BYTES_FOR_A_SWEEP = 64 << 10,
    FALL_THAT_STARTS_OVER = 1 << 20,
    /* A short program must get its proof however slow the machine is. Later ones get a share of the time. */
    FREE_SWEEPS = 16,
    WAIT_IN_DURATIONS = 40,
    /* A compiler's sites become due one after another, and the first of them may use up the free scans. */
    LATER_FREE_SCANS_OF_A_DRIVER = 2,
    /* A variable keeps the last visit's pointer until the new one is stored in it. */
    ACTIVITY_UNTIL_A_RETRY = 8
};

static const unsigned free_scans[SCAN_REASON_COUNT] = {
    [SCAN_FOR_REFERENCES] = 4, [SCAN_FOR_PROGRAMS_HEAP] = 4, [SCAN_FOR_DRIVERS_HEAP] = 2};

static atomic_bool is_busy;
/* What is atomic here is also read by threads that do not have `is_busy`. */
static struct {
    _Atomic uint64_t next_look; /* as activity */
    uint64_t last_sweep, last_scan;
    uint64_t retry;               /* of a scan that fell just short of a proof; 0 for none */
    struct wire_level swept_heap; /* at the last sweep, or after a fall */
    unsigned sweeps, scans[SCAN_REASON_COUNT];
    int64_t next_sweep_time, next_scan_time;
} state;

static int64_t after_waiting(int64_t started)
{
    return started + (WAIT_IN_DURATIONS + 1) * (clock_nanoseconds() - started);
}

static bool sweep_is_due(void)
{
    struct wire_level heap = tallies_read();
    if (heap.bytes < state.swept_heap.bytes - FALL_THAT_STARTS_OVER)
        state.swept_heap = heap;
    bool has_grown = heap.count >= state.swept_heap.count + NEW_BLOCKS_FOR_A_SWEEP ||
                     heap.bytes >= state.swept_heap.bytes + NEW_BYTES_FOR_A_SWEEP;
    return program_activity >= 2 * state.last_sweep ||
           (has_grown && (state.sweeps < FREE_SWEEPS || clock_nanoseconds() >= state.next_sweep_time));
}

static void sweep(void *unused)
{
    int64_t started = clock_nanoseconds();
    kinds_sweep(HIGHS_OF_A_RISING_KIND);
    state.swept_heap = tallies_read();
    state.last_sweep = program_activity;
    state.sweeps++;
    state.next_sweep_time = after_waiting(started);
}

static bool scan_is_due(unsigned reasons)
{
    for (enum scan_reason reason = 0; reason < SCAN_REASON_COUNT; reason++)
        if (reasons & 1U << reason && state.scans[reason] < free_scans[reason])
            return true;
    if (reasons & 1U << SCAN_FOR_DRIVERS_HEAP && program_activity >= state.last_scan + state.last_scan / 4 &&
        state.scans[SCAN_FOR_DRIVERS_HEAP] < free_scans[SCAN_FOR_DRIVERS_HEAP] + LATER_FREE_SCANS_OF_A_DRIVER)
        return true;
    return reasons && clock_nanoseconds() >= state.next_scan_time;
}

static bool a_site_lacks_one_visit(const struct wire_trace *trace)
{
    for (uint32_t i = 1; i < trace_site_count(trace); i++)
        if (trace->sites[i].scanned.lost_visits == LOST_VISITS_FOR_A_LEAK - 1 &&
            !trace->sites[i].scanned.is_distrusted &&
            trace->sites[i].scanned.peaks == LOST_VISITS_FOR_A_LEAK + 1)
            return true;
    return false;
}

struct scan_request {
    enum scan_scope scope;
    enum scan_outcome outcome;
    uintptr_t stack_pointer;
};

static void scan(void *argument)
{
    struct scan_request *request = argument;
    int may_be_cancelled;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &may_be_cancelled);
    inside_probe = true;
    request->outcome =
        scan_for_pointers(request->scope, unwind_reaches_start_of_process() ? request->stack_pointer : 0);
    inside_probe = false;
    pthread_setcancelstate(may_be_cancelled, NULL);
}

__attribute__((noinline)) static enum scan_outcome scan_from_here(enum scan_scope scope)
{
    struct scan_request request = {scope, .stack_pointer = (uintptr_t)__builtin_frame_address(0)};
    side_stack_run(scan, &request);
    return request.outcome;
}

static void scan_rising_sites(void)
{
    int64_t started = clock_nanoseconds();
    unsigned reasons = sites_due_for_scan;
    if (scan_from_here(SCAN_RISING_SITES) == SCAN_MUST_WAIT)
        return;
    sites_due_for_scan = 0;
    state.retry =
        reasons && a_site_lacks_one_visit(sites_trace()) ? program_activity + ACTIVITY_UNTIL_A_RETRY : 0;
    for (enum scan_reason reason = 0; reason < SCAN_REASON_COUNT; reason++)
        state.scans[reason] += reasons >> reason & 1;
    state.last_scan = program_activity;
    state.next_scan_time = after_waiting(started);
}

__attribute__((noinline)) static void look(bool must_sweep)
{
    /* Puts the registers that hold the program's values on its stack. */
    __builtin_unwind_init();
    if (!sites_trace() || current_owner() != OWNER_PROGRAM || atomic_exchange(&is_busy, true))
        return;
    int callers_errno = errno;
    if (must_sweep || program_activity >= state.next_look) {
        state.next_look = program_activity + LEAST_ACTIVITY_BETWEEN_SWEEPS;
        if (must_sweep || sweep_is_due())
            side_stack_run(sweep, NULL);
    }
    if (scan_is_due(sites_due_for_scan) || (state.retry > 0 && program_activity >= state.retry))
        scan_rising_sites();
    errno = callers_errno;
    is_busy = false;
}

void schedule_look_at_heap(void)
{
    if (sites_due_for_scan || program_activity >= state.next_look)
        look(false);
}

void schedule_sweep_now(void)
{
    look(true);
}

void schedule_scan_now(void)
{
    state.next_scan_time = 0;
    schedule_look_at_heap();
}

bool schedule_scan_what_is_left(enum scan_scope scope)
{
    enum {
        MOST_TRIES = 2000,
        MICROSECONDS_BETWEEN_TRIES = 1000
    };
    __builtin_unwind_init();
    enum scan_outcome outcome = SCAN_MUST_WAIT;
    for (int try = 0; try < MOST_TRIES && outcome == SCAN_MUST_WAIT; try++) {
        if (try > 0)
            usleep(MICROSECONDS_BETWEEN_TRIES);
        if (atomic_exchange(&is_busy, true))
            continue;
        outcome = scan_from_here(scope);
        is_busy = false;
    }
    return outcome == SCAN_IS_DONE;
}

void schedule_forget(void)
{
    is_busy = false;
    memset(&state, 0, sizeof state);
}
