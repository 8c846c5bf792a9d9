/* The parts of a bundle: the reproducer and its check, the report to the vendor, and the archive. */
#ifndef CLLEAK_BUNDLE_PARTS_H
#define CLLEAK_BUNDLE_PARTS_H

#include "explore/reduction.h"

struct reproducer {
    const char *text;    /* NULL if there is no source to make it of */
    const char *excerpt; /* the code that the report quotes; may be NULL */
    struct stored_code code;
};

/* Takes the case's source from the results folder, unless `reduction` has one. */
bool reproducer_make(const struct workspace *workspace, const char *folder, const struct run *run,
                     const struct result *result, const struct reduction *reduction,
                     struct reproducer *reproducer, struct error *error);

struct repro_check {
    const char *not_run; /* why not; NULL if it ran */
    int runs, reproduced;
    const char *output;          /* the reproducer's own lines of the first run */
    const char *compiler_output; /* if it does not compile; for the user alone */
};

struct repro_check repro_check_run(const struct rerun *rerun, const struct result *result,
                                   const char *reproducer);
const char *phrase_repro_check(struct arena *arena, struct repro_check check);

struct vendor_report {
    const char *folder;         /* the bundle's own, with its system details in place */
    const struct run *run;      /* the result comes first, then the same case elsewhere */
    const struct run *baseline; /* may be NULL */
    struct repro_check check;
    struct reproducer reproducer;
    const struct result *reduced; /* of the case that a recording was reduced to, if that was judged */
    struct string_list notes;     /* on that reduction */
    bool has_plot;
};

bool vendor_report_save(struct arena *arena, const struct vendor_report *report, const char *path,
                        struct error *error);

/* Packs `files` of `folder` under one top folder, with no owner in any header. A failure leaves no file. */
bool archive_save(struct arena *arena, const char *path, const char *top, const char *folder,
                  struct string_list files, struct error *error);

#endif
