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
    struct string_list top, rest;
};

static bool includes_the_header(const struct definition *definition)
{
    return text_starts_with(definition->text, "#include <clleak/case.h>") ||
           text_starts_with(definition->text, "#include \"clleak/case.h\"");
}

static void add(struct arena *arena, struct string_list *part, const struct definition *definition)
{
    bool stands_apart = strchr(definition->text, '\n') != strrchr(definition->text, '\n');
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

const char *repro_lay_out(struct arena *arena, const char *header, const char *source, const char *main)
{
    struct layout layout = {.arena = arena};
    struct definitions code = c_definitions(arena, source);
    size_t start = 0;
    while (start < code.count && !includes_the_header(&code.items[start]))
        start++;
    struct string_list own_start = {0};
    for (size_t i = 0; i < start && start < code.count; i++)
        add(arena, &own_start, &code.items[i]);
    if (start < code.count) {
        *APPEND(arena, &own_start) = code.items[start].comment;
        code = (struct definitions){code.items + start + 1, code.count - start - 1};
    }
    split_at_cycle(&layout, code);
    const char *first = text_join(arena, own_start, "");
    const char *top = text_join(arena, layout.top, "");
    const char *rest = text_join(arena, layout.rest, "");

    struct definitions helpers = c_definitions(arena, strstr(header, "#define CLLEAK_") ?: header);
    /* A file that the case includes may use any of them. */
    c_choose_used(arena, helpers, strstr(top, "#include \"") ? header : top);
    struct string_list declared = {0};
    FOR_EACH (struct definition, helper, helpers) {
        /* What only the body of a helper needs can wait as well. */
        const char *so_far = arena_format(arena, "%s%s", top, text_join(arena, declared, ""));
        helper->is_chosen &=
            !helper->is_function || c_uses(arena, so_far, helper) || strstr(top, "#include \"");
        if (helper->is_chosen)
            *APPEND(arena, &declared) =
                helper->is_function ? c_prototype(arena, helper) : c_shortened(arena, helper);
    }
    struct definitions all = c_definitions(arena, strstr(header, "#define CLLEAK_") ?: header);
    c_choose_used(arena, all,
                  strstr(top, "#include \"") ? header : arena_format(arena, "%s%s%s", top, rest, main));
    struct string_list defined = {0};
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].is_chosen && (all.items[i].is_function || !helpers.items[i].is_chosen))
            *APPEND(arena, &defined) = c_shortened(arena, &all.items[i]);
    struct definitions own = c_definitions(arena, main);
    struct string_list last = {0};
    FOR_EACH (const struct definition, definition, own)
        if (!strstr(definition->comment, "clang-format") || *definition->text)
            *APPEND(arena, &last) = arena_format(
                arena, "%s%s", strstr(definition->comment, "clang-format") ? "" : definition->comment,
                *definition->text ? c_shortened(arena, definition) : "");
    return arena_format(
        arena,
        "%s%s%s#include <CL/cl.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
        "%s%s\n/* ---------- Helpers, and the rest of the case ---------- */\n%s%s\n"
        "/* ---------- Main ---------- */\n%s",
        opening, preamble(arena, first), first, text_join(arena, declared, ""), top,
        text_join(arena, defined, ""), rest, text_join(arena, last, ""));
}

const char *repro_cycle_of(struct arena *arena, const char *source)
{
    const struct definition *cycle = c_definition_named(c_definitions(arena, source), "cycle");
    return cycle && cycle->is_function ? cycle->text : NULL;
}
