/* What a sequence needs of the device and of the host. */
#include "sequence/sequence.h"

#include <math.h>

#include "sequence/constants.h"

enum {
    WIDEST_PIXEL = 16
};

static bool asks_for_out_of_order(const struct call *call)
{
    const struct argument *list = call_argument(call, TYPE_PROPERTIES);
    uint64_t properties = call_argument(call, TYPE_QUEUE_FLAGS)->value.number;
    for (size_t i = 0; call->function->result == TYPE_QUEUE && i + 1 < list->count; i += 2)
        properties |= list->items[i].number == CL_QUEUE_PROPERTIES ? list->items[i + 1].number : 0;
    return properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

bool call_makes_out_of_order_queue(const struct call *call)
{
    return call->status == CL_SUCCESS && asks_for_out_of_order(call);
}

unsigned sequence_needs(const struct sequence *sequence)
{
    unsigned needs = sequence->needs_cpu ? NEEDS_CPU : 0;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        FOR_EACH (const struct call, call, sequence->phases[phase])
            needs |= call->function->needs | (call_makes_out_of_order_queue(call) ? NEEDS_OUT_OF_ORDER : 0);
    return needs;
}

static double item(const struct argument *list, size_t index)
{
    return index < list->count ? (double)list->items[index].number : 0;
}

/* The argument of that type with so many like it before it, or a null one. */
static const struct argument *nth_argument(const struct call *call, enum opencl_type type, int skipped)
{
    for (int i = 0; i < call->function->parameter_count; i++)
        if (call->function->parameters[i].type == type && skipped-- == 0)
            return &call->arguments[i];
    return call_argument(call, TYPE_NONE);
}

static double number_of(const struct argument *argument)
{
    return (double)argument->value.number;
}

/* Each side of a transfer has an origin and two pitches. The host's side of an image has no origin. */
static double bytes_of_rectangle(const struct call *call, int pointer)
{
    bool is_image = function_takes(call->function, TYPE_IMAGE);
    int side = 0;
    for (int i = 0; i < pointer && !is_image; i++)
        side += call->function->parameters[i].type == TYPE_MEMORY ||
                call->function->parameters[i].type == TYPE_POINTER;
    const struct argument *origin = nth_argument(call, is_image ? TYPE_NONE : TYPE_ORIGIN, side);
    const struct argument *region = call_argument(call, TYPE_REGION);
    double row = fmax(number_of(nth_argument(call, TYPE_PITCH, 2 * side)),
                      item(region, 0) * (is_image ? WIDEST_PIXEL : 1));
    double slice = fmax(number_of(nth_argument(call, TYPE_PITCH, 2 * side + 1)), row * item(region, 1));
    return (item(origin, 2) + item(region, 2)) * slice + item(origin, 1) * row + item(origin, 0);
}

/* From the image's shape, or from the parameters that OpenCL 1.1 has in its place. */
static double bytes_of_image(const struct call *call)
{
    static const char *const names[SHAPE_ITEMS] = {[SHAPE_WIDTH] = "image_width",
                                                   [SHAPE_HEIGHT] = "image_height",
                                                   [SHAPE_DEPTH] = "image_depth",
                                                   [SHAPE_ROW_PITCH] = "image_row_pitch",
                                                   [SHAPE_SLICE_PITCH] = "image_slice_pitch"};
    double shape[SHAPE_ITEMS];
    for (size_t i = 0; i < SHAPE_ITEMS; i++)
        shape[i] = item(call_argument(call, TYPE_IMAGE_SHAPE), i) +
                   (names[i] ? number_of(call_argument_named(call, names[i])) : 0);
    double row = fmax(shape[SHAPE_ROW_PITCH], shape[SHAPE_WIDTH] * WIDEST_PIXEL);
    return fmax(shape[SHAPE_SLICE_PITCH], row * fmax(shape[SHAPE_HEIGHT], 1)) *
           fmax(fmax(shape[SHAPE_DEPTH], shape[SHAPE_ARRAY_SIZE]), 1);
}

/* An upper bound. */
static double bytes_reached(const struct call *call, int pointer)
{
    if (function_takes(call->function, TYPE_REGION))
        return bytes_of_rectangle(call, pointer);
    return fmax(call->function->result == TYPE_IMAGE ? bytes_of_image(call)
                                                     : number_of(call_argument(call, TYPE_SIZE)),
                1);
}

double call_bytes_reached(const struct call *call, int pointer)
{
    return (double)call->arguments[pointer].value.number + bytes_reached(call, pointer);
}

uint64_t sequence_host_bytes(const struct sequence *sequence)
{
    double most = 0;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        FOR_EACH (const struct call, call, sequence->phases[phase])
            for (int i = 0; i < call->function->parameter_count; i++)
                if (call->function->parameters[i].type == TYPE_POINTER &&
                    call->arguments[i].value.variable == VARIABLE_HOST)
                    most = fmax(most, fmax(call_bytes_reached(call, i), 1));
    return (uint64_t)fmin(most, SCREEN_HOST_BYTES);
}
