/* Searches one device: screens sequences, groups those that are not flat, and shrinks one of each group. */
#ifndef CLLEAK_EXPLORE_SEARCH_H
#define CLLEAK_EXPLORE_SEARCH_H

#include "explore/row_order.h"
#include "explore/screener.h"
#include "run/plan.h"
#include "run/progress.h"

/* One root cause, as far as screening can tell. */
struct suspect {
    const char *name;
    const char *source; /* of its case */
    uint64_t position;
    enum screening_outcome outcome;
    struct string_list signatures;
    struct string_list sequences; /* all that show it */
    enum outcome_axis ending;     /* of the call that its sequence was about */
    struct string_list functions; /* that those were about */
    bool only_creates;            /* so other sequences have it too, beside leaks of their own */
    bool is_news;                 /* to the baseline, so it stands for nothing that was accepted */
    bool is_tolerated;            /* so its case will pass, and may stand for nothing that is faster */
    bool is_too_slow;             /* for the profile, so its case is not run and stands for no quicker one */
    struct screened_sequences screened;
    const char *seal; /* of its source, in a saved search */
};

struct tally {
    const char *reason;
    uint64_t count;
};

/* All that a search has found, and how far it has got. */
struct search_state {
    struct {
        struct suspect *items;
        size_t count;
    } suspects;
    struct string_list flat; /* whole rows, and otherwise single sequences */
    struct {
        struct tally *items;
        size_t count;
    } untried;
    struct screened_sequences screened; /* all that are neither simply flat nor a suspect's */
    struct string_list functions;       /* that have run */
    struct string_list unfinished_rows;
    uint64_t left_for_time; /* sequences of those rows */
    double seconds_lacking; /* an estimate of what they would take */
    struct device_timing timing;
    struct {
        uint64_t tried, leaks, crashes; /* hangs count as crashes */
        uint64_t unreported;            /* the call succeeded all the same */
        uint64_t unfinished_calls;
    } allocation_failures;
    uint64_t screened_count, flat_count, cycles, random_count;
    double seconds, random_seconds;
    bool has_walked_matrix;
};

struct search {
    const struct workspace *workspace;
    const struct run_settings *settings;
    const struct listed_device *device;
    const struct baseline *baseline; /* may be NULL */
    size_t workers_at_once;
    const char *state_file;
    struct search_state state;
};

/* Goes on from the state, and saves it as it goes. Fails if no worker starts, or when interrupted. */
bool search_run(struct search *search, struct error *error);
double search_matrix_seconds(const struct search *search);
bool row_is_selected(struct arena *arena, struct string_list patterns, const char *row);

bool search_state_save(const char *path, const struct search_state *state, struct error *error);
bool search_state_load(struct arena *arena, const char *path, struct search_state *state,
                       struct error *error);

/* Takes a sequence of which a screening has that outcome and one of those long signatures. It stops at
 * `deadline`. */
struct sequence shrink_by_screening(struct arena *arena, struct screener *screener,
                                    const struct sequence *sequence, enum screening_outcome outcome,
                                    struct string_list signatures, double deadline,
                                    struct progress_line *progress);
bool signatures_meet(struct string_list a, struct string_list b);

#endif
