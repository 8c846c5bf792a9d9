/* Chooses the label of the memory in use, or says why it cannot. */
#include "logs/rows.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/text.h"
#include "support/units.h"

enum {
    MOST_LISTED = 12
};

static void survey(struct log_parser *parser, struct string_list lines)
{
    struct log_row *row = arena_alloc(parser->arena, sizeof *row);
    log_parser_rewind(parser);
    for (size_t i = 0; i < lines.count; i++) {
        log_row_parse(parser, lines.items[i], row);
        for (const struct log_field *field = row->fields; field < row->fields + row->count; field++) {
            struct log_label *label = field->label;
            struct log_figure figure;
            if (!log_figure_parse(field->text, '.', &figure) || figure.number == 0)
                continue;
            if (label->rows++ == 0) {
                label->first = figure;
                label->first_text = text_as_utf8(parser->arena, field->text, 24);
            }
            label->varies = label->varies || figure.number != label->first.number;
            label->names |= 1ULL << text_hash(row->name, strlen(row->name)) % 61;
            label->decimal_mark = (char)(label->decimal_mark ? label->decimal_mark : figure.decimal_mark);
            if (figure.is_ambiguous) {
                label->ambiguous_mark = strchr(field->text, ',') ? ',' : '.';
                label->ambiguous_unit = figure.unit;
            }
        }
    }
    log_parser_rewind(parser);
}

/* 2 for its text or number, 1 if one is a whole word at either end of the other, and 0 otherwise. */
static int match_of(const struct log_label *label, const char *wanted)
{
    if (!wanted[strspn(wanted, "0123456789")])
        return 2 * (label->column > 0 && strtoul(wanted, NULL, 10) == label->column);
    const char *longer = strlen(wanted) > strlen(label->text) ? wanted : label->text;
    const char *shorter = longer == wanted ? label->text : wanted;
    size_t length = strlen(shorter);
    const char *end = longer + strlen(longer) - length;
    if (strncasecmp(longer, shorter, length) == 0 && !isalnum((unsigned char)longer[length]))
        return 1 + !longer[length];
    return strcasecmp(end, shorter) == 0 && end[-1] == ' ';
}

/* The higher the likelier, and 0 for a label that is out of the question. */
static int score_of(const struct log_label *label, struct log_choices choices, size_t enough_rows)
{
    enum log_rank rank = log_label_rank(label);
    int score = 8 * (int)rank + 4 * label->has_pid + 2 * (label->meaning.unit + label->first.unit > 0) +
                (label->meaning.words & WORD_PREFERRED ? 1 : 0);
    if (choices.column)
        return label->rows > 0 && match_of(label, choices.column)
                   ? 100 * match_of(label, choices.column) + score
                   : 0;
    /* Nothing suggests that a plain number after an unknown word is memory. */
    bool is_guess =
        rank == RANK_UNKNOWN && label->column == 0 && !(label->meaning.words & WORD_UNCLEAR) && !choices.unit;
    if (rank == RANK_NOT_MEMORY || is_guess || label->rows == 0 || label->rows < enough_rows)
        return 0;
    return rank == RANK_UNKNOWN ? 1 : score;
}

const char *log_likely_unit(double number)
{
    return number >= 5e7 ? "B" : number >= 2e4 ? "KiB" : "MiB";
}

static void refuse(struct log_parser *parser, struct log_choices choices, size_t enough_rows, int best,
                   struct error *error)
{
    struct arena *arena = parser->arena;
    struct string_list texts = {0};
    struct string_list list = {0};
    for (size_t i = 0; i < parser->labels.count; i++) {
        const struct log_label *label = parser->labels.items[i];
        if (label->rows == 0 || score_of(label, choices, enough_rows) != best)
            continue;
        const char *text = *APPEND(arena, &texts) = text_as_utf8(arena, label->text, 80);
        bool lacks_unit = label->meaning.unit + label->first.unit == 0 && !choices.unit;
        if (best > 0)
            text = arena_format(arena, "--column %s%s%s", text_as_shell_word(arena, text),
                                lacks_unit ? " --unit " : "",
                                lacks_unit ? log_likely_unit(label->first.number) : "");
        if (list.count < MOST_LISTED)
            *APPEND(arena, &list) = arena_format(arena, "%s (starts at %s)", text, label->first_text);
    }
    const char *listed = text_join(arena, list, ", ");
    if (best > 1)
        error_set(error, ERROR_BAD_INPUT, "several figures may be the memory; choose one: %s", listed);
    else if (best == 1)
        error_set(error, ERROR_BAD_INPUT,
                  "no figure is labelled as memory; if one of these is, choose it and check its unit: %s%s",
                  listed,
                  texts.count > 0 && text_equal(texts.items[0], "1")
                      ? "; for one column of numbers with commas, give --decimal"
                      : "");
    else if (choices.column)
        error_set(error, ERROR_BAD_INPUT, "--column: there is no column '%s' with figures under it%s",
                  choices.column,
                  texts.count > 0
                      ? arena_format(arena, "; did you mean '%s'?", text_nearest(choices.column, texts))
                      : "");
    else
        error_set(error, ERROR_BAD_INPUT, "no figure above zero is memory in use%s%s",
                  texts.count > 0 ? "; the log has only " : "", listed);
}

/* The decimal mark comes from any figure that can be read in only one way, or else from what such a log can
 * hold. */
static bool settle(struct log_label *label, struct log_choices choices, struct error *error)
{
    struct log_meaning *meaning = &label->meaning;
    if (choices.unit &&
        (meaning->unit = log_unit_of(choices.unit, strlen(choices.unit), &meaning->unit_name)) == 0)
        return BAD_INPUT(error, "--unit: '%s' is not B, KiB, MiB, GiB, kB, MB, GB or pages", choices.unit);
    if (choices.decimal) {
        bool is_point = text_equal(choices.decimal, ".") || strcasecmp(choices.decimal, "point") == 0;
        label->decimal_mark = is_point ? '.' : ',';
        return is_point || text_equal(choices.decimal, ",") || strcasecmp(choices.decimal, "comma") == 0 ||
               BAD_INPUT(error, "--decimal: '%s' is neither point nor comma", choices.decimal);
    }
    double unit = label->ambiguous_unit > 0 ? label->ambiguous_unit : meaning->unit;
    char mark = label->ambiguous_mark;
    if (label->decimal_mark)
        return true;
    if (mark && label->is_from_top)
        label->decimal_mark = mark;
    else if (mark && unit > 0 && unit <= 4 * KIB)
        label->decimal_mark = mark == '.' ? ',' : '.';
    else if (label->separator != ';' && (mark == '.' || label->separator == ','))
        label->decimal_mark = '.';
    return true;
}

struct log_label *log_label_choose(struct log_parser *parser, struct string_list lines,
                                   struct log_choices choices, struct error *error)
{
    survey(parser, lines);
    /* A figure that is printed once at the start is not the log's subject. */
    size_t enough_rows = 0;
    for (size_t i = 0; i < parser->labels.count; i++)
        if (score_of(parser->labels.items[i], choices, 0) > 0)
            enough_rows =
                (size_t)fmax((double)enough_rows, fmin(8, (double)parser->labels.items[i]->rows / 2));
    struct log_label *chosen = NULL;
    int best = 0;
    for (size_t i = 0; i < parser->labels.count; i++) {
        struct log_label *label = parser->labels.items[i];
        int score = score_of(label, choices, enough_rows);
        chosen = score > best ? label : score == best ? NULL : chosen;
        best = score > best ? score : best;
    }
    if (!chosen)
        refuse(parser, choices, enough_rows, best, error);
    return chosen && settle(chosen, choices, error) ? chosen : NULL;
}
