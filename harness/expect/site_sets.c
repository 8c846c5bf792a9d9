/* All sites of a leak against those that were accepted. */
#include "expect/site.h"

#include <math.h>

#include "judge/metric.h"
#include "judge/thresholds.h"
#include "support/text.h"

/* Another build may split a site or join two, so rates are compared between all that may be one. */
struct like_sites {
    enum likeness likeness; /* the best that any accepted site has */
    const char *doubt;
    double accepted_rate, rate;
    double allowed_rate;
    bool is_intermittent;
};

struct likeness_table {
    struct findings accepted, now;
    struct site_likeness *cells; /* by the site of `now`, and then by the accepted one */
};

static struct likeness_table table_of(struct arena *arena, struct findings accepted, struct findings now)
{
    struct likeness_table table = {
        accepted, now, arena_alloc(arena, (accepted.count * now.count + 1) * sizeof *table.cells)};
    for (size_t i = 0; i < now.count; i++)
        for (size_t j = 0; j < accepted.count; j++)
            table.cells[i * accepted.count + j] = site_compare(&accepted.items[j], &now.items[i]);
    return table;
}

static struct site_likeness cell(const struct likeness_table *table, size_t now, size_t accepted)
{
    return table->cells[now * table->accepted.count + accepted];
}

/* A race that is lost in some cycles may be lost in all of them on another night. */
static double allowed_rate_of(const struct finding *accepted)
{
    double count = accepted->kind == FINDING_HEAP ? accepted->blocks_per_cycle : accepted->per_cycle;
    double in_every_cycle = accepted->is_intermittent && count > 0 ? ceil(count) / count : 1;
    double slack = accepted->kind == FINDING_HEAP ? SLACK_OF_A_BLOCK * fmax(count, 0) : 0;
    /* An array that doubles seems twice as fast just after it has. */
    double by_moment = accepted->kind == FINDING_HEAP && count == 0 ? FACTOR_THAT_STAYS_LEVEL : 1;
    return in_every_cycle * by_moment * (FACTOR_OF_THE_SAME_RATE * accepted->per_cycle + slack);
}

bool site_change_is_worse(enum site_change change, enum site_change other)
{
    static const int severity[] = {
        [SITES_AS_ACCEPTED] = 0, [SITES_UNSURE] = 1, [SITES_FASTER] = 2, [SITES_NEW] = 3};
    return severity[change] > severity[other];
}

static bool is_closer(enum likeness likeness, enum likeness other)
{
    return likeness != other && (likeness == SITE_IS_SAME || other == SITE_DIFFERS);
}

static struct like_sites like_sites_of(const struct likeness_table *table, size_t site)
{
    struct like_sites like = {.likeness = SITE_DIFFERS};
    for (size_t j = 0; j < table->accepted.count; j++)
        if (is_closer(cell(table, site, j).likeness, like.likeness))
            like = (struct like_sites){cell(table, site, j).likeness, .doubt = cell(table, site, j).doubt};
    for (size_t j = 0; j < table->accepted.count && like.likeness != SITE_DIFFERS; j++) {
        if (cell(table, site, j).likeness != like.likeness)
            continue;
        like.accepted_rate += table->accepted.items[j].per_cycle;
        like.allowed_rate += allowed_rate_of(&table->accepted.items[j]);
        like.is_intermittent = like.is_intermittent || table->accepted.items[j].is_intermittent;
    }
    for (size_t i = 0; i < table->now.count; i++) {
        bool shares_one = i == site;
        for (size_t j = 0; j < table->accepted.count && !shares_one && like.likeness != SITE_DIFFERS; j++)
            shares_one = cell(table, site, j).likeness == like.likeness &&
                         !is_closer(like.likeness, cell(table, i, j).likeness);
        like.rate += shares_one ? table->now.items[i].per_cycle : 0;
    }
    return like;
}

/* Beside a leak, stacks also catch pools that happen to fill, a little differently in each run. */
static bool stands_out(const struct finding *site, struct findings all)
{
    bool is_users_leak = site->line && site->blocks_per_cycle > 0 && site->per_cycle >= OWN_HEAP_TOLERANCE;
    return site->kind != FINDING_HEAP || is_users_leak || site->blocks_per_cycle >= BLOCKS_OF_A_STEADY_SITE ||
           site->per_cycle >= SHARE_OF_AN_UNEVEN_SITE * findings_total(all, FINDING_HEAP, CAUSE_COUNT);
}

static bool is_seen(const struct likeness_table *table, size_t accepted)
{
    for (size_t i = 0; i < table->now.count; i++)
        if (cell(table, i, accepted).likeness != SITE_DIFFERS)
            return true;
    return false;
}

/* Another build may inline functions so that bytes only seem to move from one site to the next. */
static bool is_faster(const struct finding *site, struct like_sites like, struct findings accepted,
                      struct findings now)
{
    bool is_same_build = accepted.count > 0 && text_same(accepted.items->owner_build, site->owner_build);
    double rise_of_all =
        findings_total(now, site->kind, CAUSE_COUNT) - findings_total(accepted, site->kind, CAUSE_COUNT);
    return like.rate > like.allowed_rate &&
           (is_same_build || rise_of_all >= (like.rate - like.accepted_rate) / 2);
}

static const char *rate_in_words(struct arena *arena, const struct finding *site, double rate)
{
    if (site->kind == FINDING_HEAP)
        return arena_format(arena, "%s", format_bytes(rate).text);
    return arena_format(arena, "%s %s", format_number(rate).text, site->object ? site->object : "object");
}

static const char *reason_for(struct arena *arena, enum site_change change, const struct finding *site,
                              struct like_sites like)
{
    const char *place = site_describe(arena, site);
    if (change == SITES_UNSURE)
        return arena_format(arena, "it is not certain that %s is the accepted site: %s", place, like.doubt);
    if (change == SITES_FASTER)
        return arena_format(arena, "%s loses %s a cycle, where %s was accepted", place,
                            rate_in_words(arena, site, like.rate),
                            rate_in_words(arena, site, like.accepted_rate));
    return site->per_cycle > 0 ? arena_format(arena, "a new site, %s, loses %s a cycle", place,
                                              rate_in_words(arena, site, site->per_cycle))
                               : arena_format(arena, "a new site: %s", place);
}

struct site_match sites_match(struct arena *arena, struct findings accepted, double unnamed_bytes,
                              struct findings now)
{
    struct arena scratch = {0};
    struct likeness_table table = table_of(&scratch, accepted, now);
    struct site_match match = {.change = SITES_AS_ACCEPTED};
    for (size_t i = 0; i < now.count; i++) {
        const struct finding *site = &now.items[i];
        struct like_sites like = like_sites_of(&table, i);
        enum site_change change = like.likeness == SITE_DIFFERS          ? SITES_NEW
                                  : is_faster(site, like, accepted, now) ? SITES_FASTER
                                  : like.likeness == SITE_MAY_BE_SAME    ? SITES_UNSURE
                                                                         : SITES_AS_ACCEPTED;
        if (change == SITES_AS_ACCEPTED || !stands_out(site, now))
            continue;
        if (site->kind == FINDING_HEAP && change != SITES_FASTER && site->per_cycle <= unnamed_bytes) {
            unnamed_bytes -= site->per_cycle;
            continue;
        }
        *APPEND(arena, &match.changed) = *site;
        if (site_change_is_worse(change, match.change)) {
            match.change = change;
            match.reason = reason_for(arena, change, site, like);
        }
    }
    for (size_t j = 0; j < accepted.count; j++)
        match.some_are_absent =
            match.some_are_absent || (!is_seen(&table, j) && stands_out(&accepted.items[j], accepted));
    arena_free(&scratch);
    return match;
}

struct site_match result_sites_match(struct arena *arena, struct findings accepted, double unnamed_bytes,
                                     const struct result *result)
{
    struct findings sites = result_sites(arena, result);
    bool should_have_sites = assessment_is(&result->metrics[METRIC_HEAP], VERDICT_LEAK) ||
                             assessment_is(&result->metrics[METRIC_OBJECTS], VERDICT_LEAK);
    if (sites.count == 0 && result_is_of_a_program(result) && should_have_sites)
        return (struct site_match){SITES_UNSURE,
                                   .reason = "no stack shows where it leaks, so it may be a new leak"};
    return sites_match(arena, accepted, unnamed_bytes, sites);
}

double unnamed_bytes_of(const struct result *result, struct findings sites)
{
    const struct assessment *heap = &result->metrics[METRIC_HEAP];
    double named = 0;
    FOR_EACH (const struct finding, site, sites)
        named += fmax(site->bytes_per_cycle, 0);
    /* What unreleased objects hold has no site of its own. */
    bool holds_objects = findings_total(sites, FINDING_OBJECT, CAUSE_COUNT) +
                             findings_total(sites, FINDING_COMMAND, CAUSE_COUNT) >
                         0;
    return assessment_is(heap, VERDICT_LEAK) && !holds_objects ? fmax(heap->growth.per_cycle - named, 0) : 0;
}

static struct finding *find_same(struct findings sites, const struct finding *site)
{
    FOR_EACH (struct finding, other, sites)
        if (site_compare(other, site).likeness == SITE_IS_SAME)
            return other;
    return NULL;
}

bool sites_are_among(struct findings sites, struct findings accepted)
{
    FOR_EACH (const struct finding, site, sites)
        if (stands_out(site, sites) && !find_same(accepted, site))
            return false;
    return true;
}

struct finding site_scaled(struct finding site, double factor)
{
    site.per_cycle *= factor;
    site.bytes_per_cycle *= factor;
    site.blocks_per_cycle *= factor;
    return site;
}

struct findings sites_hand_on(struct arena *arena, struct findings accepted, struct findings now,
                              bool keeps_rates)
{
    struct arena scratch = {0};
    struct likeness_table table = table_of(&scratch, accepted, now);
    struct findings sites = {0};
    for (size_t i = 0; i < now.count; i++) {
        struct like_sites like = like_sites_of(&table, i);
        struct finding *site = APPEND(arena, &sites);
        *site = now.items[i];
        site->is_intermittent = site->is_intermittent || like.is_intermittent;
        if (keeps_rates && like.likeness == SITE_IS_SAME && like.rate > 0 && like.rate <= like.allowed_rate)
            *site = site_scaled(*site, like.accepted_rate / like.rate);
    }
    for (size_t j = 0; j < accepted.count; j++)
        if (!is_seen(&table, j) && stands_out(&accepted.items[j], accepted))
            *APPEND(arena, &sites) = accepted.items[j];
    arena_free(&scratch);
    return sites;
}

void sites_add(struct arena *arena, struct findings *sites, struct findings more)
{
    size_t count_before = sites->count;
    FOR_EACH (const struct finding, site, more) {
        struct finding *same = find_same((struct findings){sites->items, count_before}, site);
        bool is_intermittent = site->is_intermittent || (same && same->is_intermittent);
        if (!same || site->per_cycle > same->per_cycle) {
            same = same ? same : APPEND(arena, sites);
            *same = *site;
        }
        same->is_intermittent = is_intermittent;
    }
}
