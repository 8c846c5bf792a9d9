#include "explore/subjects.h"

#include <stdlib.h>
#include <string.h>

#include "explore/fixtures.h"
#include "sequence/constants.h"
#include "support/text.h"

enum {
    INVALID_COMMAND_BUFFER = -1138,
    INVALID_SYNC_POINT_WAIT_LIST = -1139,
};

/* The lines of the description, in their order. */
static const struct recipe_line {
    enum {
        RECIPE_FUNCTION,
        RECIPE_VALID,
        RECIPE_VALID_UNSPECIFIED,
        RECIPE_REFUSED,
        RECIPE_REFUSED_ON_CPU,
        RECIPE_RECORDED_BY,
        RECIPE_VARIANT,
        RECIPE_RECORDED_VARIANT
    } kind;
    int status;
    const char *name;
    const char *arguments;
} lines[] = {
#define RECIPE(kind, name, status, arguments) {kind, status, name, arguments},
#define CORE(result, name, ...) RECIPE(RECIPE_FUNCTION, #name, 0, "")
#define EXTENSION(extension, result, name, ...) RECIPE(RECIPE_FUNCTION, #name, 0, "")
#include "wire/functions.inc"
    {RECIPE_FUNCTION, 0, NULL, NULL}};

bool subject_is_command(const struct subject *subject)
{
    return function_takes(subject->function, TYPE_WAIT_LIST) &&
           function_takes(subject->function, TYPE_NEW_EVENT);
}

bool subject_can_be_cancelled(const struct subject *subject)
{
    return subject_is_command(subject) && subject->function->effect == EFFECT_ENQUEUE;
}

/* Takes "buffer = part; size = 512". */
static void set_arguments(struct arena *arena, const struct function *function, const char *settings,
                          struct argument_texts *texts)
{
    struct string_list parts = *settings ? text_split(arena, settings, ';') : (struct string_list){0};
    for (size_t i = 0; i < parts.count; i++) {
        char *value = arena_format(arena, "%s", parts.items[i]);
        const char *name = text_trim(strsep(&value, "="));
        int index = function_parameter_named(function, name);
        if (index < 0 || !value) {
            fprintf(stderr, "clleak: a recipe is wrong: %s has no parameter '%s'\n", function->name, name);
            abort();
        }
        texts->of[index] = text_trim(value);
    }
}

static const char *usual_argument(const struct function *function, int index)
{
    /* A recorded command runs on the queue of its command buffer. */
    if (function->effect == EFFECT_RECORD && function->parameters[index].type == TYPE_QUEUE)
        return "NULL";
    return parameter_traits(function, index)->usual ? parameter_traits(function, index)->usual : "NULL";
}

static struct refusal *add_refusal(struct arena *arena, struct subject *subject, const char *name, int status,
                                   const char *settings)
{
    FOR_EACH (const struct refusal, earlier, subject->refusals)
        name = text_equal(earlier->name, name) ? arena_format(arena, "second-%s", name) : name;
    struct refusal *refusal = APPEND(arena, &subject->refusals);
    *refusal = (struct refusal){name, .status = status};
    set_arguments(arena, subject->function, settings, &refusal->changes);
    return refusal;
}

/* A null first handle of a core function gets no further than the loader. On a GPU, the memory and code of
 * another context lie outside the queue's address space. */
static void add_refusals_of_handles(struct arena *arena, struct subject *subject)
{
    static const struct {
        const char *name, *argument;
        enum opencl_type type;
        int status;
        bool needs_cpu;
    } by_type[] = {
        {"null-memory", "NULL", TYPE_MEMORY, CL_INVALID_MEM_OBJECT, true},
        {"foreign-memory", "foreign_buffer", TYPE_MEMORY, CL_INVALID_CONTEXT, true},
        {"null-memory", "NULL", TYPE_IMAGE, CL_INVALID_MEM_OBJECT, true},
        {"foreign-memory", "foreign_image", TYPE_IMAGE, CL_INVALID_CONTEXT, true},
        {"null-kernel", "NULL", TYPE_KERNEL, CL_INVALID_KERNEL, false},
        {"foreign-kernel", "foreign_kernel", TYPE_KERNEL, CL_INVALID_CONTEXT, true},
        {"null-command-buffer", "NULL", TYPE_COMMAND_BUFFER, INVALID_COMMAND_BUFFER, false},
        {"null-queue", "NULL", TYPE_QUEUE, CL_INVALID_COMMAND_QUEUE, false},
    };
    const struct function *function = subject->function;
    for (int i = 0; i < function->parameter_count; i++) {
        enum opencl_type type = function->parameters[i].type;
        for (size_t j = 0; j < COUNT_OF(by_type); j++) {
            if (by_type[j].type != type || (type == TYPE_QUEUE && (!function->extension || i > 0)))
                continue;
            struct refusal *refusal = add_refusal(arena, subject, by_type[j].name, by_type[j].status, "");
            refusal->changes.of[i] = by_type[j].argument;
            refusal->needs_cpu = by_type[j].needs_cpu;
        }
    }
}

/* These follow from the state of the command buffer, whichever extension has the function. */
static void add_refusals_of_recording(struct arena *arena, struct subject *subject)
{
    add_refusal(arena, subject, "finalized", CL_INVALID_OPERATION, "command_buffer = final_commands");
    add_refusal(
        arena, subject, "finalized-with-sync-point", STATUS_SOME_ERROR,
        "command_buffer = launch_commands; num_sync_points_in_wait_list = 1; sync_point_wait_list = {1}");
    add_refusal(arena, subject, "null-wait-list", INVALID_SYNC_POINT_WAIT_LIST,
                "num_sync_points_in_wait_list = 1");
    add_refusal(arena, subject, "unknown-sync-point", INVALID_SYNC_POINT_WAIT_LIST,
                "num_sync_points_in_wait_list = 1; sync_point_wait_list = {1000}");
}

static void add_refusals_of_wait_list(struct arena *arena, struct subject *subject)
{
#define WAITING_FOR(count, list) "num_events_in_wait_list = " #count "; event_wait_list = " list
    const struct function *function = subject->function;
    add_refusal(arena, subject, "null-wait-list", CL_INVALID_EVENT_WAIT_LIST, WAITING_FOR(1, "NULL"));
    add_refusal(arena, subject, "uncounted-wait-list", CL_INVALID_EVENT_WAIT_LIST,
                WAITING_FOR(0, "{set_event}"));
    add_refusal(arena, subject, "null-event", CL_INVALID_EVENT_WAIT_LIST,
                WAITING_FOR(2, "{set_event, NULL}"));
    if (function_parameter_of_form(function, FORM_CALLBACK) < 0)
        add_refusal(arena, subject, "foreign-event", CL_INVALID_CONTEXT, WAITING_FOR(1, "{foreign_event}"));
    if (function_takes(function, TYPE_BLOCKING))
        add_refusal(arena, subject, "failed-event", CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                    WAITING_FOR(1, "{failed_event}"))
            ->changes.of[function_parameter(function, TYPE_BLOCKING)] = "CL_TRUE";
}

static struct subject valid_call(struct arena *arena, const struct function *function,
                                 const struct recipe_line *valid, struct device_traits traits)
{
    struct subject subject = {function->name, function, .is_variant = false};
    set_arguments(arena, function, valid->arguments, &subject.arguments);
    for (int i = 0; i < function->parameter_count; i++) {
        const char **text = &subject.arguments.of[i];
        if (!*text)
            *text = usual_argument(function, i);
        else if (text_equal(*text, BUILT_IN_KERNEL))
            *text = text_as_c_string(arena, traits.built_in_kernel);
    }
    return subject;
}

/* The recipe's own refusals follow its valid call, and the rest follow from the types of the parameters. */
static struct subject with_refusals(struct arena *arena, const struct function *function,
                                    const struct recipe_line *valid, struct device_traits traits)
{
    struct subject subject = valid_call(arena, function, valid, traits);
    for (const struct recipe_line *line = valid + 1;
         line->kind == RECIPE_REFUSED || line->kind == RECIPE_REFUSED_ON_CPU; line++)
        add_refusal(arena, &subject, line->name, line->status, line->arguments)->needs_cpu =
            line->kind == RECIPE_REFUSED_ON_CPU;
    if (function->effect == EFFECT_RECORD)
        add_refusals_of_recording(arena, &subject);
    if (valid->kind == RECIPE_VALID_UNSPECIFIED)
        return subject;
    if (function_is_command(function) || function->effect == EFFECT_RECORD)
        add_refusals_of_handles(arena, &subject);
    if (subject_is_command(&subject))
        add_refusals_of_wait_list(arena, &subject);
    return subject;
}

struct subjects subjects_for(struct arena *arena, struct device_traits traits)
{
    uint32_t version = traits.commands_take_properties ? COMMAND_BUFFERS_WITH_PROPERTIES : 0;
    struct subjects subjects = {0};
    const struct function *function = function_named(lines->name);
    const struct function *recorder = function;
    const struct recipe_line *valid = lines;
    for (const struct recipe_line *line = lines; line->arguments; line++) {
        struct subject subject;
        switch (line->kind) {
        case RECIPE_FUNCTION:
            function = function_named(line->name);
            continue;
        case RECIPE_REFUSED:
        case RECIPE_REFUSED_ON_CPU:
            continue;
        case RECIPE_RECORDED_BY:
            recorder = function_in_version(function_named(line->name), version);
            subject = with_refusals(arena, recorder, valid, traits);
            break;
        case RECIPE_VARIANT:
        case RECIPE_RECORDED_VARIANT:
            subject = valid_call(arena, line->kind == RECIPE_VARIANT ? function : recorder, valid, traits);
            subject.name = arena_format(arena, "%s-%s", subject.function->name, line->name);
            subject.is_variant = true;
            set_arguments(arena, subject.function, line->arguments, &subject.arguments);
            break;
        default:
            valid = line;
            subject = with_refusals(arena, function, valid, traits);
        }
        *APPEND(arena, &subjects) = subject;
    }
    return subjects;
}
