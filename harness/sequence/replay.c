#include "sequence/replay.h"

#include <string.h>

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
        replacements[i] = variables[i].type == 'D' ? VARIABLE_DEVICE : i;
    sequence_replace_variables(arena, sequence, replacements);
}

/* Leaves out what was not recorded, or holds only where it was: sync points, the sizes of answers, and the
 * handles of other interfaces. */
static void make_portable(struct arena *arena, struct call *call)
{
    static const struct value device = {VARIABLE_DEVICE, 0};
    static const struct value platform[] = {{0, CL_CONTEXT_PLATFORM}, {VARIABLE_PLATFORM, 0}, {0, 0}};
    const char *parameters = call->function->parameters;
    const char *answer = strstr(parameters, "Z>");
    if (call->status < 0)
        return;
    if (call_argument(call, 'd')->count > 0)
        call_set_list(arena, call, 'd', &device, 1);
    if (*parameters == 'c')
        call_set_argument(arena, call, 0, argument_list(arena, platform, sizeof platform / sizeof *platform));
    if (call->function->effect == EFFECT_RECORD)
        call_set_list(arena, call, 'W', NULL, 0);
    if (answer && !argument_is_null(&call->arguments[answer - parameters + 1]))
        call_set_argument(arena, call, (int)(answer - parameters), argument_number(SCREEN_OUTPUT_BYTES));
}

/* Objects that live in host memory must not overlap each other, or the memory of a transfer. */
static void separate_host_memory(struct arena *arena, struct sequence *sequence)
{
    double end = (double)sequence_host_bytes(sequence);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        FOR_EACH (struct call, call, sequence->phases[phase]) {
            int pointer = function_parameter(call->function, 'h');
            if (!(call_argument(call, 'f')->value.number & CL_MEM_USE_HOST_PTR) || end > SCREEN_HOST_BYTES ||
                call_argument(call, 'h')->value.variable != VARIABLE_HOST)
                continue;
            struct value place = {VARIABLE_HOST, ((uint64_t)end + PAGE - 1) / PAGE * PAGE};
            call_set_argument(arena, call, pointer, (struct argument){.value = place});
            end = call_bytes_reached(call, pointer);
        }
    }
}

bool replay_make(struct arena *arena, const struct sequence *recording, struct loop loop,
                 enum kernel_choice choice, struct sequence *replay)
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
    return sequence_mend(arena, &cut, replay) && sequence_cycle_length(replay) > 0;
}
