/* A canvas that is written as SVG. */
#include "report/plot.h"

static const char *const ink_classes[INK_COUNT] = {"grid", "warm", "data", "fit", "limit"};

static void fill(void *stream, enum ink ink, int x, int y, int width, int height)
{
    fprintf(stream, "<path class=\"%s\" d=\"M%d %dh%dv%dH%dz\"/>", ink_classes[ink], x, y, width, height, x);
}

static void line(void *stream, enum ink ink, int x1, int y1, int x2, int y2)
{
    fprintf(stream, "<path class=\"%s\" d=\"M%d %d %d %d\"/>", ink_classes[ink], x1, y1, x2, y2);
}

static int side_of(struct band_edge edge, bool top)
{
    return top ? edge.top : edge.bottom;
}

/* Along the tops and back along the bottoms. Points inside a level stretch are left out. */
static void band(void *stream, const struct band_edge *edges, size_t count)
{
    fprintf(stream, "<path class=\"%s\" d=\"M", ink_classes[INK_SAMPLES]);
    for (size_t step = 0; step < 2 * count; step++) {
        bool top = step < count;
        size_t i = top ? step : 2 * count - 1 - step;
        int y = side_of(edges[i], top);
        if (i == 0 || i + 1 == count || y != side_of(edges[i - 1], top) || y != side_of(edges[i + 1], top))
            fprintf(stream, "%d %d ", edges[i].x, y);
    }
    fputs("z\"/>", stream);
}

static void text(void *stream, enum alignment alignment, int x, int y, const char *words)
{
    static const char *const attributes[] = {"", " class=\"m\"", " class=\"e\""};
    fprintf(stream, "<text%s x=\"%d\" y=\"%d\">%s</text>", attributes[alignment], x, y, words);
}

void plot_as_svg(FILE *stream, const struct result *result, enum metric metric,
                 const struct plot_samples *samples)
{
    fprintf(stream, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s against cycles\">", PLOT_WIDTH,
            PLOT_HEIGHT, metric_info[metric].name);
    plot_draw(&(struct canvas){fill, line, band, text, stream}, result, metric, samples);
    fputs("</svg>\n", stream);
}
