#include "probe/probe.h"

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>

#include "probe/heap/blocks.h"
#include "probe/heap/kinds.h"
#include "probe/heap/malloc.h"
#include "probe/heap/sanitizer.h"
#include "probe/heap/tallies.h"
#include "probe/opencl/device.h"
#include "probe/opencl/ledger.h"
#include "probe/opencl/routes.h"
#include "probe/own_memory.h"
#include "probe/resident.h"
#include "probe/sites.h"

void probe_start(struct wire_probe_status *probes)
{
    probes->rss_step = resident_open(probes->rss_reason, sizeof probes->rss_reason);
    probes->has_sanitizer = sanitizer_is_present();
}

void probe_note_cycle_time(int64_t nanoseconds, struct wire_probe_status *probes)
{
    /* The change of source moves the figure, so it must fall within the warm-up of the shortest run. */
    enum {
        CYCLES_TO_TIME = 8,
        NANOSECONDS_OF_A_SLOW_CYCLE = 1000000
    };
    static int cycles;
    static int slow_cycles;
    if (cycles == CYCLES_TO_TIME)
        return;
    slow_cycles += nanoseconds >= NANOSECONDS_OF_A_SLOW_CYCLE;
    if (++cycles == CYCLES_TO_TIME && slow_cycles > CYCLES_TO_TIME / 2)
        probes->rss_step = resident_prefer_exact(probes->rss_step);
}

void probe_prove_heap(struct wire_probe_status *probes)
{
    heap_prove(probes->heap_reason, sizeof probes->heap_reason);
}

void probe_prove_ledger(struct wire_probe_status *probes)
{
    probes->ledger_is_a_layer = routes_have_layer();
    if (ledger_read().references[OBJECT_CONTEXT] == 0)
        snprintf(probes->objects_reason, sizeof probes->objects_reason,
                 "the probe did not see the call that created the context");
}

int probe_describe_device(void *device, struct wire_device *description)
{
    api_below = routes_linked();
    return device_describe(device, description);
}

void probe_sample(struct wire_sample *sample, struct wire_holdings *holdings)
{
    /* The heap is read last, which gives the driver's threads a moment to finish with the cycle. */
    sample->rss = resident_read() - own_memory_bytes();
    *holdings = ledger_read();
    holdings->threads_seen = tallies_heap->threads_seen;
    sample->objects = wire_references(holdings);
    sample->unawaited_commands = holdings->commands.unawaited;
    struct wire_level heap = tallies_read();
    sample->heap = heap.bytes;
    sample->heap_blocks = heap.count;
}

void probe_start_tracing(struct wire_trace *trace)
{
    pthread_atfork(NULL, NULL, sites_forget);
    pthread_atfork(NULL, NULL, blocks_forget_threads);
    kinds_prepare();
    trace->has_sanitizer = sanitizer_is_present();
    sites_start(trace);
}

int64_t probe_allocator_free_bytes(void)
{
    return (int64_t)mallinfo2().fordblks;
}

int64_t probe_trim_allocator(void)
{
    int64_t before = resident_read();
    malloc_trim(0);
    int64_t after = resident_read();
    return before > after ? before - after : 0;
}
