#include "probe/opencl/recorder.h"

#include <pthread.h>

#include "probe/opencl/kept_calls.h"
#include "probe/sites.h"

enum {
    REMEMBERED_TEXTS = 1024
};

atomic_bool recorder_is_on;

static bool has_version;
static uint32_t command_buffer_version;
static _Atomic uint32_t thread_count;
static PROBE_THREAD_LOCAL uint32_t thread_number;
static PROBE_THREAD_LOCAL struct wire_call own_record;
static PROBE_THREAD_LOCAL bool own_record_is_in_use;

/* The lock guards the rest. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct call_log_parts parts;
static struct wire_call *unfinished_call;
static struct {
    uint64_t hash, position;
} remembered[REMEMBERED_TEXTS];

void recorder_start(struct call_log_parts new_parts, struct wire_call *unfinished)
{
    parts = new_parts;
    unfinished_call = unfinished;
    memset(remembered, 0, sizeof remembered);
    if (parts.kept)
        kept_calls_start(parts);
    recorder_is_on = true;
}

void recorder_forget(void)
{
    recorder_is_on = false;
    pthread_mutex_init(&lock, NULL);
}

void recorder_note_command_buffers(uint32_t version)
{
    has_version = true;
    command_buffer_version = version;
}

const struct function *recorder_description(const struct function *latest)
{
    return has_version ? function_in_version(latest, command_buffer_version) : NULL;
}

static size_t length_of(const char *const *texts, const size_t *lengths, size_t index)
{
    if (!texts[index])
        return 0;
    return strnlen(texts[index], lengths && lengths[index] ? lengths[index] : SIZE_MAX);
}

/* Joins the texts. A loop that names one kernel again and again must not push the sources out. */
static uint64_t add_text(const char *const *texts, const size_t *lengths, size_t count)
{
    uint64_t hash = 1;
    size_t size = 1;
    for (size_t i = 0; i < count; i++) {
        size_t length = length_of(texts, lengths, i);
        for (size_t at = 0; at < length; at++)
            hash = hash_mix(hash, (unsigned char)texts[i][at]);
        size += length;
    }
    if (size > parts.text_size / 2)
        return UINT64_MAX;
    pthread_mutex_lock(&lock);
    uint64_t end = parts.log->text_end;
    uint64_t position = remembered[hash % REMEMBERED_TEXTS].position;
    if (remembered[hash % REMEMBERED_TEXTS].hash != hash || end - position > parts.text_size / 2) {
        size_t room = parts.text_size - end % parts.text_size;
        position = end + (size > room ? room : 0);
        char *at = parts.texts + position % parts.text_size;
        for (size_t i = 0; i < count; i++)
            at = mempcpy(at, texts[i] ? texts[i] : "", length_of(texts, lengths, i));
        *at = '\0';
        parts.log->text_end = position + size;
        remembered[hash % REMEMBERED_TEXTS].hash = hash;
        remembered[hash % REMEMBERED_TEXTS].position = position;
    }
    pthread_mutex_unlock(&lock);
    return position + 1;
}

static uint64_t item_at(const void *items, size_t index, size_t item_size)
{
    uint32_t narrow;
    uintptr_t wide;
    memcpy(item_size == sizeof wide ? (void *)&wide : &narrow, (const char *)items + index * item_size,
           item_size);
    return item_size == sizeof wide ? wide : narrow;
}

/* Takes items of 32 bits, or as wide as a pointer. A list that is too long becomes an empty one, which no
 * sequence takes for the whole. */
static uint64_t add_list(struct wire_call *record, const void *items, size_t count, size_t item_size)
{
    union wire_list list = {.is_given = true, .position = record->words_used};
    if (count > CALL_LONGEST_LIST)
        return list.bits;
    list.count = count % (2 * (size_t)CALL_LONGEST_LIST);
    if (count <= (size_t)CALL_LIST_WORDS - record->words_used) {
        for (size_t i = 0; i < count; i++)
            record->lists[record->words_used++] = item_at(items, i, item_size);
        return list.bits;
    }
    pthread_mutex_lock(&lock);
    list.is_in_log = true;
    list.position = parts.log->list_end % (UINT64_C(1) << 48);
    for (size_t i = 0; i < count; i++)
        parts.lists[parts.log->list_end++ % parts.list_size] = item_at(items, i, item_size);
    pthread_mutex_unlock(&lock);
    return list.bits;
}

static uint64_t add_shape(struct wire_call *record, const cl_image_desc *shape)
{
    const uintptr_t items[] = {shape->image_type,        shape->image_width,      shape->image_height,
                               shape->image_depth,       shape->image_array_size, shape->image_row_pitch,
                               shape->image_slice_pitch, (uintptr_t)shape->buffer};
    return add_list(record, items, sizeof items / sizeof *items, sizeof *items);
}

static size_t length_of_list(const struct type_traits *traits, const uintptr_t *items, size_t count)
{
    if (traits->is_counted)
        return traits->length > 0 && count > traits->length ? traits->length : count;
    if (traits->length > 0)
        return traits->length;
    size_t length = 0;
    while (length < CALL_LONGEST_LIST && items[length])
        length += traits->property_length;
    return length + 1;
}

/* `count` is the latest parameter that gave a length or a number of dimensions. */
static uint64_t capture(struct wire_call *record, const struct function *function, const uintptr_t *arguments,
                        int index, size_t count)
{
    const void *pointer = (const void *)arguments[index];
    const struct type_traits *traits = parameter_traits(function, index);
    switch (pointer ? traits->form : FORM_NONE) {
    case FORM_NUMBER:
        return traits->size == sizeof(uint32_t) ? (uint32_t)arguments[index] : arguments[index];
    case FORM_LIST:
        if (function->parameters[index].type == TYPE_IMAGE_SHAPE)
            return add_shape(record, pointer);
        return add_list(record, pointer, length_of_list(traits, pointer, count),
                        traits->has_narrow_items ? sizeof(cl_uint) : sizeof(void *));
    case FORM_VALUE:
        return add_list(record, pointer,
                        function->effect == EFFECT_SET_ARGUMENT &&
                            arguments[function_parameter(function, TYPE_VALUE_SIZE)] == sizeof(void *),
                        sizeof(void *));
    case FORM_TEXT:
        if (!traits->is_counted)
            return add_text(&(const char *){pointer}, NULL, 1);
        index = function_parameter(function, TYPE_LENGTHS);
        return add_text(pointer, index < 0 ? NULL : (const size_t *)arguments[index], count);
    default:
        return arguments[index];
    }
}

static void add_to_window(struct wire_call *record)
{
    pthread_mutex_lock(&lock);
    uint64_t count = parts.log->count;
    struct wire_call *slot = &parts.window[count % parts.window_size];
    if (count >= parts.window_size && parts.kept)
        kept_calls_take(slot);
    record->serial = count + 1;
    record->driver = (uint16_t)current_driver;
    if (count < parts.window_size || parts.kept)
        memcpy(slot, record, offsetof(struct wire_call, lists) + record->words_used * sizeof *record->lists);
    atomic_store_explicit(&parts.log->count, count + 1, memory_order_release);
    pthread_mutex_unlock(&lock);
}

struct wire_call *recorder_own_room(void)
{
    return own_record_is_in_use ? NULL : &own_record;
}

void recorder_begin(struct wire_call *record, const struct function *function,
                    const struct function *description, const uintptr_t *arguments)
{
    own_record_is_in_use |= record == &own_record;
    thread_number = thread_number ? thread_number : ++thread_count;
    memset(record, 0, offsetof(struct wire_call, lists));
    record->has_arguments = description && !description->is_only_followed;
    function = record->has_arguments ? description : function;
    record->function = (uint16_t)(function - functions);
    record->thread = thread_number;
    size_t count = 0;
    for (int i = 0; record->has_arguments && i < function->parameter_count; i++) {
        record->arguments[i] = capture(record, function, arguments, i, count);
        count = parameter_traits(function, i)->gives_count ? record->arguments[i] : count;
    }
    if (unfinished_call) {
        *unfinished_call = *record;
        unfinished_call->serial = 1;
        unfinished_call->status = STATUS_UNKNOWN;
    }
    /* Once it has returned, another thread may be given the same handle. */
    if (parts.kept && record->has_arguments && function_releases(function))
        add_to_window(record);
}

/* A reproducer has kernels of its own, so each is recorded as if it had been made alone. */
__attribute__((noinline)) static void add_each_kernel(const struct wire_call *record,
                                                      const cl_kernel *kernels, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_to_window(&(struct wire_call){.function = CALL_clCreateKernel,
                                          .has_arguments = true,
                                          .thread = record->thread,
                                          .result = (uintptr_t)kernels[i],
                                          .arguments = {record->arguments[0], UINT64_MAX}});
}

static int32_t status_of(const struct function *function, const uintptr_t *arguments, uintptr_t result)
{
    if (!function)
        return STATUS_UNKNOWN;
    if (function->result == TYPE_STATUS)
        return (int32_t)result;
    int place = function_parameter(function, TYPE_ERROR_CODE);
    if (place >= 0 && arguments[place])
        return *(const cl_int *)arguments[place];
    return result || function->result == TYPE_NONE ? CL_SUCCESS : STATUS_SOME_ERROR;
}

void recorder_end(struct wire_call *record, const uintptr_t *arguments, uintptr_t result)
{
    const struct function *function = record->has_arguments ? &functions[record->function] : NULL;
    own_record_is_in_use &= record != &own_record;
    if (unfinished_call)
        unfinished_call->serial = 0;
    if (record->serial)
        return;
    record->result = result;
    record->status = status_of(function, arguments, result);
    int place = function && record->status == CL_SUCCESS
                    ? function_parameter_of_form(function, FORM_NEW_HANDLES)
                    : -1;
    enum opencl_type made = place > 0 && arguments[place] ? function->parameters[place].type : TYPE_NONE;
    if (made == TYPE_NEW_EVENT) {
        record->event = *(const uintptr_t *)arguments[place];
    } else if (made) {
        size_t count =
            arguments[place + 1] ? *(const cl_uint *)arguments[place + 1] : record->arguments[place - 1];
        if (parts.kept && made == TYPE_NEW_KERNELS) {
            add_each_kernel(record, (const cl_kernel *)arguments[place], count);
            return;
        }
        record->arguments[place] = add_list(record, (const void *)arguments[place], count, sizeof(void *));
    }
    add_to_window(record);
}
