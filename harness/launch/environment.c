#include "launch/environment.h"

#include <string.h>
#include <unistd.h>

#include "support/files.h"
#include "support/text.h"
#include "wire/watch.h"

static bool has_name(const char *variable, const char *name, size_t length)
{
    return strncmp(variable, name, length) == 0 && variable[length] == '=';
}

/* Takes NAME=VALUE to set a variable, or NAME to remove it. */
static void change(struct arena *arena, struct string_list *environment, const char *variable)
{
    size_t length = strcspn(variable, "=");
    size_t kept = 0;
    for (size_t i = 0; i < environment->count; i++)
        if (!has_name(environment->items[i], variable, length))
            environment->items[kept++] = environment->items[i];
    environment->count = kept;
    if (variable[length] == '=')
        *APPEND(arena, environment) = variable;
}

static void apply_user_changes(struct arena *arena, const struct workspace *workspace,
                               struct string_list *environment)
{
    for (size_t i = 0; i < workspace->user_environment.count; i++)
        change(arena, environment, workspace->user_environment.items[i]);
}

struct string_list environment_inherited(struct arena *arena)
{
    struct string_list environment = {0};
    for (char **variable = environ; *variable; variable++)
        *APPEND(arena, &environment) = *variable;
    return environment;
}

struct string_list environment_of_user(const struct workspace *workspace)
{
    struct string_list environment = environment_inherited(workspace->arena);
    apply_user_changes(workspace->arena, workspace, &environment);
    return environment;
}

static const char *value_in(struct string_list environment, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < environment.count; i++)
        if (has_name(environment.items[i], name, length) && environment.items[i][length + 1])
            return environment.items[i] + length + 1;
    return NULL;
}

static void preload_first(struct arena *arena, struct string_list *environment, const char *library)
{
    const char *others = value_in(*environment, "LD_PRELOAD");
    change(arena, environment,
           arena_format(arena, "LD_PRELOAD=%s%s%s", library, others ? ":" : "", others ? others : ""));
}

bool environment_for_driver(struct arena *arena, const struct workspace *workspace,
                            const struct driver *driver, const char *cache_folder,
                            struct string_list *environment, struct error *error)
{
    static const char *const private_folders[] = {"POCL_CACHE_DIR",  "MESA_SHADER_CACHE_DIR",
                                                  "CUDA_CACHE_PATH", "NEO_CACHE_DIR",
                                                  "XDG_CACHE_HOME",  "TMPDIR"};
    *environment = environment_inherited(arena);
    for (size_t i = 0; i < COUNT_OF(private_folders); i++) {
        bool is_kept = cache_folder && !text_equal(private_folders[i], "TMPDIR");
        const char *folder =
            path_join(arena, is_kept ? cache_folder : workspace->scratch_folder, private_folders[i]);
        if (!folder_create(folder, error))
            return false;
        change(arena, environment, arena_format(arena, "%s=%s", private_folders[i], folder));
    }
    apply_user_changes(arena, workspace, environment);
    if (driver->sanitizer_runtime)
        preload_first(arena, environment, driver->sanitizer_runtime);
    /* Older loaders need the slash at the end. */
    change(arena, environment, arena_format(arena, "OCL_ICD_VENDORS=%s/", driver->vendors_folder));
    change(arena, environment, "OCL_ICD_FILENAMES");
    return true;
}

const char *environment_value(const struct workspace *workspace, const char *name)
{
    return value_in(environment_of_user(workspace), name);
}

void environment_add_loader(struct arena *arena, const struct workspace *workspace,
                            struct string_list *environment)
{
    const char *others = value_in(*environment, "LD_LIBRARY_PATH");
    if (workspace->loader_folder)
        change(arena, environment,
               arena_format(arena, "LD_LIBRARY_PATH=%s%s%s", others ? others : "", others ? ":" : "",
                            workspace->loader_folder));
}

void environment_add_layer(struct arena *arena, const struct workspace *workspace,
                           struct string_list *environment)
{
    const char *layer = path_join(arena, workspace->library_folder, "libclleak-layer.so");
    const char *others = value_in(*environment, "OPENCL_LAYERS");
    if (!strchr(layer, ':') && !value_in(*environment, "CLLEAK_NO_LAYER"))
        change(arena, environment,
               arena_format(arena, "OPENCL_LAYERS=%s%s%s", others ? others : "", others ? ":" : "", layer));
}

bool environment_for_watching(struct arena *arena, const struct workspace *workspace,
                              struct probe_settings settings, struct string_list *environment,
                              struct error *error)
{
    const char *probe = path_join(arena, workspace->library_folder, WATCH_PROBE_FILE);
    /* LD_PRELOAD has no way to quote these. */
    if (strpbrk(probe, " :")) {
        const char *link = path_join(arena, workspace->scratch_folder, path_last_part(probe));
        if (strpbrk(link, " :") || symlink(probe, link) != 0)
            return FAILURE(
                error, "%s cannot be preloaded; set TMPDIR to a folder without blanks or colons in its path",
                probe);
        probe = link;
    }
    *environment = environment_of_user(workspace);
    preload_first(arena, environment, probe);
    change(arena, environment, arena_format(arena, WATCH_FOLDER_VARIABLE "=%s", workspace->scratch_folder));
    change(arena, environment,
           settings.cycle_function ? arena_format(arena, WATCH_CYCLE_VARIABLE "=%s", settings.cycle_function)
                                   : WATCH_CYCLE_VARIABLE);
    change(arena, environment, settings.records_calls ? WATCH_RECORD_VARIABLE "=1" : WATCH_RECORD_VARIABLE);
    change(arena, environment,
           settings.is_per_test ? arena_format(arena, TESTS_VARIABLE "=%s/pytest", workspace->data_folder)
                                : TESTS_VARIABLE);
    change(arena, environment, WATCH_ROOT_VARIABLE);
    environment_add_layer(arena, workspace, environment);
    return true;
}

bool environment_may_be_saved(const char *variable)
{
    static const char *const allowed_starts[] = {
        "OCL_ICD_",
        "OPENCL_",
        "CL_CONFIG_",
        "POCL_",
        "RUSTICL_",
        "CLOVER_",
        "MESA_",
        "GALLIUM_",
        "LP_",
        "OCLGRIND_",
        "CUDA_CACHE_",
        "CUDA_DEVICE_",
        "CUDA_VISIBLE_DEVICES=",
        "NEO_",
        "IGC_",
        /* The settings with which Intel's runtime runs without a card. */
        "NEOReadDebugKeys=",
        "SetCommandStreamReceiver=",
        "ProductFamilyOverride=",
        "AUBDumpCaptureFileName=",
        "ZE_",
        "HSA_",
        "ROCR_",
        "AMD_OCL_",
        "GPU_MAX_",
        "MALLOC_",
        "GLIBC_TUNABLES=",
        "LD_PRELOAD=",
        "LD_LIBRARY_PATH=",
        "CLLEAK_FAULT",
        "CLLEAK_NO_LAYER=",
    };
    static const char *const secret_words[] = {"TOKEN", "SECRET", "PASS", "KEY", "AUTH", "CREDENTIAL"};
    size_t name_length = strcspn(variable, "=");
    for (size_t i = 0; i < COUNT_OF(secret_words); i++)
        if (memmem(variable, name_length, secret_words[i], strlen(secret_words[i])))
            return false;
    for (size_t i = 0; i < COUNT_OF(allowed_starts); i++)
        if (text_starts_with(variable, allowed_starts[i]))
            return variable[name_length] == '=';
    return false;
}

struct named_texts environment_to_save(const struct workspace *workspace)
{
    struct string_list environment = environment_of_user(workspace);
    struct named_texts saved = {0};
    for (size_t i = 0; i < environment.count; i++) {
        const char *variable = environment.items[i];
        size_t length = strcspn(variable, "=");
        if (environment_may_be_saved(variable))
            *APPEND(workspace->arena, &saved) =
                (struct named_text){text_as_utf8(workspace->arena, variable, length), variable + length + 1};
    }
    return saved;
}
