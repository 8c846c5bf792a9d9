/* Keeps a search in its results folder, so that --resume goes on from there. */
#include "explore/search.h"

#include <string.h>

#include "store/json.h"
#include "store/seal.h"
#include "support/files.h"
#include "support/units.h"

static const char *const outcome_names[] = {"flat", "unsettled", "growing", "crash", "hang"};
static const char *const ending_names[] = {"completes", "waits", "cancelled", "refused", "out of memory"};

static const struct field state_fields[] = {
    FIELD("flat", FIELD_TEXTS, struct search_state, flat),
    FIELD("functions", FIELD_TEXTS, struct search_state, functions),
    FIELD("unfinished_rows", FIELD_TEXTS, struct search_state, unfinished_rows),
    FIELD("left_for_time", FIELD_COUNT, struct search_state, left_for_time),
    FIELD("seconds_lacking", FIELD_NUMBER, struct search_state, seconds_lacking),
    FIELD("context_seconds", FIELD_NUMBER, struct search_state, timing.context),
    FIELD("first_launch_seconds", FIELD_NUMBER, struct search_state, timing.first_launch),
    FIELD("hang_seconds", FIELD_NUMBER, struct search_state, timing.hang),
    FIELD("screened", FIELD_COUNT, struct search_state, screened_count),
    FIELD("flat_count", FIELD_COUNT, struct search_state, flat_count),
    FIELD("cycles", FIELD_COUNT, struct search_state, cycles),
    FIELD("random_count", FIELD_COUNT, struct search_state, random_count),
    FIELD("seconds", FIELD_NUMBER, struct search_state, seconds),
    FIELD("random_seconds", FIELD_NUMBER, struct search_state, random_seconds),
    FIELD("allocations_failed", FIELD_COUNT, struct search_state, allocation_failures.tried),
    FIELD("allocation_leaks", FIELD_COUNT, struct search_state, allocation_failures.leaks),
    FIELD("allocation_crashes", FIELD_COUNT, struct search_state, allocation_failures.crashes),
    FIELD("allocation_unreported", FIELD_COUNT, struct search_state, allocation_failures.unreported),
    FIELD("allocation_unfinished_calls", FIELD_COUNT, struct search_state,
          allocation_failures.unfinished_calls),
    REQUIRED_FIELD("has_walked_matrix", FIELD_FLAG, struct search_state, has_walked_matrix),
    {0},
};

static const struct field suspect_fields[] = {
    REQUIRED_FIELD("name", FIELD_TEXT, struct suspect, name),
    REQUIRED_FIELD("source", FIELD_TEXT, struct suspect, source),
    FIELD("seal", FIELD_TEXT, struct suspect, seal),
    FIELD("functions", FIELD_TEXTS, struct suspect, functions),
    CHOICE_FIELD("ending", ending_names, struct suspect, ending),
    FIELD("position", FIELD_COUNT, struct suspect, position),
    CHOICE_FIELD("outcome", outcome_names, struct suspect, outcome),
    FIELD("signatures", FIELD_TEXTS, struct suspect, signatures),
    FIELD("sequences", FIELD_TEXTS, struct suspect, sequences),
    FIELD("is_tolerated", FIELD_FLAG, struct suspect, is_tolerated),
    FIELD("is_news", FIELD_FLAG, struct suspect, is_news),
    FIELD("is_too_slow", FIELD_FLAG, struct suspect, is_too_slow),
    FIELD("only_creates", FIELD_FLAG, struct suspect, only_creates),
    {0},
};

static const struct field tally_fields[] = {
    REQUIRED_FIELD("reason", FIELD_TEXT, struct tally, reason),
    FIELD("count", FIELD_COUNT, struct tally, count),
    {0},
};

bool search_state_save(const char *path, const struct search_state *state, struct error *error)
{
    struct arena scratch = {0};
    struct search_state sealed = {0};
    FOR_EACH (const struct suspect, suspect, state->suspects) {
        struct suspect *copy = APPEND(&scratch, &sealed.suspects);
        *copy = *suspect;
        copy->seal = seal_of_text(&scratch, suspect->source);
    }
    json_t *document = fields_write(json_object(), state_fields, state);
    json_object_set_new(document, "suspects", ARRAY_OF(suspect_fields, sealed.suspects));
    for (size_t i = 0; i < state->suspects.count; i++)
        json_object_set_new(json_array_get(json_object_get(document, "suspects"), i), "measured",
                            screened_to_json(state->suspects.items[i].screened));
    json_object_set_new(document, "measured", screened_to_json(state->screened));
    json_object_set_new(document, "untried", ARRAY_OF(tally_fields, state->untried));
    const char *text = json_to_text(&scratch, document);
    json_decref(document);
    bool saved =
        folder_create(path_folder(&scratch, path), error) && file_replace(path, text, strlen(text), error);
    arena_free(&scratch);
    return saved;
}

static bool read_state(struct arena *arena, const json_t *object, struct search_state *state,
                       struct error *error)
{
    if (!fields_read(arena, object, state_fields, state, error))
        return false;
    READ_LIST("suspects", suspect_fields, state->suspects, (struct suspect){0})
    READ_LIST("untried", tally_fields, state->untried, (struct tally){0})
    for (size_t i = 0; i < state->suspects.count; i++)
        if (!screened_from_json(
                arena, json_object_get(json_array_get(json_object_get(object, "suspects"), i), "measured"),
                &state->suspects.items[i].screened, error))
            return false;
    /* A name becomes a path. */
    FOR_EACH (const struct suspect, suspect, state->suspects)
        if (!text_starts_with(suspect->name, EXPLORE_FAMILY) ||
            strpbrk(suspect->name + strlen(EXPLORE_FAMILY), "./"))
            return BAD_INPUT(error, "'%s' is not the name of a sequence", suspect->name);
    return screened_from_json(arena, json_object_get(object, "measured"), &state->screened, error);
}

bool search_state_load(struct arena *arena, const char *path, struct search_state *state, struct error *error)
{
    char *text;
    if (!file_read_text(arena, path, 256 * MIB, &text, error))
        return false;
    json_t *document = json_loads(text, 0, NULL);
    bool read = read_state(arena, document, state, error) || IN_CONTEXT(error, "%s", path);
    json_decref(document);
    /* The sources are about to be compiled and run, so one that this user's clleak did not write is found
     * anew. */
    bool is_sealed = true;
    FOR_EACH (const struct suspect, suspect, state->suspects)
        is_sealed = is_sealed && read && suspect->seal &&
                    text_same(suspect->seal, seal_of_text(arena, suspect->source));
    if (!is_sealed)
        *state = (struct search_state){0};
    return read;
}
