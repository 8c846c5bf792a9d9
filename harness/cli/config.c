/* The file of --config. docs/commands.md has its format. */
#include "cli/options.h"

#include <string.h>

#include "launch/catalogue.h"
#include "support/files.h"
#include "support/ini.h"
#include "support/text.h"

struct reader {
    struct arena *arena;
    enum command_id command;
    const char *path;
    struct options *options;
};

static bool parse_switch(const char *text, bool *is_on, struct error *error)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        *is_on = i % 2;
        if (strcasecmp(text, words[i]) == 0)
            return true;
    }
    return BAD_INPUT(error, "'%.60s' is neither yes nor no", text);
}

/* A file means the same wherever clleak is started. */
static const char *from_file(const struct reader *reader, const char *path)
{
    return *path == '/' ? path : path_join(reader->arena, path_folder(reader->arena, reader->path), path);
}

static void add_cases(const struct reader *reader, const char *value)
{
    char *rest = arena_format(reader->arena, "%s", value);
    /* One file may have blanks in its name. */
    bool is_one_file = own_case_is_file(value) && path_exists(from_file(reader, value));
    for (const char *word; (word = strsep(&rest, is_one_file ? "" : " \t,"));)
        if (*word)
            *APPEND(reader->arena, &reader->options->arguments) =
                own_case_is_file(word) ? from_file(reader, word) : word;
}

static bool take_option(const struct reader *reader, struct option_description option, const char *value,
                        struct error *error)
{
    bool is_on = true;
    if (!option.value_name && !parse_switch(value, &is_on, error))
        return false;
    bool is_path = text_same(option.value_name, "FILE") || text_same(option.value_name, "DIR");
    bool is_installed_driver =
        text_equal(option.name, "--icd") && !strchr(value, '/') && !path_exists(from_file(reader, value));
    return !is_on || options_set(reader->arena, reader->command, option.name,
                                 is_path && !is_installed_driver ? from_file(reader, value) : value,
                                 reader->options, error);
}

static bool take_setting(const struct reader *reader, const struct ini_setting *setting, struct error *error)
{
    struct arena *arena = reader->arena;
    char *key = arena_format(arena, "%s", setting->key + strspn(setting->key, "-"));
    for (char *at = key; (at = strpbrk(at, "_ "));)
        *at = '-';
    if (text_equal(key, "cases") || text_equal(key, "case")) {
        add_cases(reader, setting->value);
        return true;
    }
    struct option_descriptions options = options_describe(arena, reader->command);
    struct string_list keys = {0};
    *APPEND(arena, &keys) = "cases";
    for (size_t i = 0; i < options.count; i++) {
        const char *name = options.items[i].name + strlen("--");
        if (text_equal(name, "config") || text_equal(name, "help"))
            continue;
        if (text_equal(name, key))
            return take_option(reader, options.items[i], setting->value, error) ||
                   IN_CONTEXT(error, "%s", key);
        *APPEND(arena, &keys) = name;
    }
    return BAD_INPUT(error, "unknown key '%.60s'; did you mean '%s'?", setting->key, text_nearest(key, keys));
}

static bool take_tolerance(const struct reader *reader, const struct ini_setting *setting,
                           struct error *error)
{
    const char *value = text_equal(setting->key, "tolerance")
                            ? setting->value
                            : arena_format(reader->arena, "%s=%s", setting->key, setting->value);
    return options_set(reader->arena, reader->command, "--tolerance", value, reader->options, error) ||
           IN_CONTEXT(error, "a case's section takes only tolerances");
}

/* NULL for a section of flags. */
static const char *pattern_of(const struct ini_section *section)
{
    const char *title = section->title;
    if (!title || strcasecmp(title, "run") == 0 || strcasecmp(title, "clleak") == 0)
        return NULL;
    return strncasecmp(title, "case ", strlen("case ")) == 0
               ? title + strlen("case") + strspn(title + strlen("case"), " ")
               : title;
}

static bool take_section(const struct reader *reader, const struct ini_section *section, struct error *error)
{
    const char *pattern = pattern_of(section);
    if (pattern)
        *APPEND(reader->arena, &reader->options->tolerances) = (struct tolerances){
            .pattern = pattern, .origin = arena_format(reader->arena, "%s:%zu", reader->path, section->line)};
    FOR_EACH (const struct ini_setting, setting, section->settings) {
        if (!*setting->value)
            return BAD_INPUT(error, "%s:%zu: '%.60s' has no value", reader->path, setting->line,
                             setting->key);
        if (!(pattern ? take_tolerance : take_setting)(reader, setting, error))
            return IN_CONTEXT(error, "%s:%zu", reader->path, setting->line);
    }
    return true;
}

bool config_apply(struct arena *arena, enum command_id command, struct string_list words,
                  struct options *options, struct error *error)
{
    struct options flags = *options;
    struct reader reader = {arena, command, flags.config, options};
    char *text;
    struct ini_sections sections;
    if (!file_read_text(arena, reader.path, 16 * MIB, &text, error) ||
        !ini_parse(arena, reader.path, text, &sections, error))
        return false;
    *options = options_default();
    *APPEND(arena, &options->tolerances) = (struct tolerances){0};
    /* The sections for cases go last, so that they win wherever they stand. */
    for (int for_cases = 0; for_cases <= 1; for_cases++)
        for (size_t i = 0; i < sections.count; i++)
            if ((pattern_of(&sections.items[i]) != NULL) == for_cases &&
                !take_section(&reader, &sections.items[i], error))
                return false;
    /* What is selected on the command line replaces the file's selection. The other lists add up. */
    if (flags.arguments.count > 0)
        options->arguments = (struct string_list){0};
    if (flags.devices.count > 0)
        options->devices = (struct string_list){0};
    if (flags.drivers.count > 0)
        options->drivers = (struct string_list){0};
    return options_parse(arena, command, words, options, error);
}
