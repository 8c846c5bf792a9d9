#include "launch/sanitizer_runtime.h"

#include <string.h>
#include <sys/utsname.h>

#include "launch/environment.h"
#include "os/process.h"
#include "support/files.h"
#include "support/text.h"

/* Empty if the tool cannot be run. */
static char *output_of(const struct workspace *workspace, const char *tool, const char *argument)
{
    const char *arguments[] = {tool, argument};
    struct command command = {{arguments, COUNT_OF(arguments)},
                              .environment = environment_of_user(workspace)};
    struct process process;
    return process_run(workspace->arena, &process, command, workspace->timeout, &(struct error){0})
               ? text_trim(process.output)
               : arena_format(workspace->arena, "%s", "");
}

/* GCC links its runtime to the driver, and so does Clang under -shared-libasan. */
static const char *linked_runtime(const struct workspace *workspace, const char *driver_library)
{
    struct string_list lines =
        text_split(workspace->arena, output_of(workspace, "ldd", driver_library), '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const char *path = strstr(lines.items[i], "=> /");
        const char *end = path ? strstr(path, " (0x") : NULL;
        if (end && (strstr(lines.items[i], "\tlibasan.so") || strstr(lines.items[i], "\tlibclang_rt.asan")))
            return arena_copy(workspace->arena, path + strlen("=> "), (size_t)(end - path) - strlen("=> "));
    }
    return NULL;
}

const char *sanitizer_runtime_for(const struct workspace *workspace, const char *driver_library)
{
    struct utsname system = {0};
    uname(&system);
    /* Clang has both names, by how it was configured. It prints one that it does not find without a folder.
     */
    const char *names[] = {arena_format(workspace->arena, "libclang_rt.asan-%s.so", system.machine),
                           "libclang_rt.asan.so"};
    const char *runtime = linked_runtime(workspace, driver_library);
    for (size_t i = 0; i < COUNT_OF(names) && !runtime; i++) {
        const char *path =
            output_of(workspace, "clang", arena_format(workspace->arena, "-print-file-name=%s", names[i]));
        runtime = *path == '/' ? path : NULL;
    }
    return runtime;
}
