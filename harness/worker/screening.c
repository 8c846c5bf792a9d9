#include "worker/screening.h"

#include "probe/heap.h"
#include "probe/opencl/device.h"
#include "probe/opencl/ledger.h"
#include "probe/sites.h"
#include "probe/tallies.h"
#include "worker/late_threads.h"
#include "worker/link.h"
#include "worker/needs.h"
#include "worker/steps.h"

enum {
    /* A driver's threads may be late in freeing, so the heap has a few spans in which to repeat itself. */
    SPANS_TO_BE_FLAT = 3,
    READINGS = 1024,
    TRACED_SPANS = 3,
};

static void run_cycle(struct wire_channel *channel)
{
    steps_run();
    late_threads_await();
    channel->cycles_done++;
}

/* Exactly the same bytes, blocks and references, a span apart. */
static bool is_flat(struct wire_channel *channel, uint32_t span)
{
    static struct reading {
        struct wire_level heap;
        int64_t references;
    } readings[READINGS];
    uint32_t stride = span * SPANS_TO_BE_FLAT / READINGS + 1;
    for (uint32_t count = 0; count * stride < span * SPANS_TO_BE_FLAT; count++) {
        for (uint32_t i = 0; i < stride; i++)
            run_cycle(channel);
        struct wire_holdings holdings = ledger_read();
        readings[count] = (struct reading){tallies_read(), wire_references(&holdings)};
        for (uint32_t earlier = 0; earlier * stride + span <= count * stride; earlier++)
            if (memcmp(&readings[earlier], &readings[count], sizeof *readings) == 0)
                return true;
    }
    return false;
}

/* A site leaks if the least that it holds rises from each span to the next. */
static void find_leaking_sites(struct wire_screen *screen, struct wire_channel *channel)
{
    static struct {
        int64_t first, latest;
        int rises;
    } floors[TRACE_MOST_SITES];
    struct wire_trace *trace = &screen->trace;
    trace->is_on = true;
    for (uint64_t cycle = BLOCKS_WARM_UP_CYCLES; cycle < BLOCKS_WARM_UP_CYCLES + BLOCKS_SURVEY_CYCLES;
         cycle++) {
        blocks_cycle_ended(cycle);
        run_cycle(channel);
    }
    blocks_cycle_ended(BLOCKS_WARM_UP_CYCLES + BLOCKS_SURVEY_CYCLES);

    for (uint32_t span = 0, known = 0; span < TRACED_SPANS; span++, known = trace_site_count(trace)) {
        sites_reset_floors();
        for (uint32_t i = 0; i < screen->span; i++)
            run_cycle(channel);
        for (uint32_t site = 1; site < trace_site_count(trace); site++) {
            int64_t floor = trace->sites[site].floor.bytes;
            floors[site].rises = site < known ? floors[site].rises + (floor > floors[site].latest) : 0;
            floors[site].first = site < known ? floors[site].first : floor;
            floors[site].latest = floor;
            if (floors[site].rises == TRACED_SPANS - 1 && trace->sites[site].kind == SITE_HEAP &&
                screen->leak_count < SCREEN_MOST_LEAKS)
                screen->leaks[screen->leak_count++] = (struct wire_site_leak){
                    site, (double)(floor - floors[site].first) / ((TRACED_SPANS - 1) * screen->span)};
        }
    }
    trace->is_on = false;
    blocks_stop();
}

void screening_serve(struct wire_screen *screen, const struct clleak_env *env, struct wire_channel *channel)
{
    screen->met_needs = needs_met(env->device);
    screen->command_buffer_version = device_command_buffer_version(env->device);
    clGetDeviceInfo(env->device, CL_DEVICE_EXTENSIONS, sizeof screen->extensions - 1, screen->extensions,
                    NULL);
    COPY_TEXT(screen->built_in_kernels, needs_device_text(env->device, CL_DEVICE_BUILT_IN_KERNELS));
    steps_prepare(screen, env);
    late_threads_start();
    for (link_pause(); channel->batch_end > 0; link_pause()) {
        screen->leak_count = 0;
        if (screen->span == 0)
            steps_run();
        else if (!is_flat(channel, screen->span))
            find_leaking_sites(screen, channel);
    }
}
