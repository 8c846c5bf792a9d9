/* The report for a browser: one file, without scripts, that needs no network. */
#include "report/formats.h"

#include <stdlib.h>
#include <string.h>

#include "report/markup.h"
#include "report/phrases.h"
#include "report/plot.h"
#include "support/text.h"

enum {
    STACKS_SHOWN = 3,
    FRAMES_SHOWN = 10
};

static void put_attention_row(struct arena *arena, FILE *stream, const struct result *result, size_t index)
{
    fprintf(stream, "<tr><td class=\"%s\">%s<td><a href=\"#r%zu\">%s</a><td>%s<td>%s<td>%s\n",
            page_class_of(result), phrase_verdict(result), index, as_html(arena, result_label(arena, result)),
            as_html(arena, phrase_answer(arena, result)),
            result->verdict == VERDICT_LEAK ? cause_names[result->blame.cause] : "",
            as_html(arena, phrase_device(arena, &result->device)));
}

static void put_answer(struct arena *arena, FILE *stream, const struct run *run)
{
    fprintf(stream, "<p class=\"soft\">clleak %s</p>\n<h1>%s</h1>\n<p>%s.</p>\n",
            as_html(arena, run->started), phrase_headline(arena, run), phrase_totals(arena, run));
    struct string_list notes = phrase_run_notes(arena, run);
    for (size_t i = 0; i < notes.count; i++)
        fprintf(stream, "<p class=\"soft\">%s</p>\n", as_html(arena, notes.items[i]));

    /* New leaks, then other surprises, then what was known. */
    size_t rows = 0;
    for (int rank = 0; rank < 3; rank++) {
        for (size_t i = 0; i < run->results.count; i++) {
            const struct result *result = &run->results.items[i];
            bool is_plain =
                result->verdict == VERDICT_PASS || result->verdict == VERDICT_SKIP || result->intended;
            if ((result->expected && is_plain && !result->known.entry) ||
                rank != (result->expected ? 2 : result->verdict != VERDICT_LEAK))
                continue;
            fputs(rows++ == 0 ? "<div id=\"attention\"><table><thead><tr><th>Verdict<th>Case<th>Growth or "
                                "reason<th>Cause<th>Device<tbody>\n"
                              : "",
                  stream);
            put_attention_row(arena, stream, result, i);
        }
    }
    fputs(rows > 0 ? "</table></div>\n" : "", stream);
}

struct cell {
    const char *title;
    size_t column, index;
};

static int by_title_and_column(const void *left, const void *right)
{
    const struct cell *a = left;
    const struct cell *b = right;
    int order = strcmp(a->title, b->title);
    return order != 0 ? order : (a->index > b->index) - (a->index < b->index);
}

static void put_cell(struct arena *arena, FILE *stream, const struct result *result, size_t index)
{
    enum metric leak =
        result->verdict == VERDICT_LEAK && !result->intended ? leading_leak(result) : METRIC_COUNT;
    fprintf(
        stream, "<td class=\"%s\"><a href=\"#r%zu\">%s%s</a>", page_class_of(result), index,
        result->intended && result->expected && result->verdict == VERDICT_LEAK ? "intended"
                                                                                : phrase_verdict(result),
        leak < METRIC_COUNT
            ? arena_format(arena, " +%s", metric_format(leak, result->metrics[leak].growth.per_cycle).text)
            : "");
}

/* A device's results are neighbours, so a column starts wherever the device changes. */
static void put_matrix(struct arena *arena, FILE *stream, const struct run *run)
{
    const struct result *results = run->results.items;
    struct cell *cells = arena_alloc(arena, run->results.count * sizeof *cells);
    size_t columns = 0;
    fputs("<h2>Cases by device</h2>\n<table id=\"matrix\"><thead><tr><th>Growth per cycle", stream);
    for (size_t i = 0; i < run->results.count; i++) {
        if (i == 0 || !devices_are_same(&results[i - 1].device, &results[i].device)) {
            fprintf(stream, "<th>%s", as_html(arena, phrase_device(arena, &results[i].device)));
            columns++;
        }
        cells[i] = (struct cell){result_label(arena, &results[i]), columns - 1, i};
    }
    qsort(cells, run->results.count, sizeof *cells, by_title_and_column);
    fputs("<tbody>", stream);
    for (size_t i = 0, column = 0; i < run->results.count; i++, column++) {
        if (i == 0 || !text_equal(cells[i - 1].title, cells[i].title) || cells[i].column < column) {
            fprintf(stream, "\n<tr><th>%s", as_html(arena, cells[i].title));
            column = 0;
        }
        if (column < cells[i].column)
            fprintf(stream, "<td colspan=\"%zu\">", cells[i].column - column);
        column = cells[i].column;
        put_cell(arena, stream, &results[cells[i].index], cells[i].index);
    }
    fputs("\n</table>\n", stream);
}

static void put_plots(FILE *stream, const struct result *result, const char *folder,
                      struct plot_samples by_metric[METRIC_COUNT])
{
    plot_samples_load(folder, result, by_metric);
    size_t plots = 0;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct assessment *assessment = &result->metrics[metric];
        bool says_something =
            metric == METRIC_HEAP || metric == METRIC_RSS || assessment_is(assessment, VERDICT_LEAK) ||
            (result->verdict == VERDICT_INCONCLUSIVE && assessment_is(assessment, VERDICT_INCONCLUSIVE));
        if (says_something && !metric_info[metric].is_evidence_only && by_metric[metric].has_samples) {
            plot_as_svg(stream, result, metric, &by_metric[metric]);
            plots++;
        }
    }
    if (plots == 0)
        fputs("<p class=\"soft\">The samples are not in this folder, so there is no plot.</p>\n", stream);
}

static void put_metrics(struct arena *arena, FILE *stream, const struct result *result)
{
    fputs("<table><thead><tr><th>Metric<th>Verdict<th>Per cycle<th>Interval<th>Tolerance<tbody>\n", stream);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct assessment *assessment = &result->metrics[metric];
        const struct growth *growth = &assessment->growth;
        bool is_judged = !metric_info[metric].is_evidence_only;
        fprintf(stream, "<tr><th>%s", metric_info[metric].name);
        if (assessment->unavailable)
            fprintf(stream, "<td>unavailable<td colspan=\"3\">%s\n", as_html(arena, assessment->unavailable));
        else if (!assessment->has_growth)
            fprintf(stream, "<td>%s<td colspan=\"3\">too few samples for a rate\n",
                    is_judged ? verdict_names[assessment->verdict] : "");
        else
            fprintf(stream, "<td>%s<td>%s<td>%s to %s<td>%s\n",
                    is_judged ? verdict_names[assessment->verdict] : "",
                    metric_format(metric, growth->per_cycle).text, metric_format(metric, growth->low).text,
                    metric_format(metric, growth->high).text,
                    is_judged ? metric_format(metric, assessment->tolerance).text : "");
    }
    fprintf(stream, "</table>\n<p class=\"soft\">%s%s.</p>\n", phrase_length(arena, result),
            result->median_cycle_seconds > 0
                ? arena_format(arena, " of %s each", format_duration(result->median_cycle_seconds).text)
                : "");
}

static void put_result(FILE *stream, const struct result *result, size_t index, const char *folder,
                       struct plot_samples by_metric[METRIC_COUNT])
{
    struct arena own = {0};
    fprintf(stream,
            "<details%s><summary><span class=\"%s\">%s</span> <b>%s</b> <span "
            "class=\"soft\">%s</span></summary>\n<div id=\"r%zu\"><p>%s</p>\n",
            result->expected ? "" : " open", page_class_of(result), phrase_verdict(result),
            as_html(&own, result_label(&own, result)), as_html(&own, phrase_answer(&own, result)), index,
            result->cycle ? "" : as_html(&own, result->summary));
    page_put_lines(&own, stream, phrase_details(&own, result));
    if (result->cycles > 0) {
        put_plots(stream, result, folder, by_metric);
        put_metrics(&own, stream, result);
    }
    page_put_lines(&own, stream, phrase_stacks(&own, result, STACKS_SHOWN, FRAMES_SHOWN));
    if (result->command)
        fprintf(stream, "<pre>%s</pre>\n", as_html(&own, result->command));
    fputs("</div></details>\n", stream);
    arena_free(&own);
}

static void put_facts(struct arena *arena, FILE *stream, struct named_texts facts)
{
    for (size_t i = 0; i < facts.count; i++)
        fprintf(stream, "<tr><th>%s<td>%s\n", as_html(arena, facts.items[i].name),
                as_html(arena, facts.items[i].text));
}

void report_as_html(struct arena *arena, FILE *stream, const struct run *run, const char *folder)
{
    page_begin(stream, phrase_headline(arena, run));
    put_answer(arena, stream, run);
    put_matrix(arena, stream, run);

    fputs("<h2>Results</h2>\n", stream);
    struct plot_samples *by_metric = arena_alloc(arena, METRIC_COUNT * sizeof *by_metric);
    for (size_t i = 0; i < run->results.count; i++) {
        const struct device *device = &run->results.items[i].device;
        if (i == 0 || !devices_are_same(&run->results.items[i - 1].device, device))
            fprintf(stream, "<h3>%s</h3>\n<p class=\"soft\">%s%s%s</p>\n",
                    as_html(arena, phrase_device(arena, device)), as_html(arena, device->library),
                    device->build_id ? ", build ID " : "", as_html(arena, device->build_id));
        put_result(stream, &run->results.items[i], i, folder, by_metric);
    }
    fputs("<h2>Machine and settings</h2>\n<table>\n", stream);
    put_facts(arena, stream, run->system);
    put_facts(arena, stream, run->settings);
    put_facts(arena, stream, run->environment);
    fputs("</table>\n</html>\n", stream);
}
