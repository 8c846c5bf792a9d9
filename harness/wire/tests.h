/* What a process tells clleak about its tests, under --per-test.
 *
 * The process fills in a mark, sends WATCH_TOKEN_MARK, and waits for one byte back. By then clleak has read
 * the sites and written its answer. */
#ifndef CLLEAK_WIRE_TESTS_H
#define CLLEAK_WIRE_TESTS_H

#include <stdint.h>

/* Set under --per-test, to the folder of the plugin for pytest. clleak/test.h has this name too. */
#define TESTS_VARIABLE "CLLEAK_PER_TEST"
#define TESTS_PYTEST_PLUGIN "clleak_pytest"

enum {
    TESTS_NAME_SIZE = 4096
};

/* Programs are built with the first two of these numbers, through clleak/test.h. The plugin has them all. */
enum test_mark {
    MARK_TEST_BEGINS = 1,
    MARK_TEST_ENDS = 2,     /* with a test_ending; gets a test_answer on whether to scan */
    MARK_SUITE_STARTS = 3,  /* one that can repeat its tests, and that asks for its scans itself */
    MARK_TEST_PAUSES = 4,   /* while a fixture is made that other tests share */
    MARK_TEST_RESUMES = 5,  /* these two do not reach clleak */
    MARK_ASK_TO_REPEAT = 6, /* with whether garbage has just been collected; gets a test_answer */
    MARK_ASK_TO_SCAN = 7,   /* with whether it is the last chance; gets a test_answer */
    MARK_SCAN = 8,          /* reaches clleak with whether the scan has read all memory */
    MARK_PROCESS_EXITS = 9, /* gets a test_answer on whether to scan */
};

enum test_ending {
    TEST_PASSED,
    TEST_FAILED,
    TEST_SKIPPED,
    TEST_EXCUSED,
    TEST_ENDING_COUNT
};

enum test_answer {
    ANSWER_NO,
    ANSWER_YES,
    ANSWER_COLLECT_GARBAGE_FIRST /* and then ask again */
};

struct wire_tests {
    /* Written by the process. */
    uint32_t mark, value;
    uint32_t site; /* of the call that begins a test */
    char name[TESTS_NAME_SIZE];

    /* Written by clleak: a test_answer, or the number of the test that begins, from 1. */
    uint32_t answer;
};

#endif
