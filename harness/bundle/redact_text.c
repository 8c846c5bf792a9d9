/* The parts of messages, values and tools' output that are known to be safe. */
#include "bundle/redaction.h"

#include <ctype.h>
#include <string.h>

#include "support/text.h"

static const char a_path[] = "/...";

#define STARTS_WITH_ANY(text, starts) starts_with_any(text, starts, COUNT_OF(starts))

static bool starts_with_any(const char *text, const char *const *starts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_starts_with(text, starts[i]))
            return true;
    return false;
}

static bool is_the_systems(const char *path)
{
    static const char *const folders[] = {"/dev/dri", "/dev/kfd", "/dev/nvidia", "/proc/", "/sys/"};
    return STARTS_WITH_ANY(path, folders);
}

/* A path may hold blanks, so all that follows its start goes with it. */
static const char *cut_at_absolute_path(struct arena *arena, const char *text)
{
    for (const char *at = strchr(text, '/'); at; at = strchr(at + 1, '/'))
        if ((at == text || strchr(" \t'\"`=:([", at[-1])) && at[1] && at[1] != ' ' && !is_the_systems(at))
            return arena_format(arena, "%.*s%s", (int)(at - text), text, a_path);
    return text;
}

static const char *cut_at_any_path(struct arena *arena, const char *clause)
{
    const char *colon = strrchr(clause, ':');
    if (colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")] &&
        memchr(clause, '.', (size_t)(colon - clause)))
        return text_starts_with(clause, "cases/") ? clause : arena_format(arena, "case.c%s", colon);
    for (const char *word = clause; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        const char *slash = memchr(word, '/', length);
        if (slash && !text_starts_with(slash, "/cycle") && !is_the_systems(word))
            return arena_format(arena, "%.*s%s", (int)(word - clause), clause, a_path);
        word += length;
    }
    return clause;
}

const char *redact_message(struct arena *arena, const char *message)
{
    const char *quote = strstr(message, BEFORE_LAST_OUTPUT);
    const char *end = quote ? quote : message + strlen(message);
    /* The name of a test may hold anything, so all that follows one goes too. */
    const char *test = strstr(message, " watch/");
    end = test && test < end ? test : end;
    struct string_list parts = {0};
    const char *clause = message;
    for (const char *at = message; at <= end; at++) {
        if (at < end && !(strchr(":;", *at) && at[1] == ' '))
            continue;
        *APPEND(arena, &parts) = cut_at_any_path(arena, arena_copy(arena, clause, (size_t)(at - clause)));
        *APPEND(arena, &parts) = arena_copy(arena, at, at < end ? 2 : 0);
        clause = at + 2;
    }
    return text_join(arena, parts, "");
}

static bool is_keyword_or_number(struct arena *arena, const char *word)
{
    static const char keywords[] =
        "true false yes no on off all none cpu gpu basic pthread cpu-minimal tbb cuda level0 llvmpipe "
        "softpipe iris radeonsi r600 nouveau zink panfrost freedreno asahi v3d fp16 fp64 tgllp /dev/null "
        "libamdgpu_noop_drm_shim.so libnouveau_noop_drm_shim.so";
    enum {
        LONGEST_NUMBER = 10
    };
    const char *tunable = "glibc.malloc.";
    if (text_starts_with(word, tunable))
        return !word[strlen(tunable) + strspn(word + strlen(tunable), "abcdefghijklmnopqrstuvwxyz_")];
    if (strlen(word) <= LONGEST_NUMBER && !word[strspn(word, "0123456789.-")])
        return true;
    struct string_list known = text_split(arena, keywords, ' ');
    for (size_t i = 0; i < known.count; i++)
        if (strcasecmp(word, known.items[i]) == 0)
            return true;
    return false;
}

const char *redact_variable(struct arena *arena, const char *value)
{
    static const char separators[] = " ,:;=";
    for (const char *word = value; *word; word += strspn(word, separators)) {
        size_t length = strcspn(word, separators);
        if (!is_keyword_or_number(arena, arena_copy(arena, word, length)))
            return "(set; the value is left out)";
        word += length;
    }
    return value;
}

const char *redact_call(struct arena *arena, const char *call)
{
    struct string_list parts = {0};
    const char *rest = call;
    for (const char *quote; (quote = strchr(rest, '"'));) {
        const char *end = quote + 1;
        while (*end && *end != '"')
            end += *end == '\\' && end[1] ? 2 : 1;
        /* A line that was too long ends within its text, and then has its outcome. */
        const char *outcome = *end ? NULL : strrchr(quote, '>');
        bool is_new = quote - rest >= 4 && text_starts_with(quote - 4, "new ");
        *APPEND(arena, &parts) = arena_copy(arena, rest, (size_t)(quote - rest) - (is_new ? 4 : 0));
        *APPEND(arena, &parts) = *end && end == quote + 1 ? "\"\"" : "not_kept";
        *APPEND(arena, &parts) = outcome ? "... -" : "";
        rest = outcome ? outcome : end + (*end != '\0');
    }
    *APPEND(arena, &parts) = rest;
    return text_join(arena, parts, "");
}

/* A driver's messages lie among them. Each is a name and then a value, mostly in one column. */
static bool is_line_of_clinfo(const char *line)
{
    enum {
        VALUE_COLUMN = 50
    };
    static const char *const others[] = {"NULL platform behavior", "ICD loader properties",
                                         "  clCreateContext", "[clinfo ", "[cannot start clinfo"};
    size_t name = strspn(line, " ");
    while (isalnum((unsigned char)line[name]) || (line[name] && strchr(" ()/_.,#-", line[name])))
        name++;
    return !*line || STARTS_WITH_ANY(line, others) ||
           (name >= VALUE_COLUMN && text_starts_with(line + VALUE_COLUMN - 2, "  "));
}

/* The others may name disks, servers and keys. */
static const char *parameters_for_gpus(struct arena *arena, const char *command_line)
{
    static const char *const starts[] = {"i915.",     "xe.",          "drm.", "iommu",
                                         "nomodeset", "intel_iommu=", "pci=", "transparent_hugepage="};
    struct string_list words = text_split(arena, text_trim(arena_format(arena, "%s", command_line)), ' ');
    struct string_list kept = {0};
    for (size_t i = 0; i < words.count; i++)
        if (STARTS_WITH_ANY(words.items[i], starts))
            *APPEND(arena, &kept) = cut_at_absolute_path(arena, words.items[i]);
    *APPEND(arena, &kept) = "[parameters that do not concern the GPU are left out]\n";
    return text_join(arena, kept, " ");
}

const char *redact_tool_output(struct arena *arena, const char *tool, const char *output)
{
    if (text_equal(tool, "cmdline"))
        return parameters_for_gpus(arena, output);
    struct string_list lines = text_split(arena, output, '\n');
    struct string_list kept = {0};
    for (size_t i = 0; i < lines.count; i++)
        if (text_equal(tool, "clinfo") ? is_line_of_clinfo(lines.items[i])
                                       : !text_starts_with(lines.items[i], "ERROR: ld.so"))
            *APPEND(arena, &kept) = cut_at_absolute_path(arena, lines.items[i]);
    return text_join(arena, kept, "\n");
}

static bool is_reading_of_repro(const char *line)
{
    static const char start[] = "cycle ";
    enum {
        DIGITS = 9
    };
    return text_starts_with(line, start) && strspn(line + strlen(start), " 0123456789") == DIGITS &&
           strchr(":", line[strlen(start) + DIGITS]);
}

const char *redact_repro_output(struct arena *arena, const char *output)
{
    static const char *const verdicts[] = {"LEAK: ", "no leak: ", "HANG: the case", "no crash",
                                           "This program cannot read"};
    struct string_list lines = text_split(arena, output, '\n');
    struct string_list kept = {0};
    for (size_t i = 0; i < lines.count; i++)
        if (is_reading_of_repro(lines.items[i]) || STARTS_WITH_ANY(lines.items[i], verdicts))
            *APPEND(arena, &kept) = arena_format(arena, "%s\n", lines.items[i]);
    return text_join(arena, kept, "");
}
