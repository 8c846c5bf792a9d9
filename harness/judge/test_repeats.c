#include "judge/test_repeats.h"

static bool is_time_for_a_check(uint32_t runs)
{
    return (runs & (runs - 1)) == 0;
}

static double least_rise_of(enum kept_kind kind)
{
    return kind == KEPT_REFERENCES ? REFERENCES_OF_A_RISING_TEST : HEAP_OF_A_RISING_TEST;
}

static struct run_history history_after_latest_run(const struct suite_facts *suite, uint32_t test,
                                                   enum kept_kind kind)
{
    struct run_history history = facts_of(suite, test)->history[kind];
    int64_t total = total_of(suite, test, kind);
    bool has_added = (double)(total - history.before_latest_run) >= least_rise_of(kind);
    return (struct run_history){total, has_added ? 0 : history.quiet_runs + 1,
                                history.adding_runs + has_added,
                                history.has_resumed || (has_added && history.quiet_runs > 0)};
}

/* Each run added something up to one, and none has since. Where garbage is collected, the amounts between two
 * checks say nothing. On the heap, one quiet run may be that of an array with room to spare. */
static bool has_filled_a_pool(const struct suite_facts *suite, uint32_t test, enum kept_kind kind)
{
    struct run_history history = history_after_latest_run(suite, test, kind);
    return !suite->can_repeat && !history.has_resumed &&
           history.quiet_runs >= (kind == KEPT_REFERENCES ? 1 : 2);
}

/* A leak may start late or skip runs. One step is no new start, however large. */
static bool has_started_again(const struct suite_facts *suite, uint32_t test, enum kept_kind kind)
{
    const struct test_facts *facts = facts_of(suite, test);
    struct run_history history = history_after_latest_run(suite, test, kind);
    uint32_t runs = facts->runs - facts->runs_at_last_check;
    return runs >= FEWEST_RUNS_FOR_A_LEAK && 2 * history.adding_runs >= runs && history.quiet_runs <= 1;
}

void test_note_next_run(struct suite_facts *suite, uint32_t test)
{
    struct test_facts *facts = facts_of(suite, test);
    for (enum kept_kind kind = 0; kind < KEPT_KIND_COUNT && facts->runs > 0; kind++)
        facts->history[kind] = history_after_latest_run(suite, test, kind);
    if (facts->runs == 0 || !is_time_for_a_check(facts->runs))
        return;
    facts->runs_at_last_check = facts->runs;
    for (enum kept_kind kind = 0; kind < KEPT_KIND_COUNT; kind++) {
        facts->at_last_check[kind] = total_of(suite, test, kind);
        facts->history[kind].adding_runs = 0;
    }
    FOR_EACH (struct kept, kept, suite->sites)
        if (kept->test == test)
            kept->at_last_check = kept->level;
}

/* What a driver holds may be a batch or a pool of thousands, so only what it loses counts. */
static bool rises_with_each_run(const struct suite_facts *suite, uint32_t test, enum kept_kind kind)
{
    const struct test_facts *facts = facts_of(suite, test);
    double a_run = (double)(total_of(suite, test, kind) - facts->at_last_check[kind]) /
                   (facts->runs - facts->runs_at_last_check);
    return kind != KEPT_DRIVERS_HEAP && a_run > suite->tolerances[metric_of(kind)] &&
           a_run >= least_rise_of(kind);
}

void test_check_repetition(struct suite_facts *suite, uint32_t test)
{
    struct test_facts *facts = facts_of(suite, test);
    if (facts->runs < 2 || facts->has_failed_again)
        return;
    bool rises[KEPT_KIND_COUNT];
    bool has_risen = false;
    for (enum kept_kind kind = 0; kind < KEPT_KIND_COUNT; kind++) {
        rises[kind] = (!facts->has_stopped || has_started_again(suite, test, kind)) &&
                      rises_with_each_run(suite, test, kind);
        has_risen |= rises[kind];
        rises[kind] = rises[kind] && !has_filled_a_pool(suite, test, kind);
    }
    facts->repetition = !rises[KEPT_REFERENCES] && !rises[KEPT_OWN_HEAP] ? KEEPS_NO_MORE
                        : facts->runs >= FEWEST_RUNS_FOR_A_LEAK          ? KEEPS_MORE
                                                                         : NOT_REPEATED;
    facts->has_stopped = !has_risen && (facts->has_stopped || is_time_for_a_check(facts->runs));
    facts->rising_runs = facts->runs - facts->runs_at_last_check;
    FOR_EACH (struct kept, kept, suite->sites) {
        struct wire_level rise = {kept->level.bytes - kept->at_last_check.bytes,
                                  kept->level.count - kept->at_last_check.count};
        bool is_part =
            facts->repetition == KEEPS_MORE && rises[kept->kind] && amount_of(kept->kind, rise) > 0;
        if (kept->test == test)
            kept->rise = is_part ? rise : (struct wire_level){0};
    }
}

bool loss_is_in_several_tests(const struct suite_facts *suite, const struct kept *lost)
{
    uint32_t tests[TESTS_THAT_PROVE_A_LOSS];
    size_t count = 0;
    FOR_EACH (const struct kept, other, suite->sites) {
        bool is_news = other->test && other->lost > 0 && other->allocation == lost->allocation;
        for (size_t i = 0; i < count && is_news; i++)
            is_news = tests[i] != other->test;
        if (is_news)
            tests[count++] = other->test;
        if (count == TESTS_THAT_PROVE_A_LOSS)
            return true;
    }
    return false;
}

/* A repeat has other callers than the first run, and so other sites. */
bool loss_came_with_each_run(const struct suite_facts *suite, const struct kept *lost)
{
    const struct test_facts *facts = facts_of(suite, lost->test);
    int64_t rise = 0;
    FOR_EACH (const struct kept, other, suite->sites)
        if (other->test == lost->test && other->allocation == lost->allocation)
            rise += other->level.count - other->at_last_check.count;
    return rise >= facts->runs - facts->runs_at_last_check;
}

bool loss_is_in_a_loop(const struct kept *lost)
{
    return lost->lost_visits >= VISITS_FOR_A_LEAK;
}

static bool has_loss_to_prove(const struct suite_facts *suite, uint32_t test)
{
    FOR_EACH (const struct kept, kept, suite->sites)
        if (counts_for(suite, kept, test) && kept->kind != KEPT_REFERENCES &&
            (kept->lost > 0 || kept->may_be_lost) && !loss_is_in_a_loop(kept) &&
            loss_came_with_each_run(suite, kept) && !loss_is_in_several_tests(suite, kept))
            return true;
    return false;
}

/* Small amounts count where many tests add to them, until a repeat has shown one of those to fill a cache. */
static bool adds_up_over_the_suite(const struct suite_facts *suite, const struct kept *kept)
{
    int64_t bytes = 0;
    FOR_EACH (const struct kept, other, suite->sites) {
        if (!other->test || other->allocation != kept->allocation ||
            other->level.bytes < HEAP_OF_A_RISING_TEST)
            continue;
        if (facts_of(suite, other->test)->repetition == KEEPS_NO_MORE)
            return false;
        bytes += other->level.bytes;
    }
    return (double)bytes >= NEGLIGIBLE_BYTES;
}

bool test_holds_enough_for_a_repeat(const struct suite_facts *suite, uint32_t test)
{
    FOR_EACH (const struct kept, kept, suite->sites) {
        if (!counts_for(suite, kept, test) || kept->kind == KEPT_DRIVERS_HEAP)
            continue;
        if (kept->kind == KEPT_REFERENCES || kept->level.bytes >= HEAP_WORTH_A_REPEAT ||
            (kept->level.bytes >= HEAP_OF_A_RISING_TEST && adds_up_over_the_suite(suite, kept)))
            return true;
    }
    return false;
}

static bool has_had_enough_runs(const struct suite_facts *suite, uint32_t test)
{
    const struct test_facts *facts = facts_of(suite, test);
    double bytes = 0;
    FOR_EACH (const struct kept, kept, suite->sites)
        bytes += kept->test == test ? (double)kept->level.bytes : 0;
    return facts->runs >= MOST_RUNS_OF_A_TEST ||
           (facts->runs >= FEWEST_RUNS_FOR_A_LEAK && bytes >= BYTES_THAT_END_REPEATS) ||
           (facts->runs >= 2 * FEWEST_RUNS_FOR_A_LEAK &&
            facts->seconds - facts->seconds_of_first_run >= SECONDS_THAT_END_REPEATS);
}

static enum test_answer answer_for(struct suite_facts *suite, uint32_t test, bool has_no_garbage)
{
    struct test_facts *facts = facts_of(suite, test);
    if (facts->ending != TEST_PASSED || facts->has_failed_again)
        return ANSWER_NO;
    if (!is_time_for_a_check(facts->runs))
        return ANSWER_YES;
    bool may_keep_more = facts->runs == 1 ? test_holds_enough_for_a_repeat(suite, test)
                                          : rises_with_each_run(suite, test, KEPT_REFERENCES) ||
                                                rises_with_each_run(suite, test, KEPT_OWN_HEAP);
    bool is_open = facts->repetition != KEEPS_NO_MORE && !(facts->is_settled && facts->runs > 1);
    if (is_open && may_keep_more && !has_no_garbage)
        return ANSWER_COLLECT_GARBAGE_FIRST;
    if (is_open)
        test_check_repetition(suite, test);
    if (is_open && may_keep_more && !has_had_enough_runs(suite, test))
        return ANSWER_YES;
    return facts->runs < FEWEST_RUNS_FOR_A_LEAK && has_loss_to_prove(suite, test) ? ANSWER_YES : ANSWER_NO;
}

enum test_answer test_wants_repeat(struct suite_facts *suite, uint32_t test, bool has_no_garbage)
{
    enum test_answer answer = answer_for(suite, test, has_no_garbage);
    facts_of(suite, test)->is_settled = answer == ANSWER_NO;
    return answer;
}
