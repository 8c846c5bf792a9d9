/* Which of a log's figures were judged, and which were left out. */
#include <math.h>

#include "report/phrases.h"
#include "support/text.h"

enum {
    MOST_LISTED = 12
};

static void add_line(struct arena *arena, const char *heading, struct string_list figures,
                     struct string_list *details)
{
    size_t more = figures.count > MOST_LISTED ? figures.count - MOST_LISTED : 0;
    figures.count -= more;
    if (figures.count > 0)
        *APPEND(arena, details) = arena_format(arena, "%s: %s%s", heading, text_join(arena, figures, ", "),
                                               more > 0 ? arena_format(arena, " and %zu more", more) : "");
}

void phrase_log_figures(struct arena *arena, const struct result *result, struct string_list *details)
{
    struct string_list leaking = {0};
    struct string_list undecided = {0};
    struct string_list passing = {0};
    struct string_list growing = {0};
    struct string_list left_out = {0};
    FOR_EACH (const struct figure_outcome, figure, result->figures) {
        if (figure->left_out && figure->flags)
            *APPEND(arena, &growing) = arena_format(arena, "%s (%s; judge it with %s)", figure->label,
                                                    figure->left_out, figure->flags);
        else if (figure->left_out)
            *APPEND(arena, &left_out) = arena_format(arena, "%s (%s)", figure->label, figure->left_out);
        else if (figure->verdict == VERDICT_LEAK && isfinite(figure->per_cycle))
            *APPEND(arena, &leaking) =
                arena_format(arena, "%s (%c%s a row)", figure->label, figure->is_free ? '-' : '+',
                             format_bytes(figure->per_cycle).text);
        else if (figure->verdict == VERDICT_PASS)
            *APPEND(arena, &passing) = figure->label;
        else
            *APPEND(arena, &undecided) = figure->label;
    }
    add_line(arena, "figures that leak", leaking, details);
    add_line(arena, "figures that are inconclusive", undecided, details);
    add_line(arena, "figures that pass", passing, details);
    add_line(arena, "left out, but growing", growing, details);
    add_line(arena, "left out", left_out, details);
}
