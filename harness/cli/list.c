/* clleak list */
#include <string.h>

#include "cli/command.h"
#include "launch/catalogue.h"
#include "store/json.h"
#include "support/text.h"

static const struct field case_fields[] = {
    FIELD("name", FIELD_TEXT, struct test_case, name),
    FIELD("summary", FIELD_TEXT, struct test_case, summary),
    CHOICE_FIELD("pace", pace_names, struct test_case, pace),
    FIELD("needs", FIELD_TEXTS, struct test_case, needs),
    FIELD("twin", FIELD_TEXT, struct test_case, twin),
    FIELD("fix", FIELD_TEXT, struct test_case, fix),
    {0},
};

static const struct field parameter_fields[] = {
    FIELD("name", FIELD_TEXT, struct parameter, name),
    FIELD("summary", FIELD_TEXT, struct parameter, summary),
    FIELD("default", FIELD_COUNT, struct parameter, value),
    FIELD("least", FIELD_COUNT, struct parameter, least),
    FIELD("most", FIELD_COUNT, struct parameter, most),
    {0},
};

static void print_json(struct arena *arena, struct test_cases cases)
{
    json_t *array = json_array();
    FOR_EACH (const struct test_case, test_case, cases) {
        json_t *object = fields_write(json_object(), case_fields, test_case);
        json_object_set_new(object, "parameters", ARRAY_OF(parameter_fields, test_case->parameters));
        json_array_append_new(array, object);
    }
    json_t *document = json_pack("{s:o}", "cases", array);
    json_print(arena, stdout, document);
}

static void print_text(struct arena *arena, struct test_cases cases)
{
    int width = 0;
    for (size_t i = 0; i < cases.count; i++)
        if ((int)strlen(cases.items[i].name) > width)
            width = (int)strlen(cases.items[i].name);
    FOR_EACH (const struct test_case, test_case, cases) {
        struct string_list notes = {0};
        if (test_case->pace != PACE_FAST)
            *APPEND(arena, &notes) = pace_names[test_case->pace];
        for (size_t j = 0; j < test_case->parameters.count; j++)
            *APPEND(arena, &notes) = arena_format(arena, "%s=%llu", test_case->parameters.items[j].name,
                                                  (unsigned long long)test_case->parameters.items[j].value);
        printf("%-*s  ", width, test_case->name);
        text_print_safely(stdout, test_case->summary);
        if (notes.count > 0)
            text_print_safely(stdout, arena_format(arena, " [%s]", text_join(arena, notes, ", ")));
        putchar('\n');
    }
}

enum exit_status command_list(struct invocation *invocation)
{
    struct test_cases cases;
    if (!catalogue_select(&invocation->workspace, invocation->options.arguments, &cases, &invocation->error))
        return exit_status_of_error(&invocation->error);
    (invocation->options.json ? print_json : print_text)(invocation->arena, cases);
    return EXIT_AS_EXPECTED;
}
