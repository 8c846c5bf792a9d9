/* Sizes, durations and counts, as people type and read them. */
#ifndef CLLEAK_SUPPORT_UNITS_H
#define CLLEAK_SUPPORT_UNITS_H

#include <stddef.h>
#include <stdint.h>

#include "support/error.h"

#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)
#define GIB ((int64_t)1 << 30)

/* k, M, G, KiB, MiB and GiB are powers of 1,024; kB, MB and GB are powers of 1,000. */
bool parse_size(const char *text, double *bytes, struct error *error);
/* In bytes, with its usual name unless `name` is NULL; 0 for a word that is no unit. `kilobyte` is what kB
 * stands for. */
double size_unit_of(const char *word, size_t length, double kilobyte, const char **name);
bool parse_duration(const char *text, double *seconds, struct error *error);
/* A whole number of at least 1: 5000, 5,000, 5k or 1e6. */
bool parse_count(const char *text, uint64_t *count, struct error *error);

/* Returned by value, to be used as `format_count(n).text` within one expression. */
struct short_text {
    char text[48];
};

struct short_text format_count(uint64_t count);
/* Three significant digits, but whole numbers from 1,000 on. */
struct short_text format_number(double number);
struct short_text format_bytes(double bytes);
/* Rounded up to two significant digits, so that "less than" stays true. */
struct short_text format_bytes_bound(double bytes);
struct short_text format_duration(double seconds);

#endif
