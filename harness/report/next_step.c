/* Whose a leak is and what to do about a result, in words. */
#include "report/phrases.h"

#include "support/files.h"
#include "support/text.h"

const char *phrase_owner(enum cause cause)
{
    static const char *const owners[CAUSE_COUNT] = {
        [CAUSE_UNKNOWN] = "Cause unknown",     [CAUSE_USAGE] = "The program's use of OpenCL",
        [CAUSE_DRIVER] = "The driver's",       [CAUSE_HOST] = "The program's own memory",
        [CAUSE_ALLOCATOR] = "The allocator's",
    };
    return owners[cause];
}

bool result_is_for_the_vendor(const struct result *result)
{
    bool is_vendors = result->verdict == VERDICT_CRASH || result->verdict == VERDICT_TIMEOUT ||
                      result_has_cause(result, CAUSE_DRIVER);
    return is_vendors &&
           (result->source || (result_is_of_a_program(result) && result->verdict == VERDICT_LEAK));
}

const char *phrase_bundle_command(struct arena *arena, const struct result *result, const char *folder)
{
    return arena_format(arena, "clleak bundle %s %s", text_as_shell_word(arena, folder),
                        text_as_shell_word(arena, result->case_name));
}

const char *phrase_record_command(struct arena *arena, const struct result *result)
{
    return result->kind == RESULT_PROCESS && !result->recording && result->command
               ? arena_format(arena, "clleak watch --record -- %s", result->command)
               : NULL;
}

static struct next_step step_to_report(struct arena *arena, const struct result *result, const char *folder)
{
    if (phrase_record_command(arena, result))
        return (struct next_step){"for a reproducer, repeat it with", phrase_record_command(arena, result)};
    return (struct next_step){"report it with", phrase_bundle_command(arena, result, folder)};
}

static struct next_step next_for_a_leak(struct arena *arena, const struct result *result, const char *folder)
{
    if (result->kind == RESULT_LOG)
        return (struct next_step){"find the cause with", "clleak watch -- PROGRAM"};
    if (result->intended)
        return (struct next_step){result->fix, NULL};
    if (result->blame.cause == CAUSE_ALLOCATOR)
        return (struct next_step){"reuse blocks, or try another allocator or", "MALLOC_ARENA_MAX=1"};
    if (result->blame.cause == CAUSE_USAGE || result->blame.cause == CAUSE_HOST)
        return (struct next_step){"fix it in the program, or accept it with",
                                  arena_format(arena, "clleak accept %s %s",
                                               text_as_shell_word(arena, folder),
                                               text_as_shell_word(arena, result->case_name))};
    if (result_is_of_a_program(result))
        return (struct next_step){"look for the cause in a longer run under", "clleak watch -- PROGRAM"};
    if (result->source)
        return (struct next_step){"get a reproducer with", phrase_bundle_command(arena, result, folder)};
    return (struct next_step){result->command ? "repeat it with" : NULL, result->command};
}

struct next_step phrase_next_step(struct arena *arena, const struct result *result, const char *folder)
{
    bool is_leak = result->verdict == VERDICT_LEAK;
    if (result_is_for_the_vendor(result) && !result->intended &&
        !(is_leak && result->blame.cause != CAUSE_DRIVER))
        return step_to_report(arena, result, folder);
    if (result->expected && !result->intended)
        return (struct next_step){0};
    if (is_leak)
        return next_for_a_leak(arena, result, folder);
    if (result->verdict == VERDICT_INCONCLUSIVE && result_counts_runs_of_a_test(result))
        return (struct next_step){0};
    if (result->verdict == VERDICT_INCONCLUSIVE && result_is_of_a_program(result))
        return (struct next_step){"measure the program for longer", NULL};
    if (result->verdict == VERDICT_INCONCLUSIVE && result->command)
        return (struct next_step){"run it for longer, with --profile nightly or more --cycles in",
                                  result->command};
    if (result->folder && !result->expected)
        return (struct next_step){"read its output in", path_join(arena, folder, result->folder)};
    return result->expected || result->kind == RESULT_TEST
               ? (struct next_step){0}
               : (struct next_step){"check the drivers with", "clleak devices"};
}
