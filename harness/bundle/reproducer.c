/* repro.c: the header, the kernels, the case and a main, in one file that needs nothing of clleak. */
#include "bundle/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bundle/repro_helpers.h"
#include "launch/catalogue.h"
#include "report/phrases.h"
#include "repro/allocator.inc.h"
#include "repro/crash.inc.h"
#include "repro/entries.inc.h"
#include "repro/failing.inc.h"
#include "repro/heap.inc.h"
#include "repro/kernel.inc.h"
#include "repro/leak.inc.h"
#include "repro/main.inc.h"
#include "repro/mappings.inc.h"
#include "repro/pages.inc.h"
#include "sequence/case_writer.h"
#include "store/folder.h"
#include "store/privacy.h"
#include "support/files.h"
#include "support/text.h"

struct assembly {
    const struct workspace *workspace;
    const char *folder;
    bool is_all_installed;
};

static bool read_stored(struct assembly *assembly, const char *stored, const char *installed, char **text,
                        struct error *error)
{
    struct arena *arena = assembly->workspace->arena;
    if (!results_read_text(arena, assembly->folder, stored, text, error))
        return false;
    char *own;
    struct error ignored;
    if (!installed || !file_read_text(arena, installed, 16 * MIB, &own, &ignored) || !text_equal(*text, own))
        assembly->is_all_installed = false;
    return true;
}

/* The file that a line includes, or NULL. `rest` is what follows its name. */
static const char *included_by(struct arena *arena, const char *line, const char **rest)
{
    char name[256];
    int length = 0;
    if (sscanf(line, " # include %*1[<\"]%255[^>\"]%*1[>\"]%n", name, &length) != 1 || length == 0)
        return NULL;
    *rest = line + length;
    return arena_format(arena, "%s", name);
}

static bool put_in_kernel(struct assembly *assembly, const char **line, struct error *error)
{
    struct arena *arena = assembly->workspace->arena;
    const char *rest;
    const char *name = included_by(arena, *line, &rest);
    if (!name || !text_ends_with(name, ".cl.h") || strchr(name, '/'))
        return true;
    const char *installed = arena_format(arena, "%s/kernels/%s", assembly->workspace->data_folder, name);
    /* A kernel header of the user's own was not saved, and stays an include. */
    if (!path_exists(installed))
        return true;
    char *kernel;
    if (!read_stored(assembly, path_join(arena, "sources/kernels", name), installed, &kernel, error))
        return false;
    *line = arena_format(arena, "%s%s", text_trim(kernel), rest);
    return true;
}

static const char *how_to_watch(enum metric metric)
{
    if (metric == METRIC_DEVICE_MEMORY)
        return "Watch the process with nvidia-smi, rocm-smi, or the drm- lines of /proc/PID/fdinfo.";
    if (metric == METRIC_KERNEL_MEMORY)
        return "Run it outside a sandbox, where /proc/meminfo shows the kernel's own memory.";
    if (metric == METRIC_OBJECTS)
        return "Count the case's creates and releases, or run it under an object-lifetime layer.";
    return "Run it without a preloaded allocator and with /proc mounted, or read the figure from the tool "
           "that it runs under.";
}

static const char *allocator_for(struct arena *arena, enum metric metric, const char *code)
{
    if (strstr(code, "clleak_fail_allocation"))
        return arena_format(arena, "%s%s", repro_failing_inc, repro_allocator_inc);
    return metric == METRIC_HEAP ? arena_format(arena, "#define repro_fails() 0\n%s", repro_allocator_inc)
                                 : "";
}

/* Defines what main.inc needs to read a metric. */
static const char *reader_of(struct arena *arena, enum metric metric)
{
    static const char *const readers[METRIC_COUNT + 1] = {
        [METRIC_HEAP] = repro_heap_inc,           [METRIC_RSS] = repro_pages_inc,
        [METRIC_MAPPED] = repro_pages_inc,        [METRIC_MAPPINGS] = repro_mappings_inc,
        [METRIC_FDS] = repro_entries_inc,         [METRIC_THREADS] = repro_entries_inc,
        [METRIC_KERNEL_MEMORY] = repro_kernel_inc};
    return arena_format(arena, "%s%s#define REPRO_READINGS %s /* in each eighth */\n%s",
                        readers[metric] ? readers[metric] : "#define repro_read() (-1.0)\n",
                        readers[metric] == repro_pages_inc ? "" : "#define repro_bound(reading) (reading)\n",
                        metric == METRIC_HEAP ? "~0UL" : "32",
                        metric == METRIC_HEAP || metric == METRIC_COUNT ? ""
                                                                        : "#define repro_can_read() 1\n");
}

static const char *main_for(struct arena *arena, struct scrubber scrubber, const struct run *run,
                            const struct result *result, const char *code)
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
        leak ? fmax(leak->tolerance, metric_counts_pages(metric) ? leak->growth.per_cycle / 4 : 0) : 0;
    const char *timeout = named_text_find(run->settings, "timeout");
    struct string_list values = {0};
    for (size_t i = 0; i < 4; i++)
        *APPEND(arena, &values) = arena_format(
            arena, "%llu",
            i < result->parameters.count ? (unsigned long long)result->parameters.items[i].value : 0);
    const char *for_a_leak = arena_format(
        arena,
        "static const double repro_threshold = %.6g; /* growth a cycle that counts as a leak */\n"
        "static const char repro_how_to_watch[] = %s;\n",
        threshold, text_as_c_string(arena, how_to_watch(metric)));
    return arena_format(
        arena,
        "%s#include <signal.h>\n#include <sys/prctl.h>\n#include <unistd.h>\n"
        "static const char repro_platform[] = %s, repro_device[] = %s;\n"
        "static const size_t repro_parameters[] = {%s}, repro_cycles = %llu, repro_seconds_to_hang = %.0f, "
        "repro_no_context = %s;\n"
        "static const char repro_metric[] = \"%s\";\n%s%s%s%s%s%s",
        result_caveat(result) ? "/* After a cancelled command, the OpenCL specification allows the driver to "
                                "treat every call on\n"
                                " * that context as it likes, releases included. */\n"
                              : "",
        text_as_c_string(arena,
                         scrub(arena, scrubber, result->device.platform ? result->device.platform : "")),
        text_as_c_string(arena, scrub(arena, scrubber, result->device.name)), text_join(arena, values, ", "),
        (unsigned long long)(cycles > FEWEST_CYCLES ? cycles : FEWEST_CYCLES),
        fmin(fmax(ceil(timeout ? strtod(timeout, NULL) : DEFAULT_SECONDS_TO_HANG), 1), 1e6),
        /* The header that was stored with older results lacks it. */
        strstr(code, "CLLEAK_NO_CONTEXT") ? "CLLEAK_NO_CONTEXT" : "0", leak ? metric_info[metric].name : "",
        leak ? for_a_leak : "",
        result->device.no_execute ? "/* The device ran no commands, so data is not checked. */\n"
                                    "__attribute__((constructor)) static void repro_check_no_data(void) { "
                                    "clleak_no_execute = 1; }\n"
                                  : "",
        allocator_for(arena, metric, code), reader_of(arena, metric), leak ? repro_leak_inc : repro_crash_inc,
        repro_main_inc);
}

/* The case stays as it is, and gets the header where it includes it: what stands before may choose how the
 * header is read. That line may be within a comment, so nothing that replaces it ends one. */
static const char *lay_out(struct arena *arena, const char *header, const char *code, const char *main)
{
    static const char opening[] = "/* A reproducer. The calls under test are in the case's cycle; the rest "
                                  "repeats it and watches memory.\n"
                                  " *   cc repro.c -o repro -lOpenCL -pthread && ./repro [DEVICE [CYCLES]]\n"
                                  " * Exit status: 1 if memory grows or the cycle hangs, 0 if not, 2 on an "
                                  "error, 77 if it cannot tell. "
                                  "*/\n";
    struct repro_helpers helpers = repro_helpers_for(arena, header, arena_format(arena, "%s%s", code, main));
    struct string_list lines = text_split(arena, code, '\n');
    bool has_header = false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *rest = "";
        if (text_same(included_by(arena, lines.items[i], &rest), "clleak/case.h")) {
            lines.items[i] = arena_format(arena, "%s\n\n// ---------- The case ----------%s%s",
                                          helpers.declarations, *rest ? "\n" : "", rest);
            has_header = true;
        }
    }
    return arena_format(
        arena, "%s%s%s%s%s\n// ---------- Helpers ----------\n%s\n\n// ---------- Main ----------\n%s",
        opening, strstr(code, "define _GNU_SOURCE") ? "" : "#define _GNU_SOURCE\n",
        has_header ? "" : helpers.declarations, has_header ? "" : "\n", text_join(arena, lines, "\n"),
        helpers.functions, main);
}

bool reproducer_make(const struct workspace *workspace, const char *folder, const struct run *run,
                     const struct result *result, const struct reduction *reduction,
                     struct reproducer *reproducer, struct error *error)
{
    struct arena *arena = workspace->arena;
    const char *source = reduction->source;
    *reproducer = (struct reproducer){0};
    if (!source && !result->source)
        return true;
    struct assembly assembly = {workspace, folder, .is_all_installed = true};
    const char *installed_header = path_join(arena, workspace->include_folder, "clleak/case.h");
    char *header;
    if (source ? !file_read_text(arena, installed_header, MIB, &header, error)
               : !read_stored(&assembly, "sources/clleak/case.h", installed_header, &header, error))
        return false;
    bool has_installed_header = assembly.is_all_installed;
    const char *installed =
        list_contains(catalogue_names(workspace), result->case_name)
            ? arena_format(arena, "%s/cases/%s.c", workspace->data_folder, result->case_name)
            : NULL;
    char *stored = NULL;
    if (!source && !read_stored(&assembly, result->source, installed, &stored, error))
        return false;
    reproducer->code.text = source ? source : stored;
    struct string_list lines = text_split(arena, reproducer->code.text, '\n');
    for (size_t i = 0; i < lines.count; i++)
        if (!put_in_kernel(&assembly, &lines.items[i], error))
            return false;

    bool is_generated =
        source || (has_installed_header && result->kind == RESULT_SEQUENCE && !strstr(stored, "#include \""));
    reproducer->code.kind = is_generated                ? CODE_GENERATED
                            : assembly.is_all_installed ? CODE_INSTALLED
                                                        : CODE_OTHER;
    /* clleak's own code names nobody, and would break for a user who is called "size". */
    struct scrubber scrubber = scrubber_for(arena, run);
    const char *code = text_join(arena, lines, "\n");
    code = reproducer->code.kind == CODE_OTHER ? scrub(arena, scrubber, code) : code;
    reproducer->text = lay_out(arena, header, code, main_for(arena, scrubber, run, result, code));
    /* The report may be pasted in public, so a user's case and kernels stay out of it. */
    if (source)
        reproducer->excerpt = sequence_cycle_as_function(arena, &reduction->sequence);
    else if (reproducer->code.kind != CODE_OTHER)
        reproducer->excerpt = stored;
    return true;
}
