/* One metric against cycles, drawn on any canvas. */
#ifndef CLLEAK_REPORT_PLOT_H
#define CLLEAK_REPORT_PLOT_H

#include <stdio.h>

#include "store/samples.h"

enum {
    PLOT_WIDTH = 540,
    PLOT_HEIGHT = 250
};

/* The lines differ in their dashes, so that colour is not needed to tell them apart. */
enum ink {
    INK_GRID,
    INK_WARM_UP,
    INK_SAMPLES,
    INK_FIT,
    INK_TOLERANCE,
    INK_COUNT
};
enum alignment {
    ALIGN_START,
    ALIGN_MIDDLE,
    ALIGN_END
};

struct band_edge {
    int x, top, bottom;
};

/* Text is ASCII of the plot's own, and stands on its `y`. */
struct canvas {
    void (*fill)(void *surface, enum ink ink, int x, int y, int width, int height);
    void (*line)(void *surface, enum ink ink, int x1, int y1, int x2, int y2);
    void (*band)(void *surface, const struct band_edge *edges, size_t count);
    void (*text)(void *surface, enum alignment alignment, int x, int y, const char *text);
    void *surface;
};

/* `samples` must not be empty. */
void plot_draw(const struct canvas *canvas, const struct result *result, enum metric metric,
               const struct plot_samples *samples);

/* PNG is the one kind of image that every issue tracker shows. */
bool plot_save_png(const char *path, const struct result *result, enum metric metric,
                   const struct plot_samples *samples, struct error *error);

/* An element for an HTML page, whose style sheet gives it its inks. */
void plot_as_svg(FILE *stream, const struct result *result, enum metric metric,
                 const struct plot_samples *samples);

enum {
    GLYPH_WIDTH = 5,
    GLYPH_HEIGHT = 9,
    GLYPH_ASCENT = 7
};

/* A character that the font lacks is blank. */
bool glyph_has_dot(char character, int row, int column);

#endif
