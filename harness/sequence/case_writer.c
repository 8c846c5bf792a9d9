#include "sequence/case_writer.h"

#include <string.h>

#include "sequence/c_syntax.h"
#include "sequence/notation.h"
#include "support/text.h"

struct writer {
    struct arena *arena;
    const struct sequence *sequence;
    const struct variable *variables;
    bool has_threads;
    struct string_list macros, declarations, helpers, look_ups, functions;
    const char *extension;
};

static void add_once(struct arena *arena, struct string_list *list, const char *text)
{
    if (!list_contains(*list, text))
        *APPEND(arena, list) = text;
}

static void add_statement(struct writer *writer, struct string_list *body, const char *text)
{
    *APPEND(writer->arena, body) = c_statement(writer->arena, "    ", text);
}

/* Returns what goes before the name where the variable is set. */
static const char *declare(struct writer *writer, uint32_t index)
{
    const struct variable *variable = &writer->variables[index];
    if (variable->type == TYPE_BINARY)
        add_once(writer->arena, &writer->declarations,
                 arena_format(writer->arena, "static size_t %s_size;", variable->name));
    if (variable->phase != PHASE_SETUP && !writer->has_threads)
        return c_type_of(writer->arena, variable->type);
    add_once(writer->arena, &writer->declarations,
             arena_format(writer->arena, "static %s%s;", c_type_of(writer->arena, variable->type),
                          variable->name));
    return "";
}

static const char version_helper[] =
    "/* Version 0.9.5 of the extension gave each recording function a list of properties. */\n"
    "static int commands_take_properties(const struct clleak_env *env)\n{\n"
    "    static cl_name_version offered[512];\n"
    "    clGetDeviceInfo(env->device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof offered, offered, NULL);\n"
    "    for (int i = 0; i < 512; i++)\n        if (strcmp(offered[i].name, \"cl_khr_command_buffer\") == "
    "0)\n"
    "            return offered[i].version >= CL_MAKE_VERSION(0, 9, 5);\n    return 0;\n}\n";

static const char numbering_helper[] =
    "/* The source with a number of its own, so that no cache has seen it. */\n"
    "static const char **numbered(const char *source)\n{\n    static unsigned long number;\n    static char "
    "*text;\n"
    "    number = number ? number + 1 : (unsigned long)getpid() % 20000 * 100000;\n"
    "    text = realloc(text, strlen(source) + 64);\n    EXPECT(text != NULL);\n"
    "    sprintf(text, \"enum { cycle_number = %lu };\\n%s\", number, source);\n    return (const char "
    "**)&text;\n}\n";

static const char thread_helper[] = "static void in_new_thread(void *(*calls)(void *), const struct "
                                    "clleak_env *env)\n{\n    pthread_t thread;\n"
                                    "    EXPECT(pthread_create(&thread, NULL, calls, (void *)env) == 0);\n"
                                    "    EXPECT(pthread_join(thread, NULL) == 0);\n}\n";

static void declare_extension(struct writer *writer, const struct function *function)
{
    struct arena *arena = writer->arena;
    struct string_list types = {0};
    for (int i = 0; i < function->parameter_count; i++)
        *APPEND(arena, &types) = parameter_traits(function, i)->c_type;
    add_once(arena, &writer->declarations,
             c_statement(arena, "",
                         arena_format(arena, "static %s(*%s)(%s);", c_type_of(arena, function->result),
                                      function->name, text_join(arena, types, ", "))));
    add_once(arena, &writer->look_ups,
             c_statement(
                 arena, "    ",
                 arena_format(arena, "clleak_look_up(env, \"%s\", &%s);", function->name, function->name)));
    writer->extension = writer->extension ? writer->extension : function->extension;
    const struct function *latest = function_named(function->name);
    if (!latest->earlier_version)
        return;
    add_once(arena, &writer->helpers, version_helper);
    add_once(arena, &writer->look_ups,
             arena_format(arena,
                          "    if (%scommands_take_properties(env))\n        clleak_skip(\"needs another "
                          "version of cl_khr_command_buffer\");",
                          function == latest ? "!" : ""));
}

static void declare_source(struct writer *writer, const struct call *call, const char *source)
{
    struct arena *arena = writer->arena;
    struct string_list literals = {0};
    do {
        size_t length = strcspn(source, "\n");
        length += source[length] == '\n';
        *APPEND(arena, &literals) = text_as_c_string(arena, arena_copy(arena, source, length));
        source += length;
    } while (*source);
    add_once(arena, &writer->declarations,
             arena_format(arena, "static const char *%s_source =\n    %s;",
                          writer->variables[call->result].name, text_join(arena, literals, "\n    ")));
}

static void declare_for(struct writer *writer, const struct call *call)
{
    struct arena *arena = writer->arena;
    if (call->function->extension)
        declare_extension(writer, call->function);
    if (call->result && call_argument(call, TYPE_TEXTS)->text)
        declare_source(writer, call, call_argument(call, TYPE_TEXTS)->text);
    if (call_argument(call, TYPE_TEXTS)->kind == ARGUMENT_NEW_TEXT ||
        call_argument(call, TYPE_TEXT)->kind == ARGUMENT_NEW_TEXT)
        add_once(arena, &writer->helpers, numbering_helper);
    if (call_argument(call, TYPE_VALUE)->kind == ARGUMENT_USUAL)
        add_once(arena, &writer->declarations, "static cl_ulong zeros[512];");
    for (int i = 0; i < call->function->parameter_count; i++)
        if (call->function->parameters[i].type == TYPE_OUTPUT && call->arguments[i].kind == ARGUMENT_USUAL)
            add_once(arena, &writer->declarations, "static cl_ulong output[8192];");
    int callback = function_parameter_of_form(call->function, FORM_CALLBACK);
    if (callback >= 0 && call->arguments[callback].kind == ARGUMENT_USUAL)
        add_once(arena, &writer->helpers,
                 arena_format(arena, "static void CL_CALLBACK %s(%s)\n{\n}\n",
                              parameter_traits(call->function, callback)->variable,
                              parameter_traits(call->function, callback)->parameters));
    if (call->function->last_version)
        add_once(
            arena, &writer->macros,
            arena_format(arena, "#define CL_USE_DEPRECATED_OPENCL_%s_APIS\n", call->function->last_version));
}

static void add_refused_call(struct writer *writer, struct string_list *body, const struct call *call,
                             const char *expression)
{
    struct arena *arena = writer->arena;
    if (call->status != STATUS_SOME_ERROR)
        add_statement(writer, body,
                      arena_format(arena, "/* This must be refused, with %s (%d). */",
                                   status_name(call->status), call->status));
    bool gives_status = call_argument(call, TYPE_ERROR_CODE)->kind == ARGUMENT_USUAL;
    const char *status = gives_status || call->function->result == TYPE_STATUS
                             ? expression
                             : arena_format(arena, "%s ? CL_SUCCESS : CL_INVALID_VALUE", expression);
    if (call->failing_allocation)
        add_statement(writer, body,
                      arena_format(arena, "clleak_fail_allocation(%u);", call->failing_allocation));
    if (gives_status || call->failing_allocation) {
        add_statement(writer, body, arena_format(arena, "%s%s;", gives_status ? "" : "status = ", status));
        status = "status";
    }
    if (call->failing_allocation)
        add_statement(writer, body, "clleak_fail_allocation(0);");
    add_statement(writer, body,
                  arena_format(arena, "EXPECT_REFUSED(%s, \"this %s\");", status, call->function->name));
}

static void add_call(struct writer *writer, struct string_list *body, const struct call *call)
{
    struct arena *arena = writer->arena;
    const struct variable *variables = writer->variables;
    if (call->function->effect == EFFECT_CARRY) {
        add_statement(writer, body,
                      arena_format(arena, "%s = %s;", variables[call->arguments[0].value.variable].name,
                                   variables[call->arguments[1].value.variable].name));
        return;
    }
    declare_for(writer, call);
    const char *output_type = call_output(call) ? declare(writer, call_output(call)) : "";
    if (*output_type)
        add_statement(writer, body,
                      arena_format(arena, "%s%s%s;", output_type, variables[call_output(call)].name,
                                   call->status < 0 ? " = NULL" : ""));
    const char *expression = c_call(arena, variables, call);
    const char *result = variables[call->result].name;
    if (call->status < 0 && call->function->result != TYPE_NONE) {
        add_refused_call(writer, body, call, expression);
    } else if (call->result) {
        add_statement(writer, body,
                      arena_format(arena, "%s%s = %s;", declare(writer, call->result), result, expression));
        add_statement(writer, body,
                      call_argument(call, TYPE_ERROR_CODE)->kind == ARGUMENT_USUAL
                          ? "CHECK(status);"
                          : arena_format(arena, "EXPECT(%s != NULL);", result));
    } else {
        add_statement(
            writer, body,
            arena_format(arena,
                         call->status == 0 && call->function->result == TYPE_STATUS ? "CHECK(%s);" : "%s;",
                         expression));
    }
}

static void add_function(struct writer *writer, const char *head, struct string_list body)
{
    const char *statements = text_join(writer->arena, body, "\n");
    *APPEND(writer->arena, &writer->functions) = arena_format(
        writer->arena, "%s%s%s\n}\n", head,
        strstr(statements, "&status") || strstr(statements, " status = ") ? "    cl_int status;\n" : "",
        statements);
}

static struct string_list body_of(struct writer *writer, struct calls calls)
{
    struct arena *arena = writer->arena;
    struct string_list body = {0};
    for (size_t i = 0; i < calls.count;) {
        uint32_t thread = calls.items[i].thread;
        struct string_list own = {0};
        for (; i < calls.count && calls.items[i].thread == thread; i++)
            add_call(writer, thread ? &own : &body, &calls.items[i]);
        if (!thread)
            continue;
        size_t number = writer->functions.count + 1;
        add_statement(writer, &own, "return NULL;");
        add_function(
            writer,
            arena_format(
                arena, "static void *thread_%zu(void *given)\n{\n    const struct clleak_env *env = given;\n",
                number),
            own);
        add_statement(writer, &body, arena_format(arena, "in_new_thread(thread_%zu, env);", number));
        add_once(arena, &writer->helpers, thread_helper);
    }
    return body;
}

static const char *definition_of(struct writer *writer, const char *summary, struct string_list members)
{
    struct arena *arena = writer->arena;
    struct string_list needs = {0};
    for (size_t bit = 0; bit < NEED_COUNT; bit++)
        if (sequence_needs(writer->sequence) >> bit & 1)
            *APPEND(arena, &needs) = need_names[bit].constant;
    if (needs.count > 0)
        *APPEND(arena, &members) = arena_format(arena, ".needs = %s", text_join(arena, needs, " | "));
    if (writer->extension)
        *APPEND(arena, &members) = arena_format(arena, ".extension = \"%s\"", writer->extension);
    if (sequence_builds_in_cycle(writer->sequence))
        *APPEND(arena, &members) = ".pace = CLLEAK_SLOW";
    return c_statement(arena, "",
                       arena_format(arena, "CLLEAK_CASE(.summary = %s, %s);\n",
                                    text_as_c_string(arena, summary), text_join(arena, members, ", ")));
}

static const char *includes_for(const struct writer *writer)
{
    return arena_format(writer->arena, "%s#include <clleak/case.h>\n%s%s",
                        text_join(writer->arena, writer->macros, ""),
                        writer->has_threads ? "#include <pthread.h>\n" : "",
                        list_contains(writer->helpers, numbering_helper) ? "#include <unistd.h>\n" : "");
}

static const char *write_case(struct arena *arena, const struct sequence *sequence, const char *summary,
                              const char **cycle)
{
    struct writer writer = {arena, sequence, .variables = sequence_variables(arena, sequence)};
    struct string_list bodies[PHASE_COUNT];
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        FOR_EACH (const struct call, call, sequence->phases[phase])
            writer.has_threads |= call->thread > 0;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        bodies[phase] = body_of(&writer, sequence->phases[phase]);

    struct string_list setup = writer.look_ups;
    uint64_t host_bytes = sequence_host_bytes(sequence);
    if (host_bytes > 0) {
        *APPEND(arena, &writer.declarations) = "static void *host;";
        add_statement(&writer, &setup,
                      arena_format(arena, "host = clleak_allocate(%llu);", (unsigned long long)host_bytes));
        add_statement(&writer, &bodies[PHASE_TEARDOWN], "free(host);");
    }
    for (size_t i = 0; i < bodies[PHASE_SETUP].count; i++)
        *APPEND(arena, &setup) = bodies[PHASE_SETUP].items[i];
    bodies[PHASE_SETUP] = setup;

    static const enum phase order[] = {PHASE_CYCLE, PHASE_SETUP, PHASE_TEARDOWN};
    struct string_list members = {0};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const char *name = phase_names[order[i]];
        if (bodies[order[i]].count == 0 && order[i] != PHASE_CYCLE)
            continue;
        add_function(&writer, arena_format(arena, "static void %s(const struct clleak_env *env)\n{\n", name),
                     bodies[order[i]]);
        *APPEND(arena, &members) = arena_format(arena, ".%s = %s", name, name);
        if (order[i] == PHASE_CYCLE)
            *cycle = writer.functions.items[writer.functions.count - 1];
    }
    const char *code =
        arena_format(arena, "%s%s%s%s%s\n%s", text_join(arena, writer.declarations, "\n"),
                     writer.declarations.count > 0 ? "\n\n" : "", text_join(arena, writer.helpers, "\n"),
                     writer.helpers.count > 0 ? "\n" : "", text_join(arena, writer.functions, "\n"),
                     definition_of(&writer, summary, members));
    return arena_format(arena, "%s\n%s", includes_for(&writer), code);
}

const char *sequence_as_case(struct arena *arena, const struct sequence *sequence, const char *summary)
{
    const char *cycle;
    return write_case(arena, sequence, summary, &cycle);
}

const char *sequence_cycle_as_function(struct arena *arena, const struct sequence *sequence)
{
    const char *cycle = NULL;
    write_case(arena, sequence, "", &cycle);
    return cycle;
}
