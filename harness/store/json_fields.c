/* Tables that tie JSON members to the fields of a struct, so that reading and writing cannot drift apart. */
#include "store/json.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "support/text.h"

json_t *json_from_text(const char *text)
{
    struct arena scratch = {0};
    json_t *string = json_string(text_as_utf8(&scratch, text, SIZE_MAX));
    arena_free(&scratch);
    return string;
}

json_t *json_from_texts(struct string_list texts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < texts.count; i++)
        json_array_append_new(array, json_from_text(texts.items[i]));
    return array;
}

static json_t *json_from_stack(struct stack stack)
{
    struct arena scratch = {0};
    json_t *array = stack.count > 0 ? json_from_texts(stack_texts(&scratch, stack, SIZE_MAX)) : NULL;
    arena_free(&scratch);
    return array;
}

static json_t *value_of(const struct field *field, const void *member)
{
    switch (field->kind) {
    case FIELD_TEXT:
        return *(const char *const *)member ? json_from_text(*(const char *const *)member) : NULL;
    case FIELD_FLAG:
        return json_boolean(*(const bool *)member);
    case FIELD_COUNT:
        return json_integer((json_int_t)(*(const uint64_t *)member & INT64_MAX));
    case FIELD_NUMBER:
        return json_real(*(const double *)member);
    case FIELD_CHOICE:
        return *(const unsigned *)member < field->choice_count
                   ? json_string(field->choices[*(const unsigned *)member])
                   : NULL;
    case FIELD_AFTER_EXIT:
        return *(const enum after_exit *)member
                   ? json_boolean(*(const enum after_exit *)member == AFTER_EXIT_FREED)
                   : NULL;
    case FIELD_TEXTS:
        return ((const struct string_list *)member)->count > 0
                   ? json_from_texts(*(const struct string_list *)member)
                   : NULL;
    case FIELD_STACK:
        return json_from_stack(*(const struct stack *)member);
    }
    return NULL;
}

json_t *fields_write(json_t *object, const struct field *fields, const void *record)
{
    for (const struct field *field = fields; field->key; field++) {
        json_t *value = value_of(field, (const char *)record + field->offset);
        if (field->is_sparse && !json_is_true(value) && json_number_value(value) == 0)
            json_decref(value);
        else if (value)
            json_object_set_new(object, field->key, value);
    }
    return object;
}

json_t *fields_write_array(const struct field *fields, const void *records, size_t count, size_t record_size)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array,
                              fields_write(json_object(), fields, (const char *)records + i * record_size));
    return array;
}

static bool read_text(struct arena *arena, const json_t *value, const char **text)
{
    if (!json_is_string(value))
        return false;
    *text = arena_copy(arena, json_string_value(value), json_string_length(value));
    return true;
}

static bool read_texts(struct arena *arena, const json_t *value, struct string_list *texts)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!read_text(arena, json_array_get(value, i), APPEND(arena, texts)))
            return false;
    return json_is_array(value);
}

static bool read_stack(struct arena *arena, const json_t *value, struct stack *stack)
{
    while (json_is_string(json_array_get(value, stack->count))) {
        struct frame frame = frame_parse(arena, json_string_value(json_array_get(value, stack->count)));
        *APPEND(arena, stack) = frame;
    }
    return json_is_array(value) && stack->count == json_array_size(value);
}

static bool read_choice(const struct field *field, const json_t *value, unsigned *choice)
{
    for (*choice = 0; json_is_string(value) && *choice < field->choice_count; ++*choice)
        if (text_same(json_string_value(value), field->choices[*choice]))
            return true;
    return false;
}

static bool read_count(const json_t *value, uint64_t *count)
{
    /* Tools that hold every number as a double may write 5000 back as 5000.0. */
    double number = json_number_value(value);
    if (!json_is_number(value) || number < 0 || number > (double)INT64_MAX || number != floor(number))
        return false;
    *count = json_is_integer(value) ? (uint64_t)json_integer_value(value) : (uint64_t)number;
    return true;
}

static bool read_member(struct arena *arena, const struct field *field, const json_t *value, void *member)
{
    switch (field->kind) {
    case FIELD_TEXT:
        return read_text(arena, value, member);
    case FIELD_FLAG:
        *(bool *)member = json_is_true(value);
        return json_is_boolean(value);
    case FIELD_COUNT:
        return read_count(value, member);
    case FIELD_NUMBER:
        *(double *)member = json_number_value(value);
        return json_is_number(value);
    case FIELD_CHOICE:
        return read_choice(field, value, member);
    case FIELD_AFTER_EXIT:
        *(enum after_exit *)member = json_is_true(value) ? AFTER_EXIT_FREED : AFTER_EXIT_KEPT;
        return json_is_boolean(value);
    case FIELD_TEXTS:
        return read_texts(arena, value, member);
    case FIELD_STACK:
        return read_stack(arena, value, member);
    }
    return false;
}

bool fields_read(struct arena *arena, const json_t *object, const struct field *fields, void *record,
                 struct error *error)
{
    static const char *const kind_names[] = {
        [FIELD_TEXT] = "a string",
        [FIELD_FLAG] = "true or false",
        [FIELD_COUNT] = "a whole number",
        [FIELD_NUMBER] = "a number",
        [FIELD_CHOICE] = "one of its known values",
        [FIELD_TEXTS] = "a list of strings",
        [FIELD_STACK] = "a list of strings",
        [FIELD_AFTER_EXIT] = "true or false",
    };
    if (!json_is_object(object))
        return BAD_INPUT(error, "an object is missing");
    for (const struct field *field = fields; field->key; field++) {
        const json_t *value = json_object_get(object, field->key);
        bool present = value && !json_is_null(value);
        if (!present && field->required)
            return BAD_INPUT(error, "\"%s\" is missing", field->key);
        if (present && !read_member(arena, field, value, (char *)record + field->offset))
            return BAD_INPUT(error, "\"%s\" is not %s", field->key, kind_names[field->kind]);
    }
    return true;
}

const char *json_to_text(struct arena *arena, const json_t *value)
{
    size_t flags = JSON_INDENT(1) | JSON_REAL_PRECISION(12);
    size_t size = json_dumpb(value, NULL, 0, flags);
    char *text = arena_alloc(arena, size + 2);
    json_dumpb(value, text, size, flags);
    text[size] = '\n';
    return text;
}

const char *json_to_line(struct arena *arena, const json_t *value)
{
    size_t flags = JSON_REAL_PRECISION(6) | JSON_ENSURE_ASCII;
    size_t size = json_dumpb(value, NULL, 0, flags);
    char *text = arena_alloc(arena, size + 1);
    json_dumpb(value, text, size, flags);
    return text;
}

void json_print(struct arena *arena, FILE *stream, json_t *document)
{
    fputs(json_to_text(arena, document), stream);
    json_decref(document);
}
