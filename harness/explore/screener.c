#include "explore/screener.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "expect/site.h"
#include "judge/thresholds.h"
#include "sequence/encoding.h"
#include "sequence/notation.h"
#include "trace/stacks.h"

/* The spans over which a heap must repeat itself. A leak of less than one block a span is not seen. */
enum {
    SPAN = 8,
    SPAN_WITH_CONTEXTS = 4,
    SPAN_WITH_BUILDS = 2, /* the worker runs three spans, which its survey needs in full */
    THOROUGH_FACTOR = 16,
    /* What leaks stays in the worker. A GPU may drive a screen, so there it goes at once. */
    GROWING_SEQUENCES_A_WORKER = 256,
};

/* On a CPU, no call but a build takes this long. */
static const double fewest_seconds_to_hang = 2;
static const double seconds_to_compile = 8;
/* One cycle may make a context and launch in it, on a card that others keep busy. */
static const double slowest_cycles_to_hang = 4;

static const struct wire_cycling once = {.span = 0};
static const struct screening out_of_time = {SCREENED_OUT_OF_TIME, .reason = "the time ran out"};

struct known_site {
    uint64_t hash;
    const char *signature, *long_signature;
    struct finding site;
};

struct screener {
    const struct workspace *workspace;
    const struct listed_device *device;
    pthread_mutex_t *lock;
    struct worker worker;
    struct wire_screen *screen; /* NULL while there is no worker */
    uint64_t cycles, sequences, growing;
    double deadline;
    bool uses_one_core;

    struct arena kept; /* for as long as the worker keeps its setup */
    uint64_t setup_hash;
    struct calls teardown;

    struct stack_reader *reader;
    uint32_t modules_read;
    struct {
        struct known_site *items;
        size_t count;
    } known;

    uint32_t met_needs;
    struct string_list extensions;
    struct device_traits traits;
    struct device_timing timing;
};

struct screener *screener_open(const struct workspace *workspace, const struct listed_device *device)
{
    struct screener *screener = arena_alloc(workspace->arena, sizeof *screener);
    screener->workspace = workspace;
    screener->device = device;
    screener->deadline = INFINITY;
    return screener;
}

struct screener *screener_open_like(const struct screener *first)
{
    struct screener *screener = screener_open(first->workspace, first->device);
    screener->met_needs = first->met_needs;
    screener->extensions = first->extensions;
    screener->traits = first->traits;
    screener->timing = first->timing;
    return screener;
}

void screener_set_lock(struct screener *screener, pthread_mutex_t *lock)
{
    screener->lock = lock;
}

/* Until end_wait, only the worker is touched. */
static void begin_wait(const struct screener *screener)
{
    if (screener->lock)
        pthread_mutex_unlock(screener->lock);
}

static void end_wait(const struct screener *screener)
{
    if (screener->lock)
        pthread_mutex_lock(screener->lock);
}

void screener_set_deadline(struct screener *screener, double deadline)
{
    screener->deadline = deadline;
}

bool screener_use_one_core(struct screener *screener, bool is_wanted)
{
    bool before = screener->uses_one_core;
    screener->uses_one_core = is_wanted;
    return before;
}

struct device_timing screener_timing(const struct screener *screener)
{
    return screener->timing;
}

void screener_stop(struct screener *screener)
{
    if (!screener->screen)
        return;
    if (screener->reader)
        stacks_close(screener->reader);
    screener->cycles += screener->worker.channel->cycles_done;
    begin_wait(screener);
    worker_close(&screener->worker);
    end_wait(screener);
    arena_free(&screener->kept);
    screener->screen = NULL;
    screener->reader = NULL;
    screener->teardown = (struct calls){0};
    screener->setup_hash = screener->sequences = screener->growing = 0;
}

uint64_t screener_cycles(const struct screener *screener)
{
    return screener->cycles + (screener->screen ? screener->worker.channel->cycles_done : 0);
}

static bool start(struct screener *screener, bool follows_all_blocks, struct error *error)
{
    struct worker *worker = &screener->worker;
    struct wire_request request = {TASK_SCREEN, .device_number = screener->device->number,
                                   .leaves_no_core = true, .follows_all_blocks = follows_all_blocks};
    SET_WIRE_TEXT(request.library, screener->device->driver->library);
    if (screener->screen)
        return true;
    if (worker_start(worker, screener->workspace, &request, screener->device->driver, NULL, error)) {
        worker->runs_generated_calls = true;
        begin_wait(screener);
        worker_await(worker);
        end_wait(screener);
        screener->screen = worker->state == WORKER_PAUSED ? (struct wire_screen *)worker->trace : NULL;
        if (screener->screen && screener->uses_one_core)
            process_confine_to_one_core(&worker->process);
        if (screener->screen)
            return true;
        const char *reason = worker_stop(worker, "while the device was opened").reason;
        error_set(error, ERROR_FAILURE, "%s", reason ? reason : "the worker ended before it was asked to");
    }
    worker_close(worker);
    return false;
}

/* Why the sequence is not for this device, or NULL. */
static const char *unmet_need(const struct screener *screener, const struct sequence *sequence)
{
    struct arena *arena = screener->workspace->arena;
    unsigned unmet = sequence_needs(sequence) & ~screener->met_needs;
    if (unmet & NEEDS_CPU)
        return "a wrong call that could fault a GPU is tried only on CPU devices";
    for (size_t bit = 0; bit < NEED_COUNT; bit++)
        if (unmet >> bit & 1)
            return arena_format(arena, "the device lacks %s", need_names[bit].words);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        FOR_EACH (const struct call, call, sequence->phases[phase])
            if (call->function->extension && !list_contains(screener->extensions, call->function->extension))
                return arena_format(arena, "the device lacks %s", call->function->extension);
    return NULL;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 29;
}

static uint64_t hash_of_calls(struct calls calls)
{
    uint64_t hash = 1;
    FOR_EACH (const struct call, call, calls) {
        hash = mix(mix(hash, (uintptr_t)call->function), call->result);
        for (int i = 0; i < call->function->parameter_count; i++) {
            const struct value *values;
            for (size_t j = argument_values(&call->arguments[i], &values); j-- > 0;)
                hash = mix(mix(hash, values[j].variable), values[j].number);
            for (const char *at = call->arguments[i].text; at && *at; at++)
                hash = mix(hash, (unsigned char)*at);
        }
    }
    return hash;
}

/* Naming a stack is slow, and its innermost frames are the same in every worker. */
static struct known_site describe_site(struct screener *screener, const struct wire_site *whole)
{
    enum {
        FRAMES_TO_NAME = 16
    };
    struct arena *arena = screener->workspace->arena;
    const struct wire_trace *trace = &screener->screen->trace;
    struct wire_site site = *whole;
    site.depth = site.depth < FRAMES_TO_NAME ? site.depth : FRAMES_TO_NAME;
    uint64_t hash = text_hash(site.call, strnlen(site.call, sizeof site.call));
    for (uint32_t frame = 0; frame < site.depth; frame++)
        for (uint32_t i = 0; i < trace->module_count && i < TRACE_MOST_MODULES; i++)
            if (site.frames[frame] >= trace->modules[i].start && site.frames[frame] < trace->modules[i].end)
                hash = mix(mix(hash, trace->modules[i].end - trace->modules[i].start),
                           site.frames[frame] - trace->modules[i].bias);
    FOR_EACH (const struct known_site, known, screener->known)
        if (known->hash == hash)
            return *known;

    if (screener->reader && screener->modules_read != trace->module_count)
        stacks_close(screener->reader);
    if (!screener->reader || screener->modules_read != trace->module_count)
        screener->reader = stacks_open(&screener->worker.arena, trace, NULL, &screener->device->details);
    screener->modules_read = trace->module_count;
    struct finding finding = finding_of(FINDING_HEAP, 0);
    finding.owner = CAUSE_DRIVER;
    stacks_describe(screener->reader, &site, &finding);
    finding = *findings_copy(arena, (struct findings){&finding, 1}).items;
    struct known_site described = {hash, stack_signature(arena, finding.stack, FRAMES_OF_A_SIGNATURE),
                                   stack_signature(arena, finding.stack, FRAMES_OF_A_LONG_SIGNATURE),
                                   site_of(arena, &finding, &screener->device->details)};
    *APPEND(arena, &screener->known) = described;
    return described;
}

static int fastest_first(const void *left, const void *right)
{
    const struct wire_site_leak *a = left;
    const struct wire_site_leak *b = right;
    return (a->rise.bytes < b->rise.bytes) - (a->rise.bytes > b->rise.bytes);
}

static void add_site(struct arena *arena, struct findings *sites, struct finding site, struct wire_rate rise)
{
    struct finding *same = NULL;
    FOR_EACH (struct finding, other, *sites)
        if (site_compare(other, &site).likeness == SITE_IS_SAME)
            same = other;
    if (!same) {
        same = APPEND(arena, sites);
        *same = site;
        same->blocks_per_cycle = 0;
    }
    same->bytes_per_cycle = same->per_cycle += rise.bytes;
    same->blocks_per_cycle += rise.blocks;
}

static struct screening read_growth(struct screener *screener)
{
    static const char no_stack[] = "growth that no stack shows";
    struct arena *arena = screener->workspace->arena;
    struct wire_screen *screen = screener->screen;
    if (screen->is_flat)
        return (struct screening){.outcome = SCREENED_FLAT};
    size_t count = screen->leak_count < SCREEN_MOST_LEAKS ? screen->leak_count : SCREEN_MOST_LEAKS;
    if (count == 0 && !(screen->heap_rise.bytes > 0))
        return (struct screening){SCREENED_UNSETTLED, .reason = "the heap neither repeats itself nor rises"};

    struct screening screening = {.outcome = SCREENED_GROWING};
    qsort(screen->leaks, count, sizeof *screen->leaks, fastest_first);
    for (size_t i = 0; i < count; i++) {
        const struct wire_site *site = &screen->trace.sites[screen->leaks[i].site % TRACE_MOST_SITES];
        struct known_site described = describe_site(screener, site);
        add_site(arena, &screening.sites, described.site, screen->leaks[i].rise);
        const char *signature = described.signature;
        if (signature)
            *APPEND(arena, &screening.long_signatures) = described.long_signature;
        /* Stale pointers in a compiler's memory hide many lost blocks, so one counts. */
        if (signature && screen->cycling.looks_for_loss && site->left.lost.count > 0)
            *APPEND(arena, &screening.lost) = signature;
        if (!signature || list_contains(screening.signatures, signature))
            continue;
        *APPEND(arena, &screening.signatures) = signature;
        if (strncmp(site->call, "clBuildProgram", sizeof site->call) != 0)
            *APPEND(arena, &screening.outside_builds) = signature;
    }
    if (count == 0) {
        struct finding nowhere = finding_of(FINDING_HEAP, 0);
        nowhere.owner = CAUSE_DRIVER;
        add_site(arena, &screening.sites, nowhere, screen->heap_rise);
    }
    if (screening.signatures.count == 0) {
        *APPEND(arena, &screening.signatures) = no_stack;
        screening.long_signatures = screening.outside_builds = screening.signatures;
    }
    return screening;
}

static struct screening read_failure(struct screener *screener, const struct call *call)
{
    struct arena *arena = screener->workspace->arena;
    struct worker *worker = &screener->worker;
    const char *name = call ? call->function->name : "an earlier sequence";
    struct failure failure = worker_stop(worker, arena_format(arena, "in %s", name));
    struct screening screening = {
        SCREENED_FAILED, .reason = failure.reason ? failure.reason : "the worker ended", .failed_call = call};
    if (worker->state == WORKER_INTERRUPTED)
        screening.outcome = SCREENED_UNAVAILABLE;
    else if (worker->channel->ending == ENDING_SKIPPED)
        screening.outcome =
            screener->screen->lacks_allocation ? SCREENED_LACKS_ALLOCATION : SCREENED_NOT_REFUSED;
    if (failure.verdict != VERDICT_CRASH && failure.verdict != VERDICT_TIMEOUT)
        return screening;
    screening.outcome = failure.verdict == VERDICT_CRASH ? SCREENED_CRASH : SCREENED_HANG;
    struct arena scratch = {0};
    struct stack top =
        stack_copy(arena, backtrace_top(stacks_of_backtrace(&scratch, &worker->channel->backtrace, NULL,
                                                            &screener->device->details)));
    arena_free(&scratch);
    const char *signature = stack_signature(arena, top, FRAMES_OF_A_SIGNATURE);
    if (!signature)
        *APPEND(arena, &top) = (struct frame){call ? FRAME_OF_CALL : FRAME_IN_WORDS, .name = name};
    *APPEND(arena, &screening.sites) = site_of_failure(arena, top, &screener->device->details);
    *APPEND(arena, &screening.signatures) = signature ? signature : name;
    /* The same items, since a crash has only the one signature. */
    screening.long_signatures = screening.signatures;
    screening.is_outside_calls = worker->channel->backtrace.depth > 0 && !*worker->channel->backtrace.call;
    return screening;
}

/* In cycles, only a compiler gets longer than the hang limit, and a worker that sleeps is not compiling. */
static void await_worker(struct screener *screener, bool is_cycling)
{
    const double cpu_seconds_of_waking = 0.02;
    struct worker *worker = &screener->worker;
    double last_busy = seconds_now();
    double cpu_seconds = process_cpu_seconds(&worker->process);
    while (worker_runs(worker) && seconds_now() < screener->deadline) {
        double used = process_cpu_seconds(&worker->process);
        if (used > cpu_seconds + cpu_seconds_of_waking) {
            cpu_seconds = used;
            last_busy = seconds_now();
        } else if (is_cycling && seconds_now() > last_busy + screener->timing.hang) {
            worker->timeout = screener->timing.hang;
        }
    }
}

static struct screening run_calls(struct screener *screener, struct calls calls, struct wire_cycling cycling,
                                  double timeout)
{
    struct arena scratch = {0};
    struct screening screening = {.outcome = SCREENED_FLAT};
    const size_t *calls_of_steps = sequence_encode(&scratch, calls, screener->screen);
    uint32_t step_count = screener->screen->step_count;
    screener->screen->cycling = cycling;
    screener->screen->current_step = 0;
    screener->worker.timeout = timeout;
    if (!calls_of_steps) {
        screening = (struct screening){SCREENED_FAILED, .reason = "the sequence is too long"};
    } else if (calls.count > 0) {
        begin_wait(screener);
        worker_resume(&screener->worker, 1);
        await_worker(screener, cycling.span > 0);
        end_wait(screener);
        uint32_t step = screener->screen->current_step;
        if (screener->worker.state == WORKER_RUNNING)
            screening = out_of_time;
        else if (screener->worker.state == WORKER_PAUSED)
            screening = read_growth(screener);
        else
            screening = read_failure(screener, &calls.items[calls_of_steps[step < step_count ? step : 0]]);
    }
    arena_free(&scratch);
    return screening;
}

/* Neighbours in the matrix, and the candidates of a shrinking, mostly share their setup and so their build.
 */
static struct screening set_up(struct screener *screener, const struct sequence *sequence)
{
    uint64_t hash = hash_of_calls(sequence->phases[PHASE_SETUP]);
    if (hash == screener->setup_hash)
        return (struct screening){.outcome = SCREENED_FLAT};
    struct screening screening = run_calls(screener, screener->teardown, once, screener->timing.hang);
    screening.failed_call = NULL;
    if (screening.outcome != SCREENED_FLAT)
        return screening;
    arena_free(&screener->kept);
    struct sequence teardown = {.phases[PHASE_TEARDOWN] = sequence->phases[PHASE_TEARDOWN]};
    teardown = sequence_copy(&screener->kept, &teardown);
    FOR_EACH (struct call, call, teardown.phases[PHASE_TEARDOWN])
        call_set_argument(&screener->kept, call, 0, call->arguments[0]);
    screener->teardown = teardown.phases[PHASE_TEARDOWN];
    screener->setup_hash = hash;
    return run_calls(screener, sequence->phases[PHASE_SETUP], once, screener->workspace->timeout);
}

/* How long the cycle takes the first time, or 0 if it cannot run. The matrix itself finds out why not. */
static double time_of(struct screener *screener, const char *text)
{
    struct arena scratch = {0};
    struct sequence sequence;
    struct error error;
    double seconds = 0;
    if (notation_parse(&scratch, text, &sequence, &error) && !unmet_need(screener, &sequence) &&
        start(screener, false, &error)) {
        bool runs = set_up(screener, &sequence).outcome == SCREENED_FLAT;
        double started = seconds_now();
        if (runs &&
            run_calls(screener, sequence.phases[PHASE_CYCLE], once, screener->workspace->timeout).outcome ==
                SCREENED_FLAT)
            seconds = seconds_now() - started;
        else
            screener_stop(screener);
    }
    arena_free(&scratch);
    return seconds;
}

static void measure_timing(struct screener *screener)
{
    struct device_timing *timing = &screener->timing;
    timing->hang = screener->workspace->timeout;
    timing->context = time_of(screener, "cycle:\n"
                                        "c = clCreateContext(NULL, 1, {device}, NULL, NULL, &status)\n"
                                        "q = clCreateCommandQueue(c, device, 0, &status)\n"
                                        "clReleaseCommandQueue(q)\n"
                                        "clReleaseContext(c)\n");
    timing->first_launch = time_of(
        screener, "setup:\n"
                  "p = clCreateProgramWithSource(context, 1, \"kernel void empty(void) {}\", NULL, &status)\n"
                  "clBuildProgram(p, 1, {device}, \"\", NULL, NULL)\n"
                  "k = clCreateKernel(p, \"empty\", &status)\n"
                  "cycle:\n"
                  "clEnqueueNDRangeKernel(queue, k, 1, NULL, {16}, NULL, 0, NULL, NULL)\n"
                  "clFinish(queue)\n");
    timing->hang =
        fmax(fewest_seconds_to_hang,
             fmin(slowest_cycles_to_hang * (timing->context + timing->first_launch), timing->hang));
    screener_stop(screener);
}

bool screener_describe_device(struct screener *screener, struct device_traits *traits, struct error *error)
{
    struct arena *arena = screener->workspace->arena;
    if (!screener->extensions.count) {
        if (!start(screener, false, error))
            return false;
        const struct wire_screen *screen = screener->screen;
        screener->met_needs = screen->met_needs;
        screener->extensions = text_split(arena, WIRE_TEXT(arena, screen->extensions), ' ');
        screener->traits =
            (struct device_traits){screen->command_buffer_version >= COMMAND_BUFFERS_WITH_PROPERTIES,
                                   *text_split(arena, WIRE_TEXT(arena, screen->built_in_kernels), ';').items};
        measure_timing(screener);
    }
    *traits = screener->traits;
    return true;
}

static struct wire_cycling cycling_for(const struct sequence *sequence, bool is_thorough)
{
    if (sequence_builds_in_cycle(sequence))
        return (struct wire_cycling){SPAN_WITH_BUILDS, .surveys_at_once = true,
                                     .looks_for_loss = sequence_generates_code_in_cycle(sequence)};
    FOR_EACH (const struct call, call, sequence->phases[PHASE_CYCLE])
        if (call->function->result == TYPE_CONTEXT || call->function->result == TYPE_QUEUE ||
            call->function->result == TYPE_PROGRAM)
            return (struct wire_cycling){.span = SPAN_WITH_CONTEXTS * (is_thorough ? 4 : 1)};
    return (struct wire_cycling){.span = SPAN * (is_thorough ? THOROUGH_FACTOR : 1)};
}

/* A kernel is compiled for the device when it is first launched, and a driver may fill with a kernel of its
 * own. */
static bool may_compile(const struct sequence *sequence)
{
    FOR_EACH (const struct call, call, sequence->phases[PHASE_CYCLE])
        if (function_takes(call->function, TYPE_PROGRAM) || function_takes(call->function, TYPE_KERNEL) ||
            call->function->result == TYPE_PROGRAM ||
            (function_is_command(call->function) && !call->function->is_launch &&
             function_takes(call->function, TYPE_VALUE)))
            return true;
    return false;
}

static bool has_refused_call(const struct sequence *sequence)
{
    FOR_EACH (const struct call, call, sequence->phases[PHASE_CYCLE])
        if (call->status < 0)
            return true;
    return false;
}

struct screening screener_run(struct screener *screener, const struct sequence *sequence, bool is_thorough)
{
    struct arena *arena = screener->workspace->arena;
    struct error error;
    struct device_traits traits;
    const char *unmet =
        screener_describe_device(screener, &traits, &error) ? unmet_need(screener, sequence) : NULL;
    if (unmet)
        return (struct screening){sequence_needs(sequence) & ~screener->met_needs & NEEDS_CPU
                                      ? SCREENED_ONLY_FOR_CPUS
                                      : SCREENED_UNSUPPORTED,
                                  .reason = unmet};
    if (seconds_now() >= screener->deadline)
        return out_of_time;
    struct wire_cycling cycling = cycling_for(sequence, is_thorough);
    /* Only a new worker can know all its blocks. */
    if (cycling.looks_for_loss)
        screener_stop(screener);
    if (!start(screener, cycling.looks_for_loss, &error))
        return (struct screening){SCREENED_UNAVAILABLE, .reason = arena_format(arena, "%s", error.message)};

    /* Those of earlier sequences were in other contexts. */
    screener->worker.channel->live_holdings.cancellations = 0;
    struct screening screening = set_up(screener, sequence);
    double timeout = screener->timing.hang + (may_compile(sequence) ? seconds_to_compile : 0);
    if (screening.outcome == SCREENED_FLAT)
        screening = run_calls(screener, sequence->phases[PHASE_CYCLE], cycling, timeout);
    if (screening.outcome == SCREENED_CRASH && screening.is_outside_calls && has_refused_call(sequence)) {
        *screening.signatures.items = REFUSED_YET_RUN;
        screening.sites.items->stack = (struct stack){0};
        *APPEND(arena, &screening.sites.items->stack) =
            (struct frame){FRAME_IN_WORDS, .name = REFUSED_YET_RUN};
        screening.sites.items->is_intermittent = true;
    }
    screening.was_alone = screener->sequences++ == 0;
    screener->growing += screening.outcome == SCREENED_GROWING;
    bool is_cpu = device_is_cpu(&screener->device->details);
    if (!screening_ran_to_its_end(screening.outcome) ||
        screener->growing >= (is_cpu ? GROWING_SEQUENCES_A_WORKER : 1) ||
        screener->screen->trace.site_count > TRACE_MOST_SITES / 2)
        screener_stop(screener);
    return screening;
}
