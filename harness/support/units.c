#include "support/units.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct unit {
    const char *name;
    double factor;
};

/* The first name of each size is its usual one. */
static const struct unit size_units[] = {
    {"bytes", 1},          {"byte", 1},         {"B", 1},   {"", 1},
    {"KiB", KIB},          {"Ki", KIB},         {"k", KIB}, {"kB", 1e3},
    {"MiB", MIB},          {"Mi", MIB},         {"M", MIB}, {"MB", 1e6},
    {"GiB", GIB},          {"Gi", GIB},         {"G", GIB}, {"GB", 1e9},
    {"TiB", 1024.0 * GIB}, {"T", 1024.0 * GIB}, {NULL, 0},
};

static const double largest_quantity = 1e15;

static bool is_thousands_group(const char *text)
{
    return (*text == ',' || *text == '_') && strspn(text + 1, "0123456789") == 3;
}

/* Returns the text after the number, or NULL. Unlike strtod it refuses signs, hexadecimal and "nan". */
static const char *read_number(const char *text, bool allow_groups, double *number)
{
    char digits[64];
    size_t length = 0;
    for (; length < sizeof digits - 1; text++) {
        bool exponent = length > 0 && tolower((unsigned char)*text) == 'e';
        bool exponent_sign =
            length > 0 && tolower((unsigned char)text[-1]) == 'e' && *text && strchr("+-", *text);
        if (isdigit((unsigned char)*text) || *text == '.' || exponent || exponent_sign)
            digits[length++] = *text;
        else if (!(allow_groups && length > 0 && is_thousands_group(text)))
            break;
    }
    digits[length] = '\0';
    char *end;
    *number = strtod(digits, &end);
    return length > 0 && *end == '\0' ? text : NULL;
}

static double factor_of(const struct unit *units, const char *word, size_t length)
{
    int initial = length > 0 ? tolower((unsigned char)*word) : 0;
    while (units->name && (tolower((unsigned char)*units->name) != initial ||
                           strncasecmp(word, units->name, length) != 0 || units->name[length]))
        units++;
    return units->factor;
}

static bool parse_quantity(const char *text, const struct unit *units, bool allow_groups, double *quantity)
{
    static const char blanks[] = " \t\r\n";
    double number;
    const char *unit = read_number(text + strspn(text, blanks), allow_groups, &number);
    if (!unit)
        return false;
    unit += strspn(unit, blanks);
    size_t length = strcspn(unit, blanks);
    if (unit[length + strspn(unit + length, blanks)] != '\0')
        return false;
    double factor = factor_of(units, unit, length);
    *quantity = number * factor;
    return factor > 0 && *quantity <= largest_quantity;
}

double size_unit_of(const char *word, size_t length, double kilobyte, const char **name)
{
    double bytes = length > 0 ? factor_of(size_units, word, length) : 0;
    bytes = bytes == 1e3 ? kilobyte : bytes;
    const struct unit *usual = size_units;
    while (usual->name && usual->factor != bytes)
        usual++;
    if (name && usual->name)
        *name = usual->name;
    return bytes;
}

bool parse_size(const char *text, double *bytes, struct error *error)
{
    if (parse_quantity(text, size_units, false, bytes))
        return true;
    if (strchr(text, ','))
        return BAD_INPUT(error, "the comma in '%s' is ambiguous; write 1500 or 1.5", text);
    return BAD_INPUT(error, "'%s' is not a size such as 512, 4k, 4 KiB or 1.5MB", text);
}

bool parse_duration(const char *text, double *seconds, struct error *error)
{
    static const struct unit units[] = {
        {"", 1},     {"ms", 1e-3},    {"s", 1},    {"sec", 1},      {"seconds", 1}, {"m", 60},
        {"min", 60}, {"minutes", 60}, {"h", 3600}, {"hours", 3600}, {NULL, 0},
    };
    if (parse_quantity(text, units, false, seconds) && *seconds > 0)
        return true;
    return BAD_INPUT(error, "'%s' is not a duration above zero, such as 90, 90s, 5m or 2h", text);
}

bool parse_count(const char *text, uint64_t *count, struct error *error)
{
    static const struct unit units[] = {{"", 1}, {"k", 1e3}, {"M", 1e6}, {NULL, 0}};
    double number;
    if (!parse_quantity(text, units, true, &number) || number < 1 || fabs(number - round(number)) > 1e-6)
        return BAD_INPUT(error, "'%s' is not a whole number of at least 1, such as 5000 or 20k", text);
    *count = (uint64_t)round(number);
    return true;
}

struct short_text format_count(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%llu", (unsigned long long)count);
    struct short_text result = {{0}};
    char *end = result.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    return result;
}

struct short_text format_number(double number)
{
    struct short_text result;
    if (fabs(number) >= 999.5 && fabs(number) < largest_quantity)
        snprintf(result.text, sizeof result.text, "%s%.32s", number < 0 ? "-" : "",
                 format_count((uint64_t)round(fabs(number))).text);
    else if (fabs(number) >= 1e-9 && fabs(number) < 1e-4)
        snprintf(result.text, sizeof result.text, "%.*f", 1 - (int)floor(log10(fabs(number))), number);
    else
        snprintf(result.text, sizeof result.text, "%.3g", number == 0 ? 0 : number);
    return result;
}

static struct unit unit_for_bytes(double bytes)
{
    double size = fabs(bytes);
    if (size >= (double)GIB)
        return (struct unit){"GiB", GIB};
    if (size >= (double)MIB)
        return (struct unit){"MiB", MIB};
    if (size >= 10 * (double)KIB)
        return (struct unit){"KiB", KIB};
    return (struct unit){"B", 1};
}

static struct short_text with_unit(double number, const char *unit)
{
    struct short_text result;
    snprintf(result.text, sizeof result.text, "%.36s %s", format_number(number).text, unit);
    return result;
}

struct short_text format_bytes(double bytes)
{
    struct unit unit = unit_for_bytes(bytes);
    return with_unit(bytes / unit.factor, unit.name);
}

struct short_text format_bytes_bound(double bytes)
{
    struct unit unit = unit_for_bytes(bytes);
    double number = fmax(bytes / unit.factor, 0.001);
    double step = pow(10, floor(log10(number)) - 1);
    return with_unit(ceil(number / step) * step, unit.name);
}

struct short_text format_duration(double seconds)
{
    if (seconds < 1e-3)
        return with_unit(seconds * 1e6, "us");
    if (seconds < 1)
        return with_unit(seconds * 1e3, "ms");
    if (seconds < 600)
        return with_unit(seconds, "s");
    return seconds < 7200 ? with_unit(seconds / 60, "min") : with_unit(seconds / 3600, "h");
}
