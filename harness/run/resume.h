/* What a run consists of, so that it goes on only as it began. */
#ifndef CLLEAK_RUN_RESUME_H
#define CLLEAK_RUN_RESUME_H

#include "run/plan.h"
#include "support/checksum.h"

struct named_texts resume_facts(const struct workspace *workspace, const struct run_settings *settings,
                                const struct plan *plan, const struct baseline *baseline,
                                enum checksum_kind kind);
/* The kind with which a stored run began. */
enum checksum_kind resume_checksum_kind(struct named_texts stored);
/* Fails with the first fact that differs. */
bool resume_check(struct named_texts stored, struct named_texts now, struct error *error);

#endif
