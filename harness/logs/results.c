/* Has each figure of a log judged, and makes one result of those of a process. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "logs/log.h"
#include "store/samples.h"
#include "support/files.h"
#include "support/text.h"

enum {
    MOST_BRIEF_RESULTS = 100
};

static bool is_free(const struct log_series *series)
{
    return series->label->meaning.words & WORD_FREE;
}

static bool is_leak(const struct log_series *series)
{
    return series->finding && series->finding->judgement.verdict == VERDICT_LEAK;
}

static double rows_per_second(const struct log_series *series)
{
    double seconds = series->last_seconds - series->first_seconds;
    bool has_clock = seconds > 0 && isfinite(seconds) && series->steps_back == 0 &&
                     series->steps_on > (series->rows > LOG_FEW_ROWS ? 2 : 0);
    return has_clock ? (double)(series->rows - 1) / seconds : 0;
}

/* One with few rows, such as that of the grep in `ps aux | grep`, counts only if it grows or none has more.
 */
static void judge_one_series(struct arena *arena, struct log_series *series, struct log_terms terms,
                             uint64_t most_rows, struct series *scratch)
{
    struct log_label *label = series->label;
    if (!label->keeps_samples)
        return;
    const struct series *samples = log_samples(series, scratch);
    terms.step = series->step;
    terms.means = series->means;
    terms.may_be_free =
        !(label->meaning.words & (WORD_FREE | WORD_USED | WORD_ALLOCATED | WORD_RESIDENT | WORD_MAPPED));
    label->grows |= series->grows = log_figure_grows(samples, terms);
    bool is_brief = series->rows <= LOG_FEW_ROWS && series->rows < most_rows;
    if (label->use < USE_WATCHED || (!series->grows && (is_brief || label->use == USE_WATCHED)))
        return;
    series->finding = arena_alloc(arena, sizeof *series->finding);
    struct assessment metrics[METRIC_COUNT];
    series->finding->judgement =
        label->use == USE_JUDGED ? judge_log(arena, samples, terms, metrics) : judgement_of_unjudged_growth;
    series->finding->assessment =
        label->use == USE_JUDGED ? metrics[terms.metric] : (struct assessment){.unavailable = NOT_IN_THE_LOG};
}

/* Resident memory says most, and address space least. */
static int directness_of(const struct log_label *label)
{
    unsigned words = label->meaning.words;
    return 32 * (label->use == USE_JUDGED) + 16 * (label->metric != METRIC_MAPPED) +
           8 * !(words & WORD_FREE) + 4 * !(words & (WORD_PART | WORD_TOTAL | WORD_CACHE | WORD_PEAK)) +
           2 * !!(words & WORD_RESIDENT) + (label->metric != METRIC_HEAP);
}

static bool outweighs(const struct log_series *series, const struct log_series *other)
{
    static const int gravity[VERDICT_COUNT] = {[VERDICT_INCONCLUSIVE] = 64, [VERDICT_LEAK] = 128};
    int lead = !other ? 1
                      : gravity[series->finding->judgement.verdict] + directness_of(series->label) -
                            gravity[other->finding->judgement.verdict] - directness_of(other->label);
    return lead > 0 ||
           (lead == 0 && series->finding->assessment.growth.high > other->finding->assessment.growth.high);
}

/* Of one metric, or of all for METRIC_COUNT. NULL if no figure counts. */
static const struct log_series *leading_series(const struct log_process *process, enum metric metric)
{
    const struct log_series *leading = NULL;
    FOR_EACH (struct log_series *, each, process->series)
        if ((*each)->finding &&
            (metric == METRIC_COUNT ||
             ((*each)->label->metric == metric && (*each)->label->use == USE_JUDGED)) &&
            outweighs(*each, leading))
            leading = *each;
    return leading;
}

/* Figures that the log gives to no process are those of its only one, unless they are of a kind that it has
 * too. */
static void give_to_only_process(struct arena *arena, struct log_process *unowned, struct log_process *owner)
{
    bool has_metric[METRIC_COUNT];
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if ((has_metric[metric] = leading_series(owner, metric)) && leading_series(unowned, metric) &&
            !owner->has_pid)
            return;
    size_t kept = 0;
    FOR_EACH (struct log_series *, each, unowned->series) {
        const struct log_label *label = (*each)->label;
        bool is_machines = owner->has_pid && is_free(*each) && label->metric == METRIC_RSS;
        if ((*each)->finding && !is_machines && (label->use != USE_JUDGED || !has_metric[label->metric]))
            *APPEND(arena, &owner->series) = *each;
        else
            unowned->series.items[kept++] = *each;
    }
    unowned->series.count = kept;
}

/* Beside processes with pids, the other figures are the machine's, and matter only if they show growth that
 * no process does. */
static void place_unowned_figures(struct arena *arena, const struct log *log, struct run *run)
{
    struct log_process *unowned = NULL;
    struct log_process *owner = NULL;
    size_t owners = 0;
    bool leaks[METRIC_COUNT] = {false};
    FOR_EACH (struct log_process *, each, log->processes) {
        unowned = *(*each)->key ? unowned : *each;
        if (!*(*each)->key || !leading_series(*each, METRIC_COUNT))
            continue;
        owner = *each;
        owners++;
        FOR_EACH (struct log_series *, series, owner->series)
            leaks[(*series)->label->metric] |= is_leak(*series);
    }
    if (unowned && owners == 1)
        give_to_only_process(arena, unowned, owner);
    if (!unowned || !owner || !owner->has_pid)
        return;
    struct string_list labels = {0};
    FOR_EACH (struct log_series *, each, unowned->series) {
        const struct log_label *label = (*each)->label;
        if (!(*each)->finding)
            continue;
        if (label->meaning.words & (WORD_RESIDENT | WORD_HEAP))
            return;
        if ((*each)->grows && !leaks[label->metric]) {
            unowned->key = "machine";
            return;
        }
        *APPEND(arena, &labels) = text_as_utf8(arena, label->text, 80);
    }
    unowned->series.count = 0;
    if (labels.count > 0)
        *APPEND(arena, &run->notes) = arena_format(
            arena, "Left out as the whole machine's or card's, with no growth beyond the processes': %s.",
            text_join(arena, labels, ", "));
}

static struct figure_outcome outcome_of(struct arena *arena, const struct log_series *series)
{
    const struct log_label *label = series->label;
    struct figure_outcome outcome = {text_as_utf8(arena, label->text, 200), .verdict = VERDICT_COUNT,
                                     .rows = series->rows, .per_cycle = NAN};
    if (label->use != USE_JUDGED || !series->finding) {
        outcome.left_out = label->use != USE_JUDGED && label->left_out ? label->left_out : "too few rows";
        if (series->finding)
            outcome.flags =
                arena_format(arena, "--column %s%s%s", text_as_shell_word(arena, outcome.label),
                             label->lacks_unit ? " --unit " : "", label->lacks_unit ? label->unit_name : "");
        return outcome;
    }
    outcome.metric = metric_info[label->metric].name;
    outcome.unit = series->unit_name;
    outcome.is_free = is_free(series);
    outcome.verdict = series->finding->judgement.verdict;
    outcome.per_cycle =
        series->finding->assessment.has_growth ? series->finding->assessment.growth.per_cycle : NAN;
    return outcome;
}

/* How many rows of the series come for one of the leading one, by which the result counts. */
static double rows_per_cycle(const struct log_series *series, const struct log_series *leading)
{
    bool have_clocks =
        series->rows != leading->rows && rows_per_second(series) > 0 && rows_per_second(leading) > 0;
    return have_clocks ? rows_per_second(series) / rows_per_second(leading)
                       : (double)series->rows / (double)leading->rows;
}

static void set_metric(struct result *result, const struct log_series *series, double rows_per_cycle,
                       struct series *scratch)
{
    enum metric metric = series->label->metric;
    struct assessment *assessment = &result->metrics[metric];
    *assessment = series->finding->assessment;
    result_note_trend(result, metric, log_samples(series, scratch));
    struct growth growth = assessment->growth;
    assessment->growth = (struct growth){
        growth.per_cycle * rows_per_cycle, growth.low * rows_per_cycle, growth.high * rows_per_cycle,
        (uint64_t)fmin((double)growth.from_cycle / rows_per_cycle, (double)result->cycles - 1)};
    assessment->tolerance *= rows_per_cycle;
    result->trends[metric].slowed_to *= rows_per_cycle;
    /* Free memory shows only how much more is in use than at first. */
    for (int i = TREND_LENGTH; is_free(series) && i-- > 0;)
        result->trends[metric].floors[i] -= result->trends[metric].floors[0];
}

static const char *name_of(struct arena *arena, const struct log_process *process)
{
    const struct log_label *label = (*process->series.items)->label;
    FOR_EACH (struct log_series *, each, process->series)
        label = directness_of((*each)->label) > directness_of(label) ? (*each)->label : label;
    const char *name = process->name && process->has_pid ? path_last_part(process->name) : process->key;
    /* By the label that opens the line, or else by the metric; neither may change with what leaks. */
    const char *line = strchr(label->quote, ' ') + 1;
    size_t word = strcspn(label->text, " ");
    bool opens_line = !label->separator && isalpha((unsigned char)*line) &&
                      strncmp(line, label->text, word) == 0 && strchr(": ", line[word]);
    name = *name ? name : opens_line ? arena_copy(arena, line, word) : metric_info[label->metric].name;
    return path_join(arena, "log", text_as_file_name(arena, name));
}

static void describe_process(struct arena *arena, const struct log_process *process,
                             const struct log_series *leading, struct result *result, struct series *scratch)
{
    const struct log_label *label = leading->label;

    result->case_name = name_of(arena, process);
    result->pid = process->has_pid ? strtoull(process->key, NULL, 10) & INT32_MAX : 0;
    result->kind = RESULT_LOG;
    result->cycle = CYCLE_OF_LOG;
    result->cycles = leading->rows;
    result->cycles_per_second = rows_per_second(leading);
    result->summary = arena_format(
        arena, "from %s %s, in %s; %s%s", label->separator ? "column" : "the figure labelled",
        text_as_utf8(arena, label->text, 200), label->lacks_unit ? "no known unit" : leading->unit_name,
        !is_free(leading) ? ""
        : label->takes_in_cache && process->page_cache > 0
            ? "it is free memory, so its fall counts as growth unless the page cache takes it; "
            : "it is free memory, so its fall counts as growth; ",
        result->cycles_per_second > 0
            ? arena_format(arena, "a row is %s", format_duration(1 / result->cycles_per_second).text)
            : "the log has no clock");
    result_set_unmeasured(result, NOT_IN_THE_LOG);
    result_set_judgement(result, leading->finding->judgement);
    result->expected = result->verdict == VERDICT_PASS;
    result->blame = blame_of_a_log;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct log_series *series = leading_series(process, metric);
        if (series)
            set_metric(result, series, rows_per_cycle(series, leading), scratch);
    }
    FOR_EACH (struct log_series *, each, process->series)
        if ((*each)->label->use > USE_IGNORED && ((*each)->label->role != ROLE_UNKNOWN || (*each)->finding))
            *APPEND(arena, &result->figures) = outcome_of(arena, *each);
}

static void add_notes(struct arena *arena, const struct log *log, const struct log_series *leading,
                      size_t left_out, struct run *run)
{
    *APPEND(arena, &run->settings) = (struct named_text){"column", leading->label->text};
    *APPEND(arena, &run->settings) = (struct named_text){"unit", leading->unit_name};
    *APPEND(arena, &run->notes) =
        arena_format(arena, "The figure is marked in line %s", leading->label->quote);
    *APPEND(arena, &run->notes) = arena_format(
        arena, "Lines read: %s. Lines skipped for having no figure of memory: %s%s.",
        format_count(log->lines_read).text, format_count(log->lines_skipped).text,
        log->lines_skipped > 0 ? arena_format(arena, ", the first on line %zu", log->first_line_skipped)
                               : "");
    if (log->rows_without_figure > 0)
        *APPEND(arena, &run->notes) =
            arena_format(arena, "Cells left out for having no figure: %zu, the first on line %zu.",
                         log->rows_without_figure, log->first_line_without);
    FOR_EACH (struct log_label *, each, log->parser.labels)
        if ((*each)->rows == 0 && (*each)->separator && (*each)->role >= ROLE_FREE &&
            run->notes.count < MOST_BRIEF_RESULTS)
            *APPEND(arena, &run->notes) =
                arena_format(arena, "Column %s has no figure above zero, and was not judged.",
                             text_as_utf8(arena, (*each)->text, 80));
    if (left_out > 0)
        *APPEND(arena, &run->notes) =
            arena_format(arena, "Processes left out for having too few rows: %zu.", left_out);
}

bool log_judge(struct log *log, const struct log_terms terms[METRIC_COUNT], struct run *run,
               struct error *error)
{
    struct arena *arena = log->parser.arena;
    struct series *scratch = arena_alloc(arena, sizeof *scratch);
    uint64_t most_rows = 0;
    FOR_EACH (struct log_process *, process, log->processes)
        FOR_EACH (struct log_series *, each, (*process)->series)
            if ((*each)->label->use == USE_JUDGED ||
                ((*each)->label->use == USE_WATCHED && (*each)->label->role >= ROLE_PEAK))
                most_rows = (*each)->rows > most_rows ? (*each)->rows : most_rows;
    bool has_verdict = false;
    bool has_leak = false;
    bool needs_unit = false;
    FOR_EACH (struct log_process *, process, log->processes)
        FOR_EACH (struct log_series *, each, (*process)->series) {
            const struct log_label *label = (*each)->label;
            judge_one_series(arena, *each, terms[label->metric], most_rows, scratch);
            has_verdict |= (*each)->finding && label->use == USE_JUDGED;
            has_leak |= is_leak(*each);
            needs_unit |= (*each)->finding && label->lacks_unit && label->role >= ROLE_PEAK;
        }
    if (!has_verdict || (needs_unit && !has_leak))
        return log_refuse(&log->parser, error) || IN_CONTEXT(error, "%s", log->path);
    place_unowned_figures(arena, log, run);
    const struct log_series *worst = NULL;
    size_t left_out = 0;
    size_t brief_results = 0;
    FOR_EACH (struct log_process *, each, log->processes) {
        struct log_process *process = *each;
        const struct log_series *leading = leading_series(process, METRIC_COUNT);
        /* Those with few rows are all inconclusive, so some of them say as much as all. */
        if (!leading || (leading->rows <= LOG_FEW_ROWS && ++brief_results > MOST_BRIEF_RESULTS)) {
            left_out += *process->key != '\0';
            continue;
        }
        worst = outweighs(leading, worst) ? leading : worst;
        struct result *result = APPEND(arena, &run->results);
        process->folder = arena_format(arena, "runs/log/%zu", run->results.count);
        *result = (struct result){.device.name = path_last_part(log->path), .folder = process->folder};
        describe_process(arena, process, leading, result, scratch);
    }
    if (worst)
        add_notes(arena, log, worst, left_out, run);
    return true;
}

/* A column for each metric, from its leading figure. */
static bool save_samples(struct arena *arena, const struct log_process *process, const char *folder,
                         struct error *error)
{
    const struct log_series *leading = leading_series(process, METRIC_COUNT);
    const struct log_series *series[METRIC_COUNT];
    struct stretch left[METRIC_COUNT];
    struct string_list columns = {0};
    *APPEND(arena, &columns) = "cycle";
    size_t count = 0;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if ((series[count] = leading_series(process, metric))) {
            *APPEND(arena, &columns) =
                is_free(series[count]) ? sample_column_of_free(metric) : metric_info[metric].name;
            left[count] = series_between(
                log_samples(series[count], arena_alloc(arena, sizeof(struct series))), 0, INFINITY);
            count++;
        }
    struct sample_file file = {0};
    bool saved = folder_create(folder, error) &&
                 sample_file_open(&file, path_join(arena, folder, "samples.csv"), columns, error);
    while (saved) {
        int64_t row[1 + METRIC_COUNT] = {INT64_MAX};
        int64_t cycles[METRIC_COUNT];
        for (size_t i = 0; i < count; i++) {
            cycles[i] =
                left[i].count > 0
                    ? (int64_t)ceil((double)left[i].points->cycle / rows_per_cycle(series[i], leading))
                    : INT64_MAX;
            *row = cycles[i] < *row ? cycles[i] : *row;
        }
        if (*row == INT64_MAX)
            break;
        for (size_t i = 0; i < count; i++) {
            row[1 + i] = cycles[i] == *row ? llabs(left[i].points++->value) : SAMPLE_UNAVAILABLE;
            left[i].count -= cycles[i] == *row;
        }
        saved = sample_file_add(&file, row, error);
    }
    return sample_file_close(&file, error) && saved;
}

bool log_save_samples(const struct log *log, const char *folder, struct error *error)
{
    bool saved = true;
    FOR_EACH (struct log_process *, each, log->processes) {
        struct arena scratch = {0};
        saved = saved && (!(*each)->folder ||
                          save_samples(&scratch, *each, path_join(&scratch, folder, (*each)->folder), error));
        arena_free(&scratch);
    }
    return saved;
}
