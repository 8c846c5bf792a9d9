/* From sites that grow to findings. */

#include <math.h>

#include "support/text.h"
#include "trace/stacks.h"

/* Smaller ones are added up by owner, without a stack. */
enum {
    MOST_NAMED_SITES = 50
};

static struct finding finding_for(struct stack_reader *reader, struct site_growth growth)
{
    struct finding finding;
    if (growth.site->kind == SITE_HEAP) {
        finding = finding_of(FINDING_HEAP, growth.bytes_per_cycle);
        finding.blocks_per_cycle = growth.count_per_cycle;
        finding.owner = stacks_owner(reader, growth.site);
        if (finding.owner == CAUSE_HOST)
            stacks_name_library(reader, growth.site, &finding);
    } else if (growth.site->kind == SITE_COMMAND) {
        finding = finding_of_commands(growth.count_per_cycle);
    } else {
        finding = finding_of(FINDING_KEPT, growth.count_per_cycle);
        finding.owner = CAUSE_DRIVER;
        finding.object = object_type_names[OBJECT_MEMORY];
        finding.target = "its destructor callback is never called";
    }
    stacks_describe(reader, growth.site, &finding);
    if (finding.owner == CAUSE_HOST || finding.owner == CAUSE_USAGE)
        stacks_identify(reader, growth.site, &finding);
    return finding;
}

enum finding_state site_state(const struct wire_site *site)
{
    if (site_is_lost(&site->scanned))
        return STATE_LOST;
    return site_is_held(&site->scanned) ? STATE_HELD : STATE_UNKNOWN;
}

static void add_fate(struct stack_reader *reader, struct site_growth growth, struct finding *finding)
{
    finding->state = site_state(growth.site);
    finding->held_by =
        finding->state == STATE_HELD ? stacks_name_holder(reader, growth.site, finding->line) : NULL;
    finding->freed_at_exit = growth.freed_at_exit;
    finding->waits_for_callback = growth.waits_for_callback;
    if (growth.waits_for_callback) {
        finding->owner = CAUSE_DRIVER;
        finding->missing_call = NULL;
    }
}

static bool has_all_frames_of(struct stack stack, struct stack part)
{
    bool has_all = part.count > 0 && stack.count > 0 && frames_equal(stack.items, part.items);
    for (size_t i = 1; i < part.count && has_all; i++) {
        has_all = false;
        FOR_EACH (const struct frame, frame, stack)
            has_all = has_all || frames_equal(frame, &part.items[i]);
    }
    return has_all;
}

/* A stack has each call once, so those of one recursion differ only in which of its calls they have. */
static void join_recursions(struct findings *findings)
{
    FOR_EACH (struct finding, part, *findings) {
        struct finding *whole = NULL;
        FOR_EACH (struct finding, other, *findings)
            if (other != part && other->kind == FINDING_HEAP && other->owner == CAUSE_HOST &&
                part->kind == FINDING_HEAP && part->owner == CAUSE_HOST &&
                has_all_frames_of(other->stack, part->stack))
                whole = other;
        if (!whole)
            continue;
        whole->bytes_per_cycle = whole->per_cycle += part->per_cycle;
        whole->blocks_per_cycle += part->blocks_per_cycle;
        part->kind = FINDING_KIND_COUNT;
    }
    findings_remove(findings, FINDING_KIND_COUNT);
}

void site_findings_add(struct arena *arena, const struct wire_trace *trace, struct site_growths growths,
                       const char *case_module, const struct device *device, struct findings *findings)
{
    struct stack_reader *reader = stacks_open(arena, trace, case_module, device);
    struct site_growth rest[CAUSE_COUNT] = {{0}};
    for (size_t i = 0; i < growths.count; i++) {
        struct site_growth growth = growths.items[i];
        if (growth.site->kind == SITE_HEAP && i >= MOST_NAMED_SITES) {
            enum cause owner = stacks_owner(reader, growth.site);
            rest[owner].bytes_per_cycle += growth.bytes_per_cycle;
            rest[owner].count_per_cycle += growth.count_per_cycle;
        } else if (growth.site->kind == SITE_OBJECT) {
            struct finding finding = object_finding(arena, reader, trace, growth.site);
            stacks_identify(reader, growth.site, &finding);
            finding.per_cycle = growth.count_per_cycle;
            finding.bytes_per_cycle = growth.bytes_per_cycle > 0 ? growth.bytes_per_cycle : NAN;
            add_fate(reader, growth, &finding);
            object_findings_add(arena, findings, finding);
        } else {
            struct finding finding = finding_for(reader, growth);
            add_fate(reader, growth, &finding);
            *APPEND(arena, findings) = finding;
        }
    }
    join_recursions(findings);
    for (enum cause owner = 0; owner < CAUSE_COUNT; owner++) {
        struct finding finding = finding_of(FINDING_HEAP, rest[owner].bytes_per_cycle);
        finding.blocks_per_cycle = rest[owner].count_per_cycle;
        finding.owner = owner;
        if (finding.per_cycle > 0)
            *APPEND(arena, findings) = finding;
    }
    stacks_close(reader);
}
