#ifndef CLLEAK_REPORT_IMAGE_H
#define CLLEAK_REPORT_IMAGE_H

#include "report/plot.h"

/* PNG is the one kind of image that every issue tracker shows. */
bool plot_save_png(const char *path, const struct result *result, enum metric metric,
                   const struct plot_samples *samples, struct error *error);

#endif
