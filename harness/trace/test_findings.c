/* Describes what a test has left at one site, and finds the test's own line in its stack. */
#include <string.h>

#include "support/text.h"
#include "trace/stacks.h"

static bool is_frameworks(const struct frame *frame)
{
    static const char *const folders[] = {"/_pytest/", "/pluggy/", "/unittest/case.py"};
    static const char *const namespaces[] = {
        "testing::", "Catch::", "doctest::", "boost::unit_test::", "boost::execution_monitor",
        "cmocka_",   "_cmocka_"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (frame->file && strstr(frame->file, folders[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(namespaces); i++)
        if (frame_function_starts_with(frame, namespaces[i]))
            return true;
    /* Boost.Test's macro puts such a function at the test's heading. */
    return frame->function && text_ends_with(frame->function, "_invoker");
}

static bool has_function_of(struct stack stack, const struct frame *frame)
{
    FOR_EACH (const struct frame, other, stack)
        if (other->kind == FRAME_IN_SOURCE && text_same(other->function, frame->function) &&
            text_same(other->file, frame->file))
            return true;
    return false;
}

/* The outermost of the user's lines that lies within the framework, and within whatever began the test. */
static const struct frame *line_of_test(struct stack stack, struct stack users_lines, struct stack beginning)
{
    const struct frame *found = NULL;
    FOR_EACH (const struct frame, frame, stack) {
        if (found && (is_frameworks(frame) || has_function_of(beginning, frame)))
            break;
        FOR_EACH (const struct frame, line, users_lines)
            if (frame->kind == FRAME_IN_SOURCE && frame->line == line->line &&
                text_same(frame->file, line->file))
                found = frame;
    }
    return found;
}

struct finding test_finding(struct arena *arena, struct stack_reader *reader, const struct wire_trace *trace,
                            const struct wire_site *site, const struct wire_site *beginning)
{
    struct finding finding =
        site->kind == SITE_HEAP ? finding_of(FINDING_HEAP, 0) : object_finding(arena, reader, trace, site);
    if (site->kind == SITE_HEAP) {
        finding.owner =
            site->is_in_driver || stacks_owner(reader, site) != CAUSE_HOST ? CAUSE_DRIVER : CAUSE_HOST;
        if (finding.owner == CAUSE_HOST)
            stacks_name_library(reader, site, &finding);
        stacks_describe(reader, site, &finding);
    }
    if (!beginning || finding.is_of_old_objects)
        return finding;
    struct finding whole = {.owner = finding.owner};
    struct finding begun = {0};
    struct stack lines = stacks_describe(reader, site, &whole);
    stacks_describe(reader, beginning, &begun);
    const struct frame *line = line_of_test(whole.stack, lines, begun.stack);
    if (line) {
        finding.frame_of_line = line;
        finding.line = frame_line(arena, line);
        finding.made_at = text_same(finding.line, whole.line) ? NULL : whole.line;
    }
    return finding;
}
