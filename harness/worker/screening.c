#include "worker/screening.h"

#include "probe/heap/blocks.h"
#include "probe/heap/survey.h"
#include "probe/heap/tallies.h"
#include "probe/opencl/device.h"
#include "probe/opencl/ledger.h"
#include "probe/scan/schedule.h"
#include "probe/sites.h"
#include "worker/late_threads.h"
#include "worker/link.h"
#include "worker/needs.h"
#include "worker/steps.h"

enum {
    /* A driver's threads may be late in freeing, so the heap has a few spans in which to repeat itself. */
    SPANS = 3,
    READINGS = 1024,
};

static void run_cycle(struct wire_channel *channel)
{
    steps_run();
    late_threads_await();
    channel->cycles_done++;
}

/* The least that something held in the first span and in the latest, and how often that rose. */
struct floors {
    struct wire_level first, latest;
    int rises;
};

static void floors_add(struct floors *floors, struct wire_level floor, bool is_first)
{
    if (is_first)
        *floors = (struct floors){floor, floor, 0};
    floors->rises += floor.bytes > floors->latest.bytes;
    floors->latest = floor;
}

/* Zero unless the floor rose from each span to the next. */
static struct wire_rate rise_of(const struct floors *floors, uint32_t span)
{
    double cycles = (SPANS - 1) * (double)span;
    return floors->rises < SPANS - 1
               ? (struct wire_rate){0, 0}
               : (struct wire_rate){(double)(floors->latest.bytes - floors->first.bytes) / cycles,
                                    (double)(floors->latest.count - floors->first.count) / cycles};
}

/* Exactly the same bytes, blocks and references, a span apart. */
static bool is_flat(struct wire_screen *screen, struct wire_channel *channel)
{
    static struct reading {
        struct wire_level heap;
        int64_t references;
    } readings[READINGS];
    uint32_t span = screen->cycling.span;
    uint32_t stride = span * SPANS / READINGS + 1;
    uint32_t count = 0;
    for (; count * stride < span * SPANS; count++) {
        for (uint32_t i = 0; i < stride; i++)
            run_cycle(channel);
        if (screen->cycling.surveys_at_once)
            survey_cycle_ended(count + 1);
        struct wire_holdings holdings = ledger_read();
        readings[count] = (struct reading){tallies_read(), wire_references(&holdings)};
        for (uint32_t earlier = 0; earlier * stride + span <= count * stride; earlier++)
            if (memcmp(&readings[earlier], &readings[count], sizeof *readings) == 0)
                return true;
    }
    struct floors floors;
    for (uint32_t part = 0; part < SPANS; part++) {
        struct wire_level floor = readings[part * count / SPANS].heap;
        for (uint32_t i = part * count / SPANS; i < (part + 1) * count / SPANS; i++)
            floor = readings[i].heap.bytes < floor.bytes ? readings[i].heap : floor;
        floors_add(&floors, floor, part == 0);
    }
    screen->heap_rise = rise_of(&floors, span);
    return false;
}

static void survey(struct wire_channel *channel)
{
    for (uint64_t cycle = SURVEY_WARM_UP_CYCLES; cycle < SURVEY_WARM_UP_CYCLES + SURVEY_CYCLES; cycle++) {
        survey_cycle_ended(cycle);
        run_cycle(channel);
    }
    survey_cycle_ended(SURVEY_WARM_UP_CYCLES + SURVEY_CYCLES);
}

static void find_leaking_sites(struct wire_screen *screen, struct wire_channel *channel)
{
    static struct floors floors[TRACE_MOST_SITES];
    struct wire_trace *trace = &screen->trace;
    if (!screen->cycling.surveys_at_once)
        survey(channel);
    for (uint32_t span = 0, known = 0; span < SPANS; span++, known = trace_site_count(trace)) {
        sites_reset_floors();
        for (uint32_t i = 0; i < screen->cycling.span; i++)
            run_cycle(channel);
        for (uint32_t site = 1; site < trace_site_count(trace); site++) {
            floors_add(&floors[site], trace->sites[site].floor, site >= known);
            struct wire_rate rise = rise_of(&floors[site], screen->cycling.span);
            if (rise.bytes > 0 && trace->sites[site].kind == SITE_HEAP &&
                screen->leak_count < SCREEN_MOST_LEAKS)
                screen->leaks[screen->leak_count++] = (struct wire_site_leak){site, rise};
        }
    }
    if (screen->cycling.looks_for_loss)
        schedule_scan_what_is_left(SCAN_SCREENED_SITES);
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
        if (screen->cycling.span == 0)
            steps_run();
        screen->is_flat = screen->cycling.span == 0 || is_flat(screen, channel);
        if (!screen->is_flat)
            find_leaking_sites(screen, channel);
        if (!screen->is_flat || screen->cycling.surveys_at_once)
            blocks_stop();
    }
}
