#include "logs/log.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "support/files.h"
#include "support/text.h"

enum {
    FIRST_LINES = 8000,
    FIRST_BYTES = 2 << 20,
    MOST_PROCESSES = 1 << 18,
    MOST_LASTING_PROCESSES = 10000
};

struct reader {
    struct arena *arena;
    struct log *log;
    struct log_lines lines;
    struct log_parser parser;
    struct log_row row;
    bool groups_by_name;
    double all_memory;          /* from which free memory is taken, so that its fall is growth */
    struct log_process **slots; /* by key */
    size_t slot_count;
    size_t lasting_processes;
    struct log_process *lacks_its_name; /* whose row was wrapped before the command */
};

const struct series *log_series(struct arena *arena, struct log_process *process)
{
    if (!process->series) {
        process->series = arena_alloc(arena, sizeof *process->series);
        for (uint64_t row = 0; row < process->rows; row++)
            series_add(process->series, row + 1, process->first_values[row]);
    }
    return process->series;
}

static struct log_process **slot_for(const struct reader *reader, const char *key)
{
    size_t slot = text_hash(key, strlen(key)) % reader->slot_count;
    while (reader->slots[slot] && !text_equal(reader->slots[slot]->key, key))
        slot = (slot + 1) % reader->slot_count;
    return &reader->slots[slot];
}

/* NULL if there are too many. */
static struct log_process *find_process(struct reader *reader, const char *key)
{
    struct log *log = reader->log;
    if (2 * log->processes.count >= reader->slot_count) {
        reader->slot_count = 4 * log->processes.count + 61;
        reader->slots = arena_alloc(reader->arena, reader->slot_count * sizeof(struct log_process *));
        for (size_t i = 0; i < log->processes.count; i++)
            *slot_for(reader, log->processes.items[i]->key) = log->processes.items[i];
    }
    struct log_process **slot = slot_for(reader, key);
    if (!*slot && log->processes.count < MOST_PROCESSES) {
        *slot = arena_alloc(reader->arena, sizeof **slot);
        (*slot)->key = arena_format(reader->arena, "%s", key);
        *APPEND(reader->arena, &log->processes) = *slot;
    }
    return *slot;
}

static void note_peak(struct arena *arena, struct log_process *process, int64_t value)
{
    if (!process->peaks) {
        process->peaks = arena_alloc(arena, sizeof *process->peaks);
        memcpy(process->peaks->recent, process->first_values, sizeof process->first_values);
    }
    int64_t *recent = process->peaks->recent;
    recent[process->rows % COUNT_OF(process->peaks->recent)] = value;
    for (size_t i = 0; i < COUNT_OF(process->peaks->recent); i++)
        value = recent[i] > value ? recent[i] : value;
    series_add(&process->peaks->highest, process->rows - LOG_FEW_ROWS + 1, value);
}

static bool add_figure(struct reader *reader, double bytes, double step, double unit, struct error *error)
{
    const struct log_row *row = &reader->row;
    double seconds = reader->parser.context.seconds;
    struct log_process *process = find_process(reader, *row->pid                ? row->pid
                                                       : reader->groups_by_name ? row->name
                                                                                : "");
    if (!process || (process->rows == LOG_FEW_ROWS && ++reader->lasting_processes > MOST_LASTING_PROCESSES))
        return BAD_INPUT(error, "the log has more processes than the limit of %s",
                         format_count(process ? MOST_LASTING_PROCESSES : MOST_PROCESSES).text);
    if (process->rows == 0)
        process->first_seconds = process->last_seconds = seconds;
    process->has_pid = *row->pid;
    if (process->rows < LOG_FEW_ROWS) {
        /* Anew, since at first it may be the shell that is about to become the program. */
        process->name = *row->name ? text_as_utf8(reader->arena, row->name, 200) : process->name;
        reader->lacks_its_name = !*row->name && row->cells + 1 == row->columns ? process : NULL;
        process->first_values[process->rows] = (int64_t)bytes;
    } else {
        log_series(reader->arena, process);
        series_add(process->series, process->rows + 1, (int64_t)bytes);
    }
    if (!process->has_pid && process->rows >= LOG_FEW_ROWS)
        note_peak(reader->arena, process, (int64_t)bytes);
    process->rows++;
    /* The finest step of the largest unit, since 2.0 may be 2.000 without its zeros. */
    if (unit >= process->unit)
        process->step = unit > process->unit ? step * unit : fmin(process->step, step * unit);
    process->unit = fmax(process->unit, unit);
    process->steps_on += seconds > process->last_seconds;
    process->steps_back += seconds < process->last_seconds;
    process->last_seconds = seconds;
    return true;
}

static const char *quote(struct reader *reader, const char *line, const char *cell)
{
    size_t start = (size_t)(cell - reader->parser.line) + (line[cell - reader->parser.line] == '"');
    size_t end = start + strnlen(line + start, strlen(cell));
    size_t from = start > 100 ? start - 100 : strspn(line, " \t");
    char *text = arena_format(reader->arena, "%zu: %.*s>>%s<<%.60s", reader->parser.context.line_number,
                              (int)(start - from), line + from, cell, line + end);
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return text_as_utf8(reader->arena, text, 300);
}

static bool take_figure(struct reader *reader, const char *line, const char *cell, bool is_cut_off,
                        struct error *error)
{
    struct log *log = reader->log;
    const struct log_label *label = log->label;
    const struct log_row *row = &reader->row;
    bool is_delimited = LOG_IS_DELIMITER(label->separator);
    struct log_figure figure;
    if (!log_figure_parse(cell, label->decimal_mark, &figure)) {
        if (is_delimited && isdigit((unsigned char)cell[strspn(cell, "+-'.")]))
            return BAD_INPUT(error, "'%.60s' in column %s is not an amount of memory", cell, label->text);
        if (log->rows_without_figure++ == 0)
            log->first_line_without = reader->parser.context.line_number;
        return true;
    }
    /* A log that is still being written may end in the middle of a figure. */
    if (is_cut_off && ((figure.unit == 0 && label->first.unit > 0) ||
                       (row->cells < row->columns && label->column >= row->cells)))
        return true;
    if (figure.is_ambiguous && !label->decimal_mark)
        return BAD_INPUT(error,
                         "'%.60s' may be a fraction or a number of thousands; say which with --decimal point "
                         "or --decimal comma",
                         cell);
    /* A zero is a kernel thread, or a process that has ended. */
    if (figure.number == 0)
        return true;
    if (figure.unit == 0 && label->meaning.unit == 0)
        return BAD_INPUT(error, "neither '%.60s' nor its label '%s' has a unit; %s, such as --unit %s", cell,
                         label->text,
                         log_label_rank(label) <= RANK_UNKNOWN ? "if it is memory, give one" : "give one",
                         log_likely_unit(figure.number));
    if (is_delimited && row->cells > row->columns)
        return BAD_INPUT(error, "the row has more cells than the header; quote a cell that holds a '%c'",
                         label->separator);
    double unit = figure.unit > 0 ? figure.unit : label->meaning.unit;
    double bytes = figure.number * unit;
    if (bytes > 1e17)
        return BAD_INPUT(error, "'%.60s' is more memory than any machine has", cell);
    if (!log->unit_name) {
        log->unit_name = figure.unit == 0 || (label->is_from_top && label->meaning.unit > 0)
                             ? label->meaning.unit_name
                             : figure.unit_name;
        log->quote = quote(reader, line, cell);
        size_t word = strcspn(label->text, " ");
        bool opens_line =
            label->column == 0 && strncmp(line, label->text, word) == 0 && strchr(": ", line[word]);
        log->name =
            opens_line ? arena_copy(reader->arena, line, word) : metric_info[log_label_metric(label)].name;
        reader->all_memory = label->meaning.words & WORD_FREE ? 2 * bytes : 0;
    }
    return add_figure(reader, reader->all_memory > 0 ? reader->all_memory - bytes : bytes, figure.step, unit,
                      error);
}

static bool take_line(struct reader *reader, const char *line, bool is_cut_off, struct error *error)
{
    const struct log_row *row = &reader->row;
    struct log_process *unnamed = reader->lacks_its_name;
    log_row_parse(&reader->parser, line, &reader->row);
    const char *word = line + strspn(line, "> \t");
    reader->lacks_its_name = *word ? NULL : unnamed;
    if (unnamed && *word && row->columns == 0)
        unnamed->name = text_as_utf8(reader->arena, word, strcspn(word, " \t"));
    for (size_t i = 0; i < row->count; i++)
        if (row->fields[i].label == reader->log->label)
            return take_figure(reader, line, row->fields[i].text, is_cut_off, error);
    return true;
}

static bool read_lines(struct reader *reader, const char *path, struct log_choices choices,
                       struct error *error)
{
    struct log_lines *lines = &reader->lines;
    struct string_list first = {0};
    bool ends_cut_off = false;
    while (first.count < FIRST_LINES && lines->bytes_read < FIRST_BYTES && log_lines_next(lines, error)) {
        *APPEND(reader->arena, &first) = arena_format(reader->arena, "%s", lines->text);
        ends_cut_off = lines->is_cut_off;
    }
    if (error->kind != ERROR_NONE)
        return IN_CONTEXT(error, "%s:%zu", path, lines->number);
    if (first.count == 0)
        return BAD_INPUT(error, "%s is empty", path);
    log_tables_find(&reader->parser, first, choices);
    const struct log_label *label = reader->log->label =
        log_label_choose(&reader->parser, first, choices, error);
    if (!label)
        return IN_CONTEXT(error, "%s", path);
    for (size_t i = 0; i < reader->parser.labels.count; i++) {
        const struct log_label *other = reader->parser.labels.items[i];
        if (other != label && other->rows > LOG_FEW_ROWS && log_label_rank(other) >= RANK_MAPPED)
            *APPEND(reader->arena, &reader->log->other_labels) = text_as_utf8(reader->arena, other->text, 80);
    }
    /* The other words of a line tell processes apart only if each wording lasts; a file's name does not. */
    size_t names = (size_t)__builtin_popcountll(label->names);
    reader->groups_by_name =
        label->column > 0 || (names > 1 && names < 48 && label->rows > LOG_FEW_ROWS * names);
    for (size_t i = 0; i < first.count; i++)
        if (!take_line(reader, first.items[i], ends_cut_off && i + 1 == first.count, error))
            return IN_CONTEXT(error, "%s:%zu", path, i + 1);
    while (log_lines_next(lines, error) && take_line(reader, lines->text, lines->is_cut_off, error))
        continue;
    return error->kind == ERROR_NONE || IN_CONTEXT(error, "%s:%zu", path, lines->number);
}

/* A leak that is read backwards would pass. One step back is a clock that was set, and a time among a line's
 * words that goes both ways is a duration. */
static bool check_order(const char *path, const struct log *log, struct error *error)
{
    for (size_t i = 0; i < log->processes.count; i++) {
        const struct log_process *process = log->processes.items[i];
        if (process->steps_back > 1 + (log->label->column > 0 ? process->rows / 100 : 8 * process->steps_on))
            return BAD_INPUT(
                error, "%s: the rows are not in the order of their times; sort them with the oldest first",
                path);
    }
    return log->processes.count > 0 ||
           BAD_INPUT(error, "%s has no whole figure under %s", path, log->label->text);
}

bool log_read(struct arena *arena, const char *path, struct log_choices choices, struct log *log,
              struct error *error)
{
    bool is_input = text_equal(path, "-");
    FILE *stream = is_input ? stdin : fopen(path, "rbe");
    if (!stream)
        return BAD_INPUT(error, "cannot read %s: %s", path, strerror(errno));
    path = is_input ? "standard input" : path;
    struct reader *reader = arena_alloc(arena, sizeof *reader);
    *log = (struct log){0};
    reader->arena = reader->parser.arena = arena;
    reader->log = log;
    int first_byte = ungetc(getc(stream), stream);
    FILE *text = reader->lines.stream = BEGINS_UTF16(first_byte) ? decoding_open(stream, "UTF-16") : stream;
    struct stat status;
    bool is_read = (text || FAILURE(error, "cannot decode %s: %s", path, strerror(errno))) &&
                   (fstat(fileno(stream), &status) != 0 || status.st_size <= GIB ||
                    BAD_INPUT(error, "%s is larger than the limit of 1 GiB", path)) &&
                   read_lines(reader, path, choices, error) && check_order(path, log, error);
    if (text && text != stream)
        fclose(text);
    if (!is_input)
        fclose(stream);
    return is_read;
}
