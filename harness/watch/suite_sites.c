#include "watch/suite_sites.h"

#include <string.h>

static bool is_in_file(const struct wire_trace *trace, uint16_t place, const char *part)
{
    const char *file = trace->places[place % TRACE_MOST_PLACES].file;
    return memmem(file, strnlen(file, sizeof trace->places->file), part, strlen(part)) != NULL;
}

static bool is_in_standard_library(const struct wire_trace *trace, uint16_t place)
{
    return is_in_file(trace, place, "<frozen ") ||
           (is_in_file(trace, place, "/lib/python3") && !is_in_file(trace, place, "-packages/"));
}

/* Not the test's are pytest's record of it, and the blocks of a module that it is the first to import. */
static bool is_bookkeeping(const struct wire_trace *trace, const struct wire_site *site)
{
    static const char *const of_pytest[] = {"/_pytest/", "/pluggy/", TESTS_PYTEST_PLUGIN};
    size_t depth =
        site->kind == SITE_HEAP && site->script_depth <= TRACE_MOST_SCRIPT_FRAMES ? site->script_depth : 0;
    for (size_t i = 0; i < depth; i++)
        if (is_in_file(trace, site->script[i], "<frozen importlib"))
            return true;
    size_t caller = 0;
    while (caller < depth && is_in_standard_library(trace, site->script[caller]))
        caller++;
    for (size_t i = 0; i < COUNT_OF(of_pytest) && caller < depth; i++)
        if (is_in_file(trace, site->script[caller], of_pytest[i]))
            return true;
    return false;
}

static uint32_t test_of(const struct suite *suite, const struct wire_trace *trace,
                        const struct wire_site *site, bool is_python)
{
    if (site->kind != SITE_HEAP && site->kind != SITE_OBJECT && site->kind != SITE_RETAIN)
        return 0;
    if (suite->has_marks)
        return site->test <= suite->tests.count ? site->test : 0;
    /* The driver's blocks are judged with the process. An interpreter drops many of its own as it ends. */
    return site->kind == SITE_OBJECT || (site->kind == SITE_HEAP && !site->is_in_driver && !is_python);
}

static struct kept new_kept(const struct wire_trace *trace, const struct wire_site *site, uint32_t test)
{
    return (struct kept){is_bookkeeping(trace, site) ? 0 : test,
                         site->kind != SITE_HEAP ? KEPT_REFERENCES
                         : site->is_in_driver    ? KEPT_DRIVERS_HEAP
                                                 : KEPT_OWN_HEAP,
                         site->object_type,
                         .allocation = site->innermost +
                                       (site->script_depth > 0 && !site->is_in_driver ? site->script[0] : 0)};
}

static int64_t change_at_origin(const struct suite *suite, const struct wire_trace *trace, uint32_t origin)
{
    return trace->sites[origin].live.count - trace->sites[origin].objects -
           suite->notes.items[origin].extra_references;
}

/* References count at the site of their object, which may be a fixture's. What they have risen by there goes
 * to a retain of the test that has just run: best to one that was called just that often. A fall goes to any.
 */
static void charge_retains(struct suite *suite, const struct wire_trace *trace, bool test_has_run)
{
    enum {
        CALLED_AS_OFTEN,
        OF_LATEST_TEST,
        OF_ANY_TEST,
        CHOICES
    };
    for (int choice = 0; choice < CHOICES; choice++) {
        for (size_t i = suite->notes.count; i-- > 1;) {
            if (!suite->notes.items[i].is_retain)
                continue;
            const struct wire_site *retain = &trace->sites[i];
            struct kept *kept = &suite->facts.sites.items[i];
            if (retain->origin >= suite->notes.count || trace->sites[retain->origin].test == kept->test)
                continue;
            int64_t change = change_at_origin(suite, trace, retain->origin);
            bool fits = choice == OF_ANY_TEST ? change < 0
                                              : kept->test == suite->latest && (change < 0 || test_has_run) &&
                                                    (choice == OF_LATEST_TEST ||
                                                     (int64_t)retain->taken == kept->level.count + change);
            change = !fits ? 0 : change < -kept->level.count ? -kept->level.count : change;
            kept->level.count += change;
            suite->notes.items[retain->origin].extra_references += change;
        }
    }
}

static bool is_from_scripts_own_call(const struct wire_trace *trace, const struct wire_site *site)
{
    if (site->script_depth == 0 || is_in_standard_library(trace, site->script[0]) ||
        is_in_file(trace, site->script[0], "-packages/"))
        return false;
    for (size_t i = 0; i < trace->module_count && i < TRACE_MOST_MODULES; i++) {
        const struct wire_module *module = &trace->modules[i];
        if (site->frames[0] >= module->start && site->frames[0] < module->end)
            return i > 0 && !memmem(module->library.path, strnlen(module->library.path, WIRE_PATH_SIZE),
                                    "/libpython", strlen("/libpython"));
    }
    return false;
}

/* A lost block that has been freed since was not lost. */
static void read_scan(struct kept *kept, const struct wire_trace *trace, const struct wire_site *site)
{
    enum holder_kind holder = site->left.holder.kind;
    bool has_sure_holder =
        site->left.held > 0 && (holder == HOLDER_CALLBACK || holder == HOLDER_LIBRARYS_VARIABLE);
    kept->may_be_lost = kept->kind == KEPT_OWN_HEAP && site->left.peaks > 0 && !has_sure_holder &&
                        is_from_scripts_own_call(trace, site);
    bool is_lost = site->left.lost_visits > 0 && !site->scanned.is_distrusted && site->live.count > 0;
    kept->lost = is_lost ? site->left.lost.count : 0;
    kept->lost_visits = is_lost ? site->left.lost_visits : 0;
}

void suite_read_sites(struct suite *suite, const struct process_monitor *monitor, bool test_has_run)
{
    const struct wire_trace *trace = &monitor->samples.shared->trace;
    bool is_python = monitor->samples.shared->is_python;
    while (suite->notes.count < trace_site_count(trace)) {
        *APPEND(&suite->arena, &suite->notes) = (struct site_note){0};
        *APPEND(&suite->arena, &suite->facts.sites) = (struct kept){0};
    }
    for (size_t i = 1; i < suite->notes.count; i++) {
        const struct wire_site *site = &trace->sites[i];
        struct site_note *note = &suite->notes.items[i];
        struct kept *kept = &suite->facts.sites.items[i];
        uint32_t test = test_of(suite, trace, site, is_python);
        if (note->key != site->key || note->test != test) {
            *note = (struct site_note){site->key, test, .is_retain = test && site->kind == SITE_RETAIN};
            *kept = test ? new_kept(trace, site, test) : (struct kept){0};
        }
        if (kept->test && !note->is_retain) {
            kept->level = site->live;
            read_scan(kept, trace, site);
        }
    }
    charge_retains(suite, trace, test_has_run);
    for (uint32_t i = 1; i < suite->notes.count; i++)
        suite->notes.items[i].extra_references += change_at_origin(suite, trace, i);
}

void suite_keep_rising_sites(const struct suite *suite, struct wire_trace *trace)
{
    for (size_t i = 1; i < suite->notes.count; i++) {
        struct wire_level rise = suite->facts.sites.items[i].rise;
        if (rise.count == 0 && rise.bytes == 0)
            continue;
        trace->sites[i].must_stay = true;
        if (suite->notes.items[i].is_retain)
            trace->sites[trace->sites[i].origin % TRACE_MOST_SITES].must_stay = true;
    }
}

void suite_read_sites_at_end(struct suite *suite, const struct process_monitor *monitor)
{
    const struct wire_trace *trace = &monitor->samples.shared->trace;
    for (size_t i = 1; i < suite->notes.count; i++) {
        struct kept *kept = &suite->facts.sites.items[i];
        const struct wire_site *site = &trace->sites[i];
        if (!kept->test || site->key != suite->notes.items[i].key)
            continue;
        read_scan(kept, trace, site);
        if (monitor->terms.is_strict && site->kind == SITE_OBJECT)
            kept->unreleased_at_exit = site->live.count;
    }
}
