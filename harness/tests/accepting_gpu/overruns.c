/* Works out what each command would touch. It shares none of that reasoning with clleak. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "objects.h"

enum {
    LARGEST_GROUP = 1024,
    /* Every kernel of the project that touches memory reads or writes one uint for each work-item. */
    BYTES_AN_ITEM = 4
};

/* Wide enough that no sum or product of a call's sizes wraps around. */
typedef double extent;

static bool is_of(const struct request *command, int index, enum opencl_type type)
{
    enum opencl_type own = command->function->parameters[index].type;
    return own == type || (own == TYPE_IMAGE && type == TYPE_MEMORY) ||
           (own == TYPE_BLOCKS_TO_FREE && type == TYPE_BLOCKS);
}

/* The argument of that kind with so many like it before it, or 0. */
static uintptr_t nth_word(const struct request *command, enum opencl_type type, int skipped)
{
    for (int i = 0; i < command->function->parameter_count; i++)
        if (is_of(command, i, type) && skipped-- == 0)
            return command->words[i];
    return 0;
}

static int count_of(const struct request *command, enum opencl_type type)
{
    int count = 0;
    for (int i = 0; i < command->function->parameter_count; i++)
        count += is_of(command, i, type);
    return count;
}

static const char *past_object(const struct object *memory, const struct object *queue, extent end)
{
    if (!memory)
        return "there is no memory object";
    if (memory->context != queue->context)
        return "the memory is another context's";
    return end > (extent)memory->room ? "it reaches past the end of a buffer" : NULL;
}

static const char *past_pointer(uintptr_t address, const struct object *queue, extent end)
{
    const struct object *block = block_at((void *)address);
    if (block)
        return past_object(block, queue, (extent)(address - (uintptr_t)block->bytes) + end);
    size_t into_page = address % (size_t)getpagesize();
    return !address || msync((void *)(address - into_page), into_page + (size_t)end, MS_ASYNC) != 0
               ? "the host has no memory there"
               : NULL;
}

/* The end of the range on one side of a transfer, where no image is involved. */
static extent end_of_range(const struct request *command, int side, int buffers_before, bool is_buffer)
{
    if (count_of(command, TYPE_REGION) == 0) {
        size_t unit =
            function_takes(command->function, TYPE_VALUE) ? request_word(command, TYPE_VALUE_SIZE) : 1;
        size_t patterns = (request_word(command, TYPE_SIZE) + unit - 1) / unit;
        return (extent)(is_buffer ? nth_word(command, TYPE_OFFSET, buffers_before) : 0) +
               (extent)patterns * (extent)unit;
    }
    const size_t *origin = (const void *)nth_word(command, TYPE_ORIGIN, side);
    const size_t *region = (const void *)request_word(command, TYPE_REGION);
    extent row = (extent)(nth_word(command, TYPE_PITCH, 2 * side) ?: region[0]);
    size_t slice_pitch = nth_word(command, TYPE_PITCH, 2 * side + 1);
    extent slice = slice_pitch > 0 ? (extent)slice_pitch : row * (extent)region[1];
    return (extent)(origin[2] + region[2] - 1) * slice + (extent)(origin[1] + region[1] - 1) * row +
           (extent)(origin[0] + region[0]);
}

static const char *past_image(const struct object *image, const size_t *origin, const size_t *region)
{
    if (image->pixel_size == 0)
        return "a buffer is taken for an image";
    for (size_t i = 0; i < 3; i++)
        if (origin[i] + region[i] > image->pixels[i])
            return "it reaches past the edge of an image";
    return NULL;
}

static const char *overrun_of_image_command(const struct request *command, const struct object *queue)
{
    const char *name = command->function->name;
    const size_t *region = (const void *)request_word(command, TYPE_REGION);
    int buffer_side = strstr(name, "BufferToImage") ? 0 : strstr(name, "ImageToBuffer") ? 1 : -1;
    const struct object *image = NULL;
    for (int side = 0, images = 0; side < count_of(command, TYPE_MEMORY); side++) {
        const struct object *memory = (const void *)nth_word(command, TYPE_MEMORY, side);
        const char *overrun = past_object(memory, queue, 0);
        if (!overrun && side != buffer_side)
            overrun = past_image(memory, (const void *)nth_word(command, TYPE_ORIGIN, images++), region);
        if (!overrun && side != buffer_side && image && image->pixel_size != memory->pixel_size)
            overrun = "the pixels of the two images differ in size";
        if (overrun)
            return overrun;
        image = side == buffer_side ? image : memory;
    }
    extent bytes = image ? (extent)(region[0] * region[1] * region[2] * image->pixel_size) : 0;
    if (buffer_side >= 0)
        return past_object((const void *)nth_word(command, TYPE_MEMORY, buffer_side), queue,
                           (extent)request_word(command, TYPE_OFFSET) + bytes);
    return count_of(command, TYPE_POINTER) > 0
               ? past_pointer(request_word(command, TYPE_POINTER), queue, bytes)
               : NULL;
}

static const char *overrun_of_transfer(const struct request *command, const struct object *queue)
{
    const char *overrun = NULL;
    for (int i = 0, side = 0, buffers = 0; i < command->function->parameter_count && !overrun; i++) {
        enum opencl_type type = command->function->parameters[i].type;
        if (type == TYPE_MEMORY)
            overrun = past_object((const void *)command->words[i], queue,
                                  end_of_range(command, side++, buffers++, true));
        else if (type == TYPE_POINTER || type == TYPE_SVM_BLOCK)
            overrun = past_pointer(command->words[i], queue, end_of_range(command, side++, buffers, false));
    }
    const struct object *memory = (const void *)request_word(command, TYPE_MEMORY);
    if (!overrun && count_of(command, TYPE_MAP) > 0 &&
        request_word(command, TYPE_MAP) - (uintptr_t)memory->bytes >= memory->size)
        return "it unmaps what is not the object's";
    return overrun;
}

static const char *overrun_of_lists(const struct request *command, const struct object *queue)
{
    const uintptr_t *objects = (const void *)request_word(command, TYPE_MEMORY_LIST);
    const uintptr_t *blocks = (const void *)nth_word(command, TYPE_BLOCKS, 0);
    const size_t *sizes = (const void *)request_word(command, TYPE_LENGTHS);
    const char *overrun = NULL;
    for (cl_uint i = 0; i < (cl_uint)request_word(command, TYPE_COUNT) && !overrun; i++) {
        if (count_of(command, TYPE_BLOCKS) > 0)
            overrun = past_pointer(blocks ? blocks[i] : 0, queue, sizes ? (extent)sizes[i] : 0);
        else if (objects)
            overrun = past_object((const void *)objects[i], queue, 0);
    }
    return overrun;
}

/* What is known of a kernel without source is only the arguments that were set. */
static const char *overrun_of_kernel(const struct object *kernel, extent items)
{
    const char *parameters = strstr(kernel->parent->text, kernel->text);
    parameters = parameters ? strchr(parameters, '(') : NULL;
    const char *body = parameters ? strchr(parameters, '{') : NULL;
    if (body && body[1] == '}')
        return NULL;
    for (size_t i = 0; i < MOST_KERNEL_ARGUMENTS; i++) {
        if (parameters && !kernel->arguments[i].is_set)
            return "the kernel lacks an argument";
        if (kernel->arguments[i].room > 0 && items * BYTES_AN_ITEM > (extent)kernel->arguments[i].room)
            return "the kernel reaches past the end of a buffer";
        parameters = parameters ? strpbrk(parameters + 1, ",)") : NULL;
        parameters = parameters && *parameters == ',' ? parameters : NULL;
    }
    return NULL;
}

static const char *overrun_of_launch(const struct request *command, const struct object *queue)
{
    const struct object *kernel = (const void *)request_word(command, TYPE_KERNEL);
    const size_t *offset = (const void *)nth_word(command, TYPE_WORK_SIZES, 0);
    const size_t *size = (const void *)nth_word(command, TYPE_WORK_SIZES, 1);
    const size_t *group = (const void *)nth_word(command, TYPE_WORK_SIZES, 2);
    cl_uint dimensions = (cl_uint)request_word(command, TYPE_DIMENSIONS);
    if (!kernel)
        return NULL;
    if (kernel->context != queue->context)
        return "the kernel is another context's";
    extent items = size && dimensions == 0 ? (extent)SIZE_MAX : 1;
    extent group_items = 1;
    for (cl_uint i = 0; size && i < dimensions; i++) {
        size_t unit = group ? group[i] : 1;
        size_t groups = (size[i] + unit - 1) / unit;
        items *= (offset ? (extent)offset[i] : 0) + (extent)groups * (extent)unit;
        group_items *= (extent)unit;
    }
    return group_items > LARGEST_GROUP ? "no compute unit can hold the group"
                                       : overrun_of_kernel(kernel, items);
}

const char *overrun_of(const struct request *command)
{
    const struct object *commands = (const void *)request_word(command, TYPE_COMMAND_BUFFER);
    const struct object *queue = commands ? commands : (const void *)request_word(command, TYPE_QUEUE);
    struct object *const *others = (const void *)request_word(command, TYPE_QUEUES);
    if (!queue)
        return NULL;
    if (others && (*others)->context != queue->context)
        return "the commands are another context's";
    if (count_of(command, TYPE_VALUE) > 0 && count_of(command, TYPE_NATIVE_KERNEL) == 0 &&
        !request_word(command, TYPE_VALUE))
        return "there is no pattern";
    if (count_of(command, TYPE_KERNEL) > 0)
        return overrun_of_launch(command, queue);
    if (count_of(command, TYPE_MEMORY_LIST) + count_of(command, TYPE_BLOCKS) > 0)
        return overrun_of_lists(command, queue);
    return strstr(command->function->name, "Image") ? overrun_of_image_command(command, queue)
                                                    : overrun_of_transfer(command, queue);
}
