#include "sequence/replay.h"

#include "sequence/constants.h"
#include "sequence/validity.h"

enum {
    PAGE = 4096
};

/* A reproducer has one device. */
static void merge_devices(struct arena *arena, struct sequence *sequence)
{
    const struct variable *variables = sequence_variables(arena, sequence);
    uint32_t *replacements = arena_alloc(arena, sequence->variable_count * sizeof *replacements);
    for (uint32_t i = 0; i < sequence->variable_count; i++)
        replacements[i] = variables[i].type == TYPE_DEVICE ? VARIABLE_DEVICE : i;
    sequence_replace_variables(arena, sequence, replacements);
}

/* Leaves out what was not recorded, or holds only where it was: sync points, the sizes of answers, and the
 * handles of other interfaces. */
static void make_portable(struct arena *arena, struct call *call)
{
    static const struct value device = {VARIABLE_DEVICE, 0};
    static const struct value platform[] = {{0, CL_CONTEXT_PLATFORM}, {VARIABLE_PLATFORM, 0}, {0, 0}};
    if (call->status < 0)
        return;
    if (call_argument(call, TYPE_DEVICES)->count > 0)
        call_set_list(arena, call, TYPE_DEVICES, &device, 1);
    if (function_takes(call->function, TYPE_CONTEXT_PROPERTIES))
        call_set_argument(arena, call, function_parameter(call->function, TYPE_CONTEXT_PROPERTIES),
                          argument_list(arena, platform, sizeof platform / sizeof *platform));
    if (call->function->effect == EFFECT_RECORD)
        call_set_list(arena, call, TYPE_WORDS, NULL, 0);
    if (function_takes(call->function, TYPE_OUTPUT_SIZE) &&
        !argument_is_null(call_argument(call, TYPE_OUTPUT)))
        call_set_argument(arena, call, function_parameter(call->function, TYPE_OUTPUT_SIZE),
                          argument_number(SCREEN_OUTPUT_BYTES));
}

/* Objects that live in host memory must not overlap each other, or the memory of a transfer. */
static void separate_host_memory(struct arena *arena, struct sequence *sequence)
{
    double end = (double)sequence_host_bytes(sequence);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        FOR_EACH (struct call, call, sequence->phases[phase]) {
            int pointer = function_parameter(call->function, TYPE_POINTER);
            if (!(call_argument(call, TYPE_MEMORY_FLAGS)->value.number & CL_MEM_USE_HOST_PTR) ||
                end > SCREEN_HOST_BYTES || call_argument(call, TYPE_POINTER)->value.variable != VARIABLE_HOST)
                continue;
            struct value place = {VARIABLE_HOST, ((uint64_t)end + PAGE - 1) / PAGE * PAGE};
            call_set_argument(arena, call, pointer, (struct argument){.value = place});
            end = call_bytes_reached(call, pointer);
        }
    }
}

bool replay_make(struct arena *arena, const struct sequence *recording, struct loop loop,
                 enum kernel_choice choice, struct sequence *replay, const char **first_loss)
{
    struct sequence cut = replay_cut_out(arena, recording, loop);
    merge_devices(arena, &cut);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        FOR_EACH (struct call, call, cut.phases[phase])
            make_portable(arena, call);
    if (!replay_replace_kernels(arena, &cut, choice))
        return false;
    cut = sequence_without_unused(arena, &cut);
    separate_host_memory(arena, &cut);
    return sequence_mend_noting_loss(arena, &cut, replay, first_loss) && sequence_cycle_length(replay) > 0;
}
