#include "objects.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct object platform = {&dispatch, .references = 1};
struct object device = {&dispatch, .references = 1};
static struct object *blocks;

uintptr_t request_word(const struct request *request, enum opencl_type type)
{
    int index = function_parameter(request->function, type);
    return index < 0 ? 0 : request->words[index];
}

bool is_offered(const struct function *function)
{
    return function->extension &&
           (!function->is_only_followed || function == &functions[CALL_clGetSemaphoreHandleForTypeKHR] ||
            strcmp(function->extension, "cl_khr_external_memory") == 0);
}

bool request_is(const struct request *request, const char *name)
{
    return strcmp(request->function->name, name) == 0;
}

struct object *block_at(const void *address)
{
    struct object *block = blocks;
    while (block && (uintptr_t)address - (uintptr_t)block->bytes >= block->size)
        block = block->next_block;
    return block;
}

static void adopt(struct object *object, struct object *parent)
{
    object->parent = parent;
    parent->references++;
}

static void shape_image(struct object *image, const struct request *request)
{
    const cl_image_format *format = (const void *)request_word(request, TYPE_IMAGE_FORMAT);
    const cl_image_desc *shape = (const void *)request_word(request, TYPE_IMAGE_SHAPE);
    size_t sizes[3] = {request->words[3], request->words[4],
                       request_is(request, "clCreateImage3D") ? request->words[5] : 1};
    if (function_takes(request->function, TYPE_IMAGE_SHAPE)) {
        sizes[0] = shape ? shape->image_width : 1;
        bool is_row_array = shape && shape->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
        sizes[1] = !shape ? 1 : is_row_array ? shape->image_array_size : shape->image_height;
        sizes[2] = shape && !is_row_array ? shape->image_depth + shape->image_array_size : 1;
    }
    image->size = image->pixel_size = format && format->image_channel_data_type == CL_FLOAT ? 16 : 4;
    for (size_t i = 0; i < 3; i++)
        image->size *= image->pixels[i] = sizes[i] > 0 ? sizes[i] : 1;
    if (shape && shape->buffer)
        adopt(image, (struct object *)shape->buffer);
}

static void give_memory(struct object *object, const struct request *request)
{
    const cl_buffer_region *region = (const void *)request_word(request, TYPE_BUFFER_REGION);
    object->size =
        region ? region->size : request_word(request, TYPE_SIZE) + request_word(request, TYPE_NUMBER);
    if (request->function->result == TYPE_IMAGE)
        shape_image(object, request);
    if (region)
        adopt(object, (struct object *)request->words[0]);
    const struct object *parent = object->parent;
    size_t origin = region ? region->origin : 0;
    object->bytes = parent ? parent->bytes + origin : calloc(1, object->size);
    object->room = !parent ? object->size : origin < parent->room ? parent->room - origin : 0;
}

static void keep_source(struct object *program, const struct request *request)
{
    const char *const *parts = (const void *)request_word(request, TYPE_TEXTS);
    struct object *const *inputs = (const void *)request_word(request, TYPE_PROGRAMS);
    size_t count = parts ? request_word(request, TYPE_COUNT) : inputs && *inputs ? request->words[4] : 0;
    size_t length = 0;
    program->text = calloc(1, 1);
    for (size_t i = 0; i < count; i++) {
        const char *part = !parts ? inputs[i]->text : parts[i] ? parts[i] : "";
        program->text = realloc(program->text, length + strlen(part) + 1);
        memcpy(program->text + length, part, strlen(part) + 1);
        length += strlen(part);
    }
}

struct object *object_create(const struct request *request)
{
    static unsigned long contexts;
    const struct function *function = request->function;
    struct object *object = calloc(1, sizeof *object);
    struct object *first =
        parameter_traits(function, 0)->form == FORM_HANDLE && function->parameters->type != TYPE_DEVICE
            ? (void *)request->words[0]
            : NULL;
    struct object *const *queues = (const void *)request_word(request, TYPE_QUEUES);
    first = !first && queues ? *queues : first;
    *object = (struct object){&dispatch, 1, .context = first ? first->context : ++contexts};
    if (function->effect != EFFECT_CREATE)
        return object;
    if (function_returns(function) == TYPE_MEMORY || function->result == TYPE_SVM_BLOCK)
        give_memory(object, request);
    if (function->result == TYPE_SVM_BLOCK) {
        object->next_block = blocks;
        blocks = object;
    }
    const cl_ulong *properties = (const void *)request_word(request, TYPE_PROPERTIES);
    if (function->result == TYPE_SEMAPHORE && properties && properties[2] == SEMAPHORE_HANDLE_OPAQUE_FD)
        object->imported_fd = (int)properties[3];
    if (function->result == TYPE_MEMORY && properties && properties[0] == EXTERNAL_MEMORY_HANDLE_DMA_BUF)
        object->imported_fd = (int)properties[1];
    if (function->result == TYPE_PROGRAM)
        keep_source(object, request);
    if (first && (function->result == TYPE_KERNEL || function_takes(function, TYPE_NEW_KERNELS))) {
        const char *name = first->parent ? first->text : (const char *)request_word(request, TYPE_TEXT);
        object->text = strdup(name ? name : "");
        memcpy(object->arguments, first->arguments, sizeof object->arguments);
        adopt(object, first->parent ? first->parent : first);
    }
    return object;
}

void object_release(struct object *object)
{
    while (object && object != &device && --object->references == 0) {
        struct object *parent = object->parent;
        if (object->on_release)
            object->on_release(object, object->user_data);
        struct object **link = &blocks;
        while (*link && *link != object)
            link = &(*link)->next_block;
        if (*link)
            *link = object->next_block;
        if (!parent)
            free(object->bytes);
        if (object->imported_fd > 0 && !getenv("CLLEAK_ACCEPTING_KEEPS_FDS"))
            close(object->imported_fd);
        free(object->text);
        free(object);
        object = parent;
    }
}
