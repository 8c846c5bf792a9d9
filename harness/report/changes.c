/* The comparison of two runs, in each format. */
#include "report/formats.h"

#include "report/markup.h"
#include "report/phrases.h"
#include "report/plot.h"
#include "store/json.h"
#include "support/text.h"

static const char *headline(struct arena *arena, const struct changes *changes)
{
    size_t counts[CHANGE_COUNT] = {0};
    for (size_t i = 0; i < changes->pairs.count; i++)
        counts[changes->pairs.items[i].difference.change]++;
    if (counts[CHANGE_SAME] == changes->pairs.count)
        return counts[CHANGE_SAME] > 0 ? arena_format(arena, "No change in %zu result%s", counts[CHANGE_SAME],
                                                      counts[CHANGE_SAME] == 1 ? "" : "s")
                                       : "No results to compare";
    struct string_list parts = {0};
    for (enum change change = 0; change < CHANGE_COUNT; change++)
        if (counts[change] > 0)
            *APPEND(arena, &parts) = arena_format(arena, "%zu %s", counts[change], change_names[change]);
    return text_join(arena, parts, ", ");
}

static void add_if_changed(struct arena *arena, struct string_list *lines, const char *name,
                           const char *before, const char *after)
{
    if (!text_same(before, after))
        *APPEND(arena, lines) =
            arena_format(arena, "%s: %s -> %s", name, before ? before : "none", after ? after : "none");
}

static struct string_list driver_changes(struct arena *arena, struct device_pair pair)
{
    struct string_list lines = {0};
    if (!pair.before || !pair.after) {
        *APPEND(arena, &lines) = pair.after ? "this device is new" : "this device has gone";
        return lines;
    }
    *APPEND(arena, &lines) = driver_has_changed(pair.before, pair.after) ? "a new driver" : "the same driver";
    add_if_changed(arena, &lines, "platform", pair.before->platform, pair.after->platform);
    add_if_changed(arena, &lines, "version", pair.before->driver_version, pair.after->driver_version);
    add_if_changed(arena, &lines, "build ID", pair.before->build_id, pair.after->build_id);
    add_if_changed(arena, &lines, "library", pair.before->library, pair.after->library);
    add_if_changed(arena, &lines, "device", pair.before->name, pair.after->name);
    return lines;
}

static void add_changed_facts(struct arena *arena, struct string_list *lines, struct named_texts before,
                              struct named_texts after)
{
    for (size_t i = 0; i < before.count; i++)
        if (!text_equal(before.items[i].name, "memory-limit"))
            add_if_changed(arena, lines, before.items[i].name, before.items[i].text,
                           named_text_find(after, before.items[i].name));
    for (size_t i = 0; i < after.count; i++)
        if (!named_text_find(before, after.items[i].name))
            add_if_changed(arena, lines, after.items[i].name, NULL, after.items[i].text);
}

/* What else might explain a change. */
static struct string_list other_changes(struct arena *arena, const struct changes *changes)
{
    const struct run *before = &changes->baseline.run;
    const struct run *after = &changes->after.run;
    struct string_list lines = {0};
    add_if_changed(arena, &lines, "clleak", before->clleak_version, after->clleak_version);
    add_changed_facts(arena, &lines, before->system, after->system);
    add_changed_facts(arena, &lines, before->settings, after->settings);
    add_changed_facts(arena, &lines, before->environment, after->environment);
    FOR_EACH (const struct result, result, after->results)
        if (result_is_of_listing(result))
            *APPEND(arena, &lines) =
                arena_format(arena, "%s: %s", result->device.name, phrase_answer(arena, result));
    if (!before->complete || !after->complete)
        *APPEND(arena, &lines) =
            arena_format(arena, "the %s run did not finish", after->complete ? "old" : "new");
    return lines;
}

static struct device_pair pair_of(const struct changes *changes, size_t device)
{
    return (struct device_pair){changes->baseline.devices.items[device].before,
                                changes->baseline.devices.items[device].now};
}

/* Why it changed, and what was lost. */
static struct string_list reasons_of(struct arena *arena, const struct result_pair *pair)
{
    return pair->after ? phrase_baseline_reasons(arena, pair->after) : (struct string_list){0};
}

static const char *heading_of(struct arena *arena, struct device_pair pair)
{
    return phrase_device(arena, pair.after ? pair.after : pair.before);
}

static const char *brief(struct arena *arena, const struct result_pair *pair, const struct result *result)
{
    const char *words = result_in_brief(arena, result, pair->difference.metric);
    return result && result->reason ? arena_format(arena, "%s (%s)", words, result->reason) : words;
}

static const char *after_with_reasons(struct arena *arena, const struct result_pair *pair)
{
    struct string_list reasons = reasons_of(arena, pair);
    return arena_format(arena, "%s%s%s", brief(arena, pair, pair->after), reasons.count > 0 ? "; " : "",
                        text_join(arena, reasons, "; "));
}

struct rows {
    const struct result_pair **items;
    size_t count;
};

/* One device's results that changed, the worst first. */
static struct rows rows_of(struct arena *arena, const struct changes *changes, size_t device)
{
    struct rows rows = {0};
    for (enum change change = 0; change < CHANGE_COUNT; change++)
        for (size_t i = 0; i < changes->pairs.count; i++)
            if (changes->pairs.items[i].device == &changes->baseline.devices.items[device] &&
                changes->pairs.items[i].difference.change == change &&
                (change != CHANGE_SAME || reasons_of(arena, &changes->pairs.items[i]).count > 0))
                *APPEND(arena, &rows) = &changes->pairs.items[i];
    return rows;
}

void changes_as_text(struct arena *arena, FILE *stream, const struct changes *changes)
{
    fprintf(stream, "%s.\n", headline(arena, changes));
    text_print_list(stream, "  ", other_changes(arena, changes));
    for (size_t i = 0; i < changes->baseline.devices.count; i++) {
        text_print_line(stream, "\n", heading_of(arena, pair_of(changes, i)));
        text_print_list(stream, "  ", driver_changes(arena, pair_of(changes, i)));
        struct rows rows = rows_of(arena, changes, i);
        for (size_t j = 0; j < rows.count; j++) {
            const struct result_pair *pair = rows.items[j];
            text_print_line(stream, j == 0 ? "\n  " : "  ",
                            arena_format(arena, "%-9s  %-28s  %s -> %s",
                                         change_names[pair->difference.change], pair->title,
                                         brief(arena, pair, pair->before), brief(arena, pair, pair->after)));
            text_print_list(stream, "             ", reasons_of(arena, pair));
        }
    }
}

void changes_as_markdown(struct arena *arena, FILE *stream, const struct changes *changes)
{
    fprintf(stream, "## clleak compare: %s\n", headline(arena, changes));
    struct string_list others = other_changes(arena, changes);
    if (others.count > 0)
        fprintf(stream, "\n%s", as_markdown_block(arena, text_join(arena, others, "\n")));
    for (size_t i = 0; i < changes->baseline.devices.count; i++) {
        fprintf(stream, "\n### %s\n\n%s", as_markdown(arena, heading_of(arena, pair_of(changes, i))),
                as_markdown_block(arena, text_join(arena, driver_changes(arena, pair_of(changes, i)), "\n")));
        struct rows rows = rows_of(arena, changes, i);
        fputs(rows.count > 0 ? "\n| Change | Case | Before | After |\n|---|---|---|---|\n" : "", stream);
        for (size_t j = 0; j < rows.count; j++) {
            const struct result_pair *pair = rows.items[j];
            fprintf(stream, "| %s | %s | %s | %s |\n", change_names[pair->difference.change],
                    as_markdown(arena, pair->title), as_markdown(arena, brief(arena, pair, pair->before)),
                    as_markdown(arena, after_with_reasons(arena, pair)));
        }
    }
}

static void put_figure(struct arena *arena, FILE *stream, const char *side, const char *folder,
                       const struct result *result, enum metric metric)
{
    struct plot_samples *by_metric = arena_alloc(arena, METRIC_COUNT * sizeof *by_metric);
    plot_samples_load(folder, result, by_metric);
    fprintf(stream, "<figure><figcaption>%s: %s</figcaption>", side,
            as_html(arena, result->device.driver_version));
    if (by_metric[metric].has_samples)
        plot_as_svg(stream, result, metric, &by_metric[metric]);
    else
        fputs("<p class=\"soft\">There are no samples to plot.</p>", stream);
    fputs("</figure>\n", stream);
}

static void put_rows(FILE *stream, const struct changes *changes, struct rows rows)
{
    struct arena own = {0};
    fputs("<table><thead><tr><th>Change<th>Case<th>Before<th>After<tbody>\n", stream);
    for (size_t i = 0; i < rows.count; i++) {
        const struct result_pair *pair = rows.items[i];
        const char *mild = pair->difference.change == CHANGE_UNKNOWN ? "doubt" : "";
        fprintf(stream, "<tr><td class=\"%s\">%s<td>%s<td>%s<td>%s\n",
                change_is_regression(pair->difference.change) ? "bad" : mild,
                change_names[pair->difference.change], as_html(&own, pair->title),
                as_html(&own, brief(&own, pair, pair->before)),
                as_html(&own, after_with_reasons(&own, pair)));
    }
    fputs("</table>\n", stream);
    for (size_t i = 0; i < rows.count; i++) {
        const struct result_pair *pair = rows.items[i];
        if (pair->difference.metric == METRIC_COUNT || !pair->before || !pair->after)
            continue;
        fprintf(stream, "<h3>%s: %s</h3>\n", as_html(&own, pair->title),
                change_names[pair->difference.change]);
        put_figure(&own, stream, "Before", changes->old_folder, pair->before, pair->difference.metric);
        put_figure(&own, stream, "After", changes->after.folder, pair->after, pair->difference.metric);
        arena_free(&own);
    }
    arena_free(&own);
}

void changes_as_html(struct arena *arena, FILE *stream, const struct changes *changes)
{
    page_begin(stream, headline(arena, changes));
    fprintf(stream, "<p class=\"soft\">clleak compare, from %s to %s</p>\n<h1>%s</h1>\n",
            as_html(arena, changes->baseline.run.started), as_html(arena, changes->after.run.started),
            headline(arena, changes));
    page_put_lines(arena, stream, other_changes(arena, changes));
    for (size_t i = 0; i < changes->baseline.devices.count; i++) {
        fprintf(stream, "<h2>%s</h2>\n", as_html(arena, heading_of(arena, pair_of(changes, i))));
        page_put_lines(arena, stream, driver_changes(arena, pair_of(changes, i)));
        struct rows rows = rows_of(arena, changes, i);
        if (rows.count > 0)
            put_rows(stream, changes, rows);
    }
    fputs("</html>\n", stream);
}

static json_t *pair_to_json(struct arena *arena, const struct result_pair *pair)
{
    const struct result *either = pair->after ? pair->after : pair->before;
    const char *name = pair->after && pair->after->baseline.sequence ? pair->title : either->case_name;
    enum metric metric = pair->difference.metric;
    return json_pack("{s:o,s:s,s:o,s:o,s:s*,s:o*,s:o*,s:o}", "case", json_from_text(name), "change",
                     change_names[pair->difference.change], "set",
                     json_from_texts(result_settings(arena, either)), "device",
                     device_to_json(&either->device), "metric",
                     metric < METRIC_COUNT ? metric_info[metric].name : NULL, "old",
                     pair->before ? rate_to_json(pair->before, metric) : NULL, "new",
                     pair->after ? rate_to_json(pair->after, metric) : NULL, "reasons",
                     json_from_texts(reasons_of(arena, pair)));
}

void changes_as_json(struct arena *arena, FILE *stream, const struct changes *changes)
{
    json_t *results = json_array();
    for (size_t i = 0; i < changes->pairs.count; i++)
        json_array_append_new(results, pair_to_json(arena, &changes->pairs.items[i]));
    json_t *devices = json_array();
    for (size_t i = 0; i < changes->baseline.devices.count; i++) {
        struct device_pair pair = pair_of(changes, i);
        json_array_append_new(
            devices, json_pack("{s:o*,s:o*,s:b}", "old", pair.before ? device_to_json(pair.before) : NULL,
                               "new", pair.after ? device_to_json(pair.after) : NULL, "new_driver",
                               pair.before && pair.after && driver_has_changed(pair.before, pair.after)));
    }
    json_print(arena, stream,
               json_pack("{s:o,s:o,s:o}", "changes", results, "devices", devices, "notes",
                         json_from_texts(other_changes(arena, changes))));
}
