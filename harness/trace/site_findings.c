/* From sites that grow to findings. */

#include "support/text.h"
#include "trace/stacks.h"

/* Smaller ones are added up by owner, without a stack. */
enum {
    MOST_NAMED_SITES = 50
};

static const char *missing_call(enum object_type type, const char *call)
{
    static const char *const releases[OBJECT_TYPE_COUNT] = {
        [OBJECT_CONTEXT] = "clReleaseContext",
        [OBJECT_QUEUE] = "clReleaseCommandQueue",
        [OBJECT_MEMORY] = "clReleaseMemObject",
        [OBJECT_SAMPLER] = "clReleaseSampler",
        [OBJECT_PROGRAM] = "clReleaseProgram",
        [OBJECT_KERNEL] = "clReleaseKernel",
        [OBJECT_EVENT] = "clReleaseEvent",
        [OBJECT_SUB_DEVICE] = "clReleaseDevice",
        [OBJECT_COMMAND_BUFFER] = "clReleaseCommandBufferKHR",
        [OBJECT_SVM_BLOCK] = "clSVMFree",
        [OBJECT_MAP] = "clEnqueueUnmapMemObject",
    };
    return type == OBJECT_MAP && call && text_equal(call, "clEnqueueSVMMap") ? "clEnqueueSVMUnmap"
                                                                             : releases[type];
}

static struct finding object_finding(struct stack_reader *reader, const struct wire_trace *trace,
                                     struct site_growth growth)
{
    const struct wire_site *site = growth.site;
    struct finding finding = finding_of(FINDING_OBJECT, growth.count_per_cycle);
    if (site->origin > 0 && site->origin < TRACE_MOST_SITES) {
        struct finding retain = {0};
        stacks_describe(reader, site, &retain);
        finding.retained_by = retain.call;
        finding.retained_at = retain.line;
        site = &trace->sites[site->origin];
    }
    stacks_describe(reader, site, &finding);
    enum object_type type = (size_t)site->object_type < OBJECT_TYPE_COUNT ? site->object_type : OBJECT_MEMORY;
    finding.owner = CAUSE_USAGE;
    finding.object = object_type_names[type];
    finding.missing_call = missing_call(type, finding.call);
    return finding;
}

static struct finding finding_for(struct stack_reader *reader, const struct wire_trace *trace,
                                  struct site_growth growth)
{
    if (growth.site->kind == SITE_OBJECT)
        return object_finding(reader, trace, growth);
    struct finding finding;
    if (growth.site->kind == SITE_HEAP) {
        finding = finding_of(FINDING_HEAP, growth.bytes_per_cycle);
        finding.blocks_per_cycle = growth.count_per_cycle;
        finding.owner = stacks_owner(reader, growth.site);
    } else if (growth.site->kind == SITE_COMMAND) {
        finding = finding_of_commands(growth.count_per_cycle);
    } else {
        finding = finding_of(FINDING_KEPT, growth.count_per_cycle);
        finding.owner = CAUSE_DRIVER;
        finding.object = object_type_names[OBJECT_MEMORY];
        finding.target = "its destructor callback is never called";
    }
    stacks_describe(reader, growth.site, &finding);
    return finding;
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
        } else {
            *APPEND(arena, findings) = finding_for(reader, trace, growth);
        }
    }
    for (enum cause owner = 0; owner < CAUSE_COUNT; owner++) {
        struct finding finding = finding_of(FINDING_HEAP, rest[owner].bytes_per_cycle);
        finding.blocks_per_cycle = rest[owner].count_per_cycle;
        finding.owner = owner;
        if (finding.per_cycle > 0)
            *APPEND(arena, findings) = finding;
    }
    stacks_close(reader);
}
