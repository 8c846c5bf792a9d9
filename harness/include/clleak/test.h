/* Marks the tests of a C or C++ suite for `clleak watch --per-test`. Without that, it does nothing.
 * You may copy this file into your project. It needs no library, except for -ldl before glibc 2.34.
 *
 *     clleak_test_begin("fft/forward");
 *     test_forward();
 *     clleak_test_end();
 *
 * One test runs at a time. A name that comes again is another run of the same test. */
#ifndef CLLEAK_TEST_H
#define CLLEAK_TEST_H

#ifdef __linux__
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#endif

enum clleak_test_ending {
    CLLEAK_TEST_PASSED,
    CLLEAK_TEST_FAILED, /* what it holds is not judged, since it may have stopped before its clean-up */
    CLLEAK_TEST_SKIPPED,
    CLLEAK_TEST_EXCUSED /* it may leak */
};

#ifdef __linux__
typedef int clleak_test_marker(int mark, const char *name, int value);
static clleak_test_marker *clleak_test_probe;

static __inline__ void clleak_test_find_probe(void)
{
    void *everywhere = 0; /* RTLD_DEFAULT, which a strict standard hides */
    void *found = getenv("CLLEAK_PER_TEST") ? dlsym(everywhere, "clleak_mark") : 0;
    memcpy(&clleak_test_probe, &found, sizeof found);
}

/* Macros, since a function's frame would lie over the test's, and keep its old pointers in sight. */
#define CLLEAK_TEST_MARK(mark, name, value)                                                                  \
    (clleak_test_probe ? (void)0 : clleak_test_find_probe(),                                                 \
     clleak_test_probe ? (void)clleak_test_probe(mark, name, value) : (void)0)
#else
#define CLLEAK_TEST_MARK(mark, name, value) ((void)(name), (void)(value))
#endif

#define clleak_test_begin(name) CLLEAK_TEST_MARK(1, name, 0)
#define clleak_test_end_as(ending) CLLEAK_TEST_MARK(2, "", ending)
#define clleak_test_end() clleak_test_end_as(CLLEAK_TEST_PASSED)

#endif
