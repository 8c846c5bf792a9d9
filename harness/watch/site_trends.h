/* Has each site of a watched process judged, and puts its rate in terms of the cycles. */
#ifndef CLLEAK_WATCH_SITE_TRENDS_H
#define CLLEAK_WATCH_SITE_TRENDS_H

#include "trace/site_history.h"
#include "watch/process_samples.h"

/* What the two clocks showed at the end of the warm-up. */
struct clocks {
    uint64_t work, tick;
};

/* Sets the sums of `terms`, and returns the sites that grow, the largest first. */
struct site_growths site_trends_judge(struct arena *arena, const struct process_samples *samples,
                                      struct clocks when_warm, struct program_terms *terms);

#endif
