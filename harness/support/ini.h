/* Settings files: [sections] of `key = value` lines. inih is not used, because its portable build cuts lines
 * at 200 bytes and does not tell where a section starts. */
#ifndef CLLEAK_SUPPORT_INI_H
#define CLLEAK_SUPPORT_INI_H

#include "support/arena.h"

struct ini_setting {
    const char *key; /* in lower case */
    const char *value;
    const char *whole_value; /* with what looked like a comment, for free text */
    size_t line;
};

struct ini_section {
    const char *title; /* NULL for the keys before the first [section] */
    size_t line;
    struct {
        struct ini_setting *items;
        size_t count;
    } settings;
};

struct ini_sections {
    struct ini_section *items;
    size_t count;
};

/* `path` is only for messages. */
bool ini_parse(struct arena *arena, const char *path, const char *text, struct ini_sections *sections,
               struct error *error);

#endif
