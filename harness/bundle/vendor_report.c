/* REPORT.md: the text that a user pastes into the vendor's tracker. */
#include "bundle/parts.h"

#include <string.h>

#include "report/markup.h"
#include "report/phrases.h"
#include "store/folder.h"
#include "store/vendor.h"
#include "support/files.h"
#include "support/text.h"

enum {
    STACKS_SHOWN = 5,
    FRAMES_SHOWN = 16
};

static const char *driver_name(struct arena *arena, const struct device *device)
{
    if (!device->platform)
        return device->name;
    return arena_format(arena, "%s %s", device->platform,
                        device->driver_version ? device->driver_version : "");
}

static void put_summary(struct arena *arena, FILE *stream, const struct vendor_report *report)
{
    const struct result *result = report->run->results.items;
    const struct vendor *vendor = vendor_of(&result->device);
    bool is_leak = result->verdict == VERDICT_LEAK;
    fprintf(stream, "# %s: %s in %s%s\n\n", as_markdown(arena, driver_name(arena, &result->device)),
            is_leak ? "leak" : verdict_names[result->verdict],
            as_markdown(arena, result_title(arena, result)),
            is_leak ? arena_format(arena, " (%s)", phrase_answer(arena, result)) : "");
    fprintf(stream, "> File this with %s, at %s, and attach the archive. %s\n\n", vendor->name, vendor->where,
            vendor->also ? vendor->also : "");
    if (result->device.no_execute)
        fprintf(stream, "%s\n\n", no_execute_explained);
    if (result_caveat(result))
        fprintf(stream,
                "**This may not be a conformance bug:** %s. See \"Event Objects\" in that specification, on "
                "a command "
                "whose execution is terminated.\n\n",
                result_caveat(result));
    fprintf(stream, "## Expected\n\n%s\n\n## Actual\n\n",
            result_is_of_a_program(result)
                ? "Memory levels off while the program runs."
                : as_markdown(arena, result->summary ? result->summary : "The driver lists its devices."));
    if (!is_leak)
        fprintf(stream, "%s\n", as_markdown(arena, result->reason));
    for (enum metric metric = 0; is_leak && metric < METRIC_COUNT; metric++) {
        const struct assessment *assessment = &result->metrics[metric];
        if (!metric_info[metric].is_evidence_only && assessment_is(assessment, VERDICT_LEAK))
            fprintf(stream,
                    "- `%s` grows by %s a cycle (%s to %s), and has not levelled off after %s cycles.\n",
                    metric_info[metric].name, metric_format(metric, assessment->growth.per_cycle).text,
                    metric_format(metric, assessment->growth.low).text,
                    metric_format(metric, assessment->growth.high).text, format_count(result->cycles).text);
    }
    if (is_leak && result->causes.count <= 1)
        fprintf(stream, "- The cause is judged to be `%s`: %s.\n", cause_names[result->blame.cause],
                as_markdown(arena, result->blame.reason));
    for (size_t i = 0; is_leak && result->causes.count > 1 && i < result->causes.count; i++) {
        const struct cause_share *share = &result->causes.items[i];
        fprintf(stream, "- %s a cycle has the cause `%s`: %s.\n", format_bytes(share->per_cycle).text,
                cause_names[share->cause], as_markdown(arena, share->reason));
    }
    if (is_leak && assessment_is(&result->metrics[METRIC_HEAP], VERDICT_LEAK))
        fputs("\n`heap` is the host memory in live `malloc` blocks, which RSS can hide.\n", stream);
    if (is_leak && assessment_is(&result->metrics[METRIC_DEVICE_MEMORY], VERDICT_LEAK))
        fprintf(stream, "\n`device_memory` is the card's own memory, as read from %s.\n",
                as_markdown(arena, result->memory_source.name));
    if (is_leak && assessment_is(&result->metrics[METRIC_KERNEL_MEMORY], VERDICT_LEAK) &&
        phrase_kernel_memory(arena, result))
        fprintf(stream, "\n`kernel_memory` is read from /proc/meminfo, and rose in step with the loop: %s.\n",
                phrase_kernel_memory(arena, result));
    if (is_leak && result->teardown.reason)
        fprintf(stream, "\nAfterwards: %s\n", as_markdown(arena, result->teardown.reason));
    fputs(report->has_plot ? "\n![memory against cycles](plot.png)\n" : "", stream);
}

static void put_calls_of_program(struct arena *arena, FILE *stream, const struct result *result)
{
    if (result->call_counts.count > 0)
        fputs("\n| Call | Times | Per cycle |\n|---|--:|--:|\n", stream);
    FOR_EACH (const struct call_count, count, result->call_counts)
        fprintf(stream, "| %s | %s | %.2f |\n", as_markdown(arena, count->call),
                format_count(count->count).text,
                (double)count->count / (double)(result->cycles > 0 ? result->cycles : 1));
}

static void put_cycle(struct arena *arena, FILE *stream, const struct vendor_report *report)
{
    const struct result *result = report->reduced ? report->reduced : report->run->results.items;
    if (report->reproducer.text)
        fputs("\n```sh\ncc repro.c -o repro -lOpenCL -pthread\n./repro    # [DEVICE [CYCLES]]; exits with "
              "1 if it sees the growth, and 0 if not\n```\n",
              stream);
    else
        fputs("\nThere is no reproducer, because the results hold no source for this.\n", stream);
    if (report->reproducer.excerpt)
        fprintf(stream, "\nIt repeats the function `cycle`:\n\n%s",
                as_markdown_block(arena, text_trim(arena_format(arena, "%s", report->reproducer.excerpt))));
    struct string_list calls = result->call_details.count > 0 ? result->call_details : result->calls;
    if (calls.count > 0)
        fprintf(stream, "\nA cycle makes these calls, in this order:\n\n%s",
                as_markdown_block(arena, text_join(arena, calls, "\n")));
    fprintf(stream, "\n## How often\n\n%s\n", as_markdown(arena, phrase_repro_check(arena, report->check)));
    if (!report->check.not_run)
        fprintf(stream, "\nReproduction rate: %d%%.\n", 100 * report->check.reproduced / report->check.runs);
    if (report->check.output)
        fprintf(stream, "\n%s", as_markdown_block(arena, report->check.output));
}

static void put_steps(struct arena *arena, FILE *stream, const struct vendor_report *report)
{
    const struct result *result = report->run->results.items;
    fputs("\n## Steps to reproduce\n", stream);
    if (result_is_of_a_program(result))
        fprintf(stream, "\n%sThis was %s.\n",
                report->reproducer.text ? "" : "There is no stand-alone reproducer. ",
                as_markdown(arena, result->summary));
    if (report->notes.count > 0)
        fprintf(stream, "\n%s\n", as_markdown(arena, text_join(arena, report->notes, " ")));
    if (result_is_of_a_program(result) && !report->reproducer.text)
        put_calls_of_program(arena, stream, result);
    else
        put_cycle(arena, stream, report);
}

/* dpkg-query gives "NAME:ARCHITECTURE: PATH". */
static const char *package_of_driver(struct arena *arena, const struct vendor_report *report)
{
    const struct device *device = &report->run->results.items->device;
    char *text;
    if (!results_read_text(arena, report->folder,
                           vendor_detail_path(arena, device, vendor_detail(vendor_of(device), 0)), &text,
                           &(struct error){0}) ||
        !strstr(text, ": /") || text_starts_with(text, "dpkg-query"))
        return NULL;
    return arena_copy(arena, text, strcspn(text, ":"));
}

static bool shows_build_id(struct stack stack, size_t most_frames)
{
    for (size_t i = 0; i < stack.count && i < most_frames; i++)
        if (stack.items[i].build_id)
            return true;
    return false;
}

static void put_stacks(struct arena *arena, FILE *stream, const struct vendor_report *report,
                       const char *title, struct string_list lines, bool has_build_id)
{
    if (lines.count == 0)
        return;
    fprintf(stream, "\n## %s\n\n%s", title, as_markdown_block(arena, text_join(arena, lines, "\n")));
    if (!has_build_id)
        return;
    fputs(
        "\nThe frames that show a build ID are in a stripped library. With its debug file, "
        "`addr2line -f -C -i -e FILE OFFSET` names one, and `clleak report --symbols FILE .` in this folder "
        "names "
        "them all. With `--debuginfod` in place of `--symbols`, clleak fetches the file from the servers in "
        "`DEBUGINFOD_URLS`.",
        stream);
    const char *package = package_of_driver(arena, report);
    if (package)
        fprintf(stream, " On Debian and Ubuntu, the driver's debug file is in the package %s-dbgsym.",
                as_markdown(arena, package));
    fputc('\n', stream);
}

static void put_evidence(struct arena *arena, FILE *stream, const struct vendor_report *report)
{
    const struct result *result = report->reduced ? report->reduced : report->run->results.items;
    if (result->references.count > 0)
        fprintf(stream,
                "\n## References\n\nOver all %s cycles:\n\n| Object | Created or retained | Released "
                "|\n|---|--:|--:|\n",
                format_count(result->cycles).text);
    FOR_EACH (const struct reference_count, count, result->references)
        fprintf(stream, "| %s | %s | %s |\n", as_markdown(arena, count->object),
                format_count(count->taken).text, format_count(count->released).text);
    struct string_list lines = phrase_stacks(arena, result, STACKS_SHOWN, FRAMES_SHOWN);
    size_t stacks = 0;
    bool has_build_id = false;
    FOR_EACH (const struct finding, finding, result->findings)
        if (finding->stack.count == 0)
            *APPEND(arena, &lines) = phrase_finding(arena, finding);
        else if (stacks++ < STACKS_SHOWN)
            has_build_id = has_build_id || shows_build_id(finding->stack, FRAMES_SHOWN);
    put_stacks(arena, stream, report, "What stays allocated", lines, has_build_id);
    put_stacks(arena, stream, report, "Backtrace", stack_texts(arena, result->backtrace, SIZE_MAX),
               shows_build_id(result->backtrace, SIZE_MAX));
}

static const char *last_good_version(struct arena *arena, const struct result *result,
                                     const struct run *baseline)
{
    const char *answer =
        baseline ? "unknown; the baseline has no result for this case and platform" : "unknown";
    for (size_t i = 0; baseline && i < baseline->results.count; i++) {
        const struct result *old = &baseline->results.items[i];
        bool same_platform = old->device.platform && result->device.platform &&
                             text_equal(old->device.platform, result->device.platform);
        if (!same_platform || old->device.no_execute != result->device.no_execute ||
            !text_equal(result_title(arena, old), result_title(arena, result)))
            continue;
        if (old->verdict == VERDICT_PASS)
            return arena_format(arena, "%s, so this is a regression", phrase_device(arena, &old->device));
        answer = arena_format(arena, "unknown; %s gave: %s, %s", driver_name(arena, &old->device),
                              verdict_names[old->verdict], phrase_answer(arena, old));
    }
    return answer;
}

static void put_comparisons(struct arena *arena, FILE *stream, const struct vendor_report *report)
{
    const struct run *run = report->run;
    fprintf(
        stream,
        "\n## Other versions and devices\n\nLast good version: %s.\n\nFirst version seen to be bad: %s.\n",
        as_markdown(arena, last_good_version(arena, run->results.items, report->baseline)),
        as_markdown(arena, driver_name(arena, &run->results.items->device)));
    fputs(run->results.count > 1 ? "\n| Case | Device | Verdict | |\n|---|---|---|---|\n" : "", stream);
    for (size_t i = 1; i < run->results.count; i++) {
        const struct result *other = &run->results.items[i];
        fprintf(stream, "| %s | %s | %s | %s |\n", as_markdown(arena, result_title(arena, other)),
                as_markdown(arena, phrase_device(arena, &other->device)), verdict_names[other->verdict],
                as_markdown(arena, phrase_answer(arena, other)));
    }
}

static void put_facts(struct arena *arena, FILE *stream, const struct named_text *facts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (facts[i].text)
            fprintf(stream, "| %s | %s |\n", as_markdown(arena, facts[i].name),
                    as_markdown(arena, facts[i].text));
}

static void put_system(struct arena *arena, FILE *stream, const struct vendor_report *report)
{
    const struct run *run = report->run;
    const struct device *device = &run->results.items->device;
    const struct named_text facts[] = {
        {"device", device->name},
        {"device version", device->version},
        {"driver version", device->driver_version},
        {"platform version", device->platform_version},
        {"driver library", device->library},
        {"build ID", device->build_id},
        {"loader", device->loader},
        {"clleak", run->clleak_version},
    };
    fputs("\n## System\n\n| | |\n|---|---|\n", stream);
    put_facts(arena, stream, facts, COUNT_OF(facts));
    put_facts(arena, stream, run->system.items, run->system.count);
    put_facts(arena, stream, run->environment.items, run->environment.count);

    const struct system_detail *detail;
    for (size_t i = 0; (detail = vendor_detail(vendor_of(device), i)); i++) {
        char *text;
        struct error ignored;
        bool was_saved = results_read_text(arena, report->folder, vendor_detail_path(arena, device, detail),
                                           &text, &ignored);
        fprintf(stream, "\n<details><summary>%s</summary>\n\n%s\n</details>\n", detail->label,
                as_markdown_block(arena, was_saved ? text_trim(text) : "[not saved by the run]"));
    }
}

bool vendor_report_save(struct arena *arena, const struct vendor_report *report, const char *path,
                        struct error *error)
{
    FILE *stream = fopen(path, "we");
    if (!stream)
        return file_write_failed(path, error);
    put_summary(arena, stream, report);
    put_steps(arena, stream, report);
    put_evidence(arena, stream, report);
    put_comparisons(arena, stream, report);
    put_system(arena, stream, report);
    return file_close(stream, path, error);
}
