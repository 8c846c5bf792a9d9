/* The rules for a log, and a second fit for rows that are too few or too noisy for the usual one. */
#include "judge/judge.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_LEVELS = 48,
    MOST_KNEES = 4
};

const struct blame blame_of_a_log = {
    CAUSE_UNKNOWN, "a log does not show whose memory it is; run the program under clleak watch"};

const struct judgement judgement_of_unjudged_growth = {
    VERDICT_INCONCLUSIVE,
    .reason = "a figure that may be memory was left out, and it grows; choose what is judged with --column",
    .rule = RULE_UNSEEN};

/* The rows after the first eighth, or the floors of equal shares of them. */
struct levels {
    size_t count;
    double rows[MOST_LEVELS], values[MOST_LEVELS];
};

static struct levels levels_of(const struct series *series)
{
    double last = (double)series->last.cycle;
    struct stretch all = series_between(series, floor(last / 8), last);
    struct levels levels = {.count = all.count < MOST_LEVELS ? all.count : MOST_LEVELS};
    for (size_t i = 0; i < levels.count; i++) {
        const struct point *lowest = &all.points[i * all.count / levels.count];
        for (const struct point *point = lowest; point < &all.points[(i + 1) * all.count / levels.count];
             point++)
            lowest = point->value <= lowest->value ? point : lowest;
        levels.rows[i] = (double)lowest->cycle;
        levels.values[i] = (double)lowest->value;
    }
    return levels;
}

static int ascending(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

/* From the slopes between levels that lie half the log apart, which jumps between neighbours hardly move. */
static struct growth growth_of(const struct levels *levels, double step)
{
    double slopes[MOST_LEVELS * MOST_LEVELS / 2];
    size_t count = 0;
    for (size_t i = 0; i < levels->count; i++)
        for (size_t j = i + levels->count / 2; j < levels->count; j++)
            slopes[count++] = (levels->values[j] - levels->values[i]) / (levels->rows[j] - levels->rows[i]);
    qsort(slopes, count, sizeof *slopes, ascending);
    double margin = step / (levels->rows[levels->count - 1] - levels->rows[0]);
    return (struct growth){slopes[count / 2], slopes[count / 10] - margin,
                           slopes[count - 1 - count / 10] + margin, (uint64_t)levels->rows[0] - 1};
}

/* By Kendall's score. Rows are correlated, so it is only a veto. */
static bool is_in_order(const struct levels *levels)
{
    double score = 0;
    for (size_t i = 0; i < levels->count; i++)
        for (size_t j = i + 1; j < levels->count; j++)
            score += (levels->values[j] > levels->values[i]) - (levels->values[j] < levels->values[i]);
    double n = (double)levels->count;
    return score >= SURPRISING_ORDER * sqrt(n * (n - 1) * (2 * n + 5) / 18);
}

static double extreme(const struct levels *levels, size_t from, size_t until,
                      double (*choose)(double, double))
{
    double value = levels->values[from];
    for (size_t i = from; i < until; i++)
        value = choose(value, levels->values[i]);
    return value;
}

static bool floor_keeps_rising(const struct levels *levels, double total)
{
    size_t n = levels->count;
    double first = extreme(levels, 0, n / 3, fmin);
    double second = extreme(levels, n / 3, 2 * n / 3, fmin);
    double third = extreme(levels, 2 * n / 3, n, fmin);
    return fmin(second - first, third - second) >= LEAST_RISE_OF_A_THIRD * total;
}

/* A cache that has filled sets no more records, or has stood still for longer than it ever did. */
static bool still_grows(const struct levels *levels, double total)
{
    size_t n = levels->count;
    struct pause_rule rule = {.factor = 1, .least_rise = total / (double)n / 2, .needs_a_record = true};
    size_t late = n - (n + 2) / 3;
    return !growth_has_stopped(levels->values, n, rule) &&
           extreme(levels, late, n, fmax) - extreme(levels, 0, late, fmax) >= LEAST_LATE_RECORD * total;
}

static double least_growth_of(double step)
{
    return fmax(LEAST_LEAK_OF_PAGES, LEAST_STEPS_OF_A_LEAK * step);
}

static double wandering_of(const struct series *series)
{
    return NEGLIGIBLE_SHARE_OF_LEVEL * fabs((double)series->last.value);
}

static struct assessment judge_rows(const struct series *series, double tolerance, double step)
{
    uint64_t rows = series->last.cycle;
    struct assessment assessment =
        judge_series(series, (struct rules){tolerance, step, .counts_pages = true});
    if (rows < FEWEST_ROWS)
        return (struct assessment){.verdict = VERDICT_INCONCLUSIVE, .tolerance = tolerance};
    double least_growth = least_growth_of(step);
    if (assessment.verdict == VERDICT_PASS ||
        (assessment.verdict == VERDICT_LEAK && assessment.growth.per_cycle * (double)rows >= least_growth))
        return assessment;

    struct levels levels = levels_of(series);
    struct growth growth = growth_of(&levels, step);
    double total = growth.per_cycle * (double)(rows - growth.from_cycle);
    if (growth.low > tolerance && total >= least_growth && is_in_order(&levels) &&
        floor_keeps_rising(&levels, total) && still_grows(&levels, total))
        return (struct assessment){
            .verdict = VERDICT_LEAK, .has_growth = true, .growth = growth, .tolerance = tolerance};
    assessment.verdict = VERDICT_INCONCLUSIVE;
    /* Only a floor that has risen may be said to grow. */
    if (growth.low <= 0 && !is_in_order(&levels))
        assessment.doubt = DOUBT_UNEVEN;
    /* A last digit that changes once may be next to nothing, and is at most two steps. */
    if (extreme(&levels, 0, levels.count, fmax) - extreme(&levels, 0, levels.count, fmin) <= step)
        assessment.growth.high =
            fmin(assessment.growth.high, 2 * step / (double)(rows - assessment.growth.from_cycle));
    double of_level = assessment.growth.low > 0 ? 0 : wandering_of(series);
    assessment_pass_if_negligible(&assessment, rows, fmax(least_growth, of_level));
    return assessment;
}

/* Where the figures turn upwards: the point that lies furthest below the line from `start` to the last one.
 */
static const struct point *knee_after(const struct series *series, const struct point *start)
{
    const struct point *last = &series->points[series->count - 1];
    double slope = ((double)last->value - (double)start->value) / (double)(last->cycle - start->cycle);
    const struct point *knee = start;
    for (const struct point *point = start; point < last; point++)
        if ((double)(point->value - knee->value) <= slope * (double)(point->cycle - knee->cycle))
            knee = point;
    return knee;
}

/* Whether the last rise dwarfs all that was ever given back, which the last tooth of a sawtooth does not. */
static bool is_unprecedented(const struct series *series, const struct point *start, const struct point *knee)
{
    double highest = -INFINITY;
    double largest_fall = 0;
    for (const struct point *point = start; point <= knee; point++) {
        highest = fmax(highest, (double)point->value);
        largest_fall = fmax(largest_fall, highest - (double)point->value);
    }
    double rise = (double)series->points[series->count - 1].value - highest;
    return rise >= LATE_RISE_OVER_EARLIER_FALLS * largest_fall && rise >= wandering_of(series);
}

/* Growth that gets faster and faster fits no line, but its floor rises all along. */
static struct assessment judge_speeding_rows(const struct series *series, double tolerance, double step)
{
    struct floor_fit fit;
    if (!growth_fit_floor(series, 1, step, &fit) || fit.levels_off || fit.least_rise <= tolerance ||
        fit.least_rise * (double)series->last.cycle < least_growth_of(step))
        return judge_rows(series, tolerance, step);
    fit.growth.low = fmax(fit.growth.low, fmin(fit.least_rise, fit.growth.per_cycle));
    return (struct assessment){
        .verdict = VERDICT_LEAK, .has_growth = true, .growth = fit.growth, .tolerance = tolerance};
}

/* Growth that starts late and runs to the end, as in a job that is killed for lack of memory. The rows after
 * a knee are judged alone, and then those after the next knee. */
static struct assessment judge_late_rows(const struct series *series, double tolerance, double step)
{
    const struct point *start = series->points + series->count / 8;
    const struct point *end = series->points + series->count;
    const struct point *knee = start;
    struct series late;
    for (int tries = 0; tries < MOST_KNEES && end - knee > FEWEST_ROWS; tries++) {
        knee = knee_after(series, knee);
        if (end - knee < FEWEST_ROWS || knee == start || !is_unprecedented(series, start, knee))
            continue;
        series_clear(&late);
        for (const struct point *point = knee; point < end; point++)
            series_add(&late, point->cycle - knee->cycle + 1, point->value);
        struct assessment assessment = judge_speeding_rows(&late, tolerance, step);
        assessment.growth.from_cycle += knee->cycle - 1;
        if (assessment.verdict == VERDICT_LEAK)
            return assessment;
    }
    return (struct assessment){.verdict = VERDICT_INCONCLUSIVE};
}

/* Unless the user chose the tolerance, a leak is also found where the rows are so many that it would hide
 * one. */
struct assessment judge_figures(const struct series *series, struct log_terms terms)
{
    double step = fmax(terms.step, metric_info[terms.metric].resolution);
    struct assessment by_row = judge_rows(series, terms.tolerance, step);
    double share_of_total = LEAST_LEAK_OF_PAGES / fmax((double)series->last.cycle, 1);
    if (by_row.verdict != VERDICT_LEAK && !terms.tolerance_was_given && share_of_total < terms.tolerance) {
        struct assessment in_total = judge_rows(series, share_of_total, step);
        by_row = in_total.verdict == VERDICT_LEAK ? in_total : by_row;
    }
    /* A slow rise before it must not set the rate. */
    struct assessment late = judge_late_rows(series, terms.tolerance, step);
    if (late.verdict == VERDICT_LEAK &&
        (by_row.verdict != VERDICT_LEAK ||
         late.growth.low > LATE_RISE_OVER_EARLIER_FALLS * by_row.growth.per_cycle))
        return late;
    /* Address space takes one-off steps for a thread's arena. */
    if (terms.metric == METRIC_MAPPED && !terms.tolerance_was_given && by_row.growth.low <= 0)
        assessment_pass_if_negligible(&by_row, series->last.cycle, NEGLIGIBLE_ADDRESS_SPACE);
    return by_row;
}

static bool floor_has_risen(const struct series *series)
{
    struct levels levels = levels_of(series);
    size_t n = levels.count;
    return extreme(&levels, n - n / 3, n, fmin) > extreme(&levels, 0, n / 3, fmax);
}

static bool falls_steadily(const struct series *series, struct log_terms terms)
{
    struct series mirrored;
    series_clear(&mirrored);
    for (const struct point *point = series->points; point < series->points + series->count; point++)
        series_add(&mirrored, point->cycle, -point->value);
    return judge_figures(&mirrored, terms).verdict == VERDICT_LEAK;
}

bool log_figure_grows(const struct series *series, struct log_terms terms)
{
    enum verdict verdict = judge_figures(series, terms).verdict;
    if (verdict == VERDICT_LEAK || (terms.means && judge_figures(terms.means, terms).verdict == VERDICT_LEAK))
        return true;
    double rows = (double)series->last.cycle;
    struct stretch early = series_between(series, 0, rows / 2);
    double highest = -INFINITY;
    for (size_t i = 0; i < early.count; i++)
        highest = fmax(highest, (double)early.points[i].value);
    double kept = stretch_floor(series_between(series, rows - 2, rows), 0);
    return verdict != VERDICT_PASS && rows > 2 &&
           fmin(kept, (double)series->last.value) - highest >=
               fmax(least_growth_of(terms.step), wandering_of(series));
}

struct judgement judge_log(struct arena *arena, const struct series *series, struct log_terms terms,
                           struct assessment metrics[METRIC_COUNT])
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        metrics[metric] = (struct assessment){.unavailable = NOT_IN_THE_LOG};
    struct assessment *assessment = &metrics[terms.metric];
    *assessment = judge_figures(series, terms);
    if (assessment->verdict != VERDICT_LEAK && terms.means &&
        judge_figures(terms.means, terms).verdict == VERDICT_LEAK) {
        assessment_put_in_doubt(assessment, DOUBT_NOT_CONFIRMED);
        if (!floor_has_risen(series))
            return (struct judgement){
                VERDICT_INCONCLUSIVE,
                .reason = "its average grows and its lowest figures do not; if the rows are of several "
                          "processes or cards, log their pid or index too",
                .rule = RULE_IN_DOUBT};
    }
    if (assessment->verdict != VERDICT_LEAK && terms.may_be_free && falls_steadily(series, terms)) {
        assessment_put_in_doubt(assessment, DOUBT_UNEVEN);
        return (struct judgement){
            VERDICT_INCONCLUSIVE,
            .reason =
                "it falls steadily, as free memory does in a leak; label it \"free\" or \"used\" in the log",
            .rule = RULE_IN_DOUBT};
    }
    /* A log of device memory or of address space passes without a figure for the heap or RSS. */
    return assessment->verdict == VERDICT_PASS ? (struct judgement){VERDICT_PASS, .rule = RULE_FLAT}
                                               : judge_together(arena, metrics, "log for longer");
}
