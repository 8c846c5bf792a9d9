/* The report for a terminal. `clleak run` prints it a result at a time. */
#include "report/formats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/phrases.h"
#include "support/files.h"
#include "support/text.h"

enum {
    LABEL_WIDTH = 5,
    ANSWER_WIDTH = 46,
    WIDEST_TITLE = 60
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

static void print_heading(struct arena *arena, struct text_report *report, const struct device *device)
{
    const char *heading = phrase_device(arena, device);
    if (device->id)
        heading = arena_format(arena, "%s (%s)", heading, device->id);
    if (report->heading && text_equal(report->heading, heading))
        return;
    fputs(report->heading ? "\n" : "", report->stream);
    text_print_line(report->stream, "", heading);
    report->heading = heading;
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
    fputc('\n', stream);

    struct string_list details = phrase_details(arena, result);
    bool is_vendors = result->verdict == VERDICT_CRASH || result->verdict == VERDICT_TIMEOUT ||
                      result_has_cause(result, CAUSE_DRIVER);
    if (!result->expected && is_vendors &&
        (result->source || (result->cycle && result->verdict == VERDICT_LEAK)))
        *APPEND(arena, &details) =
            arena_format(arena, "report it: clleak bundle %s %s", text_as_shell_word(arena, report->folder),
                         text_as_shell_word(arena, result->case_name));
    else if (!result->expected && result->folder)
        *APPEND(arena, &details) =
            arena_format(arena, "samples and output: %s", path_join(arena, report->folder, result->folder));
    text_print_list(stream, detail_indent, details);
}

void text_report_end(struct arena *arena, const struct text_report *report, const struct run *run)
{
    FILE *stream = report->stream;
    fputs(report->heading ? "\n" : "", stream);
    text_print_list(stream, "", phrase_run_notes(arena, run));
    fprintf(stream, "%s. Results: ", phrase_totals(arena, run));
    text_print_line(stream, "", report->folder);
}

void report_as_text(struct arena *arena, FILE *stream, const struct run *run, const char *folder)
{
    size_t longest_title = 0;
    for (size_t i = 0; i < run->results.count; i++) {
        size_t length = strlen(result_label(arena, &run->results.items[i]));
        longest_title = length > longest_title ? length : longest_title;
    }
    struct text_report report = text_report_begin(stream, folder, longest_title);
    for (size_t i = 0; i < run->results.count; i++)
        text_report_result(arena, &report, &run->results.items[i]);
    text_report_end(arena, &report, run);
}
