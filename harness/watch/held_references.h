/* The references that a watched process holds, by site. */
#ifndef CLLEAK_WATCH_HELD_REFERENCES_H
#define CLLEAK_WATCH_HELD_REFERENCES_H

#include "sample/recording.h"
#include "trace/site_history.h"

struct held_references {
    struct assessment together;
    struct site_growths leaking;
};

/* `from_work` is the program's clock at the end of its warm-up. */
struct held_references held_references_judge(struct arena *arena, const struct wire_trace *trace,
                                             const struct recording *recording, uint64_t from_work,
                                             uint64_t work);
/* Those that are held now, the most first. */
struct findings held_references_list(struct arena *arena, const struct wire_trace *trace,
                                     const struct wire_holdings *holdings, const struct device *device);

#endif
