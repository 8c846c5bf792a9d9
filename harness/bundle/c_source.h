/* Takes C apart into its definitions, as far as a layout like clleak's own shows them. */
#ifndef CLLEAK_BUNDLE_C_SOURCE_H
#define CLLEAK_BUNDLE_C_SOURCE_H

#include "support/arena.h"

struct definition {
    const char *comment, *text; /* both end in a line break, unless they are empty */
    const char *name;           /* NULL if it was not understood, and for an enum */
    bool is_function, is_enum;
    bool is_chosen;
};

struct definitions {
    struct definition *items;
    size_t count;
};

/* One after the other, they are the source again, but for the blank lines between them. */
struct definitions c_definitions(struct arena *arena, const char *source);
/* NULL if there is none of that name. */
struct definition *c_definition_named(struct definitions definitions, const char *name);
/* Whether the text names what it defines. */
bool c_uses(struct arena *arena, const char *text, const struct definition *definition);
/* Chooses those that the text uses, and those that these use. */
void c_choose_used(struct arena *arena, struct definitions definitions, const char *text);

/* For clleak's own code: without comments and blank lines, and a type or a statement on as few lines as fit.
 */
const char *c_shortened(struct arena *arena, const struct definition *definition);
const char *c_prototype(struct arena *arena, const struct definition *function);

#endif
