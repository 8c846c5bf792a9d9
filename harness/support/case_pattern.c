/* Cases by name, family or glob, as the command line and settings files give them. */

#include <fnmatch.h>
#include <string.h>

#include "support/files.h"
#include "support/text.h"

bool case_pattern_matches(const char *pattern, const char *name)
{
    size_t family_length = strcspn(name, "/");
    bool is_family = strncasecmp(pattern, name, family_length) == 0 &&
                     (pattern[family_length] == '\0' || text_equal(pattern + family_length, "/"));
    return is_family || text_equal(pattern, name) || fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

bool case_pattern_check(struct arena *arena, const char *pattern, struct string_list names,
                        struct error *error)
{
    for (size_t i = 0; i < names.count; i++)
        if (case_pattern_matches(pattern, names.items[i]))
            return true;
    if (names.count == 0)
        return BAD_INPUT(error, "no case matches '%s'; there are none", pattern);
    struct string_list known = {0};
    for (size_t i = 0; i < names.count; i++) {
        *APPEND(arena, &known) = path_folder(arena, names.items[i]);
        *APPEND(arena, &known) = names.items[i];
    }
    return BAD_INPUT(error, "no case matches '%s'; did you mean '%s'?", pattern,
                     text_nearest(pattern, known));
}
