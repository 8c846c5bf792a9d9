/* A canvas that is saved as PNG. */
/* Drawn here, since a graphics library would bring fonts and a window system to a machine that has neither.
 */
#include "report/plot.h"

#include <math.h>
#include <png.h>
#include <string.h>

enum {
    SCALE = 2,
    WIDTH = SCALE * PLOT_WIDTH,
    HEIGHT = SCALE * PLOT_HEIGHT,
    TEXT = INK_COUNT,
    PAPER
};

static const uint8_t palette[][3] = {
    [INK_GRID] = {214, 218, 224}, [INK_WARM_UP] = {240, 242, 245}, [INK_SAMPLES] = {110, 160, 220},
    [INK_FIT] = {20, 24, 32},     [INK_TOLERANCE] = {190, 70, 20}, [TEXT] = {60, 66, 76},
    [PAPER] = {255, 255, 255},
};

static void paint(uint8_t *pixels, unsigned colour, int x, int y, int width, int height)
{
    for (int row = y < 0 ? 0 : y; row < y + height && row < HEIGHT; row++)
        for (int column = x < 0 ? 0 : x; column < x + width && column < WIDTH; column++)
            pixels[row * WIDTH + column] = (uint8_t)colour;
}

static void fill(void *pixels, enum ink ink, int x, int y, int width, int height)
{
    paint(pixels, ink, SCALE * x, SCALE * y, SCALE * width, SCALE * height);
}

static void line(void *pixels, enum ink ink, int x1, int y1, int x2, int y2)
{
    int dash = ink == INK_FIT ? 12 : 2;
    int thickness = ink == INK_GRID ? 1 : 3;
    int length = (int)ceil(SCALE * hypot(x2 - x1, y2 - y1));
    for (int i = 0; i < length; i++)
        if (ink == INK_GRID || i % (dash + 8) < dash)
            paint(pixels, ink, SCALE * x1 + SCALE * (x2 - x1) * i / length - thickness / 2,
                  SCALE * y1 + SCALE * (y2 - y1) * i / length - thickness / 2, thickness, thickness);
}

static void band(void *pixels, const struct band_edge *edges, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct band_edge from = edges[i];
        struct band_edge to = edges[i + 1 < count ? i + 1 : i];
        int width = to.x > from.x ? SCALE * (to.x - from.x) : 1;
        for (int step = 0; step < width; step++) {
            /* Each column reaches to the next, so that a steep step leaves no gap. */
            int top = SCALE * from.top + SCALE * (to.top - from.top) * (step + (to.top < from.top)) / width;
            int bottom = SCALE * from.bottom +
                         SCALE * (to.bottom - from.bottom) * (step + (to.bottom > from.bottom)) / width;
            paint(pixels, INK_SAMPLES, SCALE * from.x + step - 1, top - 2, 3, bottom - top + 5);
        }
    }
}

static void text(void *pixels, enum alignment alignment, int x, int y, const char *words)
{
    enum {
        ADVANCE = GLYPH_WIDTH + 1
    };
    x -= (int)alignment * (int)strlen(words) * ADVANCE / 2;
    for (; *words; words++, x += ADVANCE)
        for (int row = 0; row < GLYPH_HEIGHT; row++)
            for (int column = 0; column < GLYPH_WIDTH; column++)
                if (glyph_has_dot(*words, row, column))
                    paint(pixels, TEXT, SCALE * (x + column), SCALE * (y - GLYPH_ASCENT + row), SCALE, SCALE);
}

bool plot_save_png(const char *path, const struct result *result, enum metric metric,
                   const struct plot_samples *samples, struct error *error)
{
    struct arena own = {0};
    uint8_t *pixels = memset(arena_alloc(&own, (size_t)WIDTH * HEIGHT), PAPER, (size_t)WIDTH * HEIGHT);
    plot_draw(&(struct canvas){fill, line, band, text, pixels}, result, metric, samples);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = WIDTH,
                       .height = HEIGHT,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = COUNT_OF(palette)};
    bool written = png_image_write_to_file(&image, path, 0, pixels, 0, palette);
    arena_free(&own);
    return written || FAILURE(error, "cannot write %s: %s", path, image.message);
}
