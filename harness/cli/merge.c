/* clleak merge */
#include "cli/command.h"
#include "report/formats.h"
#include "store/folder.h"

enum exit_status command_merge(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct error *error = &invocation->error;
    struct stored_runs inputs;
    const char *folder;
    struct run merged;
    if (!results_load_all(arena, options->arguments, &inputs, NULL, error) ||
        !results_folder_create(arena, options->out, &folder, error))
        return exit_status_of_error(error);
    if (!merge_save(arena, inputs, folder, &merged, error)) {
        results_folder_abandon(arena, folder);
        return exit_status_of_error(error);
    }
    report_as_text(arena, stdout, &merged, folder);
    return exit_status_of_run(&merged);
}
