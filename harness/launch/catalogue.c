#include "launch/catalogue.h"

#include "launch/worker.h"
#include "support/files.h"
#include "support/text.h"

const char *const pace_names[PACE_COUNT] = {"fast", "slow", "very slow"};

struct string_list catalogue_names(const struct workspace *workspace)
{
    struct arena *arena = workspace->arena;
    /* The sources say what exists: a module may be left over from a case that has gone. */
    const char *root = path_join(arena, workspace->data_folder, "cases");
    struct string_list families = folder_list(arena, root);
    struct string_list names = {0};
    for (size_t i = 0; i < families.count; i++) {
        struct string_list files = folder_list(arena, path_join(arena, root, families.items[i]));
        for (size_t j = 0; j < files.count; j++)
            if (text_ends_with(files.items[j], ".c"))
                *APPEND(arena, &names) =
                    path_join(arena, families.items[i], path_stem(arena, files.items[j]));
    }
    return names;
}

bool case_leaks_on_purpose(const struct test_case *test_case)
{
    return !test_case->file && text_starts_with(test_case->name, "usage/");
}

static void read_description(struct arena *arena, const struct wire_case *description,
                             struct test_case *test_case)
{
    test_case->summary = WIRE_TEXT(arena, description->summary);
    test_case->twin = *description->twin ? WIRE_TEXT(arena, description->twin) : NULL;
    test_case->fix = *description->fix ? WIRE_TEXT(arena, description->fix) : NULL;
    test_case->pace = description->pace < PACE_COUNT ? description->pace : PACE_FAST;
    if (*description->needs)
        test_case->needs = text_split(arena, WIRE_TEXT(arena, description->needs), ',');
    for (size_t i = 0; i < description->parameter_count && i < WIRE_MOST_PARAMETERS; i++) {
        const struct wire_parameter *parameter = &description->parameters[i];
        *APPEND(arena, &test_case->parameters) =
            (struct parameter){WIRE_TEXT(arena, parameter->name), WIRE_TEXT(arena, parameter->summary),
                               parameter->value, parameter->least, parameter->most};
    }
}

bool case_describe(const struct workspace *workspace, struct test_case *test_case, struct error *error)
{
    struct wire_request request = {.task = TASK_DESCRIBE_CASE};
    SET_WIRE_TEXT(request.module, test_case->module);
    struct worker worker;
    bool described = worker_start(&worker, workspace, &request, NULL, NULL, error);
    if (described) {
        worker_await(&worker);
        struct failure failure = worker_stop(&worker, "while it was loaded");
        described = !failure.reason;
        if (described)
            read_description(workspace->arena, &worker.channel->description, test_case);
        else if (test_case->file)
            error_set(error, ERROR_BAD_INPUT, "%s is refused: %s", test_case->file, failure.reason);
        else
            error_set(error, ERROR_FAILURE, "%s is refused: %s", test_case->module, failure.reason);
    }
    worker_close(&worker);
    return described;
}

static void add_built_in(const struct workspace *workspace, const char *name, struct string_list patterns,
                         struct test_cases *cases)
{
    *APPEND(workspace->arena, cases) = (struct test_case){
        .name = name,
        .module = arena_format(workspace->arena, "%s/cases/%s.so", workspace->library_folder, name),
        .source = arena_format(workspace->arena, "%s/cases/%s.c", workspace->data_folder, name),
        .was_named = list_contains(patterns, name),
    };
}

bool catalogue_select(const struct workspace *workspace, struct string_list patterns,
                      struct test_cases *cases, struct error *error)
{
    struct string_list names = catalogue_names(workspace);
    if (names.count == 0)
        return FAILURE(error, "%s holds no cases; the build or installation is incomplete",
                       workspace->data_folder);
    for (size_t i = 0; i < patterns.count; i++)
        if (!own_case_is_file(patterns.items[i]) &&
            !case_pattern_check(workspace->arena, patterns.items[i], names, error))
            return false;

    *cases = (struct test_cases){0};
    for (size_t i = 0; i < names.count; i++) {
        bool wanted = patterns.count == 0;
        for (size_t j = 0; j < patterns.count; j++)
            wanted = wanted || case_pattern_matches(patterns.items[j], names.items[i]);
        if (wanted)
            add_built_in(workspace, names.items[i], patterns, cases);
    }
    for (size_t i = 0; i < patterns.count; i++)
        if (own_case_is_file(patterns.items[i]) && !own_case_add(workspace, patterns.items[i], cases, error))
            return false;
    for (size_t i = 0; i < cases->count; i++)
        if (!case_describe(workspace, &cases->items[i], error))
            return false;
    return true;
}
