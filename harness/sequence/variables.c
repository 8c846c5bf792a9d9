/* The type and name of each variable, which follow from the call that makes it. */
#include "sequence/sequence.h"

#include <string.h>

static const struct {
    char type;
    const char *in_maker, *name;
} names[] = {
    {'D', "", "sub_device"},     {'C', "", "own_context"},     {'Q', "", "own_queue"},
    {'M', "Image", "image"},     {'M', "Pipe", "pipe_object"}, {'M', "", "buffer"},
    {'S', "", "sampler"},        {'G', "", "program"},         {'K', "", "kernel"},
    {'E', "User", "user_event"}, {'E', "", "event"},           {'B', "", "commands"},
    {'V', "", "block"},          {'A', "", "mapped"},          {'Y', "", "binary"},
};

static void name_variable(struct arena *arena, struct variable *variable, struct variable found,
                          unsigned *counts)
{
    if (variable->type)
        return;
    *variable = found;
    variable->name = "object";
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].type == found.type && strstr(found.maker->function->name, names[i].in_maker)) {
            variable->name =
                counts[i]++ ? arena_format(arena, "%s_%u", names[i].name, counts[i]) : names[i].name;
            return;
        }
    }
}

struct variable *sequence_variables(struct arena *arena, const struct sequence *sequence)
{
    static const struct variable fixed[FIXED_VARIABLES] = {{'0', .name = "NULL"},   {'P', .name = "platform"},
                                                           {'D', .name = "device"}, {'C', .name = "context"},
                                                           {'Q', .name = "queue"},  {'H', .name = "host"}};
    struct variable *variables = arena_alloc(arena, sequence->variable_count * sizeof *variables);
    memcpy(variables, fixed, sizeof fixed);
    unsigned counts[COUNT_OF(names)] = {0};
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        FOR_EACH (const struct call, call, sequence->phases[phase]) {
            const char *parameters = call->function->parameters;
            name_variable(arena, &variables[call->result],
                          (struct variable){call->function->result, phase, NULL, call}, counts);
            size_t output = strcspn(parameters, "eJU");
            const struct value *values;
            size_t count = parameters[output] ? argument_values(&call->arguments[output], &values) : 0;
            for (size_t i = 0; i < count; i++)
                name_variable(arena, &variables[values[i].variable],
                              (struct variable){parameter_type(parameters[output]), phase, NULL, call},
                              counts);
        }
    }
    for (uint32_t i = 0; i < sequence->variable_count; i++)
        variables[i].name = variables[i].name ? variables[i].name : "unknown";
    return variables;
}
