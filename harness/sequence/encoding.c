#include "sequence/encoding.h"

#include <string.h>

struct encoder {
    struct arena *arena;
    struct wire_screen *screen;
    uint32_t words_used;
    const struct call *call;
    size_t call_index;
    struct {
        size_t *items;
        size_t count;
    } calls_of_steps;
    bool is_full;
};

/* Returns the index of the first of so many zeroed words, and of one more. */
static uint32_t reserve(struct encoder *encoder, size_t bytes)
{
    size_t words = bytes / sizeof(uint64_t) + 2;
    encoder->is_full |= words > SCREEN_WORDS - encoder->words_used;
    if (encoder->is_full)
        return 0;
    memset(&encoder->screen->data[encoder->words_used], 0, words * sizeof(uint64_t));
    encoder->words_used += (uint32_t)words;
    return encoder->words_used - (uint32_t)words;
}

static void add_step(struct encoder *encoder, struct screen_step step)
{
    encoder->is_full |= encoder->calls_of_steps.count == SCREEN_STEPS;
    if (encoder->is_full)
        return;
    step.thread = encoder->call->thread;
    encoder->screen->steps[encoder->calls_of_steps.count] = step;
    *APPEND(encoder->arena, &encoder->calls_of_steps) = encoder->call_index;
}

static struct wire_operand address_of(uint32_t index)
{
    return (struct wire_operand){OPERAND_ADDRESS, index, 0};
}

static struct wire_operand word_of(struct encoder *encoder, struct value value)
{
    encoder->is_full |= value.variable >= SCREEN_VARIABLES;
    return (struct wire_operand){OPERAND_WORD, value.variable, value.number};
}

static void add_copy(struct encoder *encoder, uint32_t to, struct wire_operand from)
{
    add_step(encoder, (struct screen_step){STEP_COPY, .result = to, .operands = {from}});
}

static struct wire_operand encode_list(struct encoder *encoder, enum opencl_type type,
                                       const struct argument *list)
{
    /* The size of a cl_image_desc, and room for any list of which a call reads three items. */
    enum {
        FEWEST_WORDS = 9
    };
    uint32_t start = reserve(encoder, (list->count + FEWEST_WORDS) * sizeof(uint64_t));
    for (uint32_t i = 0; i < list->count && !encoder->is_full; i++) {
        uint32_t narrow = (uint32_t)list->items[i].number;
        /* A shape's list leaves out the word of mip levels and samples before its buffer. */
        uint32_t word = start + i + (type == TYPE_IMAGE_SHAPE && i >= SHAPE_BUFFER);
        if (opencl_types[type].has_narrow_items)
            memcpy((char *)&encoder->screen->data[start] + i * sizeof narrow, &narrow, sizeof narrow);
        else if (list->items[i].variable)
            add_copy(encoder, word, word_of(encoder, list->items[i]));
        else
            encoder->screen->data[word] = list->items[i].number;
    }
    return address_of(start);
}

static struct wire_operand encode_text(struct encoder *encoder, enum opencl_type type,
                                       const struct argument *argument)
{
    bool is_new = argument->kind == ARGUMENT_NEW_TEXT;
    size_t skipped = is_new ? NUMBERING_LENGTH : 0;
    uint32_t start = reserve(encoder, skipped + strlen(argument->text));
    uint32_t pointer = reserve(encoder, 0);
    if (!encoder->is_full)
        memcpy((char *)&encoder->screen->data[start] + skipped, argument->text, strlen(argument->text) + 1);
    if (is_new)
        add_step(encoder, (struct screen_step){STEP_NUMBER_SOURCE, .operands = {address_of(start)}});
    if (type == TYPE_TEXTS)
        add_copy(encoder, pointer, address_of(start));
    return address_of(type == TYPE_TEXTS ? pointer : start);
}

static struct wire_operand encode_argument(struct encoder *encoder, enum opencl_type type,
                                           const struct argument *argument)
{
    enum {
        BYTES_OF_A_COLOUR = 16
    };
    switch (argument->kind) {
    case ARGUMENT_ADDRESS:
        return (struct wire_operand){type == TYPE_LENGTHS ? OPERAND_BINARY_SIZE : OPERAND_ADDRESS,
                                     word_of(encoder, argument->value).index, 0};
    case ARGUMENT_LIST:
        return encode_list(encoder, type, argument);
    case ARGUMENT_TEXT:
    case ARGUMENT_NEW_TEXT:
        return encode_text(encoder, type, argument);
    case ARGUMENT_USUAL:
        if (type == TYPE_VALUE || type == TYPE_ERROR_CODE)
            return address_of(
                reserve(encoder, type == TYPE_ERROR_CODE
                                     ? 0
                                     : BYTES_OF_A_COLOUR +
                                           call_argument(encoder->call, TYPE_VALUE_SIZE)->value.number));
        return (struct wire_operand){.kind = opencl_types[type].form == FORM_CALLBACK ? OPERAND_CALLBACK
                                                                                      : OPERAND_OUTPUT};
    default:
        return word_of(encoder, argument->value);
    }
}

static void encode_call(struct encoder *encoder, const struct call *call)
{
    const struct function *function = call->function;
    struct screen_step step = {
        function->result == TYPE_BINARY ? STEP_BUILD_BINARY : STEP_CALL, (uint32_t)(function - functions),
        .result = word_of(encoder, (struct value){call->result, 0}).index, .expected_status = call->status,
        .failing_allocation = call->failing_allocation};
    for (int i = 0; i < function->parameter_count; i++) {
        step.operands[i] = encode_argument(encoder, function->parameters[i].type, &call->arguments[i]);
        if (function->parameters[i].type == TYPE_ERROR_CODE)
            step.status_word = step.operands[i].index;
    }
    /* A driver may use what it finds there though it refuses the call, and that must not be a handle of an
     * earlier sequence. */
    if (call->status < 0 && call_output(call))
        add_copy(encoder, word_of(encoder, (struct value){call_output(call), 0}).index,
                 word_of(encoder, (struct value){0}));
    if (function->effect == EFFECT_CARRY)
        add_copy(encoder, step.operands[0].index, step.operands[1]);
    else
        add_step(encoder, step);
}

const size_t *sequence_encode(struct arena *arena, struct calls calls, struct wire_screen *screen)
{
    struct encoder encoder = {arena, screen, .words_used = SCREEN_VARIABLES};
    for (; encoder.call_index < calls.count; encoder.call_index++) {
        encoder.call = &calls.items[encoder.call_index];
        encode_call(&encoder, encoder.call);
    }
    screen->step_count = (uint32_t)encoder.calls_of_steps.count;
    *APPEND(arena, &encoder.calls_of_steps) = calls.count;
    return encoder.is_full ? NULL : encoder.calls_of_steps.items;
}
