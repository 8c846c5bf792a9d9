/* One sequence of explore against a baseline. */
#ifndef CLLEAK_EXPECT_SEQUENCE_COMPARISON_H
#define CLLEAK_EXPECT_SEQUENCE_COMPARISON_H

#include "expect/baseline.h"

struct sequence_change {
    enum change change;
    bool is_expected;
    const char *reason; /* NULL if it is simply as accepted */
};

/* Takes a sequence that shows a problem. */
struct sequence_change sequence_compare(struct arena *arena, const struct baseline *baseline,
                                        const struct device_baseline *device,
                                        const struct screened_sequence *now);
bool sequence_is_faster(const struct screened_sequence *sequence, const struct screened_sequence *than);
/* Whether later runs must measure it too. */
bool sequence_is_owed(const struct device_baseline *device, const char *name);
/* What the baseline measured and this screening could not, in words. */
struct string_list sequences_lost(struct arena *arena, const struct baseline *baseline,
                                  const struct device_baseline *device, const struct result *screening);
/* Whether it is a loss that a sequence which the baseline measured is now uncovered in that way. */
bool uncovered_is_loss(const struct baseline *baseline, const struct screened_sequence *uncovered);
/* Whether the largest of them is accepted as one that comes and goes with timing. */
bool sites_are_of_a_known_race(const struct device_baseline *device, struct findings sites);

#endif
