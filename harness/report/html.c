/* The report for a browser: one file, without scripts, that needs no network. */
#include "report/formats.h"

#include "report/html.h"
#include "report/markup.h"
#include "report/phrases.h"
#include "report/plot.h"
#include "report/problems.h"
#include "support/text.h"

enum {
    STACKS_SHOWN = 3,
    FRAMES_SHOWN = 10
};

/* Empty unless everything was measured and nothing leaks by accident. */
static const char *phrase_all_clear(const struct run *run)
{
    bool has_pass = false;
    bool has_intended = false;
    FOR_EACH (const struct result, result, run->results) {
        if (result_is_problem(result))
            return "";
        has_pass = has_pass || result->verdict == VERDICT_PASS;
        has_intended = has_intended || result->verdict == VERDICT_LEAK;
    }
    if (!run->complete || !has_pass)
        return "";
    return has_intended ? " No leak was found, apart from the intended ones." : " No leak was found.";
}

static void put_answer(struct arena *arena, FILE *stream, const struct run *run)
{
    fprintf(stream, "<p class=\"soft\">clleak %s</p>\n<h1>%s</h1>\n<p>%s.%s</p>\n",
            as_html(arena, run->started), phrase_headline(arena, run), phrase_totals(arena, run),
            phrase_all_clear(run));
}

static void put_notes(struct arena *arena, FILE *stream, const struct run *run)
{
    struct string_list notes = phrase_run_notes(arena, run);
    for (size_t i = 0; i < notes.count; i++)
        fprintf(stream, "<p class=\"soft\">%s</p>\n", as_html(arena, notes.items[i]));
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
    fputs("<div class=\"wide\"><table><thead><tr><th>Metric<th>Verdict<th>Per "
          "cycle<th>Interval<th>Tolerance<tbody>\n",
          stream);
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
    fprintf(stream, "</table></div>\n<p class=\"soft\">%s%s.</p>\n", phrase_length(arena, result),
            result->median_cycle_seconds > 0
                ? arena_format(arena, " of %s each", format_duration(result->median_cycle_seconds).text)
                : "");
}

static void put_result(FILE *stream, const struct result *result, size_t index, const char *folder,
                       struct plot_samples by_metric[METRIC_COUNT])
{
    struct arena own = {0};
    fprintf(stream,
            "<details><summary><span class=\"%s\">%s</span> <b>%s</b> <span "
            "class=\"soft\">%s</span></summary>\n<div id=\"r%zu\"><p>%s</p>\n",
            page_class_of(result), phrase_verdict(result), as_html(&own, result_label(&own, result)),
            as_html(&own, phrase_answer(&own, result)), index,
            result_is_of_a_program(result) ? "" : as_html(&own, result->summary));
    page_put_lines(&own, stream, phrase_details(&own, result));
    if (result->cycles > 0 && !result_counts_runs_of_a_test(result)) {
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

static void put_report(struct arena *arena, FILE *stream, const struct run *run, const char *folder,
                       bool has_next_steps)
{
    page_begin(stream, phrase_headline(arena, run));
    put_answer(arena, stream, run);
    html_put_cards(arena, stream, run, folder, has_next_steps);
    put_notes(arena, stream, run);
    if (run->results.count > 1)
        html_put_matrix(arena, stream, run);

    fputs("<h2>Every result</h2>\n", stream);
    struct plot_samples *by_metric = arena_alloc(arena, METRIC_COUNT * sizeof *by_metric);
    for (size_t i = 0; i < run->results.count; i++) {
        const struct device *device = &run->results.items[i].device;
        if (i == 0 || !devices_are_same(&run->results.items[i - 1].device, device))
            fprintf(stream,
                    "%s<details class=\"device\"><summary>%s</summary>\n<p class=\"soft\">%s%s%s</p>\n",
                    i > 0 ? "</details>\n" : "", as_html(arena, phrase_device(arena, device)),
                    as_html(arena, device->library), device->build_id ? ", build ID " : "",
                    as_html(arena, device->build_id));
        put_result(stream, &run->results.items[i], i, folder, by_metric);
    }
    fputs(run->results.count > 0 ? "</details>\n" : "", stream);
    fputs("<details><summary>Machine and settings</summary>\n<table>\n", stream);
    put_facts(arena, stream, run->system);
    put_facts(arena, stream, run->settings);
    put_facts(arena, stream, run->environment);
    fputs("</table></details>\n</html>\n", stream);
}

void report_as_html(struct arena *arena, FILE *stream, const struct run *run, const char *folder)
{
    put_report(arena, stream, run, folder, true);
}

void report_as_html_for_vendor(struct arena *arena, FILE *stream, const struct run *run, const char *folder)
{
    put_report(arena, stream, run, folder, false);
}
