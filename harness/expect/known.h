/* Known leaks and crashes: still measured and shown, but expected. docs/known-leaks.md has the format. */
#ifndef CLLEAK_EXPECT_KNOWN_H
#define CLLEAK_EXPECT_KNOWN_H

#include "expect/version.h"
#include "store/result.h"

/* Read from the working folder. */
#define LOCAL_KNOWN_FILE "clleak-known.ini"

struct known_entry {
    const char *platform, *device, *case_name; /* shell patterns */
    struct version_range versions;
    const char *settings; /* as result_settings gives them, joined by spaces; NULL for any */
    enum verdict verdict;
    enum metric metric; /* these two for a leak */
    double ceiling;
    const char *note;
    const char *origin; /* file:line */
    bool is_built_in;
};

struct known_list {
    struct known_entry *items;
    size_t count;
};

/* Adds the file's entries to `known`. `text`, unless NULL, gets its content. */
bool known_load(struct arena *arena, const char *path, bool is_built_in, struct known_list *known,
                char **text, struct error *error);
bool known_parse(struct arena *arena, const char *path, const char *text, bool is_built_in,
                 struct known_list *known, struct error *error);

#endif
