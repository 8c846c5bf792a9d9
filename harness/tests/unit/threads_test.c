/* The probe's tables, used by many threads at once. */
#include "testing.h"

#include <pthread.h>

#include "probe/heap/blocks.h"
#include "probe/heap/tallies.h"
#include "probe/opencl/entries.h"
#include "probe/opencl/ledger.h"
#include "probe/sites.h"

enum {
    THREADS = 8,
    GENERATIONS = 40, /* more threads in all than there are tallies */
    ROUNDS = 200,
    BLOCK_SIZE = 48
};

/* The parts of the probe that stand in for OpenCL are left out. */
PROBE_THREAD_LOCAL const struct api *api_below;
struct observer entries_observer;

static atomic_uintptr_t next_address = 4096;

static void *new_address(void)
{
    return (void *)atomic_fetch_add(&next_address, 64);
}

/* Leaves one event and one block of each round. */
static void *work(void *shared_queue)
{
    for (int round = 0; round < ROUNDS; round++) {
        cl_event events[] = {new_address(), new_address()};
        void *blocks[] = {new_address(), new_address()};
        for (int i = 0; i < 2; i++) {
            ledger_after_command((struct enqueued){.queue = shared_queue, .event = &events[i]}, CL_SUCCESS);
            tally_allocated(BLOCK_SIZE);
            blocks_allocated(blocks[i], BLOCK_SIZE, BLOCK_SIZE, NULL, (union block_entry){0});
        }
        ledger_event_ended(events[1], true);
        ledger_after_release(ledger_before_release(OBJECT_EVENT, events[0]), CL_SUCCESS);
        tally_freed(BLOCK_SIZE);
        blocks_freed(blocks_detach(blocks[0]));
        ledger_read();
        tallies_read();
    }
    return NULL;
}

static void no_count_is_lost(void **state)
{
    static struct wire_trace trace;
    blocks_take_stacks(STACKS_FOR_ALL);
    sites_start(&trace);
    cl_command_queue queue = new_address();
    ledger_note_queue(queue, false);
    for (int generation = 0; generation < GENERATIONS; generation++) {
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++)
            assert_int_equal(pthread_create(&threads[i], NULL, work, queue), 0);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }

    const int64_t kept = (int64_t)THREADS * GENERATIONS * ROUNDS;
    int64_t at_sites[SITE_UNDESTROYED + 1] = {0};
    for (uint32_t i = 1; i < trace.site_count; i++)
        at_sites[trace.sites[i].kind] += trace.sites[i].live.count;
    assert_int_equal(at_sites[SITE_HEAP], kept);
    assert_int_equal(at_sites[SITE_OBJECT], kept);
    assert_int_equal(ledger_read().references[OBJECT_EVENT], kept);
    assert_int_equal(ledger_read().commands.unawaited, 0);
    assert_int_equal(tallies_read().bytes, kept * BLOCK_SIZE);
    assert_in_range(tallies_heap->last_tally, 1, 2 * THREADS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_count_is_lost)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
