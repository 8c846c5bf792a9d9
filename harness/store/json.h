/* Records as JSON, by tables of their fields. */
#ifndef CLLEAK_STORE_JSON_H
#define CLLEAK_STORE_JSON_H

#include <jansson.h>

#include "store/result.h"

enum field_kind {
    FIELD_TEXT,       /* const char *, left out when NULL */
    FIELD_FLAG,       /* bool */
    FIELD_COUNT,      /* uint64_t */
    FIELD_NUMBER,     /* double, left out when NAN */
    FIELD_CHOICE,     /* an enum, stored by name, and left out when it has none */
    FIELD_AFTER_EXIT, /* enum after_exit, stored as a flag, and left out when unknown */
    FIELD_TEXTS,      /* struct string_list, left out when empty */
    FIELD_STACK,      /* struct stack, stored as the texts of its frames */
};

/* A table ends with a row that has no key. */
struct field {
    const char *key;
    size_t offset;
    enum field_kind kind;
    bool required;
    bool is_sparse; /* left out when it is 0 or false */
    const char *const *choices;
    size_t choice_count;
};

/* clang-format off */
#define FIELD(key, kind, type, member) {key, offsetof(type, member), kind, .required = false}
#define SPARSE_FIELD(key, kind, type, member) {key, offsetof(type, member), kind, .is_sparse = true}
#define REQUIRED_FIELD(key, kind, type, member) {key, offsetof(type, member), kind, .required = true}
#define CHOICE_FIELD(key, names, type, member) \
    {key, offsetof(type, member), FIELD_CHOICE, true, false, names, COUNT_OF(names)}
#define OPTIONAL_CHOICE_FIELD(key, names, type, member) \
    {key, offsetof(type, member), FIELD_CHOICE, false, false, names, COUNT_OF(names)}
/* clang-format on */

/* A JSON string, whatever bytes the text holds. */
json_t *json_from_text(const char *text);
json_t *json_from_texts(struct string_list texts);
/* Adds the fields to `object`, and returns it. */
json_t *fields_write(json_t *object, const struct field *fields, const void *record);
json_t *fields_write_array(const struct field *fields, const void *records, size_t count, size_t record_size);
#define ARRAY_OF(fields, list) fields_write_array(fields, (list).items, (list).count, sizeof *(list).items)
/* Members that the table does not know are passed over. */
bool fields_read(struct arena *arena, const json_t *object, const struct field *fields, void *record,
                 struct error *error);
/* For a function that has an `arena`, an `object` to read from and an `error`. */
#define READ_LIST(key, fields, list, blank)                                                                  \
    for (size_t i = 0; i < json_array_size(json_object_get(object, key)); i++) {                             \
        *APPEND(arena, &(list)) = (blank);                                                                   \
        if (!fields_read(arena, json_array_get(json_object_get(object, key), i), fields, &(list).items[i],   \
                         error))                                                                             \
            return IN_CONTEXT(error, key);                                                                   \
    }
/* With the project's layout, ending in a newline. */
const char *json_to_text(struct arena *arena, const json_t *value);
const char *json_to_line(struct arena *arena, const json_t *value);
/* In the project's layout, to a stream. Frees the document. */
void json_print(struct arena *arena, FILE *stream, json_t *document);

extern const struct field finding_fields[];
json_t *finding_to_json(const struct finding *finding);
json_t *screened_to_json(struct screened_sequences sequences);
bool screened_from_json(struct arena *arena, const json_t *object, struct screened_sequences *sequences,
                        struct error *error);
json_t *device_to_json(const struct device *device);
/* The verdict, the driver, and the growth of one metric, which may be METRIC_COUNT. */
json_t *rate_to_json(const struct result *result, enum metric metric);
json_t *run_to_json(const struct run *run);
bool run_from_json(struct arena *arena, json_t *document, struct run *run, struct error *error);

#endif
