#include "logs/labels.h"

#include <ctype.h>
#include <string.h>

#include "support/text.h"

#include "logs/vocabulary.inc"

static struct entry *slot_of(const char *word, size_t length)
{
    static struct entry slots[2048];
    size_t at = text_hash(word, length) % COUNT_OF(slots);
    while (slots[at].text &&
           (strncasecmp(slots[at].text, word, length) != 0 || slots[at].text[length] != ' '))
        at = (at + 1) % COUNT_OF(slots);
    return &slots[at];
}

/* False if the word is unknown. */
static bool add_word(struct log_meaning *meaning, const char *word, size_t length, bool may_be_a_letter)
{
    static size_t indexed;
    for (; indexed < COUNT_OF(vocabulary); indexed++)
        for (const char *at = vocabulary[indexed].text; *at; at += strcspn(at, " ") + 1)
            *slot_of(at, strcspn(at, " ")) = (struct entry){vocabulary[indexed].words, at};
    unsigned words = slot_of(word, length)->words;
    meaning->words |= words;
    if (words || length == 0 || meaning->unit > 0 || (length == 1 && !may_be_a_letter))
        return words || length == 0;
    meaning->unit = log_unit_of(word, length, &meaning->unit_name);
    return meaning->unit > 0;
}

/* Letters without a break may be one word, several as in heapUsed, or several as in kbmemused. */
static void add_letters(struct log_meaning *meaning, const char *word, size_t length, bool may_be_a_letter)
{
    if (add_word(meaning, word, length, may_be_a_letter))
        return;
    for (size_t start = 0, end = 1; start < length; end++) {
        if (end < length && !(islower((unsigned char)word[end - 1]) && isupper((unsigned char)word[end])))
            continue;
        bool is_known = end - start < length && add_word(meaning, word + start, end - start, false);
        for (size_t cut = start + 2; !is_known && cut + 2 <= end && end - start <= 16; cut++) {
            struct log_meaning both = *meaning;
            size_t next = cut + (strncasecmp(word + cut, "mem", 3) == 0 && end - cut > 3 ? 3 : 0);
            both.words = next > cut ? WORD_MEMORY : 0;
            is_known = add_word(&both, word + start, cut - start, false) &&
                       add_word(&both, word + next, end - next, false) && both.words & WORDS_OF_MEMORY;
            both.words |= meaning->words;
            *meaning = is_known ? both : *meaning;
        }
        start = end;
    }
}

void log_meaning_add(struct log_meaning *meaning, const char *text, size_t length)
{
    for (size_t start = 0, end = 0; start < length; start = ++end) {
        while (end < length && isalpha((unsigned char)text[end]))
            end++;
        add_letters(meaning, text + start, end - start, start > 0 && strchr("_([ ", text[start - 1]));
        meaning->words |=
            end < length && (text[end] == '%' || text_starts_with(text + end, "/s")) ? WORD_NEVER : 0;
    }
}

struct log_meaning log_meaning_of(const char *text)
{
    /* nvidia-smi's names for a card's memory. */
    struct log_meaning meaning = {
        .words =
            strcasestr(text, "memory.") == text || strcasestr(text, "used_memory") == text ? WORD_CARD : 0};
    log_meaning_add(&meaning, text, strlen(text));
    return meaning;
}

enum log_rank log_label_rank(const struct log_label *label)
{
    unsigned words = label->meaning.words;
    bool has_unit = label->meaning.unit > 0 || label->first.unit > 0;
    bool is_other = words & (WORD_OTHER | WORD_TIME) || (!has_unit && words & (WORD_COUNTER | WORD_PID));
    if (words & WORD_NEVER || (is_other && !(words & WORDS_OF_MEMORY)))
        return RANK_NOT_MEMORY;
    if (words & WORD_UNCLEAR)
        return RANK_UNKNOWN;
    if (!(words & WORDS_OF_MEMORY) && !(has_unit && words & WORD_CARD) &&
        !(words & WORDS_OF_STATE && (has_unit || label->column > 0 || label->first.number >= 1e5)))
        return has_unit ? RANK_UNKNOWN_WITH_UNIT : label->has_pid ? RANK_NOT_MEMORY : RANK_UNKNOWN;
    /* A total that never moves is the size of the machine. */
    if (words & WORD_PART)
        return label->varies || words & WORD_RESIDENT ? RANK_PART : RANK_NOT_MEMORY;
    if (words & WORD_FREE)
        return RANK_FREE;
    enum metric metric = log_label_metric(label);
    return metric == METRIC_MAPPED ? RANK_MAPPED
           : metric == METRIC_HEAP ? RANK_HEAP
           : words & WORD_RESIDENT ? RANK_RESIDENT
                                   : RANK_IN_USE;
}

enum metric log_label_metric(const struct log_label *label)
{
    unsigned words = label->meaning.words;
    if (words & WORD_DEVICE || (words & WORD_CARD && !(words & (WORD_RESIDENT | WORD_HOST))))
        return METRIC_DEVICE_MEMORY;
    if (words & WORD_MAPPED)
        return METRIC_MAPPED;
    return words & WORD_HEAP || (words & WORD_ALLOCATED && !(words & WORDS_OF_MEMORY)) ? METRIC_HEAP
                                                                                       : METRIC_RSS;
}
