/* What a scan for pointers finds of one site. */
#ifndef CLLEAK_WIRE_SCANNED_H
#define CLLEAK_WIRE_SCANNED_H

#include "wire/records.h"

/* Four pipelines that each leave their memory behind have lost it three times when the last one runs. */
enum {
    LOST_VISITS_FOR_A_LEAK = 3
};

enum holder_kind {
    HOLDER_CALLBACK, /* the argument of one that has not run */
    HOLDER_PROGRAMS_VARIABLE,
    HOLDER_LIBRARYS_VARIABLE,
    HOLDER_STACK,
    HOLDER_BLOCK,    /* that has no site */
    HOLDER_MAPPING,  /* any other memory outside the heap, such as an interpreter's or a driver's */
    HOLDER_DOUBTFUL, /* only pointers that are likely to be stale lead there */
    HOLDER_KIND_COUNT
};

/* Where the pointers to something start, and the site of the last other block that they lead through. */
struct wire_holder {
    enum holder_kind kind;
    uint32_t site;
    uint64_t address; /* of that start */
};

/* As of the latest scan. */
struct wire_scanned {
    struct wire_level lost;
    int64_t held;
    uint32_t lost_visits;      /* in which something was made that is now lost apart from all the rest */
    uint32_t peaks;            /* that the site had by then; 0 if it was never scanned */
    uint32_t is_distrusted;    /* something that seemed lost was freed, so its pointers hide */
    struct wire_holder holder; /* of most of what is held */
};

#endif
