#include "bundle/bundle.h"

#include <string.h>

#include "bundle/parts.h"
#include "launch/environment.h"
#include "report/formats.h"
#include "report/phrases.h"
#include "report/plot.h"
#include "store/folder.h"
#include "store/json.h"
#include "store/privacy.h"
#include "store/vendor.h"
#include "support/files.h"
#include "support/text.h"

/* The bundle's files are gathered in a folder first, which is a results folder in its own right. */
struct stage {
    struct arena *arena;
    struct bundle *bundle;
    const char *folder;
    struct scrubber scrubber;
    struct run run; /* scrubbed */
};

const char *bundle_name(struct arena *arena, const struct result *result)
{
    const struct device *device = &result->device;
    return text_as_file_name(arena, arena_format(arena, "clleak %s %s%s%s", result_label(arena, result),
                                                 device->id ? device->id : "", device->machine ? " " : "",
                                                 device->machine ? device->machine : ""));
}

static const char *add_file(struct stage *stage, const char *name)
{
    *APPEND(stage->arena, &stage->bundle->files) = name;
    return path_join(stage->arena, stage->folder, name);
}

static bool add_text(struct stage *stage, const char *name, const char *text, struct error *error)
{
    return file_write(add_file(stage, name), text, strlen(text), error);
}

/* A file that the results lack is left out. */
static bool add_stored(struct stage *stage, const char *stored, const char *name, struct error *error)
{
    struct arena own = {0};
    char *text;
    struct error absent;
    bool added = !stored || !results_read_text(&own, stage->bundle->folder, stored, &text, &absent) ||
                 add_text(stage, name, scrub(&own, stage->scrubber, text), error);
    arena_free(&own);
    return added;
}

static void scrub_strings(struct stage *stage, json_t *node, const char *key) // NOLINT(misc-no-recursion)
{
    /* These hold clleak's own words, which must stay readable even for a user named "host". */
    static const char *fixed[] = {"verdict", "cause",  "owner",  "kind",
                                  "status",  "change", "folder", "clinfo"};
    if (json_is_string(node) && !list_contains((struct string_list){fixed, COUNT_OF(fixed)}, key))
        json_string_set(node, scrub(stage->arena, stage->scrubber, json_string_value(node)));
    for (size_t i = 0; i < json_array_size(node); i++)
        scrub_strings(stage, json_array_get(node, i), key);
    for (void *member = json_object_iter(node); member; member = json_object_iter_next(node, member))
        scrub_strings(stage, json_object_iter_value(member), json_object_iter_key(member));
}

static bool scrub_run(struct stage *stage, const struct run *run, struct run *scrubbed, struct error *error)
{
    json_t *document = run_to_json(run);
    scrub_strings(stage, document, "");
    bool read = run_from_json(stage->arena, document, scrubbed, error);
    json_decref(document);
    return read;
}

static bool add_results(struct stage *stage, struct error *error)
{
    const struct bundle *bundle = stage->bundle;
    struct run part = {bundle->run->clleak_version, bundle->run->started, .complete = true,
                       .settings = bundle->run->settings, .system = bundle->run->system};
    for (size_t i = 0; i < bundle->run->environment.count; i++) {
        struct named_text variable = bundle->run->environment.items[i];
        if (environment_may_be_saved(arena_format(stage->arena, "%s=", variable.name)))
            *APPEND(stage->arena, &part.environment) = variable;
    }
    *APPEND(stage->arena, &part.results) = *bundle->result;
    FOR_EACH (const struct result, other, bundle->run->results)
        if (other != bundle->result && text_equal(other->case_name, bundle->result->case_name))
            *APPEND(stage->arena, &part.results) = *other;
    for (size_t i = 0; i < part.results.count; i++) {
        part.results.items[i].folder = i == 0 ? "samples" : NULL;
        part.results.items[i].device.clinfo = i == 0 ? "clinfo.txt" : NULL;
        part.results.items[i].source = NULL;
        part.results.items[i].recording = part.results.items[i].seal = NULL;
        part.results.items[i].part = NULL;
        part.results.items[i].device.machine = NULL;
    }
    add_file(stage, "results.json");
    return scrub_run(stage, &part, &stage->run, error) && results_save(stage->folder, &stage->run, error);
}

static bool add_raw_files(struct stage *stage, struct error *error)
{
    static const char *const names[] = {"samples.csv", "checkpoints.csv", "heap.folded", "output.log"};
    struct arena *arena = stage->arena;
    const struct result *result = stage->bundle->result;
    for (size_t i = 0; result->folder && i < COUNT_OF(names); i++)
        if (!add_stored(stage, path_join(arena, result->folder, names[i]),
                        path_join(arena, "samples", names[i]), error))
            return false;
    const struct device *shown = &stage->run.results.items->device;
    const struct system_detail *detail;
    for (size_t i = 0; (detail = vendor_detail(vendor_of(&result->device), i)); i++)
        if (!add_stored(stage, vendor_detail_path(arena, &result->device, detail),
                        vendor_detail_path(arena, shown, detail), error))
            return false;
    return add_stored(stage, result->device.clinfo, "clinfo.txt", error);
}

static bool add_pictures(struct stage *stage, bool *has_plot, struct error *error)
{
    const struct result *result = stage->run.results.items;
    struct plot_samples *by_metric = arena_alloc(stage->arena, METRIC_COUNT * sizeof *by_metric);
    plot_samples_load(stage->folder, result, by_metric);
    enum metric metric = leading_leak(result) < METRIC_COUNT ? leading_leak(result) : METRIC_HEAP;
    *has_plot = by_metric[metric].has_samples;
    if (*has_plot && !plot_save_png(add_file(stage, "plot.png"), result, metric, &by_metric[metric], error))
        return false;
    const char *path = add_file(stage, "report.html");
    FILE *stream = fopen(path, "we");
    if (!stream)
        return file_write_failed(path, error);
    report_as_html(stage->arena, stream, &stage->run, stage->folder);
    return file_close(stream, path, error);
}

static bool add_checksums(struct stage *stage, struct error *error)
{
    struct arena *arena = stage->arena;
    struct string_list lines = {0};
    for (size_t i = 0; i < stage->bundle->files.count; i++) {
        const char *name = stage->bundle->files.items[i];
        const char *checksum;
        if (!checksum_of_file(arena, path_join(arena, stage->folder, name), CHECKSUM_SHA256, &checksum,
                              error))
            return false;
        *APPEND(arena, &lines) = arena_format(arena, "%s  %s\n", checksum, name);
    }
    return add_text(stage, "SHA256SUMS", text_join(arena, lines, ""), error);
}

static const char *scrub_if_any(struct stage *stage, const char *text)
{
    return text ? scrub(stage->arena, stage->scrubber, text) : NULL;
}

bool bundle_save(const struct workspace *workspace, struct bundle *bundle, const char *path,
                 struct error *error)
{
    struct arena *arena = workspace->arena;
    struct stage stage = {arena,
                          bundle,
                          path_join(arena, workspace->scratch_folder, "bundle"),
                          scrubber_for(arena, bundle->run),
                          {0}};
    struct run baseline;
    struct reproducer reproducer = bundle->reproducer;
    struct run reduced = {.results = {bundle->reduction.result, bundle->reduction.source != NULL}};
    if (reduced.results.count > 0) {
        reduced.clleak_version = bundle->run->clleak_version;
        reduced.started = bundle->run->started;
        if (!scrub_run(&stage, &reduced, &reduced, error))
            return false;
    }
    struct vendor_report report = {
        stage.folder,  &stage.run, bundle->baseline ? &baseline : NULL,
        bundle->check, reproducer, .reduced = reduced.results.count > 0 ? reduced.results.items : NULL};
    for (size_t i = 0; i < bundle->notes.count; i++)
        *APPEND(arena, &report.notes) = scrub_if_any(&stage, bundle->notes.items[i]);
    report.check.output = scrub_if_any(&stage, report.check.output);
    report.check.not_run = scrub_if_any(&stage, report.check.not_run);
    const char *report_path = add_file(&stage, "REPORT.md");
    folder_remove(stage.folder);
    return folder_create(stage.folder, error) &&
           (!reproducer.text || add_text(&stage, "repro.c", reproducer.text, error)) &&
           (report.reduced ? add_text(&stage, "case.c", bundle->reduction.source, error)
                           : add_stored(&stage, bundle->result->recording, "calls.txt", error)) &&
           (!bundle->baseline || scrub_run(&stage, bundle->baseline, &baseline, error)) &&
           add_results(&stage, error) && add_raw_files(&stage, error) &&
           add_pictures(&stage, &report.has_plot, error) &&
           vendor_report_save(arena, &report, report_path, error) && add_checksums(&stage, error) &&
           archive_save(arena, path, bundle_name(arena, stage.run.results.items), stage.folder, bundle->files,
                        error);
}
