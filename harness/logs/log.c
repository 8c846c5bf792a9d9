#include "logs/log.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "logs/cells.h"
#include "support/files.h"
#include "support/text.h"

enum {
    FIRST_LINES = 2000,
    FIRST_BYTES = 1 << 20,
    MOST_PROCESSES = 1 << 18,
    MOST_LASTING_PROCESSES = 10000
};

struct reader {
    struct arena *arena;
    struct log *log;
    struct log_lines lines;
    size_t line_number; /* behind that of `lines`, which were read ahead */
    struct log_cells cells;
    struct log_clock clock;
    double seconds;             /* of the last line with a time */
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

static void note_name(struct reader *reader, struct log_process *process, const char *name)
{
    reader->lacks_its_name = !*name && reader->log->layout.name != NO_COLUMN ? process : NULL;
    if (*name)
        process->name = text_as_utf8(reader->arena, name, 200);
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

static bool add_figure(struct reader *reader, double bytes, double step, struct error *error)
{
    const struct log_layout *layout = &reader->log->layout;
    struct log_process *process =
        find_process(reader, log_layout_cell(layout, &reader->cells, layout->process));
    if (!process || (process->rows == LOG_FEW_ROWS && ++reader->lasting_processes > MOST_LASTING_PROCESSES))
        return BAD_INPUT(error, "the log has more processes than the limit of %s",
                         format_count(process ? MOST_LASTING_PROCESSES : MOST_PROCESSES).text);
    if (process->rows == 0)
        process->first_seconds = process->last_seconds = reader->seconds;
    if (process->rows < LOG_FEW_ROWS) {
        /* Anew, since at first it may be the shell that is about to become the program. */
        note_name(reader, process, log_layout_cell(layout, &reader->cells, layout->name));
        process->first_values[process->rows] = (int64_t)bytes;
    } else {
        log_series(reader->arena, process);
        series_add(process->series, process->rows + 1, (int64_t)bytes);
    }
    if (!layout->process_is_pid && process->rows >= LOG_FEW_ROWS)
        note_peak(reader->arena, process, (int64_t)bytes);
    process->rows++;
    process->step = fmax(process->step, step);
    process->steps_back += reader->seconds < process->last_seconds;
    process->last_seconds = reader->seconds;
    return true;
}

static bool take_row(struct reader *reader, struct error *error)
{
    struct log_layout *layout = &reader->log->layout;
    const char *cell = log_layout_cell(layout, &reader->cells, layout->memory);
    struct log_figure figure;
    if (!log_figure_parse(cell, layout->decimal_mark, &figure)) {
        /* In plain text, such a line is more likely a date or a remark. */
        return layout->separator == ' ' || layout->cell_count == 1 ||
               BAD_INPUT(error, "'%.60s' in column %s is not an amount of memory", cell, layout->title);
    }
    if (figure.is_ambiguous && !layout->decimal_mark)
        return BAD_INPUT(error,
                         "'%.60s' may be a fraction or a number of thousands; say which with --decimal point "
                         "or --decimal comma",
                         cell);
    if (figure.unit == 0 && layout->unit == 0)
        return BAD_INPUT(error, "neither '%.60s' nor column %s has a unit; give one, such as --unit KiB",
                         cell, layout->title);
    if (layout->separator != ' ' && reader->cells.count > layout->cell_count &&
        *reader->cells.items[layout->cell_count] &&
        (layout->name == NO_COLUMN || layout->name < layout->memory))
        return BAD_INPUT(error, "the row has more cells than the header; quote a cell that holds a '%c'",
                         layout->separator);
    double unit = figure.unit > 0 ? figure.unit : layout->unit;
    if (figure.number * unit > 1e17)
        return BAD_INPUT(error, "'%.60s' is more memory than any machine has", cell);
    if (!reader->log->unit_name)
        reader->log->unit_name =
            layout->unit > 0 && (figure.unit == 0 || layout->is_top) ? layout->unit_name : figure.unit_name;
    if (layout->clock != NO_COLUMN)
        reader->seconds =
            log_clock_read(&reader->clock, log_layout_cell(layout, &reader->cells, layout->clock));
    /* A zero is a kernel thread, or a process that has ended. */
    return figure.number == 0 || add_figure(reader, figure.number * unit, figure.step * unit, error);
}

static bool take_line(struct reader *reader, char *line, bool is_row_possible, bool is_cut_off,
                      struct error *error)
{
    const struct log_layout *layout = &reader->log->layout;
    struct log_cells *cells = &reader->cells;
    reader->line_number++;
    struct log_process *unnamed = reader->lacks_its_name;
    log_cells_split(line, layout->separator, cells);
    if (cells->count == 0)
        return true;
    reader->lacks_its_name = NULL;
    if (layout->is_top && cells->count > 2 && text_equal(cells->items[0], "top") &&
        text_equal(cells->items[1], "-"))
        reader->seconds = log_clock_read(&reader->clock, cells->items[2]);
    /* A log that is still being written may end in the middle of a figure. */
    bool may_be_partial =
        is_cut_off && cells->count < layout->cell_count && (size_t)layout->memory + 1 >= cells->count;
    if (is_row_possible && log_layout_is_row(layout, cells))
        return may_be_partial || take_row(reader, error);
    const char *cell = log_layout_cell(layout, cells, layout->memory);
    bool is_gap = is_row_possible && layout->separator != ' ' && cells->count == layout->cell_count &&
                  *cells->items[0] && !text_equal(cell, layout->title) && !isdigit((unsigned char)*cell);
    if (is_gap && reader->log->rows_without_figure++ == 0)
        reader->log->first_line_without = reader->line_number;
    if (unnamed && (size_t)layout->name + 1 == layout->cell_count && cells->count < layout->cell_count)
        note_name(reader, unnamed, cells->items[0]);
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
    struct log_layout *layout = &reader->log->layout;
    if (!log_layout_find(reader->arena, first, choices, layout, error))
        return IN_CONTEXT(error, "%s", path);
    reader->clock.seconds_per_number = layout->seconds_per_number;
    for (size_t i = 0; i < first.count; i++)
        if (!take_line(reader, (char *)first.items[i], i >= layout->first_line || layout->process_is_pid,
                       ends_cut_off && i + 1 == first.count, error))
            return IN_CONTEXT(error, "%s:%zu", path, i + 1);
    while (log_lines_next(lines, error) && take_line(reader, lines->text, true, lines->is_cut_off, error))
        continue;
    return error->kind == ERROR_NONE || IN_CONTEXT(error, "%s:%zu", path, lines->number);
}

/* A leak that is read backwards would pass. One step back is a clock that was set. */
static bool check_order(const char *path, const struct log *log, struct error *error)
{
    for (size_t i = 0; i < log->processes.count; i++)
        if (log->processes.items[i]->steps_back > 1 + log->processes.items[i]->rows / 100)
            return BAD_INPUT(
                error, "%s: the rows are not in the order of their times; sort them with the oldest first",
                path);
    return log->processes.count > 0 ||
           BAD_INPUT(error, "%s has no figure above zero in column %s", path, log->layout.title);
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
    reader->arena = arena;
    reader->log = log;
    reader->seconds = NAN;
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
