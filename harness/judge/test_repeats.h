/* When to repeat a test, and what its repeats show. */
#ifndef CLLEAK_JUDGE_TEST_REPEATS_H
#define CLLEAK_JUDGE_TEST_REPEATS_H

#include "judge/test_facts.h"

/* Each takes the number of a test. This comes as it begins another run. */
void test_note_next_run(struct suite_facts *suite, uint32_t test);
/* Sets its `repetition`, by its runs since the last check. A check comes whenever the runs have doubled. */
void test_check_repetition(struct suite_facts *suite, uint32_t test);
enum test_answer test_wants_repeat(struct suite_facts *suite, uint32_t test, bool has_no_garbage);
bool test_holds_enough_for_a_repeat(const struct suite_facts *suite, uint32_t test);

/* The three ways in which a loss is seen to come again. */
bool loss_is_in_a_loop(const struct kept *lost);
bool loss_is_in_several_tests(const struct suite_facts *suite, const struct kept *lost);
bool loss_came_with_each_run(const struct suite_facts *suite, const struct kept *lost);

#endif
