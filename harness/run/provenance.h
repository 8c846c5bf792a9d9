/* What is saved beside the results so that a run can be repeated or resumed. */
#ifndef CLLEAK_RUN_PROVENANCE_H
#define CLLEAK_RUN_PROVENANCE_H

#include "launch/devices.h"
#include "run/plan.h"
#include "support/files.h"

/* Each gives a run without results: with its time; with its machine and environment too; and with the
 * settings of `run`. */
struct run provenance_of_moment(struct arena *arena);
struct run provenance_of_machine(const struct workspace *workspace);
struct run provenance_of_run(const struct workspace *workspace, const struct run_settings *settings);
/* Saves the case's sources, and notes them and the command in `result`. */
bool provenance_save(const struct workspace *workspace, const struct run_settings *settings,
                     const struct job *job, const char *folder, struct result *result, struct error *error);
/* Starts clinfo once for each driver, after the one before has finished, and notes its file in `result`. */
bool provenance_start_clinfo(const struct workspace *workspace, const struct job *job, const char *folder,
                             struct result *result, struct tool_run *clinfo, struct error *error);

struct named_texts resume_facts(const struct workspace *workspace, const struct run_settings *settings,
                                const struct plan *plan, const struct baseline *baseline,
                                enum checksum_kind kind);
/* The kind with which a stored run began. */
enum checksum_kind resume_checksum_kind(struct named_texts stored);
/* Fails with the first fact that differs. */
bool resume_check(struct named_texts stored, struct named_texts now, struct error *error);

#endif
