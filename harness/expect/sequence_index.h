/* What a run, or a baseline, knows of each sequence of explore on one device. */
#ifndef CLLEAK_EXPECT_SEQUENCE_INDEX_H
#define CLLEAK_EXPECT_SEQUENCE_INDEX_H

#include "store/result.h"

/* Where several speak of one sequence, as after a merge, the one with the lowest number counts. */
enum precedence {
    PRECEDENCE_OF_ENTRIES = 0,
    PRECEDENCE_OF_RESULTS = 1,
    PRECEDENCE_OF_LEFT_OUT = 2
};

struct sequence_record {
    const char *name; /* of a sequence, or of a row for all its sequences that have no record of their own */
    bool is_flat;
    /* Each may be NULL. Growth has no sites where a release that did not measure them stored it. */
    const struct screened_sequence *growth, *failure, *uncovered;
    const struct device *device;
    enum standing standing;
    enum precedence precedence;
};

struct sequence_index {
    struct sequence_record *items;
    size_t count;
};

void sequence_index_add(struct arena *arena, struct sequence_index *index, const struct result *result,
                        enum standing standing, enum precedence precedence);
/* Comes between adding and looking up. */
void sequence_index_finish(struct sequence_index *index);
struct sequence_index sequence_index_of_run(struct arena *arena, const struct run *run,
                                            const struct device *device);

/* The sequence's own record or else its row's; or NULL. */
const struct sequence_record *sequence_index_find(struct sequence_index index, const char *name);
/* The records of the row that the sequence is in. */
struct sequence_index sequence_index_row(struct sequence_index index, const char *name);
/* Whether a leak in the sequence would have shown. Takes NULL. */
bool record_was_measured(const struct sequence_record *record);

/* Whether what the finding's written case showed holds for the sequence too. That case is made from the
 * first. */
bool case_speaks_for(const struct result *finding, const struct screened_sequence *sequence);
/* The sequences that a finding of explore stands for, also where they have no measurements of their own. */
struct screened_sequences result_screened(struct arena *arena, const struct result *result);

#endif
