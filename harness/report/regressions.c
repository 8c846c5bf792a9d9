/* The first screen of a run that its baseline fails. */
#include "report/phrases.h"

#include <string.h>

#include "expect/comparison.h"
#include "expect/site.h"
#include "report/problems.h"
#include "support/files.h"
#include "support/text.h"

enum {
    MOST_NAMED = 13 /* which fill a screen of 24 lines, after the one that is shown in full */
};

static void add(struct arena *arena, struct string_list *lines, const char *label, const char *text)
{
    *APPEND(arena, lines) = arena_format(arena, "  %-10s %s", label, text);
}

static const char *title_of(struct arena *arena, const struct result *result)
{
    return result->baseline.sequence ? result->baseline.sequence : result_title(arena, result);
}

static const char *change_in_words(const struct result *result)
{
    if (result->baseline.has_only_lost)
        return "Less is measured";
    if (change_is_regression(result->baseline.change))
        return result->baseline.change == CHANGE_REGRESSED ? "Regressed" : "Worse";
    return result->baseline.change == CHANGE_ADDED ? "New" : "Not shown to be as before";
}

/* With the flags that repeat it, but for the driver that each commit builds. */
static const char *bisect_command(struct arena *arena, const struct run *run, const struct result *result,
                                  const char *folder)
{
    const char *name = result->baseline.sequence ? result->baseline.sequence : result->case_name;
    if (result_is_of_own_case(result) && result->source)
        name = path_join(arena, folder, result->source);
    const char *flags = strstr(result->command, " --device ");
    /* Only the baseline tells a good commit from a bad one where the case or its row had a problem before. */
    bool needs_baseline =
        run->baseline_folder && (result->baseline.change == CHANGE_WORSE || result->kind == RESULT_SEQUENCE);
    return arena_format(arena, "git bisect run ci/bisect --build BUILD_COMMAND %s --icd BUILT_DRIVER%s%s%s",
                        text_as_shell_word(arena, name), flags ? flags : "",
                        needs_baseline ? " --baseline " : "",
                        needs_baseline ? text_as_shell_word(arena, run->baseline_folder) : "");
}

static void add_in_full(struct arena *arena, struct string_list *lines, const struct run *run,
                        const struct result *result, const char *folder)
{
    *APPEND(arena, lines) = arena_format(arena, "%s: %s, %s", change_in_words(result),
                                         title_of(arena, result), phrase_device(arena, &result->device));
    struct string_list reasons = phrase_baseline_reasons(arena, result);
    for (size_t i = 0; i < reasons.count; i++)
        add(arena, lines, i == 0 ? "what:" : "", reasons.items[i]);
    if (!result->baseline.has_only_lost)
        add(arena, lines, "was:", result->baseline.was);
    if (!result->baseline.has_only_lost || result->reason)
        add(arena, lines, "now:",
            arena_format(arena, "%s, %s", verdict_names[result->verdict], phrase_answer(arena, result)));
    add(arena, lines,
        "driver:", result->baseline.driver_change ? result->baseline.driver_change : "the same build");
    if (result->command)
        add(arena, lines, "reproduce:", result->command);
    if (result->command && change_is_regression(result->baseline.change))
        add(arena, lines, "bisect:", bisect_command(arena, run, result, folder));
    if (!result->baseline.has_only_lost && result->verdict != VERDICT_INCONCLUSIVE &&
        result->verdict != VERDICT_SKIP)
        add(arena, lines, "accept:",
            arena_format(arena, "clleak accept %s %s", text_as_shell_word(arena, folder),
                         text_as_shell_word(arena, result->case_name)));
}

static const char *in_one_line(struct arena *arena, const struct result *result)
{
    const char *start = arena_format(arena, "%s: %s", change_in_words(result), title_of(arena, result));
    if (result->baseline.has_only_lost && result->baseline.lost.count > 0)
        return arena_format(arena, "%s: %s", start, *result->baseline.lost.items);
    struct findings sites = result_sites(arena, result);
    return arena_format(arena, "%s: %s%s%s; was %s", start, phrase_answer(arena, result),
                        sites.count > 0 ? " in " : "",
                        sites.count > 0 ? site_describe(arena, sites.items) : "", result->baseline.was);
}

struct results_to_show {
    const struct result **items;
    size_t count;
};

static void add_results(struct arena *arena, struct problems problems, bool are_of_explore,
                        bool are_regressions, struct results_to_show *results)
{
    FOR_EACH (const struct problem, problem, problems)
        FOR_EACH (const struct result *, each, *problem)
            if (!(*each)->expected && (*each)->baseline.was &&
                result_is_of_explore(*each) == are_of_explore &&
                change_is_regression((*each)->baseline.change) == are_regressions)
                *APPEND(arena, results) = *each;
}

struct string_list phrase_regressions(struct arena *arena, const struct run *run, const char *folder)
{
    struct problems problems = problems_of_run(arena, run);
    struct results_to_show results = {0};
    /* One mistake shows in many sequences of explore, and a case of the catalogue says more plainly what it
     * is. */
    add_results(arena, problems, false, true, &results);
    add_results(arena, problems, true, true, &results);
    add_results(arena, problems, false, false, &results);
    add_results(arena, problems, true, false, &results);
    struct string_list lines = {0};
    if (results.count > 0)
        add_in_full(arena, &lines, run, results.items[0], folder);
    for (size_t i = 1; i < results.count && i <= MOST_NAMED; i++)
        *APPEND(arena, &lines) = in_one_line(arena, results.items[i]);
    if (results.count > MOST_NAMED + 1)
        *APPEND(arena, &lines) = arena_format(arena, "There are %zu more.", results.count - MOST_NAMED - 1);
    return lines;
}
