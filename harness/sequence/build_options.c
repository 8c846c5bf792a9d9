#include "sequence/build_options.h"

#include <ctype.h>

#include "support/text.h"

struct string_list call_build_options(struct arena *arena, const struct call *call)
{
    struct string_list options = {0};
    const char *start = call->function->runs_compiler ? call_argument(call, TYPE_TEXT)->text : NULL;
    for (const char *at = start; start && *start; at++) {
        if (*at && !(isspace((unsigned char)*at) && at[1] == '-'))
            continue;
        const char *option = text_trim(arena_copy(arena, start, (size_t)(at - start)));
        if (*option)
            *APPEND(arena, &options) = option;
        start = at;
    }
    return options;
}

void call_set_build_options(struct arena *arena, struct call *call, const char *options)
{
    call_set_argument(arena, call, function_parameter(call->function, TYPE_TEXT),
                      (struct argument){ARGUMENT_TEXT, .text = options});
}

struct string_list sequence_build_options(struct arena *arena, const struct sequence *sequence)
{
    struct string_list all = {0};
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        FOR_EACH (const struct call, call, sequence->phases[phase]) {
            struct string_list options = call_build_options(arena, call);
            for (size_t i = 0; i < options.count; i++)
                if (!list_contains(all, options.items[i]) &&
                    !text_equal(options.items[i], NEUTRAL_BUILD_OPTION))
                    *APPEND(arena, &all) = options.items[i];
        }
    }
    return all;
}
