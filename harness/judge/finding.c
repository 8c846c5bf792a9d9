#include "judge/finding.h"

#include <math.h>
#include <stdlib.h>

const char *const cause_names[CAUSE_COUNT] = {"unknown", "usage", "driver", "host", "allocator"};
const char *const finding_kind_names[FINDING_KIND_COUNT] = {
    "object", "command", "kept", "heap", "allocator", "mapping", "fd", "thread", "failure"};

const char *const finding_state_names[STATE_COUNT] = {NULL, "lost", "held"};

struct finding finding_of(enum finding_kind kind, double per_cycle)
{
    bool is_bytes = kind == FINDING_HEAP || kind == FINDING_ALLOCATOR;
    return (struct finding){.kind = kind,
                            .per_cycle = per_cycle,
                            .bytes_per_cycle = is_bytes ? per_cycle : NAN,
                            .blocks_per_cycle = NAN,
                            .trimmed_bytes = NAN};
}

struct finding finding_of_objects(enum finding_kind kind, enum object_type type, double per_cycle)
{
    struct finding finding = finding_of(kind, per_cycle);
    finding.owner = kind == FINDING_KEPT ? CAUSE_DRIVER : CAUSE_USAGE;
    finding.object = object_type_names[type];
    return finding;
}

struct finding finding_of_commands(double per_cycle)
{
    struct finding finding = finding_of(FINDING_COMMAND, per_cycle);
    finding.owner = CAUSE_USAGE;
    finding.object = "command";
    finding.missing_call = "clFinish";
    return finding;
}

bool finding_is_in_users_code(const struct finding *finding)
{
    return finding->owner == CAUSE_HOST || finding->owner == CAUSE_USAGE || finding->waits_for_callback;
}

double findings_total(struct findings findings, enum finding_kind kind, enum cause owner)
{
    double total = 0;
    for (size_t i = 0; i < findings.count; i++)
        if (findings.items[i].kind == kind && (owner == CAUSE_COUNT || findings.items[i].owner == owner))
            total += findings.items[i].per_cycle;
    return total;
}

struct findings findings_copy(struct arena *arena, struct findings findings)
{
    struct findings copies = {0};
    for (size_t i = 0; i < findings.count; i++) {
        struct finding *copy = APPEND(arena, &copies);
        *copy = findings.items[i];
        const char **texts[] = {&copy->object,       &copy->target,        &copy->call,
                                &copy->missing_call, &copy->line,          &copy->retained_by,
                                &copy->retained_at,  &copy->kept_after,    &copy->library,
                                &copy->build_id,     &copy->made_at,       &copy->path,
                                &copy->owner_build,  &copy->line_checksum, &copy->target_function,
                                &copy->held_by};
        for (size_t j = 0; j < COUNT_OF(texts); j++)
            *texts[j] = *texts[j] ? arena_format(arena, "%s", *texts[j]) : NULL;
        copy->other_retains = (struct string_list){0};
        for (size_t j = 0; j < findings.items[i].other_retains.count; j++)
            *APPEND(arena, &copy->other_retains) =
                arena_format(arena, "%s", findings.items[i].other_retains.items[j]);
        copy->stack = stack_copy(arena, copy->stack);
        copy->frame_of_line = NULL;
    }
    return copies;
}

void findings_remove(struct findings *findings, enum finding_kind kind)
{
    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].kind != kind)
            findings->items[kept++] = findings->items[i];
    findings->count = kept;
}

static int descending(double a, double b)
{
    return (a < b) - (a > b);
}

static int compare(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    static const int places[FINDING_KIND_COUNT] = {
        [FINDING_OBJECT] = 1, [FINDING_COMMAND] = 2,   [FINDING_KEPT] = 3,
        [FINDING_HEAP] = 4,   [FINDING_ALLOCATOR] = 5, [FINDING_MAPPING] = 6,
        [FINDING_FD] = 7,     [FINDING_THREAD] = 8,    [FINDING_FAILURE] = 9};
    int order = descending(a->object != NULL, b->object != NULL);
    if (order == 0)
        order = descending(fmax(a->bytes_per_cycle, 0), fmax(b->bytes_per_cycle, 0));
    if (order == 0)
        order = places[a->kind] - places[b->kind];
    return order != 0 ? order : descending(a->per_cycle, b->per_cycle);
}

void findings_sort(struct findings findings)
{
    if (findings.count > 0)
        qsort(findings.items, findings.count, sizeof *findings.items, compare);
}

struct string_list findings_driver_signatures(struct arena *arena, struct findings findings,
                                              size_t most_frames)
{
    struct string_list signatures = {0};
    FOR_EACH (const struct finding, finding, findings) {
        const char *signature =
            finding->kind == FINDING_HEAP && finding->owner == CAUSE_DRIVER && !finding->waits_for_callback
                ? stack_signature(arena, finding->stack, most_frames)
                : NULL;
        if (signature)
            *APPEND(arena, &signatures) = signature;
    }
    return signatures;
}
