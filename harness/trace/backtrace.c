/* Names the frames of a crash or a hang. */
#include <string.h>

#include "trace/stacks.h"

struct stack stacks_of_backtrace(struct arena *arena, const struct wire_backtrace *backtrace,
                                 const char *case_module, const struct device *device)
{
    if (backtrace->depth == 0)
        return (struct stack){0};
    struct arena own = {0};
    struct wire_trace *trace = arena_alloc(&own, sizeof *trace);
    trace->module_count =
        backtrace->module_count < WIRE_BACKTRACE_MODULES ? backtrace->module_count : WIRE_BACKTRACE_MODULES;
    memcpy(trace->modules, backtrace->modules, sizeof backtrace->modules);
    struct wire_site site = {.depth = backtrace->depth};
    memcpy(site.call, backtrace->call, sizeof site.call);
    memcpy(site.frames, backtrace->frames, sizeof backtrace->frames);

    struct finding finding = {.owner = CAUSE_DRIVER};
    struct stack_reader *reader = stacks_open(arena, trace, case_module, device);
    stacks_describe(reader, &site, &finding);
    stacks_close(reader);
    arena_free(&own);
    return finding.stack;
}
