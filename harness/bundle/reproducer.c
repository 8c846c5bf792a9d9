/* repro.c: the header, the kernels, the case and a main, in one file that needs nothing of clleak. */
#include "bundle/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "launch/catalogue.h"
#include "report/phrases.h"
#include "repro_main.inc.h"
#include "store/folder.h"
#include "store/privacy.h"
#include "support/files.h"
#include "support/text.h"

struct assembly {
    const struct workspace *workspace;
    const char *folder;
    struct string_list parts;
    bool is_installed_case;
};

static bool read_stored(struct assembly *assembly, const char *stored, const char *installed,
                        const char **text, struct error *error)
{
    struct arena *arena = assembly->workspace->arena;
    char *content;
    if (!results_read_text(arena, assembly->folder, stored, &content, error))
        return false;
    char *own;
    struct error ignored;
    if (!installed || !file_read_text(arena, installed, 16 * MIB, &own, &ignored) ||
        !text_equal(content, own))
        assembly->is_installed_case = false;
    *text = content;
    return true;
}

static bool add_case_line(struct assembly *assembly, const char *line, struct error *error)
{
    static const char kernel_start[] = "#include \"";
    const struct workspace *workspace = assembly->workspace;
    const char **part = APPEND(workspace->arena, &assembly->parts);
    *part = text_equal(line, "#include <clleak/case.h>") || text_equal(line, "#include \"clleak/case.h\"")
                ? ""
                : line;
    if (!text_starts_with(line, kernel_start) || !text_ends_with(line, ".cl.h\"") || strchr(line, '/'))
        return true;
    const char *name =
        arena_copy(workspace->arena, line + strlen(kernel_start), strlen(line) - strlen(kernel_start) - 1);
    const char *stored = arena_format(workspace->arena, "sources/kernels/%s", name);
    const char *installed = arena_format(workspace->arena, "%s/kernels/%s", workspace->data_folder, name);
    /* A kernel header of the user's own was not saved, and stays an include. */
    return !path_exists(installed) || read_stored(assembly, stored, installed, part, error);
}

static const char *how_to_watch(enum metric metric)
{
    if (metric == METRIC_DEVICE_MEMORY)
        return "Watch the process with nvidia-smi, rocm-smi, or the drm- lines of /proc/PID/fdinfo.";
    if (metric == METRIC_OBJECTS)
        return "Count the case's creates and releases, or run it under an object-lifetime layer.";
    return "Run it without a preloaded allocator and with /proc mounted, or read the figure from the tool "
           "that it runs under.";
}

static const char *settings_for(struct arena *arena, struct scrubber scrubber, const struct run *run,
                                const struct result *result)
{
    enum {
        FEWEST_CYCLES = 8,
        DEFAULT_SECONDS_TO_HANG = 60
    };
    enum metric metric = result->verdict == VERDICT_LEAK ? leading_leak(result) : METRIC_COUNT;
    const struct assessment *leak = metric < METRIC_COUNT ? &result->metrics[metric] : NULL;
    /* Short of the ceiling that ended the run, or past the cycle that crashed. */
    uint64_t cycles =
        leak ? result->cycles / (result->limit && !result->intended ? 2 : 1) : 2 * result->cycles;
    /* Pages wander by themselves, so they must grow at something like the reported rate. */
    double threshold =
        leak ? fmax(leak->tolerance,
                    metric == METRIC_RSS || metric == METRIC_MAPPED ? leak->growth.per_cycle / 4 : 0)
             : 0;
    const char *timeout = named_text_find(run->settings, "timeout");
    struct string_list values = {0};
    for (size_t i = 0; i < 4; i++)
        *APPEND(arena, &values) = arena_format(
            arena, "%llu",
            i < result->parameters.count ? (unsigned long long)result->parameters.items[i].value : 0);
    return arena_format(
        arena,
        "/* What was reported. */\n"
        "static const char repro_platform[] = %s;\nstatic const char repro_device[] = %s;\n"
        "static const size_t repro_parameters[] = {%s};\nstatic const unsigned long repro_cycles = %llu;\n"
        "static const char repro_metric[] = \"%s\"; /* empty for a crash or a hang */\n"
        "static const double repro_threshold = %.6g; /* growth a cycle that counts as a leak */\n"
        "static const unsigned repro_seconds_to_hang = %.0f;\nstatic const char repro_how_to_watch[] =\n    "
        "%s;\n%s",
        text_as_c_string(arena,
                         scrub(arena, scrubber, result->device.platform ? result->device.platform : "")),
        text_as_c_string(arena, scrub(arena, scrubber, result->device.name)), text_join(arena, values, ", "),
        (unsigned long long)(cycles > FEWEST_CYCLES ? cycles : FEWEST_CYCLES),
        leak ? metric_info[metric].name : "", threshold,
        fmin(fmax(ceil(timeout ? strtod(timeout, NULL) : DEFAULT_SECONDS_TO_HANG), 1), 1e6),
        text_as_c_string(arena, how_to_watch(metric)),
        result->device.no_execute
            ? "#define REPRO_NO_EXECUTE /* the device ran no commands, so data is not checked */\n"
            : "");
}

bool reproducer_make(const struct workspace *workspace, const char *folder, const struct run *run,
                     const struct result *result, struct reproducer *reproducer, struct error *error)
{
    struct arena *arena = workspace->arena;
    *reproducer = (struct reproducer){0};
    if (!result->source)
        return true;
    struct assembly assembly = {workspace, folder, .is_installed_case = true};
    bool is_built_in = list_contains(catalogue_names(workspace), result->case_name);
    const char *header;
    const char *source;
    if (!read_stored(&assembly, "sources/clleak/case.h",
                     path_join(arena, workspace->include_folder, "clleak/case.h"), &header, error) ||
        !read_stored(&assembly, result->source,
                     is_built_in
                         ? arena_format(arena, "%s/cases/%s.c", workspace->data_folder, result->case_name)
                         : NULL,
                     &source, error))
        return false;
    struct string_list lines = text_split(arena, source, '\n');
    for (size_t i = 0; i < lines.count; i++)
        if (!add_case_line(&assembly, lines.items[i], error))
            return false;

    reproducer->is_installed_case = assembly.is_installed_case;
    /* clleak's own code names nobody, and would break for a user who is called "size". */
    struct scrubber scrubber = scrubber_for(arena, run);
    const char *code = text_join(arena, assembly.parts, "\n");
    code = assembly.is_installed_case ? code : scrub(arena, scrubber, code);
    reproducer->text = arena_format(
        arena,
        "/* A reproducer. Build it with:  cc repro.c -o repro -lOpenCL -pthread\n *\n"
        " * It has three parts: helpers, the case, and a main that watches memory. The calls under test are "
        "in\n"
        " * the case's function `cycle`. */\n#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif\n\n"
        "/* ---------- Helpers ---------- */\n\n%s\n/* ---------- The case ---------- */\n%s\n/* ---------- "
        "Main ---------- */\n\n%s\n%s",
        header, code, settings_for(arena, scrubber, run, result), repro_main_inc);
    return true;
}
