/* The type and name of each variable, which follow from the call that makes it. */
#include "sequence/sequence.h"

const struct variable fixed_variables[FIXED_VARIABLES] = {
    [VARIABLE_NONE] = {TYPE_NONE, .name = "NULL"},
    [VARIABLE_PLATFORM] = {TYPE_PLATFORM, .name = "platform"},
    [VARIABLE_DEVICE] = {TYPE_DEVICE, .name = "device"},
    [VARIABLE_CONTEXT] = {TYPE_CONTEXT, .name = "context"},
    [VARIABLE_QUEUE] = {TYPE_QUEUE, .name = "queue"},
    [VARIABLE_HOST] = {TYPE_POINTER, .name = "host"}};

struct namer {
    struct arena *arena;
    struct variable *variables;
    enum phase phase;
    unsigned counts[OPENCL_TYPE_COUNT];
};

static void name_variable(struct namer *namer, uint32_t index, enum opencl_type type,
                          const struct call *maker)
{
    if (index < FIXED_VARIABLES || namer->variables[index].maker)
        return;
    const char *name = opencl_types[type].variable ? opencl_types[type].variable : "object";
    if (namer->counts[type]++ > 0)
        name = arena_format(namer->arena, "%s_%u", name, namer->counts[type]);
    namer->variables[index] = (struct variable){opencl_types[type].holds, namer->phase, name, maker};
}

struct variable *sequence_variables(struct arena *arena, const struct sequence *sequence)
{
    struct namer namer = {arena, .variables =
                                     arena_alloc(arena, sequence->variable_count * sizeof *namer.variables)};
    for (uint32_t i = 0; i < sequence->variable_count; i++)
        namer.variables[i] = i < FIXED_VARIABLES ? fixed_variables[i] : (struct variable){.name = "unknown"};
    for (; namer.phase < PHASE_COUNT; namer.phase++) {
        FOR_EACH (const struct call, call, sequence->phases[namer.phase]) {
            name_variable(&namer, call->result, call->function->result, call);
            int output = function_parameter_of_form(call->function, FORM_NEW_HANDLES);
            const struct value *values;
            size_t count = output < 0 ? 0 : argument_values(&call->arguments[output], &values);
            for (size_t i = 0; i < count; i++)
                name_variable(&namer, values[i].variable, parameter_traits(call->function, output)->holds,
                              call);
        }
    }
    return namer.variables;
}
