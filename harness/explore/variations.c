#include "explore/variations.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "explore/fixtures.h"
#include "sequence/notation.h"
#include "support/text.h"

struct script {
    struct arena *arena;
    enum scope scope;
    struct string_list setup, cycle, carries;
    bool is_made[MOST_FIXTURES]; /* by fixture */
};

static bool names(const char *text, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = strstr(text, name); at; at = strstr(at + 1, name))
        if (at > text && strchr("({&, ", at[-1]) && !isalnum((unsigned char)at[length]) && at[length] != '_')
            return true;
    return false;
}

static void add_fixtures(struct script *script, const char *call, struct string_list *used_up)
{
    bool is_needed[COUNT_OF(script->is_made)] = {false};
    for (size_t i = fixture_count; i-- > 0;) {
        is_needed[i] = names(call, fixtures[i].name);
        for (size_t user = i + 1; user < fixture_count && !is_needed[i]; user++)
            is_needed[i] = is_needed[user] && names(fixtures[user].calls, fixtures[i].name);
    }
    for (size_t i = 0; i < fixture_count; i++) {
        const struct fixture *fixture = &fixtures[i];
        if (!is_needed[i] || script->is_made[i])
            continue;
        bool is_for_a_build =
            strstr(fixture->calls, "ProgramWithSource") || text_equal(fixture->name, "foreign_context");
        bool lasts = script->scope == SCOPE_USED_UP ||
                     (script->scope == SCOPE_ALL_BUT_PROGRAMS && is_for_a_build) ||
                     text_equal(fixture->name, "binary");
        script->is_made[i] = !fixture->is_used_up;
        struct string_list *place = fixture->is_used_up ? used_up : lasts ? &script->setup : &script->cycle;
        /* One that begins with @ puts its object somewhere by a pointer. */
        *APPEND(script->arena, place) =
            *fixture->calls == '@' ? fixture->calls + 1
                                   : arena_format(script->arena, "%s = %s", fixture->name, fixture->calls);
    }
}

static void set_wait_list_and_event(struct arena *arena, const struct variation *variation, size_t number,
                                    struct argument_texts *texts)
{
    const struct function *function = variation->subject->function;
    struct string_list awaited = {0};
    if (variation->has_wait_list)
        *APPEND(arena, &awaited) = "earlier";
    if (variation->follows_last_cycle)
        *APPEND(arena, &awaited) = arena_format(arena, "previous_%zu", number);
    if (variation->outcome == OUTCOME_WAITS || variation->outcome == OUTCOME_CANCELLED)
        *APPEND(arena, &awaited) = "gate";
    texts->of[function_parameter_named(function, "num_events_in_wait_list")] =
        arena_format(arena, "%zu", awaited.count);
    if (awaited.count > 0)
        texts->of[function_parameter(function, TYPE_WAIT_LIST)] =
            arena_format(arena, "{%s}", text_join(arena, awaited, ", "));
    if (variation->has_event)
        texts->of[function_parameter(function, TYPE_NEW_EVENT)] = arena_format(arena, "&event_%zu", number);
}

static const char *call_text(struct arena *arena, const struct variation *variation, size_t number)
{
    const struct function *function = variation->subject->function;
    struct argument_texts texts = variation->subject->arguments;
    if (subject_is_command(variation->subject))
        set_wait_list_and_event(arena, variation, number, &texts);
    bool is_wrong_command = variation->outcome == OUTCOME_REFUSED &&
                            (function->effect == EFFECT_ENQUEUE || function->effect == EFFECT_RECORD);
    for (int i = 0; i < function->parameter_count; i++) {
        if (function->parameters[i].type == TYPE_BLOCKING && variation->blocks)
            texts.of[i] = "CL_TRUE";
        if (function->parameters[i].type == TYPE_KERNEL && is_wrong_command)
            texts.of[i] = "empty_kernel";
        if (variation->refusal && variation->refusal->changes.of[i])
            texts.of[i] = variation->refusal->changes.of[i];
    }
    struct string_list arguments = {texts.of, (size_t)function->parameter_count};
    bool has_result = !variation->refusal && function_returns(function);
    return arena_format(arena, "%s%s(%s) -> %d", has_result ? "made = " : "", function->name,
                        text_join(arena, arguments, ","),
                        variation->refusal ? variation->refusal->status : 0);
}

static void add_aftermath(struct arena *arena, const struct variation *variation, const char *event,
                          enum queue_axis queue, struct string_list *lines)
{
    static const char *const triggers[] = {NULL, "CL_SUBMITTED", "CL_RUNNING", "CL_COMPLETE"};
    if (variation->callback && event)
        *APPEND(arena, lines) = arena_format(arena, "clSetEventCallback(%s, %s, callback, NULL)", event,
                                             triggers[variation->callback]);
    if (variation->outcome == OUTCOME_WAITS || variation->outcome == OUTCOME_CANCELLED)
        *APPEND(arena, lines) = variation->outcome == OUTCOME_WAITS
                                    ? "clSetUserEventStatus(gate, CL_COMPLETE)"
                                    : "clSetUserEventStatus(gate, -1)";
    if (variation->subject->function->effect == EFFECT_RECORD && !variation->refusal)
        *APPEND(arena, lines) = "clFinalizeCommandBufferKHR(commands)";
    if (variation->is_replayed)
        *APPEND(arena, lines) = "clEnqueueCommandBufferKHR(0, NULL, commands, 0, NULL, NULL)";
    if (variation->leaves_pending)
        return;
    if (event)
        *APPEND(arena, lines) = arena_format(arena, "clWaitForEvents(1, {%s})", event);
    if (event && queue == QUEUE_PROFILING && variation->outcome != OUTCOME_CANCELLED)
        *APPEND(arena, lines) = arena_format(
            arena, "clGetEventProfilingInfo(%s, CL_PROFILING_COMMAND_END, 8, output, NULL) -> 1", event);
    if (!variation->refusal && variation->outcome != OUTCOME_CANCELLED &&
        (function_is_command(variation->subject->function) || variation->is_replayed))
        *APPEND(arena, lines) = "clFinish(queue)";
}

static void add_variation(struct script *script, const struct variation *variation, size_t number,
                          enum queue_axis queue)
{
    struct arena *arena = script->arena;
    const char *call = call_text(arena, variation, number);
    const char *event =
        variation->has_event && !variation->refusal ? arena_format(arena, "event_%zu", number) : NULL;
    struct string_list lines = {0};
    add_fixtures(script, call, &lines);
    if (variation->has_wait_list && names(call, "earlier"))
        *APPEND(arena, &lines) = "clEnqueueMarkerWithWaitList(queue, 0, NULL, &earlier)";
    if (variation->has_wait_list && variation->outcome == OUTCOME_CANCELLED && !variation->races)
        *APPEND(arena, &lines) = "clFinish(queue)";
    if (variation->outcome == OUTCOME_WAITS || variation->outcome == OUTCOME_CANCELLED)
        *APPEND(arena, &lines) = "gate = clCreateUserEvent(context, &status)";
    if (variation->follows_last_cycle) {
        *APPEND(arena, &script->setup) =
            arena_format(arena, "clEnqueueMarkerWithWaitList(queue, 0, NULL, &previous_%zu)", number);
        *APPEND(arena, &script->carries) = arena_format(arena, "carry(previous_%zu, %s)", number, event);
    }
    *APPEND(arena, &lines) = call;
    add_aftermath(arena, variation, event, queue, &lines);
    lines = text_split(arena, text_join(arena, lines, "\n"), '\n');
    for (size_t i = 0; i < lines.count; i++)
        *APPEND(arena, &script->cycle) = variation->is_in_thread
                                             ? arena_format(arena, "[%zu] %s", number, lines.items[i])
                                             : lines.items[i];
}

struct sequence variations_combine(struct arena *arena, const struct variation *variations, size_t count,
                                   enum queue_axis queue, enum scope scope)
{
    static const char *const properties[] = {"0", "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE",
                                             "CL_QUEUE_PROFILING_ENABLE"};
    struct script script = {arena, .scope = scope};
    for (size_t i = 0; i < count; i++)
        add_variation(&script, &variations[i], i + 1, queue);
    const char *setup = text_join(arena, script.setup, "\n");
    const char *cycle = text_join(arena, script.cycle, "\n");
    bool needs_queue = (queue != QUEUE_IN_ORDER || scope != SCOPE_USED_UP) &&
                       (names(cycle, "queue") || names(setup, "queue"));
    const char *new_queue =
        needs_queue ? arena_format(arena, "queue = clCreateCommandQueue(context, device, %s, &status)",
                                   properties[queue])
                    : "";
    const char *new_context = scope == SCOPE_CONTEXT ? "context = clCreateContext(" OF_THE_PLATFORM
                                                       ", 1, {device}, NULL, NULL, &status)"
                                                     : "";
    const char *text = arena_format(
        arena, "setup:\n%s\n%s\ncycle:\n%s\n%s\n%s\n%s", scope == SCOPE_USED_UP ? new_queue : "", setup,
        new_context, scope == SCOPE_USED_UP ? "" : new_queue, cycle, text_join(arena, script.carries, "\n"));
    struct sequence sequence;
    struct error error;
    if (!notation_parse(arena, text, &sequence, &error)) {
        fprintf(stderr, "clleak: a recipe is wrong: %s, in:\n%s\n", error.message, text);
        abort();
    }
    for (size_t i = 0; i < count; i++)
        sequence.needs_cpu |= variations[i].refusal && variations[i].refusal->needs_cpu;
    return sequence;
}
