#include "explore/matrix.h"

#include "sequence/constants.h"
#include "sequence/validity.h"
#include "store/screened.h"
#include "support/text.h"

enum {
    /* Five objects have 120 orders. Of more, each is only released first once and last once. */
    MOST_OBJECTS_IN_EVERY_ORDER = 5
};

static void add_row(struct arena *arena, struct matrix_rows *rows, const char *suffix, struct matrix_row row)
{
    row.name = arena_format(arena, "explore/%s%s%s", row.subject->name, suffix,
                            row.refusal ? row.refusal->name : "");
    *APPEND(arena, rows) = row;
}

struct matrix_rows matrix_rows(struct arena *arena, struct subjects subjects)
{
    struct matrix_rows rows = {0};
    FOR_EACH (const struct subject, subject, subjects) {
        enum function_effect effect = subject->function->effect;
        enum opencl_type first = subject->function->parameters->type;
        add_row(arena, &rows, "", (struct matrix_row){.subject = subject});
        if (subject_is_command(subject))
            add_row(arena, &rows, "-waiting",
                    (struct matrix_row){.subject = subject, .outcome = OUTCOME_WAITS});
        FOR_EACH (const struct refusal, refusal, subject->refusals)
            add_row(arena, &rows, "-refused-",
                    (struct matrix_row){NULL, subject, OUTCOME_REFUSED, refusal, false});
        if (subject_can_be_cancelled(subject))
            add_row(arena, &rows, "-cancelled",
                    (struct matrix_row){.subject = subject, .outcome = OUTCOME_CANCELLED});
        if (function_is_command(subject->function) || effect == EFFECT_RECORD ||
            (effect == EFFECT_CREATE && first != TYPE_CONTEXT_PROPERTIES && first != TYPE_DEVICE))
            add_row(arena, &rows, "-released",
                    (struct matrix_row){.subject = subject, .is_release_order = true});
    }
    return rows;
}

struct row_cells {
    struct arena *arena;
    const struct matrix_row *row;
    struct named_sequences cells;
};

static const char *name_of(const struct row_cells *row, struct variation variation, enum queue_axis queue)
{
    static const char *const queues[] = {"", "_out-of-order", "_profiling"};
    static const char *const callbacks[] = {"", "_on-submitted", "_on-running", "_on-complete"};
    const char *ways = arena_format(
        row->arena, "%s%s%s%s%s%s%s%s", variation.blocks ? "_blocking" : "",
        variation.has_event && !variation.callback && !variation.follows_last_cycle ? "_event" : "",
        callbacks[variation.callback], variation.has_wait_list ? "_wait-list" : "",
        variation.follows_last_cycle ? "_chained" : "", variation.is_replayed ? "_replayed" : "",
        variation.is_in_thread ? "_thread" : "", queues[queue]);
    return arena_format(row->arena, "%s%s", row->row->name, *ways ? ways : "_plain");
}

static bool build(struct row_cells *row, struct variation variation, enum queue_axis queue, enum scope scope,
                  struct sequence *sequence)
{
    struct sequence unfinished = variations_combine(row->arena, &variation, 1, queue, scope);
    return sequence_mend(row->arena, &unfinished, sequence);
}

static bool waits_for_failed_event(struct variation variation)
{
    return variation.refusal && variation.refusal->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

/* Returns whether its cycle builds a program, which takes a thousand times as long as the other calls. */
static bool add_cell(struct row_cells *row, struct variation variation, enum queue_axis queue)
{
    struct sequence sequence;
    bool loses_context = variation.outcome == OUTCOME_CANCELLED || waits_for_failed_event(variation);
    if (!build(row, variation, queue, loses_context ? SCOPE_CONTEXT : SCOPE_USED_UP, &sequence))
        return false;
    *APPEND(row->arena, &row->cells) = (struct named_sequence){name_of(row, variation, queue), sequence};
    return sequence_builds_in_cycle(&sequence);
}

static void add_command_cells(struct row_cells *row, struct variation plain, enum queue_axis queue)
{
    bool can_block = function_takes(plain.subject->function, TYPE_BLOCKING) &&
                     (plain.outcome == OUTCOME_COMPLETES || plain.refusal) && !waits_for_failed_event(plain);
    bool has_own_list =
        plain.refusal &&
        plain.refusal->changes.of[function_parameter(plain.subject->function, TYPE_WAIT_LIST)];
    for (int blocks = 0; blocks <= can_block; blocks++) {
        for (int waits = 0; waits <= !has_own_list; waits++) {
            for (int event = 0; event <= (plain.refusal || blocks ? 1 : CALLBACK_KINDS); event++) {
                struct variation variation = plain;
                variation.blocks = blocks;
                variation.has_wait_list = waits;
                variation.has_event = event > 0;
                variation.callback = event > 0 ? (enum callback_axis)(event - 1) : CALLBACK_NONE;
                add_cell(row, variation, queue);
            }
        }
    }
    if (plain.outcome == OUTCOME_COMPLETES)
        add_cell(row, (struct variation){plain.subject, .has_event = true, .follows_last_cycle = true},
                 queue);
}

static void move_call(struct call *calls, size_t from, size_t to)
{
    struct call moved = calls[from];
    for (; from < to; from++)
        calls[from] = calls[from + 1];
    for (; from > to; from--)
        calls[from] = calls[from - 1];
    calls[to] = moved;
}

static void add_release_orders(struct row_cells *row, const struct sequence *usual, const char *label)
{
    struct calls cycle = usual->phases[PHASE_CYCLE];
    size_t count = 0;
    size_t orders = 1;
    while (count < cycle.count && function_releases(cycle.items[cycle.count - 1 - count].function))
        orders *= ++count;
    /* With a build in each cycle there is time only for the context to go first. */
    bool is_slow = sequence_builds_in_cycle(usual);
    orders = is_slow ? 1 : count > MOST_OBJECTS_IN_EVERY_ORDER ? 2 * count : orders;
    for (size_t order = 0; order < orders; order++) {
        struct sequence sequence = sequence_copy(row->arena, usual);
        struct call *releases = sequence.phases[PHASE_CYCLE].items + cycle.count - count;
        if (is_slow || count > MOST_OBJECTS_IN_EVERY_ORDER)
            move_call(releases, is_slow ? count - 1 : order / 2, order % 2 ? count - 1 : 0);
        else
            for (size_t placed = 0, rest = order; placed < count; rest /= count - placed, placed++)
                move_call(releases, placed + rest % (count - placed), placed);
        if (!sequence_check(row->arena, &sequence))
            *APPEND(row->arena, &row->cells) = (struct named_sequence){
                arena_format(row->arena, "%s_%s-%zu", row->row->name, label, order + 1), sequence};
    }
}

static void add_release_cells(struct row_cells *row, struct variation variation)
{
    const struct subject *subject = variation.subject;
    variation.has_event = subject_is_command(subject);
    variation.is_replayed = subject->function->effect == EFFECT_RECORD;
    struct sequence usual;
    if (!build(row, variation, QUEUE_IN_ORDER, SCOPE_CONTEXT, &usual) ||
        sequence_generates_code_in_cycle(&usual))
        return;
    if (!sequence_builds_in_cycle(&usual) || text_equal(subject->name, "clEnqueueNDRangeKernel"))
        add_release_orders(row, &usual, "order");
    if (sequence_builds_in_cycle(&usual) &&
        build(row, variation, QUEUE_IN_ORDER, SCOPE_ALL_BUT_PROGRAMS, &usual) &&
        !sequence_builds_in_cycle(&usual))
        add_release_orders(row, &usual, "kernel-order");

    /* The objects go while the command may still be running: the wait moves to just before the queue goes. */
    variation.leaves_pending = true;
    if (subject->function->effect != EFFECT_ENQUEUE && !variation.is_replayed)
        return;
    struct sequence early;
    build(row, variation, QUEUE_IN_ORDER, SCOPE_ALL_BUT_PROGRAMS, &early);
    struct calls *cycle = &early.phases[PHASE_CYCLE];
    size_t kept = 0;
    FOR_EACH (const struct call, call, *cycle)
        if (!call_is(call, "clFinish"))
            cycle->items[kept++] = *call;
    cycle->count = kept;
    if (sequence_mend(row->arena, &early, &early))
        *APPEND(row->arena, &row->cells) =
            (struct named_sequence){arena_format(row->arena, "%s_in-use", row->row->name), early};
}

struct named_sequences matrix_cells(struct arena *arena, const struct matrix_row *row)
{
    struct row_cells cells = {arena, row, {0}};
    const struct subject *subject = row->subject;
    struct variation plain = {subject, row->refusal, .outcome = row->outcome};
    if (row->is_release_order) {
        add_release_cells(&cells, plain);
        return cells.cells;
    }
    if (add_cell(&cells, plain, QUEUE_IN_ORDER)) {
        cells.cells.count = subject->is_variant && row->outcome != OUTCOME_COMPLETES ? 0 : 1;
        return cells.cells;
    }
    bool is_recorded = subject->function->effect == EFFECT_RECORD && !row->refusal;
    cells.cells.count = subject_is_command(subject) ? 0 : cells.cells.count;
    for (enum queue_axis queue = 0; queue < QUEUE_KINDS; queue++) {
        if (subject_is_command(subject))
            add_command_cells(&cells, plain, queue);
        else if (queue != QUEUE_IN_ORDER && (is_recorded || function_is_command(subject->function)))
            add_cell(&cells, plain, queue);
        if (is_recorded)
            add_cell(&cells, (struct variation){subject, .is_replayed = true}, queue);
    }
    plain.is_in_thread = true;
    if (row->outcome == OUTCOME_COMPLETES)
        add_cell(&cells, plain, QUEUE_IN_ORDER);
    return cells.cells;
}

const char *matrix_allocation_name(struct arena *arena, const struct matrix_row *row, size_t number)
{
    return arena_format(arena, "%s_allocation-%zu", row->name, number);
}

struct named_sequence matrix_cell(struct arena *arena, const struct matrix_row *row, size_t place)
{
    if (row->outcome != OUTCOME_OUT_OF_MEMORY)
        return matrix_cells(arena, row).items[place];
    /* A command with an event and a wait list has the most to give back. */
    bool is_command = subject_is_command(row->subject);
    struct variation variation = {row->subject, row->refusal, row->outcome, .has_event = is_command,
                                  .has_wait_list = is_command};
    struct named_sequence cell = {.name = matrix_allocation_name(arena, row, place + 1)};
    build(&(struct row_cells){arena, row, {0}}, variation, QUEUE_IN_ORDER, SCOPE_USED_UP, &cell.sequence);
    FOR_EACH (struct call, call, cell.sequence.phases[PHASE_CYCLE])
        if (call->status == STATUS_SOME_ERROR)
            call->failing_allocation = (uint32_t)place + 1;
    return cell;
}

/* Variants with a build in each cycle are left out: they would take most of the time, and where builds leak,
 * every failure would seem to. */
struct matrix_rows matrix_rows_out_of_memory(struct arena *arena, struct subjects subjects)
{
    static const struct refusal any_error = {"", .status = STATUS_SOME_ERROR};
    struct matrix_rows rows = {0};
    FOR_EACH (const struct subject, subject, subjects) {
        struct matrix_row row = {"", subject, OUTCOME_OUT_OF_MEMORY, &any_error, false};
        struct arena scratch = {0};
        struct sequence first = matrix_cell(&scratch, &row, 0).sequence;
        if (subject->function->result != TYPE_NONE &&
            !(subject->is_variant && sequence_builds_in_cycle(&first)))
            add_row(arena, &rows, OUT_OF_MEMORY_ROW, row);
        arena_free(&scratch);
    }
    return rows;
}
