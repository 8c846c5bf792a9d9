/* Has each process of a log judged, and makes its result. */
#include <math.h>
#include <stdlib.h>

#include "logs/log.h"
#include "store/samples.h"
#include "support/files.h"
#include "support/text.h"

static bool save_samples(struct arena *arena, const char *folder, enum metric metric,
                         const struct series *series, struct error *error)
{
    const char *columns[] = {"cycle", metric_info[metric].name};
    struct sample_file file = {0};
    bool saved = folder_create(folder, error) &&
                 sample_file_open(&file, path_join(arena, folder, "samples.csv"),
                                  (struct string_list){columns, COUNT_OF(columns)}, error);
    for (size_t i = 0; saved && i < series->count; i++)
        saved = sample_file_add(
            &file, (const int64_t[]){(int64_t)series->points[i].cycle, series->points[i].value}, error);
    return sample_file_close(&file, error) && saved;
}

static void describe_process(struct arena *arena, const struct log *log, const struct log_process *process,
                             struct result *result)
{
    const struct log_label *label = log->label;
    const char *name = process->name && process->has_pid ? path_last_part(process->name) : process->key;
    result->case_name = path_join(arena, "log", text_as_file_name(arena, *name ? name : log->name));
    result->pid = process->has_pid ? strtoull(process->key, NULL, 10) & INT32_MAX : 0;
    result->cycle = CYCLE_OF_LOG;
    result->cycles = process->rows;
    double seconds = process->last_seconds - process->first_seconds;
    bool has_clock = seconds > 0 && isfinite(seconds) && process->steps_back == 0 &&
                     process->steps_on > (process->rows > LOG_FEW_ROWS ? 2 : 0);
    result->cycles_per_second = has_clock ? (double)(process->rows - 1) / seconds : 0;
    result->summary = arena_format(
        arena, "from %s %s, in %s; %s%s", label->column > 0 ? "column" : "the figure labelled",
        text_as_utf8(arena, label->text, 200), log->unit_name,
        label->meaning.words & WORD_FREE ? "it is free memory, so its fall counts as growth; " : "",
        has_clock ? arena_format(arena, "a row is %s", format_duration(1 / result->cycles_per_second).text)
                  : "the log has no clock");
}

static void judge_process(struct arena *arena, struct log_process *process, struct log_terms terms,
                          struct result *result)
{
    const struct series *series = log_series(arena, process);
    terms.step = process->step;
    terms.peaks = process->peaks ? &process->peaks->highest : NULL;
    result_set_unmeasured(result, "it was not taken from the log");
    result_set_judgement(result, judge_log(arena, series, terms, result->metrics));
    result_note_trend(result, terms.metric, series);
    result->expected = result->verdict == VERDICT_PASS;
    result->blame = blame_of_a_log;
}

bool log_add_results(struct arena *arena, const struct log *log, const char *name, struct log_terms terms,
                     const char *folder, struct run *run, struct error *error)
{
    uint64_t most_rows = 0;
    for (size_t i = 0; i < log->processes.count; i++)
        most_rows = log->processes.items[i]->rows > most_rows ? log->processes.items[i]->rows : most_rows;
    for (size_t i = 0; i < log->processes.count; i++) {
        struct log_process *process = log->processes.items[i];
        /* Such as the grep of each `ps aux | grep`. */
        if (process->rows <= LOG_FEW_ROWS && (process->rows < most_rows || run->results.count >= 100))
            continue;
        struct result *result = APPEND(arena, &run->results);
        *result = (struct result){.device.name = name,
                                  .folder = arena_format(arena, "runs/log/%zu", run->results.count)};
        describe_process(arena, log, process, result);
        judge_process(arena, process, terms, result);
        if (!save_samples(arena, path_join(arena, folder, result->folder), terms.metric, process->series,
                          error))
            return false;
    }
    *APPEND(arena, &run->notes) = arena_format(arena, "The figure is marked in line %s", log->quote);
    if (log->other_labels.count > 0)
        *APPEND(arena, &run->notes) = arena_format(arena, "Not judged, unless --column names it: %s.",
                                                   text_join(arena, log->other_labels, ", "));
    if (log->rows_without_figure > 0)
        *APPEND(arena, &run->notes) =
            arena_format(arena, "Rows left out for having no figure: %zu, the first on line %zu.",
                         log->rows_without_figure, log->first_line_without);
    if (run->results.count < log->processes.count)
        *APPEND(arena, &run->notes) = arena_format(arena, "Processes left out for having too few rows: %zu.",
                                                   log->processes.count - run->results.count);
    return true;
}
