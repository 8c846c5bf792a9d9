/* The measured process. It does one task for clleak, so that a driver's crash or hang costs only that. */
#include <clleak/case.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "probe/heap/blocks.h"
#include "probe/heap/sanitizer.h"
#include "probe/opencl/device.h"
#include "probe/opencl/ledger.h"
#include "probe/opencl/recorder.h"
#include "probe/probe.h"
#include "worker/backtrace.h"
#include "worker/cycles.h"
#include "worker/driver.h"
#include "worker/link.h"
#include "worker/module.h"
#include "worker/needs.h"
#include "worker/screening.h"
#include "worker/tracing.h"

static void list_devices(struct wire_channel *channel)
{
    struct found_device found[WIRE_MOST_DEVICES];
    probe_start(&channel->probes);
    driver_open(channel->request.library, &channel->listing, found);
    probe_prove_heap(&channel->probes);
}

static struct clleak_env open_device(struct wire_channel *channel, const struct clleak_case *definition)
{
    const struct wire_request *request = &channel->request;
    struct found_device found[WIRE_MOST_DEVICES];
    driver_open(request->library, &channel->listing, found);
    if (request->device_number >= channel->listing.device_count)
        link_end(ENDING_FAILED, "the device has gone since it was listed");
    const char *unmet = needs_unmet(definition, found[request->device_number].device);
    if (unmet)
        link_end(ENDING_SKIPPED, "needs %s", unmet);
    uint32_t command_buffer_version = device_command_buffer_version(found[request->device_number].device);
    if (request->task == TASK_CYCLE_CASE) {
        recorder_start(case_call_parts(&channel->calls), &channel->calls.unfinished);
        recorder_note_command_buffers(command_buffer_version);
    }

    struct clleak_env env = driver_open_device(found[request->device_number]);
    env.scratch_folder = request->scratch_folder;
    probe_prove_heap(&channel->probes);
    probe_prove_ledger(&channel->probes);
    tracing_device_opened();
    return env;
}

static void screen_sequences(struct wire_channel *channel)
{
    probe_start(&channel->probes);
    struct wire_screen *screen = tracing_start_for_screening();
    struct clleak_env env = open_device(channel, &(struct clleak_case){0});
    if (*channel->probes.heap_reason)
        link_end(ENDING_FAILED, "the heap cannot be counted: %s", channel->probes.heap_reason);
    screening_serve(screen, &env, channel);
}

static void cycle_case(struct wire_channel *channel)
{
    const struct wire_request *request = &channel->request;
    const struct clleak_case *definition = module_load(request->module);
    clleak_no_execute = (int)request->no_execute;
    module_set_parameters(definition, request->parameters);
    probe_start(&channel->probes);
    tracing_start(request);
    struct clleak_env env = open_device(channel, definition);
    if (definition->needs & CLLEAK_NO_CONTEXT)
        driver_close_device(&env);
    if (definition->setup)
        definition->setup(&env);

    cycles_run(definition, &env, channel);
    tracing_finish();

    if (definition->teardown)
        definition->teardown(&env);
    driver_close_device(&env);
}

/* A driver may start a linker, which the sanitizer's leak check would fail. */
static void keep_sanitizer_from_children(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    size_t length = preloaded ? strcspn(preloaded, ": ") : 0;
    if (preloaded && sanitizer_is_present() && memmem(preloaded, length, "asan", strlen("asan")))
        setenv("LD_PRELOAD", preloaded + length, true);
}

int main(void)
{
    /* Unbuffered, so that what a driver prints before it crashes is kept. */
    setvbuf(stdout, NULL, _IONBF, 0);
    struct wire_channel *channel = link_open();
    keep_sanitizer_from_children();
    if (channel->request.task != TASK_TRACE_CASE && !channel->request.follows_all_blocks)
        blocks_stop();
    if (channel->request.leaves_no_core)
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    backtrace_prepare(&channel->backtrace);
    ledger_count_in(&channel->live_holdings);
    switch (channel->request.task) {
    case TASK_DESCRIBE_CASE:
        module_describe(module_load(channel->request.module), &channel->description);
        break;
    case TASK_LIST_DEVICES:
        list_devices(channel);
        break;
    case TASK_CYCLE_CASE:
    case TASK_TRACE_CASE:
        cycle_case(channel);
        break;
    case TASK_SCREEN:
        screen_sequences(channel);
        break;
    }
    link_end(ENDING_DONE, "done");
}
