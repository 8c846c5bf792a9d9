/* clleak analyze */

#include "cli/command.h"
#include "logs/log.h"
#include "report/formats.h"
#include "run/provenance.h"
#include "store/folder.h"
#include "support/files.h"
#include "support/text.h"

enum exit_status command_analyze(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct error *error = &invocation->error;
    const char *path = options->arguments.items[0];
    struct log log;
    const char *folder;
    if (!log_read(arena, path, (struct log_choices){options->column, options->unit, options->decimal}, &log,
                  error) ||
        !results_folder_create(arena, options->out, &folder, error))
        return exit_status_of_error(error);
    struct run run = provenance_of_moment(arena);
    run.complete = true;
    *APPEND(arena, &run.settings) = (struct named_text){"column", log.label->text};
    *APPEND(arena, &run.settings) = (struct named_text){"unit", log.unit_name};
    double tolerances[METRIC_COUNT];
    tolerances_for_case(options->tolerances, "log", tolerances);
    enum metric metric = log_label_metric(log.label);
    struct log_terms terms = {metric, tolerances[metric],
                              .tolerance_was_given = tolerances_include(options->tolerances, metric)};
    const char *name = text_equal(path, "-") ? "standard input" : path_last_part(path);
    if (!log_add_results(arena, &log, name, terms, folder, &run, error) || !results_save(folder, &run, error))
        return exit_status_of_error(error);
    report_as_text(arena, stdout, &run, folder);
    return exit_status_of_run(&run);
}
