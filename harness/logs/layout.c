#include "logs/layout.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "logs/cells.h"
#include "support/text.h"

static const char separators[] = "\t;|, ";

enum {
    LINES_TO_FIND_A_HEADER_IN = 200
};

static bool is_figure(const char *cell)
{
    struct log_figure figure;
    return log_figure_parse(cell, '.', &figure);
}

static bool is_whole_number(const char *cell)
{
    return *cell && !cell[strspn(cell, "0123456789")];
}

static struct log_cells *cells_of(struct arena *arena, const char *line, char separator)
{
    struct log_cells *cells = arena_alloc(arena, sizeof *cells);
    log_cells_split(arena_format(arena, "%s", line), separator, cells);
    return cells;
}

const char *log_layout_cell(const struct log_layout *layout, const struct log_cells *cells, int column)
{
    bool is_shifted =
        layout->free_text != NO_COLUMN && column > layout->free_text && cells->count > layout->cell_count;
    size_t index = (size_t)column + (is_shifted ? cells->count - layout->cell_count : 0);
    return column != NO_COLUMN && index < cells->count ? cells->items[index] : "";
}

/* The header that such a row has lost, or NULL. */
static const char *header_of_row(const struct log_cells *cells)
{
    const char *const *cell = cells->items;
    if (cells->count < 8)
        return NULL;
    if (is_whole_number(cell[1]) && is_figure(cell[2]) && strpbrk(cell[3], ".,") &&
        is_whole_number(cell[4]) && is_whole_number(cell[5]) && isupper((unsigned char)*cell[7]))
        return "USER PID %CPU %MEM VSZ RSS TTY STAT START TIME COMMAND";
    if (is_whole_number(cell[0]) && is_figure(cell[4]) && is_figure(cell[5]) && is_figure(cell[6]) &&
        isalpha((unsigned char)*cell[7]) && !cell[7][1])
        return "PID USER PR NI VIRT RES SHR S %CPU %MEM TIME+ COMMAND";
    return NULL;
}

bool log_layout_is_row(const struct log_layout *layout, const struct log_cells *cells)
{
    const char *first = cells->count > 0 ? cells->items[0] : "";
    if (layout->missing_header)
        return header_of_row(cells) == layout->missing_header;
    /* pidstat ends with averages, under a word that its locale translates. */
    bool is_summary = isalpha((unsigned char)*first) && layout->name != 0 &&
                      (log_title_has(first, "total sum average avg mean ") ||
                       (layout->clock == 0 && text_ends_with(first, ":")));
    /* Prose around a table seldom has just as many words as it has columns. */
    bool has_shape = layout->separator != ' ' || layout->process_is_pid || layout->free_text != NO_COLUMN ||
                     cells->count == layout->cell_count;
    const char *figure = log_layout_cell(layout, cells, layout->memory);
    return !is_summary && has_shape && isdigit((unsigned char)figure[strspn(figure, "+-'.")]) &&
           (!layout->process_is_pid || is_whole_number(log_layout_cell(layout, cells, layout->process)));
}

static int find_column(const struct log_cells *header, const char *words)
{
    for (size_t i = 0; i < header->count; i++)
        if (log_title_has(header->items[i], words))
            return (int)i;
    return NO_COLUMN;
}

static void find_clock(const struct log_cells *header, bool is_from_ps, struct log_layout *layout)
{
    /* The TIME of ps and top is time on the CPU. */
    layout->clock =
        find_column(header, is_from_ps ? "elapsed etime etimes timestamp "
                                       : "time timestamp datetime elapsed seconds t ts epoch minutes ");
    if (layout->clock == NO_COLUMN)
        layout->clock = find_column(header, "date ");
    if (isdigit((unsigned char)*header->items[0]) || (is_from_ps && text_equal(header->items[0], "Time")))
        layout->clock = 0;
    const char *title = layout->clock == NO_COLUMN ? "" : header->items[layout->clock];
    if (log_title_has(title, "cpu "))
        layout->clock = NO_COLUMN;
    if (log_title_has(title, "s sec secs seconds etime etimes ") ||
        (is_from_ps && log_title_has(title, "elapsed ")))
        layout->seconds_per_number = 1;
    if (log_title_has(title, "ms min minutes "))
        layout->seconds_per_number = log_title_has(title, "ms ") ? 1e-3 : 60;
}

static void read_header(const struct log_cells *header, int memory, struct log_layout *layout)
{
    const char *title = header->items[memory];
    bool is_from_ps = find_column(header, "vsz virt tty stat command cmd comm minflt ppid ") != NO_COLUMN ||
                      ((layout->separator == ' ' || header->count == 1) &&
                       (text_equal(title, "RSS") || text_equal(title, "RSZ")));
    layout->cell_count = header->count;
    layout->memory = memory;
    layout->title = title;
    layout->metric = log_title_metric(title);
    layout->process = find_column(header, "pid ");
    layout->process_is_pid = layout->process != NO_COLUMN;
    if (!layout->process_is_pid && layout->metric == METRIC_DEVICE_MEMORY)
        layout->process = find_column(header, "uuid index bus ");
    layout->name = find_column(header, "command cmd comm args process name ");
    if (!layout->process_is_pid && layout->process == NO_COLUMN)
        layout->process = layout->name;
    layout->free_text = layout->separator == ' ' ? find_column(header, "command cmd args ") : NO_COLUMN;
    layout->is_top = find_column(header, "virt ") != NO_COLUMN && find_column(header, "shr ") != NO_COLUMN;
    find_clock(header, is_from_ps, layout);
    layout->unit = log_title_unit(title, &layout->unit_name);
    bool is_ours =
        text_equal(header->items[0], "cycle") && find_column(header, "nanoseconds mappings ") != NO_COLUMN;
    if (layout->unit == 0 &&
        (is_ours || (is_from_ps && log_title_has(title, "rss rsz res vsz virt shr size pss uss "))))
        layout->unit = log_unit_of(is_ours ? "b" : "k", 1, &layout->unit_name);
}

struct header {
    const struct log_cells *cells; /* NULL if there is none */
    struct log_layout layout;
    const char *rival; /* a column that is just as likely */
    size_t rows;
};

static int choose_memory(const struct log_cells *cells, const char *wanted, const char **rival)
{
    int best = NO_COLUMN;
    int best_rank = 0;
    for (size_t i = 0; i < cells->count; i++) {
        const char *title = cells->items[i];
        if (is_figure(title))
            return NO_COLUMN;
        int rank = log_title_rank(title);
        if (wanted && is_whole_number(wanted))
            rank = strtoul(wanted, NULL, 10) == i + 1;
        else if (wanted)
            rank = strncasecmp(title, wanted, strlen(wanted)) == 0 &&
                           !isalnum((unsigned char)title[strlen(wanted)])
                       ? 1 + !title[strlen(wanted)]
                       : 0;
        if (rank >= best_rank && rank > 0)
            *rival = rank == best_rank ? title : NULL;
        best = rank > best_rank ? (int)i : best;
        best_rank = rank > best_rank ? rank : best_rank;
    }
    return best;
}

static size_t count_rows(struct string_list lines, const struct log_layout *layout)
{
    size_t rows = 0;
    for (size_t i = layout->first_line; i < lines.count && i < layout->first_line + LINES_TO_FIND_A_HEADER_IN;
         i++) {
        struct arena scratch = {0};
        const struct log_cells *cells = cells_of(&scratch, lines.items[i], layout->separator);
        rows += log_layout_is_row(layout, cells) && is_figure(log_layout_cell(layout, cells, layout->memory));
        arena_free(&scratch);
    }
    return rows;
}

/* A title may speak of memory too, so the header is the line with the most rows under it, and then with the
 * most columns. */
static struct header find_header(struct arena *arena, struct string_list lines, const char *wanted)
{
    struct header best = {0};
    for (size_t i = 0; i < lines.count && i < LINES_TO_FIND_A_HEADER_IN; i++) {
        for (const char *separator = separators; *separator; separator++) {
            struct header header = {
                cells_of(arena, lines.items[i], *separator), {*separator, .first_line = i + 1}, NULL, 0};
            int memory = choose_memory(header.cells, wanted, &header.rival);
            if (memory == NO_COLUMN ||
                (header.cells->count == 1 && (*separator != '\t' || strpbrk(header.cells->items[0], ",;|"))))
                continue;
            read_header(header.cells, memory, &header.layout);
            header.rows = count_rows(lines, &header.layout);
            bool is_repeat = best.cells && text_equal(best.layout.title, header.layout.title) &&
                             best.layout.separator == *separator;
            if (header.rows > 0 && !is_repeat &&
                (header.rows > best.rows || (best.cells && header.rows == best.rows &&
                                             (header.cells->count > best.cells->count ||
                                              (header.cells->count == 1 && best.cells->count == 1)))))
                best = header;
        }
    }
    return best;
}

/* Without a header, the memory is the only column of figures, or the only one with a unit. */
static int only_column(const struct log_cells *cells)
{
    int columns[2] = {NO_COLUMN, NO_COLUMN};
    int counts[2] = {0, 0};
    for (size_t i = 0; i < cells->count; i++) {
        struct log_figure figure;
        if (log_figure_parse(cells->items[i], '.', &figure)) {
            columns[figure.unit > 0] = (int)i;
            counts[figure.unit > 0]++;
        }
    }
    int kind = counts[1] > 0;
    return counts[kind] == 1 ? columns[kind] : NO_COLUMN;
}

static size_t find_bare_rows(struct arena *arena, struct string_list lines, struct log_choices choices,
                             struct log_layout *best)
{
    const char *wanted = choices.column;
    size_t most_rows = 0;
    for (size_t i = 0; i < lines.count && i < LINES_TO_FIND_A_HEADER_IN; i += 1 + i / 8) {
        for (const char *separator = separators; *separator; separator++) {
            const struct log_cells *cells = cells_of(arena, lines.items[i], *separator);
            if (cells->count == 0)
                continue;
            struct log_layout layout = {*separator, 0,         cells->count, only_column(cells),  NO_COLUMN,
                                        NO_COLUMN,  NO_COLUMN, NO_COLUMN,    .metric = METRIC_RSS};
            if (wanted)
                layout.memory = is_whole_number(wanted) && strlen(wanted) < 4
                                    ? (int)strtol(wanted, NULL, 10) - 1
                                    : NO_COLUMN;
            const struct log_cells *top = cells_of(arena, lines.items[0], *separator);
            const char *title = top->count == cells->count && top->count > 1
                                    ? log_layout_cell(&layout, top, layout.memory)
                                    : "";
            layout.title = *title && !is_figure(title) ? title : arena_format(arena, "%d", layout.memory + 1);
            layout.clock = layout.memory > 0 && strchr(cells->items[0], ':') ? 0 : NO_COLUMN;
            layout.name =
                layout.memory > 0 && isalpha((unsigned char)*cells->items[0]) && !strchr(cells->items[0], ' ')
                    ? 0
                    : NO_COLUMN;
            layout.process = layout.name;
            /* 1,512 may as well be two columns. */
            const char *only = cells->count == 1 ? cells->items[0] : "";
            if (strchr(only, ',') && isdigit((unsigned char)only[strlen(only) - 1]) && !choices.decimal)
                continue;
            if (header_of_row(cells)) {
                layout = (struct log_layout){*separator, .missing_header = header_of_row(cells)};
                const struct log_cells *header = cells_of(arena, layout.missing_header, ' ');
                const char *rival;
                int memory = choose_memory(header, wanted, &rival);
                read_header(header, memory == NO_COLUMN ? 0 : memory, &layout);
            }
            size_t rows = layout.memory == NO_COLUMN ? 0 : count_rows(lines, &layout);
            *best = rows > most_rows ? layout : *best;
            most_rows = rows > most_rows ? rows : most_rows;
        }
    }
    return most_rows;
}

static bool read_choices(struct log_choices choices, struct log_layout *layout, struct error *error)
{
    if (choices.unit)
        layout->unit = log_unit_of(choices.unit, strlen(choices.unit), &layout->unit_name);
    if (choices.unit && layout->unit == 0)
        return BAD_INPUT(error, "--unit: '%s' is not B, KiB, MiB, GiB, kB, MB or GB", choices.unit);
    if (choices.decimal && (text_equal(choices.decimal, ".") || strcasecmp(choices.decimal, "point") == 0))
        layout->decimal_mark = '.';
    if (choices.decimal && (text_equal(choices.decimal, ",") || strcasecmp(choices.decimal, "comma") == 0))
        layout->decimal_mark = ',';
    return !choices.decimal || layout->decimal_mark ||
           BAD_INPUT(error, "--decimal: '%s' is neither point nor comma", choices.decimal);
}

/* From any figure of the column that can be read in only one way, or else from what such a log can hold. */
static void find_decimal_mark(struct string_list lines, struct log_layout *layout)
{
    char ambiguous_mark = 0;
    double unit = layout->unit;
    for (size_t i = layout->first_line; i < lines.count && !layout->decimal_mark; i++) {
        struct arena scratch = {0};
        const struct log_cells *cells = cells_of(&scratch, lines.items[i], layout->separator);
        const char *cell = log_layout_cell(layout, cells, layout->memory);
        struct log_figure figure;
        if (log_layout_is_row(layout, cells) && log_figure_parse(cell, '.', &figure)) {
            layout->decimal_mark = figure.decimal_mark;
            unit = figure.is_ambiguous && figure.unit > 0 ? figure.unit : unit;
            if (figure.is_ambiguous)
                ambiguous_mark = strchr(cell, ',') ? ',' : '.';
        }
        arena_free(&scratch);
    }
    if (layout->decimal_mark)
        return;
    if (ambiguous_mark && layout->is_top)
        layout->decimal_mark = ambiguous_mark;
    else if (ambiguous_mark && unit > 0 && unit <= KIB)
        layout->decimal_mark = ambiguous_mark == '.' ? ',' : '.';
    else if (layout->separator != ';' && (ambiguous_mark == '.' || layout->separator == ','))
        layout->decimal_mark = '.';
}

static const char *suggest_column(struct arena *arena, struct string_list lines, const char *wanted)
{
    const struct log_cells *cells = find_header(arena, lines, NULL).cells;
    return cells ? arena_format(
                       arena, "; did you mean '%s'?",
                       text_nearest(wanted, (struct string_list){(const char **)cells->items, cells->count}))
                 : "";
}

bool log_layout_find(struct arena *arena, struct string_list lines, struct log_choices choices,
                     struct log_layout *layout, struct error *error)
{
    struct header header = find_header(arena, lines, choices.column);
    size_t bare_rows = find_bare_rows(arena, lines, choices, layout);
    if (header.cells && 2 * header.rows >= bare_rows)
        *layout = header.layout;
    else if (bare_rows == 0 && choices.column)
        return BAD_INPUT(error, "--column: there is no column '%s' with figures under it%s", choices.column,
                         suggest_column(arena, lines, choices.column));
    else if (bare_rows == 0)
        return BAD_INPUT(error, "no column is known to hold memory; name one, or give its number, with "
                                "--column, or give --decimal for one column of numbers with commas");
    if (header.rival && layout->title == header.layout.title)
        return BAD_INPUT(error, "both '%s' and '%s' may be the memory; choose one with --column",
                         layout->title, header.rival);
    if (!read_choices(choices, layout, error))
        return false;
    find_decimal_mark(lines, layout);
    return true;
}
