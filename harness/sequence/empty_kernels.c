/* Gives a replay kernels with empty bodies: the program's own could fault or spin without their data. */
#include "sequence/replay.h"

#include <string.h>

#include "sequence/build_options.h"
#include "sequence/constants.h"
#include "sequence/object_model.h"
#include "support/text.h"

static const char first_line[] = "// Empty kernels stand in for those of the program.\n";

/* By variable. */
struct replaced {
    bool is_kept;                         /* a program or a kernel that stays as it was */
    const char **parameters;              /* of a kernel, MOST_KERNEL_ARGUMENTS of them */
    const char *name;                     /* of a kernel */
    struct string_list signatures, lines; /* of a program */
};

/* Of the program's kernels. */
static const struct kept_parts {
    bool arguments, build_options, source;
} parts_of_choice[KERNEL_CHOICES] = {
    [KERNELS_WITH_ARGUMENTS] = {.arguments = true},
    [KERNELS_WITH_BUILD_OPTIONS] = {.arguments = true, .build_options = true},
    [KERNELS_OF_THE_PROGRAM] = {.arguments = true, .source = true},
    [KERNELS_OF_THE_PROGRAM_WITH_BUILD_OPTIONS] = {.arguments = true, .build_options = true, .source = true},
};

struct replacer {
    struct arena *arena;
    const struct variable *variables;
    struct replaced *objects;
    struct kept_parts keeps;
};

/* A clone leads to its original, and a linked program to its first input. */
static uint32_t origin_of(const struct replacer *replacer, uint32_t variable)
{
    for (int steps = 0; steps < 8 && replacer->variables[variable].maker; steps++) {
        const struct call *maker = replacer->variables[variable].maker;
        if (call_is(maker, "clCloneKernel"))
            variable = maker->arguments->value.variable;
        else if (call_is(maker, "clLinkProgram") && call_argument(maker, TYPE_PROGRAMS)->count > 0)
            variable = call_argument(maker, TYPE_PROGRAMS)->items->variable;
    }
    return variable;
}

static const char *image_type(const struct call *maker)
{
    uint64_t type = call_argument(maker, TYPE_IMAGE_SHAPE)->count > 0
                        ? call_argument(maker, TYPE_IMAGE_SHAPE)->items->number
                        : 0;
    if (type == CL_MEM_OBJECT_IMAGE3D || call_is(maker, "clCreateImage3D"))
        return "image3d_t";
    if (type == CL_MEM_OBJECT_IMAGE1D || type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        return type == CL_MEM_OBJECT_IMAGE1D ? "image1d_t" : "image1d_array_t";
    if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return "image1d_buffer_t";
    return type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? "image2d_array_t" : "image2d_t";
}

/* Of the parameter that the call sets. */
static const char *parameter_for(const struct replacer *replacer, const struct call *call)
{
    static const char *const values[] = {[1] = "char", [2] = "short", [4] = "int", [8] = "long"};
    const struct argument *value = call_argument(call, TYPE_VALUE);
    const struct variable *object = &replacer->variables[value->value.variable];
    uint64_t size = call_argument(call, TYPE_VALUE_SIZE)->value.number;
    if (object->type == TYPE_SAMPLER)
        return "sampler_t";
    if (object->maker && object->maker->function->result == TYPE_IMAGE)
        return arena_format(replacer->arena, "%s_only %s",
                            call_argument(object->maker, TYPE_MEMORY_FLAGS)->value.number & CL_MEM_WRITE_ONLY
                                ? "write"
                                : "read",
                            image_type(object->maker));
    if (value->kind == ARGUMENT_USUAL)
        return size < COUNT_OF(values) && values[size]
                   ? values[size]
                   : arena_format(replacer->arena, "bytes_%llu", (unsigned long long)size);
    return argument_is_null(value) && size > 0 && size != sizeof(cl_mem) ? "local char *" : "global char *";
}

static void note_parameter(struct replacer *replacer, const struct call *call)
{
    struct replaced *kernel = &replacer->objects[origin_of(replacer, call->arguments->value.variable)];
    uint64_t index = call_argument_named(call, "arg_index")->value.number;
    if (!kernel->parameters)
        kernel->parameters = arena_alloc(replacer->arena, MOST_KERNEL_ARGUMENTS * sizeof *kernel->parameters);
    /* A null buffer looks like a number of the same width. */
    if (index < MOST_KERNEL_ARGUMENTS &&
        (!kernel->parameters[index] || text_equal(kernel->parameters[index], "long")))
        kernel->parameters[index] = parameter_for(replacer, call);
}

/* Kernels with the same parameters become one. */
static const char *declare_kernel(struct arena *arena, struct replaced *program, const char **parameters)
{
    size_t count = parameters ? MOST_KERNEL_ARGUMENTS : 0;
    while (count > 0 && !parameters[count - 1])
        count--;
    struct string_list declared = {0};
    for (size_t i = 0; i < count; i++) {
        const char *type = parameters[i] ? parameters[i] : "int";
        const char *definition = arena_format(arena, "typedef struct { char all[%s]; } %s;\n",
                                              strchrnul(type, '_') + (strchr(type, '_') != NULL), type);
        if (text_starts_with(type, "bytes_") && !list_contains(program->lines, definition))
            *APPEND(arena, &program->lines) = definition;
        *APPEND(arena, &declared) =
            arena_format(arena, "%s%sp%zu", type, text_ends_with(type, "*") ? "" : " ", i);
    }
    const char *signature = count > 0 ? text_join(arena, declared, ", ") : "void";
    size_t number = 0;
    while (number < program->signatures.count && !text_equal(program->signatures.items[number], signature))
        number++;
    const char *name = arena_format(arena, "empty_%zu", number + 1);
    if (number == program->signatures.count) {
        *APPEND(arena, &program->signatures) = signature;
        *APPEND(arena, &program->lines) = arena_format(arena, "kernel void %s(%s) {}\n", name, signature);
    }
    return name;
}

/* Returns whether any program keeps its source. */
static bool choose_what_stays(struct replacer *replacer, uint32_t variable_count)
{
    bool keeps_source = false;
    for (uint32_t i = 0; i < variable_count; i++) {
        const struct variable *variable = &replacer->variables[i];
        if (!variable->maker || (variable->type != TYPE_PROGRAM && variable->type != TYPE_KERNEL))
            continue;
        const struct call *maker = replacer->variables[origin_of(replacer, i)].maker;
        bool has_source = maker && replacer->keeps.source && variable->phase == PHASE_CYCLE &&
                          call_argument(maker, TYPE_TEXTS)->text;
        keeps_source |= has_source;
        replacer->objects[i].is_kept =
            variable->type == TYPE_KERNEL
                ? replacer->objects[variable->maker->arguments->value.variable].is_kept
                : has_source || call_is(variable->maker, "clCreateProgramWithBuiltInKernels");
    }
    return keeps_source;
}

/* A program from a binary gets that of the empty kernels, so that it still takes the driver's same path. */
static struct call empty_program(struct replacer *replacer, struct sequence *sequence, const struct call *old,
                                 struct calls *binaries)
{
    struct arena *arena = replacer->arena;
    struct replaced *program = &replacer->objects[old->result];
    if (program->lines.count == 0 && !call_is(old, "clCreateProgramWithSource"))
        declare_kernel(arena, program, NULL);
    struct argument source = {
        call_argument(old, TYPE_TEXTS)->kind == ARGUMENT_NEW_TEXT ? ARGUMENT_NEW_TEXT : ARGUMENT_TEXT,
        .text = arena_format(arena, "%s%s", first_line, text_join(arena, program->lines, ""))};
    const struct argument none = argument_number(0);
    const struct argument one = argument_number(1);
    const struct argument status = {.kind = ARGUMENT_USUAL};
    struct call made = call_of(arena, "clCreateProgramWithSource",
                               (struct argument[]){*old->arguments, one, source, none, status});
    if (call_is(old, "clCreateProgramWithBinary") && replacer->variables[old->result].phase == PHASE_CYCLE) {
        struct call *build = APPEND(arena, binaries);
        *build = call_of(arena, "clleak_build_binary", &source);
        build->result = sequence->variable_count++;
        const struct argument binary = {ARGUMENT_ADDRESS, .value.variable = build->result};
        made = call_of(arena, old->function->name,
                       (struct argument[]){*old->arguments, one, *call_argument(old, TYPE_DEVICES), binary,
                                           binary, none, status});
    }
    made.result = old->result;
    made.thread = old->thread;
    return made;
}

/* Returns whether the call stays. */
static bool replace_in_call(struct replacer *replacer, struct sequence *sequence, struct call *call,
                            struct calls *binaries)
{
    struct arena *arena = replacer->arena;
    const struct function *function = call->function;
    const struct replaced *kernel = &replacer->objects[call_argument(call, TYPE_KERNEL)->value.variable];
    const struct replaced *made = &replacer->objects[call->result];
    if (function->effect == EFFECT_SET_ARGUMENT)
        return !kernel->is_kept && replacer->keeps.arguments;
    if (function_is_command(function) || function->effect == EFFECT_RECORD)
        return !kernel->is_kept;
    if (call->function->runs_compiler &&
        !(replacer->keeps.build_options && call_argument(call, TYPE_TEXT)->text))
        call_set_build_options(arena, call, "");
    if (made->is_kept || replacer->objects[call_argument(call, TYPE_PROGRAM)->value.variable].is_kept)
        return true;
    if (function->result == TYPE_PROGRAM && call->result && !call->function->runs_compiler)
        *call = empty_program(replacer, sequence, call, binaries);
    else if (call_is(call, "clCreateKernel"))
        call_set_argument(arena, call, function_parameter(function, TYPE_TEXT),
                          (struct argument){ARGUMENT_TEXT, .text = made->name ? made->name : "absent"});
    if (call_is(call, "clCompileProgram")) {
        call_set_list(arena, call, TYPE_PROGRAMS, NULL, 0);
        call_set_argument(arena, call, function_parameter(function, TYPE_TEXTS), argument_number(0));
    }
    return function->result != TYPE_PROGRAM || call->result;
}

bool replay_replace_kernels(struct arena *arena, struct sequence *sequence, enum kernel_choice choice)
{
    struct sequence old = *sequence;
    struct kept_parts keeps = parts_of_choice[choice];
    struct replacer replacer = {arena, sequence_variables(arena, &old),
                                arena_alloc(arena, old.variable_count * sizeof *replacer.objects), keeps};
    bool keeps_source = choose_what_stays(&replacer, old.variable_count);
    bool has_arguments = false;
    for (enum phase phase = 0; phase < PHASE_COUNT && keeps.arguments; phase++) {
        FOR_EACH (const struct call, call, old.phases[phase]) {
            if (call->function->effect == EFFECT_SET_ARGUMENT && call->status == 0) {
                note_parameter(&replacer, call);
                has_arguments = true;
            }
        }
    }
    for (uint32_t i = 0; i < old.variable_count; i++) {
        const struct call *maker = replacer.variables[i].maker;
        if (maker && call_is(maker, "clCreateKernel"))
            replacer.objects[i].name = declare_kernel(
                arena, &replacer.objects[origin_of(&replacer, maker->arguments->value.variable)],
                replacer.objects[i].parameters);
    }
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        sequence->phases[phase] = (struct calls){0};
        FOR_EACH (const struct call, original, old.phases[phase]) {
            struct call call = *original;
            if (replace_in_call(&replacer, sequence, &call, &sequence->phases[PHASE_SETUP]))
                *APPEND(arena, &sequence->phases[phase]) = call;
        }
    }
    if (keeps.source || keeps.build_options)
        return (!keeps.source || keeps_source) &&
               (!keeps.build_options || sequence_build_options(arena, sequence).count > 0);
    return !keeps.arguments || has_arguments;
}

bool replay_has_own_source(const struct sequence *replay)
{
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        FOR_EACH (const struct call, call, replay->phases[phase])
            if (call_argument(call, TYPE_TEXTS)->text &&
                !text_starts_with(call_argument(call, TYPE_TEXTS)->text, first_line))
                return true;
    return false;
}
