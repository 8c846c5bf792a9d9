/* Where a leak leads if it goes on, in words. */
#include <math.h>

#include "report/phrases.h"
#include "store/outlook.h"
#include "support/units.h"

static const char *phrase_projection(struct arena *arena, const struct result *result, double bytes_per_cycle)
{
    double cycles = ceil((double)GIB / bytes_per_cycle);
    bool has_limit = result->seconds_until_full > 0;
    if (!has_limit && !outlook_holds_for(result, cycles))
        return arena_format(arena,
                            "not projected: the loop starts threads, and the rate may fall when the system "
                            "reuses their ids after about %s; a run well past that shows the rate that lasts",
                            phrase_moment(arena, result, result->thread_ids_reused_after));
    if (result->cycles_per_second > 0) {
        double per_second = bytes_per_cycle * result->cycles_per_second;
        return arena_format(
            arena, "%s a second: %s in %s", format_bytes(per_second).text,
            has_limit ? "memory would run out" : "1 GiB more",
            format_duration(has_limit ? result->seconds_until_full : (double)GIB / per_second).text);
    }
    return arena_format(arena, "1 GiB after %s%s %s%s",
                        format_number(cycles < 1e6 ? cycles : cycles / 1e6).text,
                        cycles < 1e6 ? "" : " million", phrase_cycle(result), cycles > 1 ? "s" : "");
}

void phrase_outlook(struct arena *arena, const struct result *result, struct string_list *lines)
{
    double fitted = 0;
    double at_end = 0;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct assessment *assessment = &result->metrics[metric];
        if (!metric_info[metric].is_bytes || metric == METRIC_MAPPED ||
            !assessment_is(assessment, VERDICT_LEAK) || !assessment->has_growth)
            continue;
        fitted = fmax(fitted, assessment->growth.per_cycle);
        at_end = fmax(at_end, outlook_rate(result, metric, assessment->growth.per_cycle));
    }
    if (at_end < fitted)
        *APPEND(arena, lines) = at_end > 0 ? arena_format(arena, "by the end it had slowed to %s a %s",
                                                          format_bytes(at_end).text, phrase_cycle(result))
                                           : "not projected: it was no longer growing at the very end";
    if (at_end > 0)
        *APPEND(arena, lines) = phrase_projection(arena, result, at_end);
}
