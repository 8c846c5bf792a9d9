/* The letters that a plot's labels need, as dots. */
#ifndef CLLEAK_REPORT_FONT_H
#define CLLEAK_REPORT_FONT_H

#include <stdbool.h>

enum {
    GLYPH_WIDTH = 5,
    GLYPH_HEIGHT = 9,
    GLYPH_ASCENT = 7
};

/* A character that the font lacks is blank. */
bool glyph_has_dot(char character, int row, int column);

#endif
