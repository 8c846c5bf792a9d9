/* Finds a log's tables, and reads their rows. */
#include "logs/rows.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/text.h"

enum {
    NO_COLUMN = -1,
    MOST_TABLES = 32,
    LINES_ABOVE_A_ROW = 3, /* where its header may be */
};

static const char separators[] = {'\t', ';', '|', ',', ' ', LOG_WIDE_GAP, '\0'};

/* Rows that show their header where grep has taken it away. A shape has a letter for each cell: w for a whole
 * number, f for any figure, A for a word in capitals, and * for anything. */
static const struct lost_header {
    const char *start, *shape, *titles;
} lost_headers[] = {
    {"", "*wffww*A", "USER PID %CPU %MEM VSZ RSS TTY STAT START TIME COMMAND"},
    {"", "w***fffAff", "PID USER PR NI VIRT RES SHR S %CPU %MEM TIME+ COMMAND"},
    {"MEM", "*ff", "mprof MEM_MiB timestamp"},
    {"Mem:", "*ffffff", "Mem total used free shared buff/cache available"},
};

struct log_table {
    char separator;
    uint64_t signature;
    const struct lost_header *lost;
    size_t count;
    struct log_label *labels[LOG_MOST_CELLS];
    bool has_figures[LOG_MOST_CELLS];
    int pid, name, clock;
    int free_text; /* the column that may hold blanks; those after it are counted from the right */
    double seconds_per_number;
};

static bool is_figure(const char *cell)
{
    return log_figure_parse(cell, '.', &(struct log_figure){0});
}

static bool is_whole_number(const char *cell)
{
    return *cell && !cell[strspn(cell, "0123456789")];
}

/* Of its letters, which a header keeps when its time or its spacing changes. */
static uint64_t signature_of(const char *line)
{
    uint64_t signature = 0;
    for (const char *at = line; *at; at++)
        if (isalpha((unsigned char)*at) && !(at[1] == 'M' && strchr("AP", *at)))
            signature = signature * 131 + (unsigned char)*at;
    return signature;
}

static bool has_shape(const struct log_cells *cells, const struct lost_header *lost)
{
    bool fits =
        cells->count >= strlen(lost->shape) && (!*lost->start || text_equal(cells->items[0], lost->start));
    for (size_t i = 0; fits && lost->shape[i]; i++)
        fits = lost->shape[i] == 'w'   ? is_whole_number(cells->items[i])
               : lost->shape[i] == 'f' ? is_figure(cells->items[i])
                                       : lost->shape[i] == '*' || isupper((unsigned char)*cells->items[i]);
    return fits && (!*lost->start || cells->count == strlen(lost->shape));
}

static const char *cell_of(const struct log_table *table, const struct log_cells *cells, int column)
{
    bool is_shifted =
        table->free_text != NO_COLUMN && column > table->free_text && cells->count > table->count;
    size_t index = (size_t)column + (is_shifted ? cells->count - table->count : 0);
    return column != NO_COLUMN && index < cells->count ? cells->items[index] : "";
}

/* Splits the line into the parser's cells. */
static bool is_row_of(struct log_parser *parser, const struct log_table *table, const char *line)
{
    struct log_cells *cells = &parser->cells;
    log_cells_split(memcpy(parser->line, line, strlen(line) + 1), table->separator, cells);
    if (table->lost || table->count == 1)
        return table->lost ? has_shape(cells, table->lost) : cells->count == 1 && is_figure(cells->items[0]);
    if (table->separator != ' ' && log_is_row_of_card(line))
        return false;
    size_t expected = 0;
    size_t missing = 0;
    for (int i = 0; i < (int)table->count; i++) {
        const char *cell = cell_of(table, cells, i);
        expected += table->has_figures[i];
        missing += table->has_figures[i] && !isdigit((unsigned char)cell[strspn(cell, "+-'.")]);
    }
    bool is_delimited = LOG_IS_DELIMITER(table->separator);
    if (is_delimited && cells->count == table->count)
        return missing < expected || isdigit((unsigned char)*cells->items[0]);
    return missing < expected && 4 * missing <= table->count &&
           (table->pid == NO_COLUMN
                ? is_delimited || table->free_text != NO_COLUMN || cells->count == table->count
                : is_whole_number(cell_of(table, cells, table->pid)));
}

static int find_column(const struct log_cells *titles, unsigned wanted, unsigned unwanted)
{
    for (int i = 0; i < (int)titles->count; i++) {
        unsigned words = log_meaning_of(titles->items[i]).words;
        if (words & wanted && !(words & unwanted))
            return i;
    }
    return NO_COLUMN;
}

static struct log_table table_of(const struct log_cells *titles, const struct log_cells *row, char separator)
{
    const unsigned amounts = WORDS_OF_MEMORY | WORDS_OF_STATE | WORD_NEVER | WORD_OTHER;
    struct log_table table = {separator, .count = titles->count,
                              .pid = find_column(titles, WORD_PID, amounts)};
    table.free_text = separator == ' ' ? find_column(titles, WORD_COMMAND, 0) : NO_COLUMN;
    table.name = NO_COLUMN;
    bool is_of_cards = table.pid == NO_COLUMN && find_column(titles, WORD_CARD, 0) != NO_COLUMN;
    for (int i = 0, best = 0; i < (int)titles->count; i++) {
        struct log_meaning meaning = log_meaning_of(titles->items[i]);
        struct log_figure figure = {0};
        table.has_figures[i] = log_figure_parse(cell_of(&table, row, i), '.', &figure);
        /* Cards share their names, and a container's id says less than its name. */
        int score = is_of_cards && (meaning.words & WORD_CARD_KEY ||
                                    (meaning.words & ~(unsigned)WORD_COUNTER) == WORD_CARD)
                        ? 3
                    : meaning.words & WORD_NAME ? 2 - (meaning.words & WORD_COUNTER ? 1 : 0)
                                                : 0;
        if (score > best && !(meaning.words & amounts) && figure.unit + meaning.unit == 0 &&
            !strpbrk(titles->items[i], "0123456789")) {
            best = score;
            table.name = i;
        }
    }
    /* The TIME of ps and top is time on the CPU. */
    bool is_from_ps = separator == ' ' && (find_column(titles, WORD_OF_PS | WORD_MAPPED, 0) != NO_COLUMN ||
                                           table.pid != NO_COLUMN);
    table.clock = find_column(titles, is_from_ps ? WORD_WALL_TIME : WORD_TIME, WORDS_OF_MEMORY | WORD_OTHER);
    table.clock = table.clock == NO_COLUMN ? find_column(titles, WORD_EPOCH, amounts) : table.clock;
    if (table.clock != NO_COLUMN && strcasecmp(titles->items[table.clock], "date") == 0 &&
        strchr(cell_of(&table, row, table.clock + 1), ':'))
        table.clock++;
    const char *first = cell_of(&table, titles, 0);
    if (strchr(cell_of(&table, row, 0), ':') && (isdigit((unsigned char)*first) || text_equal(first, "Time")))
        table.clock = 0;
    const char *clock = cell_of(&table, titles, table.clock);
    unsigned words = log_meaning_of(clock).words;
    table.seconds_per_number = words & WORD_MILLISECONDS ? 1e-3
                               : words & WORD_MINUTES    ? 60
                                                      : words & WORD_SECONDS || strcasestr(clock, "elapsed");
    return table;
}

static struct log_table *add_table(struct log_parser *parser, const struct log_cells *titles,
                                   const struct log_cells *row, char separator)
{
    struct log_table *table = *APPEND(parser->arena, &parser->tables) =
        arena_alloc(parser->arena, sizeof *table);
    *table = table_of(titles, row, separator);
    bool is_ours = text_equal(titles->items[0], "cycle") && titles->count > 5 &&
                   (text_equal(titles->items[5], "nanoseconds") || text_equal(titles->items[2], "mappings"));
    parser->context.line_number++;
    for (size_t i = 0; i < titles->count; i++) {
        const char *title = titles->items[i];
        struct log_meaning meaning = log_meaning_of(title);
        bool is_from_ps = find_column(titles, WORD_OF_PS, 0) != NO_COLUMN ||
                          ((separator == ' ' || titles->count == 1) && !title[strspn(title, "RSVZ")]);
        if (meaning.unit == 0 && (is_ours || (is_from_ps && meaning.words & (WORD_RESIDENT | WORD_MAPPED |
                                                                             WORD_PART | WORD_PLAIN))))
            meaning.unit = log_unit_of(is_ours ? "b" : "k", 1, &meaning.unit_name);
        struct log_label *label = table->labels[i] = log_label_find(parser, title, meaning);
        if (label && (int)i != table->name && (int)i != table->clock) {
            label->column = i + 1;
            label->separator = separator;
            label->has_pid = table->pid != NO_COLUMN;
            label->is_from_top = text_equal(title, "RES") || text_equal(title, "VIRT");
        } else {
            table->labels[i] = NULL;
        }
    }
    return table;
}

static struct log_cells *cells_of(struct arena *arena, const char *line, char separator)
{
    struct log_cells *cells = arena_alloc(arena, sizeof *cells);
    log_cells_split(arena_format(arena, "%s", line), separator, cells);
    return cells;
}

/* Whether a cell is the label of a figure, as in "rss 12" or "a: 12", which a header would not be. */
static bool labels_itself(const struct log_cells *cells, bool has_names)
{
    for (size_t i = 0; i < cells->count; i++)
        if (text_ends_with(cells->items[i], ":") || text_ends_with(cells->items[i], "=") ||
            (!has_names && i + 1 < cells->count && is_figure(cells->items[i + 1]) &&
             log_meaning_of(cells->items[i]).words & WORDS_OF_MEMORY))
            return true;
    return false;
}

/* 0 if the titles cannot be the header of the row. */
static size_t score_of_header(struct log_parser *parser, const struct log_cells *titles,
                              const struct log_cells *row, const char *line, char separator)
{
    size_t known = 0;
    for (size_t i = 0; i < titles->count; i++) {
        if (is_figure(titles->items[i]) || strchr(titles->items[i], '=') ||
            text_ends_with(titles->items[i], ":"))
            return 0;
        known += (log_meaning_of(titles->items[i]).words & ~(unsigned)(WORD_FILLER | WORD_NEVER)) != 0;
    }
    if (titles->count == 0 || row->count == 0 ||
        (titles->count == 1 && (known == 0 || strpbrk(titles->items[0], ",;|"))))
        return 0;
    struct log_table table = table_of(titles, row, separator);
    bool fits = is_row_of(parser, &table, line) &&
                !labels_itself(row, table.name != NO_COLUMN || LOG_IS_DELIMITER(separator));
    /* Words that happen to stand above a row are seldom as many as its cells, or such as headers use. */
    bool is_plausible =
        LOG_IS_DELIMITER(separator) || titles->count == row->count || 2 * known > titles->count;
    return fits && is_plausible ? 1 + known + (size_t)(titles->count == row->count) * LOG_MOST_CELLS : 0;
}

/* Among the `above` lines before `line`. A title may speak of memory too, so the best of them is taken, if it
 * beats `best_score`. */
static void find_header(struct log_parser *parser, const char *const *line, size_t above, size_t best_score,
                        struct arena *scratch)
{
    const char *const *best = NULL;
    char separator = 0;
    for (const char *each = separators; *each; each++) {
        const struct log_cells *row = cells_of(scratch, *line, *each);
        bool has_figure = false;
        for (size_t i = 0; i < row->count && !has_figure; i++)
            has_figure = is_figure(row->items[i]);
        for (const char *const *header = line - 1; has_figure && header >= line - above; header--) {
            size_t score = score_of_header(parser, cells_of(scratch, *header, *each), row, *line, *each);
            best = score > best_score ? header : best;
            separator = (char)(score > best_score ? *each : separator);
            best_score = score > best_score ? score : best_score;
        }
    }
    if (!best)
        return;
    struct log_cells *titles = cells_of(scratch, *best, separator);
    const struct log_cells *units = cells_of(scratch, best[1], separator);
    for (size_t i = 0; best + 1 < line && units->count == titles->count && i < titles->count; i++)
        titles->items[i] = arena_format(scratch, "%s %s", titles->items[i], units->items[i]);
    struct log_table *table = add_table(parser, titles, cells_of(scratch, *line, separator), separator);
    table->signature = signature_of(*best);
    parser->context.table = table;
}

/* The separator of a line that holds figures and at most a name, or 0. Asked for a column by number, any line
 * with a figure there will do. */
static char separator_of_bare_row(struct arena *scratch, const char *line, struct log_choices choices,
                                  bool is_counted)
{
    size_t wanted = choices.column ? strtoul(choices.column, NULL, 10) : 0;
    const struct log_cells *whole = cells_of(scratch, line, '\t');
    struct log_figure figure;
    /* 1,512 may as well be two columns, and "1 512 MB" is two if the lines are counted. */
    if (whole->count == 1 && !is_counted && wanted < 2 && log_figure_parse(whole->items[0], '.', &figure) &&
        (figure.unit > 0 || choices.decimal || !strpbrk(line, ", ")))
        return '\t';
    for (const char *separator = strstr(line, ", ") ? "\t;|, " : "\t;| ,"; *separator; separator++) {
        const struct log_cells *cells = cells_of(scratch, line, *separator);
        size_t words = 0;
        size_t figures = 0;
        for (size_t i = 0; i < cells->count; i++) {
            const char *cell = cells->items[i];
            figures += is_figure(cell);
            if (!is_figure(cell) && strlen(cell) != log_stamp_length(cell))
                words += log_meaning_of(cell).words & ~(unsigned)(WORD_NAME | WORD_WHEN | WORD_PREFERRED) ||
                                 log_meaning_of(cell).unit > 0 || strpbrk(cell, "= ")
                             ? 2
                             : 1;
        }
        if (wanted > 0 ? wanted <= cells->count && is_figure(cells->items[wanted - 1])
                       : figures > 0 && words <= 1 && cells->count > 1)
            return *separator;
    }
    return 0;
}

/* Where most lines with a digit are bare rows, their columns are labelled by number. */
static void number_columns(struct log_parser *parser, struct string_list lines, struct log_choices choices)
{
    long majority = 0;
    long counted = 0;
    const char *sample = NULL;
    for (size_t i = 0; i < lines.count && i < 400; i++) {
        struct arena scratch = {0};
        bool is_bare = separator_of_bare_row(&scratch, lines.items[i], choices, false);
        counted +=
            i > 0 && strtoul(lines.items[i], NULL, 10) == strtoul(lines.items[i - 1], NULL, 10) + 1 ? 1 : -2;
        majority += is_bare ? 2 : -(strpbrk(lines.items[i], "0123456789") != NULL);
        sample = is_bare && (!sample || 2 * i < lines.count) ? lines.items[i] : sample;
        arena_free(&scratch);
    }
    if (!sample || majority <= 0)
        return;
    char separator = separator_of_bare_row(parser->arena, sample, choices, counted > 0);
    const struct log_cells *row = cells_of(parser->arena, sample, separator);
    struct log_cells titles = {.count = row->count};
    for (size_t i = 0; i < row->count; i++)
        titles.items[i] = arena_format(parser->arena, "%zu", i + 1);
    struct log_table *table = add_table(parser, &titles, row, separator);
    if (isalpha((unsigned char)*row->items[0]) && !strchr(row->items[0], ' ')) {
        table->name = 0;
        table->clock = NO_COLUMN;
    }
}

/* True for a header, whose table then takes the rows that follow. */
static bool take_header(struct log_parser *parser, const char *line)
{
    uint64_t signature = parser->tables.count > 0 ? signature_of(line) : 0;
    for (size_t i = 0; signature != 0 && i < parser->tables.count; i++)
        if (parser->tables.items[i]->signature == signature &&
            (parser->context.table = parser->tables.items[i]))
            return true;
    return false;
}

static const struct log_table *table_of_row(struct log_parser *parser, const char *line)
{
    if (parser->context.table && is_row_of(parser, parser->context.table, line))
        return parser->context.table;
    for (size_t i = 0; i < parser->tables.count; i++)
        if (parser->tables.items[i]->lost && is_row_of(parser, parser->tables.items[i], line))
            return parser->tables.items[i];
    return NULL;
}

void log_tables_find(struct log_parser *parser, struct string_list lines, struct log_choices choices)
{
    struct string_list seen = {0};
    size_t above = 0;
    for (size_t i = 0; i < lines.count && parser->tables.count < MOST_TABLES; i++) {
        const char *line = lines.items[i];
        if (signature_of(line) == 0 && !strpbrk(line, "0123456789"))
            continue;
        *APPEND(parser->arena, &seen) = line;
        size_t known = parser->tables.count;
        bool is_header = take_header(parser, line);
        bool is_taken = is_header || table_of_row(parser, line);
        struct arena scratch = {0};
        /* pidstat's tables take turns, and their rows look alike. */
        if (!is_header && above > 0)
            find_header(parser, &seen.items[seen.count - 1], above, is_taken ? LOG_MOST_CELLS + 3 : 0,
                        &scratch);
        const struct log_cells *row = is_taken ? NULL : cells_of(&scratch, line, ' ');
        for (size_t j = 0; row && known == parser->tables.count && j < COUNT_OF(lost_headers); j++)
            if (has_shape(row, &lost_headers[j]))
                add_table(parser, cells_of(&scratch, lost_headers[j].titles, ' '), row, ' ')->lost =
                    &lost_headers[j];
        arena_free(&scratch);
        above = is_taken || known < parser->tables.count ? 0 : above + (above < LINES_ABOVE_A_ROW);
    }
    if (parser->tables.count == 0 && (!choices.column || is_whole_number(choices.column)))
        number_columns(parser, lines, choices);
}

void log_parser_rewind(struct log_parser *parser)
{
    /* Numbered columns have no header, and a log of processes may start after its first one. */
    const struct log_table *only = parser->tables.count == 1 ? parser->tables.items[0] : NULL;
    parser->context = (struct log_context){
        .table = only && (only->signature == 0 || only->pid != NO_COLUMN) ? only : NULL, .seconds = NAN};
    for (size_t i = 0; i < parser->labels.count; i++)
        parser->labels.items[i]->last_line = 0;
}

void log_row_parse(struct log_parser *parser, const char *line, struct log_row *row)
{
    struct log_context *context = &parser->context;
    const struct log_cells *cells = &parser->cells;
    context->line_number++;
    row->count = row->columns = row->cells = 0;
    if (take_header(parser, line))
        return;
    const struct log_table *table = table_of_row(parser, line);
    if (!table) {
        log_prose_parse(parser, line, row);
        return;
    }
    /* pidstat ends with averages, under a word that its locale translates. */
    const char *first = cells->items[0];
    if (isalpha((unsigned char)*first) && table->name != 0 &&
        (table->pid == NO_COLUMN || table->clock == 0) &&
        (log_meaning_of(first).words & WORD_SUMMARY || (table->clock == 0 && text_ends_with(first, ":"))))
        return;
    row->pid = cell_of(table, cells, table->pid);
    row->name = cell_of(table, cells, table->name);
    row->columns = table->count;
    /* Only a name may hold the separator without quotes, and only after the figures. */
    bool may_be_longer = table->name + 1 == (int)table->count || !*cell_of(table, cells, (int)table->count);
    row->cells = may_be_longer && cells->count > table->count ? table->count : cells->count;
    context->clock.seconds_per_number = table->seconds_per_number;
    if (table->clock != NO_COLUMN)
        context->seconds = log_clock_read(&context->clock, cell_of(table, cells, table->clock));
    for (int i = 0; i < (int)table->count; i++)
        if (table->labels[i])
            row->fields[row->count++] = (struct log_field){table->labels[i], cell_of(table, cells, i)};
}
