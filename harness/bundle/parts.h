/* The parts of a bundle: the reproducer and its check, the report to the vendor, and the archive. */
#ifndef CLLEAK_BUNDLE_PARTS_H
#define CLLEAK_BUNDLE_PARTS_H

#include "launch/workspace.h"
#include "store/result.h"

struct reproducer {
    const char *text;       /* NULL if the results hold no source */
    bool is_installed_case; /* all of it is the same as this clleak's own files */
};

bool reproducer_make(const struct workspace *workspace, const char *folder, const struct run *run,
                     const struct result *result, struct reproducer *reproducer, struct error *error);

struct repro_check {
    const char *not_run; /* why not; NULL if it ran */
    int runs, reproduced;
    const char *output; /* of the first run, or of the compiler */
};

struct repro_check repro_check_run(const struct workspace *workspace, const struct run *run,
                                   const struct result *result, struct reproducer reproducer, bool trust);
const char *phrase_repro_check(struct arena *arena, struct repro_check check);

struct vendor_report {
    const char *folder;         /* the bundle's own, with its system details in place */
    const struct run *run;      /* the result comes first, then the same case elsewhere */
    const struct run *baseline; /* may be NULL */
    struct repro_check check;
    bool has_reproducer, has_plot;
};

bool vendor_report_save(struct arena *arena, const struct vendor_report *report, const char *path,
                        struct error *error);

/* Packs `files` of `folder` under one top folder, with no owner in any header. A failure leaves no file. */
bool archive_save(struct arena *arena, const char *path, const char *top, const char *folder,
                  struct string_list files, struct error *error);

#endif
