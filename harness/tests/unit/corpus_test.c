/* Replays traces of real drivers and programs through the judge. docs/development.md has their format. */
#include "testing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "judge/judge.h"
#include "support/files.h"
#include "support/text.h"

struct trace {
    const char *kind;
    struct string_list answer; /* the verdict; and for a leak its metric, rate and cause */
    uint64_t first_stage, cycles_per_build;
    bool is_at_object_limit, is_built_in, is_python, has_one_site, has_phases;
    double turnover;
    struct findings traced;
    struct string_list points[METRIC_COUNT];
};

struct replay {
    struct measurements measured;
    struct assessment metrics[METRIC_COUNT];
    enum verdict verdict;
    struct blame blame;
};

static struct trace read_trace(struct arena *arena, const char *path)
{
    char *text;
    struct error error;
    assert_true(file_read_text(arena, path, 64 * KIB, &text, &error));
    struct trace trace = {.kind = "", .answer = text_split(arena, "no answer was given", ' ')};
    struct string_list lines = text_split(arena, text_trim(text), '\n');
    for (size_t i = 0; i < lines.count; i++) {
        struct string_list words = text_split(arena, lines.items[i], ' ');
        const char *key = words.items[0];
        struct string_list values = {words.items + 1, words.count - 1};
        enum metric metric;
        if (text_equal(key, "answer")) {
            trace.answer = values;
        } else if (text_equal(key, "kind")) {
            trace.kind = values.items[0];
        } else if (text_equal(key, "first_pass")) {
            trace.first_stage = strtoull(values.items[0], NULL, 10);
        } else if (text_equal(key, "object_limit")) {
            trace.is_at_object_limit = true;
        } else if (text_equal(key, "built_in")) {
            trace.is_built_in = true;
        } else if (text_equal(key, "python")) {
            trace.is_python = true;
        } else if (text_equal(key, "one_site")) {
            trace.has_one_site = true;
        } else if (text_equal(key, "phases")) {
            trace.has_phases = true;
        } else if (text_equal(key, "cycles_per_build")) {
            trace.cycles_per_build = strtoull(values.items[0], NULL, 10);
        } else if (text_equal(key, "turnover")) {
            trace.turnover = strtod(values.items[0], NULL);
        } else if (text_equal(key, "traced")) {
            struct finding finding = finding_of(FINDING_HEAP, strtod(values.items[1], NULL));
            finding.owner = text_equal(values.items[0], "driver") ? CAUSE_DRIVER : CAUSE_HOST;
            *APPEND(arena, &trace.traced) = finding;
        } else if (!text_equal(key, "#")) {
            assert_true(metric_parse(key, &metric, &error));
            trace.points[metric] = values;
        }
    }
    return trace;
}

static void measure(const struct trace *trace, uint64_t last_cycle, struct measurements *measured)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        struct string_list numbers = trace->points[metric];
        measured->unavailable[metric] = numbers.count > 0 ? NULL : "it is not in the trace";
        struct point point = {0};
        for (size_t i = 0; i + 1 < numbers.count; i += 2) {
            point.cycle += strtoull(numbers.items[i], NULL, 10);
            point.value += strtoll(numbers.items[i + 1], NULL, 10);
            if (point.cycle > last_cycle)
                break;
            series_add(&measured->metrics[metric], point.cycle, point.value);
            measured->cycles = point.cycle > measured->cycles ? point.cycle : measured->cycles;
        }
    }
    for (uint64_t cycle = 1; trace->cycles_per_build > 0 && cycle <= measured->cycles; cycle++)
        series_add(&measured->builds, cycle, (int64_t)(1 + cycle / trace->cycles_per_build));
    /* No recorded loop leaves commands unfinished. */
    for (uint64_t part = 1; part <= 64 && measured->cycles >= 64; part++)
        series_add(&measured->unproven_commands, measured->cycles * part / 64, 0);
}

/* As if one site took each reference by which the count rose, evenly between two points. */
static struct site_sums judge_as_one_site(const struct series *objects)
{
    struct wire_rise rise = {0};
    uint32_t live = 0;
    for (size_t i = 1; i < objects->count; i++) {
        struct point from = objects->points[i - 1];
        struct point until = objects->points[i];
        for (int64_t taken = 1; taken <= until.value - from.value; taken++) {
            uint64_t cycle = from.cycle + (until.cycle - from.cycle) * (uint64_t)taken /
                                              (uint64_t)(until.value - from.value);
            live++;
            wire_rise_note(&rise, (struct wire_step){live, live, .work = cycle}, 1, cycle);
        }
    }
    struct site_judgement site =
        judge_site(&(struct site_facts){&rise, .live = live, .now = objects->last.cycle});
    struct site_sums sums = {0};
    sums.by_trend[site.trend].growth.per_cycle =
        (double)(site.last.level - site.middle.level) / fmax((double)(site.last.work - site.middle.work), 1);
    return sums;
}

static const struct replay *replay(struct arena *arena, const struct trace *trace, uint64_t last_cycle)
{
    struct replay *out = arena_alloc(arena, sizeof *out);
    struct measurements *measured = &out->measured;
    measure(trace, last_cycle, measured);
    double tolerances[METRIC_COUNT];
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        tolerances[metric] = metric_info[metric].default_tolerance;
    struct evidence evidence;
    if (text_equal(trace->kind, "log")) {
        struct log_terms terms = {METRIC_RSS, .tolerance = tolerances[METRIC_RSS], .step = KIB};
        out->verdict = judge_log(arena, &measured->metrics[METRIC_RSS], terms, out->metrics).verdict;
        out->blame = blame_of_a_log;
        return out;
    }
    if (text_equal(trace->kind, "case")) {
        struct case_terms terms = {tolerances, .first_stage = trace->first_stage};
        struct case_end end = {trace->is_at_object_limit ? CASE_AT_OBJECT_LIMIT : CASE_DECIDED, .limit = ""};
        out->verdict = judge_case(arena, measured, terms, end, out->metrics).verdict;
        evidence = judge_case_counts(arena, measured, terms, out->metrics);
    } else {
        struct program_terms terms = {tolerances,
                                      OWN_HEAP_TOLERANCE,
                                      .is_against_time = text_equal(trace->kind, "time"),
                                      .has_own_allocator = trace->is_python,
                                      .turnover = trace->turnover,
                                      .follows_references = trace->has_one_site};
        if (trace->has_one_site)
            terms.references = judge_as_one_site(&measured->metrics[METRIC_OBJECTS]);
        terms.own_heap.by_trend[SITE_GROWS].growth.per_cycle =
            findings_total(trace->traced, FINDING_HEAP, CAUSE_HOST);
        terms.drivers_heap.by_trend[SITE_GROWS].growth.per_cycle =
            findings_total(trace->traced, FINDING_HEAP, CAUSE_DRIVER);
        evidence = judge_program_so_far(arena, measured, &terms, out->metrics);
        out->verdict = judge_program(arena, measured, &terms, "", out->metrics).verdict;
    }
    evidence.findings = trace->traced;
    evidence.case_is_correct = trace->is_built_in;
    out->blame = judge_cause(arena, &evidence);
    return out;
}

static void expect_leak(const struct replay *replayed, struct string_list answer)
{
    enum metric metric;
    struct error error;
    assert_int_equal(answer.count, 4);
    assert_true(metric_parse(answer.items[1], &metric, &error));
    assert_true(assessment_is(&replayed->metrics[metric], VERDICT_LEAK));
    double rate = strtod(answer.items[2], NULL);
    assert_float_equal(replayed->metrics[metric].growth.per_cycle, rate, rate / 10);
    assert_string_equal(cause_names[replayed->blame.cause], answer.items[3]);
}

static void gets_its_answer(void **state)
{
    struct arena arena = {0};
    struct trace trace = read_trace(&arena, path_join(&arena, FIXTURES "/corpus", *state));
    const struct replay *whole = replay(&arena, &trace, UINT64_MAX);
    assert_string_equal(verdict_names[whole->verdict], trace.answer.items[0]);
    if (whole->verdict == VERDICT_LEAK)
        expect_leak(whole, trace.answer);
    /* A program or a log may end anywhere, and a case at any time after its first stage. */
    bool is_clean_throughout = whole->verdict != VERDICT_LEAK && !trace.has_phases;
    for (uint64_t end = trace.first_stage + 16; is_clean_throughout && end < whole->measured.cycles;
         end += end / 4) {
        struct arena scratch = {0};
        if (replay(&scratch, &trace, end)->verdict == VERDICT_LEAK)
            fail_msg("a leak if it ends after %llu cycles", (unsigned long long)end);
        arena_free(&scratch);
    }
    arena_free(&arena);
}

int main(void)
{
    struct arena arena = {0};
    struct string_list names = folder_list(&arena, FIXTURES "/corpus");
    struct CMUnitTest *tests = arena_alloc(&arena, names.count * sizeof *tests);
    for (size_t i = 0; i < names.count; i++)
        tests[i] =
            (struct CMUnitTest){names.items[i], gets_its_answer, .initial_state = (void *)names.items[i]};
    int failed = names.count == 0 || _cmocka_run_group_tests("corpus", tests, names.count, NULL, NULL);
    arena_free(&arena);
    return failed;
}
