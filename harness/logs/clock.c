/* The time of a log's rows. */

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "logs/cells.h"
#include "support/text.h"

static const double seconds_per_day = 86400;

/* Reads [HH:]MM:SS or HH:MM, with a fraction and AM or PM. Two parts are minutes and seconds only if it is a
 * duration. */
static double read_time(const char *at, bool is_duration)
{
    char *end;
    double parts[3] = {0};
    int count = 0;
    do
        parts[count++] = (double)strtoul(at, &end, 10);
    while (count < 3 && *end == ':' && isdigit((unsigned char)*(at = end + 1)));
    if (count < 2)
        return NAN;
    double fraction = 0;
    if (*end == '.' || *end == ',') {
        for (int place = 1; isdigit((unsigned char)*++end); place++)
            fraction += (*end - '0') * pow(10, -place);
    }
    end += strspn(end, " ");
    if (strncasecmp(end, "AM", 2) == 0 || strncasecmp(end, "PM", 2) == 0)
        parts[0] = fmod(parts[0], 12) + (toupper((unsigned char)*end) == 'P' ? 12 : 0);
    return count == 2 && is_duration ? 60 * parts[0] + parts[1] + fraction
                                     : 3600 * parts[0] + 60 * parts[1] + parts[2] + fraction;
}

/* For YYYY-MM-DD, with any separator. */
static double seconds_of_date(const char *cell, const char **rest)
{
    char *end;
    struct tm date = {.tm_year = (int)strtol(cell, &end, 10) - 1900};
    date.tm_mon = (int)(strtoul(end + 1, &end, 10) % 100) - 1;
    date.tm_mday = *end ? (int)(strtoul(end + 1, &end, 10) % 100) : 0;
    *rest = *end ? end + 1 : end;
    return (double)timegm(&date);
}

static double read_number(const struct log_clock *clock, const char *cell)
{
    struct log_figure figure;
    if (!log_figure_parse(cell, strchr(cell, '.') ? '.' : ',', &figure) || figure.unit > 0 ||
        (figure.is_ambiguous && strchr(cell, ',')))
        return NAN;
    if (clock->seconds_per_number > 0)
        return figure.number * clock->seconds_per_number;
    /* Unix time, in seconds or milliseconds. */
    if (figure.number > 1e9 && figure.number < 4e9)
        return figure.number;
    return figure.number > 1e12 && figure.number < 4e12 ? figure.number / 1000 : NAN;
}

double log_clock_read(struct log_clock *clock, const char *cell)
{
    size_t digits = strspn(cell, "0123456789");
    if (digits == 4 && cell[4] && strchr("-/.", cell[4]) && strchr(cell + 5, cell[4])) {
        const char *time;
        double date = seconds_of_date(cell, &time);
        return date + (*time ? read_time(time, false) : 0);
    }
    const char *colon = strchr(cell, ':');
    if (!colon)
        return read_number(clock, cell);
    /* ps gives the time since the start as [[DD-]HH:]MM:SS. */
    if (clock->seconds_per_number > 0)
        return cell[digits] == '-' ? strtod(cell, NULL) * seconds_per_day + read_time(cell + digits + 1, true)
                                   : read_time(cell, true);

    const char *time = colon;
    while (time > cell && isdigit((unsigned char)time[-1]))
        time--;
    double time_of_day = read_time(time, false);
    uint64_t date = text_hash(cell, (size_t)(time - cell));
    bool is_past_midnight =
        clock->last_date != 0 && time_of_day < clock->last_time_of_day - seconds_per_day / 2;
    bool date_has_jumped = clock->last_date != 0 && date != clock->last_date && !is_past_midnight;
    clock->days += date_has_jumped ? NAN : (double)is_past_midnight;
    clock->last_date = date;
    clock->last_time_of_day = time_of_day;
    return clock->days * seconds_per_day + time_of_day;
}
