#include "report/plot.h"

#include <math.h>
#include <stdio.h>

#include "support/units.h"

enum {
    LEFT = 70,
    RIGHT = PLOT_WIDTH - 28,
    TOP = 24,
    BOTTOM = PLOT_HEIGHT - 52,
    X_TICKS = 5,
    Y_TICKS = 7
};

struct plot {
    const struct canvas *canvas;
    const struct assessment *assessment;
    enum metric metric;
    double cycles, from_cycle;
    double zero; /* the floor where judging starts; the axis shows the change from it */
    double least, most;
};

static int clamped(double position, int low, int high)
{
    return (int)round(fmin(fmax(position, low), high));
}

static int x_of(const struct plot *plot, double cycle)
{
    return clamped(LEFT + cycle / plot->cycles * (RIGHT - LEFT), LEFT, RIGHT);
}

static int y_of(const struct plot *plot, double change)
{
    return clamped(BOTTOM - (change - plot->least) / (plot->most - plot->least) * (BOTTOM - TOP), TOP,
                   BOTTOM);
}

static bool is_judged(const struct plot *plot, const struct plot_column *column, size_t index)
{
    return column->has_samples && (double)index * plot->cycles / PLOT_COLUMNS >= plot->from_cycle;
}

static double fitted_rate(const struct plot *plot)
{
    return plot->assessment->has_growth ? plot->assessment->growth.per_cycle : 0;
}

static void choose_range(struct plot *plot, const struct plot_samples *samples)
{
    plot->zero = INFINITY;
    for (size_t i = 0; i < PLOT_COLUMNS; i++) {
        const struct plot_column *column = &samples->columns[i];
        if (is_judged(plot, column, i))
            plot->zero =
                fmin(plot->zero, column->lowest - fitted_rate(plot) *
                                                      ((double)column->cycle_of_lowest - plot->from_cycle));
    }
    double span = plot->assessment->has_growth ? plot->cycles - plot->from_cycle : 0;
    plot->least = fmin(0, fitted_rate(plot) * span);
    plot->most = fmax(fmax(fitted_rate(plot), plot->assessment->tolerance) * span, Y_TICKS);
    double lowest = 0;
    double highest = 0;
    for (size_t i = 0; i < PLOT_COLUMNS; i++) {
        const struct plot_column *column = &samples->columns[i];
        if (!column->has_samples)
            continue;
        lowest = fmin(lowest, column->lowest - plot->zero);
        highest = fmax(highest, column->highest - plot->zero);
        if (is_judged(plot, column, i))
            plot->most = fmax(plot->most, column->highest - plot->zero);
    }
    /* The warm-up may lie a compiler's worth away, and is cut off rather than flatten all the rest. */
    double height = plot->most - plot->least;
    plot->least = fmin(plot->least, fmax(lowest, plot->least - height / 2)) - height / 25;
    plot->most = fmax(plot->most, fmin(highest, plot->most + height / 2)) + height / 25;
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double range, int most_steps)
{
    double rough = fmax(range / most_steps, 1e-3);
    double power = pow(10, floor(log10(rough)));
    if (rough <= 2 * power)
        return rough <= power ? power : 2 * power;
    return rough <= 5 * power ? 5 * power : 10 * power;
}

static void draw_axes(const struct plot *plot)
{
    static const char *const units[] = {" B", " KiB", " MiB", " GiB"};
    const struct canvas *canvas = plot->canvas;
    bool is_bytes = metric_info[plot->metric].is_bytes;
    size_t unit = 0;
    while (is_bytes && unit + 1 < COUNT_OF(units) &&
           plot->most - plot->least >= 4 * pow(1024, (double)unit + 1))
        unit++;
    double scale = pow(1024, (double)unit);
    double step = fmax(round_step((plot->most - plot->least) / scale, Y_TICKS), 1);
    double first = ceil(plot->least / scale / step);
    char label[160];
    for (int i = 0; i <= Y_TICKS && (first + i) * step * scale <= plot->most; i++) {
        double tick = (first + i) * step;
        int y = y_of(plot, tick * scale);
        snprintf(label, sizeof label, "%s%s%s", tick > 0 ? "+" : "", format_number(tick).text,
                 is_bytes && tick != 0 ? units[unit] : "");
        canvas->line(canvas->surface, INK_GRID, LEFT, y, RIGHT, y);
        canvas->text(canvas->surface, ALIGN_END, LEFT - 6, y + 4, label);
    }
    step = fmax(round_step(plot->cycles, X_TICKS), 1);
    for (int i = 0; i <= X_TICKS && i * step <= plot->cycles; i++) {
        int x = x_of(plot, i * step);
        canvas->line(canvas->surface, INK_GRID, x, BOTTOM, x, BOTTOM + 4);
        canvas->text(canvas->surface, ALIGN_MIDDLE, x, BOTTOM + 16, format_number(i * step).text);
    }
    canvas->text(canvas->surface, ALIGN_MIDDLE, (LEFT + RIGHT) / 2, BOTTOM + 30, "cycles");
    snprintf(label, sizeof label, "%s, change from %s", metric_info[plot->metric].name,
             metric_format(plot->metric, plot->zero).text);
    canvas->text(canvas->surface, ALIGN_START, LEFT, TOP - 9, label);
}

static void draw_samples(const struct plot *plot, const struct plot_samples *samples)
{
    struct band_edge edges[PLOT_COLUMNS];
    size_t count = 0;
    for (size_t i = 0; i < PLOT_COLUMNS; i++) {
        const struct plot_column *column = &samples->columns[i];
        double cycle = plot->cycles > PLOT_COLUMNS ? ((double)i + 0.5) * plot->cycles / PLOT_COLUMNS
                                                   : (double)column->cycle_of_lowest;
        if (column->has_samples)
            edges[count++] = (struct band_edge){x_of(plot, cycle), y_of(plot, column->highest - plot->zero),
                                                y_of(plot, column->lowest - plot->zero)};
    }
    plot->canvas->band(plot->canvas->surface, edges, count);
}

static void draw_rate(const struct plot *plot, enum ink ink, double rate, const char *name, int legend_x)
{
    enum {
        LEGEND_Y = PLOT_HEIGHT - 5,
        SAMPLE_LENGTH = 26
    };
    const struct canvas *canvas = plot->canvas;
    canvas->line(canvas->surface, ink, x_of(plot, plot->from_cycle), y_of(plot, 0), RIGHT,
                 y_of(plot, rate * (plot->cycles - plot->from_cycle)));
    char label[96];
    snprintf(label, sizeof label, "%s %s/cycle", name, metric_format(plot->metric, rate).text);
    canvas->line(canvas->surface, ink, legend_x, LEGEND_Y - 4, legend_x + SAMPLE_LENGTH, LEGEND_Y - 4);
    canvas->text(canvas->surface, ALIGN_START, legend_x + SAMPLE_LENGTH + 6, LEGEND_Y, label);
}

void plot_draw(const struct canvas *canvas, const struct result *result, enum metric metric,
               const struct plot_samples *samples)
{
    const struct assessment *assessment = &result->metrics[metric];
    struct plot plot = {canvas, assessment, metric, .cycles = (double)result->cycles};
    plot.from_cycle = assessment->has_growth ? fmin((double)assessment->growth.from_cycle, plot.cycles) : 0;
    choose_range(&plot, samples);
    if (!isfinite(plot.zero)) {
        plot.from_cycle = 0;
        choose_range(&plot, samples);
    }

    int warm_up_width = x_of(&plot, plot.from_cycle) - LEFT;
    canvas->fill(canvas->surface, INK_WARM_UP, LEFT, TOP, warm_up_width, BOTTOM - TOP);
    draw_axes(&plot);
    if (warm_up_width >= 48)
        canvas->text(canvas->surface, ALIGN_MIDDLE, LEFT + warm_up_width / 2, TOP + 12, "warm-up");
    draw_samples(&plot, samples);
    if (assessment->has_growth) {
        draw_rate(&plot, INK_TOLERANCE, assessment->tolerance, "tolerance", (LEFT + RIGHT) / 2);
        draw_rate(&plot, INK_FIT, assessment->growth.per_cycle, "growth", LEFT);
    }
}
