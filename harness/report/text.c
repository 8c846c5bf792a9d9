/* The report for a terminal. `clleak run` prints it a result at a time. */
#include "report/formats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/phrases.h"
#include "report/problems.h"
#include "support/files.h"
#include "support/text.h"

enum {
    LABEL_WIDTH = 5,
    ANSWER_WIDTH = 46,
    WIDEST_TITLE = 60,
    MOST_PROBLEMS = 10
};

static const char detail_indent[] = "         ";

struct text_report text_report_begin(FILE *stream, const char *folder, size_t longest_title)
{
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return (struct text_report){
        .stream = stream,
        .folder = folder,
        .title_width = longest_title < WIDEST_TITLE ? (int)longest_title : WIDEST_TITLE,
        .colour =
            isatty(fileno(stream)) && !(no_colour && *no_colour) && terminal && !text_equal(terminal, "dumb"),
    };
}

static void print_padded(FILE *stream, const char *text, int width)
{
    text_print_safely(stream, text);
    size_t length = strlen(text);
    fprintf(stream, "%*s  ", length < (size_t)width ? width - (int)length : 0, "");
}

static void print_label(const struct text_report *report, const struct result *result)
{
    const char *colour = "\033[1;31m";
    if (result->verdict == VERDICT_INCONCLUSIVE)
        colour = "\033[33m";
    else if (result->expected)
        colour = result->verdict == VERDICT_PASS ? "\033[32m" : "\033[36m";
    fprintf(report->stream, "  %s%-*s%s  ", report->colour ? colour : "", LABEL_WIDTH,
            result->expected ? verdict_names[result->verdict] : phrase_verdict(result),
            report->colour ? "\033[0m" : "");
}

static void print_trend(FILE *stream, const double floors[TREND_LENGTH])
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    enum {
        TALLEST = COUNT_OF(bars) - 1
    };
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (size_t i = 0; i < TREND_LENGTH; i++) {
        lowest = fmin(lowest, floors[i]);
        highest = fmax(highest, floors[i]);
    }
    fputs("  ", stream);
    for (size_t i = 0; i < TREND_LENGTH; i++) {
        double share = (floors[i] - lowest) / fmax(highest - lowest, 1);
        fputs(bars[(int)fmin(fmax(round(share * TALLEST), 0), TALLEST)], stream);
    }
}

static void note_unavailable(struct arena *arena, struct text_report *report, const struct result *result,
                             const char *line)
{
    FOR_EACH (struct unavailable_metric, metric, report->unavailable) {
        if (text_equal(metric->line, line)) {
            metric->results++;
            return;
        }
    }
    *APPEND(arena, &report->unavailable) = (struct unavailable_metric){line, result_label(arena, result), 1};
}

static void end_device(struct arena *arena, struct text_report *report)
{
    FOR_EACH (const struct unavailable_metric, metric, report->unavailable) {
        const char *where =
            metric->results > 1 ? arena_format(arena, " and %zu more", metric->results - 1) : "";
        text_print_line(report->stream, "  ",
                        metric->results == report->measured
                            ? metric->line
                            : arena_format(arena, "in %s%s, %s", metric->first_title, where, metric->line));
    }
    report->unavailable.items = NULL;
    report->unavailable.count = report->measured = 0;
    fputs(report->heading ? "\n" : "", report->stream);
}

static void print_heading(struct arena *arena, struct text_report *report, const struct device *device)
{
    const char *heading = phrase_device(arena, device);
    if (device->id)
        heading = arena_format(arena, "%s (%s)", heading, device->id);
    if (report->heading && text_equal(report->heading, heading))
        return;
    end_device(arena, report);
    text_print_line(report->stream, "", heading);
    report->heading = heading;
}

/* Why a leak or a failure needs no more than its line; NULL if it does. */
static const char *reason_to_be_brief(const struct result *result)
{
    if (!result->is_unnamed || !result->expected || result->verdict == VERDICT_PASS ||
        result->verdict == VERDICT_SKIP)
        return NULL;
    if (result->baseline.reasons.count > 0 || (result->known.is_by_rate_alone && result->known.is_users))
        return NULL;
    if (result->known.entry)
        return "known";
    return result_is_problem(result) ? "as in the baseline" : "intended";
}

static void print_details(struct arena *arena, const struct text_report *report, const struct result *result,
                          struct string_list left_out)
{
    struct string_list details = phrase_details(arena, result);
    if (!result->expected && result_is_for_the_vendor(result) && phrase_record_command(arena, result))
        *APPEND(arena, &details) =
            arena_format(arena, "for a reproducer, repeat it with: %s", phrase_record_command(arena, result));
    if (!result->expected && result_is_for_the_vendor(result))
        *APPEND(arena, &details) =
            arena_format(arena, "report it: %s", phrase_bundle_command(arena, result, report->folder));
    else if (!result->expected && result->folder)
        *APPEND(arena, &details) =
            arena_format(arena, "samples and output: %s", path_join(arena, report->folder, result->folder));
    for (size_t i = 0; i < details.count; i++)
        if (!list_contains(left_out, details.items[i]))
            text_print_line(report->stream, detail_indent, details.items[i]);
}

void text_report_result(struct arena *arena, struct text_report *report, const struct result *result)
{
    FILE *stream = report->stream;
    print_heading(arena, report, &result->device);
    print_label(report, result);
    print_padded(stream, result_label(arena, result), report->title_width);
    if (verdict_is_decided(result->verdict)) {
        print_padded(stream, phrase_answer(arena, result), ANSWER_WIDTH);
        fprintf(stream, "%14s", phrase_length(arena, result));
    } else {
        text_print_safely(stream, phrase_answer(arena, result));
    }
    enum metric leak = leading_leak(result);
    if (result->verdict == VERDICT_LEAK && leak < METRIC_COUNT && result->trends[leak].known)
        print_trend(stream, result->trends[leak].floors);
    const char *brief = reason_to_be_brief(result);
    fprintf(stream, "%s%s%s\n", brief ? "  " : "", brief ? brief : "",
            brief && result_caveat(result) ? "; " SHORT_CAVEAT : "");

    struct string_list unavailable = phrase_unavailable(arena, result);
    report->measured += result->cycles > 0;
    for (size_t i = 0; i < unavailable.count; i++)
        note_unavailable(arena, report, result, unavailable.items[i]);
    if (!brief)
        print_details(arena, report, result, unavailable);
}

static void print_problem(struct arena *arena, const struct text_report *report, struct problem problem)
{
    const struct result *result = problem.items[0];
    print_label(report, result);
    text_print_line(
        report->stream, "",
        arena_format(arena, "%s%s%s: %s%s%s", result_label(arena, result),
                     result->device.id ? arena_format(arena, " on %s", result->device.id) : "",
                     problem.count > 1 ? arena_format(arena, " and %zu more", problem.count - 1) : "",
                     phrase_answer(arena, result), result->verdict == VERDICT_LEAK ? "; cause: " : "",
                     result->verdict == VERDICT_LEAK ? cause_names[result->blame.cause] : ""));
}

static void print_next_step(struct arena *arena, const struct text_report *report,
                            const struct result *result)
{
    struct next_step next = {"see the plots with",
                             arena_format(arena, "clleak report %s --format html -o report.html",
                                          text_as_shell_word(arena, report->folder))};
    if (result)
        next = phrase_next_step(arena, result, report->folder);
    if (next.words)
        text_print_line(report->stream, "Next: ",
                        next.command ? arena_format(arena, "%s %s", next.words, next.command) : next.words);
}

void text_report_end(struct arena *arena, struct text_report *report, const struct run *run)
{
    FILE *stream = report->stream;
    end_device(arena, report);
    text_print_list(stream, "", phrase_run_notes(arena, run));
    fprintf(stream, "%s. Results: ", phrase_totals(arena, run));
    text_print_line(stream, "", report->folder);

    struct problems problems = problems_of_run(arena, run);
    size_t unexpected = 0;
    while (unexpected < problems.count && !problems.items[unexpected].items[0]->expected)
        unexpected++;
    bool has_cycles = false;
    FOR_EACH (const struct result, result, run->results)
        has_cycles = has_cycles || result->cycles > 0;
    if (unexpected == 0 && !has_cycles)
        return;
    struct string_list regressions = phrase_regressions(arena, run, report->folder);
    if (regressions.count > 0) {
        text_print_list(stream, "", report->has_shown_regressions ? (struct string_list){0} : regressions);
    } else if (run->results.count > 1 && (unexpected > 0 || run->complete)) {
        fputs(unexpected > 0 ? "Needs attention:\n" : "Nothing needs attention.\n", stream);
        for (size_t i = 0; i < unexpected && i < MOST_PROBLEMS; i++)
            print_problem(arena, report, problems.items[i]);
        if (unexpected > MOST_PROBLEMS)
            fprintf(stream, "  and %zu more, which are shown above\n", unexpected - MOST_PROBLEMS);
    }
    print_next_step(arena, report, unexpected > 0 ? problems.items[0].items[0] : NULL);
}

static bool is_clean_test(const struct result *result)
{
    return result->kind == RESULT_TEST && !result_is_problem(result) && !result->known.entry;
}

static void print_clean_tests(struct arena *arena, struct text_report *report, const struct run *run)
{
    const struct result *first = NULL;
    size_t passed = 0;
    size_t skipped = 0;
    size_t holding = 0;
    size_t too_short = 0;
    size_t with_warning = 0;
    size_t without_heap = 0;
    FOR_EACH (const struct result, result, run->results) {
        if (!is_clean_test(result))
            continue;
        bool has_passed = result->verdict == VERDICT_PASS;
        first = !first || (has_passed && passed == 0) ? result : first;
        passed += has_passed;
        skipped += !has_passed;
        holding += has_passed && result->unreleased.count + result->heap_left.count > 0;
        too_short += has_passed && result->call_counts.count > 0 && result_counts_runs_of_a_test(result);
        with_warning += result->advice.count > 0;
        without_heap += has_passed && result->metrics[METRIC_HEAP].unavailable;
    }
    if (!first)
        return;
    if (!report->heading)
        print_heading(arena, report, &first->device);
    print_label(report, first);
    fprintf(report->stream, "%zu %s", passed, passed == 1 ? "test is clean" : "tests are clean");
    if (skipped > 0)
        fprintf(report->stream, "; %zu skipped or excused", skipped);
    if (holding > 0)
        fprintf(report->stream, "; the HTML report lists what %zu of them left", holding);
    if (with_warning > 0)
        fprintf(report->stream, "; it has a warning for %zu", with_warning);
    if (too_short > 0)
        fprintf(report->stream, "; growth was not judged in %zu, for lack of cycles", too_short);
    if (without_heap > 0)
        fprintf(report->stream, "; the heap of %zu was not judged", without_heap);
    fputc('\n', report->stream);
}

void report_as_text(struct arena *arena, FILE *stream, const struct run *run, const char *folder)
{
    size_t longest_title = 0;
    for (size_t i = 0; i < run->results.count; i++) {
        size_t length = strlen(result_label(arena, &run->results.items[i]));
        longest_title =
            length > longest_title && !is_clean_test(&run->results.items[i]) ? length : longest_title;
    }
    struct text_report report = text_report_begin(stream, folder, longest_title);
    struct string_list regressions = phrase_regressions(arena, run, folder);
    report.has_shown_regressions = regressions.count > 0;
    text_print_list(stream, "", regressions);
    fputs(report.has_shown_regressions ? "\n" : "", stream);
    for (size_t i = 0; i < run->results.count; i++)
        if (!is_clean_test(&run->results.items[i]))
            text_report_result(arena, &report, &run->results.items[i]);
    print_clean_tests(arena, &report, run);
    text_report_end(arena, &report, run);
}
