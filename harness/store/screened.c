#include "store/screened.h"

#include <math.h>
#include <string.h>

#include "store/json.h"

static const char *const outcome_names[SEQUENCE_OUTCOME_COUNT] = {
    "grows", "crashes", "hangs", "unsettled", "unsupported", "fails", "not refused", "not tried"};

static const struct field measurement_fields[] = {
    CHOICE_FIELD("outcome", outcome_names, struct screened_sequence, outcome),
    FIELD("reason", FIELD_TEXT, struct screened_sequence, reason),
    SPARSE_FIELD("tries", FIELD_COUNT, struct screened_sequence, tries),
    SPARSE_FIELD("shown", FIELD_COUNT, struct screened_sequence, shown),
    SPARSE_FIELD("rate_varies", FIELD_FLAG, struct screened_sequence, rate_varies),
    SPARSE_FIELD("unaccepted", FIELD_FLAG, struct screened_sequence, is_unaccepted),
    SPARSE_FIELD("unjudged", FIELD_FLAG, struct screened_sequence, is_unjudged),
    SPARSE_FIELD("lower_nights", FIELD_COUNT, struct screened_sequence, lower_nights.count),
    SPARSE_FIELD("highest_share", FIELD_NUMBER, struct screened_sequence, lower_nights.highest_share),
    SPARSE_FIELD("lower_on_new_driver", FIELD_FLAG, struct screened_sequence, lower_nights.follow_new_driver),
    {0},
};

bool sequence_shows_problem(const struct screened_sequence *sequence)
{
    return sequence->shown > 0;
}

bool sequence_is_intermittent(const struct screened_sequence *sequence)
{
    return sequence->shown < sequence->tries || sequence->rate_varies;
}

bool sequence_is_uncovered(const struct screened_sequence *sequence)
{
    return sequence->outcome == SEQUENCE_UNSUPPORTED || sequence->outcome == SEQUENCE_FAILS ||
           sequence->outcome == SEQUENCE_NOT_REFUSED || sequence->outcome == SEQUENCE_NOT_TRIED;
}

double sequence_rate(const struct screened_sequence *sequence)
{
    return findings_total(sequence->sites, FINDING_HEAP, CAUSE_COUNT);
}

size_t sequence_row_length(const char *name)
{
    return strcspn(name, "_");
}

/* Takes over `value`, and returns the place in `table` of the one that equals it. */
static size_t place_in(json_t *table, json_t *places, json_t *value)
{
    struct arena scratch = {0};
    const char *key = json_to_line(&scratch, value);
    if (!json_object_get(places, key)) {
        json_object_set_new(places, key, json_integer((json_int_t)json_array_size(table)));
        json_array_append(table, value);
    }
    size_t place = (size_t)json_integer_value(json_object_get(places, key));
    json_decref(value);
    arena_free(&scratch);
    return place;
}

/* Each stack is written once, and so is each measurement, with the names of all sequences that have it. */
json_t *screened_to_json(struct screened_sequences sequences)
{
    json_t *stacks = json_array();
    json_t *measurements = json_array();
    json_t *stack_places = json_object();
    json_t *measurement_places = json_object();
    FOR_EACH (const struct screened_sequence, sequence, sequences) {
        json_t *sites = json_array();
        FOR_EACH (const struct finding, site, sequence->sites) {
            struct finding stack = *site;
            stack.per_cycle = 0;
            stack.bytes_per_cycle = stack.blocks_per_cycle = NAN;
            size_t place = place_in(stacks, stack_places, finding_to_json(&stack));
            json_array_append_new(sites, json_pack("[I,f,f]", (json_int_t)place, site->per_cycle,
                                                   fmax(site->blocks_per_cycle, 0)));
        }
        json_t *measurement = fields_write(json_object(), measurement_fields, sequence);
        json_object_set_new(measurement, "sites", sites);
        json_object_set_new(measurement, "sequences", json_array());
        measurement = json_array_get(measurements, place_in(measurements, measurement_places, measurement));
        json_array_append_new(json_object_get(measurement, "sequences"), json_from_text(sequence->name));
    }
    json_decref(stack_places);
    json_decref(measurement_places);
    return json_pack("{s:o,s:o}", "stacks", stacks, "measurements", measurements);
}

static bool read_sites(struct arena *arena, const json_t *rates, struct findings stacks,
                       struct findings *sites, struct error *error)
{
    for (size_t i = 0; i < json_array_size(rates); i++) {
        json_int_t place;
        double bytes;
        double blocks;
        if (json_unpack(json_array_get(rates, i), "[I,F,F]", &place, &bytes, &blocks) != 0 || place < 0 ||
            (size_t)place >= stacks.count)
            return BAD_INPUT(error, "a site is not the number of a stack and two rates");
        struct finding *site = APPEND(arena, sites);
        *site = stacks.items[place];
        site->per_cycle = site->bytes_per_cycle = bytes;
        site->blocks_per_cycle = blocks;
    }
    return true;
}

bool screened_from_json(struct arena *arena, const json_t *object, struct screened_sequences *sequences,
                        struct error *error)
{
    static const struct field names_field[] = {{"sequences", 0, FIELD_TEXTS, .required = true}, {0}};
    struct findings stacks = {0};
    READ_LIST("stacks", finding_fields, stacks, finding_of(FINDING_OBJECT, 0))
    const json_t *measurements = json_object_get(object, "measurements");
    for (size_t i = 0; i < json_array_size(measurements); i++) {
        const json_t *measurement = json_array_get(measurements, i);
        struct screened_sequence sequence = {0};
        struct string_list names = {0};
        if (!fields_read(arena, measurement, measurement_fields, &sequence, error) ||
            !fields_read(arena, measurement, names_field, &names, error) ||
            !read_sites(arena, json_object_get(measurement, "sites"), stacks, &sequence.sites, error))
            return IN_CONTEXT(error, "screened");
        for (size_t j = 0; j < names.count; j++) {
            sequence.name = names.items[j];
            *APPEND(arena, sequences) = sequence;
        }
    }
    return true;
}

bool sequence_runs_out_of_memory(const char *name)
{
    return strstr(name, OUT_OF_MEMORY_ROW) != NULL;
}
