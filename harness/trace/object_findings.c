/* Describes a site of references: which line to blame, and which retains may lack their release. */
#include <math.h>
#include <string.h>

#include "support/text.h"
#include "trace/stacks.h"
#include "wire/functions.h"

static const char *missing_call(enum object_type type, const char *call)
{
    const struct function *maker = call && type != OBJECT_EVENT ? function_named(call) : NULL;
    return maker && maker->release ? maker->release : object_release_function(type);
}

static bool is_same_kind(const struct wire_site *site, const struct wire_site *other)
{
    return other != site && other->kind == SITE_OBJECT && other->object_type == site->object_type &&
           strncmp(other->call, site->call, sizeof site->call) == 0;
}

/* Where a helper also makes objects that are released, it is its caller that leaks. */
static void find_telling_caller(struct arena *arena, struct stack_reader *reader,
                                const struct wire_trace *trace, const struct wire_site *site,
                                struct stack lines, struct finding *finding)
{
    enum {
        MOST_COMPARED = 64
    };
    size_t shared = 0;
    for (size_t i = 1, compared = 0;
         i < trace_site_count(trace) && compared < MOST_COMPARED && shared + 1 < lines.count; i++) {
        const struct wire_site *other = &trace->sites[i];
        if (!is_same_kind(site, other) || other->taken < 4 * (uint64_t)other->most_objects)
            continue;
        compared++;
        struct stack others = stacks_describe(reader, other, &(struct finding){0});
        size_t same = 0;
        while (same < lines.count && same < others.count &&
               lines.items[same].line == others.items[same].line &&
               text_equal(lines.items[same].file, others.items[same].file))
            same++;
        shared = same > shared && same < lines.count ? same : shared;
    }
    if (shared > 0) {
        finding->made_at = finding->line;
        finding->frame_of_line = &lines.items[shared];
        finding->line = frame_line(arena, finding->frame_of_line);
    }
}

/* A release does not say which reference it ends, so any retain that was made often enough may be the one.
 * The likeliest was made as often as references were lost, and of two such it is the later. Returns that one,
 * or NULL. */
static const struct wire_site *add_retains(struct arena *arena, struct stack_reader *reader,
                                           const struct wire_trace *trace, const struct wire_site *site,
                                           struct finding *finding)
{
    enum {
        MOST_RETAINS = 16
    };
    double lost = (double)site->rise.level;
    double least_distance = INFINITY;
    const struct wire_site *likeliest = NULL;
    struct string_list lines = {0};
    for (size_t i = 1; i < trace_site_count(trace) && lines.count < MOST_RETAINS; i++) {
        const struct wire_site *retain = &trace->sites[i];
        if (retain->kind != SITE_RETAIN || retain->origin != site - trace->sites ||
            (double)retain->taken < lost / 4)
            continue;
        struct finding described = {0};
        stacks_describe(reader, retain, &described);
        double distance = fabs((double)retain->taken - lost);
        if (distance <= least_distance) {
            least_distance = distance;
            likeliest = retain;
            finding->retained_by = described.call;
            finding->retained_at = described.line;
        }
        if (described.line && !list_contains(lines, described.line))
            *APPEND(arena, &lines) = described.line;
    }
    for (size_t i = 0; i < lines.count; i++)
        if (!text_same(lines.items[i], finding->retained_at))
            *APPEND(arena, &finding->other_retains) = lines.items[i];
    return likeliest;
}

/* A library is named for a reference that it took. A script's binding also releases it, unless the script has
 * taken one of its own. */
static void name_library(struct stack_reader *reader, const struct wire_site *site,
                         const struct wire_site *retain, struct finding *finding)
{
    bool is_bindings =
        stacks_name_library(reader, retain && finding->is_of_old_objects ? retain : site, finding);
    if (is_bindings && retain && !stacks_name_library(reader, retain, &(struct finding){0}))
        finding->target = finding->target_function = NULL;
    else if (is_bindings)
        finding->missing_call = NULL;
}

struct finding object_finding(struct arena *arena, struct stack_reader *reader,
                              const struct wire_trace *trace, const struct wire_site *site)
{
    enum object_type type = (size_t)site->object_type < OBJECT_TYPE_COUNT ? site->object_type : OBJECT_MEMORY;
    struct finding finding = finding_of_objects(FINDING_OBJECT, type, 0);
    find_telling_caller(arena, reader, trace, site, stacks_describe(reader, site, &finding), &finding);
    const struct wire_site *retain = add_retains(arena, reader, trace, site, &finding);
    finding.missing_call = missing_call(type, finding.call);
    /* Maps of one buffer share an address, but each is a record of its own in the driver. */
    finding.is_of_old_objects = type != OBJECT_MAP && site->most_objects <= NEGLIGIBLE_COUNT &&
                                2 * site->most_objects < site->rise.level;
    name_library(reader, site, retain, &finding);
    /* An object that was made once is not what piles up. */
    if (finding.is_of_old_objects && finding.retained_at) {
        finding.made_at = finding.made_at ? finding.made_at : finding.line;
        finding.line = finding.retained_at;
        finding.frame_of_line = stacks_describe(reader, retain, &(struct finding){0}).items;
    }
    return finding;
}

/* Further out, stacks differ as a virtual machine compiles the same code anew. */
static bool have_same_top(struct stack stack, struct stack other)
{
    enum {
        FRAMES_OF_A_PLACE = 6
    };
    size_t same = 0;
    while (same < stack.count && same < other.count && frames_equal(&stack.items[same], &other.items[same]))
        same++;
    return same >= FRAMES_OF_A_PLACE || (same > 0 && same == stack.count && same == other.count);
}

void object_findings_add(struct arena *arena, struct findings *findings, struct finding finding)
{
    FOR_EACH (struct finding, other, *findings) {
        bool is_same_place =
            finding.line ? text_same(other->line, finding.line) : have_same_top(other->stack, finding.stack);
        if (other->kind == FINDING_OBJECT && is_same_place && text_same(other->made_at, finding.made_at) &&
            text_same(other->call, finding.call) && text_same(other->object, finding.object)) {
            other->per_cycle += finding.per_cycle;
            other->bytes_per_cycle += finding.bytes_per_cycle;
            other->count += finding.count;
            other->bytes += finding.bytes;
            return;
        }
    }
    *APPEND(arena, findings) = finding;
}
