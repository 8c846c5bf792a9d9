/* Describes a program's run as a few straight stretches of a metric's floor. No verdict rests on them. */
#include "report/html.h"

#include <math.h>

#include "report/phrases.h"
#include "support/units.h"

enum {
    MOST_BENDS = 4,
    PARTS_OF_THE_RANGE = 10 /* a bend of less than one of them is not shown */
};

struct floor_point {
    uint64_t cycle;
    double floor;
    bool is_judged, ends_a_phase;
};

/* The point that lies furthest from the straight line through the ends of its phase, or NULL. */
static struct floor_point *sharpest_bend(struct floor_point *points, size_t count, double least_distance)
{
    struct floor_point *sharpest = NULL;
    for (size_t start = 0, end = 1; end < count; end++) {
        if (!points[end].ends_a_phase)
            continue;
        double slope = (points[end].floor - points[start].floor) / (double)(end - start);
        for (size_t i = start + 1; i < end; i++) {
            double distance = fabs(points[i].floor - points[start].floor - slope * (double)(i - start));
            sharpest = distance > least_distance ? &points[i] : sharpest;
            least_distance = fmax(least_distance, distance);
        }
        start = end;
    }
    return sharpest;
}

static void put_phase(struct arena *arena, FILE *stream, const struct result *result, enum metric metric,
                      struct floor_point start, struct floor_point end)
{
    double change = end.floor - start.floor;
    const char *course = change == 0 ? "stays level"
                                     : arena_format(arena, "%s by %s", change > 0 ? "rises" : "falls",
                                                    metric_format(metric, fabs(change)).text);
    fprintf(stream, "<tr><td>%s<td>%s<td>%s\n", phrase_moment(arena, result, end.cycle), course,
            start.is_judged ? "judged" : "warm-up");
}

void html_put_phases(struct arena *arena, FILE *stream, const struct result *result, enum metric metric,
                     const struct plot_samples *samples)
{
    struct floor_point points[PLOT_COLUMNS];
    size_t count = 0;
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (size_t i = 0; i < PLOT_COLUMNS; i++) {
        const struct plot_column *column = &samples->columns[i];
        if (!column->has_samples)
            continue;
        bool is_judged = column->cycle_of_lowest >= result->metrics[metric].growth.from_cycle;
        points[count] =
            (struct floor_point){column->cycle_of_lowest, column->lowest, is_judged,
                                 .ends_a_phase = count > 0 && is_judged && !points[count - 1].is_judged};
        count++;
        lowest = fmin(lowest, column->lowest);
        highest = fmax(highest, column->lowest);
    }
    if (count < 2)
        return;
    points[count - 1].ends_a_phase = true;
    points[count - 1].cycle = result->cycles;
    double least_change = (highest - lowest) / PARTS_OF_THE_RANGE;
    struct floor_point *bend;
    for (int i = 0; i < MOST_BENDS && (bend = sharpest_bend(points, count, least_change)); i++)
        bend->ends_a_phase = true;

    fprintf(stream, "<table class=\"phases\"><thead><tr><th>Phase until<th>%s<th>Counts as<tbody>\n",
            metric_info[metric].name);
    for (size_t start = 0, end = 1; end < count; end++) {
        if (!points[end].ends_a_phase)
            continue;
        put_phase(arena, stream, result, metric, points[start], points[end]);
        start = end;
    }
    fputs("</table>\n", stream);
}
