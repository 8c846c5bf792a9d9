#ifndef CLLEAK_REPORT_SVG_H
#define CLLEAK_REPORT_SVG_H

#include <stdio.h>

#include "report/plot.h"

/* An element for an HTML page, whose style sheet gives it its inks. */
void plot_as_svg(FILE *stream, const struct result *result, enum metric metric,
                 const struct plot_samples *samples);

#endif
