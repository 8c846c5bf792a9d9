/* Labels each figure in a line of a program's own words, such as "iter 3: RSS = 436.0 MB, delta = 12.0 MB".
 */
#include "logs/rows.h"

#include <ctype.h>
#include <string.h>

#include "support/text.h"

enum {
    MOST_TOKENS = 200,
    WORDS_OF_LABELS = WORDS_OF_MEMORY | WORDS_OF_STATE | WORD_CARD | WORD_HOST | WORD_NEVER | WORD_OTHER |
                      WORD_WHEN | WORD_TIME | WORD_PLAIN,
};

struct token {
    enum {
        END,
        BREAK,
        COLON,
        WORD,
        AMOUNT,
        NUMBER,
        OTHER_FIGURE
    } kind; /* an amount has a unit of memory */
    /* The words after a figure end their clause, as in "12 MB used", or lead to a figure that has such words.
     */
    bool has_last_words, has_next_words;
    char *text;
    size_t length;
    struct log_meaning meaning;
};

static void clear(struct log_phrase *phrase)
{
    *phrase->text = '\0';
    phrase->meaning = (struct log_meaning){0};
}

static void append(struct log_phrase *phrase, const char *text, size_t length)
{
    size_t used = strlen(phrase->text);
    if (length == 0 || used + length + 2 > sizeof phrase->text)
        return;
    if (used > 0)
        phrase->text[used++] = ' ';
    *(char *)mempcpy(phrase->text + used, text, length) = '\0';
}

static void add_to(struct log_phrase *phrase, const char *text, size_t length, struct log_meaning meaning)
{
    append(phrase, text, length);
    meaning.words |= phrase->meaning.words;
    phrase->meaning.words = meaning.words;
    phrase->meaning = meaning.unit > 0 ? meaning : phrase->meaning;
}

struct log_label *log_label_find(struct log_parser *parser, const char *text, struct log_meaning meaning)
{
    char numbered[sizeof(struct log_phrase) + 16];
    const char *wanted = text;
    for (int use = 2;; use++) {
        size_t at = text_hash(wanted, strlen(wanted)) % COUNT_OF(parser->slots);
        while (parser->slots[at] && !text_equal(parser->slots[at]->text, wanted))
            at = (at + 1) % COUNT_OF(parser->slots);
        struct log_label *label = parser->slots[at];
        /* Labels that say nothing must leave room for those that do. */
        if (!label &&
            parser->labels.count >= COUNT_OF(parser->slots) / (meaning.words & WORDS_OF_MEMORY ? 2 : 4))
            return NULL;
        if (!label) {
            label = parser->slots[at] = *APPEND(parser->arena, &parser->labels) =
                arena_alloc(parser->arena, sizeof *label);
            *label =
                (struct log_label){.text = arena_format(parser->arena, "%s", wanted), .meaning = meaning};
        }
        if (label->last_line != parser->context.line_number) {
            label->last_line = parser->context.line_number;
            return label;
        }
        snprintf(numbered, sizeof numbered, "%.80s #%d", text, use);
        wanted = numbered;
    }
}

static size_t count_letters(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]))
        length++;
    return length;
}

/* A share, a rate, a change with its sign and the limit in "12 MB / 80 MB" are no amounts in use. */
static struct token figure_at(char *start, const char *line, bool is_limit)
{
    char *end = start;
    while (isdigit((unsigned char)*end) || (*end && strchr(".,'_", *end) && isdigit((unsigned char)end[1])) ||
           (*end == 'e' && end[1] == '+' && *++end))
        end++;
    size_t gap = strspn(end, " ");
    size_t letters = count_letters(end + gap);
    bool has_unit =
        letters > 0 && (gap == 0 || letters > 1 || isupper((unsigned char)end[gap])) &&
        !strchr(":=", end[gap + letters] ? end[gap + letters] : ' ') + (gap == 0 || letters > 1) &&
        log_unit_of(end + gap, letters, NULL) > 0;
    end += has_unit ? gap + letters : 0;
    bool has_sign =
        start > line && strchr("+-", start[-1]) && (start == line + 1 || !isalnum((unsigned char)start[-2]));
    bool is_other = is_limit || has_sign || end[strspn(end, " ")] == '%' || isalnum((unsigned char)*end) ||
                    (*end == '/' && isalpha((unsigned char)end[1]));
    for (end += *end == '/' && is_other; isalnum((unsigned char)*end);)
        end++;
    return (struct token){is_other   ? OTHER_FIGURE
                          : has_unit ? AMOUNT
                                     : NUMBER,
                          .text = start, (size_t)(end - start), .meaning = {0}};
}

static struct token word_at(char *start)
{
    struct token token = {.kind = WORD, .text = start};
    for (const char *at = start; isalnum((unsigned char)*at) || *at == '_' ||
                                 (*at && strchr(".-", *at) && isalnum((unsigned char)at[1]));
         at++)
        token.length++;
    log_meaning_add(&token.meaning, start, token.length);
    /* A name such as left-node or train_gpu.py. */
    if (strcspn(start, ".-") < token.length && !(token.meaning.words & WORDS_OF_MEMORY))
        token.meaning = (struct log_meaning){0};
    return token;
}

static void read_time(struct log_context *context, const char *text, size_t length, double seconds_per_number)
{
    struct log_phrase copy = {0};
    append(&copy, text, length);
    if (context->line_of_time == context->line_number)
        return;
    context->line_of_time = context->line_number;
    context->clock.seconds_per_number = seconds_per_number;
    context->seconds = log_clock_read(&context->clock, copy.text);
}

/* Ends the tokens with END, and takes a time before the first figure for the line's. Returns their count. */
static size_t scan(struct log_context *context, char *line, struct token *tokens)
{
    size_t count = 0;
    bool is_early = true;
    bool is_limit = false;
    for (char *at = line; *at && count < MOST_TOKENS;) {
        if (*at == ' ') {
            at++;
            continue;
        }
        struct token token = {*at == ':' || *at == '='                 ? COLON
                              : *at == ',' || *at == ';' || *at == '|' ? BREAK
                                                                       : END,
                              .text = at, 1, .meaning = {0}};
        size_t stamp = isalnum((unsigned char)*at) ? log_stamp_length(at) : 0;
        bool is_pci_address =
            stamp > 0 && strspn(at, "0123456789") >= 4 && at[strspn(at, "0123456789")] == ':';
        if (is_pci_address)
            snprintf(context->name.text, sizeof context->name.text, "%.12s",
                     at + strspn(at, "0123456789") - 4);
        else if (stamp > 0 && is_early && memchr(at, ':', stamp))
            read_time(context, at, stamp, 0);
        /* As in pmem(rss=1), and in rss{pod="a"} 1, where the braces hold a name. */
        if (*at == '(' && at[1 + count_letters(at + 1)] == '=')
            token.kind = BREAK;
        else if (*at == '{' && at > line && isalpha((unsigned char)at[-1]))
            token = (struct token){COLON, .text = at, strcspn(at, "}"), .meaning = {0}};
        else if (stamp > 0)
            token.length = stamp;
        else if (isalnum((unsigned char)*at))
            token = isdigit((unsigned char)*at) ? figure_at(at, line, is_limit) : word_at(at);
        token.meaning.words |= token.kind == WORD && at > line && at[-1] == '%' ? WORD_NEVER : 0;
        is_early = is_early && token.kind < AMOUNT && !(stamp > 0 && memchr(at, ':', stamp));
        is_limit =
            count > 0 && tokens[count - 1].kind >= AMOUNT && (*at == '/' || text_starts_with(at, "of "));
        if (token.kind != END && token.meaning.words != WORD_FILLER)
            tokens[count++] = token;
        at += token.length;
    }
    tokens[count] = tokens[count + 1] = (struct token){.kind = END};
    for (size_t i = count, next = count; i-- > 0;) {
        bool has_words = tokens[i].kind >= AMOUNT &&
                         (tokens[i + 1].meaning.words & ~(unsigned)WORD_WHEN & ~(unsigned)WORD_PREFERRED ||
                          tokens[i + 1].meaning.unit > 0);
        tokens[i].has_last_words = has_words && tokens[next].kind <= BREAK;
        tokens[i].has_next_words = has_words && (tokens[next].has_last_words || tokens[next].has_next_words);
        next = tokens[i].kind == WORD ? next : i;
    }
    return count;
}

struct sentence {
    struct log_phrase label, subject; /* so far, and its words for memory alone */
    struct log_phrase heading, last_subject;
    const struct token *taken; /* the last word that followed its figure */
};

static void start_label(struct sentence *sentence)
{
    if (*sentence->subject.text)
        sentence->last_subject = sentence->subject;
    clear(&sentence->label);
    clear(&sentence->subject);
}

/* Words that say nothing of a figure may say whose it is. */
static void take_word(struct log_parser *parser, struct sentence *sentence, const struct token *word)
{
    struct log_meaning meaning = word->meaning;
    /* As in "after free". */
    if (word[-1].meaning.words & WORD_WHEN && !(meaning.words & WORDS_OF_MEMORY))
        meaning.words = 0;
    if (meaning.words & WORDS_OF_LABELS || meaning.unit > 0)
        add_to(&sentence->label, word->text, word->length, meaning);
    else if (!(meaning.words & (WORD_COUNTER | WORD_PID | WORD_NAME)) ||
             isdigit((unsigned char)word->text[word->length - 1]))
        append(&parser->row_name, word->text, word->length);
    meaning.words &= WORD_DEVICE | WORD_HEAP | WORD_MEMORY | WORD_CARD | WORD_HOST;
    if (meaning.words || (meaning.unit > 0 && !word->meaning.words))
        add_to(&sentence->subject, word->text, word->length, meaning);
}

/* "used" is of whatever was named before it, and any figure under the heading "GPU" or "delta" is such. */
static struct log_phrase whole_label(const struct sentence *sentence)
{
    unsigned words = sentence->label.meaning.words;
    bool lacks_subject = !(words & (WORDS_OF_MEMORY | WORD_CARD | WORD_OTHER)) && (words & WORDS_OF_STATE);
    struct log_phrase whole = {0};
    if (sentence->heading.meaning.words & ~words & (lacks_subject ? ~0U : WORD_CARD | WORD_NEVER | WORD_PART))
        whole = sentence->heading;
    else if (lacks_subject && (!(words & WORD_ALLOCATED) || sentence->last_subject.meaning.words & WORD_CARD))
        whole = sentence->last_subject;
    add_to(&whole, sentence->label.text, strlen(sentence->label.text), sentence->label.meaning);
    return whole;
}

/* A key that opens a line, as "Pid: 7" does, holds for the lines after it too. */
static void take_key(struct log_parser *parser, const struct token *key, const struct token *value)
{
    bool is_pid = key->meaning.words & WORD_PID && value->kind == NUMBER;
    struct log_phrase *own = is_pid ? &parser->row_pid : &parser->row_name;
    if (is_pid || key[-1].kind == END)
        *own->text = '\0';
    if (!is_pid && value->kind == NUMBER)
        append(own, key->text, key->length);
    append(own, value->text, value->length);
    if (key[-1].kind == END)
        *(is_pid ? &parser->context.pid : &parser->context.name) = *own;
}

/* Returns the last token that it took. */
static struct token *take_figure(struct log_parser *parser, struct sentence *sentence, struct token *figure,
                                 struct log_row *row)
{
    const struct token *word = figure - 1 - (figure[-1].kind == COLON);
    word = word == sentence->taken ? figure : word;
    unsigned words = word->meaning.words;
    if (figure->kind == NUMBER && words & (WORD_PID | WORD_CARD | WORD_NAME) &&
        !(words & (WORDS_OF_MEMORY | WORDS_OF_STATE | WORD_OTHER | WORD_NEVER))) {
        take_key(parser, word, figure);
        sentence->heading = words & WORD_CARD ? sentence->label : sentence->heading;
        return figure;
    }
    bool is_seconds =
        figure->kind == OTHER_FIGURE && figure->text[strspn(figure->text, "0123456789.")] == 's';
    if (words & WORD_TIME && (is_seconds || figure->kind == NUMBER))
        read_time(&parser->context, figure->text, strspn(figure->text, "0123456789."),
                  is_seconds || words & WORD_SECONDS);
    bool label_follows =
        figure->has_last_words || (figure->has_next_words && !words && !*sentence->label.text &&
                                   (figure->kind != NUMBER || !(figure[1].meaning.words & WORDS_OF_MEMORY)));
    /* The 5 in "memory after step 5: 12 MB" is part of the label. */
    bool has_label = figure->kind == AMOUNT || label_follows ||
                     (figure[1].kind != COLON && !(words & WORD_WHEN) &&
                      (figure[-1].kind == COLON || figure->kind == OTHER_FIGURE || words & WORDS_OF_LABELS ||
                       word->meaning.unit > 0 || sentence->label.meaning.words & WORD_UNCLEAR));
    if (label_follows && figure[-1].kind == COLON)
        sentence->heading = sentence->label;
    struct token *last = figure;
    while (label_follows && (last[1].meaning.words || last[1].meaning.unit > 0))
        take_word(parser, sentence, sentence->taken = ++last);
    bool starts_a_row = figure->kind == NUMBER && (figure[1].kind == NUMBER || figure[1].kind == AMOUNT) &&
                        sentence->label.meaning.words & WORDS_OF_MEMORY && has_label;
    sentence->label.meaning.words |= starts_a_row ? WORD_UNCLEAR : 0;
    struct log_phrase label = has_label ? whole_label(sentence) : (struct log_phrase){0};
    if (!*label.text)
        add_to(&label, word->kind == WORD ? word->text : "figure", word->kind == WORD ? word->length : 6,
               word->meaning);
    if (figure->kind != OTHER_FIGURE &&
        (row->fields[row->count].label = log_label_find(parser, label.text, label.meaning)))
        row->fields[row->count++].text = figure->text;
    if (has_label && !starts_a_row)
        start_label(sentence);
    return last;
}

bool log_is_row_of_card(const char *line)
{
    const char *memory = strstr(line, "MiB /");
    return memory && (strstr(line, "W /") || strstr(line, "N/A /") ||
                      (strchr(memory, '|') && strstr(memory, "Default")));
}

void log_prose_parse(struct log_parser *parser, const char *line, struct log_row *row)
{
    struct log_context *context = &parser->context;
    struct token room[MOST_TOKENS + 4];
    struct token *tokens = room + 2;
    room[0] = room[1] = (struct token){.kind = END};
    size_t count = scan(context, memcpy(parser->line, line, strlen(line) + 1), tokens);
    size_t indent = strspn(line, "> \t");
    if (count > 0 && indent <= context->indent)
        clear(&context->heading);
    struct sentence sentence = {.heading = context->heading};
    /* A card's row in nvidia-smi's table, or a process's. */
    bool is_card = log_is_row_of_card(line);
    if (is_card)
        sentence.heading = (struct log_phrase){"GPU memory", {.words = WORD_CARD | WORD_MEMORY}};
    else if (line[indent] == '|' && strstr(line, "MiB |"))
        sentence.heading = (struct log_phrase){"GPU process", {.words = WORD_CARD | WORD_PART}};
    parser->row_pid = context->pid;
    parser->row_name = context->name;
    for (struct token *token = tokens; token->kind != END; token++) {
        if (token->kind >= AMOUNT) {
            token = take_figure(parser, &sentence, token, row);
        } else if (token->meaning.words == WORD_NAME && token[1].kind == COLON && token[2].kind == WORD) {
            take_key(parser, token, token + 2);
            token += 2;
        } else if (token->kind == WORD) {
            take_word(parser, &sentence, token);
        } else if (*token->text == '{') {
            append(&parser->row_name, token->text + 1, token->length - 1);
        } else if (token->kind == BREAK || token[1].kind == WORD) {
            sentence.heading =
                token->kind == COLON && *sentence.label.text ? whole_label(&sentence) : sentence.heading;
            start_label(&sentence);
        }
    }
    if (row->count == 0 && *sentence.label.text) {
        context->heading = sentence.label;
        context->indent = indent;
    }
    for (size_t i = 0; i < count; i++)
        if (tokens[i].kind >= AMOUNT)
            tokens[i].text[tokens[i].length] = '\0';
    row->pid = parser->row_pid.text;
    row->name = is_card ? context->name.text : parser->row_name.text;
}
