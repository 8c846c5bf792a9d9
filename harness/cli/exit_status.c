/* Which exit status an error, a run or a comparison gives. */
#include "cli/command.h"

#include "support/text.h"

enum exit_status exit_status_of_error(const struct error *error)
{
    return error->kind == ERROR_BAD_INPUT ? EXIT_BAD_INPUT : EXIT_TROUBLE;
}

enum exit_status exit_status_of_run(const struct run *run)
{
    bool trouble = !run->complete;
    bool inconclusive = false;
    bool all_skipped = run->results.count > 0 || run->shards == 0;
    FOR_EACH (const struct result, result, run->results) {
        all_skipped = all_skipped && result->verdict == VERDICT_SKIP;
        if (result->expected)
            continue;
        if (result->baseline.was && change_is_regression(result->baseline.change))
            return EXIT_LEAK;
        if (result->baseline.is_unsettled && !result->known.entry) {
            inconclusive = true;
            continue;
        }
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

enum exit_status exit_status_of_comparison(const struct comparison *comparison, const struct run *after)
{
    bool trouble = !after->complete || after->results.count == 0;
    bool in_doubt = false;
    for (size_t i = 0; i < comparison->devices.count; i++)
        trouble = trouble || !comparison->devices.items[i].after;
    for (size_t i = 0; i < after->results.count; i++)
        trouble = trouble || text_equal(after->results.items[i].case_name, LISTING_CASE) ||
                  (after->results.items[i].verdict == VERDICT_ERROR && !after->results.items[i].expected);
    FOR_EACH (const struct result_pair, pair, comparison->results) {
        enum change change = pair->difference.change;
        /* Where nothing can be compared, the new result speaks for itself. */
        bool is_news = (change == CHANGE_ADDED || change == CHANGE_UNKNOWN) && !pair->after->expected &&
                       !rates_are_unsettled(result_outcome(pair->before), result_outcome(pair->after));
        if (change_is_regression(change) || (is_news && pair->after->verdict == VERDICT_LEAK))
            return EXIT_LEAK;
        trouble = trouble || (is_news && pair->after->verdict != VERDICT_INCONCLUSIVE);
        in_doubt = in_doubt || is_news || change == CHANGE_UNKNOWN;
    }
    if (trouble)
        return EXIT_TROUBLE;
    if (exit_status_of_run(after) == EXIT_ALL_SKIPPED)
        return EXIT_ALL_SKIPPED;
    return in_doubt ? EXIT_INCONCLUSIVE : EXIT_AS_EXPECTED;
}
