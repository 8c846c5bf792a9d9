/* The results folder. */
#ifndef CLLEAK_STORE_FOLDER_H
#define CLLEAK_STORE_FOLDER_H

#include <stdio.h>

#include "store/result.h"

/* Claims `wanted`, or with NULL a new folder under results/, and gives its path. */
bool results_folder_create(struct arena *arena, const char *wanted, const char **path, struct error *error);
bool results_save(const char *folder, const struct run *run, struct error *error);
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

#endif
