/* What the parts of a search share while it runs. */
#ifndef CLLEAK_EXPLORE_SEARCHER_H
#define CLLEAK_EXPLORE_SEARCHER_H

#include "explore/search.h"

/* A sequence that grew, crashed or hung. It is made again when it is needed. */
struct lead {
    struct screened_sequence measured;
    struct screening screening;
    bool is_news; /* to the baseline */
    bool is_tolerated;
    bool is_too_slow;             /* for the profile to judge its growth */
    const struct matrix_row *row; /* NULL for a random sequence */
    size_t cell, size;
    uint64_t position;
};

struct leads {
    struct lead *items;
    size_t count;
};

struct searcher {
    struct search *search;
    struct arena *arena;
    struct screeners {
        struct screener **items; /* one for each thread; the first does what one thread does alone */
        size_t count;
    } screeners;
    const struct device_baseline *accepted; /* NULL without a baseline */
    bool looks_harder;
    struct progress_line progress;
    struct leads leads;
    struct string_list steady, unsteady; /* a signature for each sequence that did or did not repeat it */
    struct findings transient_sites;     /* of growth that ended when its sequence ran for longer */
    struct row_states rows;              /* that are being walked */
    struct search_speed speed;
    double deadline; /* of the matrix */
    const char *failure;
};

/* In threads.c. Gives each row a screener: the same in every run, and for all rows of one subject. */
void searcher_share_out_rows(struct searcher *searcher);
/* Calls `task` for each screener at once, and stops their workers before and after. */
typedef void screener_task(struct searcher *searcher, struct screener *screener);
void searcher_use_all_screeners(struct searcher *searcher, screener_task *task);

/* In tries.c. Screens a sequence as often as its outcome needs. The lead's `screening` has that outcome, and
 * its `measured` is filled in for a problem. */
struct lead searcher_measure(struct searcher *searcher, struct screener *screener, const char *name,
                             uint64_t flat_tries, const struct sequence *sequence);
/* A few more tries, which show whether it is steady or depends on timing. */
void searcher_repeat(struct searcher *searcher, struct screener *screener, struct lead *lead,
                     const struct sequence *sequence);
/* One more try, in a worker of its own. Returns false only if it ran and did not show the problem. */
bool lead_try_again(struct screener *screener, struct lead *lead, const struct sequence *sequence);
bool outcome_is_problem(enum screening_outcome outcome);
/* A green run must have measured all that its baseline did, so for such a sequence there is no deadline. */
double searcher_deadline_of(const struct searcher *searcher, const char *name, double usual);
size_t times_listed(struct string_list list, const char *text);

/* In search.c. */
void searcher_count(struct searcher *searcher, const struct sequence *sequence,
                    enum screening_outcome outcome);
void searcher_add_lead(struct searcher *searcher, const struct row_state *row, size_t cell, struct lead lead);
void searcher_note_untried(struct searcher *searcher, const char *reason, uint64_t count);

/* In allocation_failures.c. Adds a lead for each allocation whose failure leaks. */
void searcher_fail_allocations(struct searcher *searcher);

/* In grouping.c. Each lead joins a suspect or becomes one. */
void searcher_group_leads(struct searcher *searcher);
void searcher_group_random_lead(struct searcher *searcher, struct lead *lead,
                                const struct sequence *sequence);

#endif
