/* What an HTML report opens on: what leaks, how fast, whose it is, and what to do next. */
#include "report/html.h"

#include <math.h>

#include "report/markup.h"
#include "report/phrases.h"
#include "report/plot.h"
#include "report/problems.h"
#include "support/text.h"
#include "support/units.h"

enum {
    FEW_CARDS = 3, /* so many have room for all their parts unfolded */
    MOST_UNRELEASED = 20
};

struct card {
    struct arena *arena;
    FILE *stream;
    const struct run *run;
    const char *folder;
    const char *unfolded; /* the attribute */
    struct plot_samples *by_metric;
    bool has_next_steps;
};

static void put_link(const struct card *card, const struct result *result)
{
    fprintf(card->stream, "<a href=\"#r%td\">%s</a>", result - card->run->results.items,
            as_html(card->arena, result_label(card->arena, result)));
}

static void put_share(FILE *stream, const char *name, double bytes, double total)
{
    fprintf(stream,
            "<tr><th>%s<td>%s a cycle<td class=\"bar\"><div style=\"width:%.0f%%\"></div><td>%.0f%%\n", name,
            format_bytes(bytes).text, 100 * bytes / total, 100 * bytes / total);
}

static void put_shares(FILE *stream, struct causes causes)
{
    double unexplained = fmax(causes.unexplained, 0);
    double total = unexplained;
    FOR_EACH (const struct cause_share, share, causes)
        total += share->per_cycle;
    /* The total is NAN if any share was not measured. */
    if (causes.count < 2 || !(total > 0))
        return;
    fputs("<table class=\"shares\">", stream);
    FOR_EACH (const struct cause_share, share, causes)
        put_share(stream, cause_names[share->cause], share->per_cycle, total);
    if (unexplained >= total / 100)
        put_share(stream, "unexplained", unexplained, total);
    fputs("</table>\n", stream);
}

static void put_finding(const struct card *card, const struct finding *finding)
{
    const char *fate = phrase_fate(card->arena, finding);
    fprintf(card->stream, "<p class=\"line\">%s%s%s</p>\n",
            as_html(card->arena, phrase_finding(card->arena, finding)), fate ? "<br>" : "",
            fate ? as_html(card->arena, fate) : "");
}

/* With its largest finding. That of the first cause may have no owner. */
static void put_cause(const struct card *card, const struct result *result, struct blame blame)
{
    fprintf(card->stream, "<p class=\"cause\"><b>%s:</b> %s</p>\n", phrase_owner(blame.cause),
            as_html(card->arena, blame.reason ? blame.reason : ""));
    FOR_EACH (const struct finding, finding, result->findings) {
        if (finding->owner == blame.cause ||
            (blame.cause == result->blame.cause && !result_has_cause(result, finding->owner))) {
            put_finding(card, finding);
            return;
        }
    }
}

static void put_causes(const struct card *card, const struct result *result)
{
    put_cause(card, result, result->blame);
    FOR_EACH (const struct cause_share, share, result->causes)
        if (share->cause != result->blame.cause)
            put_cause(card, result, (struct blame){share->cause, share->reason});
    put_shares(card->stream, result->causes);
}

static void put_words(const struct card *card, const struct result *result)
{
    struct arena *arena = card->arena;
    FILE *stream = card->stream;
    fprintf(stream, "<div><h2><span class=\"%s\">%s</span> ", page_class_of(result), phrase_verdict(result));
    put_link(card, result);
    fprintf(stream, "</h2>\n<p class=\"rate\">%s</p>\n<p class=\"soft\">%s</p>\n",
            as_html(arena, phrase_answer(arena, result)),
            as_html(arena, phrase_device(arena, &result->device)));
    if (result->verdict == VERDICT_LEAK)
        put_causes(card, result);
    if (result->verdict == VERDICT_INCONCLUSIVE && result->findings.count > 0)
        put_finding(card, result->findings.items);
    if (result_caveat(result))
        fprintf(stream, "<p class=\"soft\">%s</p>\n", result_caveat(result));
    struct string_list expectations = phrase_expectations(arena, result);
    for (size_t i = 0; i < expectations.count; i++)
        fprintf(stream, "<p class=\"soft\">%s</p>\n", as_html(arena, expectations.items[i]));
    struct next_step next = phrase_next_step(arena, result, card->folder);
    if (next.words && card->has_next_steps)
        fprintf(stream, "<p class=\"next\"><b>Next:</b> %s <code>%s</code></p>\n", as_html(arena, next.words),
                as_html(arena, next.command));
    fputs("</div>\n", stream);
}

/* METRIC_COUNT if no metric has samples. */
static enum metric metric_to_plot(const struct result *result, const struct plot_samples *by_metric)
{
    const enum metric choices[] = {leading_leak(result), METRIC_HEAP, METRIC_RSS, METRIC_DEVICE_MEMORY};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (choices[i] < METRIC_COUNT && by_metric[choices[i]].has_samples)
            return choices[i];
    return METRIC_COUNT;
}

static void put_plot(const struct card *card, const struct result *result)
{
    plot_samples_load(card->folder, result, card->by_metric);
    enum metric metric = metric_to_plot(result, card->by_metric);
    if (metric == METRIC_COUNT)
        return;
    fputs("<div>", card->stream);
    plot_as_svg(card->stream, result, metric, &card->by_metric[metric]);
    if (result_is_of_a_program(result))
        html_put_phases(card->arena, card->stream, result, metric, &card->by_metric[metric]);
    fputs("</div>\n", card->stream);
}

static void put_unreleased(const struct card *card, struct findings unreleased)
{
    fprintf(card->stream, "<details%s><summary>Unreleased at the end</summary><ul>\n", card->unfolded);
    for (size_t i = 0; i < unreleased.count && i < MOST_UNRELEASED; i++)
        fprintf(card->stream, "<li>%s\n",
                as_html(card->arena, phrase_unreleased(card->arena, &unreleased.items[i])));
    if (unreleased.count > MOST_UNRELEASED)
        fprintf(card->stream, "<li>results.json has all %zu sites.\n", unreleased.count);
    fputs("</ul></details>\n", card->stream);
}

static void put_others(const struct card *card, struct problem problem)
{
    struct arena *arena = card->arena;
    fprintf(card->stream, "<details%s><summary>Also in %zu more</summary><ul>\n", card->unfolded,
            problem.count - 1);
    for (size_t i = 1; i < problem.count; i++) {
        fputs("<li>", card->stream);
        put_link(card, problem.items[i]);
        fprintf(card->stream, ": %s <span class=\"soft\">%s</span>\n",
                as_html(arena, phrase_answer(arena, problem.items[i])),
                as_html(arena, phrase_device(arena, &problem.items[i]->device)));
    }
    fputs("</ul></details>\n", card->stream);
}

static void put_card(const struct card *card, struct problem problem)
{
    const struct result *result = problem.items[0];
    fputs("<article>", card->stream);
    put_words(card, result);
    if (result->cycles > 0)
        put_plot(card, result);
    if (problem.count > 1)
        put_others(card, problem);
    if (result->unreleased.count > 0)
        put_unreleased(card, result->unreleased);
    if (result_has_heap_stacks(result)) {
        fprintf(card->stream, "<details%s><summary>Flame graph of what stays</summary>", card->unfolded);
        html_put_flame_graph(card->arena, card->stream, result);
        fputs("</details>\n", card->stream);
    }
    fputs("</article>\n", card->stream);
}

void html_put_cards(struct arena *arena, FILE *stream, const struct run *run, const char *folder,
                    bool has_next_steps)
{
    struct problems problems = problems_of_run(arena, run);
    /* Someone who measured one program or case wants to see it, whatever its verdict. */
    FOR_EACH (const struct result, result, run->results) {
        if (run->results.count > FEW_CARDS || result_is_problem(result))
            continue;
        struct problem alone = {0};
        *APPEND(arena, &alone) = result;
        *APPEND(arena, &problems) = alone;
    }
    struct card card = {arena,
                        stream,
                        run,
                        folder,
                        problems.count <= FEW_CARDS ? " open" : "",
                        arena_alloc(arena, METRIC_COUNT * sizeof(struct plot_samples)),
                        has_next_steps};
    if (problems.count > FEW_CARDS)
        fprintf(
            stream,
            "<p>Results that show the same problem share a card. There are %zu, the most urgent first.</p>\n",
            problems.count);
    fputs("<div id=\"cards\">\n", stream);
    FOR_EACH (const struct problem, problem, problems)
        put_card(&card, *problem);
    fputs("</div>\n", stream);
}
