/* The floor of each site in each batch of cycles, from which its growth follows. */
#ifndef CLLEAK_TRACE_SITE_HISTORY_H
#define CLLEAK_TRACE_SITE_HISTORY_H

#include "judge/finding.h"
#include "judge/site_rules.h"
#include "wire/trace.h"

enum {
    HISTORY_BATCHES = 64
};

/* Starts zeroed, but for `batch_length`. */
struct site_history {
    uint64_t batch_length;
    size_t batches;
    size_t site_count;
    struct wire_level *floors[TRACE_MOST_SITES]; /* NULL while a site's floor has always been zero */
};

struct site_growth {
    const struct wire_site *site;
    double bytes_per_cycle, count_per_cycle;

    /* In a watched process. */
    enum site_trend trend;
    enum after_exit freed_at_exit;
    bool has_ended;
    bool waits_for_callback; /* that the driver owes */
};

struct site_growths {
    struct site_growth *items;
    size_t count;
};

/* The largest first. */
void site_growths_sort(struct site_growths growths);
/* An order in which the sites of one allocation, with different callers, are equal. */
int sites_compare_innermost(const struct wire_site *a, const struct wire_site *b);

/* Takes the floors of the batch that has just ended, and starts the next. */
void site_history_add(struct arena *arena, struct site_history *history, struct wire_trace *trace);
/* Makes room by merging neighbours, which doubles `batch_length`. */
void site_history_merge(struct site_history *history);
/* The sites that grow and go on growing, the largest first. */
struct site_growths site_history_growth(struct arena *arena, const struct site_history *history,
                                        const struct wire_trace *trace);

#endif
