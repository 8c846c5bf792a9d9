#include "gpu/memory_source.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "os/interrupt.h"
#include "os/process.h"

void gauge_complain(struct gauge *gauge, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    gauge->problem = arena_format(gauge->arena, "%s: %s", gauge->source->name, text);
}

bool gauge_open(struct arena *arena, const struct gauge_source *source, struct card card, struct gauge *gauge)
{
    *gauge = (struct gauge){.source = source, .arena = arena, .card = card};
    return source->open(gauge);
}

int64_t gauge_read(struct gauge *gauge, pid_t pid)
{
    return gauge->problem ? -1 : gauge->source->read(gauge, pid);
}

int64_t gauge_room(struct gauge *gauge, int64_t used)
{
    int64_t free_on_card = gauge->problem ? -1 : gauge->source->read_free(gauge);
    int64_t free_if_alone = gauge->card.memory_size > used ? gauge->card.memory_size - used : -1;
    return free_on_card >= 0 && (free_if_alone < 0 || free_on_card < free_if_alone) ? free_on_card
                                                                                    : free_if_alone;
}

bool gauge_stands_still(struct gauge *gauge, pid_t pid, double seconds)
{
    enum {
        MICROSECONDS_BETWEEN = 20000
    };
    int64_t first = gauge_read(gauge, pid);
    for (double end = seconds_now() + seconds;
         !gauge->problem && seconds_now() < end && !interrupt_is_pending();) {
        usleep(MICROSECONDS_BETWEEN);
        int64_t later = gauge_read(gauge, pid);
        if (later >= 0 && later != first)
            gauge_complain(gauge,
                           "the figure moves while the worker idles, so another program uses the card");
    }
    return !gauge->problem;
}

void gauge_close(struct gauge *gauge)
{
    if (gauge->source && gauge->source->close)
        gauge->source->close(gauge);
    gauge->source = NULL;
}
