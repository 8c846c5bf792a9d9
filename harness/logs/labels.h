/* What the header of a column, or the words beside a figure, say about it. */
#ifndef CLLEAK_LOGS_LABELS_H
#define CLLEAK_LOGS_LABELS_H

#include "logs/cells.h"
#include "support/arena.h"

enum log_word {
    WORD_RESIDENT = 1 << 0,
    WORD_DEVICE = 1 << 1,
    WORD_CARD = 1 << 2, /* its index, or with a unit its memory */
    WORD_HOST = 1 << 3,
    WORD_HEAP = 1 << 4,
    WORD_MAPPED = 1 << 5,
    WORD_MEMORY = 1 << 6,
    WORD_ALLOCATED = 1 << 7,
    WORD_USED = 1 << 8,
    WORD_FREE = 1 << 9,
    WORD_PART = 1 << 10,  /* or a total or a peak */
    WORD_NEVER = 1 << 11, /* no amount in use, whatever stands beside it */
    WORD_OTHER = 1 << 12, /* no memory, unless a word for memory stands beside it */
    WORD_COUNTER = 1 << 13,
    WORD_WHEN = 1 << 14,
    WORD_PREFERRED = 1 << 15, /* among its kind */
    WORD_PID = 1 << 16,
    WORD_NAME = 1 << 17,
    WORD_COMMAND = 1 << 18, /* which may hold blanks */
    WORD_TIME = 1 << 19,
    WORD_WALL_TIME = 1 << 20,
    WORD_SECONDS = 1 << 21,
    WORD_MILLISECONDS = 1 << 22,
    WORD_MINUTES = 1 << 23,
    WORD_OF_PS = 1 << 24,
    WORD_SUMMARY = 1 << 25,
    WORD_PLAIN = 1 << 26, /* part of a label, and says nothing */
    WORD_FILLER = 1 << 27,
    WORD_UNCLEAR = 1 << 28, /* one label before a row of figures */
    WORD_CARD_KEY = 1 << 29,
    WORD_EPOCH = 1 << 30, /* of training, or Unix time */
    WORDS_OF_MEMORY = WORD_RESIDENT | WORD_DEVICE | WORD_HEAP | WORD_MAPPED | WORD_MEMORY,
    WORDS_OF_STATE = WORD_ALLOCATED | WORD_USED | WORD_FREE | WORD_PART,
};

struct log_meaning {
    unsigned words;
    double unit; /* in bytes; 0 if none is named */
    const char *unit_name;
};

/* Adds what the text says to `meaning`. */
void log_meaning_add(struct log_meaning *meaning, const char *text, size_t length);
struct log_meaning log_meaning_of(const char *text);

struct log_label {
    const char *text;
    struct log_meaning meaning;
    size_t last_line;
    /* Of its table; the column counts from 1, and is 0 in a line of words. */
    size_t column;
    char separator;
    bool has_pid, is_from_top;
    /* What the first lines show. */
    size_t rows;
    const char *first_text;
    struct log_figure first;
    bool varies;
    char decimal_mark, ambiguous_mark;
    double ambiguous_unit;
    uint64_t names; /* a bit for each that its rows have */
};

enum log_rank {
    RANK_NOT_MEMORY,
    RANK_UNKNOWN,
    RANK_UNKNOWN_WITH_UNIT,
    RANK_PART,
    RANK_FREE,
    RANK_MAPPED,
    RANK_HEAP,
    RANK_IN_USE, /* on the card or the host */
    RANK_RESIDENT,
};

enum log_rank log_label_rank(const struct log_label *label);
enum metric log_label_metric(const struct log_label *label);

#endif
