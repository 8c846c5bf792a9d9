/* Puts repro.c together so that it opens on the cycle, and holds only the helpers that it uses. */
#include "bundle/parts.h"

#include <string.h>

#include "bundle/c_source.h"
#include "support/text.h"

static const char opening[] =
    "/* A reproducer. The calls under test are in `cycle`, and the rest repeats them and watches memory.\n"
    " *   cc repro.c -o repro -lOpenCL -pthread && ./repro [DEVICE [CYCLES]]\n"
    " * Exit status: 1 if memory grows or the cycle hangs, 0 if not, 2 on an error, 77 if it cannot tell. "
    "*/\n";

struct layout {
    struct arena *arena;
    struct string_list declarations, top, helpers, rest; /* in the order of the file */
};

static bool includes_the_header(const struct definition *definition)
{
    return text_starts_with(definition->text, "#include <clleak/case.h>") ||
           text_starts_with(definition->text, "#include \"clleak/case.h\"");
}

static void add(struct arena *arena, struct string_list *part, const struct definition *definition)
{
    bool stands_apart =
        strstr(definition->text, "\n{\n") || text_starts_with(definition->text, "CLLEAK_CASE");
    *APPEND(arena, part) =
        arena_format(arena, "%s%s%s", stands_apart ? "\n" : "", definition->comment, definition->text);
}

static bool may_move(const struct definition *definition)
{
    return definition->is_function ||
           (definition->name && text_starts_with(definition->text, "static const char "));
}

/* A function or a kernel that the cycle does not need goes below it. Conditional code stays as it is. */
static void split_at_cycle(struct layout *layout, struct definitions code)
{
    const struct definition *cycle = c_definition_named(code, "cycle");
    bool keeps_order = !cycle || !cycle->is_function;
    FOR_EACH (const struct definition, definition, code)
        keeps_order |=
            text_starts_with(definition->text, "#if") || text_starts_with(definition->text, "#undef");
    FOR_EACH (struct definition, definition, code) {
        if (keeps_order || definition == cycle || (definition < cycle && !may_move(definition))) {
            definition->is_chosen = true;
            if (!keeps_order)
                c_choose_used(layout->arena,
                              (struct definitions){code.items, (size_t)(definition - code.items)},
                              definition->text);
        }
    }
    FOR_EACH (const struct definition, definition, code)
        add(layout->arena, definition->is_chosen ? &layout->top : &layout->rest, definition);
}

static const char *preamble(struct arena *arena, const char *own_start)
{
    static const char *const macros[] = {"_GNU_SOURCE", "CL_TARGET_OPENCL_VERSION 300",
                                         "CL_USE_DEPRECATED_OPENCL_1_2_APIS"};
    const char *text = "";
    for (size_t i = 0; i < COUNT_OF(macros); i++)
        if (!strstr(own_start, arena_format(arena, "define %.*s", (int)strcspn(macros[i], " "), macros[i])))
            text = arena_format(arena, "%s#define %s\n", text, macros[i]);
    return text;
}

static void add_shortened(struct arena *arena, struct string_list *part, const char *comment,
                          const struct definition *definition)
{
    *APPEND(arena, part) = arena_format(arena, "%s%s%s", *comment ? "\n" : "", comment,
                                        *definition->text ? c_shortened(arena, definition) : "");
}

/* Above the cycle stands only what it cannot be compiled without. */
static void place_helpers(struct layout *layout, const char *header, const char *main)
{
    struct arena *arena = layout->arena;
    const char *top = text_join(arena, layout->top, "");
    const char *all = arena_format(arena, "%s%s%s", top, text_join(arena, layout->rest, ""), main);
    /* A file that the case includes may use any of them. */
    if (strstr(all, "#include \""))
        all = top = header;
    const char *after_includes = strstr(header, "#define CLLEAK_CASE_VERSION");
    struct definitions early = c_definitions(arena, after_includes ? after_includes : "");
    struct definitions used = c_definitions(arena, after_includes ? after_includes : "");
    c_choose_used(arena, used, all);
    FOR_EACH (struct definition, helper, early)
        helper->text = helper->is_function ? c_prototype(arena, helper) : helper->text;
    c_choose_used(arena, early, top);
    for (size_t i = 0; i < used.count; i++) {
        if (early.items[i].is_chosen)
            add_shortened(arena, &layout->declarations, "", &early.items[i]);
        if (used.items[i].is_chosen && (used.items[i].is_function || !early.items[i].is_chosen))
            add_shortened(arena, &layout->helpers, "", &used.items[i]);
    }
}

/* What stands before the case's #include of the header may choose how that is read, so it stays first. */
static const char *take_start(struct arena *arena, struct definitions *code)
{
    struct string_list start = {0};
    for (size_t i = 0; i < code->count; i++) {
        if (includes_the_header(&code->items[i])) {
            *APPEND(arena, &start) = code->items[i].comment;
            *code = (struct definitions){code->items + i + 1, code->count - i - 1};
            return text_join(arena, start, "");
        }
        add(arena, &start, &code->items[i]);
    }
    return "";
}

/* A leak is decided before teardown, so its body is needed only if the case itself calls it. */
static void leave_out_teardown(struct definitions code)
{
    struct definition *teardown = NULL;
    FOR_EACH (struct definition, definition, code) {
        if (definition->is_function && text_same(definition->name, "teardown"))
            teardown = definition;
        else if (strstr(definition->text, "teardown") && !text_starts_with(definition->text, "CLLEAK_CASE"))
            return;
    }
    if (teardown)
        teardown->text = "static void teardown(const struct clleak_env *env) {} /* never reached */\n";
}

const char *repro_lay_out(struct arena *arena, const char *header, const char *source, const char *main)
{
    struct layout layout = {.arena = arena};
    struct definitions code = c_definitions(arena, source);
    const char *start = take_start(arena, &code);
    if (!strstr(main, ".teardown"))
        leave_out_teardown(code);
    split_at_cycle(&layout, code);
    place_helpers(&layout, header, main);
    struct definitions watching = c_definitions(arena, main);
    struct string_list last = {0};
    FOR_EACH (const struct definition, definition, watching)
        add_shortened(arena, &last, strstr(definition->comment, "clang-format") ? "" : definition->comment,
                      definition);
    return arena_format(
        arena,
        "%s%s%s#include <CL/cl.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
        "%s%s\n/* ---------- Helpers, and the rest of the case ---------- */\n%s%s\n"
        "/* ---------- Main ---------- */\n%s",
        opening, preamble(arena, start), start, text_join(arena, layout.declarations, ""),
        text_join(arena, layout.top, ""), text_join(arena, layout.helpers, ""),
        text_join(arena, layout.rest, ""), text_join(arena, last, ""));
}

const char *repro_cycle_of(struct arena *arena, const char *source)
{
    const struct definition *cycle = c_definition_named(c_definitions(arena, source), "cycle");
    return cycle && cycle->is_function ? cycle->text : NULL;
}
