/* What the title of a log's column says. */
#ifndef CLLEAK_LOGS_TITLE_H
#define CLLEAK_LOGS_TITLE_H

#include "judge/metric.h"

/* `words` has a blank after each. A title's words end at anything that is not a letter, and at a capital. */
bool log_title_has(const char *title, const char *words);
/* As log_unit_of. */
double log_title_unit(const char *title, const char **name);
/* How likely it is the memory in use; 0 if it is not. */
int log_title_rank(const char *title);
enum metric log_title_metric(const char *title);

#endif
