/* clleak analyze */
#include <math.h>
#include <stdlib.h>

#include "cli/command.h"
#include "judge/log_rules.h"
#include "logs/log.h"
#include "report/text.h"
#include "run/provenance.h"
#include "store/folder.h"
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
    const struct log_layout *layout = &log->layout;
    const char *name = process->name && layout->process_is_pid ? path_last_part(process->name) : process->key;
    result->case_name =
        path_join(arena, "log", *name ? text_as_file_name(arena, name) : metric_info[layout->metric].name);
    result->pid = layout->process_is_pid ? strtoull(process->key, NULL, 10) & INT32_MAX : 0;
    result->cycle = CYCLE_OF_LOG;
    result->cycles = process->rows;
    double seconds = process->last_seconds - process->first_seconds;
    bool has_clock = seconds > 0 && isfinite(seconds) && process->steps_back == 0;
    result->cycles_per_second = has_clock ? (double)(process->rows - 1) / seconds : 0;
    result->summary = arena_format(
        arena, "from column %s, in %s; %s", layout->title, log->unit_name,
        has_clock ? arena_format(arena, "a row is %s", format_duration(1 / result->cycles_per_second).text)
                  : "the log has no clock");
}

static struct assessment judge_figures(const struct series *series, enum metric metric, double step,
                                       struct tolerance_layers given)
{
    double tolerances[METRIC_COUNT];
    tolerances_for_case(given, "log", tolerances);
    return tolerances_include(given, metric) ? judge_log(series, tolerances[metric], step)
                                             : judge_log_in_total(series, tolerances[metric], step);
}

static void judge_process(struct arena *arena, enum metric metric, struct log_process *process,
                          struct tolerance_layers tolerances, struct result *result)
{
    const struct series *series = log_series(arena, process);
    double step = fmax(process->step, metric_info[metric].resolution);
    result_set_unmeasured(result, "it was not taken from the log");
    result->metrics[metric] = judge_figures(series, metric, step, tolerances);
    if (result->metrics[metric].verdict != VERDICT_LEAK && process->peaks &&
        judge_figures(&process->peaks->highest, metric, step, tolerances).verdict == VERDICT_LEAK) {
        result->metrics[metric].verdict = VERDICT_INCONCLUSIVE;
        result->reason = "its highest figures grow and its lowest do not; if the rows are of several "
                         "processes or cards, log their pid or index too";
    }
    result_note_trend(result, metric, series);
    result->verdict = result->metrics[metric].verdict;
    result->expected = result->verdict == VERDICT_PASS;
    result->blame = (struct blame){
        CAUSE_UNKNOWN, "a log does not show whose memory it is; run the program under clleak watch"};
    if (result->verdict == VERDICT_INCONCLUSIVE && !result->reason)
        result->reason = explain_doubt(arena, result->metrics, "log for longer");
}

static bool judge_all(struct invocation *invocation, const struct log *log, const char *folder,
                      struct run *run)
{
    struct arena *arena = invocation->arena;
    const char *path = invocation->options.arguments.items[0];
    enum metric metric = log->layout.metric;
    uint64_t most_rows = 0;
    for (size_t i = 0; i < log->processes.count; i++)
        most_rows = log->processes.items[i]->rows > most_rows ? log->processes.items[i]->rows : most_rows;
    for (size_t i = 0; i < log->processes.count; i++) {
        struct log_process *process = log->processes.items[i];
        /* Such as the grep of each `ps aux | grep`. */
        if (process->rows <= LOG_FEW_ROWS && (process->rows < most_rows || run->results.count >= 100))
            continue;
        struct result *result = APPEND(arena, &run->results);
        *result =
            (struct result){.device.name = text_equal(path, "-") ? "standard input" : path_last_part(path),
                            .folder = arena_format(arena, "runs/log/%zu", run->results.count)};
        describe_process(arena, log, process, result);
        judge_process(arena, metric, process, invocation->options.tolerances, result);
        if (!save_samples(arena, path_join(arena, folder, result->folder), metric, process->series,
                          &invocation->error))
            return false;
    }
    if (log->rows_without_figure > 0)
        *APPEND(arena, &run->notes) =
            arena_format(arena, "Rows left out for having no figure: %zu, the first on line %zu.",
                         log->rows_without_figure, log->first_line_without);
    if (run->results.count < log->processes.count)
        *APPEND(arena, &run->notes) = arena_format(arena, "Processes left out for having too few rows: %zu.",
                                                   log->processes.count - run->results.count);
    return true;
}

enum exit_status command_analyze(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct error *error = &invocation->error;
    struct log log;
    const char *folder;
    if (!log_read(arena, options->arguments.items[0],
                  (struct log_choices){options->column, options->unit, options->decimal}, &log, error) ||
        !results_folder_create(arena, options->out, &folder, error))
        return exit_status_of_error(error);
    struct run run = provenance_of_moment(arena);
    run.complete = true;
    *APPEND(arena, &run.settings) = (struct named_text){"column", log.layout.title};
    *APPEND(arena, &run.settings) = (struct named_text){"unit", log.unit_name};
    if (!judge_all(invocation, &log, folder, &run) || !results_save(folder, &run, error))
        return exit_status_of_error(error);
    report_as_text(arena, stdout, &run, folder);
    return exit_status_of_run(&run);
}
