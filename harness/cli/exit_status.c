#include "cli/exit_status.h"

enum exit_status exit_status_of_error(const struct error *error)
{
    return error->kind == ERROR_BAD_INPUT ? EXIT_BAD_INPUT : EXIT_TROUBLE;
}

enum exit_status exit_status_of_run(const struct run *run)
{
    bool trouble = !run->complete;
    bool inconclusive = false;
    bool all_skipped = true;
    for (size_t i = 0; i < run->results.count; i++) {
        const struct result *result = &run->results.items[i];
        all_skipped = all_skipped && result->verdict == VERDICT_SKIP;
        if (result->expected)
            continue;
        /* With a known leak, what is unexpected is a crash in its teardown. */
        if (result->verdict == VERDICT_LEAK &&
            !(result->known.entry && result->known.status == KNOWN_AS_LISTED))
            return EXIT_LEAK;
        if (result->verdict == VERDICT_INCONCLUSIVE && !result->intended)
            inconclusive = true;
        else
            trouble = true;
    }
    if (trouble)
        return EXIT_TROUBLE;
    if (inconclusive)
        return EXIT_INCONCLUSIVE;
    return all_skipped ? EXIT_ALL_SKIPPED : EXIT_AS_EXPECTED;
}
