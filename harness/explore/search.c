/* Walks the matrix within its time, and then random sequences. */
#include "explore/searcher.h"

#include <math.h>
#include <string.h>

#include "expect/sequence_comparison.h"
#include "os/interrupt.h"

enum {
    MOST_FAILURES = 2 /* in one row */
};

static const double seconds_between_saves = 30;
/* Of the matrix's time, for repeating and shrinking what was not flat. */
static const double share_for_leads = 0.2;

bool row_is_selected(struct arena *arena, struct string_list patterns, const char *row)
{
    for (size_t i = 0; i < patterns.count; i++) {
        const char *pattern = text_ends_with(patterns.items[i], &REFUSED_YET_RUN[strlen(EXPLORE_FAMILY)])
                                  ? "*-refused-*"
                                  : arena_copy(arena, patterns.items[i], strcspn(patterns.items[i], "_"));
        if (case_pattern_matches(pattern, row) || case_pattern_matches(pattern, row + strlen(EXPLORE_FAMILY)))
            return true;
    }
    return patterns.count == 0;
}

void searcher_note_untried(struct searcher *searcher, const char *reason, uint64_t count)
{
    struct search_state *state = &searcher->search->state;
    FOR_EACH (struct tally, tally, state->untried) {
        if (text_equal(tally->reason, reason)) {
            tally->count += count;
            return;
        }
    }
    *APPEND(searcher->arena, &state->untried) =
        (struct tally){arena_format(searcher->arena, "%s", reason), count};
}

void searcher_count(struct searcher *searcher, const struct sequence *sequence,
                    enum screening_outcome outcome)
{
    struct search_state *state = &searcher->search->state;
    if (outcome != SCREENED_FLAT && outcome != SCREENED_UNSETTLED && !outcome_is_problem(outcome))
        return;
    state->screened_count++;
    state->flat_count += outcome == SCREENED_FLAT;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        FOR_EACH (const struct call, call, sequence->phases[phase])
            if (!call->function->is_helper && !list_contains(state->functions, call->function->name))
                *APPEND(searcher->arena, &state->functions) = call->function->name;
}

double search_matrix_seconds(const struct search *search)
{
    const struct run_settings *settings = search->settings;
    return settings->explore.matrix_seconds > 0 ? settings->explore.matrix_seconds
                                                : settings->profile->matrix_seconds;
}

/* After a crash, the rest of the row mostly costs a worker each to show the same, so it comes last. After
 * hangs or failing calls it is given up. */
static void note_trouble(struct searcher *searcher, struct row_state *current, enum screening_outcome outcome)
{
    const struct matrix_row *row = current->row;
    bool is_first = current->next_cell == 0;
    bool is_plain_row = row->outcome == OUTCOME_COMPLETES && !row->is_release_order;
    if (outcome == SCREENED_FAILED || outcome == SCREENED_NOT_REFUSED)
        current->failures += is_first ? MOST_FAILURES : 1;
    FOR_EACH (struct row_state, other, searcher->rows) {
        bool is_affected =
            is_first ? !other->row->refusal : outcome == SCREENED_HANG && other->row->is_release_order;
        if (other != current && !(is_plain_row && other->row->subject == row->subject && is_affected))
            continue;
        other->failures = outcome == SCREENED_HANG ? MOST_FAILURES : other->failures;
        other->is_put_off = other->is_put_off || outcome == SCREENED_CRASH;
    }
    if (outcome == SCREENED_GROWING && row->is_release_order && is_first)
        current->is_put_off = true;
}

static void note_unmeasured(struct searcher *searcher, struct row_state *current, const char *name,
                            enum sequence_outcome outcome, const char *reason)
{
    *APPEND(searcher->arena, &current->unmeasured) =
        (struct screened_sequence){name, outcome, .reason = reason};
}

void searcher_add_lead(struct searcher *searcher, const struct row_state *row, size_t cell, struct lead lead)
{
    lead.row = row->row;
    lead.cell = cell;
    lead.position = row->first_position + cell;
    *APPEND(searcher->arena, &searcher->leads) = lead;
}

static double deadline_for_screening(const struct searcher *searcher)
{
    return searcher->deadline -
           (searcher->leads.count > 0 ? share_for_leads * search_matrix_seconds(searcher->search) : 0);
}

static void screen_cell(struct searcher *searcher, struct screener *screener, struct row_state *current,
                        const struct named_sequence *cell)
{
    static const enum sequence_outcome unmeasured[] = {[SCREENED_UNSETTLED] = SEQUENCE_UNSETTLED,
                                                       [SCREENED_UNSUPPORTED] = SEQUENCE_UNSUPPORTED,
                                                       [SCREENED_FAILED] = SEQUENCE_FAILS,
                                                       [SCREENED_NOT_REFUSED] = SEQUENCE_NOT_REFUSED};
    static const char given_up[] = "a plainer sequence of the same call had already hung or failed";
    const char *name = arena_format(searcher->arena, "%s", cell->name);
    if (current->failures >= MOST_FAILURES && !sequence_is_owed(searcher->accepted, name)) {
        searcher_note_untried(searcher, given_up, 1);
        note_unmeasured(searcher, current, name, SEQUENCE_NOT_TRIED, given_up);
        return;
    }
    double started = seconds_now();
    screener_set_deadline(screener, searcher_deadline_of(searcher, name, deadline_for_screening(searcher)));
    struct lead lead = searcher_measure(searcher, screener, name, 0, &cell->sequence);
    enum screening_outcome outcome = lead.screening.outcome;
    if (outcome == SCREENED_OUT_OF_TIME) {
        current->left_for_time++;
        note_unmeasured(searcher, current, name, SEQUENCE_NOT_TRIED, "the time for the matrix ran out");
        return;
    }
    searcher_count(searcher, &cell->sequence, outcome);
    if (outcome != SCREENED_UNSUPPORTED && outcome != SCREENED_ONLY_FOR_CPUS)
        speed_add(&searcher->speed, current, (seconds_now() - started) / (double)searcher->screeners.count);
    if (outcome == SCREENED_FLAT) {
        *APPEND(searcher->arena, &current->flat) = name;
    } else if (outcome_is_problem(outcome)) {
        searcher_add_lead(searcher, current, current->next_cell, lead);
    } else if (outcome != SCREENED_UNAVAILABLE) {
        searcher_note_untried(searcher, lead.screening.reason, 1);
        /* Leaving those out is clleak's choice, and so no loss against a baseline. */
        if (outcome != SCREENED_ONLY_FOR_CPUS)
            note_unmeasured(searcher, current, name, unmeasured[outcome], lead.screening.reason);
    }
    note_trouble(searcher, current, outcome);
}

static size_t cells_to_do(const struct row_state *row)
{
    return row->failures < MOST_FAILURES ? row->cell_count - row->next_cell : 0;
}

static void show_progress(struct searcher *searcher, const char *name)
{
    double needed = 0;
    FOR_EACH (const struct row_state, row, searcher->rows)
        needed += speed_estimate(&searcher->speed, row, cells_to_do(row));
    searcher->progress.job_name = name;
    progress_say(&searcher->progress, "%s sequences screened, about %s left",
                 format_count(searcher->search->state.screened_count).text,
                 format_duration(fmax(1, round(fmin(needed, searcher->deadline - seconds_now())))).text);
}

static void walk_row(struct searcher *searcher, struct screener *screener, struct row_state *current,
                     const struct round *round)
{
    struct arena scratch = {0};
    struct named_sequences cells = {0};
    current->is_being_walked = true;
    /* Once the time is up, the rest of the row is only counted. */
    for (; current->next_cell < current->cell_count && !searcher->failure &&
           (current->left_for_time > 0 ||
            (current->next_cell < round->last_cell && (!current->is_put_off || round->takes_rows_put_off)));
         current->next_cell++) {
        if (!cells.items)
            cells = matrix_cells(&scratch, current->row);
        show_progress(searcher, current->row->name);
        screen_cell(searcher, screener, current, &cells.items[current->next_cell]);
    }
    current->is_being_walked = false;
    arena_free(&scratch);
}

/* A screener that has finished its own rows takes over what is left of the others'. */
static void walk_in_rounds(struct searcher *searcher, struct screener *screener)
{
    for (int takes_any = 0; takes_any <= 1; takes_any++)
        for (const struct round *round = rounds; round < rounds + round_count; round++)
            FOR_EACH (struct row_state, row, searcher->rows)
                if ((takes_any || row->screener == screener) && !row->is_being_walked &&
                    (row->is_slow == round->is_of_slow_rows || round->takes_rows_put_off))
                    walk_row(searcher, screener, row, round);
}

/* A race that the driver wins on an idle machine may be lost on a busy one. */
static void walk_row_on_one_core(struct searcher *searcher, const struct row_state *current)
{
    struct arena scratch = {0};
    struct named_sequences cells = matrix_cells(&scratch, current->row);
    for (size_t i = 0; i < cells.count && !searcher->failure; i++) {
        const struct named_sequence *cell = &cells.items[i];
        if (!list_contains(current->flat, cell->name) || sequence_builds_in_cycle(&cell->sequence))
            continue;
        searcher->progress.job_name = current->row->name;
        progress_say(&searcher->progress, "once more on one core");
        struct lead lead = searcher_measure(
            searcher, current->screener, arena_format(searcher->arena, "%s", cell->name), 1, &cell->sequence);
        if (outcome_is_problem(lead.screening.outcome))
            searcher_add_lead(searcher, current, i, lead);
        if (lead.screening.outcome != SCREENED_FLAT && lead.screening.outcome != SCREENED_GROWING)
            break;
    }
    arena_free(&scratch);
}

static void walk_on_one_core(struct searcher *searcher, struct screener *screener)
{
    screener_set_deadline(screener, deadline_for_screening(searcher));
    screener_use_one_core(screener, true);
    FOR_EACH (const struct row_state, row, searcher->rows)
        if (row->screener == screener)
            walk_row_on_one_core(searcher, row);
    screener_use_one_core(screener, false);
}

/* This has a time of its own, as long as that of the first walk. */
static void look_harder(struct searcher *searcher)
{
    searcher->deadline = seconds_now() + search_matrix_seconds(searcher->search);
    searcher_use_all_screeners(searcher, walk_on_one_core);
    FOR_EACH (struct lead, lead, searcher->leads) {
        struct arena scratch = {0};
        struct sequence sequence = matrix_cell(&scratch, lead->row, lead->cell).sequence;
        searcher->progress.job_name = lead->measured.name;
        progress_say(&searcher->progress, "repeating");
        if (lead->measured.tries == 1 && !sequence_builds_in_cycle(&sequence) && !interrupt_is_pending() &&
            !list_contains(searcher->unsteady, *lead->screening.long_signatures.items))
            searcher_repeat(searcher, searcher->screeners.items[0], lead, &sequence);
        arena_free(&scratch);
    }
    screener_stop(searcher->screeners.items[0]);
}

/* What holds for a whole row is stored once, under its name. */
static void close_row(struct searcher *searcher, const struct row_state *current)
{
    struct search_state *state = &searcher->search->state;
    if (current->left_for_time > 0)
        *APPEND(searcher->arena, &state->unfinished_rows) = current->row->name;
    state->left_for_time += current->left_for_time;
    state->seconds_lacking += speed_estimate(&searcher->speed, current, current->left_for_time);
    bool is_all_flat = current->flat.count == current->cell_count;
    for (size_t i = 0; i < current->flat.count && !(is_all_flat && i > 0); i++)
        *APPEND(searcher->arena, &state->flat) = is_all_flat ? current->row->name : current->flat.items[i];
    bool are_alike = current->unmeasured.count == current->cell_count;
    FOR_EACH (const struct screened_sequence, sequence, current->unmeasured)
        are_alike = are_alike && text_same(sequence->reason, current->unmeasured.items->reason);
    for (size_t i = 0; i < current->unmeasured.count && !(are_alike && i > 0); i++) {
        struct screened_sequence *stored = APPEND(searcher->arena, &state->screened);
        *stored = current->unmeasured.items[i];
        stored->name = are_alike ? current->row->name : stored->name;
    }
}

static bool is_own_turn(struct shard shard, uint64_t number)
{
    return shard.count == 0 || number % shard.count + 1 == shard.number;
}

enum {
    POSITIONS_A_ROW = 1024
};

static void walk_matrix(struct searcher *searcher, struct matrix_rows rows)
{
    const double seconds_to_first_estimate = 10;
    searcher->progress.next_logged = seconds_now() + seconds_to_first_estimate;
    for (size_t i = 0; i < rows.count; i++)
        if (is_own_turn(searcher->search->settings->shard, i))
            *APPEND(searcher->arena, &searcher->rows) = row_state_start(&rows.items[i], i * POSITIONS_A_ROW);
    searcher_share_out_rows(searcher);
    searcher_use_all_screeners(searcher, walk_in_rounds);
    FOR_EACH (const struct row_state, row, searcher->rows)
        close_row(searcher, row);

    if (searcher->looks_harder)
        look_harder(searcher);
    searcher_group_leads(searcher);
}

/* This too has a time of its own. A leak that needs no failure has its suspect by now. */
static void walk_allocation_failures(struct searcher *searcher, struct matrix_rows rows, size_t rows_before)
{
    searcher->rows = (struct row_states){0};
    for (size_t i = 0; i < rows.count; i++)
        if (is_own_turn(searcher->search->settings->shard, i))
            *APPEND(searcher->arena, &searcher->rows) = (struct row_state){
                &rows.items[i], (rows_before + i) * POSITIONS_A_ROW, .cell_count = MOST_FAILING_ALLOCATIONS};
    double seconds = search_matrix_seconds(searcher->search);
    searcher->leads = (struct leads){0};
    searcher->deadline = seconds_now() + (1 - share_for_leads) * seconds;
    searcher_share_out_rows(searcher);
    searcher_fail_allocations(searcher);
    searcher->deadline = fmax(searcher->deadline, seconds_now()) + share_for_leads * seconds;
    searcher_group_leads(searcher);
}

static struct matrix_rows selected_rows(const struct search *search, struct matrix_rows all)
{
    struct matrix_rows rows = {0};
    FOR_EACH (const struct matrix_row, row, all)
        if (row_is_selected(search->workspace->arena, search->settings->explore.patterns, row->name))
            *APPEND(search->workspace->arena, &rows) = *row;
    return rows;
}

/* Only of rows whose plainest sequence was flat, or what the matrix has found would be found again and again.
 */
static bool walk_at_random(struct searcher *searcher, struct matrix_rows rows, size_t rows_before,
                           struct error *error)
{
    struct search *search = searcher->search;
    struct search_state *state = &search->state;
    struct matrix_rows usable = {0};
    FOR_EACH (const struct matrix_row, row, rows)
        if (!row->is_release_order &&
            (list_contains(state->flat, row->name) ||
             list_contains(state->flat, arena_format(searcher->arena, "%s_plain", row->name))))
            *APPEND(searcher->arena, &usable) = *row;
    double last_saved = seconds_now();
    while (usable.count > 0 && state->random_seconds < search->settings->explore.duration &&
           !searcher->failure && !interrupt_is_pending()) {
        double started = seconds_now();
        uint64_t number = ++state->random_count;
        if (!is_own_turn(search->settings->shard, number))
            continue;
        struct arena scratch = {0};
        searcher->progress.job_name = "random sequences";
        progress_say(&searcher->progress, "%s tried, %s left", format_count(number).text,
                     format_duration(search->settings->explore.duration - state->random_seconds).text);
        struct named_sequence random =
            random_sequence(&scratch, usable, search->settings->explore.seed, number);
        struct lead lead =
            searcher_measure(searcher, searcher->screeners.items[0],
                             arena_format(searcher->arena, "%s", random.name), 0, &random.sequence);
        lead.position = rows_before * POSITIONS_A_ROW + number;
        searcher_count(searcher, &random.sequence, lead.screening.outcome);
        if (outcome_is_problem(lead.screening.outcome))
            searcher_group_random_lead(searcher, &lead, &random.sequence);
        else if (lead.screening.outcome != SCREENED_FLAT)
            searcher_note_untried(searcher, lead.screening.reason, 1);
        arena_free(&scratch);
        state->random_seconds += seconds_now() - started;
        if (seconds_now() - last_saved < seconds_between_saves)
            continue;
        last_saved = seconds_now();
        if (!search_state_save(search->state_file, state, error))
            return false;
    }
    return true;
}

/* The name of such a finding is enough to run its row again. */
static bool fails_allocations(const struct run_settings *settings)
{
    for (size_t i = 0; i < settings->explore.patterns.count; i++)
        if (sequence_runs_out_of_memory(settings->explore.patterns.items[i]))
            return true;
    return settings->explore.fails_allocations;
}

bool search_run(struct search *search, struct error *error)
{
    struct arena *arena = search->workspace->arena;
    struct search_state *state = &search->state;
    struct searcher searcher = {.search = search, .arena = arena};
    struct screener *first = screener_open(search->workspace, search->device);
    searcher.accepted =
        search->baseline ? baseline_of_device(search->baseline, &search->device->details) : NULL;
    /* A night with a new driver is the likeliest to be accepted. */
    searcher.looks_harder = search->settings->looks_harder ||
                            (searcher.accepted && searcher.accepted->before &&
                             driver_has_changed(searcher.accepted->before, searcher.accepted->now));
    double started = seconds_now();
    searcher.deadline = started + search_matrix_seconds(search);
    struct device_traits traits;
    if (!screener_describe_device(first, &traits, error))
        return false;
    *APPEND(arena, &searcher.screeners) = first;
    while (searcher.screeners.count < search->workers_at_once)
        *APPEND(arena, &searcher.screeners) = screener_open_like(first);
    struct subjects subjects = subjects_for(arena, traits);
    struct matrix_rows rows = selected_rows(search, matrix_rows(arena, subjects));
    struct matrix_rows failing = {0};
    if (fails_allocations(search->settings))
        failing = selected_rows(search, matrix_rows_out_of_memory(arena, subjects));

    if (!state->has_walked_matrix) {
        state->timing = screener_timing(first);
        searcher.speed.context_seconds = state->timing.context;
        walk_matrix(&searcher, rows);
        walk_allocation_failures(&searcher, failing, rows.count);
        state->seconds = seconds_now() - started;
        state->has_walked_matrix = !searcher.failure && !interrupt_is_pending();
    }
    bool saved =
        !state->has_walked_matrix || (search_state_save(search->state_file, state, error) &&
                                      walk_at_random(&searcher, rows, rows.count + failing.count, error));
    progress_erase(&searcher.progress);
    screener_stop(first);
    for (size_t i = 0; i < searcher.screeners.count; i++)
        state->cycles += screener_cycles(searcher.screeners.items[i]);
    saved = saved && (!state->has_walked_matrix || search_state_save(search->state_file, state, error));
    return saved && (!(searcher.failure || interrupt_is_pending()) ||
                     FAILURE(error, "%s", searcher.failure ? searcher.failure : "interrupted"));
}
