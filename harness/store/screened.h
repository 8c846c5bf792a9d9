/* What explore measured of each sequence that was not simply flat, and what a baseline remembers of a leak.
 */
#ifndef CLLEAK_STORE_SCREENED_H
#define CLLEAK_STORE_SCREENED_H

#include "judge/finding.h"

/* The nights in a row on which an accepted leak was smaller or absent. */
struct lower_nights {
    uint64_t count;
    double highest_share; /* of the accepted rate, on any of them */
    bool follow_new_driver;
};

enum sequence_outcome {
    SEQUENCE_GROWS,
    SEQUENCE_CRASHES,
    SEQUENCE_HANGS,
    SEQUENCE_UNSETTLED,   /* its heap neither repeats itself nor rises */
    SEQUENCE_UNSUPPORTED, /* the device lacks what it needs */
    SEQUENCE_FAILS,       /* a valid call gave an error */
    SEQUENCE_NOT_REFUSED,
    SEQUENCE_NOT_TRIED, /* for lack of time, or since others of its row hang or fail */
    SEQUENCE_OUTCOME_COUNT
};

/* Ends the name of a row whose sequences each make one allocation of a call fail. */
#define OUT_OF_MEMORY_ROW "-out-of-memory"

struct screened_sequence {
    const char *name; /* for an outcome without a measurement, also that of a whole row */
    enum sequence_outcome outcome;
    const char *reason;
    uint64_t tries, shown; /* growth that ended when the sequence ran for longer was never shown */
    bool rate_varies;      /* from one try to the next */
    struct findings sites; /* of its growth, or the one of its crash or hang */
    struct lower_nights lower_nights;
    bool is_unaccepted; /* a baseline learned of it on a green night, as one that comes and goes */
    bool is_unjudged;   /* its case was skipped, so nobody has accepted its growth as a leak */
};

struct screened_sequences {
    struct screened_sequence *items;
    size_t count;
};

/* Whether it grew, crashed or hung in a try that counts. */
bool sequence_shows_problem(const struct screened_sequence *sequence);
bool sequence_is_intermittent(const struct screened_sequence *sequence);
bool sequence_is_uncovered(const struct screened_sequence *sequence);
/* Takes the name of a sequence or a row. */
bool sequence_runs_out_of_memory(const char *name);
/* Bytes a cycle. */
double sequence_rate(const struct screened_sequence *sequence);
/* The length of the row's name, with which the name of each of its sequences starts. */
size_t sequence_row_length(const char *name);

#endif
