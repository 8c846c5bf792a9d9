#include "explore/screener.h"

#include <stdlib.h>
#include <string.h>

#include "judge/thresholds.h"
#include "sequence/encoding.h"
#include "trace/stacks.h"

/* The spans over which a heap must repeat itself. A leak of less than one block a span is not seen. */
enum {
    SPAN = 8,
    SPAN_WITH_CONTEXTS = 4,
    SPAN_WITH_BUILDS = 2,
    THOROUGH_FACTOR = 16,
    /* What leaks stays in the worker. A GPU may drive a screen, so there it goes at once. */
    GROWING_SEQUENCES_A_WORKER = 256,
};

/* No call but a build takes this long. */
static const double seconds_to_hang = 2;

struct known_site {
    uint64_t hash;
    const char *signature, *long_signature;
};

struct screener {
    const struct workspace *workspace;
    const struct listed_device *device;
    struct worker worker;
    struct wire_screen *screen; /* NULL while there is no worker */
    uint64_t cycles, sequences, growing;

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
};

struct screener *screener_open(const struct workspace *workspace, const struct listed_device *device)
{
    struct screener *screener = arena_alloc(workspace->arena, sizeof *screener);
    screener->workspace = workspace;
    screener->device = device;
    return screener;
}

void screener_stop(struct screener *screener)
{
    if (!screener->screen)
        return;
    if (screener->reader)
        stacks_close(screener->reader);
    screener->cycles += screener->worker.channel->cycles_done;
    worker_close(&screener->worker);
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

static bool start(struct screener *screener, struct error *error)
{
    struct worker *worker = &screener->worker;
    struct wire_request request = {TASK_SCREEN, .device_number = screener->device->number};
    SET_WIRE_TEXT(request.library, screener->device->driver->library);
    if (screener->screen)
        return true;
    if (worker_start(worker, screener->workspace, &request, screener->device->driver->vendors_folder, NULL,
                     error)) {
        worker_await(worker);
        screener->screen = worker->state == WORKER_PAUSED ? (struct wire_screen *)worker->trace : NULL;
        if (screener->screen)
            return true;
        const char *reason = worker_stop(worker, "while the device was opened").reason;
        error_set(error, ERROR_FAILURE, "%s", reason ? reason : "the worker ended before it was asked to");
    }
    worker_close(worker);
    return false;
}

bool screener_describe_device(struct screener *screener, struct device_traits *traits, struct error *error)
{
    struct arena *arena = screener->workspace->arena;
    if (!screener->extensions.count) {
        if (!start(screener, error))
            return false;
        const struct wire_screen *screen = screener->screen;
        screener->met_needs = screen->met_needs;
        screener->extensions = text_split(arena, WIRE_TEXT(arena, screen->extensions), ' ');
        screener->traits =
            (struct device_traits){screen->command_buffer_version >= COMMAND_BUFFERS_WITH_PROPERTIES,
                                   *text_split(arena, WIRE_TEXT(arena, screen->built_in_kernels), ';').items};
    }
    *traits = screener->traits;
    return true;
}

static const char *unmet_need(const struct screener *screener, const struct sequence *sequence)
{
    unsigned unmet = sequence_needs(sequence) & ~screener->met_needs;
    for (size_t bit = 0; bit < NEED_COUNT; bit++)
        if (unmet >> bit & 1)
            return need_names[bit].words;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        FOR_EACH (const struct call, call, sequence->phases[phase])
            if (call->function->extension && !list_contains(screener->extensions, call->function->extension))
                return call->function->extension;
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
        for (size_t i = 0; call->function->parameters[i]; i++) {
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
    uint64_t hash = 1;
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
    struct finding finding = {.owner = CAUSE_DRIVER};
    stacks_describe(screener->reader, &site, &finding);
    struct known_site described = {hash, stack_signature(arena, finding.stack, FRAMES_OF_A_SIGNATURE),
                                   stack_signature(arena, finding.stack, FRAMES_OF_A_LONG_SIGNATURE)};
    *APPEND(arena, &screener->known) = described;
    return described;
}

static int fastest_first(const void *left, const void *right)
{
    const struct wire_site_leak *a = left;
    const struct wire_site_leak *b = right;
    return (a->bytes_per_cycle < b->bytes_per_cycle) - (a->bytes_per_cycle > b->bytes_per_cycle);
}

static struct screening read_growth(struct screener *screener)
{
    struct wire_screen *screen = screener->screen;
    struct screening screening = {.outcome = SCREENED_FLAT};
    size_t count = screen->leak_count < SCREEN_MOST_LEAKS ? screen->leak_count : SCREEN_MOST_LEAKS;
    qsort(screen->leaks, count, sizeof *screen->leaks, fastest_first);
    for (size_t i = 0; i < count; i++) {
        const struct wire_site *site = &screen->trace.sites[screen->leaks[i].site % TRACE_MOST_SITES];
        struct known_site described = describe_site(screener, site);
        const char *signature = described.signature;
        if (signature)
            *APPEND(screener->workspace->arena, &screening.long_signatures) = described.long_signature;
        if (!signature || list_contains(screening.signatures, signature))
            continue;
        *APPEND(screener->workspace->arena, &screening.signatures) = signature;
        if (strncmp(site->call, "clBuildProgram", sizeof site->call) != 0)
            *APPEND(screener->workspace->arena, &screening.outside_builds) = signature;
    }
    screening.outcome = screening.signatures.count > 0 ? SCREENED_GROWING : SCREENED_FLAT;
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
    if (failure.verdict != VERDICT_CRASH && failure.verdict != VERDICT_TIMEOUT)
        return screening;
    screening.outcome = failure.verdict == VERDICT_CRASH ? SCREENED_CRASH : SCREENED_HANG;
    struct arena scratch = {0};
    const char *signature = backtrace_signature(
        arena, stacks_of_backtrace(&scratch, &worker->channel->backtrace, NULL, &screener->device->details));
    arena_free(&scratch);
    *APPEND(arena, &screening.signatures) = signature ? signature : name;
    /* The same items, since a crash has only the one signature. */
    screening.long_signatures = screening.signatures;
    screening.is_outside_calls = worker->channel->backtrace.depth > 0 && !*worker->channel->backtrace.call;
    return screening;
}

/* Only a compiler gets longer than `seconds_to_hang`, and a worker that sleeps is not compiling. */
static void await_cycles(struct worker *worker)
{
    const double cpu_seconds_of_waking = 0.02;
    double last_busy = seconds_now();
    double cpu_seconds = process_cpu_seconds(&worker->process);
    while (worker_runs(worker)) {
        double used = process_cpu_seconds(&worker->process);
        if (used > cpu_seconds + cpu_seconds_of_waking) {
            cpu_seconds = used;
            last_busy = seconds_now();
        } else if (seconds_now() > last_busy + seconds_to_hang) {
            worker->timeout = seconds_to_hang;
        }
    }
}

static struct screening run_calls(struct screener *screener, struct calls calls, uint32_t span,
                                  double timeout)
{
    struct arena scratch = {0};
    struct screening screening = {.outcome = SCREENED_FLAT};
    const size_t *calls_of_steps = sequence_encode(&scratch, calls, screener->screen);
    uint32_t step_count = screener->screen->step_count;
    screener->screen->span = span;
    screener->screen->current_step = 0;
    screener->worker.timeout = timeout;
    if (!calls_of_steps) {
        screening = (struct screening){SCREENED_FAILED, .reason = "the sequence is too long"};
    } else if (calls.count > 0) {
        worker_resume(&screener->worker, 1);
        (span > 0 ? await_cycles : worker_await)(&screener->worker);
        uint32_t step = screener->screen->current_step;
        screening = screener->worker.state == WORKER_PAUSED
                        ? read_growth(screener)
                        : read_failure(screener, &calls.items[calls_of_steps[step < step_count ? step : 0]]);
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
    struct screening screening = run_calls(screener, screener->teardown, 0, seconds_to_hang);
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
    return run_calls(screener, sequence->phases[PHASE_SETUP], 0, screener->workspace->timeout);
}

static uint32_t span_for(const struct sequence *sequence, bool is_thorough)
{
    if (sequence_builds_in_cycle(sequence))
        return SPAN_WITH_BUILDS;
    FOR_EACH (const struct call, call, sequence->phases[PHASE_CYCLE])
        if (letter_is_one_of(call->function->result, "CQG"))
            return SPAN_WITH_CONTEXTS * (is_thorough ? 4 : 1);
    return SPAN * (is_thorough ? THOROUGH_FACTOR : 1);
}

/* A kernel is compiled for the device when it is first launched. */
static bool may_compile(const struct sequence *sequence)
{
    FOR_EACH (const struct call, call, sequence->phases[PHASE_CYCLE])
        if (strpbrk(call->function->parameters, "GK") || call->function->result == 'G' ||
            (call->function->effect >= EFFECT_ENQUEUE && strstr(call->function->name, "Fill")))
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
        return (struct screening){SCREENED_UNSUPPORTED, .reason = unmet};
    if (!start(screener, &error))
        return (struct screening){SCREENED_UNAVAILABLE, .reason = arena_format(arena, "%s", error.message)};

    struct screening screening = set_up(screener, sequence);
    double timeout = seconds_to_hang * (may_compile(sequence) ? 5 : 1);
    if (screening.outcome == SCREENED_FLAT)
        screening =
            run_calls(screener, sequence->phases[PHASE_CYCLE], span_for(sequence, is_thorough), timeout);
    if (screening.outcome == SCREENED_CRASH && screening.is_outside_calls && has_refused_call(sequence))
        *screening.signatures.items = REFUSED_YET_RUN;
    screening.was_alone = screener->sequences++ == 0;
    screener->growing += screening.outcome == SCREENED_GROWING;
    bool is_cpu = text_equal(screener->device->details.type, "cpu");
    if (screening.outcome > SCREENED_GROWING ||
        screener->growing >= (is_cpu ? GROWING_SEQUENCES_A_WORKER : 1) ||
        screener->screen->trace.site_count > TRACE_MOST_SITES / 2)
        screener_stop(screener);
    return screening;
}
