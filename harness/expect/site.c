#include "expect/site.h"

#include <math.h>
#include <string.h>

#include "judge/thresholds.h"
#include "support/files.h"
#include "support/text.h"

struct span {
    const char *start;
    size_t length; /* 0 for a part that the frame lacks */
};

static bool spans_equal(struct span a, struct span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.start, b.start, a.length) == 0);
}

static struct span span_of(const char *text)
{
    return (struct span){text, text ? strlen(text) : 0};
}

static struct span span_before(struct span span, const char *marker)
{
    const char *found = span.length > 0 ? memmem(span.start, span.length, marker, strlen(marker)) : NULL;
    return found ? (struct span){span.start, (size_t)(found - span.start)} : span;
}

/* A compiler names its copies of a function anew in each build. */
static struct span original_function(const struct frame *frame)
{
    static const char *const copies[] = {".isra", ".part", ".constprop", ".cold", ".lto_priv"};
    struct span function = span_of(frame->function);
    for (size_t i = 0; i < COUNT_OF(copies); i++)
        function = span_before(function, copies[i]);
    return function;
}

/* "libLLVM" of "libLLVM-15.so.1". */
static struct span without_version(const char *name)
{
    struct span library = span_before(span_of(name), ".so");
    while (library.length > 1 && strchr("0123456789.-_", library.start[library.length - 1]))
        library.length--;
    return library;
}

static bool is_in_runtime_library(const struct frame *frame)
{
    static const char *const runtimes[] = {"libc", "libstdc++", "libc++"};
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (spans_equal(without_version(frame->library), span_of(runtimes[i])))
            return true;
    return frame_function_starts_with(frame, "operator new");
}

static size_t place_of_line(struct arena *arena, struct stack stack, const char *line)
{
    size_t place = 0;
    while (place < stack.count && !(stack.items[place].kind == FRAME_IN_SOURCE &&
                                    text_same(frame_line(arena, &stack.items[place]), line)))
        place++;
    return place;
}

/* The user's leak is known by the user's lines, and the driver's by what lies within the OpenCL call. */
static struct stack frames_that_identify(struct arena *arena, const struct finding *finding)
{
    struct stack stack = finding->stack;
    size_t first = finding_is_in_users_code(finding)
                       ? place_of_line(arena, stack, finding->made_at ? finding->made_at : finding->line)
                       : stack.count;
    size_t most = FRAMES_OF_A_LONG_SIGNATURE;
    bool starts_at_users_line = first < stack.count;
    if (starts_at_users_line) {
        /* References from one line are one finding, whoever calls that line. */
        size_t blamed = place_of_line(arena, stack, finding->line);
        most = finding->kind == FINDING_HEAP            ? FRAMES_OF_A_USERS_SITE
               : blamed < stack.count && blamed > first ? blamed - first + 1
                                                        : 1;
    } else {
        for (first = 0; first < stack.count && is_in_runtime_library(&stack.items[first]);)
            first++;
    }
    struct stack frames = {0};
    for (size_t i = first; i < stack.count && frames.count < most; i++) {
        /* What calls the user's main says nothing, and changes with the C library. */
        if (frame_is_call_of(&stack.items[i], finding->call) ||
            (starts_at_users_line && is_in_runtime_library(&stack.items[i])))
            break;
        *APPEND(arena, &frames) = stack.items[i];
    }
    return frames;
}

struct finding site_of(struct arena *arena, const struct finding *finding, const struct device *device)
{
    bool is_users = finding_is_in_users_code(finding);
    struct finding site = finding_of(finding->kind, finding->per_cycle);
    site.owner = finding->owner;
    site.bytes_per_cycle = finding->bytes_per_cycle;
    site.blocks_per_cycle = finding->blocks_per_cycle;
    site.object = finding->object;
    site.call = finding->call;
    site.library = finding->library;
    site.build_id = finding->build_id;
    site.stack = frames_that_identify(arena, finding);
    site.line = is_users ? finding->line : NULL;
    site.made_at = is_users ? finding->made_at : NULL;
    site.line_checksum = is_users ? finding->line_checksum : NULL;
    site.owner_build = is_users || finding->owner_build ? finding->owner_build
                       : device->build_id               ? device->build_id
                                                        : device->checksum;
    site.waits_for_callback = finding->waits_for_callback;
    site.is_intermittent = finding->is_intermittent;
    return site;
}

struct finding site_of_failure(struct arena *arena, struct stack top, const struct device *device)
{
    struct finding place = finding_of(FINDING_FAILURE, 0);
    place.owner = CAUSE_DRIVER;
    place.stack = top;
    return site_of(arena, &place, device);
}

struct findings result_sites(struct arena *arena, const struct result *result)
{
    struct findings sites = {0};
    FOR_EACH (const struct finding, finding, result->findings)
        if (result->verdict == VERDICT_LEAK && (finding->stack.count > 0 || finding->call) &&
            (finding->kind == FINDING_HEAP || finding->kind == FINDING_OBJECT ||
             finding->kind == FINDING_COMMAND))
            *APPEND(arena, &sites) = site_of(arena, finding, &result->device);
    struct stack top = backtrace_top(result->backtrace);
    if (verdict_is_failure(result->verdict) && top.count > 0)
        *APPEND(arena, &sites) = site_of_failure(arena, top, &result->device);
    return sites;
}

static bool agree(const char *a, const char *b)
{
    return a && b && text_equal(a, b);
}

/* Within one build, a frame that reads differently is another place. */
static bool are_of_one_build(const struct finding *a, const struct finding *b, size_t place)
{
    const struct frame *first = &a->stack.items[place];
    const struct frame *second = &b->stack.items[place];
    if (first->kind == FRAME_IN_SOURCE && second->kind == FRAME_IN_SOURCE)
        return agree(a->owner_build, b->owner_build);
    return agree(first->library, second->library) &&
           (agree(first->build_id, second->build_id) ||
            (agree(first->library, a->library) && agree(a->build_id, b->build_id) &&
             !first->function == !second->function));
}

/* Gives SITE_MAY_BE_SAME where the builds differ, so that addresses and lines say nothing. */
static enum likeness compare_places(const struct finding *a, const struct finding *b)
{
    size_t count = a->stack.count < b->stack.count ? a->stack.count : b->stack.count;
    if (a->line && b->line && agree(a->owner_build, b->owner_build) && !text_equal(a->line, b->line))
        return SITE_DIFFERS;
    for (size_t i = 0; i < count; i++)
        if (!frames_equal(&a->stack.items[i], &b->stack.items[i]))
            return are_of_one_build(a, b, i) ? SITE_DIFFERS : SITE_MAY_BE_SAME;
    bool is_other_text =
        a->line_checksum && b->line_checksum && !text_equal(a->line_checksum, b->line_checksum);
    return count > 0 && !is_other_text ? SITE_IS_SAME : SITE_MAY_BE_SAME;
}

struct functions {
    struct span items[FRAMES_OF_A_LONG_SIGNATURE];
    size_t count;
    bool names_innermost;
};

static struct functions functions_of(const struct finding *site)
{
    struct functions functions = {.count = 0};
    for (size_t i = 0; i < site->stack.count && functions.count < COUNT_OF(functions.items); i++) {
        struct span function = original_function(&site->stack.items[i]);
        functions.names_innermost = functions.names_innermost || (i == 0 && function.length > 0);
        if (function.length > 0)
            functions.items[functions.count++] = function;
    }
    return functions;
}

static bool start_alike(const struct functions *a, const struct functions *b)
{
    for (size_t i = 0; i < a->count && i < b->count; i++)
        if (!spans_equal(a->items[i], b->items[i]))
            return false;
    return true;
}

/* As when another build inlines some of the functions, or names more of them. */
static bool is_contained(const struct functions *part, const struct functions *whole)
{
    size_t found = 0;
    for (size_t i = 0; i < whole->count && found < part->count; i++)
        found += spans_equal(part->items[found], whole->items[i]);
    return found == part->count || (found >= FRAMES_OF_A_SIGNATURE && whole->count == COUNT_OF(whole->items));
}

/* NAN if unknown, and 0 for an array that grows. */
static double size_of_one(const struct finding *site)
{
    double count = site->kind == FINDING_HEAP ? site->blocks_per_cycle : site->per_cycle;
    return count > 0 ? site->bytes_per_cycle / count : count;
}

/* A driver's structures grow a little from one version to the next. */
static bool have_like_sizes(const struct finding *a, const struct finding *b)
{
    double first = size_of_one(a);
    double second = size_of_one(b);
    double factor = finding_is_in_users_code(a) && a->kind == FINDING_HEAP ? 1 : CEILING_HEADROOM;
    return isnan(first) || isnan(second) ||
           fmax(first, second) <= factor * fmin(first, second) + SLACK_OF_A_BLOCK;
}

static struct site_likeness same_if(bool is_same, const char *doubt)
{
    return is_same ? (struct site_likeness){SITE_IS_SAME, NULL}
                   : (struct site_likeness){SITE_MAY_BE_SAME, doubt};
}

static const struct site_likeness differs = {SITE_DIFFERS, NULL};

static struct site_likeness compare_users_lines(const struct finding *a, const struct finding *b,
                                                bool has_same_functions)
{
    bool like_sizes = have_like_sizes(a, b);
    if (!a->line_checksum || !b->line_checksum)
        return has_same_functions
                   ? same_if(like_sizes, "the program has changed, and so have the line and the size")
               : like_sizes ? same_if(false, "the program has changed, and the functions have other names")
                            : differs;
    if (text_equal(a->line_checksum, b->line_checksum))
        return has_same_functions ? same_if(like_sizes, "the line reads the same, but the size has changed")
                                  : same_if(false, "the line reads the same, but other functions lead to it");
    return has_same_functions && like_sizes
               ? same_if(false, "the function and the size are the same, but the line reads differently")
               : differs;
}

/* A failure has no size to go by. One that shows only its call is in no library, and would read the same in
 * any build. */
static bool fail_in_one_library(const struct finding *a, const struct finding *b)
{
    if (a->stack.count == 0 || b->stack.count == 0)
        return a->stack.count == b->stack.count;
    const char *first = a->stack.items->library;
    const char *second = b->stack.items->library;
    return first && second && spans_equal(without_version(first), without_version(second));
}

static struct site_likeness compare_across_builds(const struct finding *a, const struct finding *b)
{
    struct functions first = functions_of(a);
    struct functions second = functions_of(b);
    bool like_sizes = have_like_sizes(a, b);
    bool same_library = !a->library || spans_equal(without_version(a->library), without_version(b->library));
    if (first.count == 0 || second.count == 0) {
        if (a->kind == FINDING_FAILURE)
            return same_if(fail_in_one_library(a, b), "there are no symbols, and it fails in another place");
        if (!like_sizes && !same_library)
            return differs;
        return same_if(like_sizes && same_library, like_sizes
                                                       ? "there are no symbols, and the library is another"
                                                       : "there are no symbols, and the size has changed");
    }
    bool is_alike = start_alike(&first, &second);
    if (!is_alike && agree(a->owner_build, b->owner_build) && first.names_innermost == second.names_innermost)
        return differs;
    bool is_inlined = is_contained(&first, &second) || is_contained(&second, &first);
    if (a->line && b->line)
        return compare_users_lines(a, b, is_alike || is_inlined);
    bool names_the_place = first.names_innermost && second.names_innermost && !finding_is_in_users_code(a);
    if (is_alike)
        return same_if(like_sizes || names_the_place, "the build is another, and the size has changed");
    return like_sizes ? same_if(is_inlined, "the size is the same, but the functions have other names")
                      : differs;
}

/* A command's work is done by one of the driver's threads, or by whichever call gets to it first. */
static bool may_do_others_work(const struct finding *site)
{
    static const char *calls[] = {"clFinish", "clFlush", "clWaitForEvents", "clSetUserEventStatus"};
    return site->kind == FINDING_HEAP && !finding_is_in_users_code(site) &&
           (!site->call || list_contains((struct string_list){calls, COUNT_OF(calls)}, site->call));
}

/* Only the frames can show that, so another call is another site unless they all agree. */
static bool is_same_work(const struct finding *a, const struct finding *b)
{
    struct functions first = functions_of(a);
    struct functions second = functions_of(b);
    return a->stack.count >= FRAMES_OF_A_SIGNATURE && b->stack.count >= FRAMES_OF_A_SIGNATURE &&
           (compare_places(a, b) == SITE_IS_SAME ||
            (first.count > 0 && second.count > 0 && start_alike(&first, &second)));
}

static bool loses_in_some_cycles(const struct finding *site)
{
    return site->blocks_per_cycle > 0 && site->blocks_per_cycle < BLOCKS_OF_A_STEADY_SITE;
}

/* Timing may decide by which of several ways a cycle comes to one allocation. Their rates count together. In
 * another build's own work, a way that every cycle takes may be a new one. */
static bool is_share_of_one_allocation(const struct finding *a, const struct finding *b)
{
    struct finding first = *a;
    struct finding second = *b;
    first.stack.count = second.stack.count = FRAMES_OF_A_SIGNATURE;
    bool may_be_timing = loses_in_some_cycles(a) || loses_in_some_cycles(b) ||
                         (may_do_others_work(a) && may_do_others_work(b)) ||
                         agree(a->owner_build, b->owner_build);
    return !finding_is_in_users_code(a) && may_be_timing && a->stack.count >= FRAMES_OF_A_SIGNATURE &&
           b->stack.count >= FRAMES_OF_A_SIGNATURE &&
           fabs(size_of_one(a) - size_of_one(b)) <= SLACK_OF_A_BLOCK &&
           compare_places(&first, &second) != SITE_DIFFERS && is_same_work(&first, &second);
}

struct site_likeness site_compare(const struct finding *accepted, const struct finding *now)
{
    bool is_in_same_call =
        text_same(accepted->call, now->call) ||
        ((may_do_others_work(accepted) || may_do_others_work(now)) && is_same_work(accepted, now));
    if (accepted->kind != now->kind || !is_in_same_call || !text_same(accepted->object, now->object) ||
        finding_is_in_users_code(accepted) != finding_is_in_users_code(now))
        return differs;
    enum likeness by_places =
        is_share_of_one_allocation(accepted, now) ? SITE_IS_SAME : compare_places(accepted, now);
    return by_places == SITE_MAY_BE_SAME ? compare_across_builds(accepted, now)
                                         : (struct site_likeness){by_places, NULL};
}

const char *site_describe(struct arena *arena, const struct finding *site)
{
    struct frame top = site->stack.count > 0 ? *site->stack.items : (struct frame){.name = site->library};
    top.build_id = NULL;
    const char *place = site->line ? site->line : frame_text(arena, &top);
    if (!site->call)
        return place ? place : "a place that no stack shows";
    return place ? arena_format(arena, "%s at %s", site->call, place) : site->call;
}
