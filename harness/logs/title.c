/* What the title of a log's column says. */

#include <ctype.h>
#include <string.h>

#include "logs/cells.h"

bool log_title_has(const char *title, const char *words)
{
    for (const char *word = words; *word; word += strcspn(word, " ") + 1) {
        size_t length = strcspn(word, " ");
        for (const char *at = title; *at; at++)
            if ((at == title || !isalpha((unsigned char)at[-1]) ||
                 (islower((unsigned char)at[-1]) && isupper((unsigned char)*at))) &&
                strncasecmp(at, word, length) == 0 &&
                (!isalpha((unsigned char)at[length]) ||
                 (islower((unsigned char)at[length - 1]) && isupper((unsigned char)at[length]))))
                return true;
    }
    return false;
}

double log_title_unit(const char *title, const char **name)
{
    for (const char *at = title; *at;) {
        size_t length = 0;
        while (isalpha((unsigned char)at[length]))
            length++;
        double unit =
            length > 1 || (at > title && strchr("_([ ", at[-1])) ? log_unit_of(at, length, name) : 0;
        if (unit > 0)
            return unit;
        at += length > 0 ? length : 1;
    }
    /* As in RssMB. */
    size_t length = strlen(title);
    for (size_t ending = 3; ending >= 2 && length > ending; ending--)
        if (title[length - 1] == 'B' && isupper((unsigned char)title[length - ending]) &&
            log_unit_of(title + length - ending, ending, name) > 0)
            return log_unit_of(title + length - ending, ending, name);
    return 0;
}

int log_title_rank(const char *title)
{
    if (strchr(title, '%') ||
        log_title_has(title, "total free avail available limit percent pct pmem peak max hwm util "
                             "utilization clocks temperature reserved swap delta "))
        return 0;
    if (log_title_has(title, "rss res rsz resident vmrss working ws "))
        return 4;
    if (strcasestr(title, "mem") || log_title_has(title, "heap used pss uss ram vram "))
        return 3;
    if (log_title_has(title, "vsz vsize virt vms "))
        return 2;
    return log_title_unit(title, NULL) > 0;
}

enum metric log_title_metric(const char *title)
{
    if (log_title_has(title, "gpu vram fb ") || strcasestr(title, "memory.used") ||
        strcasestr(title, "used_memory") || strcasestr(title, "device_memory"))
        return METRIC_DEVICE_MEMORY;
    if (log_title_has(title, "vsz vsize virt vms mapped "))
        return METRIC_MAPPED;
    return log_title_has(title, "heap ") ? METRIC_HEAP : METRIC_RSS;
}
