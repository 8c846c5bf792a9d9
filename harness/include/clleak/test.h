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

static inline void clleak_test_mark(int mark, const char *name, int value)
{
#ifdef __linux__
    static int (*in_probe)(int, const char *, int);
    if (!in_probe && getenv("CLLEAK_PER_TEST")) {
        void *everywhere = 0; /* RTLD_DEFAULT, which a strict standard hides */
        void *found = dlsym(everywhere, "clleak_mark");
        memcpy(&in_probe, &found, sizeof found);
    }
    if (in_probe)
        in_probe(mark, name, value);
#else
    (void)mark, (void)name, (void)value;
#endif
}

static inline void clleak_test_begin(const char *name)
{
    clleak_test_mark(1, name, 0);
}

static inline void clleak_test_end_as(enum clleak_test_ending ending)
{
    clleak_test_mark(2, "", ending);
}

static inline void clleak_test_end(void)
{
    clleak_test_end_as(CLLEAK_TEST_PASSED);
}

#endif
