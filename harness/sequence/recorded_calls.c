/* The measured process may have scribbled on any of this. */
#include "sequence/recorded_calls.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "sequence/constants.h"
#include "sequence/notation.h"
#include "support/text.h"

/* A range of addresses, or with a size of 1 a handle. */
struct known_object {
    uint64_t start, size;
    uint32_t variable;
};

struct reader {
    struct arena *arena;
    struct call_log_parts parts;
    struct sequence sequence;
    void *handles, *blocks, *maps;
    uint32_t unknown, first_thread;
};

static int by_range(const void *left, const void *right)
{
    const struct known_object *a = left;
    const struct known_object *b = right;
    if (a->start < b->start)
        return b->start - a->start < a->size ? 0 : -1;
    return a->start - b->start < b->size ? 0 : 1;
}

static void leave_to_arena(void *object)
{
}

static void **tree_of(struct reader *reader, enum opencl_type type)
{
    return type == TYPE_SVM_BLOCK ? &reader->blocks : type == TYPE_MAP ? &reader->maps : &reader->handles;
}

static uint32_t add_object(struct reader *reader, enum opencl_type type, uint64_t start, uint64_t size)
{
    struct known_object *object = arena_alloc(reader->arena, sizeof *object);
    *object = (struct known_object){start, type == TYPE_SVM_BLOCK && size ? size : 1,
                                    reader->sequence.variable_count++};
    while (tdelete(object, tree_of(reader, type), by_range))
        continue;
    tsearch(object, tree_of(reader, type), by_range);
    return object->variable;
}

/* A reproducer has one device, so every device and platform is that one. */
static struct value value_of(struct reader *reader, enum opencl_type type, uint64_t handle,
                             uint32_t otherwise)
{
    struct known_object **found =
        tfind(&(struct known_object){handle, 1, 0}, tree_of(reader, type), by_range);
    if (handle && found)
        return (struct value){(*found)->variable, handle - (*found)->start};
    otherwise = type == TYPE_PLATFORM ? VARIABLE_PLATFORM : type == TYPE_DEVICE ? VARIABLE_DEVICE : otherwise;
    return (struct value){handle ? otherwise : 0, 0};
}

static struct argument text_at(struct reader *reader, uint64_t place)
{
    struct call_log_parts parts = reader->parts;
    size_t start = (place - 1) % parts.text_size;
    if (place - 1 >= parts.log->text_end || parts.log->text_end - (place - 1) > parts.text_size)
        return (struct argument){.kind = ARGUMENT_USUAL};
    return (struct argument){
        ARGUMENT_TEXT, .text = text_as_utf8(reader->arena, parts.texts + start, parts.text_size - start)};
}

static struct argument list_of(struct reader *reader, const struct wire_call *record, int index,
                               enum opencl_type type)
{
    struct argument list = {.kind = ARGUMENT_LIST};
    size_t count = wire_list_length(reader->parts, record, index);
    for (size_t i = 0; i < count; i++) {
        struct value value = {0, wire_list_item(reader->parts, record, index, i)};
        bool is_handle =
            (type == TYPE_IMAGE_SHAPE && i == SHAPE_BUFFER) ||
            (type == TYPE_CONTEXT_PROPERTIES && i > 0 && list.items[i - 1].number == CL_CONTEXT_PLATFORM);
        enum opencl_type held = is_handle ? *opencl_types[type].accepts : opencl_types[type].holds;
        if (opencl_types[type].form == FORM_NEW_HANDLES)
            value = (struct value){add_object(reader, held, value.number, 1), 0};
        else if (held)
            value = value_of(reader, held, value.number, reader->unknown);
        *APPEND(reader->arena, &list) = value;
    }
    return list;
}

static struct argument argument_at(struct reader *reader, const struct wire_call *record, int index,
                                   enum opencl_type type)
{
    const struct argument usual = {.kind = ARGUMENT_USUAL};
    uint64_t word = record->arguments[index];
    enum type_form form = opencl_types[type].form;
    struct value handle = {0};
    switch (word || form == FORM_ERROR_CODE ? form : FORM_OPAQUE) {
    case FORM_OPAQUE:
        return argument_number(0);
    case FORM_NUMBER:
        return argument_number(word);
    case FORM_HANDLE:
        return (struct argument){.value = value_of(reader, opencl_types[type].holds, word, reader->unknown)};
    case FORM_POINTER:
        return (struct argument){.value = value_of(reader, TYPE_SVM_BLOCK, word, VARIABLE_HOST)};
    case FORM_TEXT:
        return text_at(reader, word);
    case FORM_LIST:
        return list_of(reader, record, index, type);
    case FORM_NEW_HANDLES:
        if (type == TYPE_NEW_EVENT)
            return (struct argument){ARGUMENT_ADDRESS,
                                     .value.variable = add_object(reader, TYPE_EVENT, record->event, 1)};
        return record->status == 0 ? list_of(reader, record, index, type) : argument_number(0);
    case FORM_VALUE:
        if (wire_list_length(reader->parts, record, index) == 1)
            handle = value_of(reader, TYPE_MEMORY, wire_list_item(reader->parts, record, index, 0), 0);
        return handle.variable ? (struct argument){ARGUMENT_ADDRESS, .value = handle} : usual;
    default:
        return usual;
    }
}

static struct call call_with_arguments(struct reader *reader, const struct wire_call *record,
                                       const struct function *function)
{
    struct argument *arguments =
        arena_alloc(reader->arena, ((size_t)function->parameter_count + 1) * sizeof *arguments);
    for (int i = 0; i < function->parameter_count; i++)
        arguments[i] = argument_at(reader, record, i, function->parameters[i].type);
    struct call call = {function, .arguments = arguments};
    if (function_returns(function) && record->result)
        call.result = add_object(reader, function_returns(function), record->result,
                                 call_argument(&call, TYPE_SIZE)->value.number);
    /* A freed block's addresses may be the program's own from here on. */
    if (function_releases(function) && function_takes(function, TYPE_SVM_BLOCK))
        tdelete(&(struct known_object){record->arguments[function_released_parameter(function)], 1, 0},
                &reader->blocks, by_range);
    return call;
}

static struct call call_from(struct reader *reader, const struct wire_call *record)
{
    const struct function *function = &functions[record->function % FUNCTION_COUNT];
    struct call call = record->has_arguments ? call_with_arguments(reader, record, function)
                                             : call_without_arguments(reader->arena, function->name);
    reader->first_thread = reader->first_thread ? reader->first_thread : record->thread;
    call.status = record->status;
    call.thread = record->thread == reader->first_thread ? 0 : record->thread;
    return call;
}

static struct reader start_reading(struct arena *arena, struct call_log_parts parts)
{
    return (struct reader){arena,
                           parts,
                           {.variable_count = FIXED_VARIABLES + 1, .is_recorded = true},
                           .unknown = FIXED_VARIABLES};
}

static struct sequence finish_reading(struct reader *reader)
{
    tdestroy(reader->handles, leave_to_arena);
    tdestroy(reader->blocks, leave_to_arena);
    tdestroy(reader->maps, leave_to_arena);
    return reader->sequence;
}

static void read_call(struct reader *reader, enum phase phase, const struct wire_call *record)
{
    struct wire_call steady = *record;
    struct call call = call_from(reader, &steady);
    *APPEND(reader->arena, &reader->sequence.phases[phase]) = call;
}

static int by_serial(const void *left, const void *right)
{
    const struct wire_call *a = left;
    const struct wire_call *b = right;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static bool is_for(const struct wire_call *record, uint32_t driver)
{
    return !driver || !record->driver || record->driver == driver;
}

struct sequence sequence_of_program(struct arena *arena, struct wire_program_calls *calls, uint32_t driver)
{
    struct reader reader = start_reading(arena, program_call_parts(calls));
    struct wire_call *kept = memcpy(arena_alloc(arena, sizeof calls->kept), calls->kept, sizeof calls->kept);
    qsort(kept, COUNT_OF(calls->kept), sizeof *kept, by_serial);
    for (size_t i = 0; i < COUNT_OF(calls->kept); i++)
        if (kept[i].serial && is_for(&kept[i], driver))
            read_call(&reader, PHASE_SETUP, &kept[i]);
    reader.sequence.calls_not_kept = calls->log.calls_not_kept;
    uint64_t count = calls->log.count;
    for (uint64_t i = count > COUNT_OF(calls->window) ? count - COUNT_OF(calls->window) : 0; i < count; i++)
        if (is_for(&calls->window[i % COUNT_OF(calls->window)], driver))
            read_call(&reader, PHASE_CYCLE, &calls->window[i % COUNT_OF(calls->window)]);
    return finish_reading(&reader);
}

void calls_of_case(struct arena *arena, struct wire_case_calls *calls, struct string_list *names,
                   struct string_list *details)
{
    enum {
        MOST_CALLS = 100,
        LONGEST_LINE = 400
    };
    struct reader reader = start_reading(arena, case_call_parts(calls));
    uint64_t count = calls->log.count;
    uint64_t start = calls->cycle_start;
    for (uint64_t i = 0; i < count && i < COUNT_OF(calls->window); i++) {
        /* The first two are the worker's, and make what the case is given. */
        if (i < 2) {
            reader.sequence.variable_count = i == 0 ? VARIABLE_CONTEXT : VARIABLE_QUEUE;
            call_from(&reader, &calls->window[i]);
            reader.sequence.variable_count = FIXED_VARIABLES + 1;
        } else {
            read_call(&reader, i < start ? PHASE_SETUP : PHASE_CYCLE, &calls->window[i]);
        }
    }
    struct calls *cycle = &reader.sequence.phases[PHASE_CYCLE];
    uint64_t made = count > start && start >= 2 ? count - start : cycle->count;
    bool has_unfinished = calls->unfinished.serial && count < COUNT_OF(calls->window);
    if (has_unfinished)
        read_call(&reader, PHASE_CYCLE, &calls->unfinished);
    const struct variable *variables = sequence_variables(arena, &reader.sequence);
    for (size_t i = 0; i < cycle->count && i < MOST_CALLS; i++) {
        char *line = arena_format(arena, "%s", notation_of_call(arena, variables, &cycle->items[i]));
        const char *outcome =
            has_unfinished && i + 1 == cycle->count ? "> did not return" : strrchr(line, '>');
        int length = (int)(strrchr(line, '>') - line - 2);
        *APPEND(arena, names) = cycle->items[i].function->name;
        *APPEND(arena, details) =
            arena_format(arena, "%.*s%s -%s", length < LONGEST_LINE ? length : LONGEST_LINE, line,
                         length > LONGEST_LINE ? "..." : "", outcome);
    }
    if (made > names->count) {
        const char *rest = arena_format(arena, "and %llu more", (unsigned long long)(made - names->count));
        *APPEND(arena, names) = rest;
        *APPEND(arena, details) = rest;
    }
    finish_reading(&reader);
}
