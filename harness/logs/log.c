#include "logs/log.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>

#include "support/decoding.h"
#include "support/text.h"

enum {
    FIRST_LINES = 8000,
    FIRST_BYTES = 2 << 20,
    MOST_SERIES = 1 << 20,
    MOST_LASTING_SERIES = 20000
};

struct reader {
    struct arena *arena;
    struct log *log;
    struct log_lines lines;
    void *processes_by_key;
    size_t series_count, lasting_series;
    struct log_process *lacks_its_name; /* whose row was wrapped before the command */
};

struct line {
    const char *text;
    size_t number;
    bool is_cut_off;
};

const struct series *log_samples(const struct log_series *series, struct series *scratch)
{
    if (series->samples)
        return series->samples;
    series_clear(scratch);
    for (uint64_t row = 0; row < series->rows && row < COUNT_OF(series->recent); row++)
        series_add(scratch, row + 1, series->recent[row]);
    return scratch;
}

static int by_key(const void *left, const void *right)
{
    return strcmp(((const struct log_process *)left)->key, ((const struct log_process *)right)->key);
}

static void keep(void *process)
{
}

/* A figure whose rows are all of one name goes to that process too, if other figures have made it one. */
static struct log_process *process_of(struct reader *reader, const struct log_field *field)
{
    struct log_parser *parser = &reader->log->parser;
    const struct log_row *row = &parser->row;
    enum log_grouping grouping = field->label->grouping;
    struct log_process wanted = {*row->pid ? row->pid : log_row_name(parser, field, grouping),
                                 .has_pid = *row->pid};
    void *found = NULL;
    if (!*wanted.key && *row->name)
        found = tfind(&(struct log_process){.key = row->name}, &reader->processes_by_key, by_key);
    if (found || (found = tfind(&wanted, &reader->processes_by_key, by_key)))
        return *(struct log_process **)found;
    struct log_process *process = *APPEND(reader->arena, &reader->log->processes) =
        arena_alloc(reader->arena, sizeof *process);
    *process = wanted;
    process->key = arena_format(reader->arena, "%s", wanted.key);
    tsearch(process, &reader->processes_by_key, by_key);
    return process;
}

static struct log_series *series_of(struct reader *reader, struct log_process *process,
                                    struct log_label *label)
{
    /* Lines give their figures in the same order each time, so the search starts after the last one found. */
    for (size_t tried = 0; tried < process->series.count; tried++)
        if (process->series.items[++process->last_found % process->series.count]->label == label)
            return process->series.items[process->last_found % process->series.count];
    struct log_series *series = *APPEND(reader->arena, &process->series) =
        arena_alloc(reader->arena, sizeof *series);
    series->label = label;
    series->first_seconds = series->last_seconds = reader->log->parser.context.seconds;
    reader->series_count++;
    return series;
}

static void add_sample(struct reader *reader, struct log_series *series, double bytes, bool has_pid)
{
    int64_t value = series->recent[series->rows++ % COUNT_OF(series->recent)] = (int64_t)bytes;
    if (series->rows < COUNT_OF(series->recent) || !series->label->keeps_samples)
        return;
    if (series->samples) {
        series_add(series->samples, series->rows, value);
    } else {
        series->samples =
            (struct series *)log_samples(series, arena_alloc(reader->arena, sizeof *series->samples));
        series->means = has_pid ? NULL : arena_alloc(reader->arena, sizeof *series->means);
        reader->lasting_series++;
    }
    int64_t sum = 0;
    for (size_t i = 0; series->means && i < COUNT_OF(series->recent); i++)
        sum += series->recent[i];
    if (series->means)
        series_add(series->means, series->rows - LOG_FEW_ROWS, sum / (int64_t)COUNT_OF(series->recent));
}

/* The finest step of the unit that the figures have of late, since 2.0 may be 2.000 without its zeros. A
 * stray figure in another unit does not count. */
static void note_step(struct log_series *series, double step, double unit)
{
    series->rows_in_other_unit = unit == series->unit ? 0 : series->rows_in_other_unit + 1;
    if (series->unit == 0 || series->rows_in_other_unit > 2) {
        series->unit = unit;
        series->step = step;
    }
    series->step = unit == series->unit ? fmin(series->step, step) : series->step;
}

static void add_figure(struct reader *reader, const struct log_field *field, struct log_figure figure)
{
    const struct log_parser *parser = &reader->log->parser;
    const struct log_row *row = &parser->row;
    struct log_label *label = field->label;
    struct log_process *process = process_of(reader, field);
    struct log_series *series = series_of(reader, process, label);
    if (series == *process->series.items && series->rows < LOG_FEW_ROWS) {
        /* Anew, since at first it may be the shell that is about to become the program. */
        process->name = *row->name ? text_as_utf8(reader->arena, row->name, 200) : process->name;
        reader->lacks_its_name = !*row->name && row->cells + 1 == row->columns ? process : NULL;
    }
    double unit = figure.unit > 0 ? figure.unit : label->unit;
    double bytes = fmin(figure.number * unit, 1e17);
    label->rises |= series->rows > 0 && bytes > series->last;
    label->falls |= series->rows > 0 && bytes < series->last;
    if (label->role == ROLE_CACHE && label->metric == METRIC_RSS && !(label->meaning.words & WORD_PART))
        process->page_cache += bytes - series->last;
    series->last = bytes;
    bytes = fmin(bytes + label->takes_in_cache * process->page_cache, 1e17);
    add_sample(reader, series, label->meaning.words & WORD_FREE ? -bytes : bytes, process->has_pid);
    note_step(series, figure.step * unit, unit);
    if (!series->unit_name)
        series->unit_name = figure.unit > 0 ? figure.unit_name : label->unit_name;
    series->steps_on += parser->context.seconds > series->last_seconds;
    series->steps_back += parser->context.seconds < series->last_seconds;
    series->last_seconds = parser->context.seconds;
}

static const char *quote(struct reader *reader, struct line line, const char *cell)
{
    size_t place = (size_t)(cell - reader->log->parser.line);
    size_t start = place + (line.text[place] == '"');
    size_t end = start + strnlen(line.text + start, strlen(cell));
    size_t from = start > 100 ? start - 100 : strspn(line.text, " \t");
    char *text = arena_format(reader->arena, "%zu: %.*s>>%s<<%.60s", line.number, (int)(start - from),
                              line.text + from, cell, line.text + end);
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return text_as_utf8(reader->arena, text, 300);
}

/* Sets `is_taken` if the field is a figure of memory. Only one that is judged can be an error. */
static bool take_field(struct reader *reader, struct line line, const struct log_field *field, bool *is_taken,
                       struct error *error)
{
    struct log *log = reader->log;
    struct log_label *label = field->label;
    const struct log_row *row = &log->parser.row;
    const char *cell = field->text;
    bool is_judged = label->use == USE_JUDGED;
    bool is_checked = is_judged && LOG_IS_DELIMITER(label->separator) && row->columns > 0;
    struct log_figure figure;
    if (!log_field_read(field, (char)(label->decimal_mark ? label->decimal_mark : '.'), &figure)) {
        if (is_checked && isdigit((unsigned char)cell[strspn(cell, "+-'.")]) && !line.is_cut_off)
            return BAD_INPUT(error,
                             "'%.60s' in column %s is not an amount of memory; mend that cell, or empty it",
                             cell, label->text);
        if (is_judged && log->rows_without_figure++ == 0)
            log->first_line_without = line.number;
        return true;
    }
    /* A log that is still being written may end in the middle of a figure. */
    if ((line.is_cut_off && row->cells < row->columns && label->column >= row->cells) ||
        (figure.unit == 0 && label->first.unit > 0 &&
         (line.is_cut_off || (label->meaning.unit == 0 && 8 * label->plain_rows <= label->rows))))
        return true;
    if (is_judged && figure.ambiguous_mark && !label->decimal_mark &&
        (figure.ambiguous_mark == ',' || label->separator == ';')) {
        bool is_thousands =
            figure.ambiguous_mark == ',' && (figure.unit > 0 ? figure.unit : label->unit) < 1e9;
        bool is_point = is_thousands || figure.ambiguous_mark == '.';
        return BAD_INPUT(error,
                         "'%.60s' under %s may be a fraction or a number of thousands; give --decimal %s if "
                         "it is %s, or else --decimal %s",
                         cell, label->text, is_point ? "point" : "comma",
                         is_thousands ? "thousands" : "a fraction", is_point ? "comma" : "point");
    }
    if (is_checked && row->cells > row->columns)
        return BAD_INPUT(error, "the row has more cells than the header; quote a cell that holds a '%c'",
                         label->separator);
    if (is_judged && figure.number * (figure.unit > 0 ? figure.unit : label->unit) > 1e17)
        return BAD_INPUT(error, "'%.60s' is more memory than any machine has", cell);
    *is_taken |= label->use > USE_IGNORED && label->role != ROLE_UNKNOWN;
    /* A zero is a kernel thread, or a process that has ended. */
    if (figure.number == 0 && label->role != ROLE_FREE)
        return true;
    if (!label->quote)
        label->quote = quote(reader, line, cell);
    add_figure(reader, field, figure);
    return (reader->series_count <= MOST_SERIES && reader->lasting_series <= MOST_LASTING_SERIES) ||
           BAD_INPUT(
               error,
               "its processes have more figures than the limit of %s; choose one with --column, or keep "
               "fewer processes",
               format_count(reader->series_count > MOST_SERIES ? MOST_SERIES : MOST_LASTING_SERIES).text);
}

static bool take_line(struct reader *reader, struct line line, bool is_surveyed, struct error *error)
{
    struct log *log = reader->log;
    const struct log_row *row = &log->parser.row;
    struct log_process *unnamed = reader->lacks_its_name;
    log_row_parse(&log->parser, line.text);
    if (log->parser.has_too_many_labels)
        return BAD_INPUT(error,
                         "the log has more labels than the limit of %s; keep only the columns of memory",
                         format_count(LOG_MOST_LABELS).text);
    const char *word = line.text + strspn(line.text, "> \t");
    reader->lacks_its_name = *word ? NULL : unnamed;
    bool is_taken = row->is_header || (unnamed && *word && row->columns == 0);
    if (is_taken && !row->is_header)
        unnamed->name = text_as_utf8(reader->arena, word, strcspn(word, " \t"));
    if (!is_surveyed)
        log_row_survey(&log->parser);
    /* The page cache first, since free memory may take it in. */
    for (int is_cache = 1; is_cache >= 0; is_cache--)
        for (const struct log_field *field = row->fields; field < row->fields + row->count; field++) {
            const struct log_label *label = field->label;
            if (label->rows > 0 && !label->is_settled && !log_labels_decide(&log->parser, false, error))
                return false;
            if ((label->role == ROLE_CACHE) == is_cache &&
                (label->use > USE_IGNORED || label->keeps_samples) &&
                !take_field(reader, line, field, &is_taken, error))
                return false;
        }
    log->lines_read += is_taken;
    if (!is_taken && *word && log->lines_skipped++ == 0)
        log->first_line_skipped = line.number;
    return true;
}

static bool read_lines(struct reader *reader, struct error *error)
{
    struct log_lines *lines = &reader->lines;
    struct log_parser *parser = &reader->log->parser;
    const char *path = reader->log->path;
    struct string_list texts = {0};
    struct line *first = arena_alloc(reader->arena, FIRST_LINES * sizeof *first);
    while (texts.count < FIRST_LINES && lines->bytes_read < FIRST_BYTES && log_lines_next(lines, error)) {
        const char *text = *APPEND(reader->arena, &texts) = arena_format(reader->arena, "%s", lines->text);
        first[texts.count - 1] = (struct line){text, lines->number, lines->is_cut_off};
    }
    if (error->kind != ERROR_NONE)
        return IN_CONTEXT(error, "%s:%zu", path, lines->number);
    if (texts.count == 0)
        return BAD_INPUT(error, "%s is empty", path);
    log_tables_find(parser, texts);
    log_parser_rewind(parser);
    for (size_t i = 0; i < texts.count; i++) {
        log_row_parse(parser, texts.items[i]);
        log_row_survey(parser);
    }
    if (!log_labels_decide(parser, false, error))
        return false;
    log_parser_rewind(parser);
    for (size_t i = 0; i < texts.count; i++)
        if (!take_line(reader, first[i], true, error))
            return IN_CONTEXT(error, "%s:%zu", path, first[i].number);
    while (log_lines_next(lines, error) &&
           take_line(reader, (struct line){lines->text, lines->number, lines->is_cut_off}, false, error))
        continue;
    return error->kind == ERROR_NONE ? log_labels_decide(parser, true, error)
                                     : IN_CONTEXT(error, "%s:%zu", path, lines->number);
}

/* A leak that is read backwards would pass. One step back is a clock that was set, and a time that goes both
 * ways may be a duration. */
static bool check_order(const struct log *log, struct error *error)
{
    FOR_EACH (struct log_process *, process, log->processes)
        FOR_EACH (struct log_series *, each, (*process)->series) {
            const struct log_series *series = *each;
            if (series->label->use == USE_JUDGED &&
                series->steps_back >
                    1 + (log->parser.context.may_be_a_duration ? 8 * series->steps_on : series->rows / 100))
                return BAD_INPUT(
                    error,
                    "%s: the rows are not in the order of their times; sort them with the oldest first",
                    log->path);
        }
    return true;
}

struct log *log_read(struct arena *arena, const char *path, struct log_choices choices, struct error *error)
{
    bool is_input = text_equal(path, "-");
    FILE *stream = is_input ? stdin : fopen(path, "rbe");
    if (!stream) {
        error_set(error, ERROR_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    struct reader *reader = arena_alloc(arena, sizeof *reader);
    struct log *log = reader->log = arena_alloc(arena, sizeof *log);
    log->path = is_input ? "standard input" : path;
    reader->arena = log->parser.arena = arena;
    log->parser.choices = choices;
    FILE *text = reader->lines.stream = decoding_open(stream);
    struct stat status;
    bool is_read = (text || FAILURE(error, "cannot decode %s: %s", log->path, strerror(errno))) &&
                   (fstat(fileno(stream), &status) != 0 || status.st_size <= GIB ||
                    BAD_INPUT(error, "%s is larger than the limit of 1 GiB", log->path)) &&
                   read_lines(reader, error) && check_order(log, error);
    tdestroy(reader->processes_by_key, keep);
    if (text)
        fclose(text);
    if (!is_input)
        fclose(stream);
    return is_read ? log : NULL;
}
