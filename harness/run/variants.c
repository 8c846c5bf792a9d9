#include "run/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/text.h"
#include "support/units.h"

enum {
    MOST_VARIANTS_OF_A_CASE = 1000
};

struct setting {
    const char *name;
    struct {
        uint64_t *items;
        size_t count;
    } values;
};

struct settings {
    struct setting *items;
    size_t count;
};

static bool add_value(struct arena *arena, struct setting *setting, const char *text, struct error *error)
{
    double size;
    if (!parse_size(text, &size, error))
        return false;
    if (size != floor(size) && size < (double)KIB)
        return BAD_INPUT(error, "%s is not a whole number", text);
    for (size_t i = 0; i < setting->values.count; i++)
        if (setting->values.items[i] == (uint64_t)round(size))
            return true;
    *APPEND(arena, &setting->values) = (uint64_t)round(size);
    return true;
}

/* 65,536 and 1,5MB are single numbers to some people, and lists to others. 64,128 is a list to all. */
static bool may_be_one_number(const char *before_comma, const char *after_comma)
{
    size_t digits = strspn(before_comma, "0123456789");
    size_t later_digits = strspn(after_comma, "0123456789");
    if (digits == 0 || digits > 3 || before_comma[digits] || later_digits == 0)
        return false;
    unsigned long joined = strtoul(before_comma, NULL, 10) * 1000 + strtoul(after_comma, NULL, 10);
    bool is_round = later_digits == 3 && (joined % 1024 == 0 || joined % 100 == 0);
    return *after_comma == '0' || is_round || (after_comma[later_digits] && digits < 3);
}

static bool parse_setting(struct arena *arena, const char *assignment, struct setting *setting,
                          struct error *error)
{
    size_t name_length = strcspn(assignment, "=");
    setting->name = text_trim(arena_copy(arena, assignment, name_length));
    struct string_list texts = text_split(arena, assignment + name_length + 1, ',');
    for (size_t i = 0; i < texts.count; i++) {
        const char *text = texts.items[i];
        const char *next = i + 1 < texts.count ? texts.items[i + 1] : "";
        if (may_be_one_number(text, next))
            return BAD_INPUT(
                error,
                "'%s,%s' is ambiguous; write a number without commas, or a list with a space after each",
                text, next);
        if (!add_value(arena, setting, text, error))
            return false;
    }
    return true;
}

static bool check_name(struct arena *arena, struct test_cases cases, const char *name, struct error *error)
{
    struct string_list names = {0};
    for (size_t i = 0; i < cases.count; i++) {
        for (size_t j = 0; j < cases.items[i].parameters.count; j++) {
            const char *known = cases.items[i].parameters.items[j].name;
            if (strcasecmp(known, name) == 0)
                return true;
            *APPEND(arena, &names) = known;
        }
    }
    if (names.count == 0)
        return BAD_INPUT(error, "no selected case has a parameter");
    return BAD_INPUT(error, "no selected case has a parameter '%s'; did you mean '%s'?", name,
                     text_nearest(name, names));
}

static const struct setting *last_setting_of(struct settings settings, const char *name)
{
    for (size_t i = settings.count; i-- > 0;)
        if (strcasecmp(settings.items[i].name, name) == 0)
            return &settings.items[i];
    return NULL;
}

/* Reads `number` as one digit for each parameter. */
static bool make_variant(struct arena *arena, struct settings settings, size_t number,
                         struct variant *variant, struct error *error)
{
    const struct test_case *test_case = variant->test_case;
    FOR_EACH (const struct parameter, parameter, test_case->parameters) {
        const struct setting *setting = last_setting_of(settings, parameter->name);
        uint64_t value = setting ? setting->values.items[number % setting->values.count] : parameter->value;
        number /= setting ? setting->values.count : 1;
        if (setting && (value < parameter->least || value > parameter->most))
            return BAD_INPUT(error, "--set: %s takes a %s from %s to %s, not %s", test_case->name,
                             parameter->name, format_count(parameter->least).text,
                             format_count(parameter->most).text, format_count(value).text);
        *APPEND(arena, &variant->parameters) =
            (struct parameter_value){parameter->name, value, setting != NULL};
    }
    return true;
}

static bool expand_case(struct arena *arena, const struct test_case *test_case, struct settings settings,
                        struct variants *variants, struct error *error)
{
    size_t combinations = 1;
    for (size_t i = 0; i < test_case->parameters.count; i++) {
        const struct setting *setting = last_setting_of(settings, test_case->parameters.items[i].name);
        combinations *= setting ? setting->values.count : 1;
        if (combinations > MOST_VARIANTS_OF_A_CASE)
            return BAD_INPUT(error, "--set: %s would run more than %d times", test_case->name,
                             MOST_VARIANTS_OF_A_CASE);
    }
    for (size_t number = 0; number < combinations; number++) {
        struct variant *variant = APPEND(arena, variants);
        variant->test_case = test_case;
        if (!make_variant(arena, settings, number, variant, error))
            return false;
    }
    return true;
}

bool variants_expand(struct arena *arena, struct test_cases cases, struct string_list assignments,
                     struct variants *variants, struct error *error)
{
    struct settings settings = {0};
    for (size_t i = 0; i < assignments.count; i++) {
        struct setting *setting = APPEND(arena, &settings);
        if (!parse_setting(arena, assignments.items[i], setting, error) ||
            !check_name(arena, cases, setting->name, error))
            return IN_CONTEXT(error, "--set");
    }
    *variants = (struct variants){0};
    for (size_t i = 0; i < cases.count; i++)
        if (!expand_case(arena, &cases.items[i], settings, variants, error))
            return false;
    return true;
}
