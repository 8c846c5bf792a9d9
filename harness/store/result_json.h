/* results.json, as docs/results.md describes it. */
#ifndef CLLEAK_STORE_RESULT_JSON_H
#define CLLEAK_STORE_RESULT_JSON_H

#include <jansson.h>

#include "store/result.h"

json_t *device_to_json(const struct device *device);
/* The verdict, the driver, and the growth of one metric, which may be METRIC_COUNT. */
json_t *rate_to_json(const struct result *result, enum metric metric);
json_t *run_to_json(const struct run *run);
bool run_from_json(struct arena *arena, json_t *document, struct run *run, struct error *error);

#endif
