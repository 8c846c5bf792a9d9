/* Whether a result is news. */
#include "expect/known.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "expect/sequence_index.h"
#include "expect/site.h"
#include "support/text.h"

static bool pattern_matches(const char *pattern, const char *text)
{
    text = text ? text : "";
    return strcasecmp(pattern, text) == 0 || fnmatch(pattern, text, FNM_CASEFOLD) == 0;
}

static bool lists_sequence(const struct known_entry *entry, const char *name)
{
    return text_starts_with(name, EXPLORE_FAMILY) &&
           list_contains(entry->sequences, name + strlen(EXPLORE_FAMILY));
}

static struct findings intermittent_sites_of(struct arena *arena, const struct known_entry *entry)
{
    struct findings sites = {0};
    FOR_EACH (const struct finding, site, entry->sites)
        if (site->is_intermittent)
            *APPEND(arena, &sites) = *site;
    return sites;
}

/* A site that depends on timing shows in other sequences from one run to the next. */
static bool has_it_by_timing(struct arena *arena, const struct known_entry *entry,
                             const struct screened_sequence *sequence)
{
    struct findings sites = intermittent_sites_of(arena, entry);
    return sites.count > 0 && sequence->sites.count > 0 && sites_are_among(sequence->sites, sites) &&
           (sequence_is_intermittent(sequence) ||
            text_same(sites.items->owner_build, sequence->sites.items->owner_build));
}

/* Which sequence names a finding of explore may change. */
static bool names_case(struct arena *arena, const struct known_entry *entry, const struct result *result)
{
    FOR_EACH (const struct screened_sequence, sequence, result->screened)
        if (entry->sequences.count > 0
                ? lists_sequence(entry, sequence->name) || has_it_by_timing(arena, entry, sequence)
                : text_same(entry->case_name, sequence->name))
            return true;
    return !entry->case_name || case_pattern_matches(entry->case_name, result->case_name);
}

static bool is_about(struct arena *arena, const struct known_entry *entry, const struct result *result,
                     const char *settings)
{
    const char *version = result->device.driver_version ? result->device.driver_version : "";
    /* Whoever builds a driver from source wants to see every leak that it still has. */
    if (entry->is_built_in && version_is_in_development(version))
        return false;
    return pattern_matches(entry->platform, result->device.platform) &&
           pattern_matches(entry->device, result->device.name) &&
           version_is_within(version, entry->versions) &&
           (!entry->settings || strcasecmp(entry->settings, settings) == 0) &&
           names_case(arena, entry, result);
}

/* The highest rate that the entry allows the metric; negative if it says nothing about it. */
static double allowance(const struct known_entry *entry, enum metric metric,
                        const struct assessment *assessment)
{
    if (entry->verdict != VERDICT_LEAK)
        return -1;
    return entry->metric == metric
               ? entry->ceiling
               : metric_rate_implied(entry->metric, entry->ceiling, metric, assessment->tolerance);
}

static const struct known_entry *most_generous(struct known_list entries, enum metric metric,
                                               const struct assessment *assessment)
{
    const struct known_entry *best = NULL;
    for (size_t i = 0; i < entries.count; i++)
        if (allowance(&entries.items[i], metric, assessment) >
            (best ? allowance(best, metric, assessment) : -1))
            best = &entries.items[i];
    return best;
}

double known_allowance(struct known_list entries, enum metric metric, const struct assessment *assessment)
{
    const struct known_entry *entry = most_generous(entries, metric, assessment);
    return entry ? allowance(entry, metric, assessment) : -1;
}

static struct known_match match_of(enum known_status status, const struct known_entry *entry,
                                   const char *reason)
{
    return (struct known_match){status, entry->origin, entry->note, reason, .is_users = !entry->is_built_in};
}

static struct known_match match_above_ceiling(struct arena *arena, const struct known_entry *entry,
                                              enum metric metric, double ceiling)
{
    struct known_match match =
        match_of(KNOWN_EXCEEDED, entry,
                 arena_format(arena, "%s is above the ceiling of %s a cycle", metric_info[metric].name,
                              metric_format(metric, ceiling).text));
    match.is_above_ceiling = true;
    return match;
}

/* No built-in entry lifts a ceiling that the user has set. */
static struct known_match match_own_ceilings(struct arena *arena, struct known_list entries,
                                             const struct result *result)
{
    struct known_list own = {0};
    FOR_EACH (const struct known_entry, entry, entries)
        if (!entry->is_built_in)
            *APPEND(arena, &own) = *entry;
    FOR_EACH (const struct known_entry, entry, own) {
        const struct assessment *assessment = &result->metrics[entry->metric];
        if (entry == most_generous(own, entry->metric, assessment) &&
            assessment_is(assessment, VERDICT_LEAK) && assessment->growth.low > entry->ceiling)
            return match_above_ceiling(arena, entry, entry->metric, entry->ceiling);
    }
    return (struct known_match){0};
}

static struct known_match match_leak(struct arena *arena, struct known_list entries,
                                     const struct result *result)
{
    struct known_match above_own = match_own_ceilings(arena, entries, result);
    if (above_own.entry)
        return above_own;
    const struct known_entry *first_used = NULL;
    enum metric unlisted = METRIC_COUNT;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct assessment *assessment = &result->metrics[metric];
        if (metric_info[metric].is_evidence_only || !assessment_is(assessment, VERDICT_LEAK))
            continue;
        const struct known_entry *entry = most_generous(entries, metric, assessment);
        if (!entry) {
            unlisted = metric;
            continue;
        }
        double allowed = allowance(entry, metric, assessment);
        if (assessment->growth.low > allowed)
            return match_above_ceiling(arena, entry, metric, allowed);
        first_used = first_used ? first_used : entry;
    }
    if (!first_used)
        return (struct known_match){0};
    if (unlisted < METRIC_COUNT)
        return match_of(KNOWN_EXCEEDED, first_used,
                        arena_format(arena, "%s is not listed", metric_info[unlisted].name));
    return match_of(KNOWN_AS_LISTED, first_used, NULL);
}

/* A ceiling that was raised by hand raises the rate of each site with it. */
static void add_sites_of(struct arena *arena, const struct known_entry *entry, struct findings *sites,
                         double *unnamed_bytes)
{
    double total = findings_total(
        entry->sites, entry->metric == METRIC_OBJECTS ? FINDING_OBJECT : FINDING_HEAP, CAUSE_COUNT);
    bool is_their_ceiling = total > 0 && (entry->metric == METRIC_HEAP || entry->metric == METRIC_OBJECTS);
    double factor = is_their_ceiling ? fmax(entry->ceiling / CEILING_HEADROOM / total, 1) : 1;
    FOR_EACH (const struct finding, site, entry->sites) {
        if (site->kind == FINDING_HEAP && !site->call && !site->library && site->stack.count == 0)
            *unnamed_bytes = fmax(*unnamed_bytes, site->per_cycle);
        *APPEND(arena, sites) = site_scaled(*site, factor);
    }
}

static struct site_match match_sequence(struct arena *arena, struct known_list entries,
                                        const struct screened_sequence *sequence)
{
    struct site_match best = {SITES_NEW, .reason = "it is not listed"};
    FOR_EACH (const struct known_entry, entry, entries) {
        if (has_it_by_timing(arena, entry, sequence))
            return (struct site_match){.change = SITES_AS_ACCEPTED};
        if (!lists_sequence(entry, sequence->name))
            continue;
        struct findings sites = {0};
        double unnamed_bytes = 0;
        add_sites_of(arena, entry, &sites, &unnamed_bytes);
        struct site_match match = sequence->outcome == SEQUENCE_GROWS && sites.count > 0
                                      ? sites_match(arena, sites, unnamed_bytes, sequence->sites)
                                      : (struct site_match){.change = SITES_AS_ACCEPTED};
        best = site_change_is_worse(match.change, best.change) ? best : match;
    }
    return best;
}

/* Takes a match by rate or by verdict. Entries with sites or sequences narrow what the others excuse, but no
 * built-in one narrows what the user has accepted. */
static struct known_match match_sites(struct arena *arena, struct known_list entries,
                                      const struct result *result, struct known_match match)
{
    struct findings sites = {0};
    double unnamed_bytes = 0;
    bool has_users = false;
    bool users_have_sites = false;
    bool has_sequences = false;
    bool accepts_no_stack = false;
    FOR_EACH (const struct known_entry, entry, entries) {
        if (entry->verdict != result->verdict)
            continue;
        add_sites_of(arena, entry, &sites, &unnamed_bytes);
        has_users = has_users || !entry->is_built_in;
        users_have_sites = users_have_sites || (!entry->is_built_in && entry->sites.count > 0);
        accepts_no_stack =
            accepts_no_stack ||
            (entry->sites.count == 0 && (entry->metric == METRIC_HEAP || entry->metric == METRIC_OBJECTS));
        has_sequences = has_sequences || entry->sequences.count > 0;
    }
    struct site_match worst = {.change = SITES_AS_ACCEPTED};
    if (has_sequences && result_has_sequences(result)) {
        struct screened_sequences sequences = result_screened(arena, result);
        FOR_EACH (const struct screened_sequence, sequence, sequences) {
            struct site_match one = match_sequence(arena, entries, sequence);
            if (site_change_is_worse(one.change, worst.change))
                worst = (struct site_match){
                    one.change, .reason = arena_format(arena, "in %s, %s", sequence->name, one.reason)};
        }
    } else if (result->verdict != VERDICT_LEAK) {
        match.is_by_rate_alone = result_has_sequences(result);
    } else if (sites.count == 0 || (has_users && !users_have_sites) ||
               (accepts_no_stack && result_sites(arena, result).count == 0)) {
        match.is_by_rate_alone = true;
    } else {
        worst = result_sites_match(arena, sites, unnamed_bytes, result);
        match.is_by_rate_alone = worst.change == SITES_AS_ACCEPTED && result_sites(arena, result).count == 0;
    }
    match.reason = worst.reason;
    if (worst.change != SITES_AS_ACCEPTED)
        match.status = worst.change == SITES_UNSURE ? KNOWN_UNSURE : KNOWN_EXCEEDED;
    return match;
}

static bool has_part(struct arena *arena, const char *text, const char *pattern)
{
    return strstr(text, pattern) || pattern_matches(arena_format(arena, "*%s*", pattern), text);
}

/* A pattern may match any part of a frame, such as its function or its file and line. */
static bool names_finding(struct arena *arena, const struct known_entry *entry, const struct finding *finding,
                          const struct device *device)
{
    struct finding site = site_of(arena, finding, device);
    if (entry->sites.count > 0 && !sites_are_among((struct findings){&site, 1}, entry->sites))
        return false;
    bool has_frame = !entry->frame || (finding->call && pattern_matches(entry->frame, finding->call));
    bool has_library =
        !entry->library ||
        (finding->library && pattern_matches(arena_format(arena, "%s*", entry->library), finding->library));
    FOR_EACH (const struct frame, frame, finding->stack) {
        has_frame = has_frame || has_part(arena, frame_text(arena, frame), entry->frame);
        has_library = has_library || (frame->library && has_part(arena, frame->library, entry->library));
    }
    return has_frame && has_library;
}

/* Known only if the findings that the entries name leave nothing that would be a leak by itself. */
static struct known_match match_findings(struct arena *arena, struct known_list entries,
                                         const struct result *result)
{
    const struct known_entry *used = NULL;
    double other_heap = 0;
    FOR_EACH (const struct finding, finding, result->findings) {
        const struct known_entry *naming = NULL;
        FOR_EACH (const struct known_entry, entry, entries)
            naming = !naming && names_finding(arena, entry, finding, &result->device) ? entry : naming;
        if (!naming && finding->kind != FINDING_HEAP && finding->kind != FINDING_KEPT)
            return (struct known_match){0};
        if (naming && result->metrics[naming->metric].growth.low > naming->ceiling)
            return match_above_ceiling(arena, naming, naming->metric, naming->ceiling);
        other_heap += !naming && finding->kind == FINDING_HEAP ? finding->per_cycle : 0;
        used = used ? used : naming;
    }
    double unexplained =
        result->causes.unexplained > (1 - CONVINCING_SHARE) * result->metrics[METRIC_HEAP].growth.per_cycle
            ? result->causes.unexplained
            : 0;
    /* No finding stands for the kernel's memory, unless unreleased objects hold it. */
    bool leaks_in_kernel = assessment_is(&result->metrics[METRIC_KERNEL_MEMORY], VERDICT_LEAK) &&
                           !result_has_cause(result, CAUSE_USAGE);
    bool is_all =
        !leaks_in_kernel && !result_has_cause(result, CAUSE_UNKNOWN) &&
        other_heap + unexplained <= fmax(result->metrics[METRIC_HEAP].tolerance, OWN_HEAP_TOLERANCE);
    return used && is_all ? match_of(KNOWN_AS_LISTED, used, NULL) : (struct known_match){0};
}

static struct known_match match_other(struct known_list entries, const struct result *result)
{
    FOR_EACH (const struct known_entry, entry, entries) {
        if (entry->verdict == result->verdict)
            return match_of(KNOWN_AS_LISTED, entry, NULL);
        /* Under a tolerance above its ceiling, or in a metric that was not measured, a leak may still be
         * there. */
        const struct assessment *listed = &result->metrics[entry->metric];
        bool ruled_out =
            entry->verdict != VERDICT_LEAK ||
            (assessment_is(listed, VERDICT_PASS) &&
             listed->growth.high < fmax(entry->ceiling / 2, metric_info[entry->metric].default_tolerance));
        if (result->verdict == VERDICT_PASS && !result->intended && ruled_out)
            return match_of(KNOWN_FIXED, entry, NULL);
    }
    return (struct known_match){0};
}

bool result_is_expected_by_itself(const struct result *result)
{
    return result->verdict == VERDICT_SKIP ||
           result->verdict == (result->intended ? VERDICT_LEAK : VERDICT_PASS) ||
           (result->known.entry && result->known.status == KNOWN_AS_LISTED &&
            !result->known.excludes_teardown);
}

static bool is_as_listed(struct known_match match)
{
    return match.entry && match.status == KNOWN_AS_LISTED;
}

static void add_entry(struct arena *arena, struct known_list *list, const struct known_entry *entry)
{
    *APPEND(arena, list) = *entry;
}

void expectation_apply(struct arena *arena, struct known_list known, struct result *result)
{
    const char *settings = text_join(arena, result_settings(arena, result), " ");
    struct known_list entries = {0};
    struct known_list by_stack = {0};
    FOR_EACH (const struct known_entry, entry, known)
        if (is_about(arena, entry, result, settings))
            add_entry(arena, entry->frame || entry->library || isinf(entry->ceiling) ? &by_stack : &entries,
                      entry);

    struct known_match match = {0};
    if (result->verdict != VERDICT_LEAK)
        match = match_other(entries, result);
    else if (!result->intended)
        match = match_leak(arena, entries, result);
    if (is_as_listed(match))
        match = match_sites(arena, entries, result, match);
    if (result->verdict == VERDICT_LEAK && !result->intended && !is_as_listed(match) &&
        !match.is_above_ceiling) {
        struct known_match by_findings = match_findings(arena, by_stack, result);
        match = by_findings.entry ? by_findings : match;
    }
    match.excludes_teardown = verdict_is_failure(result->teardown.verdict) && result->verdict == VERDICT_LEAK;
    FOR_EACH (const struct known_entry, entry, entries)
        match.excludes_teardown = match.excludes_teardown && entry->verdict != result->teardown.verdict;
    result->known = match;
    result->expected = result_is_expected_by_itself(result);
}
