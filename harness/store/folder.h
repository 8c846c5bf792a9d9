/* The results folder, the attempts of the jobs in it, and joining several folders into one. */
#ifndef CLLEAK_STORE_FOLDER_H
#define CLLEAK_STORE_FOLDER_H

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include "store/result.h"

/* Claims `wanted`, or with NULL a new folder under results/, and gives its path. */
bool results_folder_create(struct arena *arena, const char *wanted, const char **path, struct error *error);
/* The same, but the folder may hold results, and NULL means the latest. */
bool results_folder_resume(struct arena *arena, const char *wanted, const char **path, struct error *error);
/* Undoes results_folder_create, for a run that could not begin or a merge that failed. */
void results_folder_abandon(struct arena *arena, const char *folder);
bool results_save(const char *folder, const struct run *run, struct error *error);
/* Saves the run in `to`, with the files that belong to it and none of the user's that lie beside them. */
bool results_copy(struct arena *arena, const char *from, const struct run *run, const char *to,
                  struct error *error);
/* Opens a plain file in the folder for reading. NULL if there is none, or if the way to it leads out. */
FILE *results_open(const char *folder, const char *relative_path);
bool results_read_text(struct arena *arena, const char *folder, const char *relative_path, char **text,
                       struct error *error);

/* For the rest, `path` is a results folder or its results.json. */
const char *results_file(struct arena *arena, const char *path);
const char *results_folder(struct arena *arena, const char *path);
/* Refuses an output file that would overwrite the results. */
bool results_check_output(struct arena *arena, const char *path, const char *output, struct error *error);
bool results_load(struct arena *arena, const char *path, struct run *run, struct error *error);

/* A run and where it was found. */
struct stored_run {
    const char *folder;
    struct run run;
};

struct stored_runs {
    struct stored_run *items;
    size_t count;
};

/* Each path is a results folder, or a folder of them. With `unreadable`, a run that cannot be read is noted
 * there, and is an error only if no other can be. */
bool results_load_all(struct arena *arena, struct string_list paths, struct stored_runs *runs,
                      struct string_list *unreadable, struct error *error);

/* `folder` is claimed already. Each input is copied whole, to parts/LABEL. */
bool merge_save(struct arena *arena, struct stored_runs inputs, const char *folder, struct run *merged,
                struct error *error);
/* For a result with a `part`: that part's folder and run, and the result with its paths within them. */
bool merge_open_part(struct arena *arena, const char *folder, struct result *result, struct stored_run *part,
                     struct error *error);

struct attempt {
    const char *folder;
    int fd;
    off_t offset; /* of its line */
    uint64_t cycle;
};

/* In all of these, `folder` is the job's, and `boot` tells one start of the machine from the next. */
bool attempts_exist(struct arena *arena, const char *folder);
/* Why the job is not to be tried again, or NULL. */
const char *attempts_give_up(struct arena *arena, const char *folder, const char *boot);

/* Is on disk when this returns. */
bool attempt_begin(struct arena *arena, const char *folder, const char *boot, struct attempt *attempt,
                   struct error *error);
void attempt_reach(struct attempt *attempt, uint64_t cycle);
/* For a job that ended in good order, if only by Ctrl-C. */
void attempt_end(struct arena *arena, struct attempt *attempt);

#endif
