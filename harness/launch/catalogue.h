/* The cases. clleak learns about each from a worker, and never loads one itself. */
#ifndef CLLEAK_LAUNCH_CATALOGUE_H
#define CLLEAK_LAUNCH_CATALOGUE_H

#include "launch/workspace.h"
#include "store/screened.h"

/* The values of enum clleak_pace. */
enum pace {
    PACE_FAST,
    PACE_SLOW,
    PACE_VERY_SLOW,
    PACE_COUNT
};

extern const char *const pace_names[PACE_COUNT];

struct parameter {
    const char *name;
    const char *summary;
    uint64_t value, least, most;
};

struct test_case {
    const char *name;
    const char *module;
    const char *source;           /* NULL for a user's ready-made module */
    const char *file;             /* as the user gave it; NULL for a built-in case */
    bool was_named;               /* and not merely matched */
    bool is_generated;            /* from a valid sequence, so that it uses OpenCL correctly */
    const char *skip_reason;      /* if it is not to be run */
    double hung_for;              /* in seconds, if it did so when it was screened */
    struct string_list sequences; /* of explore, that it stands for */
    struct screened_sequences screened;

    const char *summary;
    struct string_list needs;
    const char *twin; /* these two are set for a deliberate mistake */
    const char *fix;
    enum pace pace;
    struct {
        struct parameter *items;
        size_t count;
    } parameters;
};

struct test_cases {
    struct test_case *items;
    size_t count;
};

/* Takes names, families, globs and users' own files; none means every built-in case. */
bool catalogue_select(const struct workspace *workspace, struct string_list patterns,
                      struct test_cases *cases, struct error *error);
/* The names of all built-in cases. */
struct string_list catalogue_names(const struct workspace *workspace);
bool case_leaks_on_purpose(const struct test_case *test_case);
/* Has a worker load the module, and fills in the rest. */
bool case_describe(const struct workspace *workspace, struct test_case *test_case, struct error *error);

/* Makes the module of the source, and describes it. */
bool own_case_prepare(const struct workspace *workspace, struct test_case *test_case, struct error *error);
bool own_case_is_file(const char *argument);
/* Runs CC with the flags, then CFLAGS and LDLIBS. `file` is for messages. */
bool own_case_run_compiler(struct arena *arena, const char *file, struct string_list flags,
                           struct error *error);
/* If the file does not compile, the compiler's message is the error's `details`. */
bool own_case_add(const struct workspace *workspace, const char *file, struct test_cases *cases,
                  struct error *error);

#endif
