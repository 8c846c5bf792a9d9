#include "report/phrases.h"

#include "support/text.h"
#include "support/units.h"

const char no_execute_explained[] =
    "With --no-execute, data was not checked, so nothing shows that the device ran its commands.";

const char *phrase_device(struct arena *arena, const struct device *device)
{
    if (!device->platform)
        return device->name;
    return arena_format(arena, "%s %s on %s%s%s", device->platform,
                        device->driver_version ? device->driver_version : "", device->name,
                        device->machine ? arena_format(arena, " in %s", device->machine) : "",
                        device->no_execute ? " [" NO_EXECUTE_NOTE "]" : "");
}

static bool shows(const struct result *result, enum metric metric, enum verdict verdict)
{
    const struct assessment *assessment = &result->metrics[metric];
    return !metric_info[metric].is_evidence_only && assessment_is(assessment, verdict) &&
           assessment->has_growth;
}

enum metric leading_leak(const struct result *result)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric != METRIC_OBJECTS && shows(result, metric, VERDICT_LEAK))
            return metric;
    return shows(result, METRIC_OBJECTS, VERDICT_LEAK) ? METRIC_OBJECTS : METRIC_COUNT;
}

static const char *name_of(const struct result *result, enum metric metric)
{
    return metric == METRIC_DEVICE_MEMORY && result->memory_source.is_device_wide
               ? "device_memory (device-wide)"
               : metric_info[metric].name;
}

static bool is_against_time(const struct result *result)
{
    return result->is_against_time && result->cycles_per_second > 0;
}

const char *phrase_cycle(const struct result *result)
{
    return result->kind == RESULT_LOG ? "row" : "cycle";
}

const char *phrase_moment(struct arena *arena, const struct result *result, uint64_t cycles)
{
    if (is_against_time(result))
        return arena_format(arena, "%s", format_duration((double)cycles / result->cycles_per_second).text);
    return arena_format(arena, "%s %s%s", format_count(cycles).text, phrase_cycle(result),
                        cycles == 1 ? "" : "s");
}

const char *phrase_length(struct arena *arena, const struct result *result)
{
    return phrase_moment(arena, result, result->cycles);
}

static const char *phrase_rate(struct arena *arena, const struct result *result, enum metric metric)
{
    double rate = result->metrics[metric].growth.per_cycle;
    if (is_against_time(result))
        return arena_format(arena, "%s +%s/s", name_of(result, metric),
                            metric_format(metric, rate * result->cycles_per_second).text);
    return arena_format(arena, "%s +%s/%s", name_of(result, metric), metric_format(metric, rate).text,
                        phrase_cycle(result));
}

static const char *phrase_leak(struct arena *arena, const struct result *result)
{
    struct string_list rates = {0};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        /* Address space grows with any memory, and says nothing new then. */
        bool is_implied = metric == METRIC_MAPPED && leading_leak(result) != METRIC_MAPPED;
        if (shows(result, metric, VERDICT_LEAK) && !is_implied)
            *APPEND(arena, &rates) = phrase_rate(arena, result, metric);
    }
    return rates.count > 0 ? text_join(arena, rates, ", ") : "references are unreleased at exit";
}

static const char *phrase_pass(struct arena *arena, const struct result *result)
{
    if (result_counts_runs_of_a_test(result))
        return "it loses nothing, and was not seen to keep more each time";
    struct string_list bounds = {0};
    double scale = is_against_time(result) ? result->cycles_per_second : 1;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_info[metric].is_bytes && shows(result, metric, VERDICT_PASS) &&
            (metric_info[metric].is_memory_in_use || bounds.count == 0))
            *APPEND(arena, &bounds) =
                arena_format(arena, "%s < %s/%s", name_of(result, metric),
                             format_bytes_bound(scale * result->metrics[metric].growth.high).text,
                             is_against_time(result) ? "s" : phrase_cycle(result));
    return bounds.count > 0 ? text_join(arena, bounds, ", ") : "no count goes on rising";
}

const char *phrase_answer(struct arena *arena, const struct result *result)
{
    if (result->verdict == VERDICT_LEAK)
        return phrase_leak(arena, result);
    if (result->verdict == VERDICT_PASS)
        return result->coverage.count > 0 ? result->coverage.items[0] : phrase_pass(arena, result);
    return result->reason ? result->reason : "";
}

static void add_leak_details(struct arena *arena, const struct result *result, struct string_list *details)
{
    FOR_EACH (const struct cause_share, share, result->causes) {
        const char *cost = result->causes.count > 1 && share->per_cycle >= 0
                               ? arena_format(arena, " (%s a cycle)", format_bytes(share->per_cycle).text)
                               : "";
        *APPEND(arena, details) = arena_format(arena, "%s%s: %s", cause_names[share->cause], cost,
                                               share->reason ? share->reason : "");
    }
    if (result->causes.count > 0 &&
        result->causes.unexplained >
            (1 - LEAST_EXPLAINED_SHARE) * result->metrics[METRIC_HEAP].growth.per_cycle)
        *APPEND(arena, details) = arena_format(arena, "unexplained: %s of heap a cycle",
                                               format_bytes(result->causes.unexplained).text);
    if (result->causes.count == 0 && result->blame.reason)
        *APPEND(arena, details) =
            arena_format(arena, "%s: %s", cause_names[result->blame.cause], result->blame.reason);
    phrase_findings(arena, result, details);
    if (result->fix)
        *APPEND(arena, details) =
            arena_format(arena, "%s: %s", result->intended ? "intended; the fix" : "the fix", result->fix);
    if (result->limit)
        *APPEND(arena, details) = arena_format(arena, "stopped early: %s", result->limit);
    if (result->teardown.reason)
        *APPEND(arena, details) = arena_format(arena, "also %s: %s", verdict_names[result->teardown.verdict],
                                               result->teardown.reason);
    if (!result->intended && !result_counts_runs_of_a_test(result))
        phrase_outlook(arena, result, details);
}

static const char *phrase_known(struct arena *arena, const struct result *result)
{
    const struct known_match *known = &result->known;
    if (known->status == KNOWN_FIXED)
        return arena_format(arena, "fixed: the known problem at %s no longer occurs", known->entry);
    if (known->status != KNOWN_AS_LISTED)
        return arena_format(arena, "%s the known %s at %s: %s",
                            known->status == KNOWN_UNSURE ? "perhaps" : "worse than",
                            verdict_names[result->verdict], known->entry, known->reason ? known->reason : "");
    const char *by_what = !known->is_by_rate_alone          ? ""
                          : result->verdict == VERDICT_LEAK ? ", matched by rate alone"
                                                            : ", matched by name alone";
    return arena_format(arena, "known %s (%s%s)%s%s", verdict_names[result->verdict], known->entry, by_what,
                        known->note ? ": " : "", known->note ? known->note : "");
}

static void add_small_growth(struct arena *arena, const struct result *result, struct string_list *details)
{
    const struct assessment *heap = &result->metrics[METRIC_HEAP];
    if (result->findings.count == 0)
        return;
    const char *title =
        result->verdict == VERDICT_INCONCLUSIVE ? "not yet proven to be a leak" : "too little to call a leak";
    bool has_rate = heap->has_growth && heap->growth.per_cycle >= 1;
    *APPEND(arena, details) = arena_format(arena, "%s:%s%s", title, has_rate ? " " : "",
                                           has_rate ? phrase_rate(arena, result, METRIC_HEAP) : "");
    phrase_findings(arena, result, details);
}

static const char *phrase_filling(struct arena *arena, const struct result *result)
{
    struct filling filling = result->metrics[METRIC_RSS].filling;
    bool by_time = is_against_time(result);
    return arena_format(arena,
                        "not counted: %s a %s of rss fill mappings of fixed size, which have %s of room left",
                        format_bytes(filling.per_cycle * (by_time ? result->cycles_per_second : 1)).text,
                        by_time ? "second" : "cycle", format_bytes(filling.room).text);
}

/* Whether only the baseline makes the result expected. */
static bool is_as_in_baseline(const struct result *result)
{
    bool is_listed = result->known.entry && result->known.status == KNOWN_AS_LISTED;
    return result->baseline.was && result->expected && !is_listed && result->verdict != VERDICT_SKIP &&
           result->verdict != (result->intended ? VERDICT_LEAK : VERDICT_PASS);
}

struct string_list phrase_baseline_reasons(struct arena *arena, const struct result *result)
{
    struct string_list lines = {0};
    for (size_t i = 0; i < result->baseline.reasons.count; i++)
        *APPEND(arena, &lines) = result->baseline.reasons.items[i];
    if (result->baseline.is_unsettled && lines.count == 0)
        *APPEND(arena, &lines) =
            "the two rates are too uncertain to compare; if this one is as expected, make it the baseline";
    for (size_t i = 0; i < result->baseline.lost.count; i++)
        *APPEND(arena, &lines) =
            arena_format(arena, "no longer measured: %s", result->baseline.lost.items[i]);
    return lines;
}

struct string_list phrase_expectations(struct arena *arena, const struct result *result)
{
    struct string_list lines = {0};
    if (result->baseline.was && (result->baseline.change != CHANGE_SAME || is_as_in_baseline(result)))
        *APPEND(arena, &lines) = arena_format(arena, "against the baseline: %s (%s)",
                                              change_names[result->baseline.change], result->baseline.was);
    struct string_list reasons = phrase_baseline_reasons(arena, result);
    for (size_t i = 0; i < reasons.count; i++)
        *APPEND(arena, &lines) = reasons.items[i];
    if (result->known.entry)
        *APPEND(arena, &lines) = phrase_known(arena, result);
    if (result->known.is_by_rate_alone && result->known.is_users &&
        result->findings.count + result->screened.count > 0)
        *APPEND(arena, &lines) =
            "another leak could hide behind that entry, until clleak accept adds the site";
    return lines;
}

struct string_list phrase_unavailable(struct arena *arena, const struct result *result)
{
    struct string_list lines = {0};
    bool is_gpu = result->device.type && !device_is_cpu(&result->device);
    for (enum metric metric = 0; metric < METRIC_COUNT && result->cycles > 0; metric++) {
        bool matters = result->kind != RESULT_SCREENING && !metric_info[metric].is_evidence_only &&
                       result->kind != RESULT_LOG && (metric != METRIC_DEVICE_MEMORY || is_gpu);
        if (result_counts_runs_of_a_test(result))
            matters =
                verdict_is_decided(result->verdict) && (metric == METRIC_HEAP || metric == METRIC_OBJECTS);
        if (result->metrics[metric].unavailable && matters && !result->metrics[metric].was_not_recorded)
            *APPEND(arena, &lines) = arena_format(arena, "%s is unavailable: %s", metric_info[metric].name,
                                                  result->metrics[metric].unavailable);
    }
    return lines;
}

static void add_search_details(struct arena *arena, const struct result *result, struct string_list *details)
{
    enum {
        FRAMES_SHOWN = 2
    };
    for (size_t i = 1; i < result->coverage.count; i++)
        *APPEND(arena, details) = result->coverage.items[i];
    if (result->backtrace.count > 0)
        *APPEND(arena, details) = arena_format(
            arena, "stopped in %s",
            text_join(arena, stack_texts(arena, result->backtrace, FRAMES_SHOWN), ", called by "));
    if (result->kind == RESULT_SEQUENCE && result->source && result->sequences.count > 1)
        *APPEND(arena, details) = arena_format(arena, "the same stack showed in %s sequences, such as %s",
                                               format_count(result->sequences.count).text,
                                               result->sequences.items[result->sequences.count - 1]);
}

struct string_list phrase_details(struct arena *arena, const struct result *result)
{
    struct string_list details = phrase_expectations(arena, result);
    if (result->cycle)
        *APPEND(arena, &details) = result->summary ? result->summary : result->cycle;
    phrase_log_figures(arena, result, &details);
    add_search_details(arena, result, &details);
    if (result->has_memory_verdict)
        *APPEND(arena, &details) =
            arena_format(arena, "memory until then: %s after %s%s%s", verdict_names[result->memory_verdict],
                         phrase_length(arena, result), result->memory_verdict == VERDICT_PASS ? ", " : "",
                         result->memory_verdict == VERDICT_PASS ? phrase_pass(arena, result) : "");
    if (result->verdict == VERDICT_LEAK)
        add_leak_details(arena, result, &details);
    else if (result_is_of_a_program(result))
        add_small_growth(arena, result, &details);
    if (result_caveat(result))
        *APPEND(arena, &details) = result_caveat(result);
    const char *in_kernel = phrase_kernel_memory(arena, result);
    if (in_kernel)
        *APPEND(arena, &details) = in_kernel;
    phrase_all_unreleased(arena, result, &details);
    phrase_heap_left(arena, result, &details);
    if (result->metrics[METRIC_RSS].filling.per_cycle > result->metrics[METRIC_RSS].tolerance / 2)
        *APPEND(arena, &details) = phrase_filling(arena, result);
    if (result->intended && (result->verdict == VERDICT_PASS || result->verdict == VERDICT_INCONCLUSIVE))
        *APPEND(arena, &details) = "this case leaks on purpose, but no leak was measured";

    for (size_t i = 0; i < result->advice.count; i++)
        *APPEND(arena, &details) = arena_format(arena, "warning: %s", result->advice.items[i]);

    struct string_list unavailable = phrase_unavailable(arena, result);
    for (size_t i = 0; i < unavailable.count; i++)
        *APPEND(arena, &details) = unavailable.items[i];
    for (enum metric metric = 0; metric < METRIC_COUNT && result->cycles > 0; metric++) {
        const struct assessment *assessment = &result->metrics[metric];
        if (result->verdict == VERDICT_INCONCLUSIVE && shows(result, metric, VERDICT_INCONCLUSIVE) &&
            (!result_is_of_a_program(result) || metric == METRIC_HEAP || metric == METRIC_RSS ||
             assessment->growth.low > assessment->tolerance))
            *APPEND(arena, &details) =
                arena_format(arena, "%s is between %s and %s a %s; the tolerance is %s",
                             metric_info[metric].name, metric_format(metric, assessment->growth.low).text,
                             metric_format(metric, assessment->growth.high).text, phrase_cycle(result),
                             metric_format(metric, assessment->tolerance).text);
    }
    return details;
}

struct string_list phrase_stacks(struct arena *arena, const struct result *result, size_t most_stacks,
                                 size_t most_frames)
{
    struct string_list lines = {0};
    for (size_t i = 0, shown = 0; i < result->findings.count && shown < most_stacks; i++) {
        const struct finding *finding = &result->findings.items[i];
        if (finding->stack.count == 0)
            continue;
        shown++;
        *APPEND(arena, &lines) = phrase_finding(arena, finding);
        for (size_t frame = 0; frame < finding->stack.count && frame <= most_frames; frame++)
            *APPEND(arena, &lines) =
                arena_format(arena, "    %s",
                             frame < most_frames ? frame_text(arena, &finding->stack.items[frame]) : "...");
    }
    return lines;
}

const char *phrase_verdict(const struct result *result)
{
    static const char *const unexpected[VERDICT_COUNT] = {"MISS",  "LEAK",  "inconclusive", "skip",
                                                          "ERROR", "CRASH", "TIMEOUT"};
    static const char *const known[VERDICT_COUNT] = {"fixed",       "known leak",  "inconclusive", "skip",
                                                     "known error", "known crash", "known timeout"};
    if (!result->expected)
        return result->baseline.has_only_lost                         ? "LOST"
               : result->verdict == VERDICT_PASS && !result->intended ? "pass"
                                                                      : unexpected[result->verdict];
    return (result->known.entry || is_as_in_baseline(result) ? known : verdict_names)[result->verdict];
}

const char *phrase_headline(struct arena *arena, const struct run *run)
{
    static const char *const nouns[VERDICT_COUNT][2] = {
        [VERDICT_PASS] = {"intended leak that was not seen", "intended leaks that were not seen"},
        [VERDICT_LEAK] = {"unexpected leak", "unexpected leaks"},
        [VERDICT_INCONCLUSIVE] = {"inconclusive result", "inconclusive results"},
        [VERDICT_SKIP] = {"skip", "skips"},
        [VERDICT_ERROR] = {"error", "errors"},
        [VERDICT_CRASH] = {"crash", "crashes"},
        [VERDICT_TIMEOUT] = {"timeout", "timeouts"},
    };
    size_t unexpected[VERDICT_COUNT] = {0};
    size_t judged = 0;
    size_t losses = 0;
    for (size_t i = 0; i < run->results.count; i++) {
        const struct result *result = &run->results.items[i];
        losses += result->baseline.has_only_lost;
        unexpected[result->verdict] += !result->expected && !result->baseline.has_only_lost;
        judged += run->results.items[i].verdict != VERDICT_SKIP;
    }
    struct string_list parts = {0};
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (unexpected[verdict] > 0 && (verdict == VERDICT_LEAK || unexpected[VERDICT_LEAK] == 0))
            *APPEND(arena, &parts) =
                arena_format(arena, "%zu %s", unexpected[verdict], nouns[verdict][unexpected[verdict] > 1]);
    if (losses > 0)
        *APPEND(arena, &parts) =
            arena_format(arena, "%zu loss%s of coverage", losses, losses > 1 ? "es" : "");
    if (parts.count > 0)
        return text_join(arena, parts, ", ");
    if (!run->complete)
        return "The run did not finish";
    return judged > 0 ? "Nothing unexpected" : "Nothing was measured";
}

struct string_list phrase_run_notes(struct arena *arena, const struct run *run)
{
    struct string_list notes = phrase_scaling(arena, run);
    for (size_t i = 0; i < run->notes.count; i++)
        *APPEND(arena, &notes) = run->notes.items[i];
    for (size_t i = 0; i < run->results.count; i++) {
        if (run->results.items[i].device.no_execute) {
            *APPEND(arena, &notes) = no_execute_explained;
            break;
        }
    }
    if (run->left_out.count > 0)
        *APPEND(arena, &notes) = arena_format(
            arena, "Left out as too slow for this profile; name them, or use --profile nightly: %s",
            text_join(arena, run->left_out, " "));
    if (!run->complete)
        *APPEND(arena, &notes) = "The run did not finish, so results are missing.";
    return notes;
}

enum tally {
    PASSED,
    FIXED,
    INTENDED,
    KNOWN,
    UNCHANGED,
    UNSEEN,
    LEAKED,
    INCONCLUSIVE,
    ERRED,
    CRASHED,
    TIMED_OUT,
    SKIPPED,
    TALLY_COUNT
};

static enum tally tally_of(const struct result *result)
{
    static const enum tally by_verdict[VERDICT_COUNT] = {
        [VERDICT_PASS] = PASSED,       [VERDICT_LEAK] = LEAKED, [VERDICT_INCONCLUSIVE] = INCONCLUSIVE,
        [VERDICT_SKIP] = SKIPPED,      [VERDICT_ERROR] = ERRED, [VERDICT_CRASH] = CRASHED,
        [VERDICT_TIMEOUT] = TIMED_OUT,
    };
    if (is_as_in_baseline(result))
        return UNCHANGED;
    if (result->known.entry && result->known.status == KNOWN_FIXED)
        return FIXED;
    if (result->known.entry && result->known.status == KNOWN_AS_LISTED &&
        !(result->baseline.was && !result->expected))
        return KNOWN;
    if (result->intended && result->verdict == VERDICT_LEAK)
        return INTENDED;
    return result->intended && result->verdict == VERDICT_PASS ? UNSEEN : by_verdict[result->verdict];
}

const char *phrase_totals(struct arena *arena, const struct run *run)
{
    static const char *const words[TALLY_COUNT] = {
        [PASSED] = "passed",
        [FIXED] = "fixed",
        [INTENDED] = "leaked as intended",
        [KNOWN] = "known",
        [UNCHANGED] = "no worse than in the baseline",
        [UNSEEN] = "did not show the intended leak",
        [LEAKED] = "leaked",
        [INCONCLUSIVE] = "inconclusive",
        [ERRED] = "gave an error",
        [CRASHED] = "crashed",
        [TIMED_OUT] = "timed out",
        [SKIPPED] = "skipped",
    };
    size_t counts[TALLY_COUNT] = {0};
    for (size_t i = 0; i < run->results.count; i++)
        counts[tally_of(&run->results.items[i])]++;
    struct string_list parts = {0};
    for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
        if (counts[tally] > 0)
            *APPEND(arena, &parts) = arena_format(arena, "%zu %s", counts[tally], words[tally]);
    return parts.count > 0 ? text_join(arena, parts, ", ") : "no results";
}
