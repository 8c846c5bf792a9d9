/* The part of case.h that a reproducer needs. */
#ifndef CLLEAK_BUNDLE_REPRO_HELPERS_H
#define CLLEAK_BUNDLE_REPRO_HELPERS_H

#include "support/arena.h"

struct repro_helpers {
    const char
        *declarations; /* with the header's guard and no comment, so it can replace any #include of it */
    const char *functions;
};

/* `code` is all the rest of the reproducer. */
struct repro_helpers repro_helpers_for(struct arena *arena, const char *header, const char *code);

#endif
