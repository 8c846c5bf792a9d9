/* The words in which every format for people states a result. */
#ifndef CLLEAK_REPORT_PHRASES_H
#define CLLEAK_REPORT_PHRASES_H

#include "store/result.h"

extern const char no_execute_explained[];

/* "Portable Computing Language 6.0 on cpu-haswell" */
const char *phrase_device(struct arena *arena, const struct device *device);
/* What leaks and how fast, what a pass rules out, or the reason. */
const char *phrase_answer(struct arena *arena, const struct result *result);
/* "cycle" or "row" */
const char *phrase_cycle(const struct result *result);
/* "5,000 cycles", or a time */
const char *phrase_length(struct arena *arena, const struct result *result);
/* The same for the first `cycles` of the result. */
const char *phrase_moment(struct arena *arena, const struct result *result, uint64_t cycles);
/* What the baseline and the known leaks make of it. These and the next are among the details. */
struct string_list phrase_expectations(struct arena *arena, const struct result *result);
struct string_list phrase_unavailable(struct arena *arena, const struct result *result);
/* What is behind the answer and what to do, a sentence each. */
struct string_list phrase_details(struct arena *arena, const struct result *result);
/* The largest findings that have a stack, each with its innermost frames. */
struct string_list phrase_stacks(struct arena *arena, const struct result *result, size_t most_stacks,
                                 size_t most_frames);
/* "LEAK", "known leak", "pass": in capitals if it is unexpected. */
const char *phrase_verdict(const struct result *result);
/* "2 unexpected leaks", or without any, "1 error, 2 crashes" */
const char *phrase_headline(struct arena *arena, const struct run *run);
/* How leaks scale, and what the run left out. */
struct string_list phrase_run_notes(struct arena *arena, const struct run *run);
/* "11 passed, 1 leak as intended" */
const char *phrase_totals(struct arena *arena, const struct run *run);
/* Which of the kernel's counters grew, and whether that came back; NULL if none did. */
const char *phrase_kernel_memory(struct arena *arena, const struct result *result);
/* Adds lines on the figures of a log that were judged and left out. */
void phrase_log_figures(struct arena *arena, const struct result *result, struct string_list *details);
/* The leaking metric that says most; METRIC_COUNT if there is none. */
enum metric leading_leak(const struct result *result);

/* Whether it is lost or held, and what exit did with it; NULL if neither is known. */
const char *phrase_fate(struct arena *arena, const struct finding *finding);
void phrase_heap_left(struct arena *arena, const struct result *result, struct string_list *lines);
const char *phrase_finding(struct arena *arena, const struct finding *finding);
/* Adds a few lines on the largest findings, with what to do about them. */
void phrase_findings(struct arena *arena, const struct result *result, struct string_list *lines);

/* Adds where a leak leads if it goes on, or why that cannot be said. */
void phrase_outlook(struct arena *arena, const struct result *result, struct string_list *lines);

/* Why it stands to the baseline as it does, and what it no longer measures. */
struct string_list phrase_baseline_reasons(struct arena *arena, const struct result *result);
/* What got worse since the baseline, and what to do about it; empty if nothing did. */
struct string_list phrase_regressions(struct arena *arena, const struct run *run, const char *folder);

/* A sentence for each leaking case, device and parameter. */
struct string_list phrase_scaling(struct arena *arena, const struct run *run);

const char *phrase_unreleased(struct arena *arena, const struct finding *finding);
void phrase_all_unreleased(struct arena *arena, const struct result *result, struct string_list *lines);

/* The words lead up to the command, which may be NULL. Both are NULL if there is nothing to do. */
struct next_step {
    const char *words, *command;
};

/* "The driver's" */
const char *phrase_owner(enum cause cause);
bool result_is_for_the_vendor(const struct result *result);
const char *phrase_bundle_command(struct arena *arena, const struct result *result, const char *folder);
/* NULL unless the result is that of a program whose calls were not recorded. */
const char *phrase_record_command(struct arena *arena, const struct result *result);
struct next_step phrase_next_step(struct arena *arena, const struct result *result, const char *folder);

#endif
