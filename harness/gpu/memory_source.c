#include "gpu/memory_source.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "os/interrupt.h"
#include "os/process.h"

void reader_complain(struct memory_reader *reader, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    reader->problem = arena_format(reader->arena, "%s: %s", reader->source->name, text);
}

bool reader_open(struct arena *arena, const struct memory_source *source, struct card card,
                 struct memory_reader *reader)
{
    *reader = (struct memory_reader){.source = source, .arena = arena, .card = card};
    return source->open(reader);
}

int64_t reader_read(struct memory_reader *reader, pid_t pid)
{
    return reader->problem ? -1 : reader->source->read(reader, pid);
}

int64_t reader_room(struct memory_reader *reader, int64_t used)
{
    int64_t free_on_card = reader->problem ? -1 : reader->source->read_free(reader);
    int64_t free_if_alone = reader->card.memory_size > used ? reader->card.memory_size - used : -1;
    return free_on_card >= 0 && (free_if_alone < 0 || free_on_card < free_if_alone) ? free_on_card
                                                                                    : free_if_alone;
}

bool reader_stands_still(struct memory_reader *reader, pid_t pid, double seconds)
{
    enum {
        MICROSECONDS_BETWEEN = 20000
    };
    int64_t first = reader_read(reader, pid);
    for (double end = seconds_now() + seconds;
         !reader->problem && seconds_now() < end && !interrupt_is_pending();) {
        usleep(MICROSECONDS_BETWEEN);
        int64_t later = reader_read(reader, pid);
        if (later >= 0 && later != first)
            reader_complain(reader,
                            "the figure moves while the worker idles, so another program uses the card");
    }
    return !reader->problem;
}

void reader_close(struct memory_reader *reader)
{
    if (reader->source && reader->source->close)
        reader->source->close(reader);
    reader->source = NULL;
}
