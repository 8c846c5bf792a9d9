/* Findings in words. */
#include "report/phrases.h"

#include <math.h>
#include <string.h>

#include "support/text.h"

enum {
    MOST_OF_A_KIND = 3,
    FRAMES_SHOWN = 3,
    LONGEST_FRAME = 130
};

static const char *count_of(struct arena *arena, double count, const char *thing)
{
    const char *number = arena_format(arena, "%s", format_number(count).text);
    bool is_one = text_equal(number, "1");
    return arena_format(arena, "%s %s%s", is_one ? "one" : number, thing,
                        is_one || text_starts_with(thing, "cl_") ? "" : "s");
}

static const char *optional(struct arena *arena, const char *preposition, const char *text)
{
    return text ? arena_format(arena, " %s %s", preposition, text) : "";
}

static const char *phrase_origin(struct arena *arena, const struct finding *finding)
{
    return arena_format(arena, "%s%s%s", optional(arena, "from", finding->call),
                        finding->made_at ? arena_format(arena, " at %s, called", finding->made_at) : "",
                        optional(arena, finding->made_at ? "from" : "at", finding->line));
}

/* Where the retain is to blame, it is not the objects that pile up. */
static const char *phrase_count(struct arena *arena, const struct finding *finding, double count)
{
    const char *object = finding->object ? finding->object : "object";
    if (finding->line && text_same(finding->line, finding->retained_at))
        return arena_format(arena, "%s to a %s", count_of(arena, count, "reference"), object);
    return count_of(arena, count, object);
}

static const char *phrase_retains(struct arena *arena, const struct finding *finding)
{
    const char *others =
        finding->other_retains.count > 0
            ? arena_format(arena, " and at %s", text_join(arena, finding->other_retains, ", "))
            : "";
    return arena_format(arena, "retained by %s%s%s, and released less often", finding->retained_by,
                        optional(arena, "at", finding->retained_at), others);
}

static const char *phrase_library(struct arena *arena, const struct finding *finding)
{
    return finding->target && finding->target_function
               ? arena_format(arena, "%s (%s)", finding->target, finding->target_function)
               : finding->target;
}

static const char *phrase_site(struct arena *arena, const struct finding *finding)
{
    const char *call = arena_format(arena, "%s%s", optional(arena, "from", finding->call),
                                    optional(arena, "in", phrase_library(arena, finding)));
    if (!finding->made_at || text_same(finding->line, finding->retained_at))
        return arena_format(arena, "%s%s", call,
                            optional(arena, "at", finding->made_at ? finding->made_at : finding->line));
    return arena_format(arena, "%s at %s, called from %s", call, finding->made_at, finding->line);
}

const char *phrase_unreleased(struct arena *arena, const struct finding *finding)
{
    const char *size =
        finding->bytes > 0 ? arena_format(arena, " (%s)", format_bytes((double)finding->bytes).text) : "";
    return arena_format(arena, "%s%s%s%s", phrase_count(arena, finding, (double)finding->count), size,
                        finding->call ? phrase_site(arena, finding) : " from other sites",
                        optional(arena, "and retained at", finding->retained_at));
}

void phrase_all_unreleased(struct arena *arena, const struct result *result, struct string_list *lines)
{
    enum {
        MOST_SHOWN = 5
    };
    for (size_t i = 0; i < result->unreleased.count && i < MOST_SHOWN; i++)
        *APPEND(arena, lines) = arena_format(arena, "unreleased at the end: %s",
                                             phrase_unreleased(arena, &result->unreleased.items[i]));
    if (result->unreleased.count > MOST_SHOWN)
        *APPEND(arena, lines) = arena_format(
            arena, "results.json has all %zu sites with unreleased references", result->unreleased.count);
}

static const char *phrase_remedy(struct arena *arena, const struct finding *finding)
{
    const char *library = finding->target;
    if (finding->owner == CAUSE_DRIVER)
        return "";
    if (!library)
        return finding->missing_call ? arena_format(arena, ": %s is missing", finding->missing_call) : "";
    /* Whether a library kept an object or handed it out cannot be seen. */
    if (finding->missing_call)
        return arena_format(arena, ": %s %s them, unless it handed them to its caller", library,
                            finding->state == STATE_LOST ? "lost" : "holds");
    if (finding->state == STATE_LOST)
        return arena_format(arena, ": the script has let go of them, so the fault is in %s", library);
    return arena_format(arena, ": %s releases each once nothing in the script refers to it", library);
}

static const char *phrase_object(struct arena *arena, const struct finding *finding)
{
    const char *object = finding->object ? finding->object : "object";
    const char *fate =
        text_equal(object, object_type_names[OBJECT_MAP]) ? "never unmapped" : "never released";
    if (finding->kind == FINDING_COMMAND)
        fate = "never waited for";
    if (finding->retained_by)
        fate = phrase_retains(arena, finding);
    double cycles = finding->per_cycle > 0 && finding->per_cycle <= 0.5 ? 1 / finding->per_cycle : 1;
    const char *size =
        finding->bytes_per_cycle > 0
            ? arena_format(arena, " (%s)", format_bytes(cycles * finding->bytes_per_cycle).text)
            : "";
    const char *pace =
        cycles > 1 ? arena_format(arena, "every %s cycles", format_number(cycles).text) : "a cycle";
    const char *amount =
        finding->per_cycle > 0
            ? arena_format(arena, "%s%s %s", phrase_count(arena, finding, cycles * finding->per_cycle), size,
                           pace)
            : object;
    return arena_format(arena, "%s%s, %s%s", amount, phrase_site(arena, finding), fate,
                        phrase_remedy(arena, finding));
}

static const char *phrase_heap(struct arena *arena, const struct finding *finding)
{
    const char *blocks = finding->blocks_per_cycle > 0 ? count_of(arena, finding->blocks_per_cycle, "block")
                                                       : "a growing array";
    const char *origin = phrase_origin(arena, finding);
    if (finding->stack.count == 0)
        origin = " from smaller sources";
    else if (!finding->call && finding->owner == CAUSE_DRIVER && !finding->line &&
             !finding->waits_for_callback)
        origin = " on a thread of the driver";
    return arena_format(
        arena, "%s a cycle in %s%s%s", format_bytes(finding->per_cycle).text, blocks,
        optional(arena, "of",
                 finding_is_in_users_code(finding) ? phrase_library(arena, finding) : finding->library),
        origin);
}

const char *phrase_fate(struct arena *arena, const struct finding *finding)
{
    bool is_heap = finding->kind == FINDING_HEAP;
    const char *at_exit =
        finding->freed_at_exit == AFTER_EXIT_UNKNOWN
            ? NULL
            : arena_format(arena, "%s%s at exit", finding->freed_at_exit == AFTER_EXIT_FREED ? "" : "not ",
                           is_heap ? "freed" : "released");
    if (finding->state == STATE_LOST)
        return is_heap ? "lost: nothing points to these blocks any more"
                       : "lost: the program has no copy of these handles";
    if (finding->state == STATE_HELD)
        return arena_format(arena, "held%s%s", optional(arena, "by", finding->held_by),
                            optional(arena, "and", at_exit));
    return finding->freed_at_exit == AFTER_EXIT_FREED ? at_exit : NULL;
}

void phrase_heap_left(struct arena *arena, const struct result *result, struct string_list *lines)
{
    for (size_t i = 0; i < result->heap_left.count && i < MOST_OF_A_KIND; i++) {
        const struct finding *left = &result->heap_left.items[i];
        *APPEND(arena, lines) = arena_format(
            arena, "left on the heap: %s in %s%s%s", format_bytes((double)left->bytes).text,
            count_of(arena, (double)left->count, left->state == STATE_LOST ? "lost block" : "block"),
            optional(arena, "of", left->line ? NULL : left->library), optional(arena, "from", left->line));
    }
}

const char *phrase_finding(struct arena *arena, const struct finding *finding)
{
    const char *target = finding->target ? finding->target : "";
    switch (finding->kind) {
    case FINDING_KEPT:
        if (finding->call)
            return arena_format(
                arena, "released, but not seen to be freed: %s a cycle%s; %s",
                count_of(arena, finding->per_cycle, finding->object ? finding->object : "object"),
                phrase_origin(arena, finding), target);
        return arena_format(arena, "released but not freed: the runtime keeps %s a cycle%s",
                            count_of(arena, finding->per_cycle, "reference"),
                            optional(arena, "to the", finding->object));
    case FINDING_HEAP:
        return phrase_heap(arena, finding);
    case FINDING_ALLOCATOR:
        return arena_format(arena, "the allocator holds %s a cycle more in free blocks%s",
                            format_bytes(finding->per_cycle).text,
                            isnan(finding->trimmed_bytes)
                                ? ""
                                : arena_format(arena, "; malloc_trim gave back %s",
                                               finding->trimmed_bytes > 0
                                                   ? format_bytes(finding->trimmed_bytes).text
                                                   : "nothing"));
    case FINDING_MAPPING:
        return arena_format(
            arena, "%s%s a cycle in %s",
            finding->per_cycle >= 0.005
                ? arena_format(arena, "%s and ", count_of(arena, finding->per_cycle, "mapping"))
                : "",
            format_bytes(finding->bytes_per_cycle).text, target);
    case FINDING_FD:
        return arena_format(arena, "%s a cycle to %s", count_of(arena, finding->per_cycle, "fd"), target);
    case FINDING_THREAD:
        return arena_format(arena, "%s a cycle named '%s'", count_of(arena, finding->per_cycle, "thread"),
                            target);
    default:
        return phrase_object(arena, finding);
    }
}

static void add_frames(struct arena *arena, const struct finding *finding, struct string_list *lines)
{
    const struct frame *top = finding->stack.count > 0 ? finding->stack.items : &(struct frame){0};
    size_t first = frame_function_starts_with(top, "operator new") ||
                   (finding->kind == FINDING_OBJECT && frame_is_call_of(top, finding->call));
    for (size_t i = first; i < finding->stack.count && i < first + FRAMES_SHOWN; i++) {
        if (frame_is_call_of(&finding->stack.items[i], finding->call))
            break;
        const char *frame = frame_text(arena, &finding->stack.items[i]);
        *APPEND(arena, lines) = arena_format(arena, "    %s%s", text_as_utf8(arena, frame, LONGEST_FRAME),
                                             strlen(frame) > LONGEST_FRAME ? "..." : "");
    }
}

/* NULL if it was not measured. */
static const char *phrase_cost(struct arena *arena, const struct result *result)
{
    double held = findings_total(result->findings, FINDING_OBJECT, CAUSE_COUNT) +
                  findings_total(result->findings, FINDING_COMMAND, CAUSE_COUNT);
    size_t kinds = 0;
    FOR_EACH (const struct finding, finding, result->findings)
        kinds += finding->owner == CAUSE_USAGE;
    FOR_EACH (const struct cause_share, share, result->causes)
        if (share->cause == CAUSE_USAGE && share->per_cycle > 0 && held > 0 && kinds == 1)
            return arena_format(arena, "on this driver each costs %s",
                                format_bytes(share->per_cycle / held).text);
    bool is_flat = assessment_is(&result->metrics[METRIC_HEAP], VERDICT_PASS) &&
                   assessment_is(&result->metrics[METRIC_RSS], VERDICT_PASS) &&
                   !assessment_is(&result->metrics[METRIC_DEVICE_MEMORY], VERDICT_LEAK);
    return is_flat && held > 0 ? "memory did not grow on this driver, but it may on others" : NULL;
}

void phrase_findings(struct arena *arena, const struct result *result, struct string_list *lines)
{
    size_t seen[FINDING_KIND_COUNT] = {0};
    size_t left_out = 0;
    struct string_list takers = {0};
    const char *cost = result_has_cause(result, CAUSE_USAGE) && !result_counts_runs_of_a_test(result)
                           ? phrase_cost(arena, result)
                           : NULL;
    FOR_EACH (const struct finding, finding, result->findings) {
        /* Right after the objects that it is about. */
        if (cost && finding->owner != CAUSE_USAGE && finding != result->findings.items) {
            *APPEND(arena, lines) = cost;
            cost = NULL;
        }
        /* The list of what is unreleased has those that do not grow. */
        if (finding->per_cycle == 0 && result->unreleased.count > 0)
            continue;
        if (seen[finding->kind]++ >= MOST_OF_A_KIND) {
            left_out++;
            continue;
        }
        *APPEND(arena, lines) = phrase_finding(arena, finding);
        if (phrase_fate(arena, finding))
            *APPEND(arena, lines) = arena_format(arena, "  %s", phrase_fate(arena, finding));
        if (finding->kept_after && !list_contains(takers, finding->kept_after)) {
            *APPEND(arena, &takers) = finding->kept_after;
            *APPEND(arena, lines) =
                arena_format(arena, "  the object's reference count stays up after %s", finding->kept_after);
        }
        if (seen[finding->kind] == 1 &&
            ((finding->kind == FINDING_HEAP &&
              (!finding_is_in_users_code(finding) || (finding->target && !finding->target_function))) ||
             (finding->kind != FINDING_COMMAND && !finding->line)))
            add_frames(arena, finding, lines);
    }
    if (left_out > 0)
        *APPEND(arena, lines) = arena_format(arena, "results.json has %zu smaller ones", left_out);
    if (cost)
        *APPEND(arena, lines) = cost;
    if (result->blame.cause == CAUSE_ALLOCATOR)
        *APPEND(arena, lines) = "try reusing blocks, allocating long-lived ones together, malloc_trim, "
                                "MALLOC_ARENA_MAX=1 or another allocator";
}
