/* The HTML table of families by device. A case gets a row of its own only if it has a problem somewhere. */
#include "report/html.h"

#include <stdlib.h>
#include <string.h>

#include "report/markup.h"
#include "report/phrases.h"
#include "report/problems.h"
#include "support/text.h"

struct cell {
    const char *family, *title;
    const struct result *result;
    size_t column, index;
};

/* A range of the sorted cells. */
struct cells {
    const struct cell *items;
    size_t count;
};

struct tally {
    size_t all, passes, skips, problems;
};

static int by_title_and_column(const void *left, const void *right)
{
    const struct cell *a = left;
    const struct cell *b = right;
    int order = strcmp(a->family, b->family);
    order = order != 0 ? order : strcmp(a->title, b->title);
    return order != 0 ? order : (a->index > b->index) - (a->index < b->index);
}

static void put_cell(struct arena *arena, FILE *stream, const struct cell *cell)
{
    const struct result *result = cell->result;
    bool is_leak = result->verdict == VERDICT_LEAK;
    enum metric leak = is_leak && !result->intended ? leading_leak(result) : METRIC_COUNT;
    fprintf(
        stream, "<td class=\"%s\"><a href=\"#r%zu\">%s%s</a>", page_class_of(result), cell->index,
        result->intended && result->expected && is_leak ? "intended" : phrase_verdict(result),
        leak < METRIC_COUNT
            ? arena_format(arena, " +%s", metric_format(leak, result->metrics[leak].growth.per_cycle).text)
            : "");
}

static void put_case(struct arena *arena, FILE *stream, struct cells row)
{
    bool has_problem = false;
    FOR_EACH (const struct cell, cell, row)
        has_problem = has_problem || result_is_problem(cell->result);
    if (!has_problem)
        return;
    fprintf(stream, "\n<tr><th>%s", as_html(arena, row.items->title));
    size_t column = 0;
    FOR_EACH (const struct cell, cell, row) {
        if (column < cell->column)
            fprintf(stream, "<td colspan=\"%zu\">", cell->column - column);
        put_cell(arena, stream, cell);
        column = cell->column + 1;
    }
}

static void put_tally(struct arena *arena, FILE *stream, struct tally tally)
{
    size_t intended = tally.all - tally.passes - tally.skips - tally.problems;
    struct string_list parts = {0};
    if (tally.passes > 0)
        *APPEND(arena, &parts) = arena_format(arena, "%zu pass", tally.passes);
    if (intended > 0)
        *APPEND(arena, &parts) = arena_format(arena, "%zu intended", intended);
    if (tally.skips > 0)
        *APPEND(arena, &parts) = arena_format(arena, "%zu skip", tally.skips);
    fprintf(stream, "<td>%s", text_join(arena, parts, ", "));
}

static void put_family(struct arena *arena, FILE *stream, struct cells family, size_t columns)
{
    struct tally *tallies = arena_alloc(arena, columns * sizeof *tallies);
    FOR_EACH (const struct cell, cell, family) {
        struct tally *tally = &tallies[cell->column];
        bool is_problem = result_is_problem(cell->result);
        tally->all++;
        tally->problems += is_problem;
        tally->passes += !is_problem && cell->result->verdict == VERDICT_PASS;
        tally->skips += !is_problem && cell->result->verdict == VERDICT_SKIP;
    }
    fprintf(stream, "\n<tr class=\"family\"><th>%s", as_html(arena, family.items->family));
    for (size_t column = 0; column < columns; column++)
        put_tally(arena, stream, tallies[column]);
    for (size_t first = 0, end = 1; first < family.count; end++) {
        if (end < family.count && text_equal(family.items[end].title, family.items[first].title) &&
            family.items[end].column > family.items[end - 1].column)
            continue;
        put_case(arena, stream, (struct cells){family.items + first, end - first});
        first = end;
    }
}

/* A device's results are neighbours, so a column starts wherever the device changes. */
void html_put_matrix(struct arena *arena, FILE *stream, const struct run *run)
{
    const struct result *results = run->results.items;
    size_t count = run->results.count;
    struct cell *cells = arena_alloc(arena, (count + 1) * sizeof *cells);
    size_t columns = 0;
    fputs(
        "<h2>Cases by device</h2>\n<div class=\"wide\"><table id=\"matrix\"><thead><tr><th>Growth per cycle",
        stream);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || !devices_are_same(&results[i - 1].device, &results[i].device)) {
            fprintf(stream, "<th>%s", as_html(arena, phrase_device(arena, &results[i].device)));
            columns++;
        }
        const char *family = text_split(arena, results[i].case_name, '/').items[0];
        cells[i] = (struct cell){family, result_label(arena, &results[i]), &results[i], columns - 1, i};
    }
    qsort(cells, count, sizeof *cells, by_title_and_column);
    fputs("<tbody>", stream);
    for (size_t first = 0, end = 1; first < count; end++) {
        if (end < count && text_equal(cells[end].family, cells[first].family))
            continue;
        put_family(arena, stream, (struct cells){cells + first, end - first}, columns);
        first = end;
    }
    fputs("\n</table></div>\n", stream);
}
